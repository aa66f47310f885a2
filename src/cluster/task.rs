//! The one-off units that a host must get through. They retry without end, so they hang and never fail.

use super::Cluster;
use super::node::NodeId;
use crate::rules::fact::{Fact, Task};
use crate::store::Cite;
use crate::time::Time;
use std::collections::BTreeMap;

/// The latest run of one task on one host.
pub struct Run {
    pub task: Task,
    pub node: Option<NodeId>,
    pub began: (Time, Cite),
    /// Its own end, or something that can only have come after it.
    pub passed: Option<(Time, Option<Cite>)>,
}

pub fn collect(cluster: &Cluster) -> Vec<Run> {
    let mut latest = BTreeMap::new();
    for task in Task::ALL {
        latest.extend(
            cluster
                .hits
                .in_order(Fact::Began(task))
                .into_iter()
                .map(|(time, cite, series)| ((series.node, task), (time, cite))),
        );
    }
    let run = |(&(node, task), &began): (&(Option<NodeId>, Task), &(Time, Cite))| {
        let ended =
            cluster.hits.facts(Fact::Ended(task)).filter(|series| series.node == node).flat_map(|series| series.own());
        let next = latest.iter().filter(|((own, later), _)| *own == node && *later > task).map(|(_, began)| *began);
        let cited = ended.chain(next).filter(|(time, _)| *time >= began.0).min().map(|(time, cite)| (time, Some(cite)));
        let follower = node.and_then(|node| cluster.programs.get(&(node, task.follower().to_owned())));
        let followed = follower.filter(|span| span.to > began.0).map(|span| (span.from.max(began.0), None));
        Run { task, node, began, passed: cited.or(followed) }
    };
    latest.iter().map(run).collect()
}

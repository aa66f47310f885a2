//! etcd without a quorum.

use crate::cluster::container::State;
use crate::diagnose::Input;
use crate::diagnose::problem::{Gravity, Kind, Problem};

pub fn quorum_lost(input: &Input) -> Option<Problem> {
    let cluster = input.cluster;
    let members: Vec<_> = cluster
        .etcd
        .members
        .iter()
        .filter(|member| member.node.is_none_or(|node| cluster.nodes[node].role != "bootstrap"))
        .collect();
    let down: Vec<_> = members.iter().filter(|member| member.is_up(cluster) == Some(false)).collect();
    let size = members.len().max(cluster.nodes.with_role("master").count());
    let title = format!("etcd has no quorum: {} of {size} members are down", down.len());
    let mut problem = Problem::new(
        input.check("etcd-quorum-lost").filter(|_| size > 1 && down.len() * 2 >= size)?,
        "",
        Kind::Quorum,
        &title,
    );
    for member in down {
        let container = member.container.map(|index| &cluster.containers[index]);
        let ended = container
            .and_then(|container| container.attempts.iter().rfind(|attempt| attempt.state == State::Exited)?.finished);
        problem.saw(
            ended,
            container.map(|container| container.latest().cite).or(member.answered.map(|(_, cite)| cite))?,
            member.node,
        );
    }
    problem.gravity = Some(Gravity::ControlPlane);
    Some(problem)
}

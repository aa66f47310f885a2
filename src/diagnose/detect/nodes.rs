//! Nodes that are not ready.

use super::add_condition;
use crate::diagnose::episode::Status;
use crate::diagnose::problem::{Gravity, Kind, Problem};
use crate::diagnose::{Input, node_words};

pub fn problems(input: &Input) -> Vec<Problem> {
    ["False", "Unknown"].iter().filter_map(|status| with_status(input, status)).collect()
}

fn with_status(input: &Input, status: &str) -> Option<Problem> {
    let mut problem = Problem::new(input.check("node-not-ready")?, status, Kind::Node, "");
    let mut is_rebooting = true;
    for node in input.cluster.objects.of_kind("Node") {
        let Some(condition) = node.condition_is("Ready", status) else { continue };
        add_condition(input, &mut problem, node, condition);
        is_rebooting &= node.text("metadata.annotations.machineconfiguration.openshift.io/state") == "Working";
    }
    let nodes = node_words(input.cluster, &problem.episode.nodes);
    problem.title =
        format!("The kubelet on {nodes} {}", if status == "False" { "is not ready" } else { "stopped posting status" });
    if input.is_younger(problem.episode.first, if is_rebooting { 20 } else { 2 }) {
        problem.episode.status = Status::Transient;
    }
    // A large cluster does without a few of its workers.
    let is_spare = problem.episode.nodes.len() * 10 < input.cluster.nodes.all.len()
        && problem.episode.nodes.iter().all(|node| input.cluster.nodes[*node].role != "master");
    problem.gravity = Some(if is_spare { Gravity::Operator } else { Gravity::Platform });
    (problem.episode.count > 0).then_some(problem)
}

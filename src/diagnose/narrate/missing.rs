//! What the explanation needed and the bundle lacks.

use crate::cluster::container::Trouble;
use crate::diagnose::explain::Graph;
use crate::diagnose::gaps::{Gap, gap};
use crate::diagnose::problem::Kind;
use crate::diagnose::rank::{Confidence, Ranking};

const MOST: usize = 8;

/// For each trail that ends without a reason, what would have given one.
pub fn missing(graph: &Graph, ranking: &Ranking) -> Vec<Gap> {
    let (input, mut gaps) = (graph.input, Vec::new());
    let cluster = input.cluster;
    let unexplained =
        ranking.causes.iter().filter(|cause| cause.confidence == Confidence::Possible && !input.store.is_unfinished);
    for problem in
        unexplained.flat_map(|cause| cause.trail.iter().rev().find(|&&id| graph[id].is_state())).map(|&id| &graph[id])
    {
        let path = problem.evidence.first().map_or("", |cite| &input.store.file(cite.file).path);
        let mut add = |message: String, command: String| gaps.push(gap(path, message, Some(&command)));
        let within = |namespace: &str| if namespace.is_empty() { String::new() } else { format!(" -n {namespace}") };
        match &problem.kind {
            Kind::Containers(trouble, members) => {
                let container = &cluster.containers[members[0]];
                let (pod, within) = (&container.pod, within(&container.namespace));
                if *trouble == Trouble::CannotStart
                    && input.events_about("Pod", &container.namespace, pod).next().is_none()
                {
                    add(
                        format!("The bundle has no events about pod {pod}, which would say why it cannot start."),
                        format!("oc describe pod{within} {pod}"),
                    );
                } else if *trouble != Trouble::CannotStart
                    && problem.outputs.iter().all(|output| output.message.is_some())
                    && !pod.is_empty()
                {
                    let own = if container.name.is_empty() { String::new() } else { format!(" -c {}", container.name) };
                    let previous = if *trouble == Trouble::CrashLoop { " --previous" } else { "" };
                    add(
                        format!("The log of the failing container {} is missing or empty.", container.title()),
                        format!("oc logs{within} {pod}{own}{previous}"),
                    );
                }
            }
            Kind::Node => {
                let is_covered = |node| {
                    cluster
                        .programs
                        .get(&(node, "kubelet".to_owned()))
                        .is_some_and(|span| Some(span.to) >= problem.episode.onset)
                };
                if let Some(name) =
                    problem.episode.nodes.iter().find(|node| !is_covered(**node)).map(|node| &cluster.nodes[*node].name)
                {
                    add(
                        format!("There is no kubelet journal from {name} for the time when it failed."),
                        format!("ssh core@{name} journalctl -b"),
                    );
                }
            }
            Kind::Operator(name) => {
                let namespaces = input.topology.namespaces_of(name);
                if !cluster.sources.iter().any(|source| namespaces.iter().any(|(own, _)| *own == source.namespace)) {
                    add(
                        format!("The bundle has no logs from the namespaces of operator {name}."),
                        format!("oc adm inspect clusteroperator/{name}"),
                    );
                }
            }
            Kind::ReplicasMissing | Kind::Object | Kind::NoEndpoints => {
                let namespace = problem.origins.first().map_or("", |origin| &origin.namespace);
                if !namespace.is_empty() && !cluster.events.iter().any(|event| event.namespace == namespace) {
                    add(
                        format!("The bundle has no events from namespace {namespace}."),
                        format!("oc adm inspect ns/{namespace}"),
                    );
                }
            }
            _ => {}
        }
    }
    gaps.dedup_by(|later, earlier| later.message == earlier.message);
    gaps.truncate(MOST);
    gaps
}

//! Workloads that have fewer ready pods than they want.

use super::{add_condition, add_warnings};
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::diagnose::caps::Caps;
use crate::diagnose::episode::Status;
use crate::diagnose::problem::{Gravity, Kind, Origin, Problem};
use crate::object::health;
use crate::topology::platform;

const KINDS: [&str; 6] =
    ["Deployment", "DeploymentConfig", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController"];

pub fn problems(input: &Input, caps: &mut Caps) -> Vec<Problem> {
    let workloads = KINDS.iter().flat_map(|kind| input.cluster.objects.of_kind(kind));
    let counted =
        workloads.filter_map(|workload| Some((workload, health::replicas(&workload.key.kind, workload.root())?)));
    let mut short: Vec<_> = counted
        .filter(|(workload, (ready, wanted))| {
            (ready < wanted || is_refused(workload)) && input.topology.workload(workload).id == workload.id
        })
        .collect();
    short.sort_by_key(|(workload, (ready, _))| {
        (Gravity::of(platform::component_of_workload(workload.namespace(), workload.name())), *ready > 0)
    });
    caps.keep(short, 300, "workloads that lack pods")
        .filter_map(|(workload, (ready, wanted))| of_workload(input, workload, ready, wanted))
        .collect()
}

/// Its old pods may all be ready while the new ones are refused.
fn is_refused(workload: &Entry) -> bool {
    workload.condition_is("ReplicaFailure", "True").is_some()
}

fn of_workload(input: &Input, workload: &Entry, ready: i64, wanted: i64) -> Option<Problem> {
    let (root, name) = (workload.root(), format!("{} {}", workload.kind(), workload.name()));
    let (subject, title) = (
        format!("{}/{name}", workload.namespace()),
        format!("{name} has {ready} of {} ready", crate::text::count(wanted, "pod")),
    );
    let mut problem = Problem::new(input.check("replicas-missing")?, &subject, Kind::ReplicasMissing, &title);
    let pods = input.topology.pods_of(workload);
    let unready: Vec<_> = pods
        .iter()
        .filter(|pod| pod.condition_is("Ready", "True").is_none() && pod.text("status.phase") != "Succeeded")
        .collect();
    let turned = |entry: &Entry, kind| {
        entry.condition_is(kind, "False").and_then(|condition| condition.time("lastTransitionTime"))
    };
    let of_pods = unready.iter().filter_map(|pod| turned(pod, "Ready").or(pod.created())).min();
    let changed =
        || root.conditions().filter_map(|condition| condition.time("lastTransitionTime")).max().or(workload.created());
    let since = turned(workload, "Available").or(of_pods).or_else(changed);
    let count = root.field("status.readyReplicas").or(root.field("status.numberReady")).or(root.field("spec.replicas"));
    problem.saw(since, workload.cite(count.unwrap_or_default()), None);
    problem.origins.push(Origin::of_object(input.cluster, workload));
    let made = root.count("status.replicas").max(root.count("status.currentNumberScheduled")).max(pods.len() as i64);
    // Whatever refuses its pods says so to the ReplicaSet. Once they exist, that is over.
    let makers =
        input.topology.children(workload).filter(|child| child.root().count("spec.replicas") > 0).chain([workload]);
    for maker in makers.filter(|_| made < wanted || is_refused(workload)) {
        if let Some(condition) =
            maker.condition_is("ReplicaFailure", "True").filter(|condition| condition.field("message").is_some())
        {
            add_condition(input, &mut problem, maker, condition);
        }
        add_warnings(input, &mut problem, maker);
    }
    problem.outputs.iter_mut().for_each(|output| output.is_condition = false);
    // Pods that exist are judged one by one, with the time that each stage may take.
    let is_judged_by_pods = made >= wanted && !unready.is_empty();
    let is_rolling = ready > 0 && problem.outputs.is_empty() && crate::diagnose::story::is_rolling(input.cluster);
    if is_judged_by_pods || is_rolling || input.is_younger(since, if problem.outputs.is_empty() { 10 } else { 2 }) {
        problem.episode.status = Status::Transient;
    }
    problem.component = platform::component_of_workload(workload.namespace(), workload.name());
    problem.gravity = Some(if ready == 0 { Gravity::Workload } else { Gravity::Pod });
    Some(problem)
}

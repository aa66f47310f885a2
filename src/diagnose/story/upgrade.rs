//! How far a change of version came: an upgrade, or an install after its bootstrap.

use super::{Progress, Step, Story};
use crate::cluster::Cluster;
use crate::cluster::objects::Entry;
use crate::cluster::upgrade::{Hold, State, has_version, is_awaited, pool_of, pool_state};
use crate::diagnose::problem::Gravity;
use crate::text;
use crate::time::MINUTE;

pub fn is_changing(cluster: &Cluster) -> bool {
    cluster.objects.of_kind("ClusterVersion").iter().any(|version| {
        version.root().list("status.history").next().is_some_and(|latest| latest.text("state") == "Partial")
    })
}

/// The version or the nodes' configuration is changing, which takes pods down in turn.
pub fn is_rolling(cluster: &Cluster) -> bool {
    is_changing(cluster)
        || cluster
            .objects
            .of_kind("MachineConfigPool")
            .iter()
            .any(|pool| pool.condition_is("Updating", "True").is_some())
}

/// An install after its bootstrap, or an upgrade.
pub fn version_change(cluster: &Cluster) -> Option<Story> {
    let entry = cluster.objects.of_kind("ClusterVersion").first().filter(|_| is_changing(cluster))?;
    let (file, version) = (entry.file, entry.root());
    let mut history = version.list("status.history");
    let latest = history.next()?;
    let (target, started) = (latest.text("version"), latest.time("startedTime"));
    let from = history.find(|row| row.text("state") == "Completed").map(|row| row.text("version"));
    let step = |object: &Entry, name: String, is_done: bool, is_busy: bool, condition: &str| {
        let condition = object.root().condition(condition);
        let trouble = ["Degraded", "NodeDegraded"]
            .iter()
            .find_map(|kind| object.condition_is(kind, "True").filter(|row| !row.text("message").is_empty()));
        let says = trouble.or(object.condition_is("Available", "False")).or(condition);
        Step {
            name,
            progress: if is_done {
                Progress::Done
            } else if is_busy || trouble.is_some() {
                Progress::Waiting
            } else {
                Progress::Pending
            },
            time: condition.and_then(|row| row.time("lastTransitionTime")).filter(|time| Some(*time) >= started),
            cite: Some(object.cite(says.map(|row| row.field("message").unwrap_or(row)).unwrap_or_default())),
            detail: if is_done {
                String::new()
            } else {
                text::shorten_middle(&text::one_line(says.map_or("", |row| row.text("message"))), 240)
            },
        }
    };
    let mut steps = Vec::new();
    for operator in cluster.objects.of_kind("ClusterOperator") {
        // The cluster version operator also waits for an operator that has the new version and is degraded.
        let is_held = operator.condition_is("Degraded", "True").is_some() && is_awaited(cluster, operator.name());
        let is_new = has_version(operator, target) && !is_held;
        let is_busy = operator.condition_is("Progressing", "True").is_some()
            || operator.condition_is("Available", "True").is_none();
        steps.push(step(
            operator,
            operator.name().to_owned(),
            is_new && operator.condition_is("Available", "True").is_some(),
            is_busy,
            "Progressing",
        ));
    }
    for pool in cluster.objects.of_kind("MachineConfigPool") {
        let is_updating = pool.condition_is("Updating", "True").is_some();
        let is_done = pool_state(cluster, pool, Some(target)) == State::Updated;
        let mut step = step(pool, format!("pool {}", pool.name()), is_done, is_updating, "Updating");
        step.detail = format!(
            "{}/{} nodes. {}{}",
            pool.text("status.updatedMachineCount"),
            pool.text("status.machineCount"),
            nodes_at_work(cluster, pool.name()),
            step.detail
        )
        .trim()
        .to_owned();
        steps.push(step);
    }
    steps.sort_by_cached_key(|step| {
        let operator = cluster.objects.get("ClusterOperator", "", &step.name);
        let is_waiting = step.progress == Progress::Waiting;
        (
            step.progress as u8,
            // What has yet to update blocks an upgrade before what broke after its turn.
            is_waiting && from.is_some() && operator.is_some_and(|own| has_version(own, target)),
            is_waiting && from.is_some() && !is_awaited(cluster, &step.name),
            step.time.filter(|_| step.progress == Progress::Done),
            Gravity::of(crate::topology::platform::component_of_operator(&step.name)),
        )
    });
    if !steps.iter().any(|step| step.progress == Progress::Waiting) {
        let cite = Some(
            file.cite(version.condition("Progressing").map_or(version.position(), |row| row.position_of("message"))),
        );
        let detail = text::one_line(version.condition("Progressing").map_or("", |row| row.text("message")));
        let at = steps.iter().take_while(|step| step.progress == Progress::Done).count();
        steps.insert(
            at,
            Step { name: "cluster version operator".to_owned(), progress: Progress::Waiting, time: None, cite, detail },
        );
    }
    let rebooted = cluster.objects.of_kind("Node").iter().filter_map(|node| {
        let ready = node.condition_is("Ready", "True")?;
        Some((ready.time("lastTransitionTime")?, node.cite(ready)))
    });
    let began = started.map(|time| (time, file.cite(latest.position())));
    let advanced = steps.iter().filter_map(|step| step.time.zip(step.cite)).chain(rebooted).chain(began).max();
    // The cluster version operator allows machine-config 90 minutes, and any other operator 30.
    let is_at_nodes = |step: &Step| {
        step.progress == Progress::Waiting && (step.name == "machine-config" || step.name.starts_with("pool "))
    };
    let patience = match version.condition_is("Failing", "True") {
        Some(_) => 20 * MINUTE,
        None if steps.iter().any(is_at_nodes) => 90 * MINUTE,
        None => 30 * MINUTE,
    };
    let overdue =
        advanced.zip(cluster.collected()).map(|((time, _), now)| now - time).filter(|waited| *waited > patience);
    let title =
        text::one_line(&from.map_or(format!("Install of {target}"), |from| format!("Upgrade from {from} to {target}")));
    Some(Story {
        is_bootstrap: false,
        is_upgrade: from.is_some(),
        title,
        steps,
        hosts: Vec::new(),
        advanced,
        overdue,
        awaited: None,
        teardowns: Vec::new(),
    })
}

/// The first few nodes that a pool waits for, and why.
fn nodes_at_work(cluster: &Cluster, pool: &str) -> String {
    let describe = |node: &Entry| {
        let (hold, _) = Hold::of(node).filter(|_| pool_of(cluster, node) == Some(pool))?;
        Some(format!("{} {}. ", node.name(), hold.words()))
    };
    cluster.objects.of_kind("Node").iter().filter_map(describe).take(3).collect()
}

//! Whether an object is in trouble, by what its own status says. The diagnosis and the Cluster screen both ask here.

use super::{Value, kinds};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Bad,
    /// It is changing, held back or partly down.
    Warn,
    /// It is not meant to run.
    Idle,
    Good,
}

/// What an object's status shows.
#[derive(Clone, Copy, Debug)]
pub enum Sign<'a> {
    Condition(Value<'a>),
    Phase(Value<'a>),
    Replicas { ready: i64, wanted: i64 },
    Deleting,
    ScaledToZero,
    Cordoned,
    Paused,
    AwaitsApproval,
    NotIssued,
}

const OPERATOR_CONDITIONS: [&str; 5] = ["Available", "Progressing", "Degraded", "Failing", "Upgradeable"];

/// A condition's type tells by its last word whether `True` is good news. Some types tell nothing.
pub fn of_condition(kind: &str, condition: Value) -> Option<Health> {
    let (name, status) = (condition.text("type"), condition.text("status"));
    let ends_with = |words: &str| words.split(' ').any(|word| name.ends_with(word));
    let is_negated = name.split("No").skip(1).any(|rest| rest.trim_start_matches('t').starts_with(char::is_uppercase));
    let is_alarm = ends_with(
        "Degraded Failing Failed Failure Pressure Unavailable Unhealthy Error Denied Invalid Missing Stalled",
    );
    let is_needed = ends_with("Ready Available Healthy Established Reachable PodScheduled");
    Some(match status {
        _ if is_negated || matches!(condition.text("reason"), "PodCompleted" | "SchedulingGated") => Health::Good,
        // An operator may add conditions of its own, which say nothing of its health.
        _ if kind == "ClusterOperator" && !OPERATOR_CONDITIONS.contains(&name) => return None,
        // These two kinds report a finished rollout as progress.
        "False" if kinds::bare(kind).starts_with("Deployment") && name == "Progressing" => Health::Bad,
        "True" if kinds::bare(kind).starts_with("Deployment") && name == "Progressing" => Health::Good,
        "True" if is_alarm => Health::Bad,
        "Unknown" if name == "Failing" => Health::Warn,
        // Of an update or an add-on, "not available" is no fault.
        "False" if is_needed && !name.contains("Update") && !name.contains("Upgrade") => Health::Bad,
        "Unknown" if matches!(name, "Ready" | "Available") => Health::Bad,
        "True" if ends_with("Progressing Updating") => Health::Warn,
        "False" if name == "Upgradeable" => Health::Warn,
        _ if is_alarm || is_needed => Health::Good,
        "False" if ends_with("Progressing Updating Updated Disabled Detected Capabilities") => Health::Good,
        _ => return None,
    })
}

/// Whether a condition's message tells of the present. One that is well can still hold an old error's text.
pub fn is_complaint(kind: &str, condition: Value) -> bool {
    of_condition(kind, condition).map_or(condition.text("status") != "True", |health| health <= Health::Warn)
}

/// How many of a workload's pods or a set's machines are ready, and how many it wants.
pub fn replicas(kind: &str, object: Value) -> Option<(i64, i64)> {
    match kinds::bare(kind) {
        _ if !object.at("status").exists() => None,
        "Deployment" | "DeploymentConfig" | "StatefulSet" | "ReplicaSet" | "ReplicationController" | "MachineSet" => {
            let ready = object.count("status.readyReplicas").max(object.count("status.availableReplicas"));
            Some((ready, object.number("spec.replicas")?))
        }
        "DaemonSet" => Some((object.count("status.numberReady"), object.count("status.desiredNumberScheduled"))),
        _ => None,
    }
}

/// All that is not as it should be, the worst first.
pub fn signs<'a>(kind: &str, object: Value<'a>) -> Vec<(Health, Sign<'a>)> {
    let conditions = object.conditions().filter_map(|own| Some((of_condition(kind, own)?, Sign::Condition(own))));
    let mut found: Vec<_> = conditions.filter(|(health, _)| *health != Health::Good).collect();
    let phase = object.at("status.phase");
    match phase.scalar() {
        "Failed" | "Lost" | "Error" => found.push((Health::Bad, Sign::Phase(phase))),
        "Pending" | "Provisioning" | "Provisioned" | "Deleting" | "Terminating" | "Released" => {
            found.push((Health::Warn, Sign::Phase(phase)));
        }
        _ => {}
    }
    found.extend(match (kind, replicas(kind, object)) {
        ("ReplicaSet" | "ReplicationController", Some((_, 0))) => Some((Health::Idle, Sign::ScaledToZero)),
        (_, Some((ready, wanted))) if ready < wanted => {
            Some((if ready == 0 { Health::Bad } else { Health::Warn }, Sign::Replicas { ready, wanted }))
        }
        ("Node", _) if object.is_true("spec.unschedulable") => Some((Health::Warn, Sign::Cordoned)),
        ("MachineConfigPool", _) if object.is_true("spec.paused") => Some((Health::Warn, Sign::Paused)),
        ("CertificateSigningRequest", _) if object.conditions().next().is_none() => {
            Some((Health::Warn, Sign::AwaitsApproval))
        }
        ("CertificateSigningRequest", _) if object.field("status.certificate").is_none() => {
            Some((Health::Warn, Sign::NotIssued))
        }
        _ => None,
    });
    found.extend(object.time("metadata.deletionTimestamp").map(|_| (Health::Warn, Sign::Deleting)));
    found.sort_by_key(|(health, _)| *health);
    found
}

impl Sign<'_> {
    pub fn words(self, object: Value) -> String {
        match self {
            Sign::Condition(own) => {
                format!("{}={} {}", own.text("type"), own.text("status"), own.first(&["message", "reason"]))
            }
            Sign::Phase(phase) => {
                format!("{} {}", phase.scalar(), object.first(&["status.errorMessage", "status.message"]))
            }
            Sign::Replicas { ready, wanted } => format!("{ready} of {wanted} ready"),
            Sign::Deleting => "It is being deleted".to_owned(),
            Sign::ScaledToZero => "Scaled to zero".to_owned(),
            Sign::Cordoned => "It is cordoned".to_owned(),
            Sign::Paused => "It is paused".to_owned(),
            Sign::AwaitsApproval => "It awaits approval".to_owned(),
            Sign::NotIssued => "No certificate was issued".to_owned(),
        }
    }
}

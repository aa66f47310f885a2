//! Objects of any other kind, custom ones too, and critical alerts.

use super::{add_condition, add_warnings};
use crate::cluster::alert::Alert;
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::diagnose::caps::Caps;
use crate::diagnose::episode::Status;
use crate::diagnose::logs::Output;
use crate::diagnose::problem::{Class, Gravity, Kind, Origin, Problem};
use crate::object::health::{self, Health, Sign};
use crate::text;
use crate::topology::platform;
use std::collections::BTreeMap;

/// These have detectors of their own.
const KNOWN: [&str; 8] = [
    "Event",
    "Pod",
    "Node",
    "ClusterOperator",
    "ClusterVersion",
    "MachineConfigPool",
    "Machine",
    "CertificateSigningRequest",
];

/// The conditions that speak for a whole object. The others are about a part, which may be optional.
const PRINCIPAL: [&str; 8] = ["Ready", "Available", "Healthy", "Reachable", "Degraded", "Failing", "Failed", "Stalled"];

pub fn problems(input: &Input, caps: &mut Caps) -> Vec<Problem> {
    let is_other = |entry: &&Entry| {
        !KNOWN.contains(&entry.key.kind.as_str()) && health::replicas(&entry.key.kind, entry.root()).is_none()
    };
    let mut groups: BTreeMap<_, Vec<(&Entry, Sign)>> = BTreeMap::new();
    for entry in input.cluster.objects.all().iter().filter(is_other) {
        if let Some((sign, state)) = health::signs(&entry.key.kind, entry.root())
            .into_iter()
            .find_map(|(health, sign)| Some((sign, state(entry, health, sign)?)))
        {
            // Each claim has its own pod, and its own reason.
            let own = if entry.kind() == "PersistentVolumeClaim" { entry.name() } else { "" };
            groups.entry((&entry.key.kind, entry.namespace(), own, state)).or_default().push((entry, sign));
        }
    }
    let objects =
        caps.keep(groups, 200, "kinds of failing object").filter_map(|((kind, namespace, own, state), members)| {
            of_objects(input, &format!("{kind} {namespace} {own} {state}"), &state, &members)
        });
    let mut alerts: BTreeMap<&str, Vec<&Alert>> = BTreeMap::new();
    let critical = input.cluster.alerts.iter().filter(|alert| alert.state == "firing" && alert.severity == "critical");
    critical.for_each(|alert| alerts.entry(&alert.name).or_default().push(alert));
    objects.chain(alerts.values().filter_map(|alerts| of_alerts(input, alerts))).collect()
}

/// What is wrong with the object, if the sign shows that something is.
fn state(entry: &Entry, health: Health, sign: Sign) -> Option<String> {
    match (health, sign) {
        (Health::Bad, Sign::Condition(own)) if PRINCIPAL.contains(&own.text("type")) => {
            Some(format!("{}={}", own.text("type"), own.text("status")))
        }
        (Health::Bad, Sign::Phase(phase)) => Some(format!("phase {}", phase.scalar())),
        (_, Sign::Phase(phase)) if entry.kind() == "PersistentVolumeClaim" => Some(format!("phase {}", phase.scalar())),
        (_, Sign::Deleting) => Some("a deletion that does not end".to_owned()),
        _ => None,
    }
}

fn of_objects(input: &Input, subject: &str, state: &str, members: &[(&Entry, Sign)]) -> Option<Problem> {
    let &(first, sign) = members.first()?;
    let which = match members.len() - 1 {
        0 => format!("{} {} has", first.kind(), first.name()),
        others => format!("{} {} and {} have", first.kind(), first.name(), text::count(others, "other")),
    };
    let mut problem = Problem::new(input.check("object-failing")?, subject, Kind::Object, &format!("{which} {state}"));
    for &(entry, sign) in members.iter().take(250) {
        let (root, is_bad) = (entry.root(), |own: &_| health::of_condition(&entry.key.kind, *own) == Some(Health::Bad));
        match sign {
            Sign::Condition(condition) => add_condition(input, &mut problem, entry, condition),
            Sign::Deleting => {
                problem.saw(root.time("metadata.deletionTimestamp"), entry.cite_at("metadata.deletionTimestamp"), None)
            }
            _ => problem.saw(entry.created(), entry.cite_at("status.phase"), None),
        }
        problem.origins.push(Origin::of_object(input.cluster, entry));
        // The reason is often in the condition of one of its parts.
        let said = root
            .conditions()
            .filter(|own| is_bad(own) && !PRINCIPAL.contains(&own.text("type")))
            .filter_map(|own| own.field("message"));
        let said = said
            .chain(root.field("status.message"))
            .map(|said| Output::condition(entry.cite(said), said.scalar(), None, problem.episode.first));
        problem.outputs.extend(said.collect::<Vec<_>>());
        add_warnings(input, &mut problem, entry);
    }
    problem.origins.dedup();
    problem.component = platform::component_of_workload(first.namespace(), "");
    // A job, a build or any other run that failed is history, and a claim or a volume matters only to a pod that needs it.
    let has_run = ["status.startTime", "status.startTimestamp", "status.startedAt"]
        .iter()
        .any(|path| first.root().field(path).is_some())
        || first.condition_is("Failed", "True").is_some();
    // An operator says itself whether a degraded part of it matters.
    let is_managed = |operator: &Entry| {
        input.topology.namespaces_of(operator.name()).iter().any(|(own, _)| own == first.namespace())
    };
    let is_operators = matches!(sign, Sign::Condition(own) if own.text("type") == "Degraded")
        && input.cluster.objects.of_kind("ClusterOperator").iter().any(is_managed);
    let is_storage = first.kind().starts_with("PersistentVolume");
    problem.gravity = (!is_storage && !is_operators).then_some(Gravity::Minor);
    if has_run {
        problem.episode.status = Status::Stopped;
    } else if input.is_younger(problem.episode.first, if matches!(sign, Sign::Deleting) { 30 } else { 10 }) {
        problem.episode.status = Status::Transient;
    }
    Some(problem)
}

fn of_alerts(input: &Input, alerts: &[&Alert]) -> Option<Problem> {
    let Alert { name, message, .. } = alerts.first()?;
    let mut problem =
        Problem::new(input.check("alert-firing")?, name, Kind::Alert, &format!("Critical alert {name}: {message}"));
    for alert in alerts.iter().take(250) {
        problem.saw(alert.since, alert.cite, None);
        let about = alert.about.as_ref().and_then(|name| input.cluster.objects.find(name));
        problem.origins.extend(about.map(|object| Origin::of_object(input.cluster, object)));
    }
    (problem.class, problem.gravity) = (Class::Symptom, Some(Gravity::Workload));
    Some(problem)
}

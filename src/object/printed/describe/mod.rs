//! The objects that `describe` prints.

mod config;
mod container;
mod custom;
pub mod extent;
mod network;
mod node;
mod pod;
mod policy;
mod storage;
mod volume;
mod workload;

use super::columns::{Cells, Columns};
use super::command::Command;
use super::line::{Field, Line};
use super::values::is_condition;
use super::{Item, age, event};
use crate::object::{Draft, Fault, Form, kinds};

/// Adds the object that these lines describe, and its events.
pub(super) fn read(lines: &[Line], command: &Command, items: &mut Vec<Item>, faults: &mut Vec<Fault>) {
    let all = Field::holding(lines);
    let stated = Some(all.get("Kind").value).filter(|kind| !kind.is_empty());
    let told = stated.map(|kind| kinds::key(kind, all.get("API Version").value));
    let Some(kind) = told.or_else(|| Some(kinds::key(kind(all, command)?, ""))).or(command.kind.clone()) else {
        return faults.push((all.line, "its fields do not tell its kind".to_owned()));
    };
    let mut draft = Draft::at_line(all.line);
    metadata(all, &mut draft);
    let fill = match kinds::bare(&kind) {
        _ if stated.is_some() => custom::fill,
        "Pod" => pod::fill,
        "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => workload::replicated,
        "DaemonSet" => workload::daemon_set,
        "Job" => workload::job,
        "CronJob" => workload::cron_job,
        "HorizontalPodAutoscaler" => workload::autoscaler,
        "Node" => node::fill,
        "Service" => network::service,
        "Endpoints" => network::endpoints,
        "Ingress" => network::ingress,
        "Route" => network::route,
        "NetworkPolicy" => network::policy,
        "PersistentVolumeClaim" => storage::claim,
        "PersistentVolume" => storage::volume,
        "StorageClass" => storage::class,
        "ResourceQuota" => policy::quota,
        "LimitRange" => policy::limit_range,
        "PodDisruptionBudget" => policy::budget,
        "ConfigMap" => config::map,
        "Secret" => config::secret,
        "ServiceAccount" => config::account,
        "Namespace" => phase,
        _ => |_: Field, _: &mut Draft| {},
    };
    fill(all, &mut draft);
    if stated.is_none() {
        conditions(all.get("Conditions"), &mut draft);
    }
    let (name, namespace) = (all.get("Name").value, all.get("Namespace").value);
    let item = |kind: &str, namespace: &str, name: &str, draft| Item {
        kind: kind.to_owned(),
        namespace: namespace.to_owned(),
        name: name.to_owned(),
        form: Form::Description,
        draft,
    };
    items.push(item(&kind, namespace, name, draft));
    items.extend(policy::quotas_of_namespace(all).map(|(own, draft)| item("ResourceQuota", name, own, draft)));
    for (line, cells, more) in rows(all.get("Events").below, event::fits) {
        let message = [cells.get("Message")].into_iter().chain(more).collect::<Vec<_>>().join("\n");
        let mut event = event::item(&cells, line, &message, (&kind, name), Form::Description);
        pod::name_container(all, &mut event.draft, line);
        items.push(Item { namespace: namespace.to_owned(), ..event });
    }
}

/// Each kind with fields that only it has, among the kinds below it.
const SIGNS: [(&str, &str); 21] = [
    ("DeploymentConfig", "Latest Version"),
    ("CronJob", "Schedule"),
    ("Job", "Parallelism|Pods Statuses"),
    ("Deployment", "StrategyType|NewReplicaSet"),
    ("DaemonSet", "Desired Number of Nodes Scheduled"),
    ("StatefulSet", "Update Strategy|Volume Claims"),
    ("ReplicaSet", "Pods Status"),
    ("Pod", "Containers|Init Containers|Node|QoS Class"),
    ("Node", "Roles|Taints|Unschedulable|System Info"),
    ("Route", "Requested Host"),
    ("Endpoints", "Subsets"),
    ("EndpointSlice", "AddressType"),
    ("PersistentVolume", "Claim|Reclaim Policy"),
    ("PersistentVolumeClaim", "Volume|Used By|Mounted By"),
    ("StorageClass", "IsDefaultClass|Provisioner"),
    ("Service", "Session Affinity|TargetPort|External Name|IP Families"),
    ("ServiceAccount", "Image pull secrets|Mountable secrets"),
    ("Ingress", "Default backend|Ingress Class"),
    ("HorizontalPodAutoscaler", "Min replicas|Max replicas"),
    ("PodDisruptionBudget", "Min available|Max unavailable"),
    ("PriorityClass", "GlobalDefault"),
];

fn kind(all: Field, command: &Command) -> Option<&'static str> {
    let has_heading = |words: &[&str]| heading(all, words).exists();
    let is_namespaced = all.has("Namespace");
    Some(match SIGNS.iter().find(|(_, keys)| all.has(keys)) {
        Some(("ReplicaSet", _)) if command.kind.as_deref() == Some("ReplicationController") => "ReplicationController",
        Some((kind, _)) => kind,
        None if has_heading(&["Data"]) && all.has("Type") => "Secret",
        None if has_heading(&["Data"]) => "ConfigMap",
        None if has_heading(&["Resource", "Used"]) => "ResourceQuota",
        None if has_heading(&["Type", "Resource"]) => "LimitRange",
        None if all.get("Spec").has("PodSelector") => "NetworkPolicy",
        None if all.has("Selector") && all.has("Type") => "Service",
        None if all.has("Subjects") && all.get("Role").get("Kind").value == "Role" => "RoleBinding",
        None if !is_namespaced && matches!(all.get("Status").value, "Active" | "Terminating") => "Namespace",
        None => return None,
    })
}

/// The line without a key that starts with these words.
fn heading<'a>(all: Field<'a>, words: &[&str]) -> Field<'a> {
    let starts = |field: &Field| field.text.split_whitespace().take(words.len()).eq(words.iter().copied());
    all.fields().find(starts).unwrap_or_default()
}

impl Draft {
    /// Sets each path to the value of the field with that key.
    fn copy(&mut self, from: Field, paths: &[(&str, &str)]) {
        for (keys, path) in paths {
            let field = from.get(keys);
            let value =
                if matches!(field.value, "True" | "False") { field.value.to_lowercase() } else { field.value.into() };
            self.set(path, field.line, &value);
        }
    }

    fn copy_date(&mut self, path: &str, field: Field) {
        self.set_date(path, field.line, field.value);
    }

    fn copy_labels(&mut self, path: &str, field: Field) {
        field.values().for_each(|(line, text)| self.set_labels(path, line, text));
    }

    /// The fields below one, as they are: limits, or a node's capacity.
    fn copy_map(&mut self, path: &str, field: Field) {
        for entry in field.fields().filter(|entry| !entry.key.is_empty()) {
            self.at(path, field.line).entry(entry.key, entry.line).put(entry.value);
        }
    }
}

fn metadata(all: Field, draft: &mut Draft) {
    draft.copy(all, &[("Name", "metadata.name"), ("Namespace", "metadata.namespace")]);
    draft.copy_date("metadata.creationTimestamp", all.get("CreationTimestamp|Created on"));
    labels_and_annotations(all, draft);
    let owner = all.get("Controlled By|Controllers");
    if let Some((kind, name)) = owner.value.split_once('/') {
        let reference = draft.push("metadata.ownerReferences", owner.line);
        reference.set("kind", owner.line, kind).set("name", owner.line, name).set("controller", owner.line, "true");
    }
    let finalizers = all.get("Finalizers");
    draft.set_each(
        "metadata.finalizers",
        finalizers.line,
        finalizers.value.trim_matches(['[', ']']).split_whitespace(),
    );
}

fn labels_and_annotations(all: Field, draft: &mut Draft) {
    draft.copy_labels("metadata.labels", all.get("Labels"));
    let annotations = all.get("Annotations");
    // A long value stands on the lines below its key.
    let mut found: Vec<(u32, &str, String)> = Vec::new();
    let mut margin = None;
    let below = annotations.below.iter().map(|line| (line.number, &*line.text, Some(line.indent)));
    for (line, text, indent) in std::iter::once((annotations.line, annotations.value, None)).chain(below) {
        let pair = text.split_once([':', '=']).filter(|(key, _)| super::values::is_name(key));
        let is_awaited = found.last().is_some_and(|(_, _, value)| value.is_empty());
        let is_value = margin.map_or(is_awaited && pair.is_none(), |margin| indent > Some(margin));
        match (pair.filter(|_| !is_value), found.last_mut()) {
            (Some((key, value)), _) => {
                margin = margin.or(indent);
                found.push((line, key, value.trim().to_owned()));
            }
            (None, Some((.., value))) if !text.is_empty() => value.extend([if is_awaited { "" } else { "\n" }, text]),
            _ => {}
        }
    }
    for (line, key, value) in found.iter().filter(|(_, key, _)| !key.ends_with("last-applied-configuration")) {
        draft.at("metadata.annotations", annotations.line).entry(key, *line).put(value);
    }
}

/// `Status: Bound`, or `Status: Terminating (lasts 3h)`.
fn phase(all: Field, draft: &mut Draft) {
    let status = all.get("Status");
    let (phase, lasts) = status.value.split_once(" (lasts ").unwrap_or((status.value, ""));
    draft.set("status.phase", status.line, phase);
    // The age is invalid while the grace period runs.
    let since = Some(lasts).filter(|lasts| !lasts.is_empty()).map(|lasts| age::parse(lasts.trim_end_matches(')')));
    draft.set_age("metadata.deletionTimestamp", status.line, since.map(Option::unwrap_or_default));
}

/// The rows under the header that starts these lines, each with the lines that go on with its last cell.
fn rows<'a>(lines: &'a [Line], fits: fn(&Cells) -> bool) -> Vec<(u32, Cells, Vec<&'a str>)> {
    let mut lines = lines.iter().filter(|line| !line.is_blank() && !line.is_rule());
    let columns = Columns::of(lines.next().map_or("", |header| &header.text));
    let mut rows: Vec<(u32, Cells, Vec<&str>)> = Vec::new();
    for line in lines {
        match (columns.read(&line.text, fits), rows.last_mut()) {
            (Some(cells), _) => rows.push((line.number, cells, Vec::new())),
            (None, Some((.., more))) => more.push(&line.text),
            (None, None) => {}
        }
    }
    rows
}

fn conditions(field: Field, draft: &mut Draft) {
    for (line, cells, _) in rows(field.below, |cells| is_condition(cells.get("Status"))) {
        let condition = draft.push("status.conditions", line);
        for (column, key) in [("Type", "type"), ("Status", "status"), ("Reason", "reason"), ("Message", "message")] {
            condition.set(key, line, cells.get(column));
        }
        condition.set_date("lastHeartbeatTime", line, cells.get("LastHeartbeatTime"));
        condition.set_date("lastTransitionTime", line, cells.get("LastTransitionTime"));
    }
}

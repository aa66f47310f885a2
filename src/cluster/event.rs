//! Events, in one form for both API groups.

use super::node::{NodeId, Nodes};
use super::objects::Objects;
use super::pod::{self, Pod};
use crate::object::Value;
use crate::store::Cite;
use crate::time::Time;

#[derive(Debug)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
    /// What it is about.
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub container: String,
    pub node: Option<NodeId>,
    /// The node reported it, and so its times are by that node's clock.
    pub is_from_node: bool,
    pub first: Option<Time>,
    pub last: Option<Time>,
    pub count: u32,
    /// How far the reporting kubelet's clock read ahead of the API server's.
    pub clock_lead: Option<i64>,
    pub cite: Cite,
}

/// Oldest first.
pub fn collect(objects: &Objects, nodes: &Nodes, pods: &[Pod]) -> Vec<Event> {
    let mut events = Vec::new();
    for object in objects.of_kind("Event") {
        let row = object.root();
        let about = Some(row.get("involvedObject")).filter(|own| own.exists()).unwrap_or_else(|| row.get("regarding"));
        let (kind, name, field_path) = (about.text("kind"), about.text("name"), about.text("fieldPath"));
        let namespace =
            about.field("namespace").map_or_else(|| row.first(&["metadata.namespace", "namespace"]), Value::scalar);
        let message = row.field("message").or_else(|| row.field("note"));
        let reporter = nodes.find(row.text("source.host"));
        let own_node = || if kind == "Node" { nodes.find(name) } else { pod::find(pods, namespace, name)?.node };
        let (first, last, count) = occurrences(row);
        let stored = row.time("metadata.creationTimestamp");
        let written = first.zip(stored).filter(|_| reporter.is_some() && count == 1);
        events.push(Event {
            is_warning: row.text("type") == "Warning",
            reason: row.text("reason").to_owned(),
            message: message.unwrap_or_default().scalar().to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            container: field_path.split(['{', '}']).nth(1).unwrap_or_default().to_owned(),
            node: reporter.or_else(own_node),
            is_from_node: reporter.is_some() && first.or(last).is_some(),
            first: first.or(last).or(stored),
            last: last.or(first).or(stored),
            count: count.max(1),
            clock_lead: written.map(|(seen, stored)| seen - stored),
            cite: object.cite(message.unwrap_or(row)),
        });
    }
    events.sort_by_cached_key(|event| (event.last, event.cite));
    events
}

/// When an event was first and last seen, and how often.
pub fn occurrences(row: Value) -> (Option<Time>, Option<Time>, u32) {
    let time = |paths: &[&str]| paths.iter().find_map(|path| row.time(path));
    let last = time(&["series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime"]);
    let first = time(&["firstTimestamp", "deprecatedFirstTimestamp", "eventTime"]);
    let count = ["series.count", "count", "deprecatedCount"].iter().find_map(|path| row.number(path)).unwrap_or(1);
    (first, last, count)
}

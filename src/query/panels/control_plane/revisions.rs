//! The revision of each static pod on each master: now, from its operator's status, and before, from events.

use crate::cluster::Span;
use crate::cluster::event::Event;
use crate::cluster::node::NodeId;
use crate::cluster::objects::Entry;
use crate::object::Value;
use crate::query::Bundle;
use crate::query::panels::section::{Claim, Section, Table};
use crate::query::timeline::{Bar, Lane, Tone, end};
use crate::store::Cite;
use crate::text::list;
use crate::time::Time;
use std::collections::BTreeMap;

const COMPONENTS: [&str; 4] = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

#[derive(Clone, Copy)]
struct Revision {
    current: u32,
    /// The one being installed, and the last that could not be. Zero is none.
    target: u32,
    failed: u32,
    cite: Cite,
}

pub fn section(bundle: &Bundle) -> Section {
    let mut section = Section::new("Static pod revisions");
    let mut rows = BTreeMap::<NodeId, Vec<Claim>>::new();
    for (column, component) in COMPONENTS.into_iter().enumerate() {
        let status = operator_status(bundle, component);
        let revisions = status.map_or_else(|| from_pods(bundle, component), |own| from_status(bundle, own));
        let available = status.and_then(|own| own.root().number("status.latestAvailableRevision"));
        let latest = revisions.values().map(|own| own.current).chain(available).max().unwrap_or(0);
        for (node, revision) in &revisions {
            let blank = || {
                [Claim::new(bundle.label(Some(*node)))]
                    .into_iter()
                    .chain(COMPONENTS.map(|_| Claim::new("unknown")))
                    .collect()
            };
            rows.entry(*node).or_insert_with(blank)[column + 1] = cell(*revision, latest).citing(bundle, revision.cite);
        }
        let behind: Vec<_> = revisions.iter().filter(|(_, own)| own.current < latest).collect();
        if let Some((_, first)) = behind.first() {
            let nodes = list(&bundle.cluster.nodes.labels(behind.iter().map(|(node, _)| *node)));
            let text = format!("{component} has not reached revision {latest} on {nodes}.");
            section.claims.push(Claim::new(text).toned(Tone::Warning).citing(bundle, first.cite));
        }
        section.lanes.extend(history(bundle, component, &revisions));
    }
    match (rows.is_empty(), section.claims.is_empty()) {
        (true, _) => {
            section.say("The bundle has no status of a static pod's operator, and no static Pod with a revision label.")
        }
        (false, true) => section.say("Every master has the latest revision that the bundle names."),
        (false, false) => {}
    }
    let headings: Vec<&str> = ["Master"].into_iter().chain(COMPONENTS).collect();
    Section { table: Table::new(&headings, rows.into_values().collect()), ..section }
}

fn cell(Revision { current, target, failed, .. }: Revision, latest: u32) -> Claim {
    let own = if current == 0 { "none".to_owned() } else { current.to_string() };
    match () {
        () if failed > current => Claim::new(format!("{own}, and {failed} failed")).toned(Tone::Bad),
        () if target > current => Claim::new(format!("{own}, installing {target}")).toned(Tone::Warning),
        () if latest > current => Claim::new(format!("{own}, behind {latest}")).toned(Tone::Warning),
        () => Claim::new(own),
    }
}

fn operator_status<'a>(bundle: &'a Bundle, component: &str) -> Option<&'a Entry> {
    let kind = match component {
        "etcd" => "Etcd",
        "kube-apiserver" => "KubeAPIServer",
        "kube-controller-manager" => "KubeControllerManager",
        _ => "KubeScheduler",
    };
    let statuses = bundle.cluster.objects.of_kind(&format!("{kind}.operator.openshift.io"));
    statuses.iter().find(|own| own.root().list("status.nodeStatuses").next().is_some())
}

fn from_status(bundle: &Bundle, status: &Entry) -> BTreeMap<NodeId, Revision> {
    let revision = |row: Value| {
        let [current, target, failed] =
            ["currentRevision", "targetRevision", "lastFailedRevision"].map(|path| row.number(path).unwrap_or(0));
        let cite = status.file.cite(row.position_of("currentRevision"));
        Some((bundle.cluster.nodes.find(row.text("nodeName"))?, Revision { current, target, failed, cite }))
    };
    status.root().list("status.nodeStatuses").filter_map(revision).collect()
}

fn from_pods(bundle: &Bundle, component: &str) -> BTreeMap<NodeId, Revision> {
    let pods = bundle.cluster.pods.iter().filter(|pod| pod.workload.trim_start_matches("openshift-") == component);
    pods.filter_map(|pod| {
        let object = bundle.cluster.objects.get("Pod", &pod.namespace, &pod.name)?;
        let (current, cite) = (object.label("revision")?.parse().ok()?, object.start());
        Some((pod.node?, Revision { current, target: 0, failed: 0, cite }))
    })
    .collect()
}

/// A lane for each master that the operator's events name. Events get lost, so a revision is drawn as lasting only if
/// the next event, or the status, bears that out.
fn history(bundle: &Bundle, component: &str, now: &BTreeMap<NodeId, Revision>) -> Vec<Lane> {
    let namespace = format!("openshift-{component}-operator");
    let mut nodes = BTreeMap::<NodeId, Vec<Change>>::new();
    for event in bundle.cluster.events.iter().filter(|event| event.namespace == namespace) {
        let change = Change::of(event).and_then(|(name, change)| Some((bundle.cluster.nodes.find(name)?, change)));
        change.into_iter().for_each(|(node, change)| nodes.entry(node).or_default().push(change));
    }
    let lane = |(node, changes): (NodeId, Vec<Change>)| {
        let bar = |(index, change): (usize, &Change)| {
            let next = changes.get(index + 1);
            let later = next.map(|next| next.old).or(now.get(&node).map(|own| own.current));
            let is_finished = !change.is_done && next.is_some_and(|next| next.new == change.new);
            let lasts = is_finished || later == Some(if change.is_done { change.new } else { change.old });
            let to = if lasts { next.map_or(end(bundle), |next| next.time) } else { change.time };
            let (tone, label) = match change.is_done {
                true => (Tone::Hue((change.new % 5) as u8), format!("revision {}", change.new)),
                false => (Tone::Plain, format!("installing {}", change.new)),
            };
            Bar::new(Span { from: change.time, to }, tone, label, bundle.spot(change.cite))
        };
        Lane::new(&bundle.label(Some(node)), component, changes.iter().enumerate().map(bar).collect())
    };
    nodes.into_iter().map(lane).collect()
}

struct Change {
    time: Time,
    old: u32,
    new: u32,
    is_done: bool,
    cite: Cite,
}

impl Change {
    /// From `Updated node "master-0" from revision 3 to 4`, with the node's name.
    fn of(event: &Event) -> Option<(&str, Change)> {
        let is_done = event.reason == "NodeCurrentRevisionChanged";
        let message = (is_done || event.reason == "NodeTargetRevisionChanged").then_some(&event.message)?;
        let (node, rest) = message.split_once('"')?.1.split_once("\" from revision ")?;
        let number = |word: usize| rest.split_whitespace().nth(word)?.parse().ok();
        Some((node, Change { time: event.last?, old: number(0)?, new: number(2)?, is_done, cite: event.cite }))
    }
}

//! What the kubelet and the runtime write when a container starts or ends, gathered by the container's id.

use crate::cluster::Cluster;
use crate::cluster::node::NodeId;
use crate::scan::{BlockIndex, Content};
use crate::store::{Cite, File, FileId, Store};
use crate::text;
use crate::time::Time;
use regex::bytes::{Captures, Regex};
use std::collections::BTreeMap;

/// Ids are often cut, but never shorter than this.
pub const ID_LENGTH: usize = 12;

/// One container or sandbox, from its start to its end. Any part may be unknown.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub id: String,
    pub namespace: String,
    pub pod: String,
    /// A static pod keeps its name when it is replaced, and gets a new one of these.
    pub uid: String,
    pub name: String,
    pub number: Option<u32>,
    pub started: Option<Time>,
    pub finished: Option<Time>,
    pub exit_code: Option<i32>,
    pub reason: String,
    /// The line that says most of how it ended.
    pub cite: Cite,
}

#[derive(Clone, Copy, PartialEq)]
enum Says {
    Started,
    Ended,
    /// It only tells whose the id is.
    Whose,
}

/// Each with a text that its lines hold, which is quicker to look for.
const FORMS: [(Says, &str, &str); 10] = [
    (Says::Started, "ContainerStarted", PLEG),
    (Says::Ended, "ContainerDied", PLEG),
    (Says::Ended, "container finished", r#"containerID="{id}" exitCode=(?<code>-?[0-9]+)"#),
    (Says::Started, "Started container", r"Started container {id}: {ns}/{pod}/{name}"),
    (Says::Started, "Started container", r"containerID={id} description={ns}/{pod}/{name}"),
    (Says::Whose, "ed container ", r"(?:Created|Stopped|Removed) container {id}: {ns}/{pod}/{name}"),
    (Says::Whose, "Ran pod sandbox", r"sandbox {id} with infra container: {ns}/{pod}/{name}"),
    (Says::Whose, "aliases: [k8s_", r"\[k8s_{name}_{pod}_{ns}_{uid}_(?<number>[0-9]+) {id}\]"),
    (
        Says::Whose,
        "returns container id",
        r#"ContainerMetadata\{Name:{name},Attempt:(?<number>[0-9]+),\} returns container id \\?"{id}"#,
    ),
    (
        Says::Whose,
        "Killing container",
        r#"pod="{ns}/{pod}" podUID="?{uid}"? containerName="{name}" containerID="[a-z-]+://{id}"#,
    ),
];

/// The kubelet's event for a pod, as text before Kubernetes 1.21 and with keys since.
const PLEG: &str = r#"\(PLEG\): (?:"{pod}_{ns}\(|event for pod" pod="{ns2}/{pod2}").*?ID"?:"?{uid}.*?Data"?:"?{id}"#;

/// A verbose kubelet prints a pod's status. A message of many lines may stand between an exit code and its id.
const DUMPED: &str = r"Terminated\{ExitCode:(?<code>-?[0-9]+),Signal:[0-9]+,Reason:(?<reason>[A-Za-z]*)|,ContainerID:(?:[a-z-]+://{id})?";

fn compile(form: &str) -> Option<Regex> {
    let names = ["ns", "pod", "ns2", "pod2", "name", "uid"];
    let named = |form: String, name: &&str| form.replace(&format!("{{{name}}}"), &format!("(?<{name}>[A-Za-z0-9.-]+)"));
    Regex::new(&format!("(?-u){}", names.iter().fold(form.replace("{id}", "(?<id>[0-9a-f]{12,64})"), named))).ok()
}

pub struct Journals {
    forms: Vec<(Says, &'static str, Regex)>,
    dumped: Option<Regex>,
    markers: Option<Regex>,
    /// The exit code and the reason in a printed status whose id is still to come.
    open_dump: Option<(i32, String, Cite)>,
    pub runs: BTreeMap<(Option<NodeId>, String), Run>,
}

impl Default for Journals {
    fn default() -> Journals {
        let markers = FORMS.iter().map(|(_, marker, _)| *marker).chain(["Terminated{ExitCode:", ",ContainerID:"]);
        Journals {
            forms: FORMS.iter().filter_map(|&(says, marker, form)| Some((says, marker, compile(form)?))).collect(),
            dumped: compile(DUMPED),
            markers: Regex::new(&markers.map(regex::escape).collect::<Vec<_>>().join("|")).ok(),
            open_dump: None,
            runs: BTreeMap::new(),
        }
    }
}

impl Journals {
    /// The blocks of all logs that a host wrote, each file's in order.
    pub fn blocks<'a>(store: &'a Store, cluster: &Cluster) -> Vec<(FileId, &'a BlockIndex)> {
        let is_of_host = |file: &&File| {
            let is_aside = file.place.is_history || cluster.job.asides.contains(&file.id);
            file.content == Content::Log && !is_aside && !cluster.source(file.id).is_container
        };
        let files = store.files.iter().filter(is_of_host);
        files.flat_map(|file| file.blocks.iter().map(|block| (file.id, &**block))).collect()
    }

    pub fn read(&mut self, store: &Store, cluster: &Cluster, file: FileId, block: &BlockIndex) {
        let Some(markers) = self.markers.take() else { return };
        if markers.is_match(&store.block(block)) {
            let lines = block.first_line..block.first_line.saturating_add(block.lines);
            store.each_record(store.file(file), lines, |number, _, record| {
                if markers.is_match(record.body) {
                    let (host, cite) = (text::decode(record.host), file.cite(number));
                    let node = cluster.node_of(file, &host);
                    let time = record.stamp.and_then(|stamp| cluster.dater(file, &host).date(stamp, number));
                    if record.quoted.is_none() {
                        self.read_line(record.body, node, time, cite);
                    }
                    self.read_dump(record.body, node, cite);
                }
            });
        }
        self.markers = Some(markers);
    }

    fn read_line(&mut self, line: &[u8], node: Option<NodeId>, time: Option<Time>, cite: Cite) {
        let mut forms = self.forms.iter().filter(|(_, marker, _)| text::find(line, marker.as_bytes()).is_some());
        let Some((says, found)) = forms.find_map(|(says, _, form)| Some((*says, form.captures(line)?))) else { return };
        let id = field(&found, "id");
        let Some(short) = id.get(..ID_LENGTH).map(str::to_owned) else { return };
        let run = self.runs.entry((node, short)).or_insert_with(|| Run { id, cite, ..Run::default() });
        for (known, name) in
            [(&mut run.namespace, "ns"), (&mut run.pod, "pod"), (&mut run.uid, "uid"), (&mut run.name, "name")]
        {
            if known.is_empty() {
                *known = field(&found, name) + &field(&found, &format!("{name}2"));
            }
        }
        run.number = run.number.or(field(&found, "number").parse().ok());
        // A kubelet that starts reports every container anew, so the earliest report is the true one.
        let earliest = |known: Option<Time>| known.into_iter().chain(time).min();
        match says {
            Says::Started => run.started = earliest(run.started),
            Says::Ended => {
                let code = field(&found, "code").parse().ok();
                if run.exit_code.is_none() && (code.is_some() || run.finished.is_none()) {
                    (run.exit_code, run.cite) = (code, cite);
                }
                run.finished = earliest(run.finished);
            }
            // A container that dies at once is never reported as started, but its cgroup is.
            Says::Whose if run.finished.is_none() && text::find(line, b"Added container").is_some() => {
                run.started = earliest(run.started);
            }
            Says::Whose => {}
        }
    }

    fn read_dump(&mut self, line: &[u8], node: Option<NodeId>, cite: Cite) {
        for found in self.dumped.iter().flat_map(|form| form.captures_iter(line)) {
            let opened = field(&found, "code").parse().ok().map(|code| (code, field(&found, "reason"), cite));
            let closed = std::mem::replace(&mut self.open_dump, opened);
            // The journal may have cut the rest of an earlier status.
            let is_near = |own: &Cite| own.file == cite.file && cite.line.saturating_sub(own.line) <= 100;
            let short = field(&found, "id").chars().take(ID_LENGTH).collect();
            if let Some((code, reason, cite)) = closed.filter(|(.., own)| is_near(own))
                && let Some(run) = self.runs.get_mut(&(node, short)).filter(|run| run.exit_code.is_none())
            {
                (run.exit_code, run.reason, run.cite) = (Some(code), reason, cite);
            }
        }
    }
}

fn field(found: &Captures, name: &str) -> String {
    found.name(name).map(|own| text::display(own.as_bytes())).unwrap_or_default()
}

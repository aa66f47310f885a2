//! What objects say, as lines that rules can match: conditions, events, waiting and termination messages.

use super::Case;
use super::episode::{Liveness, Sighting};
use super::finding::Origin;
use crate::cluster::container::{Container, State};
use crate::cluster::event::Event;
use crate::cluster::hits::Mark;
use crate::cluster::{Cluster, pod};
use crate::layout::Purpose;
use crate::log::{dial, quote};
use crate::object::{Object, Row};
use crate::scan::Content;
use crate::store::{Cite, File, FileId};
use crate::time::{MINUTE, Time};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

pub struct Statement {
    pub kind: String,
    pub name: String,
    pub field: String,
    pub value: String,
    pub text: String,
    pub origin: Origin,
    pub cite: Cite,
    first: Option<Time>,
    last: Option<Time>,
    count: u32,
    liveness: Liveness,
    /// It repeats the end of a container's log.
    is_quotation: bool,
}

impl Statement {
    /// `position` is where a phrase matched in the text.
    pub fn sighting(&self, cluster: &Cluster, position: usize) -> Sighting<'static> {
        let written = quote::before(self.text.as_bytes(), position)
            .and_then(|stamp| cluster.clock.dater(self.cite.file, self.origin.node, "").date(stamp, 0));
        let quoted = written.or(self.last.filter(|_| self.is_quotation));
        let mark = |time, count| Mark { time, quoted, line: self.cite.line, last_line: self.cite.line, count };
        let marks = match self.count {
            2.. if quoted.is_none() && self.first != self.last => {
                vec![mark(self.first, 1), mark(self.last, self.count - 1)]
            }
            _ => vec![mark(self.last, if quoted.is_some() { 1 } else { self.count })],
        };
        let dialled =
            dial::parse(self.text.as_bytes()).map(|dial| crate::text::display(dial.address)).unwrap_or_default();
        Sighting {
            is_overflow: false,
            file: self.cite.file,
            origin: self.origin.clone(),
            dialled,
            marks: Cow::Owned(marks),
            liveness: self.liveness,
            is_span: true,
        }
    }
}

pub fn collect(case: &Case) -> Vec<Statement> {
    let (cluster, mut statements) = (case.cluster, Vec::new());
    for kind in cluster.objects.kinds().filter(|kind| *kind != "Event") {
        for (file, object) in cluster.objects.of_kind(kind).filter(|(_, object)| !object.name().is_empty()) {
            add_object(&mut statements, cluster, kind, file, object);
        }
    }
    for container in &cluster.containers {
        add_container(&mut statements, container);
    }
    let latest: FxHashMap<(&str, &str), Option<Time>> =
        cluster.events.iter().map(|event| ((event.namespace.as_str(), event.name.as_str()), event.last)).collect();
    for event in cluster.events.iter().filter(|event| event.is_warning) {
        statements.push(from_event(cluster, event, latest[&(event.namespace.as_str(), event.name.as_str())]));
    }
    let is_pasted = |file: &&File| {
        let is_unscanned = matches!(file.content, Content::Table | Content::Text | Content::Data(_));
        is_unscanned && file.place.bundle.is_none() && file.place.purpose == Purpose::Unknown && file.lines <= 2000
    };
    for file in case.store.files.iter().filter(is_pasted).take(100) {
        add_pasted(&mut statements, file, &case.store.text(file));
    }
    statements
}

/// Tables and pieces of YAML are neither logs nor objects, yet hold the same messages.
fn add_pasted(statements: &mut Vec<Statement>, file: &File, text: &str) {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let mut text = line.trim().to_owned();
        let is_folded = line[indent(line)..].starts_with("message:");
        while let Some((more, _)) = lines.next_if(|(more, _)| is_folded && indent(more) > indent(line)) {
            text.extend([" ", more.trim()]);
        }
        let operator =
            line.split_whitespace().next().filter(|_| line.contains(" True ") && file.content == Content::Table);
        let program = operator.map(|name| format!("ClusterOperator/{name}")).unwrap_or_default();
        statements.push(Statement {
            kind: String::new(),
            name: String::new(),
            field: String::new(),
            value: String::new(),
            text,
            origin: Origin { program, ..Origin::default() },
            cite: file.cite(number),
            first: None,
            last: None,
            count: 1,
            liveness: Liveness::Excerpt(None),
            is_quotation: false,
        });
    }
}

pub fn origin_of(container: &Container) -> Origin {
    Origin {
        node: container.node,
        namespace: container.namespace.clone(),
        pod: container.pod.clone(),
        program: container.name.clone(),
    }
}

/// Whether a condition reports trouble. A healthy one can still hold an old error's text.
pub fn is_bad(condition: Row) -> bool {
    const BAD_IF_TRUE: [&str; 9] =
        ["Degraded", "Failing", "Pressure", "Unavailable", "Failed", "Denied", "Unhealthy", "Failure", "Missing"];
    const NEITHER: [&str; 6] = ["Progressing", "Updating", "Updated", "Disabled", "Detected", "Capabilities"];
    let (kind, is_true) = (condition.text("type"), condition.text("status") == "True");
    !NEITHER.iter().any(|word| kind.ends_with(word)) && is_true == BAD_IF_TRUE.iter().any(|word| kind.ends_with(word))
}

fn add_object(statements: &mut Vec<Statement>, cluster: &Cluster, kind: &str, file: FileId, object: &Object) {
    let is_pod = kind == "Pod";
    let origin = Origin {
        node: cluster.nodes.find(if kind == "Node" {
            object.name()
        } else {
            object.row().first(&["spec.nodeName", "status.nodeRef.name"])
        }),
        namespace: object.namespace().to_owned(),
        pod: if is_pod { object.name().to_owned() } else { String::new() },
        program: if is_pod { String::new() } else { format!("{kind}/{}", object.name()) },
    };
    let is_over = is_pod && matches!(object.text("status.phase"), "Failed" | "Succeeded");
    let mut add = |field: &str, value: &str, text: String, line: u32, time: Option<Time>, is_live: bool| {
        let (kind, name, field, value) =
            (kind.to_owned(), object.name().to_owned(), field.to_owned(), value.to_owned());
        let liveness = if is_live && !is_over { Liveness::Current } else { Liveness::Past };
        let (origin, cite) = (origin.clone(), Cite { file, line });
        statements.push(Statement {
            kind,
            name,
            field,
            value,
            text,
            origin,
            cite,
            first: time,
            last: time,
            count: 1,
            liveness,
            is_quotation: false,
        });
    };
    let is_placed = !object.text("status.nodeRef.name").is_empty();
    for row in object.conditions().chain(object.rows("status.providerStatus.conditions").filter(|_| !is_placed)) {
        if !is_pod || is_bad(row) {
            let is_live = is_bad(row) || (row.text("type") == "Progressing" && row.text("status") == "True");
            let text = format!("{}: {}", row.text("reason"), row.text("message"));
            let line = row.field("message").map_or(row.line_of("status"), |field| field.line);
            add(row.text("type"), row.text("status"), text, line, row.time("lastTransitionTime"), is_live);
        }
    }
    let (row, created) = (object.row(), object.row().time("metadata.creationTimestamp"));
    if let Some(field) = row
        .field("status.errorMessage")
        .or(row.field("status.message"))
        .or(row.field("status.phase").filter(|_| !is_pod))
    {
        let text = format!("{}: {}", row.first(&["status.errorReason", "status.reason"]), field.value);
        add("phase", row.text("status.phase"), text, field.line, row.time("status.lastUpdated").or(created), true);
    }
    for taint in object.rows("spec.taints") {
        add(
            "taint",
            taint.text("key"),
            taint.text("key").to_owned(),
            taint.line_of("key"),
            taint.time("timeAdded").or(created),
            true,
        );
    }
    if let Some(reason) = row
        .field("metadata.annotations.machineconfiguration.openshift.io/reason")
        .filter(|field| !field.value.is_empty())
    {
        let state = row.text("metadata.annotations.machineconfiguration.openshift.io/state");
        add("machine-config", state, reason.value.clone(), reason.line, None, state != "Done");
    }
}

fn add_container(statements: &mut Vec<Statement>, container: &Container) {
    for attempt in container.attempts.iter().filter(|attempt| attempt.state == State::Waiting || attempt.failed()) {
        let (message, cite) = attempt.message.clone().unwrap_or((String::new(), attempt.cite));
        let is_waiting = attempt.state == State::Waiting;
        let is_last = is_waiting || container.last_ended().is_some_and(|last| std::ptr::eq(last, attempt));
        let is_live =
            is_last && container.trouble.is_some_and(|trouble| trouble < crate::cluster::container::Trouble::NotReady);
        statements.push(Statement {
            kind: "Pod".to_owned(),
            name: container.title(),
            field: if is_waiting { "waiting" } else { "terminated" }.to_owned(),
            value: attempt.reason.clone(),
            is_quotation: !is_waiting && !message.is_empty(),
            text: format!("{}: {message}", attempt.reason),
            origin: origin_of(container),
            cite,
            first: attempt.finished,
            last: attempt.finished,
            count: 1,
            liveness: if is_live { Liveness::Current } else { Liveness::Past },
        });
    }
}

/// `latest` is the time of the last event about the same object.
fn from_event(cluster: &Cluster, event: &Event, latest: Option<Time>) -> Statement {
    let is_pod = event.kind == "Pod";
    // The API keeps one update of a repeating event every five minutes or so.
    let recent = Liveness::Until(cluster.collected().map(|time| time - 7 * MINUTE));
    let knows_namespace = || {
        cluster
            .pods
            .get(cluster.pods.partition_point(|pod| pod.namespace < event.namespace))
            .is_some_and(|pod| pod.namespace == event.namespace)
    };
    let liveness = match pod::find(&cluster.pods, &event.namespace, &event.name) {
        Some(pod) if is_pod && pod.ready.0 == pod.ready.1 => Liveness::Past,
        Some(pod)
            if is_pod
                && pod.phase == "Pending"
                && (event.reason != "FailedScheduling" || pod.node.is_none())
                && event.last >= pod.created =>
        {
            if latest <= event.last.map(|last| last + 10 * MINUTE) {
                Liveness::Current
            } else {
                recent
            }
        }
        Some(pod) if is_pod && (pod.phase == "Succeeded" || event.reason == "FailedScheduling") => Liveness::Past,
        None if is_pod && knows_namespace() => Liveness::Past,
        _ => recent,
    };
    Statement {
        kind: "Event".to_owned(),
        name: event.name.clone(),
        field: "reason".to_owned(),
        value: event.reason.clone(),
        text: format!("{}: {}", event.reason, event.message),
        origin: Origin {
            node: event.node,
            namespace: event.namespace.clone(),
            pod: if is_pod { event.name.clone() } else { String::new() },
            program: if is_pod { event.container.clone() } else { format!("{}/{}", event.kind, event.name) },
        },
        cite: event.cite,
        first: event.first,
        last: event.last,
        count: event.count,
        liveness,
        is_quotation: false,
    }
}

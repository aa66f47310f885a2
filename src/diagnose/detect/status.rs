//! What objects say, as lines that rules can match: conditions, events, waiting and termination messages.

use crate::cluster::container::{Container, State};
use crate::cluster::event::Event;
use crate::cluster::hits::Mark;
use crate::cluster::objects::Entry;
use crate::cluster::{Cluster, pod};
use crate::diagnose::Input;
use crate::diagnose::episode::{Liveness, Occurrence};
use crate::diagnose::problem::Origin;
use crate::layout::Purpose;
use crate::log::{dial, quote};
use crate::object::health;
use crate::scan::Content;
use crate::store::{Cite, File};
use crate::time::{MINUTE, Time};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

pub struct StatusMessage {
    pub kind: String,
    pub name: String,
    pub field: String,
    pub value: String,
    pub text: String,
    pub origin: Origin,
    pub cite: Cite,
    /// It is a condition of an object that still exists.
    pub is_condition: bool,
    first: Option<Time>,
    last: Option<Time>,
    count: u32,
    liveness: Liveness,
    /// It repeats the end of a container's log.
    is_quotation: bool,
}

impl StatusMessage {
    fn new(
        [kind, name, field, value]: [&str; 4],
        text: String,
        origin: Origin,
        cite: Cite,
        time: Option<Time>,
        liveness: Liveness,
    ) -> StatusMessage {
        let [kind, name, field, value] = [kind, name, field, value].map(str::to_owned);
        let (first, last, count, is_condition, is_quotation) = (time, time, 1, false, false);
        StatusMessage {
            kind,
            name,
            field,
            value,
            text,
            origin,
            cite,
            is_condition,
            first,
            last,
            count,
            liveness,
            is_quotation,
        }
    }

    /// `position` is where a phrase matched in the text.
    pub fn occurrence(&self, cluster: &Cluster, position: usize) -> Occurrence<'static> {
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
        Occurrence {
            is_overflow: false,
            file: self.cite.file,
            column: self.cite.column,
            origin: self.origin.clone(),
            dialled,
            marks: Cow::Owned(marks),
            liveness: self.liveness,
            is_span: true,
        }
    }
}

pub fn collect(input: &Input) -> Vec<StatusMessage> {
    let (cluster, mut messages) = (input.cluster, Vec::new());
    for object in cluster.objects.all().iter().filter(|object| object.key.kind != "Event" && !object.name().is_empty())
    {
        add_object(&mut messages, cluster, object);
    }
    for &(alarm, cite) in &cluster.etcd.alarms {
        let origin = Origin { program: "etcd".to_owned(), ..Origin::default() };
        messages.push(StatusMessage::new(
            ["EtcdAlarm", "etcd", "alarm", alarm],
            format!("Active alarm: {alarm}"),
            origin,
            cite,
            None,
            Liveness::Current,
        ));
    }
    for container in &cluster.containers {
        add_container(&mut messages, container);
    }
    let latest: FxHashMap<(&str, &str), Option<Time>> =
        cluster.events.iter().map(|event| ((event.namespace.as_str(), event.name.as_str()), event.last)).collect();
    for event in cluster.events.iter().filter(|event| event.is_warning) {
        messages.push(from_event(cluster, event, latest[&(event.namespace.as_str(), event.name.as_str())]));
    }
    let is_pasted = |file: &&File| {
        let is_unscanned = matches!(file.content, Content::Table | Content::Text | Content::Data(_));
        is_unscanned && file.place.bundle.is_none() && file.place.purpose == Purpose::Unknown && file.lines <= 2000
    };
    for file in input.store.files.iter().filter(is_pasted).take(100) {
        add_pasted(&mut messages, cluster, file, &input.store.text(file));
    }
    messages
}

/// Tables and pieces of YAML are neither logs nor objects, yet hold the same messages.
fn add_pasted(messages: &mut Vec<StatusMessage>, cluster: &Cluster, file: &File, text: &str) {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let mut text = line.trim().to_owned();
        let is_folded = line[indent(line)..].starts_with("message:");
        while let Some((more, _)) = lines.next_if(|(more, _)| is_folded && indent(more) > indent(line)) {
            text.extend([" ", more.trim()]);
        }
        let operator = line.split_whitespace().next().and_then(|name| cluster.objects.get("ClusterOperator", "", name));
        let origin = operator.map(|operator| Origin::of_object(cluster, operator)).unwrap_or_default();
        messages.push(StatusMessage::new([""; 4], text, origin, file.cite(number), None, Liveness::Excerpt(None)));
    }
}

fn add_object(messages: &mut Vec<StatusMessage>, cluster: &Cluster, object: &Entry) {
    let (root, is_pod) = (object.root(), object.key.kind == "Pod");
    let is_over = is_pod && matches!(root.text("status.phase"), "Failed" | "Succeeded");
    let message = |field: &str, value: &str, text: String, cite: Cite, time: Option<Time>, is_live: bool| {
        let liveness = if is_live && !is_over { Liveness::Current } else { Liveness::Past };
        StatusMessage::new(
            [object.kind(), object.name(), field, value],
            text,
            Origin::of_object(cluster, object),
            cite,
            time,
            liveness,
        )
    };
    let is_placed = root.field("status.nodeRef.name").is_some();
    for condition in root.conditions().chain(root.list("status.providerStatus.conditions").filter(|_| !is_placed)) {
        let is_live = health::is_complaint(&object.key.kind, condition);
        if is_live || !is_pod {
            let text = format!("{}: {}", condition.text("reason"), condition.text("message"));
            let (cite, time) = (
                object.cite(condition.field("message").unwrap_or(condition.at("status"))),
                condition.time("lastTransitionTime"),
            );
            messages.push(StatusMessage {
                is_condition: !is_over,
                ..message(condition.text("type"), condition.text("status"), text, cite, time, is_live)
            });
        }
    }
    if let Some(field) = root
        .field("status.errorMessage")
        .or(root.field("status.message"))
        .or(root.field("status.phase").filter(|_| !is_pod))
    {
        let text = format!("{}: {}", root.first(&["status.errorReason", "status.reason"]), field.scalar());
        let time = root.time("status.lastUpdated").or(object.created());
        messages.push(message("phase", root.text("status.phase"), text, object.cite(field), time, true));
    }
    for taint in root.list("spec.taints") {
        let (key, time) = (taint.at("key"), taint.time("timeAdded").or(object.created()));
        messages.push(message("taint", key.scalar(), key.scalar().to_owned(), object.cite(key), time, true));
    }
    if let Some(reason) = root.field("metadata.annotations.machineconfiguration.openshift.io/reason") {
        let state = root.text("metadata.annotations.machineconfiguration.openshift.io/state");
        messages.push(message(
            "machine-config",
            state,
            reason.scalar().to_owned(),
            object.cite(reason),
            None,
            state != "Done",
        ));
    }
}

fn add_container(messages: &mut Vec<StatusMessage>, container: &Container) {
    for attempt in container.attempts.iter().filter(|attempt| attempt.state == State::Waiting || attempt.failed()) {
        let (message, cite) = attempt.message.clone().unwrap_or((String::new(), attempt.cite));
        let is_waiting = attempt.state == State::Waiting;
        let is_last = is_waiting || container.last_ended().is_some_and(|last| std::ptr::eq(last, attempt));
        let is_live =
            is_last && container.trouble.is_some_and(|trouble| trouble < crate::cluster::container::Trouble::NotReady);
        let field = ["Pod", &container.title(), if is_waiting { "waiting" } else { "terminated" }, &attempt.reason];
        let (text, liveness) =
            (format!("{}: {message}", attempt.reason), if is_live { Liveness::Current } else { Liveness::Past });
        messages.push(StatusMessage {
            is_quotation: !is_waiting && !message.is_empty(),
            ..StatusMessage::new(field, text, Origin::of_container(container), cite, attempt.finished, liveness)
        });
    }
}

/// `latest` is the time of the last event about the same object.
fn from_event(cluster: &Cluster, event: &Event, latest: Option<Time>) -> StatusMessage {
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
    let (field, text) =
        (["Event", &event.name, "reason", &event.reason], format!("{}: {}", event.reason, event.message));
    let message = StatusMessage::new(field, text, Origin::of_event(cluster, event), event.cite, event.last, liveness);
    StatusMessage { first: event.first, count: event.count, ..message }
}

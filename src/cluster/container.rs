//! Containers with every known attempt, and whether they were in trouble when the bundle was collected.

use super::Cluster;
use super::node::NodeId;
use super::objects::Objects;
use super::pod::Pod;
use crate::object::Value;
use crate::rules::fact::Fact;
use crate::store::{Cite, FileId};
use crate::time::{MINUTE, Time};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Running,
    Exited,
    Waiting,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Attempt {
    pub id: String,
    pub number: Option<u32>,
    pub state: State,
    pub exit_code: Option<i32>,
    pub reason: String,
    /// The waiting or termination message, and its line.
    pub message: Option<(String, Cite)>,
    pub started: Option<Time>,
    pub finished: Option<Time>,
    pub log: Option<FileId>,
    pub cite: Cite,
    /// It has no status of its own: a later attempt's `lastState`, a journal or a log tells of it.
    pub is_recalled: bool,
    /// Its lines name only the pod, and no other container of that can have run then.
    pub is_inferred: bool,
}

impl Attempt {
    /// The Pod only asks for this container, and no node has tried it yet.
    pub fn is_planned(&self) -> bool {
        self.state == State::Waiting && self.number.is_none() && self.id.is_empty()
    }

    pub fn failed(&self) -> bool {
        self.exit_code.is_some_and(|code| code != 0)
    }

    /// It ended because something told it to.
    pub fn was_stopped(&self) -> bool {
        matches!(self.exit_code, Some(0 | 130 | 137 | 143)) && self.reason != "OOMKilled"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trouble {
    CrashLoop,
    CannotStart,
    NotReady,
    /// Its only or last attempt failed, and nothing restarts it.
    Failed,
}

#[derive(Clone, Debug, Default)]
pub struct Container {
    pub node: Option<NodeId>,
    pub namespace: String,
    pub pod: String,
    pub workload: String,
    pub name: String,
    pub image: String,
    pub is_init: bool,
    pub restarts: u32,
    pub is_ready: Option<bool>,
    /// Oldest first, and never empty.
    pub attempts: Vec<Attempt>,
    pub logs: Vec<FileId>,
    pub trouble: Option<Trouble>,
    /// A later container has taken over its job.
    pub is_superseded: bool,
    /// Its pod failed and a later one has its job, so it is no trouble now.
    pub is_replaced: bool,
}

impl Container {
    pub fn latest(&self) -> &Attempt {
        &self.attempts[self.attempts.len() - 1]
    }

    pub fn last_ended(&self) -> Option<&Attempt> {
        self.attempts.iter().rev().find(|attempt| attempt.state == State::Exited)
    }

    pub fn is_up(&self) -> bool {
        self.latest().state == State::Running && self.trouble.is_none()
    }

    /// "etcd", or "haproxy/haproxy-monitor" where the names differ.
    pub fn title(&self) -> String {
        match (self.workload.as_str(), self.name.as_str()) {
            (workload, "") => workload.to_owned(),
            // An old `crictl ps` gives the pod's id in place of its name.
            (workload, name) if workload.len() > 11 && workload.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                name.to_owned()
            }
            (workload, name) if name.starts_with(workload) || workload.ends_with(name) => name.to_owned(),
            (workload, name) => format!("{workload}/{name}"),
        }
    }
}

pub fn exit_meaning(code: i32, reason: &str) -> &'static str {
    match code {
        _ if reason == "OOMKilled" => "out of memory",
        _ if reason == "ContainerStatusUnknown" => "status lost",
        0 => "clean exit",
        1 => "general error",
        2 => "Go panic or bad usage",
        124 => "timeout expired",
        125 => "podman itself failed",
        126 => "not executable",
        127 => "command not found",
        130 => "SIGINT",
        132 => "SIGILL, illegal instruction",
        134 => "SIGABRT",
        137 => "SIGKILL",
        139 => "SIGSEGV",
        143 => "SIGTERM, told to stop",
        255 | -1 => "fatal error, or status lost in a reboot",
        129..=192 => "killed by a signal",
        _ => "the program's own code",
    }
}

pub fn from_pods(pods: &[Pod], objects: &Objects) -> Vec<Container> {
    let mut containers = Vec::new();
    for pod in pods {
        let blank = || Container {
            node: pod.node,
            namespace: pod.namespace.clone(),
            pod: pod.name.clone(),
            workload: pod.workload.clone(),
            ..Container::default()
        };
        let Some((file, object)) = pod.object.map(|id| (objects[id].file, objects[id].root())) else {
            containers.push(Container { restarts: pod.restarts, attempts: vec![row_attempt(pod)], ..blank() });
            continue;
        };
        for (spec, statuses) in
            [("spec.initContainers", "status.initContainerStatuses"), ("spec.containers", "status.containerStatuses")]
        {
            let mut names: Vec<&str> =
                object.list(spec).chain(object.list(statuses)).map(|row| row.text("name")).collect();
            let mut seen = FxHashSet::default();
            names.retain(|name| seen.insert(*name));
            for name in names {
                let status = object.list(statuses).find(|row| row.text("name") == name);
                let unstarted = || {
                    vec![Attempt {
                        state: State::Waiting,
                        reason: pod.status.clone(),
                        cite: pod.cite,
                        ..Attempt::default()
                    }]
                };
                containers.push(Container {
                    name: name.to_owned(),
                    image: status.map(|row| row.text("image").to_owned()).unwrap_or_default(),
                    is_init: spec == "spec.initContainers",
                    restarts: status.and_then(|row| row.number("restartCount")).unwrap_or(0),
                    is_ready: status.map(|row| row.text("ready") == "true"),
                    attempts: status.map_or_else(unstarted, |row| status_attempts(file, row)),
                    ..blank()
                });
            }
        }
    }
    containers
}

/// A table's row speaks for the whole pod.
fn row_attempt(pod: &Pod) -> Attempt {
    let (state, exit_code) = match pod.status.as_str() {
        "Running" => (State::Running, None),
        "Completed" => (State::Exited, Some(0)),
        "Error" | "OOMKilled" | "Evicted" => (State::Exited, None),
        "Terminating" | "Unknown" => (State::Unknown, None),
        _ => (State::Waiting, None),
    };
    let reason = pod.status.trim_start_matches("Init:").replace("Running", "");
    Attempt { state, exit_code, reason, number: Some(pod.restarts), cite: pod.cite, ..Attempt::default() }
}

fn status_attempts(file: FileId, row: Value) -> Vec<Attempt> {
    let id = |path: &str| row.text(path).rsplit('/').next().unwrap_or_default().to_owned();
    let cite = |path: &str| file.cite(row.position_of(path));
    let message = |path: &str| row.field(path).map(|field| (field.scalar().to_owned(), cite(path)));
    let ended = |state: &str| {
        let path = |name: &str| format!("{state}.terminated.{name}");
        Some(Attempt {
            state: State::Exited,
            exit_code: Some(row.number(&path("exitCode"))?),
            reason: row.text(&path("reason")).to_owned(),
            message: message(&path("message")),
            started: row.time(&path("startedAt")),
            finished: row.time(&path("finishedAt")),
            cite: cite(&path("exitCode")),
            ..Attempt::default()
        })
    };
    let restarts: u32 = row.number("restartCount").unwrap_or(0);
    let current = ended("state").unwrap_or_else(|| match row.field("state.waiting.reason") {
        Some(reason) => Attempt {
            state: State::Waiting,
            reason: reason.scalar().to_owned(),
            message: message("state.waiting.message"),
            cite: cite("state.waiting.reason"),
            ..Attempt::default()
        },
        None => {
            let is_running = row.field("state.running.startedAt").is_some() || row.text("ready") == "true";
            let state = if is_running { State::Running } else { State::Unknown };
            Attempt {
                state,
                started: row.time("state.running.startedAt"),
                cite: cite("state.running.startedAt"),
                ..Attempt::default()
            }
        }
    });
    // While a container waits, its count and its id still belong to the attempt that ended.
    let is_waiting = current.state == State::Waiting;
    let number = if is_waiting { Some(restarts) } else { restarts.checked_sub(1) };
    let last = ended("lastState").map(|last| Attempt {
        id: id("lastState.terminated.containerID"),
        number,
        is_recalled: true,
        ..last
    });
    let current =
        Attempt { id: if is_waiting { String::new() } else { id("containerID") }, number: Some(restarts), ..current };
    last.into_iter().chain([current]).collect()
}

/// The kubelet waits up to five minutes between restarts, so a quieter container is no longer looping.
const LONGEST_BACK_OFF: i64 = 6 * MINUTE;

/// Pulling an image or passing a probe may take this long in a healthy cluster.
const SLOW_START: i64 = 5 * MINUTE;

/// Whoever saves a pod by hand has waited for it already.
const SLOW_START_BY_HAND: i64 = MINUTE / 3;

pub fn assess(cluster: &mut Cluster) {
    let mut back_offs: FxHashMap<_, Option<Time>> = FxHashMap::default();
    for series in cluster.hits.facts(Fact::BackOff) {
        let last =
            back_offs.entry((series.node, series.subject.text("pod"), series.subject.text("container"))).or_default();
        *last = series.last().max(*last);
    }
    let mut newest: FxHashMap<_, Option<Time>> = FxHashMap::default();
    for container in &cluster.containers {
        let started = newest.entry(job(container)).or_default();
        *started = container.latest().started.max(*started);
    }
    let updates = NodeUpdates::of(cluster);
    let judge = |container: &Container| {
        let backed_off = back_offs.get(&(container.node, container.pod.as_str(), container.name.as_str()));
        (
            trouble(cluster, container, backed_off.copied().flatten())
                .filter(|trouble| !updates.explain(cluster, container, *trouble)),
            newest[&job(container)] > container.latest().started,
        )
    };
    let judged: Vec<_> = cluster.containers.iter().map(judge).collect();
    for (container, judged) in cluster.containers.iter_mut().zip(judged) {
        (container.trouble, container.is_superseded) = judged;
    }
    excuse_replaced(cluster);
}

/// A failed pod stays listed after its retry, as a static pod's installer does.
fn excuse_replaced(cluster: &mut Cluster) {
    let mut replaced = FxHashMap::default();
    for container in cluster.containers.iter_mut().filter(|own| own.trouble.is_some()) {
        let pod = super::pod::find(&cluster.pods, &container.namespace, &container.pod);
        container.is_replaced = container.trouble == Some(Trouble::Failed)
            && container.is_superseded
            && pod.is_some_and(|pod| pod.phase == "Failed");
        container.trouble.take_if(|_| container.is_replaced);
        *replaced.entry((container.namespace.clone(), container.pod.clone())).or_insert(true) &= container.is_replaced;
    }
    for pod in cluster.pods.iter_mut().filter(|pod| pod.phase == "Failed") {
        pod.is_replaced = replaced.get(&(pod.namespace.clone(), pod.name.clone())) == Some(&true);
    }
}

/// The nodes that the machine config operator has taken out of service.
#[derive(Default)]
struct NodeUpdates {
    has_cordoned: bool,
    rebooting: FxHashSet<NodeId>,
}

impl NodeUpdates {
    fn of(cluster: &Cluster) -> NodeUpdates {
        let mut updates = NodeUpdates::default();
        for node in cluster.objects.of_kind("Node") {
            let state = node.text("metadata.annotations.machineconfiguration.openshift.io/state");
            if matches!(state, "Working" | "Degraded") && node.text("spec.unschedulable") == "true" {
                updates.has_cordoned = true;
                let is_down = node.condition_is("Ready", "Unknown").is_some();
                updates.rebooting.extend(cluster.nodes.find(node.name()).filter(|_| is_down));
            }
        }
        updates
    }

    /// A pod that only waits for such a node is not broken. If the update is stuck, the node says so.
    fn explain(&self, cluster: &Cluster, container: &Container, trouble: Trouble) -> bool {
        let waits_for_room = || {
            let pod = cluster.objects.get("Pod", &container.namespace, &container.pod);
            let condition = pod.and_then(|pod| pod.condition_is("PodScheduled", "False"));
            condition.is_some_and(|condition| condition.text("message").contains("were unschedulable"))
        };
        match container.node {
            Some(node) => trouble == Trouble::NotReady && self.rebooting.contains(&node),
            None => self.has_cordoned && waits_for_room(),
        }
    }
}

/// Containers with the same job stand in for each other. An installer's job is to its own node.
fn job(container: &Container) -> (&str, &str, &str, Option<NodeId>) {
    let node = container.node.filter(|_| container.workload.starts_with("installer"));
    (&container.namespace, &container.workload, &container.name, node)
}

fn is_first_unfinished(cluster: &Cluster, container: &Container) -> bool {
    let pod = cluster.objects.get("Pod", &container.namespace, &container.pod);
    let is_done = |status: &Value| status.text("state.terminated.exitCode") == "0" || status.is_true("ready");
    let first = pod.and_then(|pod| pod.root().list("status.initContainerStatuses").find(|status| !is_done(status)));
    first.is_some_and(|first| first.text("name") == container.name)
}

/// `backed_off` is when the kubelet last said that it waits to restart the container.
fn trouble(cluster: &Cluster, container: &Container, backed_off: Option<Time>) -> Option<Trouble> {
    let pod = super::pod::find(&cluster.pods, &container.namespace, &container.pod);
    let node_end = container.node.and_then(|node| cluster.nodes[node].span).map(|span| span.to);
    let now =
        cluster.clock.gathered.map(|span| span.from).or(node_end.filter(|_| pod.is_none())).or(cluster.collected());
    let age = |time: Option<Time>| now.zip(time).map(|(now, time)| now - time);
    let latest = container.latest();
    let is_by_hand =
        cluster.kind == crate::layout::Kind::Files && cluster.objects.of_kind("ClusterOperator").is_empty();
    let slow_start = if is_by_hand { SLOW_START_BY_HAND } else { SLOW_START };
    // The pod waits for this container, and its others say only that.
    let holds_up = container.is_init
        && pod.is_some_and(|pod| pod.status.starts_with("Init:"))
        && is_first_unfinished(cluster, container);
    let is_finished = pod.is_some_and(|pod| matches!(pod.phase.as_str(), "Failed" | "Succeeded"));
    let is_backed_off =
        backed_off.is_some() && backed_off >= latest.finished && age(backed_off) < Some(LONGEST_BACK_OFF);
    match latest.state {
        State::Waiting => match latest.reason.as_str() {
            "CrashLoopBackOff" => Some(Trouble::CrashLoop),
            _ if is_finished => None,
            "PodInitializing" if !holds_up => None,
            "SchedulingGated" => None,
            "ContainerCreating" | "PodInitializing" | "Pending" | "" => {
                let since =
                    container.last_ended().and_then(|attempt| attempt.finished).max(pod.and_then(|pod| pod.created));
                age(since).is_none_or(|age| age > slow_start).then_some(Trouble::CannotStart).filter(|_| pod.is_some())
            }
            // One failed pull of a new pod is retried within seconds.
            "ErrImagePull" | "ImagePullBackOff"
                if cluster.clock.gathered.is_some()
                    && age(pod.and_then(|pod| pod.created)).is_some_and(|age| age < MINUTE) =>
            {
                None
            }
            _ => Some(Trouble::CannotStart),
        },
        State::Exited if latest.exit_code == Some(0) => None,
        // `crictl ps` gives no exit code, but the pod's phase tells.
        State::Exited if latest.exit_code.is_none() && pod.is_some_and(|pod| pod.phase == "Succeeded") => None,
        State::Exited if is_finished || container.pod.is_empty() => (!latest.was_stopped()).then_some(Trouble::Failed),
        State::Exited if container.restarts >= 2 && (pod.is_some() || !latest.was_stopped()) => {
            Some(Trouble::CrashLoop)
        }
        State::Exited if container.restarts >= 1 && is_backed_off => Some(Trouble::CrashLoop),
        // `crictl ps` gives no exit codes, and every init container has exited.
        State::Exited if latest.exit_code.is_none() && latest.reason.is_empty() => None,
        State::Exited => (!latest.was_stopped()).then_some(Trouble::Failed),
        State::Running => {
            // A loop can be caught in the moment that it runs.
            let brief = |attempt: &Attempt| {
                attempt.finished.zip(attempt.started).is_some_and(|(end, start)| end - start < LONGEST_BACK_OFF)
            };
            let just_failed = container
                .last_ended()
                .is_some_and(|last| last.failed() && brief(last) && age(last.finished) < Some(LONGEST_BACK_OFF));
            if just_failed && container.restarts >= if container.is_ready == Some(true) { 8 } else { 3 } {
                return Some(Trouble::CrashLoop);
            }
            let is_leaving = pod.is_some_and(|pod| pod.deadline.is_some());
            let is_unready = container.is_ready == Some(false)
                && (!container.is_init || holds_up)
                && !is_leaving
                && !(container.workload.ends_with("guard") && container.namespace.starts_with("openshift-"));
            let unready_since = pod.and_then(|pod| {
                cluster
                    .objects
                    .get("Pod", &pod.namespace, &pod.name)?
                    .root()
                    .condition("ContainersReady")?
                    .time("lastTransitionTime")
            });
            (is_unready && age(latest.started.max(unready_since)) > Some(slow_start)).then_some(Trouble::NotReady)
        }
        State::Unknown => None,
    }
}

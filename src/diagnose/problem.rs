//! A problem: one thing that is wrong, with where and when it was seen.

use super::episode::{Episode, Hit, Status};
use super::logs::Output;
use crate::cluster::Cluster;
use crate::cluster::container::{Container, Trouble};
use crate::cluster::event::Event;
use crate::cluster::node::NodeId;
use crate::cluster::objects::{Entry, ObjectId};
use crate::log::dial::Failure;
use crate::object::Name;
use crate::rules::fact::Task;
use crate::rules::{Component, Nature, Rule, Subject};
use crate::store::Cite;
use crate::time::Time;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Lines that a rule knows, by the block and the captures of the first.
    Rule(usize, Subject),
    /// A line that no rule knows.
    Message,
    Unreachable(Failure),
    /// An error that a running application repeats.
    Requests,
    /// Indexes into the cluster's containers.
    Containers(Trouble, Vec<usize>),
    /// A crash loop that only the kubelet's journal tells of.
    BackOff,
    Unit,
    Hung(Task),
    Node,
    Operator(String),
    ReplicasMissing,
    NoEndpoints,
    /// Any other object whose status is bad.
    Object,
    Alert,
    Quorum,
    Stalled,
    /// A spec that names what is absent, or asks for what nothing offers.
    Spec,
    /// An index into the cluster's VIPs.
    Vip(usize),
    Overlay,
    Clock,
    Deadlock,
}

/// How much a problem says about why something broke, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// It was checked against objects.
    Checked,
    /// A rule knows it as a root cause.
    Fault,
    /// A program gave up with it, or an object gives it as its own error.
    Fatal,
    /// An error that no rule knows, and that may be routine.
    Error,
    /// Something is broken.
    State,
    Symptom,
    /// Nobody answered.
    Connection,
    /// It waits for something that should have been there.
    Wait,
    /// It only reports that something else is wrong, as a timeout does.
    Report,
    Harmless,
}

/// What a problem hurts, the worst first. One that has a gravity is an impact: a person would complain of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// An install or an upgrade does not go on.
    Install,
    ControlPlane,
    /// A node, or a part of what all workloads stand on.
    Platform,
    Operator,
    /// Requests to a service keep failing.
    Requests,
    Workload,
    Pod,
    Minor,
}

impl Gravity {
    /// Of a failure of the whole component.
    pub fn of(component: Component) -> Gravity {
        use Component::*;
        match component {
            Bootstrap => Gravity::Install,
            Host | Dns | Registry | Ignition | Certificates | Runtime | Kubelet | LoadBalancer | Etcd | Api | Cloud
            | Network => Gravity::Platform,
            ControlPlane | Machine | MachineConfig | Scheduling | Storage | Ingress | Operator => Gravity::Operator,
            Workload => Gravity::Workload,
        }
    }

    /// Of a failure of one of its pods.
    pub fn of_pod(component: Component) -> Gravity {
        match Gravity::of(component) {
            Gravity::Install | Gravity::Platform => Gravity::Platform,
            _ if component == Component::ControlPlane => Gravity::Workload,
            _ => Gravity::Pod,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reason {
    pub text: String,
    pub cite: Option<Cite>,
}

/// Who wrote a line, or what a status or an event is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub node: Option<NodeId>,
    pub namespace: String,
    pub pod: String,
    /// The container or the unit. For an object other than a pod, its kind and name.
    pub program: String,
    pub object: Option<ObjectId>,
}

impl Origin {
    pub fn of_container(container: &Container) -> Origin {
        let Container { node, namespace, pod, name, .. } = container;
        Origin { node: *node, namespace: namespace.clone(), pod: pod.clone(), program: name.clone(), object: None }
    }

    pub fn of_object(cluster: &Cluster, object: &Entry) -> Origin {
        let node = if object.key.kind == "Node" {
            object.name()
        } else {
            object.root().first(&["spec.nodeName", "status.nodeRef.name"])
        };
        Origin::named(cluster.nodes.find(node), [object.kind(), object.namespace(), object.name()], "", Some(object))
    }

    pub fn of_event(cluster: &Cluster, event: &Event) -> Origin {
        let object =
            cluster.objects.find(&Name::of(&event.kind, &event.namespace, &event.name)).filter(|own| !own.is_manifest);
        Origin::named(event.node, [&event.kind, &event.namespace, &event.name], &event.container, object)
    }

    fn named(
        node: Option<NodeId>,
        [kind, namespace, name]: [&str; 3],
        container: &str,
        object: Option<&Entry>,
    ) -> Origin {
        let (pod, program) = match kind {
            "Pod" => (name.to_owned(), container.to_owned()),
            "ClusterOperator" => (String::new(), format!("Operator {name}")),
            _ => (String::new(), format!("{kind} {name}")),
        };
        Origin { node, namespace: namespace.to_owned(), pod, program, object: object.map(|object| object.id) }
    }
}

/// The title and the facts are for people. No decision reads them.
#[derive(Clone, Debug)]
pub struct Problem {
    pub id: String,
    /// The rule that matched it, or that says what it means and what to do.
    pub rule: String,
    pub kind: Kind,
    pub class: Class,
    pub component: Component,
    pub gravity: Option<Gravity>,
    pub origins: Vec<Origin>,
    pub episode: Episode,
    /// The addresses that it could not reach, each with the node that dialled.
    pub blames: BTreeSet<(String, Option<NodeId>)>,
    /// Where it may say why it broke.
    pub outputs: Vec<Output>,
    pub evidence: Vec<Cite>,
    pub title: String,
    pub facts: Vec<Reason>,
    /// A comparison, with the headings first: nodes against constraints, or volumes against a claim.
    pub table: Vec<Vec<String>>,
    pub open_question: Option<String>,
}

impl Problem {
    /// `subject` tells the problems of one rule apart. The id holds only its hash, so a link leaks no log text.
    pub fn new(rule: &Rule, subject: &str, kind: Kind, title: &str) -> Problem {
        let hash = xxhash_rust::xxh3::xxh3_64(subject.as_bytes());
        let class = match rule.nature {
            Nature::Harmless => Class::Harmless,
            _ if rule.restates => Class::Report,
            Nature::Fault if rule.check => Class::Checked,
            Nature::Fault => Class::Fault,
            Nature::Symptom if rule.check => Class::State,
            Nature::Symptom => Class::Symptom,
        };
        Problem {
            id: if subject.is_empty() { rule.id.clone() } else { format!("{}-{:08x}", rule.id, hash as u32) },
            rule: rule.id.clone(),
            kind,
            class,
            component: rule.component,
            gravity: None,
            origins: Vec::new(),
            episode: Episode::default(),
            blames: BTreeSet::new(),
            outputs: Vec::new(),
            evidence: Vec::new(),
            title: crate::text::one_line(title),
            facts: Vec::new(),
            table: Vec::new(),
            open_question: None,
        }
    }

    /// Adds one event, for a problem that a check makes.
    pub fn saw(&mut self, time: Option<Time>, cite: Cite, node: Option<NodeId>) {
        let episode = &mut self.episode;
        let hits = Rc::make_mut(&mut episode.hits);
        hits.insert(hits.partition_point(|hit| hit.time <= time), Hit { time, cite, count: 1, node });
        episode.nodes.extend(node);
        episode.count += 1;
        episode.first = [episode.first, time].into_iter().flatten().min();
        (episode.last, episode.onset) = (episode.last.max(time), episode.first);
        self.show(cite);
    }

    pub fn show(&mut self, cite: Cite) {
        if self.evidence.len() < 10 && !self.evidence.contains(&cite) {
            self.evidence.push(cite);
        }
    }

    pub fn because(&mut self, text: impl AsRef<str>, cite: Option<Cite>) {
        let text = crate::text::one_line(text.as_ref());
        if !self.facts.iter().any(|reason| reason.text == text) {
            self.facts.push(Reason { text, cite });
        }
    }

    pub fn resolve(&mut self, text: impl AsRef<str>, cite: Option<Cite>) {
        self.episode.status = Status::Resolved;
        self.facts.insert(0, Reason { text: crate::text::one_line(text.as_ref()), cite });
    }

    /// It is the state of something, and not a thing that was said.
    pub fn is_state(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            Containers(..)
                | BackOff
                | Unit
                | Hung(_)
                | Node
                | Operator(_)
                | ReplicasMissing
                | NoEndpoints
                | Object
                | Quorum
                | Stalled
        )
    }

    /// It needs no other explanation.
    pub fn is_fault(&self) -> bool {
        self.class <= Class::Fatal
    }

    /// It can explain something, or need explaining.
    pub fn is_open(&self) -> bool {
        self.episode.status != Status::Resolved && self.class != Class::Harmless
    }

    pub fn is_ongoing(&self) -> bool {
        self.is_open() && self.episode.status == Status::Ongoing
    }
}

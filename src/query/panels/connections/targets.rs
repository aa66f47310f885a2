//! Every failed connection in logs and events, gathered by what it tried to reach.

use crate::cluster::Span;
use crate::cluster::address::{Behind, Owner};
use crate::cluster::node::NodeId;
use crate::log::dial::{self, Failure};
use crate::query::Bundle;
use crate::query::panels::presence::name_of;
use crate::query::panels::section::View;
use crate::rules::fact::Fact;
use crate::store::Cite;
use crate::time::Time;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// One port of one owner, under all the addresses by which it was dialled.
pub struct Target {
    /// Its `address` in a link.
    pub key: String,
    pub addresses: BTreeSet<String>,
    /// The host names in the URLs that led there.
    pub names: BTreeSet<String>,
    pub behind: Behind,
    /// Indexes into the cluster's containers.
    pub listeners: Vec<usize>,
    /// Each caller's failures, oldest first.
    pub callers: BTreeMap<Caller, Vec<Failed>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caller {
    pub node: Option<NodeId>,
    pub program: String,
    pub failure: Failure,
}

/// The failures of one second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failed {
    pub time: Option<Time>,
    /// Only another program's quotation of the line is at hand.
    is_quoted: bool,
    pub cite: Cite,
    pub count: u32,
    /// An event's repeats lie anywhere from this to `time`.
    since: Option<Time>,
}

impl Failed {
    pub fn span(&self) -> Option<Span> {
        self.time.map(|to| Span { from: self.since.unwrap_or(to).min(to), to })
    }

    pub fn is_in(&self, view: View) -> bool {
        self.span().map_or(view.range.is_none(), |span| view.meets(span))
    }
}

pub fn all(bundle: &Bundle) -> Rc<Vec<Target>> {
    bundle.cache::<OnceCell<Rc<Vec<Target>>>>().borrow().get_or_init(|| Rc::new(collect(bundle))).clone()
}

impl Target {
    /// With no failures yet.
    pub fn new(bundle: &Bundle, address: &str, from: Option<NodeId>, is_name: bool) -> Target {
        let behind = match is_name {
            true => Behind { owner: Owner::Unknown, node: None, port: None },
            false => bundle.cluster.behind(address, from, None),
        };
        let host = match &behind.owner {
            Owner::Vip(vip) => bundle.cluster.vips[*vip].address.as_ref(),
            Owner::Node(node) => {
                Some(&bundle.cluster.nodes[*node]).map(|node| node.addresses.first().unwrap_or(&node.name))
            }
            _ => None,
        };
        let key = match host.zip(dial::split(address).1) {
            Some((host, port)) if host.contains(':') => format!("[{host}]:{port}"),
            Some((host, port)) => format!("{host}:{port}"),
            None => address.to_owned(),
        };
        let (addresses, names, listeners, callers) = Default::default();
        Target { key, addresses, names, behind, listeners, callers }
    }

    pub fn with_listeners(mut self, bundle: &Bundle) -> Target {
        self.listeners = bundle.cluster.listeners(&self.behind).map(|(index, _)| index).collect();
        self
    }

    /// The caller's own lines and the quotations of them are one event, and so is one line in two files.
    fn without_repeats(mut self) -> Target {
        let own = self.callers.iter().flat_map(|(caller, all)| all.iter().map(|failed| (caller.node, failed)));
        let mut seconds: BTreeSet<_> = own
            .filter(|(_, failed)| !failed.is_quoted)
            .map(|(node, failed)| (node, failed.time.map(Time::second)))
            .collect();
        for (caller, all) in &mut self.callers {
            all.retain(|failed| !failed.is_quoted || seconds.insert((caller.node, failed.time.map(Time::second))));
            all.sort_unstable();
            all.dedup_by(|later, earlier| {
                later.time.is_some() && later.time == earlier.time && later.cite.file != earlier.cite.file
            });
        }
        self.callers.retain(|_, all| !all.is_empty());
        self
    }
}

fn collect(bundle: &Bundle) -> Vec<Target> {
    let (cluster, mut targets) = (&bundle.cluster, BTreeMap::<String, Target>::new());
    let mut add = |address: &str, name: &str, caller: Caller, failures: &mut dyn Iterator<Item = Failed>| {
        let target = Target::new(bundle, address, caller.node, caller.failure == Failure::Dns);
        let target = targets.entry(target.key.clone()).or_insert(target);
        target.addresses.insert(address.to_owned());
        target.names.extend((!name.is_empty() && name != dial::split(address).0).then(|| name.to_owned()));
        target.callers.entry(caller).or_default().extend(failures);
    };
    for series in cluster.hits.facts(Fact::Dial).filter(|series| !series.dialled.is_empty()) {
        let Some(failure) = Failure::named(series.subject.text("failure")) else { continue };
        let container = cluster.source(series.file).container.map(|index| name_of(&cluster.containers[index]));
        let mut failures = series.marks.iter().map(|mark| Failed {
            time: mark.quoted.or(mark.time),
            is_quoted: mark.quoted.is_some(),
            cite: series.file.cite(mark.line),
            count: if mark.quoted.is_some() { 1 } else { mark.count },
            since: None,
        });
        let caller = Caller { node: series.node, program: container.unwrap_or(&series.program).to_owned(), failure };
        add(&series.dialled, series.subject.text("name"), caller, &mut failures);
    }
    // An operator's event repeats its condition, long after the failure. Only the kubelet's are its own dials.
    for event in cluster.events.iter().filter(|event| event.is_from_node) {
        let Some(dial) = dial::parse(event.message.as_bytes()) else { continue };
        let caller = Caller { node: event.node, program: "kubelet (events)".to_owned(), failure: dial.failure };
        let ends = [(None, event.first, 1), (event.first.filter(|_| event.count > 2), event.last, event.count - 1)];
        let ends = ends.into_iter().filter(|(.., count)| *count > 0);
        let mut failures =
            ends.map(|(since, time, count)| Failed { time, is_quoted: false, cite: event.cite, count, since });
        add(&crate::text::display(dial.address), &crate::text::display(dial.name), caller, &mut failures);
    }
    targets.into_values().map(|target| target.without_repeats().with_listeners(bundle)).collect()
}

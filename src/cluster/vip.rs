//! Virtual addresses: each node's keepalived state over time, and so who held each address.

use super::container::State;
use super::node::NodeId;
use super::{Cluster, Span};
use crate::rules::fact::Fact;
use crate::store::Cite;
use crate::time::{SECOND, Time};
use std::collections::BTreeMap;

pub struct Vip {
    /// keepalived's name for the instance.
    pub name: String,
    pub address: Option<String>,
    /// Every node's states, oldest first.
    pub states: Vec<Spell>,
}

#[derive(Clone)]
pub struct Spell {
    pub node: NodeId,
    pub state: String,
    pub from: Time,
    /// Open if the node was still in this state at the end.
    pub to: Option<Time>,
    pub cite: Cite,
}

/// An election settles within a few advertisements, which come once a second.
pub const LONGEST_ELECTION: i64 = 10 * SECOND;

impl Vip {
    pub fn is_api(&self) -> bool {
        self.name.to_ascii_uppercase().contains("_API")
    }

    /// In a dual-stack cluster, `NAME_API_1` has the second address.
    fn position(&self) -> usize {
        usize::from(self.name.ends_with("_1"))
    }

    pub fn title(&self) -> String {
        let family = match &self.address {
            _ if self.position() == 0 => "",
            Some(address) if address.contains(':') => "IPv6 ",
            Some(_) => "IPv4 ",
            None => "second ",
        };
        match self.name.to_ascii_uppercase() {
            _ if self.is_api() => format!("{family}API VIP"),
            name if name.contains("_INGRESS") => format!("{family}Ingress VIP"),
            name if name.contains("_DNS") => "DNS VIP".to_owned(),
            _ => format!("VIP {}", self.name),
        }
    }

    pub fn holders(&self) -> impl DoubleEndedIterator<Item = &Spell> {
        self.states.iter().filter(|spell| spell.state == "MASTER")
    }

    /// The last to have claimed it among those that held it then.
    pub fn holder_at(&self, time: Time) -> Option<&Spell> {
        self.holders().rfind(|spell| spell.from <= time && spell.to.is_none_or(|to| to > time))
    }

    /// The stretches from the first claim to `end` in which no node, or several, held it.
    pub fn odd_spells(&self, end: Time) -> Vec<(Span, Vec<&Spell>)> {
        let mut changes: Vec<Time> =
            self.holders().flat_map(|spell| [Some(spell.from), spell.to]).flatten().chain([end]).collect();
        changes.sort_unstable();
        changes.dedup();
        let held_at = |time: Time| {
            self.holders().filter(|spell| spell.from <= time && spell.to.is_none_or(|to| to > time)).collect::<Vec<_>>()
        };
        let stretches =
            changes.windows(2).take(5000).map(|pair| (Span { from: pair[0], to: pair[1] }, held_at(pair[0])));
        stretches.filter(|(_, holders)| holders.len() != 1).collect()
    }
}

pub fn collect(cluster: &Cluster) -> Vec<Vip> {
    let mut instances: BTreeMap<&str, Vec<Spell>> = BTreeMap::new();
    for (from, cite, series) in cluster.hits.in_order(Fact::VrrpState) {
        let Some(node) = series.node else { continue };
        let (states, state) = (
            instances.entry(series.subject.text("instance")).or_default(),
            series.subject.text("state").to_uppercase(),
        );
        match states.iter_mut().rfind(|spell| spell.node == node) {
            Some(last) if last.state == state && (last.cite.file == cite.file || from - last.from < 2 * SECOND) => {
                continue;
            }
            Some(last) => last.to = Some(from),
            None => {}
        }
        states.push(Spell { node, state, from, to: None, cite });
    }
    let stops = cluster.hits.in_order(Fact::VrrpStopped);
    let vip = |(name, mut states): (&str, Vec<Spell>)| {
        for index in 0..states.len() {
            let spell = &states[index];
            let is_own = |series: &super::hits::Series| {
                series.node == Some(spell.node) && series.subject.get("instance").is_none_or(|own| own == name)
            };
            let stopped =
                stops.iter().find(|(time, _, series)| *time > spell.from && is_own(series)).map(|(time, ..)| *time);
            let rival = states[index + 1..]
                .iter()
                .find(|other| other.state == "MASTER" && spell.state == "MASTER")
                .map(|other| other.from);
            let ended = [spell.to, stopped, keepalived_ended(cluster, spell, rival)].into_iter().flatten().min();
            states[index].to = ended;
        }
        let mut vip = Vip { name: name.to_owned(), address: None, states };
        vip.address = address(cluster, &vip);
        vip
    };
    instances.into_iter().map(vip).collect()
}

/// A keepalived that dies logs no farewell. Unless it is known to run on, the next claim ends its own.
fn keepalived_ended(cluster: &Cluster, spell: &Spell, rival: Option<Time>) -> Option<Time> {
    let source = cluster.source(spell.cite.file);
    let attempt = source
        .container
        .zip(source.attempt)
        .map(|(container, attempt)| &cluster.containers[container].attempts[attempt]);
    let node_end = cluster.nodes[spell.node].span.map(|span| span.to);
    match attempt {
        Some(attempt) if attempt.state == State::Exited => attempt.finished.or(rival).filter(|end| *end > spell.from),
        Some(attempt)
            if attempt.state == State::Running && node_end > rival.map(|rival| rival + 6 * LONGEST_ELECTION) =>
        {
            None
        }
        _ => rival
            .filter(|rival| spell.to.is_none() && source.span.is_none_or(|span| span.to < *rival + LONGEST_ELECTION)),
    }
}

fn address(cluster: &Cluster, vip: &Vip) -> Option<String> {
    let announced = cluster.hits.facts(Fact::VrrpAddress).find(|series| series.subject.text("instance") == vip.name);
    let field = if vip.is_api() { "apiServerInternalIP" } else { "ingressIP" };
    let configured = || {
        cluster
            .objects
            .of_kind("Infrastructure")
            .iter()
            .flat_map(|object| object.root().at("status.platformStatus").entries())
            .find_map(|platform| {
                let listed = platform.get(&format!("{field}s")).items().nth(vip.position());
                Some(listed.or(platform.field(field).filter(|_| vip.position() == 0))?.scalar())
            })
            .filter(|_| vip.title() != "DNS VIP")
    };
    let dialled = || cluster.names.address_of_internal_api().filter(|_| vip.is_api() && vip.position() == 0);
    announced.map(|series| series.subject.text("address")).or_else(configured).or_else(dialled).map(str::to_owned)
}

//! What stood behind an address while connections to it failed.

use super::in_view;
use super::targets::Target;
use crate::cluster::Span;
use crate::cluster::address::Owner;
use crate::cluster::node::NodeId;
use crate::log::dial::{self, Failure};
use crate::query::Bundle;
use crate::query::logs::{Key, term};
use crate::query::panels::presence::{Presence, name_of};
use crate::query::panels::section::{Claim, MOST_ROWS, Opens, Section, View, place};
use crate::query::timeline::{Bar, Lane, Tone, vip_track};
use crate::store::Cite;
use crate::text::{count, list, thousands};
use crate::time::Time;
use std::collections::{BTreeMap, BTreeSet};

/// The far end at one moment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    NoHolder,
    /// The node's containers were collected, and none serves the port.
    Absent(NodeId),
    Down(Option<NodeId>),
    Starting(Option<NodeId>),
    Running(Option<NodeId>),
    Unknown(Option<NodeId>),
}

struct FarEnd<'a> {
    bundle: &'a Bundle,
    target: &'a Target,
    listeners: Vec<Presence<'a>>,
    with_containers: BTreeSet<NodeId>,
}

pub fn section(bundle: &Bundle, view: View, target: &Target) -> Section {
    let (cluster, mut section) = (&bundle.cluster, Section::new("What stood behind it"));
    section.claims.push(identity(bundle, target));
    let far_end = FarEnd {
        bundle,
        target,
        listeners: Presence::by_node(bundle, target.listeners.iter().map(|&index| &cluster.containers[index])),
        with_containers: cluster.containers.iter().filter_map(|container| container.node).collect(),
    };
    if target.behind.owner == Owner::Unknown {
        return section;
    }
    section.say_some(far_end.during_failures(view), 6, "state");
    section.claims.extend(view.cursor.map(|cursor| far_end.claim("At the cursor", far_end.at(cursor)).at(cursor)));
    let endings = far_end.listeners.iter().filter(|own| own.current().trouble.is_some());
    section.say_some(endings.filter_map(|own| own.last_ending(bundle)).collect(), 3, "exit");
    if let Owner::Vip(vip) = target.behind.owner {
        let vip = &cluster.vips[vip];
        section.lanes.push(Lane::new("Holder", "", vip_track(bundle, vip).lane.bars));
        // On a master, haproxy stands between the API VIP and the API servers.
        let holders: BTreeSet<NodeId> = vip.holders().map(|spell| spell.node).filter(|_| vip.is_api()).collect();
        let proxies = cluster.containers.iter().filter(|own| name_of(own) == "haproxy");
        let proxies =
            Presence::by_node(bundle, proxies.filter(|own| own.node.is_some_and(|node| holders.contains(&node))));
        section.lanes.extend(proxies.iter().map(|own| own.lane(bundle)));
    }
    section.lanes.extend(far_end.listeners.iter().take(MOST_ROWS + 1).map(|own| own.lane(bundle)));
    section.lanes.extend(far_end.unit().map(|(node, unit, span)| {
        let query = format!("{} {}", term(Key::Node, &bundle.label(Some(node))), term(Key::Unit, unit));
        let bar = Bar::new(span, Tone::Plain, "its journal has lines", None);
        Lane { query, ..Lane::new(&bundle.label(Some(node)), unit, vec![bar]) }
    }));
    section
}

fn identity(bundle: &Bundle, target: &Target) -> Claim {
    let (cluster, host) = (&bundle.cluster, dial::split(&target.key).0);
    let port = target.behind.port.map(|port| format!(" The port is that of {}.", port.title)).unwrap_or_default();
    let said = |what: String| Claim::new(format!("{host} is {what}.{port}"));
    match &target.behind.owner {
        _ if !target.callers.is_empty() && target.callers.keys().all(|caller| caller.failure == Failure::Dns) => {
            Claim::new("The name did not resolve, so no address was dialled. Look at the callers' resolver.")
        }
        Owner::Node(node) if cluster.nodes[*node].label == host => {
            said(format!("a node with the role {}", cluster.nodes[*node].role))
        }
        Owner::Node(node) => said(format!("node {}", cluster.nodes[*node].label)),
        Owner::Vip(vip) if cluster.vips[*vip].address.as_deref() == Some(host) => {
            said(format!("the {}", cluster.vips[*vip].title()))
        }
        Owner::Vip(vip) => said(format!(
            "taken to stand for the {}, as it was dialled under the API's name",
            cluster.vips[*vip].title()
        )),
        Owner::ApiEndpoint => said("the API's shared address: a load balancer, or the kubernetes service".to_owned()),
        Owner::Service { namespace, name } => {
            let cite = cluster.objects.get("Service", namespace, name).map(|own| own.cite_at("spec.clusterIP"));
            said(format!("service {namespace}/{name}")).citing(bundle, cite)
        }
        Owner::Pod(pod) => {
            let pod = &cluster.pods[*pod];
            let what = format!("pod {}/{} on {}", pod.namespace, pod.name, place(bundle, pod.node));
            said(format!("{what} at collection, and may have been another pod's before")).citing(bundle, pod.cite)
        }
        Owner::Unknown => {
            Claim::new(format!("No node, VIP, service or running pod in the bundle has the address {host}.{port}"))
                .opening(Opens::Search(host.to_owned()))
        }
    }
}

impl FarEnd<'_> {
    /// A listener that is a unit and no container: its node, its name and when it wrote.
    fn unit(&self) -> Option<(NodeId, &'static str, Span)> {
        let node = self.target.behind.node?;
        let wrote =
            |name: &&'static str| Some((node, *name, *self.bundle.cluster.programs.get(&(node, (*name).to_owned()))?));
        self.target.behind.port?.listeners.iter().find_map(wrote).filter(|_| self.listeners.is_empty())
    }

    fn at(&self, time: Time) -> (Standing, Option<Cite>) {
        let behind = &self.target.behind;
        let (node, claimed) = match behind.owner {
            Owner::Vip(vip) => match self.bundle.cluster.vips[vip].holder_at(time) {
                Some(spell) => (Some(spell.node), Some(spell.cite)),
                None => return (Standing::NoHolder, None),
            },
            _ => (behind.node, None),
        };
        let there: Vec<&Presence> = self.listeners.iter().filter(|own| node.is_none() || own.node == node).collect();
        let states: Vec<_> = there.iter().filter_map(|own| Some((own.node, own.at(time)?))).collect();
        let is_container =
            behind.port.is_some_and(|port| !port.listeners.contains(&"kubelet")) && self.unit().is_none();
        match (states.iter().find(|(_, (is_up, _))| *is_up), states.first(), node) {
            (Some((_, (_, cite))), ..) if there.iter().all(|own| own.is_starting(time)) => {
                (Standing::Starting(node), Some(*cite))
            }
            (Some((_, (_, cite))), ..) => (Standing::Running(node), Some(*cite)),
            (None, Some((_, (_, cite))), _) if states.len() == there.len() => (Standing::Down(node), Some(*cite)),
            (.., Some(node)) if there.is_empty() && is_container && self.with_containers.contains(&node) => {
                (Standing::Absent(node), claimed)
            }
            _ => (Standing::Unknown(node), claimed),
        }
    }

    fn during_failures(&self, view: View) -> Vec<Claim> {
        let mut tally = BTreeMap::<Standing, (u64, Span, Option<Cite>)>::new();
        for (time, failed) in in_view(self.target, view).filter_map(|(_, failed)| Some((failed.time?, failed))) {
            let (standing, cite) = self.at(time);
            let (count, span, _) = tally.entry(standing).or_insert((0, Span::at(time), cite));
            (*count, *span) = (*count + u64::from(failed.count), span.join(Span::at(time)));
        }
        let all: u64 = tally.values().map(|(count, ..)| count).sum();
        let claim = |(standing, (own, span, cite)): (Standing, (u64, Span, Option<Cite>))| {
            let share = match own {
                1 if all == 1 => "At the failure".to_owned(),
                _ if own == all => format!("In all {}", count(all, "failure")),
                _ => format!("In {} of {}", thousands(own), count(all, "failure")),
            };
            self.claim(&share, (standing, cite)).during(span)
        };
        tally.into_iter().map(claim).collect()
    }

    fn claim(&self, moment: &str, (standing, cite): (Standing, Option<Cite>)) -> Claim {
        let names: BTreeSet<&str> = self.listeners.iter().map(Presence::name).collect();
        let usual = self.target.behind.port.map_or("a server", |port| port.listeners[0]);
        let name = if names.is_empty() { usual.to_owned() } else { list(&Vec::from_iter(names)) };
        let is_vip = matches!(self.target.behind.owner, Owner::Vip(_));
        let on = |node: Option<NodeId>| match node {
            Some(_) => format!(" on {}{}", self.bundle.label(node), if is_vip { ", the holder" } else { "" }),
            None => String::new(),
        };
        let (tone, text) = match standing {
            Standing::NoHolder => (Tone::Warning, "no node in the bundle held the VIP".to_owned()),
            Standing::Absent(node) => (Tone::Bad, format!("the bundle shows no {name} container{}", on(Some(node)))),
            Standing::Down(node) => (Tone::Bad, format!("{name} was down{}", on(node))),
            Standing::Starting(node) => (Tone::Plain, format!("{name} had run for less than a minute{}", on(node))),
            Standing::Running(node) => (Tone::Plain, format!("{name} was running{}", on(node))),
            Standing::Unknown(node) => {
                (Tone::Plain, format!("the bundle does not tell whether {name} ran{}", on(node)))
            }
        };
        Claim::new(format!("{moment}, {text}.")).toned(tone).citing(self.bundle, cite)
    }
}

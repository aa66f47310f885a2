//! Problems for addresses that could not be reached.

use super::status::StatusMessage;
use crate::cluster::address::{Behind, Owner};
use crate::diagnose::Input;
use crate::diagnose::caps::Caps;
use crate::diagnose::episode::{self, Occurrence, Status};
use crate::diagnose::problem::{Class, Kind, Problem};
use crate::log::dial::{self, Failure};
use crate::rules::{Component, fact::Fact};
use crate::text;
use crate::time::{MINUTE, duration};
use crate::topology::platform;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const MOST_ADDRESSES: usize = 40;

pub fn problems(input: &Input, messages: &[StatusMessage], caps: &mut Caps) -> Vec<Problem> {
    note_floods(input, caps);
    let logged = input.cluster.hits.facts(Fact::Dial).filter_map(|series| {
        Some((Failure::named(series.subject.text("failure"))?, Occurrence::of(input.cluster, series)))
    });
    let stated = messages.iter().filter_map(|message| {
        let dial = dial::parse(message.text.as_bytes())?;
        Some((dial.failure, message.occurrence(input.cluster, dial.position)))
    });
    let mut groups: BTreeMap<String, Vec<(Failure, Occurrence)>> = BTreeMap::new();
    let mut keys: BTreeMap<_, String> = BTreeMap::new();
    for (failure, occurrence) in logged.chain(stated) {
        let key = keys
            .entry((occurrence.dialled.clone(), occurrence.origin.node, failure == Failure::Dns))
            .or_insert_with_key(|(address, from, is_name)| {
                let behind = input.cluster.behind(address, *from, None);
                let port = dial::split(address).1.unwrap_or(443);
                match behind.owner {
                    _ if *is_name => address.clone(),
                    Owner::Vip(vip) => format!("{}:{port}", input.cluster.vips[vip].name),
                    Owner::Node(node) => format!("{}:{port}", input.cluster.nodes[node].name),
                    _ => address.clone(),
                }
            });
        groups.entry(key.clone()).or_default().push((failure, occurrence));
    }
    let mut problems: Vec<Problem> =
        groups.into_iter().filter_map(|(key, group)| of_address(input, &key, group)).collect();
    problems.sort_by_key(|problem| (problem.episode.status, std::cmp::Reverse(problem.episode.count)));
    let overlay = overlay(input, &problems);
    caps.keep(problems, MOST_ADDRESSES, "addresses that could not be reached").chain(overlay).collect()
}

/// Past so many addresses in one block, the scanner kept only a count.
fn note_floods(input: &Input, caps: &mut Caps) {
    let floods = || input.cluster.hits.facts(Fact::Dial).filter(|series| series.is_overflow);
    let Some(first) = floods().next() else { return };
    let lines: u64 = floods().flat_map(|series| &series.marks).map(|mark| u64::from(mark.count)).sum();
    let lines = text::count(lines, "failed connection");
    let message = format!("The diagnosis leaves out {lines}, whose addresses are too many to tell apart.");
    caps.note(&input.store.file(first.file).path, message);
}

fn of_address(input: &Input, key: &str, group: Vec<(Failure, Occurrence)>) -> Option<Problem> {
    let last = |occurrence: &Occurrence| {
        (
            occurrence.liveness != episode::Liveness::Past,
            occurrence.marks.last().and_then(|mark| mark.time).map(|time| time.0 / (5 * MINUTE)),
        )
    };
    let (failure, main) = group.iter().max_by_key(|(_, occurrence)| (last(occurrence), occurrence.marks.len()))?;
    let (failure, address) = (*failure, main.dialled.clone());
    let behind = input.cluster.behind(&address, main.origin.node, None);
    let title = match failure {
        Failure::Refused => format!("Connection refused on {address}"),
        Failure::NoRoute => format!("No route to {address}"),
        Failure::TimedOut => format!("Connections to {address} time out"),
        Failure::Tls => format!("The TLS handshake with {address} times out"),
        Failure::Certificate => format!("The certificate of {address} is rejected"),
        Failure::Dns => format!("The name {address} does not resolve"),
    };
    let owner =
        input.cluster.describe(&behind).filter(|owner| failure != Failure::Dns && owner != dial::split(&address).0);
    let rule = input.check("address-unreachable")?;
    let mut problem = Problem::new(
        rule,
        key,
        Kind::Unreachable(failure),
        &owner.map_or(title.clone(), |owner| format!("{title}, {owner}")),
    );
    // These two say why, and the others only that nobody answered.
    problem.class =
        if matches!(failure, Failure::Certificate | Failure::Dns) { Class::Symptom } else { Class::Connection };
    let occurrences: Vec<Occurrence> = group.into_iter().map(|(_, occurrence)| occurrence).collect();
    episode::measure(&mut problem, rule, &occurrences, input.cluster);
    clear_if_in_rounds(&mut problem);
    // Every rollout leaves a few refusals on each pod's address. The connections panel lists those.
    if problem.episode.status > Status::Transient && problem.episode.count < if behind.port.is_some() { 3 } else { 100 }
    {
        return None;
    }
    problem.component = match failure {
        Failure::Dns if is_clusters_own(input, &address) => Component::Dns,
        Failure::Certificate => Component::Certificates,
        // Disconnected clusters work well without the names of the outside world.
        Failure::Dns => Component::Operator,
        _ => component(input, &behind),
    };
    Some(problem)
}

pub fn is_clusters_own(input: &Input, name: &str) -> bool {
    let is_api = name.starts_with("api.") && name.matches('.').count() > 2;
    is_api
        || ["api-int.", "etcd", "localhost"].iter().any(|start| name.starts_with(start))
        || name.contains(".apps.")
        || name.contains(".svc")
        || input.cluster.nodes.find(name).is_some()
}

fn component(input: &Input, behind: &Behind) -> Component {
    let of_listener =
        || input.cluster.listeners(behind).next().map(|(_, container)| platform::component_of_container(container));
    behind.port.map(|port| port.component).or_else(of_listener).unwrap_or(Component::Operator)
}

/// Failures that come in short rounds, with long working stretches between, block nothing.
fn clear_if_in_rounds(problem: &mut Problem) {
    let Some(period) = problem.episode.period.filter(|period| *period >= 8 * MINUTE) else { return };
    let minutes: BTreeSet<i64> = problem.episode.hits.iter().filter_map(|hit| Some(hit.time?.0 / MINUTE)).collect();
    let span = problem.episode.last.zip(problem.episode.first).map_or(0, |(last, first)| last - first);
    if problem.episode.count as usize > 2 * (span / period) as usize && (minutes.len() as i64) * MINUTE * 3 < span {
        problem.resolve(
            format!("It comes in short rounds every {}, and each round ends by itself.", duration(period + MINUTE / 2)),
            None,
        );
    }
}

/// Ready pods that time out only from other nodes point at the path between the nodes.
fn overlay(input: &Input, dials: &[Problem]) -> Option<Problem> {
    let crosses_nodes = |problem: &&Problem| {
        let is_far = |(address, from): &(String, _)| {
            let behind = input.cluster.behind(address, *from, None);
            matches!(behind.owner, Owner::Pod(pod) if input.cluster.pods[pod].ready.0 == input.cluster.pods[pod].ready.1)
                && behind.node != *from
        };
        problem.is_ongoing()
            && matches!(problem.kind, Kind::Unreachable(Failure::TimedOut | Failure::NoRoute))
            && !problem.blames.is_empty()
            && problem.blames.iter().all(is_far)
    };
    let crossing: Vec<&Problem> = dials.iter().filter(crosses_nodes).collect();
    let rule = input.check("overlay-traffic-dropped").filter(|_| crossing.len() >= 2)?;
    let mut problem = Problem::new(rule, "", Kind::Overlay, &rule.title);
    for dial in &crossing {
        problem.saw(dial.episode.onset, *dial.evidence.first()?, dial.episode.nodes.first().copied());
        Rc::make_mut(&mut problem.episode.lines).extend(dial.episode.lines.iter());
    }
    Rc::make_mut(&mut problem.episode.lines).sort_unstable();
    problem.class = Class::Fault;
    problem.because(
        format!(
            "This is inferred: {} are ready, yet time out from other nodes and never from their own.",
            text::count(crossing.len(), "pod")
        ),
        None,
    );
    Some(problem)
}

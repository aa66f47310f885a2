//! Findings for addresses that could not be reached.

use super::Case;
use super::caps::Caps;
use super::episode::{self, Sighting};
use super::finding::{Finding, Standing};
use super::statement::Statement;
use crate::cluster::address::{Behind, Owner};
use crate::log::dial::{self, Failure};
use crate::rules::{Component, Nature, fact::Fact};
use crate::text;
use crate::time::{MINUTE, duration};
use std::collections::{BTreeMap, BTreeSet};

pub const RULE: &str = "address-unreachable";
const MOST_FINDINGS: usize = 40;

pub fn findings(case: &Case, statements: &[Statement], caps: &mut Caps) -> Vec<Finding> {
    note_floods(case, caps);
    let logged = case.cluster.hits.facts(Fact::Dial).filter_map(|series| {
        Some((Failure::named(series.subject.text("failure"))?, Sighting::of(case.cluster, series)))
    });
    let stated = statements.iter().filter_map(|statement| {
        let dial = dial::parse(statement.text.as_bytes())?;
        Some((dial.failure, statement.sighting(case.cluster, dial.position)))
    });
    let mut groups: BTreeMap<String, Vec<(Failure, Sighting)>> = BTreeMap::new();
    let mut keys: BTreeMap<_, String> = BTreeMap::new();
    for (failure, sighting) in logged.chain(stated) {
        let key = keys
            .entry((sighting.dialled.clone(), sighting.origin.node, failure == Failure::Dns))
            .or_insert_with_key(|(address, from, is_name)| {
                let behind = case.cluster.behind(address, *from, None);
                let port = dial::split(address).1.unwrap_or(443);
                match behind.owner {
                    _ if *is_name => address.clone(),
                    Owner::Vip(vip) => format!("{}:{port}", case.cluster.vips[vip].name),
                    Owner::Node(node) => format!("{}:{port}", case.cluster.nodes[node].name),
                    _ => address.clone(),
                }
            });
        groups.entry(key.clone()).or_default().push((failure, sighting));
    }
    let mut findings: Vec<Finding> =
        groups.into_iter().filter_map(|(key, group)| of_address(case, &key, group)).collect();
    findings.sort_by_key(|finding| (finding.standing, std::cmp::Reverse(finding.count)));
    let overlay = overlay(case, &findings);
    caps.keep(findings, MOST_FINDINGS, "addresses that could not be reached").chain(overlay).collect()
}

/// Past so many addresses in one block, the scanner kept only a count.
fn note_floods(case: &Case, caps: &mut Caps) {
    let floods = || case.cluster.hits.facts(Fact::Dial).filter(|series| series.is_overflow);
    let Some(first) = floods().next() else { return };
    let lines: u64 = floods().flat_map(|series| &series.marks).map(|mark| u64::from(mark.count)).sum();
    let lines = text::count(lines, "failed connection");
    let message = format!("The diagnosis leaves out {lines}, whose addresses are too many to tell apart.");
    caps.note(&case.store.file(first.file).path, message);
}

fn of_address(case: &Case, key: &str, group: Vec<(Failure, Sighting)>) -> Option<Finding> {
    let last = |sighting: &Sighting| {
        (
            sighting.liveness != episode::Liveness::Past,
            sighting.marks.last().and_then(|mark| mark.time).map(|time| time.0 / (5 * MINUTE)),
        )
    };
    let (failure, main) = group.iter().max_by_key(|(_, sighting)| (last(sighting), sighting.marks.len()))?;
    let (failure, address) = (*failure, main.dialled.clone());
    let behind = case.cluster.behind(&address, main.origin.node, None);
    let title = match failure {
        Failure::Refused => format!("Connection refused on {address}"),
        Failure::NoRoute => format!("No route to {address}"),
        Failure::TimedOut => format!("Connections to {address} time out"),
        Failure::Tls => format!("TLS to {address} fails"),
        Failure::Dns => format!("The name {address} does not resolve"),
    };
    let owner =
        case.cluster.describe(&behind).filter(|owner| failure != Failure::Dns && owner != dial::split(&address).0);
    let rule = case.check(RULE)?;
    let mut finding = Finding::new(rule, key, &owner.map_or(title.clone(), |owner| format!("{title}, {owner}")));
    let sightings: Vec<Sighting> = group.into_iter().map(|(_, sighting)| sighting).collect();
    episode::measure(&mut finding, rule, &sightings, case.cluster);
    clear_if_in_rounds(&mut finding);
    // Every rollout leaves a few refusals on each pod's address. The connections panel lists those.
    if finding.standing > Standing::Brief && finding.count < if behind.port.is_some() { 3 } else { 100 } {
        return None;
    }
    finding.component = match failure {
        Failure::Dns if is_clusters_own(case, &address) => Component::Dns,
        // Disconnected clusters work well without the names of the outside world.
        Failure::Dns => Component::Operator,
        _ => component(case, &behind),
    };
    if failure == Failure::Dns {
        finding.blames.clear();
    }
    Some(finding)
}

fn is_clusters_own(case: &Case, name: &str) -> bool {
    let is_api = name.starts_with("api.") && name.matches('.').count() > 2;
    is_api
        || ["api-int.", "etcd", "localhost"].iter().any(|start| name.starts_with(start))
        || name.contains(".apps.")
        || name.contains(".svc")
        || case.cluster.nodes.find(name).is_some()
}

fn component(case: &Case, behind: &Behind) -> Component {
    let of_listener =
        || case.cluster.listeners(behind).next().map(|(_, container)| super::needs::component_of(container));
    behind.port.map(|port| port.component).or_else(of_listener).unwrap_or(Component::Operator)
}

/// Failures that come in short rounds, with long working stretches between, block nothing.
fn clear_if_in_rounds(finding: &mut Finding) {
    let Some(period) = finding.period.filter(|period| *period >= 8 * MINUTE) else { return };
    let minutes: BTreeSet<i64> = finding.hits.iter().filter_map(|hit| Some(hit.time?.0 / MINUTE)).collect();
    let span = finding.last.zip(finding.first).map_or(0, |(last, first)| last - first);
    if finding.count as usize > 2 * (span / period) as usize && (minutes.len() as i64) * MINUTE * 3 < span {
        finding.why.retain(|reason| !reason.text.starts_with("It comes back"));
        finding.clear(
            format!("It comes in short rounds every {}, and each round ends by itself.", duration(period + MINUTE / 2)),
            None,
        );
    }
}

/// Ready pods that time out only from other nodes point at the path between the nodes.
fn overlay(case: &Case, dials: &[Finding]) -> Option<Finding> {
    let crosses_nodes = |finding: &&Finding| {
        let is_far = |(address, from): &(String, _)| {
            let behind = case.cluster.behind(address, *from, None);
            matches!(behind.owner, Owner::Pod(pod) if case.cluster.pods[pod].ready.0 == case.cluster.pods[pod].ready.1)
                && behind.node != *from
        };
        finding.is_active()
            && !finding.title.contains("refused")
            && !finding.blames.is_empty()
            && finding.blames.iter().all(is_far)
    };
    let crossing: Vec<&Finding> = dials.iter().filter(crosses_nodes).collect();
    let rule = case.check("overlay-traffic-dropped").filter(|_| crossing.len() >= 2)?;
    let mut finding = Finding::new(rule, "", &rule.title);
    for dial in &crossing {
        finding.saw(dial.onset, *dial.evidence.first()?, dial.nodes.first().copied());
        finding.lines.extend(&dial.lines);
    }
    finding.lines.sort_unstable();
    finding.nature = Nature::Fault;
    finding.because(
        format!(
            "This is inferred: {} are ready, yet time out from other nodes and never from their own.",
            text::count(crossing.len(), "pod")
        ),
        None,
    );
    Some(finding)
}

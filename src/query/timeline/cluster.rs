//! The lanes above the nodes': findings, milestones, VIPs, the API, etcd's leader and the operators.

use super::lane::{Bar, Lane, Tone, Track, runs};
use crate::cluster::Span;
use crate::cluster::address::API;
use crate::cluster::container::State;
use crate::cluster::etcd::Etcd;
use crate::cluster::node::NodeId;
use crate::cluster::vip::{LONGEST_ELECTION, Vip};
use crate::diagnose::{Finding, Role};
use crate::query::Bundle;
use crate::rules::fact::Fact;
use crate::store::{Cite, FileId};
use crate::text::{count, list, thousands};
use crate::time::{MINUTE, Time, duration};
use std::collections::{BTreeMap, BTreeSet};

/// Failures that lie further apart than this are drawn as separate spells.
const LULL: i64 = 2 * MINUTE;

pub fn tracks(bundle: &Bundle) -> Vec<Track> {
    let vips = bundle.cluster.vips.iter().map(|vip| vip_track(bundle, vip));
    let all = vips.chain([api(bundle), etcd_leader(bundle), operators(bundle)]);
    all.filter(|track| !track.lane.bars.is_empty()).collect()
}

pub fn diagnosis_tracks(bundle: &Bundle) -> Vec<Track> {
    let mut tracks = Vec::new();
    if let Some(story) = bundle.diagnosis.story.as_ref().filter(|story| story.is_bootstrap) {
        let mark = |step: &crate::diagnose::story::Step| {
            Some(Bar::new(Span::at(step.time?), Tone::Good, &step.name, step.cite.map(|cite| bundle.spot(cite))))
        };
        tracks.push(Lane::new("Milestones", "", story.steps.iter().filter_map(mark).collect()).into());
    }
    let ordered = crate::query::overview::tree_order(&bundle.diagnosis.findings);
    let shown = ordered.iter().map(|(finding, _)| finding).filter(|finding| finding.role != Role::Noise).take(40);
    let children: Vec<Track> =
        shown.map(|finding| finding_track(bundle, finding)).filter(|track| !track.lane.bars.is_empty()).collect();
    let onsets = children.iter().map(|child| &child.lane).map(|Lane { bars, label, .. }| {
        Bar::new(Span::at(bars[0].span.from), bars[0].tone, label, bars[0].spot.clone())
    });
    tracks.push(Track {
        lane: Lane::new("Findings", "", onsets.collect()),
        starts_folded: true,
        children,
        ..Track::default()
    });
    tracks.retain(|track| !track.lane.bars.is_empty());
    tracks
}

fn finding_track(bundle: &Bundle, finding: &Finding) -> Track {
    let tone = [Tone::Bad, Tone::Warning, Tone::Plain, Tone::Plain][finding.role as usize];
    let hits: Vec<_> = finding.episode.hits.iter().filter_map(|hit| Some((hit.time?, hit))).collect();
    let bar = |(span, run): (Span, &[(Time, &crate::diagnose::Hit)])| {
        let events: u64 = run.iter().map(|(_, hit)| u64::from(hit.count)).sum();
        Bar::new(span, tone, format!("{} · {}×", finding.role.name(), thousands(events)), bundle.spot(run[0].1.cite))
    };
    let lane = Lane::new(&finding.title, "", runs(&hits, |(time, _)| *time, LULL).map(bar).collect());
    Track { is_trouble: finding.role == Role::Cause, ..lane.into() }
}

/// When a state that nothing ended is drawn as ending.
pub fn end(bundle: &Bundle) -> Time {
    bundle.cluster.span.map_or(Time(0), |span| span.to)
}

/// A log's last word holds for as long as its writer runs.
pub fn log_end(bundle: &Bundle, file: FileId) -> Time {
    let (cluster, source) = (&bundle.cluster, bundle.cluster.source(file));
    let attempt = source.container.zip(source.attempt).map(|(own, attempt)| &cluster.containers[own].attempts[attempt]);
    let is_running = attempt.is_some_and(|attempt| attempt.state == State::Running);
    source.span.filter(|_| !is_running).map_or(end(bundle), |span| span.to)
}

fn hue(node: NodeId) -> Tone {
    Tone::Hue(node.0 as u8)
}

pub fn vip_track(bundle: &Bundle, vip: &Vip) -> Track {
    let span = |spell: &crate::cluster::vip::Spell| Span { from: spell.from, to: spell.to.unwrap_or(end(bundle)) };
    let held = vip
        .holders()
        .map(|spell| Bar::new(span(spell), hue(spell.node), bundle.label(Some(spell.node)), bundle.spot(spell.cite)));
    let odd = vip.odd_spells(end(bundle)).into_iter().map(|(span, holders)| {
        let names: Vec<String> = holders.iter().map(|spell| bundle.label(Some(spell.node))).collect();
        let (length, is_election) = (duration(span.length()), span.length() <= LONGEST_ELECTION);
        let label = match (names.is_empty(), is_election) {
            (true, _) => format!("no holder for {length}"),
            (false, true) => format!("election: {} claimed it for {length}", list(&names)),
            (false, false) => format!("{} all held it for {length}", list(&names)),
        };
        let ended = || vip.holders().find(|spell| spell.to == Some(span.from));
        let spot = holders.last().copied().or_else(ended).map(|spell| bundle.spot(spell.cite));
        Bar::new(span, if is_election { Tone::Plain } else { Tone::Bad }, label, spot)
    });
    let mut states = BTreeMap::<NodeId, Vec<Bar>>::new();
    for spell in &vip.states {
        let tone = match spell.state.as_str() {
            "MASTER" => hue(spell.node),
            "FAULT" => Tone::Warning,
            _ => Tone::Plain,
        };
        states.entry(spell.node).or_default().push(Bar::new(span(spell), tone, &spell.state, bundle.spot(spell.cite)));
    }
    let children =
        states.into_iter().map(|(node, bars)| Lane::new(&bundle.label(Some(node)), "keepalived", bars).into());
    let lane = Lane::new(&vip.title(), vip.address.as_deref().unwrap_or_default(), held.chain(odd).collect());
    Track { lane, children: children.collect(), starts_folded: true, ..Track::default() }
}

struct FailedDial<'a> {
    time: Time,
    cite: Cite,
    count: u32,
    node: Option<NodeId>,
    failure: &'a str,
}

/// Failures to reach the API, by address. Logs say nothing of the dials that worked, so those cannot be drawn.
fn api(bundle: &Bundle) -> Track {
    let cluster = &bundle.cluster;
    let (mut by_address, mut is_api) = (BTreeMap::<&str, Vec<FailedDial>>::new(), BTreeMap::new());
    for series in cluster.hits.facts(Fact::Dial) {
        let port = || cluster.behind(&series.dialled, series.node, None).port;
        if *is_api.entry(&series.dialled).or_insert_with(|| port().is_some_and(|port| port.title == API.title)) {
            let (node, failure) = (series.node, series.subject.text("failure"));
            let own = series.marks.iter().filter(|mark| mark.quoted.is_none());
            let dials = own.filter_map(|mark| {
                Some(FailedDial {
                    time: mark.time?,
                    cite: series.file.cite(mark.line),
                    count: mark.count,
                    node,
                    failure,
                })
            });
            by_address.entry(&series.dialled).or_default().extend(dials);
        }
    }
    let bars = |dials: &mut [FailedDial]| {
        dials.sort_by_key(|dial| (dial.time, dial.cite));
        runs(dials, |dial| dial.time, LULL).map(|(span, run)| dial_bar(bundle, span, run)).collect()
    };
    let children = by_address.iter_mut().map(|(address, dials)| Lane::new(address, "", bars(dials)).into()).collect();
    let lane = Lane::new("API", "as clients saw it", bars(&mut by_address.into_values().flatten().collect::<Vec<_>>()));
    Track { lane, children, starts_folded: true, ..Track::default() }
}

fn dial_bar(bundle: &Bundle, span: Span, dials: &[FailedDial]) -> Bar {
    let failures: Vec<&str> = dials.iter().map(|dial| dial.failure).collect::<BTreeSet<_>>().into_iter().collect();
    let nodes: BTreeSet<_> = dials.iter().filter_map(|dial| dial.node).collect();
    let who = if nodes.len() > 1 { count(nodes.len(), "node") } else { bundle.label(nodes.first().copied()) };
    let events = format!("{}×", thousands(dials.iter().map(|dial| u64::from(dial.count)).sum()));
    let facts: Vec<String> = [failures.join(", "), who, events].into_iter().filter(|fact| !fact.is_empty()).collect();
    Bar::new(span, Tone::Bad, facts.join(" · "), bundle.spot(dials[0].cite))
}

pub fn etcd_leader(bundle: &Bundle) -> Track {
    let terms = &bundle.cluster.etcd.terms;
    // A term is known to last only for as long as some log that reports it goes on.
    let mut witnessed = BTreeMap::<u64, Time>::new();
    for series in bundle.cluster.hits.facts(Fact::EtcdLeader) {
        let known = witnessed.entry(series.subject.text("term").parse().unwrap_or(0)).or_default();
        *known = log_end(bundle, series.file).max(*known);
    }
    let led = terms.iter().enumerate().map(|(index, term)| {
        let next = terms.get(index + 1).map_or(end(bundle), |next| next.from);
        let span = Span { from: term.from, to: witnessed.get(&term.number).map_or(next, |known| next.min(*known)) };
        let leader = term.leader.map_or(term.leader_id.clone(), |node| bundle.label(Some(node)));
        Bar::new(
            span,
            term.leader.map_or(Tone::Plain, hue),
            format!("{leader}, term {}", term.number),
            bundle.spot(term.cite),
        )
    });
    let lost = Etcd::leaderless(&bundle.cluster).into_iter().map(|(span, cite, node)| {
        Bar::new(span, Tone::Warning, format!("{} saw no leader", bundle.label(node)), bundle.spot(cite))
    });
    Lane::new("etcd leader", "", led.chain(lost).collect()).into()
}

/// An operator's object tells only when each condition last changed. Its events tell the changes before.
fn operators(bundle: &Bundle) -> Track {
    let mut changes = BTreeMap::<&str, Vec<Bar>>::new();
    for event in bundle.cluster.events.iter().filter(|event| event.reason == "OperatorStatusChanged") {
        let named = event.message.split_once("clusteroperator/").and_then(|(_, rest)| rest.split_once(" changed: "));
        if let Some(((name, change), time)) =
            named.zip(event.last).filter(|((_, change), _)| change.contains(" changed from "))
        {
            let flips = ["Degraded changed from False to True", "Available changed from True to False"];
            let tone = if flips.iter().any(|flip| change.contains(flip)) { Tone::Warning } else { Tone::Plain };
            changes.entry(name).or_default().push(Bar::new(Span::at(time), tone, change, bundle.spot(event.cite)));
        }
    }
    let (mut children, mut troubles) = (Vec::<Track>::new(), Vec::new());
    for operator in bundle.cluster.objects.of_kind("ClusterOperator") {
        let states = [
            ("Available", "True", Tone::Good),
            ("Progressing", "True", Tone::Hue(0)),
            ("Degraded", "True", Tone::Warning),
            ("Available", "False", Tone::Bad),
        ];
        let bar = |(kind, status, tone): (&str, &str, Tone)| {
            let condition = operator.condition_is(kind, status)?;
            let span = Span { from: condition.time("lastTransitionTime")?, to: end(bundle) };
            let label = if status == "True" { kind.to_owned() } else { format!("Not {}", kind.to_lowercase()) };
            Some(Bar::new(span, tone, label, bundle.spot(operator.cite(condition))))
        };
        let mut bars: Vec<Bar> = states.into_iter().filter_map(bar).collect();
        let worst = bars.last().filter(|bar| bar.tone != Tone::Good).cloned();
        troubles.extend(worst.clone().map(|bar| Bar { label: format!("{}: {}", operator.name(), bar.label), ..bar }));
        let earlier = changes.remove(operator.name()).unwrap_or_default();
        troubles.extend(
            earlier.iter().filter(|bar| bar.tone != Tone::Plain).map(|bar| {
                Bar::new(bar.span, bar.tone, format!("{}: {}", operator.name(), bar.label), bar.spot.clone())
            }),
        );
        bars.extend(earlier);
        children.push(Track { is_trouble: worst.is_some(), ..Lane::new(operator.name(), "", bars).into() });
    }
    children.sort_by_key(|child| !child.is_trouble);
    let available = children.iter().map(|child| child.lane.bars.first().filter(|bar| bar.tone == Tone::Good));
    let last_to_come =
        available.collect::<Option<Vec<_>>>().and_then(|bars| bars.into_iter().max_by_key(|bar| bar.span.from));
    troubles.extend(last_to_come.map(|bar| Bar { label: "all available".to_owned(), ..bar.clone() }));
    troubles.sort_by_key(|bar| (bar.tone, bar.span.from));
    Track { lane: Lane::new("Operators", "", troubles), children, starts_folded: true, ..Track::default() }
}

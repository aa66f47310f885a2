//! etcd: its members, its leaders, its quorum and its disks.

use super::{masters_without, say_endings};
use crate::cluster::Span;
use crate::cluster::address::ETCD;
use crate::cluster::etcd::Member;
use crate::cluster::hits::Series;
use crate::cluster::node::NodeId;
use crate::query::Bundle;
use crate::query::panels::presence::{Presence, life_of};
use crate::query::panels::section::{Claim, Section, Table, View, child, place};
use crate::query::timeline::{Bar, Lane, Tone, end, etcd_leader, runs};
use crate::rules::Target;
use crate::store::Cite;
use crate::text::{count, list, size, thousands};
use crate::time::{MINUTE, Time};

/// The rules whose lines show a member that cannot keep up: each with its heading, and how much one line means.
const SLOWNESS: [(&str, &str, Tone); 3] = [
    ("etcd-disk-slow", "Slow disk syncs", Tone::Warning),
    ("etcd-heartbeat-late", "Late heartbeats", Tone::Warning),
    ("etcd-request-slow", "Slow requests", Tone::Plain),
];

pub fn section(bundle: &Bundle, view: View) -> Section {
    let (cluster, mut section) = (&bundle.cluster, Section::new("etcd"));
    let members = &cluster.etcd.members;
    if members.is_empty() {
        section.say("The bundle has no etcd container, no etcd log and no etcd_info folder.");
        return section;
    }
    let presences = Presence::by_node(bundle, cluster.containers.iter().filter(|own| ETCD.is_served_by(own)));
    // A master of which nothing was collected may well be a member.
    let is_unseen = |node: &NodeId| {
        members.iter().all(|own| own.node != Some(*node))
            && cluster.containers.iter().all(|own| own.node != Some(*node))
    };
    let size = members.len() + cluster.nodes.with_role("master").filter(is_unseen).count();
    let is_one_host = cluster.nodes.all.len() <= 1 && cluster.objects.of_kind("Node").is_empty();
    section.claims.push(standing(bundle, &presences, size, is_one_host));
    let lacking = masters_without(bundle, &presences);
    if !lacking.is_empty() {
        section.say(format!("The bundle shows no etcd container on {}.", list(&lacking)));
    }
    say_endings(&mut section, bundle, view, &presences);
    section.claims.push(leadership(bundle, view));
    section.lanes.push(Lane::new("Leader", "", etcd_leader(bundle).lane.bars));
    section.lanes.extend((!is_one_host).then(|| quorum(bundle, &presences, size)));
    for member in members {
        let own = presences.iter().find(|presence| presence.node == member.node);
        section.lanes.extend(own.map(|presence| presence.lane(bundle)));
        let mut row = identity(bundle, member, own);
        for (rule, heading, tone) in SLOWNESS {
            let lines = lines_of(bundle, rule, member.node);
            let seen: Vec<_> = lines.iter().filter(|(time, ..)| view.holds(Some(*time))).collect();
            let total: u64 = seen.iter().map(|(.., count)| u64::from(*count)).sum();
            row.push(match seen.first() {
                Some((_, cite, _)) => Claim::new(thousands(total)).toned(tone).citing(bundle, *cite),
                None if own.is_some_and(|own| !own.current().logs.is_empty()) => Claim::new("0"),
                None => Claim::new("no log"),
            });
            let bar = |(span, run): (Span, &[(Time, Cite, u32)])| {
                let total: u64 = run.iter().map(|(.., count)| u64::from(*count)).sum();
                Bar::new(span, tone, format!("{}×", thousands(total)), bundle.spot(run[0].1))
            };
            let bars = runs(&lines, |(time, ..)| *time, MINUTE / 4).map(bar).collect();
            section.lanes.extend((tone != Tone::Plain).then(|| child(Lane::new(heading, "", bars))));
        }
        section.table.rows.push(row);
    }
    let headings = ["Member", "At the end", "Id", "Version", "Database"];
    let headings: Vec<&str> = headings.into_iter().chain(SLOWNESS.map(|(_, heading, _)| heading)).collect();
    section.table = Table::new(&headings, section.table.rows);
    section
}

/// What etcdctl was told outweighs the container's state.
fn is_up(member: &Member, presence: Option<&Presence>) -> Option<(bool, Cite)> {
    let current = presence.map(Presence::current).filter(|own| own.latest().state != Default::default());
    member.answered.or(current.map(|own| (own.is_up(), own.latest().cite)))
}

fn standing(bundle: &Bundle, presences: &[Presence], size: usize, is_one_host: bool) -> Claim {
    let members = bundle.cluster.etcd.members.iter();
    let states: Vec<(bool, Cite)> =
        members.filter_map(|member| is_up(member, presences.iter().find(|own| own.node == member.node))).collect();
    let up = states.iter().filter(|(is_up, _)| *is_up).count();
    let tally = format!("{up} of {} up at the end", count(size, "known member"));
    let (tone, text) = match states.len() - up {
        _ if states.is_empty() => (Tone::Plain, "The bundle does not give any member's state at the end.".to_owned()),
        _ if is_one_host => {
            let (tone, state) = if up > 0 { (Tone::Plain, "runs") } else { (Tone::Bad, "is down") };
            (tone, format!("etcd {state} on this host. The bundle has no other, so it cannot tell of a quorum."))
        }
        0 if up == size => (Tone::Good, format!("etcd is up: {tally}.")),
        _ if up * 2 > size => (Tone::Warning, format!("etcd has a quorum, but not all its members: {tally}.")),
        down if down * 2 >= size => (Tone::Bad, format!("etcd has no quorum: {tally}.")),
        _ => (Tone::Plain, format!("The bundle gives too few states to tell whether etcd has a quorum: {tally}.")),
    };
    Claim::new(text).toned(tone).citing(bundle, states.iter().min().map(|(_, cite)| *cite))
}

fn leadership(bundle: &Bundle, view: View) -> Claim {
    let terms = &bundle.cluster.etcd.terms;
    let Some(last) = terms.iter().rfind(|term| view.cursor.is_none_or(|cursor| term.from <= cursor)) else {
        let when = if terms.is_empty() { "" } else { " before the cursor" };
        return Claim::new(format!("No etcd log records an election{when}."));
    };
    let changes =
        terms.windows(2).filter(|pair| pair[0].leader_id != pair[1].leader_id && view.holds(Some(pair[1].from)));
    let leader = last.leader.map_or(format!("member {}", last.leader_id), |node| bundle.label(Some(node)));
    let moment = if view.cursor.is_some() { "before the cursor " } else { "" };
    let changes = count(changes.count(), "change");
    let text = format!(
        "The logs show {changes} of leader. The last election {moment}chose {leader}, for term {}.",
        last.number
    );
    Claim::new(text).at(last.from).citing(bundle, last.cite)
}

fn identity(bundle: &Bundle, member: &Member, presence: Option<&Presence>) -> Vec<Claim> {
    let node = Claim::new(place(bundle, member.node));
    let state = match is_up(member, presence) {
        Some((true, cite)) => {
            Claim::new(if member.is_leader { "up, leader" } else { "up" }).toned(Tone::Good).citing(bundle, cite)
        }
        Some((false, cite)) => Claim::new("down").toned(Tone::Bad).citing(bundle, cite),
        None => Claim::new("unknown"),
    };
    vec![
        presence.map_or(node.clone(), |own| node.opening(life_of(bundle, own.current()))),
        state,
        Claim::new(&member.id),
        Claim::new(&member.version),
        Claim::new(member.database_bytes.map(size).unwrap_or_default()),
    ]
}

/// The lines of a node that a rule matched, oldest first, each with the number that it stands for.
fn lines_of(bundle: &Bundle, rule: &str, node: Option<NodeId>) -> Vec<(Time, Cite, u32)> {
    let rules = bundle.rules.rules.iter().zip(0..).filter(|(own, _)| own.id == rule);
    let targets =
        rules.flat_map(|(own, rule)| (0..own.blocks.len() as u16).map(move |block| Target::Hit { rule, block }));
    let own = |series: &Series| {
        let marks = series.marks.iter().filter(|mark| mark.quoted.is_none());
        marks.filter_map(|mark| Some((mark.time?, series.file.cite(mark.line), mark.count))).collect::<Vec<_>>()
    };
    let series = targets.flat_map(|target| bundle.cluster.hits.of(target)).filter(|series| series.node == node);
    let mut lines: Vec<_> = series.flat_map(own).collect();
    lines.sort_unstable();
    lines
}

/// Drawn only where enough members are known to have run, or known to have been down.
fn quorum(bundle: &Bundle, presences: &[Presence], size: usize) -> Lane {
    let spans = presences.iter().flat_map(|own| own.up.iter().chain(&own.down));
    let mut changes: Vec<Time> = spans.flat_map(|(span, _)| [span.from, span.to.min(end(bundle))]).collect();
    changes.sort_unstable();
    changes.dedup();
    let mut bars: Vec<Bar> = Vec::new();
    for span in changes.windows(2).map(|pair| Span { from: pair[0], to: pair[1] }) {
        let states: Vec<_> = presences.iter().filter_map(|own| own.at(span.from + span.length() / 2)).collect();
        let up = states.iter().filter(|(is_up, _)| *is_up).count();
        let (tone, label) = match states.len() - up {
            0 if up * 2 > size => (Tone::Good, format!("{up} of {size} running")),
            down if up * 2 > size => (Tone::Warning, format!("{up} of {size} running, {down} down")),
            down if down * 2 >= size => (Tone::Bad, format!("no quorum: {down} of {size} down")),
            _ => continue,
        };
        match bars.last_mut().filter(|last| last.label == label && last.span.to == span.from) {
            Some(last) => last.span.to = span.to,
            None => bars.push(Bar::new(span, tone, label, states.iter().min().map(|(_, cite)| bundle.spot(*cite)))),
        }
    }
    Lane::new("Quorum", "by containers' states", bars)
}

//! Findings from rules: hits with one rule and one title become one finding.

use super::episode::{self, Sighting};
use super::finding::{Finding, Standing};
use super::statement::Statement;
use super::{Case, node_words, on_nodes};
use crate::cluster::hits::Series;
use crate::cluster::node::NodeId;
use crate::rules::{Relation, Rule, Scratch, Subject, Target, phrase};
use crate::store::Cite;
use crate::text;
use crate::time::{SECOND, Time};
use std::collections::BTreeMap;

/// More titles than this from one rule are a flood, and the least recent are counted together.
const MOST_FINDINGS_PER_RULE: usize = 12;
/// Stands in a title for subjects that were too many to tell apart.
const VARIOUS: &str = "…";

type Group<'a> = (Subject, Vec<Sighting<'a>>);

pub fn findings(case: &Case, statements: &[Statement]) -> Vec<Finding> {
    let mut by_rule: BTreeMap<u16, BTreeMap<String, Group>> = BTreeMap::new();
    let mut add = |target: Target, subject: &Subject, mut sighting| {
        let Target::Hit { rule: index, block } = target else { return };
        let rule = &case.rules.rules[usize::from(index)];
        let Sighting { ref mut dialled, is_overflow, .. } = sighting;
        let fill = |template: &str| phrase::fill(template, |name| subject.get(name));
        if let Some(blames) =
            rule.blames.as_deref().map(fill).filter(|blames| dialled.is_empty() && !blames.contains('{'))
        {
            *dialled = blames;
        }
        let mut title = fill(rule.title_of(&rule.blocks[usize::from(block)]));
        if is_overflow {
            title = phrase::fill(&title, |name| (name != "node").then_some(VARIOUS)).replace("… …", VARIOUS);
        }
        by_rule
            .entry(index)
            .or_default()
            .entry(title)
            .or_insert_with(|| (subject.clone(), Vec::new()))
            .1
            .push(sighting);
    };
    for (rule, index) in case.rules.rules.iter().zip(0..) {
        for target in (0..rule.blocks.len() as u16).map(|block| Target::Hit { rule: index, block }) {
            case.cluster
                .hits
                .of(target)
                .for_each(|series| add(target, &series.subject, Sighting::of(case.cluster, series)));
        }
    }
    let (mut triggers, mut scratch) = (Vec::new(), Scratch::default());
    for statement in statements {
        let Statement { kind, name, field, value, text, .. } = statement;
        let mut matched = Vec::new();
        let mut hit = |target: Target, subject: &[u8], position: usize| {
            if let Target::Hit { rule, .. } = target
                && !matched.contains(&rule)
            {
                matched.push(rule);
                add(target, &Subject(text::decode(subject).into_owned()), statement.sighting(case.cluster, position));
            }
        };
        case.rules.match_field([kind, name, field, value], text, |target, subject| hit(target, subject, 0));
        case.rules.find_triggers(text.as_bytes(), &mut triggers);
        if !triggers.is_empty() {
            case.rules.match_line(text.as_bytes(), b"", &triggers, &mut scratch, hit);
        }
    }
    by_rule.into_iter().flat_map(|(index, groups)| of_rule(case, index, groups)).collect()
}

fn of_rule(case: &Case, index: u16, groups: BTreeMap<String, Group>) -> Vec<Finding> {
    let rule = &case.rules.rules[usize::from(index)];
    let mut groups: Vec<(String, Group)> = groups.into_iter().collect();
    groups.sort_by_cached_key(|(_, (_, sightings))| {
        let last = sightings.iter().filter_map(|sighting| sighting.marks.last()?.time).max();
        (sightings.iter().all(|sighting| sighting.is_overflow), std::cmp::Reverse(last))
    });
    // The most recent group that has a subject gives its title to those that join it.
    let mut joined: Vec<(String, Group, usize)> = Vec::new();
    for (title, (subject, sightings)) in groups {
        let is_same =
            |known: &Subject| rule.one_per.as_deref().is_some_and(|name| known.get(name) == subject.get(name));
        let overflow = (joined.len() > MOST_FINDINGS_PER_RULE).then_some(MOST_FINDINGS_PER_RULE);
        match joined.iter().position(|(_, (known, _), _)| is_same(known)).or(overflow) {
            Some(at) => {
                joined[at].1.1.extend(sightings);
                joined[at].2 += 1;
            }
            None => joined.push((title, (subject, sightings), 0)),
        }
    }
    let finish = |(title, group, others): (String, Group, usize)| {
        let mut finding = episode_of(case, index, &title, group)?;
        finding.title = super::fold::like(&finding.title, others);
        Some(finding)
    };
    joined.into_iter().filter_map(finish).collect()
}

fn episode_of(case: &Case, index: u16, title: &str, (subject, mut sightings): Group) -> Option<Finding> {
    let rule = &case.rules.rules[usize::from(index)];
    let related = keep_in_order(case, index, rule, &mut sightings)?;
    let mut finding = Finding::new(rule, if title == rule.title { "" } else { title }, title);
    let cleared = mark_cleared(case, index, &subject, &mut sightings);
    episode::measure(&mut finding, rule, &sightings, case.cluster);
    finding.title =
        text::shorten_middle(&finding.title.replace(" on {node}", &on_nodes(case.cluster, &finding.nodes)), 180)
            .replace("{node}", &node_words(case.cluster, &finding.nodes));
    if let Some((time, cite)) = cleared.filter(|_| finding.standing == Standing::Cleared) {
        finding.why.retain(|reason| !reason.text.starts_with("What reported it"));
        finding.why.insert(0, super::Reason { text: format!("It cleared at {}.", time.clock()), cite: Some(cite) });
    }
    if finding.is_about_order && finding.standing != Standing::Cleared {
        finding.standing = Standing::Active;
        finding.because("No line here is an error by itself. Their order is.", None);
    }
    if sightings.iter().any(|sighting| sighting.is_overflow) {
        finding.because("The subjects of its lines are too many to tell apart, so some are counted together.", None);
    }
    related.into_iter().for_each(|cite| finding.show(cite));
    Some(finding)
}

/// Drops the hits that break one of the rule's order conditions, and gives the lines that the others stand in order with.
fn keep_in_order(case: &Case, index: u16, rule: &Rule, sightings: &mut Vec<Sighting>) -> Option<Vec<Cite>> {
    let mut related = Vec::new();
    for (order, condition) in rule.order.iter().zip(0..) {
        let mut others: Vec<(Time, Cite)> =
            case.cluster.hits.of(Target::Order { rule: index, condition }).flat_map(|series| series.own()).collect();
        others.sort_unstable();
        for sighting in sightings.iter_mut() {
            let file = sighting.file;
            sighting.marks.to_mut().retain(|mark| {
                // Within one second of one file, the lines' order decides.
                let is_earlier = |(time, cite): &(Time, Cite)| {
                    if cite.file == file { cite.line < mark.line } else { Some(*time) <= mark.time }
                };
                let (is_after, is_before) =
                    (others.first().is_some_and(is_earlier), others.last().is_some_and(|last| !is_earlier(last)));
                match order.relation {
                    Relation::After => is_after,
                    Relation::Before => is_before,
                    Relation::NotAfter => !is_after,
                    Relation::NotBefore => !is_before,
                    Relation::Anywhere => !others.is_empty(),
                }
            });
        }
        related.extend(others.last().map(|(_, cite)| *cite));
    }
    sightings.retain(|sighting| !sighting.marks.is_empty());
    (!sightings.is_empty()).then_some(related)
}

/// Marks as past each sighting that a clearing line follows, and gives the latest such line.
fn mark_cleared(case: &Case, index: u16, subject: &Subject, sightings: &mut [Sighting]) -> Option<(Time, Cite)> {
    let is_about_it =
        |series: &&Series| series.subject.pairs().all(|(name, value)| subject.get(name).is_none_or(|own| own == value));
    // A line clears what came before it on its own node.
    let mut by_node: BTreeMap<Option<NodeId>, Vec<(Time, Cite)>> = BTreeMap::new();
    for series in case.cluster.hits.of(Target::Cleared { rule: index }).filter(is_about_it) {
        // What the bootstrap host reaches, the whole cluster has reached.
        by_node.entry(series.node.filter(|_| series.program != "bootkube")).or_default().extend(series.own());
    }
    by_node.values_mut().for_each(|lines| lines.sort_unstable());
    let mut latest = None;
    for sighting in sightings.iter_mut().filter(|sighting| sighting.liveness != episode::Liveness::Current) {
        let Some(last) = sighting.marks.last() else { continue };
        let time = last.quoted.or(last.time);
        let is_later = |(at, cite): &&(Time, Cite)| {
            if cite.file == sighting.file { cite.line > last.line } else { Some(*at) > time }
        };
        let first_later = |lines: &Vec<(Time, Cite)>| {
            let start = lines.partition_point(|(at, _)| Some(*at + SECOND) < time);
            lines[start..].iter().find(is_later).copied()
        };
        let clearing = match sighting.origin.node {
            None => by_node.values().filter_map(first_later).min(),
            node => [node, None].iter().filter_map(|node| first_later(by_node.get(node)?)).min(),
        };
        if clearing.is_some() {
            (sighting.liveness, latest) = (episode::Liveness::Past, latest.max(clearing));
        }
    }
    latest
}

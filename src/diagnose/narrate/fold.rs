//! Folds a rule's many harmless findings into one, so that the list of noise stays short enough to read.

use crate::diagnose::{Finding, Reason, Role, Status};
use crate::store::Cite;
use crate::text::thousands;
use crate::time::MINUTE;
use std::collections::BTreeMap;
use std::rc::Rc;

/// So many of one rule keep their own rows.
const KEPT: usize = 2;

/// What is kept of a finding that was folded, so that a comparison can still pair it.
#[derive(Clone, Debug)]
pub struct Part {
    pub id: String,
    pub title: String,
    pub status: Status,
    pub count: u64,
    pub cite: Option<Cite>,
}

fn part(finding: &Finding) -> Part {
    let (id, title, cite) = (finding.id.clone(), finding.problem.title.clone(), finding.evidence.first().copied());
    Part { id, title, status: finding.episode.status, count: finding.episode.count, cite }
}

/// `findings` are in their final order. Nothing follows from noise, which comes last, so no link is disturbed.
pub fn noise(findings: &mut Vec<Finding>) {
    let noise = findings.split_off(findings.partition_point(|finding| finding.role != Role::Noise));
    let mut totals: BTreeMap<String, usize> = BTreeMap::new();
    let is_ordinary = |finding: &Finding| {
        !finding.is_set_aside
            && finding.bug.is_none()
            && finding.episode.period.is_none_or(|period| period < 8 * MINUTE)
    };
    noise
        .iter()
        .filter(|finding| is_ordinary(finding))
        .for_each(|finding| *totals.entry(finding.rule.clone()).or_default() += 1);
    let mut seen: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for mut finding in noise {
        let surplus = totals.get(&finding.rule).map_or(0, |total| total.saturating_sub(KEPT));
        if surplus < 2 || !is_ordinary(&finding) {
            findings.push(finding);
            continue;
        }
        let (count, folded) = seen.entry(finding.rule.clone()).or_default();
        *count += 1;
        if *count <= KEPT + 1 {
            if *count == KEPT + 1 {
                finding.parts.push(part(&finding));
                finding.title = and_more(&finding.title, surplus - 1);
                finding.problem.evidence.truncate(1);
                let text =
                    format!("Nothing that is still broken follows from any of these {}.", thousands(surplus as u64));
                finding.why = vec![Reason { text, cite: None }];
                *folded = findings.len();
            }
            findings.push(finding);
        } else {
            absorb(&mut findings[*folded], finding);
        }
    }
    // There may be millions, and a stable sort would copy them.
    for (_, folded) in seen.into_values().filter(|(count, _)| *count > KEPT) {
        Rc::make_mut(&mut findings[folded].problem.episode.hits).sort_unstable_by_key(|hit| (hit.time, hit.cite));
        Rc::make_mut(&mut findings[folded].problem.episode.lines).sort_unstable();
    }
}

pub fn and_more(title: &str, others: usize) -> String {
    let counted = title.strip_suffix(" more like it").and_then(|rest| rest.rsplit_once(", and "));
    let counted = counted.and_then(|(title, count)| Some((title, count.replace(',', "").parse::<usize>().ok()?)));
    match counted.map_or((title, others), |(title, count)| (title, count.saturating_add(others))) {
        (title, 0) => title.to_owned(),
        (title, others) => format!("{title}, and {} more like it", thousands(others as u64)),
    }
}

fn absorb(into: &mut Finding, other: Finding) {
    into.parts.push(part(&other));
    if into.why.len() <= 10 {
        into.why.push(Reason { text: format!("Also: {}.", other.title), cite: other.evidence.first().copied() });
    }
    let (into, other) = (&mut into.problem, other.problem);
    other.evidence.first().into_iter().for_each(|cite| into.show(*cite));
    (into.episode.count, into.episode.echoes, into.episode.period) =
        (into.episode.count + other.episode.count, into.episode.echoes + other.episode.echoes, None);
    (into.episode.first, into.episode.last) = (
        [into.episode.first, other.episode.first].into_iter().flatten().min(),
        into.episode.last.max(other.episode.last),
    );
    into.episode.nodes.extend(other.episode.nodes);
    into.blames.extend(other.blames);
    Rc::make_mut(&mut into.episode.hits).extend(other.episode.hits.iter());
    Rc::make_mut(&mut into.episode.lines).extend(other.episode.lines.iter());
}

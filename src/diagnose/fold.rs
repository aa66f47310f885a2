//! Folds a rule's many harmless findings into one, so that the list of noise stays short enough to read.

use super::finding::{Finding, Role, Standing};
use crate::store::Cite;
use crate::text::thousands;
use crate::time::MINUTE;
use std::collections::BTreeMap;

/// So many of one rule keep their own rows.
const KEPT: usize = 2;

/// What is kept of a finding that was folded, so that a comparison can still pair it.
#[derive(Clone, Debug)]
pub struct Part {
    pub id: String,
    pub title: String,
    pub standing: Standing,
    pub count: u64,
    pub cite: Option<Cite>,
}

fn part(finding: &Finding) -> Part {
    let (id, title, cite) = (finding.id.clone(), finding.title.clone(), finding.evidence.first().copied());
    Part { id, title, standing: finding.standing, count: finding.count, cite }
}

/// `findings` are in their final order. Nothing follows from noise, which comes last, so no link is disturbed.
pub fn noise(findings: &mut Vec<Finding>) {
    let noise = findings.split_off(findings.partition_point(|finding| finding.role != Role::Noise));
    let mut totals: BTreeMap<String, usize> = BTreeMap::new();
    let is_ordinary =
        |finding: &Finding| !finding.is_excused && finding.period.is_none_or(|period| period < 8 * MINUTE);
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
                finding.title = like(&finding.title, surplus - 1);
                finding.evidence.truncate(1);
                finding.why.clear();
                finding
                    .because("Each of these stopped or was brief, and nothing that is broken follows from it.", None);
                *folded = findings.len();
            }
            findings.push(finding);
        } else {
            absorb(&mut findings[*folded], finding);
        }
    }
    for (_, folded) in seen.into_values().filter(|(count, _)| *count > KEPT) {
        findings[folded].hits.sort_by_key(|hit| (hit.time, hit.cite));
        findings[folded].lines.sort();
    }
}

pub fn like(title: &str, others: usize) -> String {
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
        into.because(format!("Also: {}.", other.title), other.evidence.first().copied());
    }
    other.evidence.first().into_iter().for_each(|cite| into.show(*cite));
    (into.count, into.echoes, into.period) = (into.count + other.count, into.echoes + other.echoes, None);
    (into.first, into.last) = ([into.first, other.first].into_iter().flatten().min(), into.last.max(other.last));
    into.nodes.extend(other.nodes);
    into.blames.extend(other.blames);
    into.hits.extend(other.hits);
    into.lines.extend(other.lines);
}

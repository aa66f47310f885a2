//! The shapes of a run's messages, each with the best role among the findings that rest on it.

use crate::baseline::Tally;
use crate::bundle::Bundle;
use crate::diagnose::Role;
use crate::log::shape;
use crate::search::Filter;
use crate::search::pattern_counts::{Pattern, PatternCounts};
use std::collections::HashMap;

#[derive(Default)]
pub struct Counted {
    /// From 0 to 1. There are no tallies until it is 1.
    pub progress: f32,
    pub tallies: Vec<Tally>,
    /// Lines for whose shapes there was no room.
    pub dropped: u64,
}

pub fn count(bundle: &Bundle) -> Counted {
    let Ok(counts) = PatternCounts::step(bundle, &Filter::default()) else {
        return Counted { progress: 1.0, ..Counted::default() };
    };
    let counts = counts.borrow();
    if counts.progress() < 1.0 {
        return Counted { progress: counts.progress(), ..Counted::default() };
    }
    let roles = roles_by_shape(bundle);
    let tally = |pattern: &Pattern| {
        let (cite, writer) = pattern.earliest;
        Tally {
            text: pattern.shape.clone(),
            source: crate::text::one_line(&counts.catalog.writers[writer].program),
            level: pattern.level,
            count: pattern.count,
            role: roles.get(&pattern.id).copied(),
            spot: bundle.spot(cite),
        }
    };
    Counted { progress: 1.0, tallies: counts.patterns.iter().map(tally).collect(), dropped: counts.dropped }
}

fn roles_by_shape(bundle: &Bundle) -> HashMap<u32, Role> {
    let (mut roles, mut buffer) = (HashMap::new(), Vec::new());
    for finding in bundle.diagnosis.findings.iter().filter(|finding| finding.role <= Role::Consequence) {
        for cite in &finding.evidence {
            let line = cite.line..cite.line.saturating_add(1);
            bundle.store.each_record(bundle.store.file(cite.file), line, |_, _, record| {
                let role = roles.entry(shape::id(record.message, &mut buffer)).or_insert(finding.role);
                *role = finding.role.min(*role);
            });
        }
    }
    roles
}

//! Sorts the counted patterns, and describes each for a table.

use super::pattern_counts::{Pattern, PatternCounts};
use crate::bundle::Bundle;
use crate::cluster::Span;
use crate::log::Level;
use crate::store::Spot;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Commonest,
    Rarest,
    /// By when each was first logged.
    Newest,
    Severest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PatternRow {
    pub term: String,
    pub shape: String,
    pub level: Level,
    pub count: u64,
    pub nodes: Vec<String>,
    pub programs: Vec<String>,
    pub span: Option<Span>,
    pub spark: Vec<u32>,
    pub example: Spot,
}

impl Order {
    pub fn sorted(self, patterns: &[Pattern]) -> Vec<&Pattern> {
        let mut sorted: Vec<&Pattern> = patterns.iter().collect();
        match self {
            Order::Commonest => sorted.sort_by_cached_key(|pattern| Reverse(pattern.count)),
            Order::Rarest => sorted.sort_by_cached_key(|pattern| (pattern.count, Reverse(pattern.level))),
            Order::Newest => sorted.sort_by_cached_key(|pattern| Reverse(pattern.span.map(|span| span.from))),
            Order::Severest => sorted.sort_by_cached_key(|pattern| Reverse((pattern.level, pattern.count))),
        }
        sorted
    }
}

impl PatternRow {
    pub fn of(bundle: &Bundle, counts: &PatternCounts, pattern: &Pattern) -> PatternRow {
        let (cite, first) = pattern.earliest;
        let writers = || {
            pattern
                .writer_counts
                .iter()
                .map(|own| own.writer)
                .chain([first])
                .map(|writer| &counts.catalog.writers[writer])
        };
        let nodes: BTreeSet<_> = writers().filter_map(|writer| writer.node).collect();
        let programs: BTreeSet<_> = writers().map(|writer| writer.program.as_str()).collect();
        PatternRow {
            term: pattern.term(),
            shape: pattern.shape.clone(),
            level: pattern.level,
            count: pattern.count,
            nodes: nodes.into_iter().map(|node| bundle.label(Some(node))).collect(),
            programs: programs.into_iter().map(crate::text::one_line).collect(),
            span: pattern.span,
            spark: pattern.spark.to_vec(),
            example: bundle.spot(cite),
        }
    }
}

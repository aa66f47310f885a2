//! Many lines as a few shapes.

use super::Filter;
use super::census::{Census, Pattern};
use crate::cluster::Span;
use crate::log::Level;
use crate::query::{Bundle, Page, Query, Spot};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeSet;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetPatterns {
    pub filter: Filter,
    pub order: Order,
    pub count: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Commonest,
    Rarest,
    /// By when each was first said.
    Newest,
    Severest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patterns {
    pub page: Page<PatternRow>,
    pub lines: u64,
    pub dropped: u64,
    /// Lines whose nodes and programs may be missing from their rows.
    pub unattributed: u64,
    pub progress: f32,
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

impl Query for GetPatterns {
    type Reply = Result<Patterns, String>;

    fn answer(&self, bundle: &Bundle) -> Self::Reply {
        let census = Census::step(bundle, &self.filter)?;
        let census = census.borrow();
        let mut sorted: Vec<&Pattern> = census.patterns.iter().collect();
        match self.order {
            Order::Commonest => sorted.sort_by_key(|pattern| Reverse(pattern.count)),
            Order::Rarest => sorted.sort_by_key(|pattern| (pattern.count, Reverse(pattern.level))),
            Order::Newest => sorted.sort_by_key(|pattern| Reverse(pattern.span.map(|span| span.from))),
            Order::Severest => sorted.sort_by_key(|pattern| Reverse((pattern.level, pattern.count))),
        }
        let page = Page::of(&sorted, 0, self.count, |pattern| row(bundle, &census, pattern));
        let Census { lines, dropped, .. } = *census;
        Ok(Patterns { page, lines, dropped, unattributed: census.unattributed(), progress: census.progress() })
    }

    fn is_partial(reply: &Self::Reply) -> bool {
        reply.as_ref().is_ok_and(|patterns| patterns.progress < 1.0)
    }
}

fn row(bundle: &Bundle, census: &Census, pattern: &Pattern) -> PatternRow {
    let (cite, first) = pattern.earliest;
    let writers = || {
        pattern.sayings.iter().map(|saying| saying.writer).chain([first]).map(|writer| &census.catalog.writers[writer])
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

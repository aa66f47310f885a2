//! How many lines a filter takes: in all, over time, and from each source.

use super::selection::Selection;
use super::{Filter, Key, term};
use crate::bundle::Bundle;
use crate::cluster::Span;
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub total: u64,
    pub untimed: u64,
    /// From 0 to 1.
    pub progress: f32,
    pub axis: Option<Span>,
    /// All lines, and the errors among them.
    pub histogram: Vec<(u64, u64)>,
    pub groups: Vec<SourceGroup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceGroup {
    pub heading: String,
    /// Its largest sources.
    pub sources: Vec<SourceCount>,
    /// How many sources it has in all.
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceCount {
    pub name: String,
    /// The term that takes it.
    pub term: String,
    pub count: u64,
}

const MOST_PER_GROUP: usize = 60;

/// Counts one more step. Call it again until the progress is 1.
pub fn summary(bundle: &Bundle, filter: &Filter) -> Result<Summary, String> {
    Selection::with(bundle, filter, |selection| {
        selection.advance(bundle);
        let tally = &selection.tally;
        let headings = [
            (Key::Node, "Nodes"),
            (Key::Unit, "Units and logs"),
            (Key::Namespace, "Namespaces"),
            (Key::Pod, "Pods"),
            (Key::Container, "Containers"),
            (Key::Path, "Other files"),
        ];
        let groups = headings.map(|(key, heading)| group(bundle, selection, key, heading));
        Summary {
            total: tally.total,
            untimed: tally.untimed,
            progress: selection.progress(),
            axis: selection.axis,
            histogram: tally.histogram.clone(),
            groups: groups.into_iter().filter(|group| group.total > 0).collect(),
        }
    })
}

fn group(bundle: &Bundle, selection: &Selection, key: Key, heading: &str) -> SourceGroup {
    let mut counts = BTreeMap::<&str, u64>::new();
    for (&(writer, file), count) in &selection.tally.by_source {
        let name = match key {
            Key::Path => file.map(|file| bundle.store.file(file).path.as_str()),
            _ => super::compiled_filter::names(bundle, &selection.catalog.writers[writer], key).first().copied(),
        };
        name.into_iter().for_each(|name| *counts.entry(name).or_default() += count);
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let source = |(name, count): (&str, u64)| {
        let start = name.rmatch_indices('/').nth(2).map_or(0, |(slash, _)| slash + 1);
        SourceCount { name: text::one_line(&name[start..]), term: term(key, name), count }
    };
    let (heading, total) = (heading.to_owned(), counts.len());
    SourceGroup { heading, sources: counts.into_iter().take(MOST_PER_GROUP).map(source).collect(), total }
}

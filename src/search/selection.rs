//! A search in progress: the matches of one filter, as far as they have been read. It is kept between calls.

use super::catalog::{Block, Catalog};
use super::compiled_filter::{CompiledFilter, MatchedLine};
use super::histogram::{HISTOGRAM_BUCKETS, bucket_of};
use super::queue::Queue;
use super::task::Excerpt;
use super::{Filter, STEP};
use crate::bundle::Bundle;
use crate::cluster::Span;
use crate::log::Level;
use crate::store::FileId;
use crate::time::{MINUTE, Time};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::rc::Rc;

/// Lines with no time sort after all others.
pub const NEVER: Time = Time(i64::MAX);

const MOST_SELECTIONS: usize = 24;
/// The entries that all selections together may keep. Others are read again when they are wanted.
const MOST_ENTRIES: usize = 3_000_000;

/// Where blocks are paged out, only the earliest are read in the order of time, and the others as they are stored.
const READ_BY_TIME: usize = 200;
/// Counting one of the index's ticks takes about as long as unpacking this many bytes.
const TICK_COST: u64 = 100;

/// One line that passed.
#[derive(Clone, Copy)]
pub struct Entry {
    pub time: Time,
    pub line: u32,
    /// How many later lines were folded into it.
    pub repeats: u16,
    pub is_folded: bool,
    pub is_error: bool,
}

/// A block that holds, or may hold, lines that pass.
pub struct Part {
    pub block: usize,
    /// No line that passes lies outside it.
    pub span: Span,
}

#[derive(Default)]
pub struct Tally {
    pub total: u64,
    pub untimed: u64,
    /// All lines, and the errors among them.
    pub histogram: Vec<(u64, u64)>,
    /// By writer, and for files that are no logs by file.
    pub by_source: FxHashMap<(usize, Option<FileId>), u64>,
}

pub struct Selection {
    pub filter: Filter,
    pub queue: Queue,
    pub catalog: Rc<Catalog>,
    pub compiled: CompiledFilter,
    /// What the histogram covers.
    pub axis: Option<Span>,
    pub tally: Tally,
    /// For a sparse filter, only the blocks in which lines have been found.
    pub parts: Vec<Part>,
    /// By block, in the order of time.
    entries: FxHashMap<usize, Rc<[Entry]>>,
    kept: usize,
    buffer: Vec<u8>,
}

#[derive(Default)]
struct Recent(VecDeque<Selection>);

impl Selection {
    /// Runs `work` on the filter's selection, which is made if it is not among the recent ones.
    pub fn with<T>(bundle: &Bundle, filter: &Filter, work: impl FnOnce(&mut Selection) -> T) -> Result<T, String> {
        let cache = bundle.cache::<Recent>();
        let Recent(recent) = &mut *cache.borrow_mut();
        let known = recent.iter().position(|known| known.filter == *filter).and_then(|index| recent.remove(index));
        let mut selection = known.map_or_else(|| Selection::new(bundle, filter), Ok)?;
        // Other workers add parts in any order.
        selection.parts.sort_by_key(|part| part.block);
        let result = work(&mut selection);
        recent.push_front(selection);
        recent.truncate(MOST_SELECTIONS);
        let mut kept = 0;
        for selection in recent {
            kept += selection.kept;
            if kept > MOST_ENTRIES {
                kept -= std::mem::take(&mut selection.kept);
                selection.entries.clear();
            }
        }
        Ok(result)
    }

    pub fn with_latest<T>(bundle: &Bundle, work: impl FnOnce(&mut Selection) -> Option<T>) -> Option<T> {
        bundle.cache::<Recent>().borrow_mut().0.front_mut().and_then(work)
    }

    fn new(bundle: &Bundle, filter: &Filter) -> Result<Selection, String> {
        let catalog = Catalog::of(bundle);
        let compiled = CompiledFilter::new(bundle, &catalog, filter, filter.folds)?;
        let mut candidates: Vec<usize> =
            (0..catalog.blocks.len()).filter(|&block| compiled.may_hold(bundle, &catalog.blocks[block])).collect();
        let part = |&block: &usize| Part { block, span: catalog.blocks[block].span.unwrap_or(Span::at(NEVER)) };
        let parts = if compiled.is_sparse() { Vec::new() } else { candidates.iter().map(part).collect() };
        if let Some(later) = candidates.get_mut(READ_BY_TIME..).filter(|_| bundle.store.is_paged()) {
            later.sort_by_key(|&block| catalog.blocks[block].index.pack);
        }
        let within = |span: Span| {
            compiled.range.map_or(span, |range| Span { from: range.from.max(span.from), to: range.to.min(span.to) })
        };
        Ok(Selection {
            filter: filter.clone(),
            queue: Queue::new(candidates),
            axis: bundle.cluster.span.map(within).filter(|axis| axis.from <= axis.to),
            tally: Tally { histogram: vec![(0, 0); HISTOGRAM_BUCKETS], ..Tally::default() },
            catalog,
            compiled,
            parts,
            entries: FxHashMap::default(),
            kept: 0,
            buffer: Vec::new(),
        })
    }

    /// How much has been counted, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.queue.progress()
    }

    /// Counts some more blocks.
    pub fn advance(&mut self, bundle: &Bundle) {
        // The first step is short, so that the first hits show at once.
        let mut cost = if self.queue.is_untouched() { STEP * 3 / 4 } else { 0 };
        while cost < STEP
            && let Some(number) = self.queue.take()
        {
            cost += self.count(bundle, number, None).unwrap_or(0);
        }
        self.parts.sort_by_key(|part| part.block);
    }

    /// Adds a block to the tally, and gives what that cost. It gives nothing if the excerpt is not enough for that.
    pub fn count(&mut self, bundle: &Bundle, number: usize, excerpt: Option<&Excerpt>) -> Option<u64> {
        let block = &self.catalog.blocks[number];
        if self.compiled.takes_whole(block) {
            return Some(TICK_COST * self.tally.add_ticks(bundle, block, self.axis));
        }
        let (entries, cost) = self.read(bundle, number, excerpt, true)?;
        if let Some((first, last)) = entries.first().zip(entries.last()).filter(|_| self.compiled.is_sparse()) {
            self.parts.push(Part { block: number, span: Span { from: first.time, to: last.time } });
        }
        if !entries.is_empty() && self.kept < MOST_ENTRIES / 2 {
            self.keep(number, entries);
        }
        Some(cost)
    }

    /// The lines of a block that pass, in the order of time.
    pub fn entries(&mut self, bundle: &Bundle, block: usize) -> Rc<[Entry]> {
        self.entries.get(&block).cloned().unwrap_or_else(|| {
            let (entries, _) = self.read(bundle, block, None, false).unwrap_or_default();
            self.keep(block, entries.clone());
            entries
        })
    }

    pub fn is_read(&self, block: usize) -> bool {
        self.entries.contains_key(&block)
    }

    fn keep(&mut self, block: usize, entries: Rc<[Entry]>) {
        self.kept += entries.len();
        self.entries.insert(block, entries);
    }

    fn read(
        &mut self,
        bundle: &Bundle,
        block: usize,
        excerpt: Option<&Excerpt>,
        counts: bool,
    ) -> Option<(Rc<[Entry]>, u64)> {
        let Selection { catalog, compiled, tally, buffer, axis, filter, .. } = self;
        let (block, mut entries) = (&catalog.blocks[block], Vec::<Entry>::new());
        let mut firsts = FxHashMap::default();
        let mut each = |matched: &MatchedLine| {
            let (time, is_error) = (matched.time.unwrap_or(NEVER), matched.record.level >= Level::Error);
            if counts {
                tally.add(
                    (matched.writer, (!block.is_log).then_some(block.file)),
                    matched.time,
                    *axis,
                    (1, is_error.into()),
                );
            }
            let is_folded = match matched.record {
                _ if !filter.folds || !block.is_log => false,
                record if record.quoted.is_some() || record.is_framing => true,
                record if record.continues => entries.last().is_some_and(|last| last.is_folded),
                _ => {
                    let first =
                        *firsts.entry((matched.writer, matched.shape, time.0 / MINUTE)).or_insert(entries.len());
                    entries.get_mut(first).map(|first| first.repeats = first.repeats.saturating_add(1)).is_some()
                }
            };
            entries.push(Entry { time, line: matched.number, repeats: 0, is_folded, is_error });
        };
        let cost = match excerpt {
            Some(excerpt) => compiled.each_match_in_excerpt(bundle, block, excerpt, &mut each)?,
            None => compiled.each_match(bundle, block, bundle.store.unpack(&block.index, buffer), each),
        };
        entries.sort_by_key(|entry| entry.time);
        Some((entries.into(), cost))
    }
}

impl Tally {
    /// Counts a whole block from its index, and gives the number of its ticks.
    fn add_ticks(&mut self, bundle: &Bundle, block: &Block, axis: Option<Span>) -> u64 {
        let (mut left, mut ticks) = (u64::from(block.index.lines), 0);
        block.each_tick(
            bundle,
            |_| true,
            |writer, time, tick| {
                self.add((writer, None), Some(time), axis, (tick.lines.into(), tick.errors.into()));
                (left, ticks) = (left.saturating_sub(tick.lines.into()), ticks + 1);
            },
        );
        self.add((block.writers[0], None), block.span.map(|span| span.from), axis, (left, 0));
        ticks
    }

    fn add(
        &mut self,
        source: (usize, Option<FileId>),
        time: Option<Time>,
        axis: Option<Span>,
        (lines, errors): (u64, u64),
    ) {
        if lines == 0 {
            return;
        }
        self.total += lines;
        *self.by_source.entry(source).or_default() += lines;
        match time.zip(axis) {
            Some((time, axis)) => {
                let bucket = &mut self.histogram[bucket_of(time, axis, HISTOGRAM_BUCKETS)];
                *bucket = (bucket.0 + lines, bucket.1 + errors);
            }
            None => self.untimed += lines,
        }
    }
}

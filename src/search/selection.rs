//! A search in progress: the matches of one filter, as far as they have been read. It is kept between calls.

use super::catalog::{Block, Catalog};
use super::compiled_filter::{CompiledFilter, MatchedLine};
use super::histogram::{HISTOGRAM_BUCKETS, bucket_of};
use super::pass::Pass;
use super::sieve::{LinePart, Sifted};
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
    filter: Filter,
    /// The blocks that have to be read to be counted.
    to_read: Vec<usize>,
    pass: Rc<Pass>,
    /// Those that are counted from their index, and how many of them have been.
    to_tick: (Vec<usize>, usize),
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

    fn new(bundle: &Bundle, filter: &Filter) -> Result<Selection, String> {
        let catalog = Catalog::of(bundle);
        let compiled = CompiledFilter::new(bundle, &catalog, filter, false)?;
        let candidates: Vec<usize> =
            (0..catalog.blocks.len()).filter(|&block| compiled.may_hold(bundle, &catalog.blocks[block])).collect();
        let part = |&block: &usize| Part { block, span: catalog.blocks[block].span.unwrap_or(Span::at(NEVER)) };
        let parts = if compiled.sieve.is_sparse() { Vec::new() } else { candidates.iter().map(part).collect() };
        let (to_tick, mut to_read): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|&block| compiled.takes_whole(&catalog.blocks[block]));
        if let Some(later) = to_read.get_mut(READ_BY_TIME..).filter(|_| bundle.store.is_paged()) {
            later.sort_by_key(|&block| catalog.blocks[block].index.pack);
        }
        let within = |span: Span| {
            compiled.range.map_or(span, |range| Span { from: range.from.max(span.from), to: range.to.min(span.to) })
        };
        Ok(Selection {
            filter: filter.clone(),
            pass: Rc::new(compiled.pass(&catalog, &to_read)),
            to_read,
            to_tick: (to_tick, 0),
            axis: bundle.cluster.span.map(within).filter(|axis| axis.from <= axis.to),
            tally: Tally { histogram: vec![(0, 0); HISTOGRAM_BUCKETS], ..Tally::default() },
            catalog,
            compiled,
            parts,
            entries: FxHashMap::default(),
            kept: 0,
        })
    }

    /// How much has been counted, from 0 to 1.
    pub fn progress(&self) -> f32 {
        super::progress(self.to_tick.1 + self.pass.used(), self.to_tick.0.len() + self.to_read.len())
    }

    /// Counts some more blocks.
    pub fn advance(&mut self, bundle: &Bundle) {
        let (mut cost, (to_tick, ticked)) = (0, &mut self.to_tick);
        while let Some(&number) = to_tick.get(*ticked).filter(|_| cost < STEP) {
            cost += TICK_COST * self.tally.add_ticks(bundle, &self.catalog.blocks[number], self.axis);
            *ticked += 1;
        }
        self.pass.clone().step(bundle, STEP.saturating_sub(cost), |position, found| {
            self.count(bundle, self.to_read[position], &found.sifted);
        });
        self.parts.sort_by_key(|part| part.block);
    }

    fn count(&mut self, bundle: &Bundle, number: usize, sifted: &Sifted) {
        let entries = self.read(bundle, number, sifted, true);
        if let Some((first, last)) = entries.first().zip(entries.last()).filter(|_| self.compiled.sieve.is_sparse()) {
            self.parts.push(Part { block: number, span: Span { from: first.time, to: last.time } });
        }
        if !entries.is_empty() && self.kept < MOST_ENTRIES / 2 {
            self.keep(number, entries);
        }
    }

    /// The lines of a block that pass, in the order of time.
    pub fn entries(&mut self, bundle: &Bundle, block: usize) -> Rc<[Entry]> {
        self.entries.get(&block).cloned().unwrap_or_else(|| {
            let entries = self.read(bundle, block, &self.compiled.sift(bundle, &self.catalog.blocks[block]), false);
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

    fn read(&mut self, bundle: &Bundle, block: usize, sifted: &Sifted, counts: bool) -> Rc<[Entry]> {
        let Selection { catalog, compiled, tally, axis, filter, .. } = self;
        let (block, mut entries) = (&catalog.blocks[block], Vec::<Entry>::new());
        let mut firsts = FxHashMap::default();
        compiled.each_match(bundle, block, sifted, |MatchedLine { number, time, writer, line }| {
            let is_error = line.level >= Level::Error;
            if counts {
                tally.add((writer, (!block.is_log).then_some(block.file)), time, *axis, (1, is_error.into()));
            }
            let time = time.unwrap_or(NEVER);
            let is_folded = match line.part {
                _ if !filter.folds || !block.is_log => false,
                LinePart::Aside => true,
                LinePart::Later => entries.last().is_some_and(|last| last.is_folded),
                LinePart::First => {
                    let first = *firsts.entry((writer, line.shape, time.0 / MINUTE)).or_insert(entries.len());
                    entries.get_mut(first).map(|first| first.repeats = first.repeats.saturating_add(1)).is_some()
                }
            };
            entries.push(Entry { time, line: number, repeats: 0, is_folded, is_error });
        });
        entries.sort_by_key(|entry| entry.time);
        entries.into()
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

//! Counts the shapes of messages: who said each, how often and when. Patterns, the odd one out and comparing build on it.

use super::catalog::Catalog;
use super::sieve::Sieve;
use super::{Filter, STEP};
use crate::cluster::Span;
use crate::log::{Level, Record, shape};
use crate::query::Bundle;
use crate::query::overview::{SPARK_BUCKETS, bucket_of};
use crate::store::Cite;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// Past these, new shapes are dropped, and new writers of a shape go unnamed. Problems have room of their own.
const MOST_PATTERNS: usize = 60_000;
const MOST_SAYINGS: usize = 600_000;

pub struct Pattern {
    /// What `shape:` takes.
    pub id: u32,
    pub shape: String,
    /// The highest that it was said at.
    pub level: Level,
    pub count: u64,
    /// Over the census's axis.
    pub spark: [u32; SPARK_BUCKETS],
    pub span: Option<Span>,
    /// Its earliest line, and that line's writer.
    pub earliest: (Cite, usize),
    pub sayings: Vec<Saying>,
    /// Its lines for whose writers there was no room. With any, a writer without a saying may have said it.
    pub unattributed: u64,
}

/// What one writer said of one pattern.
pub struct Saying {
    /// An index into the catalog's writers.
    pub writer: usize,
    pub count: u64,
    pub span: Option<Span>,
    /// Its earliest line.
    pub cite: Cite,
}

pub struct Census {
    pub catalog: Rc<Catalog>,
    pub patterns: Vec<Pattern>,
    pub axis: Option<Span>,
    /// Echoes, and the later lines of a stack trace, are not counted.
    pub lines: u64,
    /// Lines for whose shapes there was no room.
    pub dropped: u64,
    sieve: Sieve,
    blocks: Vec<usize>,
    counted: usize,
    by_id: FxHashMap<u32, usize>,
    by_writer: FxHashMap<(u32, usize), usize>,
}

#[derive(Default)]
struct Recent(VecDeque<(Filter, Rc<RefCell<Census>>)>);

impl Census {
    /// The filter's census, after one more step of counting. Ask again until its progress is 1.
    pub fn step(bundle: &Bundle, filter: &Filter) -> Result<Rc<RefCell<Census>>, String> {
        let cache = bundle.cache::<Recent>();
        let Recent(recent) = &mut *cache.borrow_mut();
        // Screens whose filters take the same lines share one census.
        let has_text = !filter.query.is_empty() || filter.verbatim.is_some();
        let (is_regex, ignores_case) = (filter.is_regex && has_text, filter.ignores_case && has_text);
        let filter = &Filter { is_regex, ignores_case, folds: false, ..filter.clone() };
        let known = recent.iter().position(|(own, _)| own == filter).and_then(|index| recent.remove(index));
        let census = known
            .map_or_else(|| Census::new(bundle, filter).map(RefCell::new).map(Rc::new), |(_, census)| Ok(census))?;
        recent.push_front((filter.clone(), census.clone()));
        recent.truncate(3);
        census.borrow_mut().advance(bundle);
        Ok(census)
    }

    fn new(bundle: &Bundle, filter: &Filter) -> Result<Census, String> {
        let catalog = Catalog::of(bundle);
        let sieve = Sieve::new(bundle, &catalog, filter, true)?;
        let is_wanted =
            |&number: &usize| catalog.blocks[number].is_log && sieve.may_hold(bundle, &catalog.blocks[number]);
        let blocks = (0..catalog.blocks.len()).filter(is_wanted).collect();
        let (patterns, by_id, by_writer) = Default::default();
        let axis = filter.range.or(bundle.cluster.span);
        Ok(Census { catalog, patterns, axis, lines: 0, dropped: 0, sieve, blocks, counted: 0, by_id, by_writer })
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        super::progress(self.counted, self.blocks.len())
    }

    /// Lines that are counted in their patterns, but not by who wrote them.
    pub fn unattributed(&self) -> u64 {
        self.patterns.iter().map(|pattern| pattern.unattributed).sum()
    }

    fn advance(&mut self, bundle: &Bundle) {
        let Census { catalog, patterns, axis, lines, dropped, sieve, blocks, counted, by_id, by_writer } = self;
        let (mut cost, mut buffer) = (0, Vec::new());
        while let Some(block) = blocks.get(*counted).filter(|_| cost < 2 * STEP).map(|&number| &catalog.blocks[number])
        {
            *counted += 1;
            cost += sieve.sift(bundle, block, bundle.store.unpack(&block.index, &mut buffer), |seen| {
                let record = seen.record;
                if record.continues || record.is_framing || record.quoted.is_some() || record.message.is_empty() {
                    return;
                }
                *lines += 1;
                let quarters = if record.level >= Level::Warning { 4 } else { 3 };
                let index = by_id.get(&seen.shape).copied().unwrap_or(patterns.len());
                let cite = Cite { file: block.file, line: seen.number };
                if index == patterns.len() {
                    if index >= MOST_PATTERNS * quarters / 4 {
                        *dropped += 1;
                        return;
                    }
                    by_id.insert(seen.shape, index);
                    patterns.push(Pattern::new(seen.shape, record, (cite, seen.writer)));
                }
                let (pattern, time) = (&mut patterns[index], axis.and(seen.time));
                (pattern.count, pattern.level) = (pattern.count + 1, pattern.level.max(record.level));
                if Span::extends_back(&mut pattern.span, time.map(Span::at)) {
                    pattern.earliest = (cite, seen.writer);
                }
                if let Some((time, axis)) = time.zip(*axis) {
                    pattern.spark[bucket_of(time, axis, SPARK_BUCKETS)] += 1;
                }
                let saying = match by_writer.get(&(seen.shape, seen.writer)) {
                    Some(&known) => known,
                    None if by_writer.len() >= MOST_SAYINGS * quarters / 4 => {
                        pattern.unattributed += 1;
                        return;
                    }
                    None => {
                        by_writer.insert((seen.shape, seen.writer), pattern.sayings.len());
                        pattern.sayings.push(Saying { writer: seen.writer, count: 0, span: None, cite });
                        pattern.sayings.len() - 1
                    }
                };
                let saying = &mut pattern.sayings[saying];
                saying.count += 1;
                if Span::extends_back(&mut saying.span, time.map(Span::at)) {
                    saying.cite = cite;
                }
            });
        }
    }
}

impl Pattern {
    fn new(id: u32, record: &Record, earliest: (Cite, usize)) -> Pattern {
        let (shape, level, spark) = (shape::of(record.message), record.level, [0; SPARK_BUCKETS]);
        Pattern { id, shape, level, count: 0, spark, span: None, earliest, sayings: Vec::new(), unattributed: 0 }
    }

    /// The term that takes its lines.
    pub fn term(&self) -> String {
        super::term(super::Key::Shape, &format!("{:08x}", self.id))
    }
}

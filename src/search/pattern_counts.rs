//! Counts the shapes of messages: who logged each, how often and when. Patterns, node comparison and `compare` use it.

use super::catalog::Catalog;
use super::compiled_filter::CompiledFilter;
use super::histogram::{SPARK_BUCKETS, bucket_of};
use super::pass::Pass;
use super::{Filter, STEP};
use crate::bundle::Bundle;
use crate::cluster::Span;
use crate::log::Level;
use crate::store::Cite;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// Past these, new shapes are dropped, and new writers of a shape go unnamed. A quarter is kept for warnings and errors.
const MOST_PATTERNS: usize = 60_000;
const MOST_WRITER_COUNTS: usize = 600_000;

pub struct Pattern {
    /// What `shape:` takes.
    pub id: u32,
    pub shape: String,
    /// The highest level that it was logged at.
    pub level: Level,
    pub count: u64,
    /// Counts over time, on the axis of [`PatternCounts`].
    pub spark: [u32; SPARK_BUCKETS],
    pub span: Option<Span>,
    /// Its earliest line, and that line's writer.
    pub earliest: (Cite, usize),
    pub writer_counts: Vec<WriterCount>,
    /// Lines counted after the limit on writers was reached. If there are any, `writer_counts` is incomplete.
    pub unattributed: u64,
}

/// How often one writer logged one pattern.
pub struct WriterCount {
    /// An index into the catalog's writers.
    pub writer: usize,
    pub count: u64,
    pub span: Option<Span>,
    /// Its earliest line.
    pub cite: Cite,
}

pub struct PatternCounts {
    pub catalog: Rc<Catalog>,
    pub patterns: Vec<Pattern>,
    pub axis: Option<Span>,
    /// Echoes, and the later lines of a stack trace, are not counted.
    pub lines: u64,
    /// Lines left out because the limit on patterns was reached.
    pub dropped: u64,
    compiled: CompiledFilter,
    blocks: Vec<usize>,
    pass: Pass,
    by_id: FxHashMap<u32, usize>,
    /// By id and writer, the indices of the pattern and of the writer's count in it.
    by_writer: FxHashMap<(u32, usize), (usize, usize)>,
}

#[derive(Default)]
struct Recent(VecDeque<(Filter, Rc<RefCell<PatternCounts>>)>);

impl PatternCounts {
    /// The filter's counts, after one more step of counting. Ask again until its progress is 1.
    pub fn step(bundle: &Bundle, filter: &Filter) -> Result<Rc<RefCell<PatternCounts>>, String> {
        let cache = bundle.cache::<Recent>();
        let Recent(recent) = &mut *cache.borrow_mut();
        // Screens whose filters take the same lines share their counts.
        let has_text = !filter.query.is_empty() || filter.verbatim.is_some();
        let (is_regex, ignores_case) = (filter.is_regex && has_text, filter.ignores_case && has_text);
        let filter = &Filter { is_regex, ignores_case, folds: false, ..filter.clone() };
        let known = recent.iter().position(|(own, _)| own == filter).and_then(|index| recent.remove(index));
        let counts = known.map_or_else(
            || PatternCounts::new(bundle, filter).map(RefCell::new).map(Rc::new),
            |(_, counts)| Ok(counts),
        )?;
        recent.push_front((filter.clone(), counts.clone()));
        recent.truncate(3);
        counts.borrow_mut().advance(bundle);
        Ok(counts)
    }

    fn new(bundle: &Bundle, filter: &Filter) -> Result<PatternCounts, String> {
        let catalog = Catalog::of(bundle);
        let compiled = CompiledFilter::new(bundle, &catalog, filter, true)?;
        let is_wanted =
            |&number: &usize| catalog.blocks[number].is_log && compiled.may_hold(bundle, &catalog.blocks[number]);
        let blocks: Vec<usize> = (0..catalog.blocks.len()).filter(is_wanted).collect();
        let pass = compiled.pass(&catalog, &blocks);
        let (patterns, by_id, by_writer) = Default::default();
        let axis = filter.range.or(bundle.cluster.span);
        Ok(PatternCounts { catalog, patterns, axis, lines: 0, dropped: 0, compiled, blocks, pass, by_id, by_writer })
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        super::progress(self.pass.used(), self.blocks.len())
    }

    /// Lines that are counted in their patterns, but not by who wrote them.
    pub fn unattributed(&self) -> u64 {
        self.patterns.iter().map(|pattern| pattern.unattributed).sum()
    }

    fn advance(&mut self, bundle: &Bundle) {
        let PatternCounts { catalog, patterns, axis, lines, dropped, compiled, blocks, pass, by_id, by_writer } = self;
        pass.step(bundle, 2 * STEP, |position, found| {
            let block = &catalog.blocks[blocks[position]];
            compiled.each_match(bundle, block, &found.sifted, |matched| {
                let (id, level) = (matched.line.shape, matched.line.level);
                *lines += 1;
                let quarters = if level >= Level::Warning { 4 } else { 3 };
                let known = by_writer.get(&(id, matched.writer)).copied();
                let index = known.map(|(index, _)| index).or_else(|| by_id.get(&id).copied()).unwrap_or(patterns.len());
                let cite = block.file.cite(matched.number);
                if index == patterns.len() {
                    if index >= MOST_PATTERNS * quarters / 4 {
                        *dropped += 1;
                        return;
                    }
                    by_id.insert(id, index);
                    let shape = crate::text::display(found.sifted.shapes.get(&id).map_or(&[], String::as_bytes));
                    patterns.push(Pattern::new(id, shape, level, (cite, matched.writer)));
                }
                let (pattern, time) = (&mut patterns[index], axis.and(matched.time));
                (pattern.count, pattern.level) = (pattern.count + 1, pattern.level.max(level));
                if Span::extends_back(&mut pattern.span, time.map(Span::at)) {
                    pattern.earliest = (cite, matched.writer);
                }
                if let Some((time, axis)) = time.zip(*axis) {
                    pattern.spark[bucket_of(time, axis, SPARK_BUCKETS)] += 1;
                }
                let own = match known {
                    Some((_, own)) => own,
                    None if by_writer.len() >= MOST_WRITER_COUNTS * quarters / 4 => {
                        pattern.unattributed += 1;
                        return;
                    }
                    None => {
                        by_writer.insert((id, matched.writer), (index, pattern.writer_counts.len()));
                        pattern.writer_counts.push(WriterCount { writer: matched.writer, count: 0, span: None, cite });
                        pattern.writer_counts.len() - 1
                    }
                };
                let own = &mut pattern.writer_counts[own];
                own.count += 1;
                if Span::extends_back(&mut own.span, time.map(Span::at)) {
                    own.cite = cite;
                }
            });
        });
    }
}

impl Pattern {
    fn new(id: u32, shape: String, level: Level, earliest: (Cite, usize)) -> Pattern {
        let spark = [0; SPARK_BUCKETS];
        Pattern { id, shape, level, count: 0, spark, span: None, earliest, writer_counts: Vec::new(), unattributed: 0 }
    }

    /// The term that takes its lines.
    pub fn term(&self) -> String {
        super::term(super::Key::Shape, &format!("{:08x}", self.id))
    }
}

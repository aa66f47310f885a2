//! A filter resolved against one bundle: which blocks can hold its lines, and which lines of a block pass.

use super::catalog::{Block, Catalog, Writer};
use super::filter::{Filter, Key, Term};
use super::pass::Pass;
use super::sieve::{BlockHead, Sieve, Sifted, SiftedLine};
use super::task::{Reader, Work};
use crate::bundle::Bundle;
use crate::cluster::Span;
use crate::log::Level;
use crate::text;
use crate::time::{DAY, Time, Zone, stamp};
use std::rc::Rc;

pub struct CompiledFilter {
    pub sieve: Rc<Sieve>,
    /// For each of the catalog's writers, whether it is wanted.
    pub writers: Vec<bool>,
    paths: Vec<Term>,
    pub range: Option<Span>,
    work: Work,
}

/// A line that passed.
pub struct MatchedLine<'a> {
    pub number: u32,
    pub time: Option<Time>,
    pub writer: usize,
    pub line: &'a SiftedLine,
}

impl CompiledFilter {
    /// Fails with a message for the user.
    pub fn new(
        bundle: &Bundle,
        catalog: &Catalog,
        filter: &Filter,
        is_for_patterns: bool,
    ) -> Result<CompiledFilter, String> {
        let (terms, _) = filter.parts();
        let mut compiled = CompiledFilter {
            sieve: Rc::new(Sieve::new(filter, is_for_patterns)?),
            writers: choose_writers(bundle, catalog, &terms)?,
            paths: Vec::new(),
            range: filter.range,
            work: if is_for_patterns { Work::Patterns } else { Work::Lines }(filter.clone()),
        };
        if let Some(node) = &filter.node {
            let writers = compiled.writers.iter_mut().zip(&catalog.writers);
            writers.for_each(|(is_wanted, writer)| {
                *is_wanted &= writer.node.is_some_and(|own| bundle.cluster.nodes[own].label == *node)
            });
        }
        for term in terms {
            match term.key {
                Some(Key::Path) => compiled.paths.push(term),
                Some(Key::After | Key::Before) => compiled.limit_time(bundle, &term)?,
                _ => {}
            }
        }
        Ok(compiled)
    }

    fn limit_time(&mut self, bundle: &Bundle, term: &Term) -> Result<(), String> {
        let has_own_zone = stamp::iso(term.value.as_bytes()).is_some_and(|(stamp, _)| stamp.has_zone());
        let zone = if has_own_zone { Zone::default() } else { bundle.cluster.shown_in };
        let shown = bundle.cluster.span.map(|span| Span { from: zone.reading(span.from), to: zone.reading(span.to) });
        let time = read_time(&term.value, shown).map(|time| time - zone.0).ok_or_else(|| {
            format!("after: and before: take a {} time, such as 06:33:30 or 2020-07-06T06:33.", zone.name())
        })?;
        let range = self.range.get_or_insert(Span { from: Time(0), to: Time(i64::MAX / 2) });
        if (term.key == Some(Key::After)) != term.is_negated {
            range.from = range.from.max(time);
        } else {
            range.to = range.to.min(time);
        }
        Ok(())
    }

    /// Whether any of the block's lines can pass. Files that are no logs are taken only to find text.
    pub fn may_hold(&self, bundle: &Bundle, block: &Block) -> bool {
        let (path, sieve, lowest) = (&bundle.store.file(block.file).path, &self.sieve, *self.sieve.levels.start());
        let mut wanted_paths = self.paths.iter().filter(|term| !term.is_negated).peekable();
        let is_severe = |tick: &crate::scan::Tick| tick.errors > 0 || (tick.warnings > 0 && lowest == Level::Warning);
        (block.is_log || (sieve.matcher.is_some() && lowest <= Level::Info && sieve.shown_shapes.is_empty()))
            && block.writers.iter().any(|&writer| self.writers[writer])
            && self.range.is_none_or(|range| block.span.is_some_and(|span| span.overlaps(range)))
            && (wanted_paths.peek().is_none() || wanted_paths.any(|term| path.contains(&term.value)))
            && !self.paths.iter().any(|term| term.is_negated && path.contains(&term.value))
            && (lowest < Level::Warning
                || block
                    .index
                    .streams
                    .iter()
                    .any(|stream| stream.ticks.is_empty() || stream.ticks.iter().any(is_severe)))
    }

    /// Whether every line of a candidate block passes, so that the index alone can count them.
    pub fn takes_whole(&self, block: &Block) -> bool {
        let is_within = |range: Span| block.span.is_some_and(|span| span.join(range) == range);
        !self.sieve.is_sparse()
            && block.writers.iter().all(|&writer| self.writers[writer])
            && self.range.is_none_or(is_within)
    }

    /// A pass that sifts these of the catalog's blocks.
    pub fn pass(&self, catalog: &Catalog, blocks: &[usize]) -> Pass {
        let blocks = blocks.iter().map(|&number| &catalog.blocks[number]);
        let blocks = blocks.map(|block| (block.index.clone(), block.is_log)).collect();
        Pass::new(self.work.clone(), Reader::Lines(self.sieve.clone()), blocks)
    }

    /// Sifts one block, outside a pass.
    pub fn sift(&self, bundle: &Bundle, block: &Block) -> Sifted {
        let head = BlockHead::of(&block.index, block.is_log);
        self.sieve.sift(&head, bundle.store.unpack(&block.index, &mut Vec::new())).0
    }

    /// Dates the sifted lines of a block, and calls `each` with those that pass, in order.
    pub fn each_match(&self, bundle: &Bundle, block: &Block, sifted: &Sifted, mut each: impl FnMut(MatchedLine)) {
        let streams = block.index.streams.iter().filter(|_| !sifted.lines.is_empty());
        let daters: Vec<_> = streams.map(|stream| bundle.cluster.dater(block.file, &stream.host)).collect();
        for line in &sifted.lines {
            let (number, stream) = (block.index.first_line.saturating_add(line.nth), usize::from(line.stream));
            let (writer, own) =
                (block.writers[stream], line.stamp.and_then(|own| daters.get(stream)?.date(own, number)));
            let time = block.span.map(|span| own.unwrap_or(span.from).clamp(span.from, span.to));
            let is_within = |range: Span| time.is_some_and(|time| range.overlaps(Span::at(time)));
            if self.writers[writer] && self.range.is_none_or(is_within) {
                each(MatchedLine { number, time, writer, line });
            }
        }
    }
}

/// A whole time, or a time of day on the last day of `span` that has it.
pub fn read_time(text: &str, span: Option<Span>) -> Option<Time> {
    let whole =
        |text: &str| ["", ":00", "T00:00:00"].iter().find_map(|rest| Time::parse(&format!("{}{rest}", text.trim())));
    whole(text).or_else(|| {
        let span = span?;
        let time = whole(&format!("{}T{:0>5}", span.to.date(), text.trim()))?;
        Some(if time > span.to && time - DAY >= span.from { time - DAY } else { time })
    })
}

/// The names by which a term can mean a writer.
pub fn names<'a>(bundle: &'a Bundle, writer: &'a Writer, key: Key) -> Vec<&'a str> {
    let names = match (key, writer.node.map(|node| &bundle.cluster.nodes[node])) {
        (Key::Node, Some(node)) => {
            [&node.label, &node.name, &node.role].into_iter().chain(&node.addresses).chain(&node.other_names).collect()
        }
        (Key::Namespace, _) => vec![&writer.namespace],
        (Key::Pod, _) => vec![&writer.pod, &writer.workload],
        (Key::Container, _) if writer.is_container => vec![&writer.program],
        (Key::Unit, _) if !writer.is_container => vec![&writer.program],
        _ => Vec::new(),
    };
    names.into_iter().map(String::as_str).filter(|name| !name.is_empty()).collect()
}

/// Terms with one key add up, and different keys narrow each other. Units add to pods, since no line is from both.
fn choose_writers(bundle: &Bundle, catalog: &Catalog, terms: &[Term]) -> Result<Vec<bool>, String> {
    const KEYS: [Key; 5] = [Key::Node, Key::Namespace, Key::Pod, Key::Container, Key::Unit];
    let mut wanted: [Option<Vec<bool>>; 5] = Default::default();
    let mut refused = vec![false; catalog.writers.len()];
    for (term, key) in terms.iter().filter_map(|term| Some((term, term.key.filter(|key| KEYS.contains(key))?))) {
        let value = term.value.trim_end_matches(".service");
        let meant = |fits: &dyn Fn(&&str) -> bool| {
            let meant: Vec<bool> =
                catalog.writers.iter().map(|writer| names(bundle, writer, key).iter().any(fits)).collect();
            meant.contains(&true).then_some(meant)
        };
        // A whole name means that one alone: master-1 is not master-10, even if it left no logs.
        let is_node = key == Key::Node && bundle.cluster.nodes.all.iter().any(|node| node.label == value);
        match meant(&|name| *name == value).or_else(|| meant(&|name| !is_node && name.contains(value))) {
            Some(meant) => {
                let marks = if term.is_negated {
                    &mut refused
                } else {
                    wanted[key as usize].get_or_insert_with(|| vec![false; meant.len()])
                };
                marks.iter_mut().zip(meant).for_each(|(mark, is_meant)| *mark |= is_meant);
            }
            None if term.is_negated => {}
            None => return Err(format!("This bundle has no logs for {}.", text::one_line(&super::term(key, value)))),
        }
    }
    let [node, namespace, pod, container, unit] = &wanted;
    let is_chosen = |writer: usize| {
        let allows = |marks: &Option<Vec<bool>>| marks.as_ref().is_none_or(|marks| marks[writer]);
        let pods = [namespace, pod, container];
        let by_pod = pods.into_iter().all(allows) && (unit.is_none() || pods.iter().any(|marks| marks.is_some()));
        allows(node) && !refused[writer] && (by_pod || (unit.is_some() && allows(unit)))
    };
    Ok((0..catalog.writers.len()).map(is_chosen).collect())
}

//! The part of a filter that needs only a block's text, so that any worker can apply it.

use super::filter::{Filter, Key, Term};
use super::{Matcher, PARSING_COST};
use crate::log::{self, Carry, Level, Parser, Record, shape};
use crate::scan::BlockIndex;
use crate::text;
use crate::time::{SECOND, Stamp};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};

pub struct Sieve {
    pub matcher: Option<Matcher>,
    excluded: Vec<Matcher>,
    pub levels: RangeInclusive<Level>,
    pub shown_shapes: Vec<u32>,
    hidden_shapes: Vec<u32>,
    wants_shapes: bool,
    /// Only the first lines of entries pass, and the texts of their shapes are kept.
    is_for_patterns: bool,
}

/// What a worker needs of a block's index.
#[derive(Serialize, Deserialize)]
pub struct BlockHead {
    pub length: u32,
    lines: u32,
    is_log: bool,
    carry: Carry,
    /// The host and the program of each.
    streams: Vec<(String, String)>,
}

/// The lines of a block that pass, in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Sifted {
    pub lines: Vec<SiftedLine>,
    /// For patterns, the text of each shape.
    pub shapes: FxHashMap<u32, String>,
}

#[derive(Serialize, Deserialize)]
pub struct SiftedLine {
    /// Its index in the block.
    pub nth: u32,
    pub stream: u16,
    /// The lines of a stack trace take the stamp and the shape of its first, so that they stay together.
    pub stamp: Option<Stamp>,
    /// Known if shapes were asked for.
    pub shape: u32,
    pub level: Level,
    pub part: LinePart,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LinePart {
    First,
    Later,
    /// An echo, or a journal's framing.
    Aside,
}

impl BlockHead {
    pub fn of(index: &BlockIndex, is_log: bool) -> BlockHead {
        let streams = index.streams.iter().map(|own| (own.host.clone(), own.program.clone())).collect();
        BlockHead { length: index.length, lines: index.lines, is_log, carry: index.carry.clone(), streams }
    }
}

impl Sieve {
    /// Fails with a message for the user.
    pub fn new(filter: &Filter, is_for_patterns: bool) -> Result<Sieve, String> {
        let (terms, text) = filter.parts();
        let matcher = |text: &str| Matcher::new(text, filter.is_regex, filter.ignores_case);
        let mut sieve = Sieve {
            matcher: (!text.is_empty()).then(|| matcher(&text)).transpose()?,
            excluded: Vec::new(),
            levels: Level::Debug..=Level::Fatal,
            shown_shapes: Vec::new(),
            hidden_shapes: Vec::new(),
            wants_shapes: is_for_patterns || filter.folds,
            is_for_patterns,
        };
        for term in terms {
            match term.key {
                None => sieve.excluded.push(matcher(&term.value)?),
                Some(Key::Level) => sieve.limit_level(&term)?,
                Some(Key::Shape) => {
                    let id = u32::from_str_radix(&term.value, 16).map_err(|_| "shape: takes the id of a pattern.")?;
                    if term.is_negated { &mut sieve.hidden_shapes } else { &mut sieve.shown_shapes }.push(id);
                    sieve.wants_shapes = true;
                }
                Some(_) => {}
            }
        }
        Ok(sieve)
    }

    fn limit_level(&mut self, term: &Term) -> Result<(), String> {
        const LEVELS: [Level; 5] = [Level::Debug, Level::Info, Level::Warning, Level::Error, Level::Fatal];
        let level = Level::named(term.value.as_bytes()).ok_or("level: takes debug, info, warning, error or fatal.")?;
        let (lowest, highest) = self.levels.clone().into_inner();
        self.levels = match (term.is_negated, level) {
            (false, _) => level..=highest,
            (true, Level::Debug | Level::Info) => LEVELS[level as usize + 1]..=highest,
            (true, _) => lowest..=LEVELS[level as usize - 1],
        };
        Ok(())
    }

    /// Whether passing depends on a line's content, so that the index alone cannot locate the lines that do.
    pub fn is_sparse(&self) -> bool {
        self.matcher.is_some()
            || self.levels != (Level::Debug..=Level::Fatal)
            || !(self.excluded.is_empty() && self.shown_shapes.is_empty() && self.hidden_shapes.is_empty())
    }

    /// Gives what passes, and what finding it cost.
    pub fn sift(&self, head: &BlockHead, text: &[u8]) -> (Sifted, u64) {
        let (hits, size) = (self.matcher.as_ref().map(|matcher| matcher.lines(text)), text.len() as u64);
        let entries = vec![None; head.streams.len().max(1)];
        let mut sifting = Sifting { sieve: self, head, stream: 0, entries, shape: Vec::new(), done: Sifted::default() };
        // A hit with a time of its own can be read without the lines above it.
        let read_alone = |(nth, bytes): &(u32, Range<usize>)| {
            let line = &text[bytes.clone()];
            let record = if head.is_log { Parser::new(&head.carry).parse(line, line) } else { Record::default() };
            (!head.is_log || (record.is_timed && !record.continues && !record.is_framing))
                .then_some((*nth, line, record))
        };
        if let Some(lines) = hits.as_ref().and_then(|hits| hits.iter().map(read_alone).collect::<Option<Vec<_>>>()) {
            lines.iter().for_each(|(nth, line, record)| sifting.take(*nth, line, record, true));
            let parsed: u64 = lines.iter().map(|(_, line, _)| line.len() as u64).sum();
            return (sifting.done, size + PARSING_COST * parsed);
        }
        let (mut buffer, mut parser) = (Vec::new(), Parser::new(&head.carry));
        let mut hits = hits.map(|hits| hits.into_iter().map(|(nth, _)| nth).peekable());
        for (nth, (_, line, record)) in (0..head.lines).zip(log::records(log::plain(text, &mut buffer), &mut parser)) {
            sifting.take(nth, line, &record, hits.as_mut().is_none_or(|hits| hits.next_if_eq(&nth).is_some()));
        }
        (sifting.done, size * PARSING_COST * if self.wants_shapes { 2 } else { 1 })
    }
}

struct Sifting<'a> {
    sieve: &'a Sieve,
    head: &'a BlockHead,
    stream: usize,
    /// The stamp and the shape of each stream's latest entry.
    entries: Vec<Option<(Option<Stamp>, u32)>>,
    shape: Vec<u8>,
    done: Sifted,
}

impl Sifting<'_> {
    fn take(&mut self, nth: u32, line: &[u8], record: &Record, is_hit: bool) {
        let Sifting { sieve, head, stream, entries, done, .. } = self;
        let part = match record {
            _ if record.quoted.is_some() || record.is_framing => LinePart::Aside,
            _ if record.continues => LinePart::Later,
            _ => LinePart::First,
        };
        if sieve.is_for_patterns && (part != LinePart::First || record.message.is_empty()) {
            return;
        }
        let is_own = |(host, program): &(String, String)| record.is_from(host.as_bytes(), program.as_bytes());
        if !head.streams.get(*stream).is_some_and(is_own) {
            *stream = head.streams.iter().position(is_own).unwrap_or(*stream);
        }
        let is_near = |(first, _): &(Option<Stamp>, u32)| {
            first.zip(record.stamp).is_none_or(|(first, own)| (0..SECOND).contains(&own.since(first)))
        };
        let (stamp, shape) = entries[*stream].filter(|entry| record.continues && is_near(entry)).unwrap_or_else(|| {
            (record.stamp, if sieve.wants_shapes { shape::id(record.message, &mut self.shape) } else { 0 })
        });
        entries[*stream] = Some((stamp, shape));
        let passes = is_hit
            && sieve.levels.contains(&record.level)
            && (sieve.shown_shapes.is_empty() || sieve.shown_shapes.contains(&shape))
            && !sieve.hidden_shapes.contains(&shape)
            && !sieve.excluded.iter().any(|word| word.is_in(line));
        if passes {
            done.lines.push(SiftedLine { nth, stream: *stream as u16, stamp, shape, level: record.level, part });
        }
        if passes && sieve.is_for_patterns {
            done.shapes.entry(shape).or_insert_with(|| text::decode(&self.shape).into_owned());
        }
    }
}

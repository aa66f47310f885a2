//! A window of lines from many files, in the order of time. Only the blocks that reach into the window are read.

use super::Filter;
use super::selection::{Entry, NEVER, Part, Selection};
use crate::bundle::Bundle;
use crate::bundle::lines::{LONGEST_READ, Line, pick_lines, read_lines};
use crate::cluster::Span;
use crate::store::{Cite, FileId, Spot};
use crate::time::Time;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Anchor {
    /// How far down the whole list, from 0 to 1.
    Share(f64),
    Time(Time),
    Line(Spot),
    Row(Place),
    ErrorAfter(Place),
    ErrorBefore(Place),
}

/// Where a line sorts. It means nothing outside the loaded bundle, and so is never part of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    time: Time,
    file: FileId,
    line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub rows: Vec<LogRow>,
    /// The first row that is not before the anchor, if the window reaches it.
    pub anchored: Option<usize>,
    /// How far down the whole list the first row is, from 0 to 1.
    pub share: f64,
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogRow {
    pub place: Place,
    pub path: String,
    pub line: Line,
    pub repeats: u16,
    /// Where the text that was searched for is.
    pub hits: Vec<Range<usize>>,
}

impl Log {
    /// The rows that follow the one which `anchor` names, for reading all pages in turn.
    pub fn after(mut self, anchor: &Anchor) -> Vec<LogRow> {
        self.rows.retain(|row| !matches!(anchor, Anchor::Row(last) if row.place <= *last));
        self.rows
    }
}

impl LogRow {
    /// What grep prints before a line.
    pub fn grep_prefix(&self) -> String {
        format!("{}:{}:", crate::text::inert(&self.path), self.line.number)
    }
}

impl Place {
    pub fn time(self) -> Option<Time> {
        (self.time != NEVER).then_some(self.time)
    }

    /// What tells it from the other rows of a list.
    pub fn key(self) -> String {
        format!("{}-{}", self.file.0, self.line)
    }

    fn at(time: Time) -> Place {
        Place { time, ..Place::default() }
    }

    /// Reverses the order of places. Doing it twice gives the place back.
    fn mirrored(self) -> Place {
        Place { time: Time(!self.time.0), file: FileId(!self.file.0), line: !self.line }
    }

    fn next(self) -> Place {
        Place { line: self.line.saturating_add(1), ..self }
    }
}

/// `count` matching lines, starting `skip` rows from the anchor and cut at `longest`. The `marked` line is never folded.
pub fn merged_lines(
    bundle: &Bundle,
    filter: &Filter,
    anchor: &Anchor,
    skip: i64,
    count: usize,
    marked: Option<&Spot>,
    longest: usize,
) -> Result<Log, String> {
    Selection::with(bundle, filter, |selection| {
        let is_sparse = selection.compiled.sieve.is_sparse();
        if is_sparse {
            selection.advance(bundle);
        }
        let marked = marked.and_then(|spot| Some(bundle.store.find(&spot.path)?.cite(spot.line)));
        let mut merge = Merge { bundle, selection, marked };
        let Some(anchor) = merge.resolve(anchor) else { return Log::default() };
        let window = merge.window(anchor, skip, count);
        Log {
            anchored: window.iter().position(|(place, _)| *place >= anchor),
            share: window.first().map_or(0.0, |(first, _)| merge.share_of(*first)),
            rows: merge.rows(&window, longest),
            is_partial: is_sparse && selection.progress() < 1.0,
        }
    })
}

struct Merge<'a> {
    bundle: &'a Bundle,
    selection: &'a mut Selection,
    marked: Option<Cite>,
}

#[derive(Clone, Copy)]
struct Walk {
    /// Forwards it is included, and backwards it is not.
    from: Place,
    is_backward: bool,
    wants_errors: bool,
}

impl Merge<'_> {
    fn resolve(&mut self, anchor: &Anchor) -> Option<Place> {
        let mut error =
            |from, is_backward| Some(self.walk(Walk { from, is_backward, wants_errors: true }, 1).first()?.0);
        match anchor {
            Anchor::ErrorAfter(place) => error(place.next(), false),
            Anchor::ErrorBefore(place) => error(*place, true),
            Anchor::Share(share) => Some(self.place_at(*share)),
            Anchor::Time(time) => Some(Place::at(*time)),
            Anchor::Row(place) => Some(*place),
            Anchor::Line(spot) => Some(self.place_of(spot).unwrap_or_default()),
        }
    }

    fn place_of(&mut self, spot: &Spot) -> Option<Place> {
        let (file, catalog) = (self.bundle.store.find(&spot.path)?, self.selection.catalog.clone());
        let holds = |block: &super::catalog::Block| {
            block.file == file.id && spot.line.wrapping_sub(block.index.first_line) < block.index.lines
        };
        let entries = self.selection.entries(self.bundle, catalog.blocks.iter().position(holds)?);
        let own = entries.iter().find(|entry| entry.line == spot.line).map(|entry| entry.time);
        let time = own.or_else(|| read_lines(self.bundle, file, spot.line..spot.line + 1, 0).first()?.time);
        Some(Place { time: time.unwrap_or(NEVER), file: file.id, line: spot.line })
    }

    /// The rows from `skip` after the anchor. At either end the window slides, so that it is never empty.
    fn window(&mut self, anchor: Place, skip: i64, count: usize) -> Vec<(Place, Entry)> {
        let walk = Walk { from: anchor, is_backward: false, wants_errors: false };
        let mut rows = self.walk(Walk { is_backward: true, ..walk }, (-skip).max(0) as usize);
        rows.reverse();
        rows.extend(self.walk(walk, (count + skip.max(0) as usize).saturating_sub(rows.len())));
        let least = count.min(3);
        rows.drain(..(skip.max(0) as usize).min(rows.len().saturating_sub(least)));
        if rows.len() < least {
            let from = rows.first().map_or(anchor, |(first, _)| *first);
            let earlier = self.walk(Walk { from, is_backward: true, ..walk }, least - rows.len());
            rows.splice(..0, earlier.into_iter().rev());
        }
        rows.truncate(count);
        rows
    }

    /// The next `count` rows, nearest first.
    fn walk(&mut self, walk: Walk, count: usize) -> Vec<(Place, Entry)> {
        if count == 0 {
            return Vec::new();
        }
        let nearer = |left: &Place, right: &Place| if walk.is_backward { right.cmp(left) } else { left.cmp(right) };
        // A heap gives the greatest first, and only the nearest few of many parts are wanted.
        let turned = |place: Place| if walk.is_backward { place } else { place.mirrored() };
        let ranked = |part: &Part| Some((turned(self.nearest(part, walk)?), part.block));
        let mut parts: BinaryHeap<_> = self.selection.parts.iter().filter_map(ranked).collect();
        let mut rows: Vec<(Place, Entry)> = Vec::new();
        while let Some((nearest, block)) = parts.pop().map(|(place, block)| (turned(place), block)) {
            if rows.get(count - 1).is_some_and(|(last, _)| nearer(last, &nearest).is_lt()) {
                break;
            }
            let (file, entries) =
                (self.selection.catalog.blocks[block].file, self.selection.entries(self.bundle, block));
            let row = |entry: &Entry| (Place { time: entry.time, file, line: entry.line }, *entry);
            let is_shown = |entry: &&Entry| {
                (!entry.is_folded || self.marked == Some(file.cite(entry.line)))
                    && (entry.is_error || !walk.wants_errors)
            };
            let (before, after) = entries.split_at(entries.partition_point(|entry| row(entry).0 < walk.from));
            if walk.is_backward {
                rows.extend(before.iter().rev().filter(is_shown).take(count).map(row));
            } else {
                rows.extend(after.iter().filter(is_shown).take(count).map(row));
            }
            rows.sort_by(|left, right| nearer(&left.0, &right.0));
            rows.truncate(count);
        }
        rows
    }

    /// A bound on how near the part's next line can be, taken from the index so that the block need not be read.
    fn nearest(&self, part: &Part, walk: Walk) -> Option<Place> {
        let (block, from) = (&self.selection.catalog.blocks[part.block], walk.from.time);
        let first = Place { time: part.span.from, file: block.file, line: block.index.first_line };
        let last = Place { time: part.span.to, file: block.file, line: first.line.saturating_add(block.index.lines) };
        if (if walk.is_backward { first >= walk.from } else { last < walk.from })
            || (walk.wants_errors && !block.index.may_hold_errors())
        {
            return None;
        }
        let edge = if walk.is_backward { last } else { first };
        if !part.span.overlaps(Span::at(from)) || from == NEVER || self.selection.is_read(part.block) {
            return Some(edge);
        }
        let mut time = if walk.is_backward { part.span.from } else { part.span.to };
        block.each_tick(
            self.bundle,
            |writer| self.selection.compiled.writers[writer],
            |_, start, _| {
                let end = start + block.tick_length();
                match walk.is_backward {
                    true if start <= from => time = time.max(end),
                    false if end > from => time = time.min(start),
                    _ => {}
                }
            },
        );
        Some(Place { time, ..edge })
    }

    /// The span of the timed lines, the parts without a time, and the share of the scroll bar that the timed lines get.
    fn extent(&self) -> (Span, &[Part], f64) {
        let parts = &self.selection.parts;
        let (timed, untimed) = parts.split_at(parts.partition_point(|part| part.span.from != NEVER));
        let span = timed.iter().map(|part| part.span).reduce(Span::join).unwrap_or(Span::at(Time(0)));
        let shown = self.selection.axis.filter(|axis| axis.overlaps(span));
        let span = shown.map_or(span, |axis| Span { from: span.from.max(axis.from), to: span.to.min(axis.to) });
        let weight = timed.len() as f64 / parts.len().max(1) as f64;
        (span, untimed, if timed.is_empty() { 0.0 } else { weight.max(0.5) })
    }

    fn place_at(&self, share: f64) -> Place {
        let (span, untimed, weight) = self.extent();
        match untimed.get(((share - weight) / (1.0 - weight) * untimed.len() as f64) as usize) {
            _ if share <= 0.0 => Place::default(),
            _ if share < weight => Place::at(span.from + (span.length() as f64 * share / weight) as i64),
            Some(part) => {
                let block = &self.selection.catalog.blocks[part.block];
                Place { time: NEVER, file: block.file, line: block.index.first_line }
            }
            None => Place { time: NEVER, file: FileId(u32::MAX), line: 0 },
        }
    }

    fn share_of(&self, place: Place) -> f64 {
        let (span, untimed, weight) = self.extent();
        if place.time != NEVER {
            return weight * ((place.time - span.from) as f64 / span.length().max(1) as f64).clamp(0.0, 1.0);
        }
        let is_earlier = |part: &Part| {
            let block = &self.selection.catalog.blocks[part.block];
            (block.file, block.index.first_line.saturating_add(block.index.lines)) <= (place.file, place.line)
        };
        weight + (1.0 - weight) * untimed.partition_point(is_earlier) as f64 / untimed.len().max(1) as f64
    }

    /// Reads each block once, however many of the rows it holds.
    fn rows(&self, window: &[(Place, Entry)], longest: usize) -> Vec<LogRow> {
        let mut cites: Vec<Cite> = window.iter().map(|(place, _)| place.file.cite(place.line)).collect();
        cites.sort_unstable();
        let mut lines = BTreeMap::new();
        for run in cites.chunk_by(|left, right| left.file == right.file && right.line - left.line < 2000) {
            let (file, numbers) =
                (self.bundle.store.file(run[0].file), run[0].line..run[run.len() - 1].line.saturating_add(1));
            let read =
                pick_lines(self.bundle, file, numbers, |line| run.binary_search(&file.cite(line)).is_ok(), longest);
            lines.extend(read.into_iter().map(|line| (file.cite(line.number), line)));
        }
        let row = |(place, entry): &(Place, Entry)| {
            let (mut line, matcher) =
                (lines.remove(&place.file.cite(place.line))?, &self.selection.compiled.sieve.matcher);
            // The match may lie past the cut.
            if longest > 1
                && longest < LONGEST_READ
                && matcher.as_ref().is_some_and(|matcher| !matcher.is_in(line.text.as_bytes()))
            {
                let numbers = place.line..place.line.saturating_add(1);
                line = read_lines(self.bundle, self.bundle.store.file(place.file), numbers, LONGEST_READ).pop()?;
            }
            let hits = matcher.as_ref().map(|matcher| matcher.places(&line.text)).unwrap_or_default();
            Some(LogRow {
                place: *place,
                path: self.bundle.store.file(place.file).path.clone(),
                line,
                repeats: entry.repeats,
                hits,
            })
        };
        window.iter().filter_map(row).collect()
    }
}

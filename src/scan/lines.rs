//! Summarises a block of log lines: density over time, rule hits and notable lines. Nothing is allocated per line.

use super::{BlockSummary, Mark, Marks, Note, NoteKind, Piece, Series, Stream, Tick};
use crate::log::{self, Carry, Level, Parser, Record, dial, journal, quote};
use crate::rules::{self, RuleSet, Subject, Target, fact::Fact};
use crate::text;
use crate::time::{MINUTE, SECOND, Stamp};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::BuildHasher;

const MOST_TICKS: usize = 256;
const MOST_STREAMS: usize = 512;
const MOST_SUBJECTS_PER_TARGET: usize = 128;
/// In a large cluster's journal, hundreds of hosts write of one subject.
const MOST_SERIES_PER_TARGET: usize = 512;
const MOST_NOTES: usize = 64;

#[derive(Default)]
pub struct Buffers {
    plain: Vec<u8>,
    plain_lead: Vec<u8>,
    triggers: Vec<(usize, u32)>,
    scratch: rules::Scratch,
}

pub fn scan(rules: &RuleSet, piece: &Piece, bytes: &[u8], buffers: &mut Buffers, block: &mut BlockSummary) {
    let empty = Carry::default();
    let mut parser = Parser::new(&empty);
    let mut tally = Tally::default();
    for (_, _, record) in
        log::records(log::plain(&bytes[piece.lead..piece.start], &mut buffers.plain_lead), &mut parser)
    {
        tally.watch_clock(&record, None);
    }
    block.index.carry = parser.carry();
    let text = log::plain(&bytes[piece.start..piece.end], &mut buffers.plain);
    rules.find_triggers(text, &mut buffers.triggers);
    let mut triggers = &buffers.triggers[..];
    for ((offset, line, record), number) in log::records(text, &mut parser).zip(piece.first_line..=u32::MAX) {
        block.index.entries += u32::from(record.is_timed);
        tally.count(&record, number);
        tally.notice(line, &record, number);
        let in_line = triggers.iter().take_while(|(position, _)| *position <= offset + line.len()).count();
        if in_line > 0 {
            let program = if record.program.is_empty() { piece.program.as_bytes() } else { record.program };
            // A quotation's real author is unknown.
            let program = if record.quoted.is_some() { &[] } else { program };
            let mut dialled = None;
            rules.match_line(line, program, &triggers[..in_line], &mut buffers.scratch, |target, subject, position| {
                let dial = dialled.get_or_insert_with(|| dial::parse(line));
                tally.hit(target, subject, dial.as_ref(), Hit { line, number, position, record: &record });
            });
            triggers = &triggers[in_line..];
        }
    }
    tally.series.iter_mut().zip(&tally.marks).for_each(|(series, marks)| series.marks = Marks::of(marks));
    block.index.last_stamp = parser.carry().stamp;
    block.index.tick_seconds = coarsen(&mut tally.streams);
    (block.index.streams, block.findings.banner_end) = (tally.streams, tally.banner_end);
    (block.findings.series, block.findings.notes, block.findings.anchor) = (tally.series, tally.notes, tally.anchor);
}

#[derive(Default)]
struct Tally<'a> {
    streams: Vec<Stream>,
    stream_names: Vec<(&'a [u8], &'a [u8])>,
    current_stream: usize,
    series: Vec<Series>,
    /// For each of the series.
    marks: Vec<Vec<Mark>>,
    series_by_hash: FxHashMap<u64, usize>,
    /// How many series each target has, and the hashes of their subjects.
    per_target: FxHashMap<Target, (usize, FxHashSet<u64>)>,
    notes: Vec<Note>,
    anchor: Option<Stamp>,
    banner_end: Option<Stamp>,
    /// The last stamp of each host, most recent host last.
    clocks: Vec<(&'a [u8], Stamp)>,
}

struct Hit<'a> {
    line: &'a [u8],
    number: u32,
    position: usize,
    record: &'a Record<'a>,
}

impl<'a> Tally<'a> {
    fn count(&mut self, record: &Record<'a>, line: u32) {
        if record.is_framing && !record.is_timed {
            return;
        }
        let is_own = |(host, program): &(&[u8], &[u8])| record.is_from(host, program);
        if !self.stream_names.get(self.current_stream).is_some_and(is_own) {
            let known = self.stream_names.iter().position(is_own);
            self.current_stream = known.unwrap_or(self.streams.len().min(MOST_STREAMS));
        }
        if self.current_stream == self.streams.len() {
            self.stream_names.push((record.host, record.program));
            let (host, program) = (text::display(record.host), text::display(record.program));
            self.streams.push(Stream { host, program, first_line: line, ..Stream::default() });
        }
        let stream = &mut self.streams[self.current_stream];
        (stream.first_stamp, stream.last_stamp, stream.last_line) =
            (stream.first_stamp.or(record.stamp), record.stamp, line);
        let Some(stamp) = record.stamp.map(|stamp| stamp.floor(SECOND)) else { return };
        let (warnings, errors) = (u16::from(record.level == Level::Warning), u16::from(record.level >= Level::Error));
        let tick = Tick { stamp, lines: 1, warnings, errors };
        match stream.ticks.last_mut() {
            Some(last) if last.stamp == stamp => add(last, &tick),
            _ => stream.ticks.push(tick),
        }
    }

    fn notice(&mut self, line: &[u8], record: &Record<'a>, number: u32) {
        if record.is_framing {
            if journal::is_banner(line) {
                self.anchor = self.anchor.max(journal::banner_end(line));
                self.banner_end =
                    self.banner_end.max(journal::banner_end(line).filter(|_| text::find(line, b", end").is_some()));
            }
            if journal::is_boot_marker(line) {
                self.clocks.retain(|(host, _)| *host != record.host);
                self.note(NoteKind::BootMarker, record, number);
            }
            return;
        }
        if let Some(written) = record.quoted {
            if log::program::header(record.body).and_then(|header| header.level) == Some(Level::Fatal) {
                self.note(NoteKind::QuotedFatal(written), record, number);
            }
        } else if record.level == Level::Fatal {
            self.note(NoteKind::Fatal, record, number);
        }
        if !record.host.is_empty() && record.is_timed {
            self.watch_clock(record, Some(number));
            self.watch_zone(record, number);
        }
    }

    fn note(&mut self, kind: NoteKind, record: &Record, line: u32) {
        let (host, program) = (text::display(record.host), text::display(record.program));
        // The last fatal lines of a flood are the ones that matter.
        if self.notes.len() >= MOST_NOTES {
            self.notes.remove(MOST_NOTES / 2);
        }
        self.notes.push(Note { kind, line, stamp: record.stamp, host, program });
    }

    fn watch_clock(&mut self, record: &Record<'a>, line: Option<u32>) {
        let Some(stamp) = record.stamp.filter(|stamp| !record.host.is_empty() && stamp.uptime().is_none()) else {
            return;
        };
        // A host is called localhost until it gets its name, which is often when its clock is set too.
        let known = self.clocks.iter().rposition(|(host, _)| *host == record.host);
        let unnamed = self.clocks.len().checked_sub(1).filter(|&last| self.clocks[last].0.starts_with(b"localhost"));
        let Some(index) = unnamed.or(known) else {
            self.clocks.extend((self.clocks.len() < MOST_STREAMS).then_some((record.host, stamp)));
            return;
        };
        let (host, from) = std::mem::replace(&mut self.clocks[index], (record.host, stamp));
        let is_near = (stamp.micros() - from.micros()).abs() < MINUTE;
        if let Some(line) = line.filter(|_| !is_near && !(-MINUTE..10 * MINUTE).contains(&stamp.since(from))) {
            let was_unnamed = host != record.host;
            if stamp.since(from) < 0 || was_unnamed {
                self.note(NoteKind::Jump { from, was_unnamed }, record, line);
            }
        }
    }

    fn watch_zone(&mut self, record: &Record, line: u32) {
        let (Some(outer), Some(inner), None) = (record.stamp, record.inner, record.quoted) else { return };
        if inner.has_year() && inner.has_zone() {
            self.anchor = self.anchor.max(Some(inner));
        }
        // A header with no zone may be in the host's own, so its agreeing proves nothing.
        if outer.has_zone() || (!inner.has_zone() && (outer.micros() - inner.micros()).abs() < MINUTE) {
            return;
        }
        let Some(seen) = quote::zone_offset(outer.since(inner)).filter(|&offset| inner.has_zone() || offset != 0)
        else {
            return;
        };
        let vote = self.notes.iter_mut().find_map(|note| match &mut note.kind {
            NoteKind::Zone { offset, lines } if *offset == seen && note.host.as_bytes() == record.host => Some(lines),
            _ => None,
        });
        match vote {
            Some(lines) => *lines += 1,
            None => self.note(NoteKind::Zone { offset: seen, lines: 1 }, record, line),
        }
    }

    fn hit(&mut self, target: Target, subject: &[u8], dial: Option<&dial::Dial>, hit: Hit) {
        let Hit { line, number, position, record } = hit;
        let is_dial = target == Target::Fact(Fact::Dial);
        if is_dial && dial.is_none() {
            return;
        }
        let dial = dial.filter(|_| is_dial || matches!(target, Target::Hit { .. }));
        let manner = dial.filter(|_| is_dial).map(|dial| (dial.name, dial.failure));
        let dialled = dial.map_or(&[][..], |dial| dial.address);
        let hash = |subject, dialled, manner| {
            rustc_hash::FxBuildHasher.hash_one((target, record.host, record.program, subject, dialled, manner))
        };
        let mut key = hash(subject, dialled, manner);
        let is_overflow = !self.series_by_hash.contains_key(&key) && {
            let (series, subjects) = self.per_target.entry(target).or_default();
            let own = rustc_hash::FxBuildHasher.hash_one((subject, dialled, manner));
            let has_room = *series < MOST_SERIES_PER_TARGET
                && (subjects.len() < MOST_SUBJECTS_PER_TARGET || subjects.contains(&own));
            if has_room {
                *series += 1;
                subjects.insert(own);
            }
            !has_room
        };
        if is_overflow {
            key = !hash(&[], &[], None);
        }
        let index = *self.series_by_hash.entry(key).or_insert(self.series.len());
        if index == self.series.len() {
            let subject = match manner {
                _ if is_overflow => String::new(),
                Some((name, failure)) => format!("name={}\nfailure={}\n", text::decode(name), failure.name()),
                None => text::decode(subject).into_owned(),
            };
            let dialled = if is_overflow { String::new() } else { text::display(dialled) };
            let (host, program) = (text::display(record.host), text::display(record.program));
            self.series.push(Series {
                target,
                subject: Subject(subject),
                is_overflow,
                host,
                program,
                dialled,
                marks: Marks::default(),
            });
            self.marks.push(Vec::new());
        }
        let message_start = (record.message.as_ptr() as usize).wrapping_sub(line.as_ptr() as usize);
        let position = if is_dial { dial.map_or(position, |dial| dial.position) } else { position };
        let header = position.checked_sub(message_start).and_then(|at| quote::before(record.message, at));
        // A line of JSON is its own message, and its own time is no quotation's.
        let quoted = header.filter(|stamp| Some(*stamp) != record.inner.or(record.stamp)).or(record.quoted);
        let is_counted = !matches!(target, Target::Fact(fact) if !fact.is_counted());
        let second = |stamp: Option<Stamp>| stamp.map(|stamp| stamp.floor(SECOND));
        let marks = &mut self.marks[index];
        match marks.last_mut() {
            Some(last) if is_counted && last.quoted == quoted && second(last.stamp) == second(record.stamp) => {
                (last.count, last.last_line) = (last.count + 1, number)
            }
            _ => marks.push(Mark { stamp: record.stamp, quoted, line: number, last_line: number, count: 1 }),
        }
    }
}

fn add(tick: &mut Tick, other: &Tick) {
    tick.lines += other.lines;
    tick.warnings = tick.warnings.saturating_add(other.warnings);
    tick.errors = tick.errors.saturating_add(other.errors);
}

/// Widens the ticks until the block has few enough, and gives their width in seconds.
fn coarsen(streams: &mut [Stream]) -> u32 {
    let mut seconds = 1;
    while streams.iter().map(|stream| stream.ticks.len().saturating_sub(1)).sum::<usize>() > MOST_TICKS
        && seconds < 1 << 30
    {
        seconds *= 2;
        for Stream { ticks, .. } in streams.iter_mut() {
            ticks.iter_mut().for_each(|tick| tick.stamp = tick.stamp.floor(i64::from(seconds) * SECOND));
            ticks.sort_unstable_by_key(|tick| tick.stamp);
            ticks.dedup_by(|next, kept| {
                let is_same = next.stamp == kept.stamp;
                if is_same {
                    add(kept, next);
                }
                is_same
            });
        }
    }
    streams.iter_mut().for_each(|stream| stream.ticks.shrink_to_fit());
    seconds
}

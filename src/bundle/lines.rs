//! Reads lines for display: dated, attributed to a node and a program, and with their secrets masked.

use super::Bundle;
use super::mentions::{self, Mention};
use crate::gate::{Clean, Mask, Masked};
use crate::log::{Level, Record};
use crate::scan::Content;
use crate::secrets::Secret;
use crate::store::{Cite, File};
use crate::text;
use crate::time::Time;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub number: u32,
    /// Without colour codes, controls and secrets, and cut if it is very long.
    pub text: Clean,
    /// Where the message starts in the text, in bytes.
    pub message_start: usize,
    pub time: Option<Time>,
    /// The time as written, if the true time differs.
    pub written: Option<Time>,
    pub level: Level,
    /// The node's short name.
    pub node: String,
    pub program: String,
    pub is_echo: bool,
    pub continues: bool,
    /// Where in the text it names things of the cluster.
    pub mentions: Vec<(Range<usize>, Mention)>,
    pub masks: Vec<Mask>,
}

/// A browser lays out longer lines slowly.
pub const LONGEST_SHOWN: usize = 10_000;
/// How much of a line is read to quote it.
pub const LONGEST_READ: usize = 64 << 10;

pub fn read_lines(bundle: &Bundle, file: &File, numbers: Range<u32>, longest: usize) -> Vec<Line> {
    pick_lines(bundle, file, numbers, |_| true, longest)
}

/// The lines in `numbers`, which surround a cite. Of minified JSON it gives the cited value alone.
pub fn read_cited(bundle: &Bundle, cite: Cite, numbers: Range<u32>, longest: usize) -> Vec<Line> {
    let Some(fragment) = bundle.store.fragment(cite) else {
        return read_lines(bundle, bundle.store.file(cite.file), numbers, longest);
    };
    let (start, end) = (fragment.before.len(), fragment.before.len() + fragment.text.len());
    let within = |Secret { range, kind }| {
        let range = range.start.max(start) - start..range.end.min(end).checked_sub(start)?;
        (!range.is_empty()).then_some(Secret { range, kind })
    };
    let around = bundle.gate.find(&[&*fragment.before, &fragment.text, &fragment.after].concat());
    let found: Vec<Secret> = around.into_iter().filter_map(within).collect();
    let Masked { text, masks } = Masked::of(&fragment.text, &found).shortened(longest);
    vec![Line { number: cite.line, mentions: mentions::find(bundle, &text, 0), text, masks, ..Line::default() }]
}

/// Those of the lines in `numbers` that are wanted.
pub fn pick_lines(
    bundle: &Bundle,
    file: &File,
    numbers: Range<u32>,
    is_wanted: impl Fn(u32) -> bool,
    longest: usize,
) -> Vec<Line> {
    // A secret's name may stand on the line before it.
    let (mut lines, mut previous, from) = (Vec::new(), Vec::new(), numbers.start.saturating_sub(1));
    let mut read = |number: u32, line: &[u8], record: Option<&Record>| {
        if numbers.contains(&number) && is_wanted(number) {
            let masked = masked(bundle, &previous, line, longest);
            let dated = record.map(|record| Line::of(bundle, file, number, line, record)).unwrap_or_default();
            let message_start = masked.offset_of(dated.message_start);
            let Masked { text, masks } = masked.shortened(longest);
            let message_start = if text.is_char_boundary(message_start) { message_start } else { 0 };
            let mentions = mentions::find(bundle, &text, message_start);
            lines.push(Line { number, text, message_start, mentions, masks, ..dated });
        }
        line[line.len().saturating_sub(200)..].clone_into(&mut previous);
    };
    if file.content == Content::Log {
        bundle.store.each_record(file, from..numbers.end, |number, line, record| read(number, line, Some(record)));
    } else {
        bundle.store.each_line(file, from..numbers.end, |number, line| read(number, line, None));
    }
    lines
}

/// The gate sees more than is shown, since what marks a secret may follow it.
fn masked(bundle: &Bundle, previous: &[u8], line: &[u8], longest: usize) -> Masked {
    let read = line.len().min(longest.saturating_mul(4).saturating_add(1024));
    let text = text::display(&line[..read]) + if read < line.len() { "…" } else { "" };
    Masked::of(&text, &bundle.gate.find_after(&text::display(previous), &text))
}

impl Line {
    /// All but its text.
    fn of(bundle: &Bundle, file: &File, number: u32, line: &[u8], record: &Record) -> Line {
        let host = text::decode(record.host);
        let dater = bundle.cluster.dater(file.id, &host);
        let time = record.stamp.and_then(|stamp| dater.date(stamp, number));
        let written = record.stamp.filter(|stamp| stamp.uptime().is_none()).map(|stamp| dater.as_written(stamp));
        let header = (record.message.as_ptr() as usize).wrapping_sub(line.as_ptr() as usize);
        Line {
            message_start: line.get(..header).map_or(0, |header| text::display(header).len()),
            time,
            written: written.filter(|written| Some(*written) != time),
            level: record.level,
            node: bundle.label(bundle.cluster.node_of(file.id, &host)),
            program: if record.program.is_empty() {
                text::one_line(&bundle.cluster.source(file.id).program)
            } else {
                text::display(record.program)
            },
            is_echo: record.quoted.is_some(),
            continues: record.continues,
            ..Line::default()
        }
    }

    pub fn message(&self) -> &str {
        self.text.get(self.message_start..).unwrap_or(&self.text)
    }
}

//! One line in depth, the bytes of lines as they were written, and finding the next line in a file.

use super::files::{LONGEST_SHOWN, Line, read_lines};
use super::logs::{Key, Needle, term};
use super::{Bundle, Query, Spot};
use crate::log::{Level, pretty, shape};
use crate::scan::Content;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetLine(pub Spot);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineDetail {
    pub line: Line,
    /// With JSON indented and escapes undone, if that changes it.
    pub pretty: Option<String>,
    /// The term that takes lines of the same shape.
    pub shape: Option<String>,
}

impl Query for GetLine {
    type Reply = Option<LineDetail>;

    fn answer(&self, bundle: &Bundle) -> Option<LineDetail> {
        let (file, numbers) = (bundle.store.find(&self.0.path)?, self.0.line..self.0.line.saturating_add(1));
        let line = read_lines(bundle, file, numbers.clone(), 20 * LONGEST_SHOWN).pop()?;
        let mut shape = None;
        bundle.store.each_record(file, numbers, |_, _, record| {
            let is_head = file.content == Content::Log && !record.continues;
            shape = is_head.then(|| term(Key::Shape, &format!("{:08x}", shape::id(record.message, &mut Vec::new()))));
        });
        Some(LineDetail { pretty: pretty::of(&line.text), line, shape })
    }
}

/// Some lines of pins, each with its time.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetSpots(pub Vec<Spot>);

impl Query for GetSpots {
    type Reply = Vec<Option<Line>>;

    fn answer(&self, bundle: &Bundle) -> Self::Reply {
        let read = |spot: &Spot| {
            read_lines(bundle, bundle.store.find(&spot.path)?, spot.line..spot.line.saturating_add(1), 1000).pop()
        };
        self.0.iter().map(read).collect()
    }
}

/// The bytes of these lines, with their ends. A long range is cut at a block's end.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetBytes {
    pub path: String,
    pub lines: Range<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bytes {
    pub bytes: Vec<u8>,
    /// The lines that were left out.
    pub rest: Range<u32>,
}

impl Query for GetBytes {
    type Reply = Bytes;

    fn answer(&self, bundle: &Bundle) -> Bytes {
        let mut reply = Bytes::default();
        for block in bundle.store.find(&self.path).into_iter().flat_map(|file| file.blocks_with(&self.lines)) {
            if reply.bytes.len() > 4 << 20 {
                reply.rest = block.first_line..self.lines.end;
                break;
            }
            let text = bundle.store.block(block);
            let lines = (block.first_line..self.lines.end).zip(text.split_inclusive(|&byte| byte == b'\n'));
            lines
                .filter(|(number, _)| *number >= self.lines.start)
                .for_each(|(_, line)| reply.bytes.extend_from_slice(line));
        }
        reply
    }
}

/// The nearest line of a file after, or before, this one that holds the text or, with no text, is an error.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FindInFile {
    pub from: Spot,
    pub text: Option<String>,
    pub is_backward: bool,
}

impl Query for FindInFile {
    type Reply = Option<u32>;

    fn answer(&self, bundle: &Bundle) -> Option<u32> {
        let file = bundle.store.find(&self.from.path)?;
        let needle = self.text.as_deref().and_then(Needle::typed);
        let lines = if self.is_backward { 1..self.from.line } else { self.from.line.saturating_add(1)..u32::MAX };
        let (mut blocks, mut buffer): (Vec<_>, _) = (file.blocks_with(&lines).collect(), Vec::new());
        if self.is_backward {
            blocks.reverse();
        }
        blocks.into_iter().find_map(|block| {
            let mut found = Vec::new();
            if let Some(needle) = &needle {
                found.extend(
                    needle
                        .lines(bundle.store.unpack(block, &mut buffer))
                        .iter()
                        .map(|(rank, _)| block.first_line + rank),
                );
            } else if block.may_hold_errors() {
                let own = block.first_line..block.first_line.saturating_add(block.lines);
                bundle.store.each_record(file, own, |number, _, record| {
                    found.extend((record.level >= Level::Error).then_some(number))
                });
            }
            found.retain(|number| lines.contains(number));
            if self.is_backward { found.last() } else { found.first() }.copied()
        })
    }
}

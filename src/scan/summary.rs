//! What scanning keeps of a block. Times are as written, and text stays in the block: a line number finds it.

use super::{Listing, Marks, Piece};
use crate::log::Carry;
use crate::object::Parsed;
use crate::rules::{Subject, Target};
use crate::secrets::Kind;
use crate::time::Stamp;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Scanned {
    pub listing: Listing,
    pub blocks: Vec<BlockSummary>,
    pub is_within_log: bool,
}

#[derive(Serialize, Deserialize)]
pub struct BlockSummary {
    pub file: u32,
    pub index: BlockIndex,
    pub findings: BlockFindings,
}

/// What stays in memory for each block.
#[derive(Default, Serialize, Deserialize)]
pub struct BlockIndex {
    pub first_line: u32,
    pub lines: u32,
    /// Lines that have a time of their own.
    pub entries: u32,
    pub length: u32,
    pub pack: u32,
    pub packed_start: u32,
    pub packed_length: u32,
    pub carry: Carry,
    pub last_stamp: Option<Stamp>,
    /// The length of each tick.
    pub tick_seconds: u32,
    pub streams: Vec<Stream>,
    /// The lines of printed objects, which are no part of a log.
    pub printed: Vec<std::ops::Range<u32>>,
}

/// The lines of one program on one host. Both are empty outside a journal.
#[derive(Default, Serialize, Deserialize)]
pub struct Stream {
    pub host: String,
    pub program: String,
    pub first_line: u32,
    pub last_line: u32,
    pub first_stamp: Option<Stamp>,
    pub last_stamp: Option<Stamp>,
    pub ticks: Vec<Tick>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tick {
    pub stamp: Stamp,
    pub lines: u32,
    pub warnings: u16,
    pub errors: u16,
}

/// What the diagnosis needs from a block.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BlockFindings {
    pub series: Vec<Series>,
    pub notes: Vec<Note>,
    pub parsed: Parsed,
    /// The values of its secrets, which the gate removes wherever else they stand.
    pub secrets: Vec<(String, Kind)>,
    /// The latest date that a banner or an inner header gives, for the year.
    pub anchor: Option<Stamp>,
    /// When the whole journal ends, by its banner.
    pub banner_end: Option<Stamp>,
}

/// The lines in a block that match one target about one subject.
#[derive(Clone, Serialize, Deserialize)]
pub struct Series {
    pub target: Target,
    pub subject: Subject,
    /// There were too many subjects to tell apart.
    pub is_overflow: bool,
    pub host: String,
    pub program: String,
    /// The address that the same lines failed to reach.
    pub dialled: String,
    pub marks: Marks,
}

/// A line that matters for what it is, whatever it says.
#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub line: u32,
    pub stamp: Option<Stamp>,
    pub host: String,
    pub program: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum NoteKind {
    Fatal,
    /// A fatal line that another program quoted, first written then.
    QuotedFatal(Stamp),
    BootMarker,
    /// The host's time jumped from this stamp, on its line before.
    Jump {
        from: Stamp,
        was_unnamed: bool,
    },
    /// So many lines show that the journal's clock is this far ahead of UTC.
    Zone {
        offset: i64,
        lines: u32,
    },
}

impl BlockIndex {
    /// Lines with no time are in no tick, so they may be anything.
    pub fn may_hold_errors(&self) -> bool {
        self.streams.iter().any(|stream| stream.ticks.is_empty() || stream.ticks.iter().any(|tick| tick.errors > 0))
    }
}

impl BlockSummary {
    pub fn new(piece: &Piece, packed_start: u32, packed_length: u32) -> BlockSummary {
        let Piece { first_line, lines, .. } = *piece;
        let length = (piece.end - piece.start) as u32;
        let index = BlockIndex { first_line, lines, length, packed_start, packed_length, ..BlockIndex::default() };
        BlockSummary { file: piece.file, index, findings: BlockFindings::default() }
    }
}

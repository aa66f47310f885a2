//! Reading what a broken thing said: the end of its log, or its own status.

mod detail;
mod essence;
mod lasting;
mod tail;

pub use detail::{Detail, detail};
pub use essence::{core, shortened};
pub use lasting::{clearest_error, lasting_error, repeated_errors};
pub use tail::{FinalError, Line, final_error, of_lines, read};

use crate::cluster::node::NodeId;
use crate::store::{Cite, File, FileId};
use crate::time::Time;
use std::ops::Range;

/// Lines that may say why something broke.
#[derive(Clone, Debug)]
pub struct Output {
    pub file: FileId,
    pub lines: Range<u32>,
    /// Where a message stands in its line, as in [`Cite`].
    pub column: u32,
    /// In a journal, the program whose lines count.
    pub program: Option<String>,
    pub node: Option<NodeId>,
    /// The text, if it is an object's and not a log's.
    pub message: Option<String>,
    pub time: Option<Time>,
    /// The text is a condition's, and so may only pass on another program's failure.
    pub is_condition: bool,
    /// The text is the kubelet's, about a probe that failed.
    pub is_probe: bool,
    pub has_exited: bool,
    /// A probe, a lack of memory or a reboot ended the program, so it did not choose its last lines.
    pub is_killed: bool,
}

impl Output {
    /// A Go panic can put thousands of lines of stack after its one useful line.
    const TAIL: u32 = 3000;

    pub fn before(cite: Cite, node: Option<NodeId>, time: Option<Time>) -> Output {
        let (file, lines) = (cite.file, cite.line.saturating_sub(Output::TAIL)..cite.line);
        Output {
            file,
            lines,
            column: 0,
            program: None,
            node,
            message: None,
            time,
            is_condition: false,
            is_probe: false,
            has_exited: false,
            is_killed: false,
        }
    }

    pub fn log_end(file: &File, node: Option<NodeId>) -> Output {
        Output::before(file.cite(file.lines.saturating_add(1)), node, None)
    }

    pub fn status(cite: Cite, message: &str, node: Option<NodeId>, time: Option<Time>) -> Output {
        let (lines, message) = (cite.line..cite.line.saturating_add(1), Some(message.to_owned()));
        Output { lines, column: cite.column, message, ..Output::before(cite, node, time) }
    }

    pub fn cite(&self, line: u32) -> Cite {
        Cite { file: self.file, line, column: self.column }
    }

    pub fn condition(cite: Cite, message: &str, node: Option<NodeId>, time: Option<Time>) -> Output {
        Output { is_condition: true, ..Output::status(cite, message, node, time) }
    }
}

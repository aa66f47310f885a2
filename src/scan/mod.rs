//! The one pass over a bundle. A [`Cutter`] cuts its files into blocks of whole lines, and any number of [`Scanner`]s
//! compress and summarise them. No block needs another, so the order and the number of scanners change nothing.

mod content;
mod cutter;
mod lines;
mod marks;
mod summary;

pub use content::{Content, FAILED_REQUEST, JUNIT_REPORT};
pub use cutter::{Batch, Cutter, FileHead, Listing, Piece};
pub use marks::{Mark, Marks};
pub use summary::*;

use crate::object;
use crate::rules::RuleSet;
use crate::secrets;
use std::sync::Arc;

pub struct Scanner {
    rules: Arc<RuleSet>,
    buffers: lines::Buffers,
    compressed: Vec<u8>,
}

impl Scanner {
    pub fn new(rules: Arc<RuleSet>) -> Scanner {
        Scanner { rules, buffers: lines::Buffers::default(), compressed: Vec::new() }
    }

    /// Summarises a batch, and gives its blocks compressed in one pack.
    pub fn scan(&mut self, batch: Batch, bytes: &[u8]) -> (Scanned, &[u8]) {
        let room: usize =
            batch.pieces.iter().map(|piece| lz4_flex::block::get_maximum_output_size(piece.end - piece.start)).sum();
        if self.compressed.len() < room {
            self.compressed.resize(room, 0);
        }
        let mut used = 0;
        let mut blocks = Vec::with_capacity(batch.pieces.len());
        for piece in &batch.pieces {
            let text = &bytes[piece.start..piece.end];
            let length = lz4_flex::block::compress_into(text, &mut self.compressed[used..]).unwrap_or_default();
            let mut block = BlockSummary::new(piece, used as u32, length as u32);
            used += length;
            match piece.content {
                Content::Log | Content::Printed if piece.has_printed => {
                    let printed = content::survey(text).printed;
                    let rest = content::without_lines(text, &printed);
                    let whole = Piece { lead: 0, start: 0, end: rest.len(), program: piece.program.clone(), ..*piece };
                    lines::scan(&self.rules, &whole, &rest, &mut self.buffers, &mut block);
                    let in_file = |line: u32| line.saturating_add(piece.first_line - 1);
                    block.index.printed =
                        printed.iter().map(|lines| in_file(lines.start)..in_file(lines.end)).collect();
                }
                Content::Log => lines::scan(&self.rules, piece, bytes, &mut self.buffers, &mut block),
                Content::Objects(syntax) => block.findings.parsed = object::parse(text, syntax, piece.first_line),
                _ => {}
            }
            if piece.content != Content::Binary {
                block.findings.secrets = secrets::values(&bytes[piece.lead..piece.end]);
            }
            blocks.push(block);
        }
        (Scanned { listing: batch.listing, blocks, is_within_log: batch.is_within_log }, &self.compressed[..used])
    }
}

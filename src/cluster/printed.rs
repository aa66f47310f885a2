//! Reads the printed objects of all files together, since one file may give another's namespace and time.

use crate::object::{Object, printed};
use crate::scan::BlockFindings;
use crate::store::{File, FileFindings, Store};
use crate::time::Time;
use crate::{log, text};
use std::rc::Rc;

const LARGEST: usize = 64 << 20;

/// Adds each file's printed objects to the findings of its first block.
pub fn add(store: &Store, findings: &mut FileFindings) {
    let current = || store.files.iter().filter(|file| !file.place.is_history);
    let files: Vec<&File> =
        current().filter(|file| file.blocks.iter().any(|block| !block.printed.is_empty())).collect();
    if files.is_empty() {
        return;
    }
    let read = |file: &&File| {
        let bytes = store.bytes(file, LARGEST);
        let mut found =
            printed::read(crate::layout::stem(&file.path), &text::decode(log::plain(&bytes, &mut Vec::new())));
        if (bytes.len() as u64) < file.size {
            found.cut_short(crate::bytes::count_newlines(&bytes) as u32 + 1);
        }
        found
    };
    let blocks = current().flat_map(|file| &findings[file.id.0 as usize]);
    let stored: Vec<&Object> = blocks.flat_map(|block| &block.parsed.objects).collect();
    let stamps = current().flat_map(|file| &file.blocks).filter_map(|block| block.last_stamp);
    let logged = stamps.filter(|stamp| stamp.has_year() && stamp.has_zone()).map(|stamp| Time(stamp.micros())).max();
    let logged = super::clock::gathered(store).map(|span| span.from).or(logged);
    let merged = printed::merge(files.iter().map(read).collect(), &stored, logged);
    for (file, parsed) in files.iter().zip(merged) {
        if let Some(first) = findings[file.id.0 as usize].first_mut() {
            *first = Rc::new(BlockFindings { parsed, ..BlockFindings::clone(first) });
        }
    }
}

//! Text that was scanned, but for which there was no room.

use super::{File, Store};
use crate::text;

/// What is shown in place of each such line.
pub const LOST_LINE: &str = "[This line is not kept: the browser ran out of memory.]\n";

impl Store {
    /// The file that lost most, and a message for the user, if any text is lost.
    pub fn loss(&self) -> Option<(&File, String)> {
        let lost_lines = |file: &File| {
            let lost = file.blocks.iter().filter(|block| !self.packs.has(block.pack));
            lost.map(|block| u64::from(block.lines)).sum::<u64>()
        };
        let losses: Vec<(&File, u64)> =
            self.files.iter().map(|file| (file, lost_lines(file))).filter(|(_, lines)| *lines > 0).collect();
        let (worst, _) = *losses.iter().max_by_key(|(_, lines)| *lines)?;
        let start = worst.path.rmatch_indices('/').nth(4).map_or(0, |(slash, _)| slash + 1);
        let place = match losses.len() {
            1 => worst.path[start..].to_owned(),
            files => format!("{}, most of all {},", text::count(files, "file"), &worst.path[start..]),
        };
        let message = format!(
            "The browser ran out of memory. {} of {place} went into the diagnosis, but cannot be shown or searched. \
             A window that is not private has more room, and so has the CLI.",
            text::count(losses.iter().map(|(_, lines)| lines).sum::<u64>(), "line"),
        );
        Some((worst, text::one_line(&message)))
    }
}

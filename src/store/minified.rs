//! In minified JSON one line holds many objects, so what a cite means is the value at its column.

use super::{Cite, Store};
use crate::{object, text};

/// A cited value, with the text on either side of it.
pub struct Fragment {
    pub before: String,
    pub text: String,
    pub after: String,
}

/// A shorter line is quoted whole.
const LONG_LINE: usize = 1000;
const LONGEST_FRAGMENT: usize = 64 << 10;
/// Enough to hold what marks a value as a secret.
const CONTEXT: usize = 400;

impl Store {
    /// Gives nothing if the cite means its whole line.
    pub fn fragment(&self, cite: Cite) -> Option<Fragment> {
        let lines = cite.line..cite.line.saturating_add(1);
        let block = self.file(cite.file).blocks_with(&lines).next().filter(|_| cite.column > 0)?;
        let plain = self.plain_block(block);
        // The line's end is not looked for, since it may be megabytes away.
        let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', &plain).map(|newline| newline + 1));
        let line = &plain[starts.nth(cite.line.checked_sub(block.first_line)? as usize)?..];
        if line.get(..LONG_LINE)?.contains(&b'\n') {
            return None;
        }
        let (before, rest) = line.split_at_checked(object::indentation(line) + cite.column as usize)?;
        let (own, after) = rest.split_at(object::json_entry_length(&rest[..rest.len().min(LONGEST_FRAGMENT)]));
        Some(Fragment {
            before: text::display(&before[before.len().saturating_sub(CONTEXT)..]),
            text: text::display(own),
            after: text::display(text::lines(&after[..after.len().min(CONTEXT)]).next().unwrap_or_default()),
        })
    }
}

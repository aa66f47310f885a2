//! Reads a command's arguments, from a shell line or from an array in JSON, Go, Python or YAML.

use super::{compile, values};
use std::ops::Range;

const MOST_ARGUMENTS: usize = 64;
const LONGEST_COMMAND: usize = 1 << 13;

/// Gives each argument without its quotes, up to the end of the command.
pub struct Arguments<'a> {
    text: &'a [u8],
    at: usize,
    left: usize,
}

impl Arguments<'_> {
    pub fn after(text: &[u8], word: Range<usize>) -> Arguments<'_> {
        let is_quoted = matches!(text.get(word.end), Some(b'"' | b'\''));
        let text = &text[..text.len().min(word.end + LONGEST_COMMAND)];
        Arguments { text, at: word.end + usize::from(is_quoted), left: MOST_ARGUMENTS }
    }
}

impl Iterator for Arguments<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        self.left = self.left.checked_sub(1)?;
        // A container's `args` continue its `command`.
        let gap = regex!(
            r#"^(?:\]?,?\s*["']?(?i:args)["']?: ?(?:\[\]string\{|\[)?(?:\s*- +|\s*)"#,
            r"|[ \t]*\r?\n[ \t]*- +|,\s*|(?:[ \t]|\\\r?\n)+)"
        );
        let start = self.at + gap.find(&self.text[self.at..])?.end();
        let rest = &self.text[start..];
        if matches!(rest, [b'"' | b'\'', ..] | [b'u' | b'b', b'"' | b'\'', ..]) {
            let range = values::read(self.text, start);
            self.at = self.text.len().min(range.end + 1);
            return Some(range);
        }
        // Quotes within a word belong to it where they open a value: `-p'…'`, `--creds="…"`.
        let quoted = regex!(r#"^(?:-\w|[^\s"'\\]*[=:])(?:"[^"\s][^"\n]*"|'[^'\s][^'\n]*')"#).find(rest);
        let bare = || regex!(r#"^(?:[^\s"'`\\]|\\[^\snrtu"'\\/])+"#).find(rest);
        let word = quoted.or_else(bare)?.as_bytes();
        // Go prints the next field right after an array.
        let word = &word[..memchr::memmem::find(word, b"],").map_or(word.len(), |end| end + 1)];
        // A key starts the next item of a YAML list of something else.
        let is_key = word.ends_with(b":") && self.text[self.at..start].contains(&b'\n');
        if is_key || matches!(word, b"|" | b"||" | b"&&" | b";") {
            return None;
        }
        let length = values::without_closers(word).len();
        self.at = start
            + if word.ends_with(b",") || word.ends_with(b"]") || word.ends_with(b";") { length } else { word.len() };
        Some(start..start + length)
    }
}

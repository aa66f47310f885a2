//! What credentials look like in plain text. Each kind of form reads only around its hints.

/// A regex that is compiled when a text first needs it.
macro_rules! regex {
    ($($part:expr),+ $(,)?) => {{
        static REGEX: std::sync::LazyLock<regex::bytes::Regex> =
            std::sync::LazyLock::new(|| compile(concat!($($part),+)));
        &*REGEX
    }};
}

mod arguments;
mod commands;
mod headers;
mod hints;
mod logins;
mod names;
mod pairs;
mod pem;
mod shapes;
mod values;

pub use hints::{Hint, Hints};
pub use logins::is_login;
pub use pem::{last_lines, public_blocks};
pub use values::is_value;

use super::Secret;
use regex::bytes::{Regex, RegexBuilder};
use std::ops::Range;

pub fn find(hints: &Hints, found: &mut Vec<Secret>) {
    pairs::find(hints, found);
    commands::find(hints, found);
    logins::find(hints, found);
    headers::find(hints, found);
    shapes::find(hints, found);
    if hints.has(Hint::PrivateKey) {
        pem::find(hints.text, found);
    }
}

/// Whether the next line may hold the secret that this one names.
pub fn announces_value(line: &[u8]) -> bool {
    regex!(r"(?i)pass|pw|secret|token|key|cred|auth|bearer|\\\s*$").is_match(line) || pem::is_full_line(line)
}

pub fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is a valid constant")
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |length| from + length)
}

/// The lines of these rising places, each once and without its end.
fn lines_at(text: &[u8], places: impl Iterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next_line = 0;
    places.filter_map(move |place| {
        if place < next_line {
            return None;
        }
        let end = line_end(text, place);
        next_line = end + 1;
        Some(memchr::memrchr(b'\n', &text[..place]).map_or(0, |end| end + 1)..end)
    })
}

/// For each match within `part`, the first group that took part.
fn captured(regex: &Regex, text: &[u8], part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let start = part.start;
    let groups = regex.captures_iter(&text[part]).filter_map(|groups| groups.iter().skip(1).flatten().next());
    groups.map(move |group| start + group.start()..start + group.end())
}

/// The few bytes before `at`. Looking no further back keeps a long line from taking quadratic time.
fn before(text: &[u8], at: usize, most: usize) -> &[u8] {
    &text[at.saturating_sub(most)..at]
}

/// Whether `word` is in a list that is parted by spaces.
fn is_among(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|own| !own.is_empty() && own.eq_ignore_ascii_case(word))
}

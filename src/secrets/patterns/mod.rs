//! What credentials look like in plain text. Each kind of form first seeks a cheap hint, and reads only around it.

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
mod logins;
mod names;
mod pairs;
mod pem;
mod shapes;
mod values;

pub use logins::is_login;
pub use pem::{last_lines, public_blocks};
pub use values::is_value;

use super::Secret;
use regex::bytes::{Regex, RegexBuilder};
use std::ops::Range;

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    pairs::find(text, found);
    commands::find(text, found);
    logins::find(text, found);
    headers::find(text, found);
    shapes::find(text, found);
    pem::find(text, found);
}

/// Whether the next line may hold the secret that this one names.
pub fn announces_value(line: &[u8]) -> bool {
    regex!(r"(?i)pass|pw|secret|token|key|cred|auth|bearer|\\\s*$").is_match(line) || pem::is_full_line(line)
}

/// The lines on which an escape may hide a secret from [`find`].
pub fn lines_with_escaped_name(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let name = regex!(r#"(?i)(?:pass|pwd|secret|token|key|cred|auth|cookie)\w*(?:\\+["']|%2[27]|%3[ad])|%40|PRIVATE"#);
    lines_with(name, text)
}

fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is a valid constant")
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |length| from + length)
}

/// The lines that hold a match of `hint`.
fn lines_with(hint: &Regex, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let at = hint.find_at(text, from)?.start();
        from = line_end(text, at + 1);
        Some(memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)..from)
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

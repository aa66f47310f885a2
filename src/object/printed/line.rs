//! Lines of printed text, and the fields that their indents make of them.

use std::borrow::Cow;

pub struct Line<'a> {
    pub number: u32,
    pub indent: usize,
    /// Trimmed, and with spaces for tabs.
    pub text: Cow<'a, str>,
}

const TAB: usize = 8;

pub fn split(text: &str) -> Vec<Line<'_>> {
    let line = |(text, number): (_, u32)| {
        let text = str::trim_end(text).trim_start_matches('\u{feff}');
        let spaced = if text.contains('\t') { Cow::Owned(without_tabs(text)) } else { Cow::Borrowed(text) };
        let indent = spaced.len() - spaced.trim_start_matches(' ').len();
        let text = match spaced {
            Cow::Borrowed(text) => Cow::Borrowed(&text[indent..]),
            Cow::Owned(text) => Cow::Owned(text[indent..].to_owned()),
        };
        Line { number, indent, text }
    };
    text.lines().zip(1..).map(line).collect()
}

fn without_tabs(text: &str) -> String {
    let mut parts = text.split('\t');
    let mut spaced = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        spaced.extend(std::iter::repeat_n(' ', TAB - spaced.len() % TAB));
        spaced.push_str(part);
    }
    spaced
}

/// The lines as text again, without the indent that they share.
pub fn joined(lines: &[Line]) -> String {
    let shared = lines.iter().filter(|line| !line.is_blank()).map(|line| line.indent).min().unwrap_or(0);
    lines.iter().map(|line| format!("{}{}\n", " ".repeat(line.indent.saturating_sub(shared)), line.text)).collect()
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn pair(&self) -> Option<(&str, &str)> {
        let (key, value) = self.text.split_once(": ").or_else(|| Some((self.text.strip_suffix(':')?, "")))?;
        Some((key, value.trim_start()))
    }

    pub fn key(&self) -> &str {
        self.pair().map_or("", |(key, _)| key)
    }

    pub fn words(&self) -> Vec<&str> {
        self.text.split_whitespace().collect()
    }

    pub fn starts_with_words(&self, words: &[&str]) -> bool {
        self.text.split_whitespace().take(words.len()).eq(words.iter().copied())
    }

    /// The dashes under a header.
    pub fn is_rule(&self) -> bool {
        self.text.starts_with("--") && self.text.bytes().all(|byte| matches!(byte, b'-' | b' '))
    }
}

/// A line and those indented below it. One that does not exist reads as empty.
#[derive(Clone, Copy, Default)]
pub struct Field<'a> {
    pub line: u32,
    pub text: &'a str,
    pub key: &'a str,
    /// Empty for `<none>` and its like.
    pub value: &'a str,
    pub below: &'a [Line<'a>],
}

pub fn given(value: &str) -> &str {
    if matches!(value, "<none>" | "<unset>" | "<nil>" | "<unknown>") { "" } else { value }
}

impl<'a> Field<'a> {
    pub fn holding(below: &'a [Line<'a>]) -> Field<'a> {
        Field { line: below.first().map_or(0, |first| first.number), below, ..Field::default() }
    }

    pub fn exists(self) -> bool {
        self.line > 0
    }

    pub fn fields(self) -> impl Iterator<Item = Field<'a>> + Clone {
        let mut rest = self.below;
        std::iter::from_fn(move || {
            let (head, after) = rest[rest.iter().position(|line| !line.is_blank())?..].split_first()?;
            let length = after.iter().take_while(|line| line.is_blank() || line.indent > head.indent).count();
            let (key, value) = head.pair().unwrap_or_default();
            rest = &after[length..];
            Some(Field { line: head.number, text: &head.text, key, value: given(value), below: &after[..length] })
        })
    }

    /// The field with one of these keys, which `|` separates. Versions of kubectl differ in case.
    pub fn get(self, keys: &str) -> Field<'a> {
        self.fields().find(|field| keys.split('|').any(|key| key.eq_ignore_ascii_case(field.key))).unwrap_or_default()
    }

    pub fn has(self, keys: &str) -> bool {
        self.get(keys).exists()
    }

    /// Its value and each line below it, with their numbers.
    pub fn values(self) -> impl Iterator<Item = (u32, &'a str)> {
        let below = self.below.iter().map(|line| (line.number, given(&line.text)));
        std::iter::once((self.line, self.value)).chain(below).filter(|(_, text)| !text.is_empty())
    }

    /// A value of several lines.
    pub fn whole(self) -> String {
        self.values().map(|(_, text)| text).collect::<Vec<_>>().join("\n")
    }
}

//! Names are looked for in a text with its escapes undone, and replaced in the text as it was written.

use std::ops::Range;

pub struct Decoded {
    pub text: String,
    /// For each byte of `text`, and for its end, the offset in the source.
    offsets: Vec<usize>,
}

impl Decoded {
    pub fn new(source: &str) -> Decoded {
        let (mut text, mut offsets, mut at) = (String::new(), Vec::new(), 0);
        while let Some(first) = source[at..].chars().next() {
            let (character, length) = escape(&source[at..]).unwrap_or((first, first.len_utf8()));
            text.push(character);
            offsets.resize(text.len(), at);
            at += length;
        }
        offsets.push(at);
        Decoded { text, offsets }
    }
}

/// The character that an escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |start: usize, digits: usize| {
        let code = u8::from_str_radix(text.get(start..start + digits)?, 16).ok()?;
        code.is_ascii().then_some((char::from(code), start + digits))
    };
    if text.starts_with('%') {
        return text.starts_with("%25").then(|| hex(3, 2)).flatten().or_else(|| hex(1, 2));
    }
    // Each level of quoting doubles the backslashes.
    let slashes = text.bytes().take(16).take_while(|&byte| byte == b'\\').count();
    match text.as_bytes().get(slashes).filter(|_| slashes > 0)? {
        b'n' | b'r' | b't' => Some(('\n', slashes + 1)),
        &byte @ (b'"' | b'/' | b'.') => Some((char::from(byte), slashes + 1)),
        b'x' => hex(slashes + 1, 2),
        b'u' => hex(slashes + 1, 4),
        _ => None,
    }
}

/// The runs of letters and digits.
pub fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, character) in text.char_indices().filter(|(_, character)| character.is_alphanumeric()) {
        match words.last_mut() {
            Some(word) if word.end == at => word.end += character.len_utf8(),
            _ => words.push(at..at + character.len_utf8()),
        }
    }
    words
}

/// Replacements that do not overlap.
pub struct Edits {
    is_settled: Vec<bool>,
    replacements: Vec<(Range<usize>, String)>,
}

impl Edits {
    pub fn new(length: usize) -> Edits {
        Edits { is_settled: vec![false; length], replacements: Vec::new() }
    }

    pub fn keep(&mut self, range: Range<usize>) {
        self.is_settled[range].fill(true);
    }

    pub fn replace(&mut self, range: Range<usize>, replacement: impl FnOnce() -> String) {
        if !self.is_settled[range.clone()].contains(&true) {
            self.keep(range.clone());
            self.replacements.push((range, replacement()));
        }
    }

    /// The stretches of `range` that are not yet settled, each from a word's start to a word's end.
    pub fn untouched(&self, text: &str, range: Range<usize>) -> Vec<Range<usize>> {
        let mut stretches = Vec::new();
        let mut start = range.start;
        for run in self.is_settled[range].chunk_by(|left, right| left == right) {
            let words = words(text.get(start..start + run.len()).filter(|_| !run[0]).unwrap_or_default());
            stretches
                .extend(words.first().zip(words.last()).map(|(first, last)| start + first.start..start + last.end));
            start += run.len();
        }
        stretches
    }

    pub fn write(mut self, source: &str, decoded: &Decoded) -> String {
        self.replacements.sort_by_key(|(range, _)| range.start);
        let (mut written, mut done) = (String::new(), 0);
        for (range, replacement) in &self.replacements {
            written.extend([&source[done..decoded.offsets[range.start]], replacement]);
            done = decoded.offsets[range.end];
        }
        written + &source[done..]
    }
}

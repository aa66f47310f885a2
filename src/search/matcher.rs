//! Finds the lines of a block that hold a text or match an expression.

use crate::bytes;
use memchr::{memchr, memmem, memrchr};
use regex::bytes::{Regex, RegexBuilder};
use std::ops::Range;
use wide::u8x16;

pub enum Matcher {
    Literal(Box<memmem::Finder<'static>>),
    /// ASCII in any case. In WebAssembly this is several times faster than an expression, which has no SIMD for it.
    AnyCase {
        text: Vec<u8>,
        folded: Box<memmem::Finder<'static>>,
    },
    Expression(Regex),
}

/// Case is folded in runs of this many bytes. They are short because each hit starts a new run.
const FOLDED_RUN: usize = 2048;
const FOLD_CASE: u8 = 0x20;

impl Matcher {
    /// Fails with a message for the user.
    pub fn new(text: &str, is_regex: bool, ignores_case: bool) -> Result<Matcher, String> {
        if !is_regex && !ignores_case {
            return Ok(Matcher::Literal(Box::new(memmem::Finder::new(text).into_owned())));
        }
        if !is_regex && text.is_ascii() && (1..FOLDED_RUN / 4).contains(&text.len()) {
            let folded: Vec<u8> = text.bytes().map(|byte| byte | FOLD_CASE).collect();
            let folded = Box::new(memmem::Finder::new(&folded).into_owned());
            return Ok(Matcher::AnyCase { text: text.as_bytes().to_vec(), folded });
        }
        let expression = if is_regex { text.to_owned() } else { regex::escape(text) };
        let built = RegexBuilder::new(&expression).case_insensitive(ignores_case).multi_line(true).crlf(true).build();
        built.map(Matcher::Expression).map_err(|error| {
            let message = error.to_string();
            let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("This is not a valid regular expression: {reason}")
        })
    }

    /// What is typed to find in a file. As in less, a text with no capitals matches any case.
    pub fn typed(text: &str) -> Option<Matcher> {
        Matcher::new(text, false, !text.contains(char::is_uppercase)).ok().filter(|_| !text.is_empty())
    }

    fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        match self {
            Matcher::Literal(finder) => {
                finder.find(&text[from..]).map(|at| from + at..from + at + finder.needle().len())
            }
            Matcher::AnyCase { text: wanted, folded } => {
                find_in_any_case(&text[from..], wanted, folded).map(|at| from + at..from + at + wanted.len())
            }
            Matcher::Expression(regex) => regex.find_at(text, from).map(|found| found.range()),
        }
    }

    pub fn is_in(&self, line: &[u8]) -> bool {
        self.find(line, 0).is_some()
    }

    /// Where it is in one line, to mark it.
    pub fn places(&self, line: &str) -> Vec<Range<usize>> {
        let next = |last: &Range<usize>| self.find(line.as_bytes(), last.end);
        let found = std::iter::successors(self.find(line.as_bytes(), 0), next).take(64);
        found.filter(|place| line.get(place.clone()).is_some_and(|text| !text.is_empty())).collect()
    }

    /// Each matching line's index in the block, and its bytes without the line end.
    pub fn lines(&self, block: &[u8]) -> Vec<(u32, Range<usize>)> {
        let (mut found, mut from, mut nth) = (Vec::new(), 0, 0);
        // An expression that crosses line ends once may do so each time, at great cost, so then lines are tried alone.
        let mut crosses_lines = false;
        while from < block.len() {
            let place = if crosses_lines { Some(from..from) } else { self.find(block, from) };
            let Some(place) = place else { break };
            let start = memrchr(b'\n', &block[from..place.start]).map_or(from, |at| from + at + 1);
            let end = memchr(b'\n', &block[place.start..]).map_or(block.len(), |at| place.start + at);
            crosses_lines |= place.end > end;
            nth += bytes::count_newlines(&block[from..start]) as u32;
            let line = block[start..end].strip_suffix(b"\r").unwrap_or(&block[start..end]);
            if start < block.len() && (!crosses_lines || self.is_in(line)) {
                found.push((nth, start..start + line.len()));
            }
            (from, nth) = (end + 1, nth + 1);
        }
        found
    }
}

/// Setting one bit in every byte makes the cases alike, and some other bytes too, so each hit is checked.
fn find_in_any_case(text: &[u8], wanted: &[u8], finder: &memmem::Finder) -> Option<usize> {
    let mut buffer = [0; FOLDED_RUN];
    (0..text.len()).step_by(FOLDED_RUN + 1 - wanted.len()).find_map(|start| {
        let run = &text[start..text.len().min(start + FOLDED_RUN)];
        let folded = &mut buffer[..run.len()];
        let ((words, rest), (folded_words, folded_rest)) = (run.as_chunks::<16>(), folded.as_chunks_mut::<16>());
        for (to, from) in folded_words.iter_mut().zip(words) {
            *to = (u8x16::from_array(*from) | u8x16::splat(FOLD_CASE)).to_array();
        }
        folded_rest.iter_mut().zip(rest).for_each(|(to, from)| *to = from | FOLD_CASE);
        let after = |at: usize| finder.find(&folded[at..]).map(|found| at + found);
        let mut places = std::iter::successors(after(0), |at| after(at + 1));
        places.find(|&at| run[at..at + wanted.len()].eq_ignore_ascii_case(wanted)).map(|at| start + at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_the_lines_that_match_alone() {
        let block = "one two\n\nTwo two\nthree \nfour";
        for (expression, expected) in [
            ("two", &[0, 2][..]),
            ("^$", &[1]),
            (r"two\s+", &[]),
            (r"e\s+", &[0, 3]),
            ("[^x]*four$", &[4]),
            ("(?i)^two", &[2]),
            ("x*", &[0, 1, 2, 3, 4]),
        ] {
            for block in [block.to_owned(), format!("{block}\n")] {
                let found = Matcher::new(expression, true, false).unwrap().lines(block.as_bytes());
                assert_eq!(found.iter().map(|(nth, _)| *nth).collect::<Vec<_>>(), expected, "{expression}");
            }
        }
    }

    #[test]
    fn a_text_is_found_in_any_case_at_any_place_and_look_alikes_are_not() {
        let matcher = Matcher::new("[Ab]", false, true).unwrap();
        for padding in FOLDED_RUN - 12..FOLDED_RUN + 4 {
            let block = format!("{}{{ab}}\n[aB]", "x".repeat(padding));
            assert_eq!(matcher.lines(block.as_bytes()), [(1, padding + 5..padding + 9)]);
        }
    }

    #[test]
    fn a_bad_expression_says_why() {
        assert!(Matcher::new("a(b", true, false).err().unwrap().ends_with("unclosed group"));
    }
}

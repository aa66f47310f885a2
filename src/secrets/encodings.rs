//! Undoes the encodings that hide a secret from a pattern.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use std::io::Read;
use std::ops::Range;

const SHORTEST_RUN: usize = 16;
const MOST_INFLATED: u64 = 1 << 20;

/// Stretches of lines that each hold an escape.
pub fn escaped_lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let first_escape = |part: &[u8]| memchr::memchr2_iter(b'%', b'\\', part).find(|&at| escape(&part[at..]).is_some());
    let next_line = |at: usize| memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length + 1);
    let mut end = 0;
    std::iter::from_fn(move || {
        let at = end + first_escape(&text[end..])?;
        end = next_line(at);
        while first_escape(&text[end..next_line(end)]).is_some() {
            end = next_line(end);
        }
        Some(memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)..end)
    })
}

/// Undoes one layer of percent and backslash escapes. Also gives where each byte, and the end, stood.
pub fn unescape(text: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let (mut plain, mut offsets) = (Vec::with_capacity(text.len()), Vec::with_capacity(text.len() + 1));
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let (byte, length) = escape(&text[at..]).unwrap_or((byte, 1));
        plain.push(byte);
        offsets.push(at);
        at += length;
    }
    offsets.push(text.len());
    (plain, offsets)
}

/// The byte that `text` starts with an escape for, and the length of that escape.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let hex = |high: u8, low: u8| Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8);
    match *text {
        [b'%', high, low, ..] => Some((hex(high, low)?, 3)),
        [b'\\', b'u', b'0', b'0', high, low, ..] => Some((hex(high, low)?, 6)),
        [b'\\', b'n', ..] => Some((b'\n', 2)),
        [b'\\', b'r' | b't', ..] => Some((b' ', 2)),
        [b'\\', byte @ (b'"' | b'\'' | b'/' | b'\\'), ..] => Some((byte, 2)),
        _ => None,
    }
}

fn is_base64(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128_u8 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Runs in either base64 alphabet, with their padding. Digests, ids and object names have one case only, and stay out.
pub fn base64_runs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            // Looking back from where the shortest run would end skips most of ordinary text.
            if let Some(gap) = text.get(from..from + SHORTEST_RUN)?.iter().rposition(|&byte| !is_base64(byte)) {
                from += gap + 1;
                continue;
            }
            let start = from;
            from += text[start..].iter().take_while(|&&byte| is_base64(byte)).count();
            let run = &text[start..from];
            from += text[from..].iter().take(2).take_while(|&&byte| byte == b'=').count();
            let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
            if capitals * 6 >= run.len() && run.iter().any(u8::is_ascii_lowercase) {
                return Some(start..from);
            }
        }
    })
}

/// The text that a run encodes, gzipped or not. The run may have lost its start and its end.
pub fn decode_base64(run: &[u8]) -> Option<Vec<u8>> {
    let run = &run[..run.iter().rposition(|&byte| byte != b'=')? + 1];
    if run.starts_with(b"H4sI") {
        let mut plain = Vec::new();
        // A stream that was cut still gives its start.
        let _ = flate2::read::GzDecoder::new(&decode(run)[..]).take(MOST_INFLATED).read_to_end(&mut plain);
        return Some(plain).filter(|plain| !plain.is_empty());
    }
    let middle = run.len().saturating_sub(48) / 8 * 4;
    let mut shifts = (0..4).filter_map(|shift| run.get(shift..));
    shifts.find(|rest| encodes_text(&rest[middle..rest.len().min(middle + 48)])).map(decode)
}

fn encodes_text(sample: &[u8]) -> bool {
    // A group that starts past `f` encodes a byte above ASCII, which rules out most words at once.
    let high = sample.iter().step_by(4).filter(|byte| !matches!(byte, b'A'..=b'Z' | b'a'..=b'f')).count();
    if high.saturating_sub(1) * 16 >= sample.len() * 3 / 4 {
        return false;
    }
    let bytes = decode(sample);
    let odd = bytes.iter().filter(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace()).count();
    odd * 16 < bytes.len()
}

fn decode(run: &[u8]) -> Vec<u8> {
    let standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    };
    let mut whole: Vec<u8> = run.iter().map(standard).collect();
    whole.resize(run.len().next_multiple_of(4), b'A');
    let mut plain = STANDARD_NO_PAD.decode(whole).unwrap_or_default();
    plain.truncate(run.len() * 3 / 4);
    plain
}

/// Names in camel case and paths are made of words, and random text changes case or has a digit every other letter.
pub fn looks_random(run: &[u8]) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_lowercase();
    let in_words: usize = run.split(|byte| !is_in_word(byte)).map(<[u8]>::len).filter(|&length| length >= 3).sum();
    let changes = run.windows(2).filter(|pair| is_in_word(&pair[0]) != is_in_word(&pair[1])).count();
    let separators = run.iter().filter(|byte| b"-_/".contains(byte)).count();
    // A line of 64 is the width of PEM, where a miss would cost most.
    let is_pem_line = run.len() == 64 && !run.iter().any(|byte| b"-_".contains(byte));
    if is_pem_line {
        return in_words * 5 < run.len() * 3 && (run.iter().any(u8::is_ascii_digit) || changes >= 24);
    }
    in_words * 5 < run.len() * 2 && changes * 4 >= run.len() && separators * 6 < run.len()
}

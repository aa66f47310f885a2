//! Private keys in PEM: whole, with a log's prefix on each line, or cut off at either end.

use super::super::encodings::looks_random;
use super::super::{Kind, Secret};
use super::{before, captured, compile, line_end};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::ops::Range;

const LONGEST_KEY: usize = 1 << 14;

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    for mark in regex!(r"PRIVATE KEY(?: BLOCK)?(?:-----)?").find_iter(text) {
        let opening = before(text, mark.start(), 32);
        let mut add = |range| found.push(Secret { range, kind: Kind::PrivateKey });
        if regex!(r"BEGIN [A-Z0-9 ]*$").is_match(opening) {
            let rest = mark.end()..text.len().min(mark.end() + LONGEST_KEY);
            let whole = regex!(r"^\s*([\w+/=:,-]{8}[\w+/=:,\s-]*?)\s*-----END");
            match captured(whole, text, rest.clone()).next() {
                Some(range) => add(range),
                None => body_lines(text, rest).into_iter().for_each(add),
            }
        } else if regex!(r"-----END [A-Z0-9 ]*$").is_match(opening) {
            let end = regex!(r"(?:^|[^\\\w+/=])((?:[A-Za-z0-9+/=]{16,}\s+)*[A-Za-z0-9+/=]+)\s*-----END [A-Z0-9 ]*$");
            let body = captured(end, text, mark.start().saturating_sub(LONGEST_KEY)..mark.start());
            // A log's own prefix may stand before the mark.
            body.filter(|range| range.len() >= 4 && !regex!(r"^\d+Z?$").is_match(&text[range.clone()])).for_each(add);
        }
    }
}

/// The base64 on each line of `rest`, for as long as there is any.
fn body_lines(text: &[u8], rest: Range<usize>) -> Vec<Range<usize>> {
    let full = regex!(
        r#"(?:^|[\s"'])((?:[A-Za-z0-9+/]{16,} +)*[A-Za-z0-9+/]{16,}={0,2})(?:\s*$|["']| ?…|\.\.\.)|^ ?([A-Za-z0-9+/]{8,})"#
    );
    let last = regex!(r#"(?:^|[\s"'])((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})["']?\s*$"#);
    let (mut lines, mut start) = (Vec::<Range<usize>>::new(), rest.start);
    while start < rest.end {
        let line = start..line_end(&text[..rest.end], start);
        start = line.end + 1;
        let follows_full_line =
            lines.last().is_some_and(|previous| previous.len() >= 64 && text[previous.end - 1] != b'=');
        let body = captured(full, text, line.clone()).last();
        match body.or_else(|| captured(last, text, line.clone()).next().filter(|_| follows_full_line)) {
            Some(range) => lines.push(range),
            None if line.start == rest.start => {}
            None if lines.is_empty() && regex!(r"Proc-Type:|DEK-Info:|^\S*\s*$").is_match(&text[line]) => {}
            None => break,
        }
    }
    lines
}

/// Certificates and public keys, which look as random as private ones.
pub fn public_blocks(text: &[u8]) -> Vec<Range<usize>> {
    let public = regex!(
        r"BEGIN (?:CERTIFICATE|CERTIFICATE REQUEST|(?:RSA )?PUBLIC KEY)-----[\s\\A-Za-z0-9+/=]*|ssh-\w+ AAAA\S+"
    );
    public.find_iter(text).map(|block| block.range()).collect()
}

/// The text ends in base64 as wide as PEM or OpenSSH writes it.
pub fn is_full_line(text: &[u8]) -> bool {
    let word = text.trim_ascii_end().rsplit(|&byte| !is_base64(byte)).next().unwrap_or_default();
    matches!(word.len(), 64 | 70 | 76) && word.iter().any(u8::is_ascii_uppercase) && looks_random(word)
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// What may be the last line of a key, which is too short to be told by its randomness alone.
pub fn last_lines(text: &[u8]) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut end = 0;
    for run in text
        .chunk_by(|&one, &next| is_base64(one) && is_base64(next) || next == b'=' && (is_base64(one) || one == b'='))
    {
        end += run.len();
        let is_after_escape = run[0] == b'n' && text[..end - run.len()].ends_with(b"\\");
        let range = end - run.len() + usize::from(is_after_escape)..end;
        if (4..=76).contains(&range.len()) && is_last_line(text, range.clone()) {
            lines.push(range);
        }
    }
    if !lines.is_empty() {
        let public = public_blocks(text);
        lines.retain(|line| {
            public.get(public.partition_point(|own| own.end <= line.start)).is_none_or(|own| own.start > line.start)
        });
    }
    lines
}

fn is_last_line(text: &[u8], range: Range<usize>) -> bool {
    let (run, before, after) = (&text[range.clone()], before(text, range.start, 160), &text[range.end..]);
    if !run.ends_with(b"=")
        && !run[1..].iter().any(u8::is_ascii_uppercase)
        && !matches!(after.first(), None | Some(b'\r' | b'\n'))
    {
        return false;
    }
    // OpenSSH's lines are 70 wide, so its last may start within a group of four.
    let Ok(bytes) = STANDARD.decode(&run[if run.len() % 4 == 2 { 2 } else { 0 }..]) else { return false };
    let is_text = bytes.len() > 4 && bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let ends_line = regex!(r"^[ \r]*(?:$|\n|\\+[rn])").is_match(after);
    let line_start = regex!(r"(?:^|\n|\\n)[ \t]*(?:\d{4}-\S+ (?:std\w+ [FP] )?)?$").find(before).filter(|_| ends_line);
    if line_start.is_some_and(|start| is_full_line(&before[..start.start()])) {
        return true;
    }
    let is_quoted = regex!(r#"(?:["'`]|“)$"#).is_match(before) && regex!(r#"^(?:\\*["'`]|”|\\+n)"#).is_match(after);
    let is_word =
        matches!(before.last(), None | Some(b' ' | b'(')) && regex!(r"^(?:$|[\s,;)]|\.(?:\s|$))").is_match(after);
    let is_apart = line_start.is_some() || is_quoted;
    // Operators note checksums of four bytes in annotations.
    let is_checksum =
        run.len() == 8 && regex!(r#"(?:\.io/|_io_dep_|\.configmap|\.secret)\S+ ?(?:\S*")?$"#).is_match(before);
    let is_quantity_or_path = regex!(r"^(?:\d+[kKMGTPE]i?B?(?:ps|/s)?|\+Inf|/[a-z]{3,}/.*)$").is_match(run);
    let is_field = regex!(r#"^\\*":"#).is_match(after) && before.ends_with(b"\"") && !run.ends_with(b"=");
    if is_text || is_field || is_quantity_or_path || is_checksum || !(is_apart || is_word) {
        return false;
    }
    let is_name =
        regex!(r"^(?:/?(?:[A-Z]{0,5}[a-z]{2,}|[A-Z]{2,5}s?|[A-Z]*v\d))+(?:V?\d+)?/?=?$|^(?:[a-z0-9/]+|[A-Z0-9/]+)=?$")
            .is_match(run);
    let is_camel_case = regex!(r"^(?:[A-Z][a-z]+\d?)*[A-Z][a-z]{3,}\d?(?:[A-Z][a-z]+\d?)*$").is_match(run);
    let is_name = is_name || is_camel_case;
    let is_mixed = run.iter().any(u8::is_ascii_uppercase) && run.iter().any(u8::is_ascii_lowercase);
    let has_digit = run.iter().any(|&byte| byte.is_ascii_digit() || byte == b'+');
    if run.ends_with(b"==") {
        true
    } else if run.ends_with(b"=") {
        line_start.is_some() || !is_name
    } else if is_apart {
        is_mixed && !is_name && (looks_random(run) || has_digit && !regex!("[a-z]{4}.*[a-z]{4}|[a-z]{6}").is_match(run))
    } else {
        run.len() >= 12 && is_mixed && has_digit && !is_name && looks_random(run)
    }
}

//! Reads the JSON of one value with the position of each part, which serde does not give.

use super::tree::{Builder, Position, Shape, Tree};
use super::{DEEPEST, Depth, Fault};
use crate::log::program::closing_quote;
use std::borrow::Cow;

/// Numbers stay text, since etcd's ids are too large for a float.
pub fn read(text: &str, start: Position, depth: Depth) -> (Tree, Option<Fault>) {
    let (mut builder, mut fault) = (Builder::default(), None);
    let (Position { mut line, mut column }, mut at) = (start, 0);
    let (mut key, mut parents, mut parent_depths) = (None::<(&str, Position)>, Vec::new(), Vec::new());
    // How many collections are open inside one that is left out.
    let mut skipped = 0_usize;
    while at < text.len() {
        let token = &text[at..at + token_length(&text.as_bytes()[at..])];
        let position = Position { line, column };
        at += token.len();
        if column > 0 || !token.starts_with([' ', '\t']) {
            column = column.saturating_add(token.len() as u32);
        }
        match token.as_bytes()[0] {
            b'\n' => (line, column) = (line.saturating_add(1), 0),
            b' ' | b'\t' | b'\r' | b':' => {}
            b',' => key = None,
            b'{' | b'[' if skipped > 0 => skipped += 1,
            b'}' | b']' if skipped > 0 => skipped -= 1,
            _ if skipped > 0 => {}
            b'}' | b']' => {
                builder.close();
                if parent_depths.pop_if(|own| *own == builder.depth()).is_some() {
                    parents.pop();
                }
                if builder.depth() == 0 {
                    break;
                }
            }
            b'"' if !token[1..].ends_with('"') => {
                key = None;
                fault.get_or_insert((line, "a string has no closing quote".to_owned()));
            }
            _ if key.is_none() && builder.is_in_map() => key = Some((token, position)),
            first => {
                let is_collection = matches!(first, b'{' | b'[');
                let (written, position) = key.take().unwrap_or(("", position));
                let name = written.trim_matches('"');
                if !written.is_empty() && !depth.takes(&parents, name, is_collection) {
                    skipped = usize::from(is_collection);
                } else if is_collection && builder.depth() >= DEEPEST {
                    return (builder.finish(), Some((line, format!("it nests deeper than {DEEPEST} levels"))));
                } else if is_collection {
                    if !written.is_empty() {
                        parents.push(name);
                        parent_depths.push(builder.depth());
                    }
                    builder.open(&unquoted(written), position, if first == b'{' { Shape::Map } else { Shape::List });
                } else if token == "null" {
                    builder.add(&unquoted(written), position, Shape::Null, "");
                } else {
                    let shape = if first == b'"' { Shape::Quoted } else { Shape::Plain };
                    builder.add(&unquoted(written), position, shape, &unquoted(token));
                }
            }
        }
    }
    let cut = (builder.depth() > 0).then(|| (line, "it ends in the middle of an object".to_owned()));
    (builder.finish(), fault.or(cut))
}

fn unquoted(token: &str) -> Cow<'_, str> {
    match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('\\') => serde_json::from_str(token).map_or(inner.into(), Cow::Owned),
        inner => inner.unwrap_or(token).into(),
    }
}

/// The length of the token that `text` starts with. A string that lost its closing quote ends with its line.
pub fn token_length(text: &[u8]) -> usize {
    let is_mark =
        |byte: &u8| matches!(byte, b'{' | b'}' | b'[' | b']' | b':' | b',' | b'"' | b' ' | b'\t' | b'\r' | b'\n');
    match text {
        [b'"', rest @ ..] => {
            let length = closing_quote(rest).map_or(rest.len(), |end| end + 1);
            1 + memchr::memchr(b'\n', &rest[..length]).unwrap_or(length)
        }
        [b' ', ..] => text.iter().take_while(|&&byte| byte == b' ').count(),
        _ => text.iter().position(is_mark).unwrap_or(text.len()).max(1),
    }
}

/// The length of the value that `text` starts with, or of the key and its value, up to the end of the line.
pub fn entry_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0);
    while let Some(first) = text.get(at) {
        match (first, depth) {
            (b'\n', _) | (b',' | b'}' | b']', 0) => break,
            (b'{' | b'[', _) => depth += 1,
            (b'}' | b']', _) => depth -= 1,
            _ => {}
        }
        at += token_length(&text[at..]);
    }
    at
}

pub fn opens_value(text: &[u8]) -> bool {
    let next = text.get(1..).unwrap_or_default().trim_ascii_start().first();
    matches!((text.first(), next), (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"')))
}

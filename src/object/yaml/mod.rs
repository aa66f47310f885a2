//! Reads the YAML of one object: a document, or an item of a list. Aliases are never expanded.

mod regular;

use super::tree::{Builder, Shape, Tree};
use super::{DEEPEST, Depth, Fault};
use saphyr_parser::{Event, Parser, ScalarStyle};

pub fn read(text: &str, first_line: u32, depth: Depth) -> (Tree, Option<Fault>) {
    let (wanted, numbers) = wanted_lines(text, first_line, depth);
    match regular::read(&wanted, &numbers).map_or_else(|| parse(&wanted, &numbers), |tree| (tree, None)) {
        // What was left out may have held an anchor, or the true place of the fault.
        (_, Some(_)) if depth != Depth::Whole => read(text, first_line, Depth::Whole),
        whole => whole,
    }
}

fn parse(text: &str, numbers: &[u32]) -> (Tree, Option<Fault>) {
    let line_at = |line: usize| numbers.get(line.saturating_sub(1)).or(numbers.last()).copied().unwrap_or(1);
    let (mut builder, mut key) = (Builder::default(), None);
    let mut is_item_list = text.trim_start().starts_with('-');
    let read = Parser::new_from_str(text).try_for_each(|event| {
        let (event, span) = event.map_err(|error| (line_at(error.marker().line()), error.info().to_owned()))?;
        let line = line_at(span.start.line());
        let (shape, scalar) = match event {
            Event::Scalar(scalar, ..) if key.is_none() && builder.is_in_map() => {
                key = Some((scalar, line));
                return Ok(());
            }
            Event::Scalar(scalar, ScalarStyle::Plain, ..) if matches!(&*scalar, "null" | "~" | "") => {
                (Shape::Null, "".into())
            }
            Event::Scalar(scalar, ScalarStyle::Plain, ..) => (Shape::Plain, scalar),
            Event::Scalar(scalar, ..) => (Shape::Quoted, scalar),
            Event::Alias(_) => (Shape::Plain, "(an alias)".into()),
            Event::SequenceStart(..) if std::mem::take(&mut is_item_list) => return Ok(()),
            Event::SequenceStart(..) => (Shape::List, "".into()),
            Event::MappingStart(..) => (Shape::Map, "".into()),
            Event::MappingEnd | Event::SequenceEnd => {
                builder.close();
                return Ok(());
            }
            _ => return Ok(()),
        };
        // An object starts at its first line, even if that one is left out.
        let (name, line) = key.take().unwrap_or(("".into(), if builder.depth() == 0 { line_at(1) } else { line }));
        match shape {
            Shape::List | Shape::Map if builder.depth() >= DEEPEST => {
                return Err((line, format!("it nests deeper than {DEEPEST} levels")));
            }
            Shape::List | Shape::Map => builder.open(&name, line, shape),
            _ => builder.add(&name, line, shape, &scalar),
        }
        Ok(())
    });
    (builder.finish(), read.err())
}

/// The lines that `depth` asks for, and their numbers. Indentation tells them apart far faster than parsing does.
fn wanted_lines(text: &str, first_line: u32, depth: Depth) -> (String, Vec<u32>) {
    let (mut wanted, mut numbers) = (String::with_capacity(text.len() + 1), Vec::with_capacity(64));
    let (mut keys, mut indents) = (Vec::new(), Vec::new());
    // Lines that are indented further than this go on with the value before them, and share its fate.
    let (mut value_indent, mut is_wanted) = (usize::MAX, true);
    for ((offset, bytes), number) in crate::text::lines_with_offsets(text.as_bytes()).zip(first_line..=u32::MAX) {
        let mut line = &text[offset..offset + bytes.len()];
        let indent = bytes.iter().take_while(|&&byte| byte == b' ').count();
        let is_dashed = bytes[indent..].starts_with(b"- ");
        let goes_on =
            indent > value_indent || indent == bytes.len() || (indent == value_indent && is_dashed && !is_wanted);
        if goes_on && !is_wanted {
            continue;
        }
        if !goes_on && bytes[indent] != b'#' {
            let content = if is_dashed { line[indent + 1..].trim_start_matches(' ') } else { &line[indent..] };
            let key_indent = line.len() - content.len();
            keys.truncate(indents.partition_point(|&own| own < key_indent));
            indents.truncate(keys.len());
            (value_indent, is_wanted) = (indent, true);
            if let Some((key, value)) = split_key(content) {
                (value_indent, is_wanted) = (key_indent, depth.takes(&keys, key, value.is_empty()));
                if is_wanted && value.is_empty() {
                    value_indent = usize::MAX;
                    keys.push(key);
                    indents.push(key_indent);
                } else if !is_wanted && (is_dashed || numbers.is_empty()) {
                    line = &line[..key_indent];
                } else if !is_wanted {
                    continue;
                }
            }
        }
        wanted.extend([line, "\n"]);
        numbers.push(number);
    }
    (wanted, numbers)
}

fn split_key(content: &str) -> Option<(&str, &str)> {
    let length = memchr::memchr(b' ', content.as_bytes()).unwrap_or(content.len());
    match content.as_bytes()[..length] {
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'/', .., b':'] => {
            Some((&content[..length - 1], content[length..].trim_ascii()))
        }
        _ => None,
    }
}

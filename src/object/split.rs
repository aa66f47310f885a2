//! Finds where each object of a file lies, without parsing it, so that a broken one loses only itself.

use super::json::token_length;
use super::{Syntax, opens_json};
use crate::text;
use std::ops::Range;

/// One document: a list of objects, or a single one.
#[derive(Default)]
pub struct Document {
    /// A list's items may leave these two out.
    pub kind: String,
    pub version: String,
    pub objects: Vec<Range<usize>>,
    pub is_list: bool,
    start: Option<usize>,
    has_metadata: bool,
}

/// `is_among_items` says that `bytes` go on with the items of a list.
pub fn documents(bytes: &[u8], syntax: Syntax, is_among_items: bool) -> Vec<Document> {
    let mut splitter = Splitter::default();
    splitter.document.is_list = is_among_items;
    match syntax {
        Syntax::Yaml => splitter.yaml(bytes),
        Syntax::Json => splitter.json(bytes),
    }
    splitter.end_document(bytes.len());
    splitter.done
}

#[derive(Default)]
struct Splitter {
    done: Vec<Document>,
    document: Document,
    item_start: Option<usize>,
}

impl Splitter {
    fn end_item(&mut self, end: usize) {
        self.document.objects.extend(self.item_start.take().map(|start| start..end));
    }

    fn end_document(&mut self, end: usize) {
        self.end_item(end);
        let mut document = std::mem::take(&mut self.document);
        document.objects.extend(document.start.filter(|_| !document.is_list).map(|start| start..end));
        self.done.extend((document.is_list || !document.objects.is_empty()).then_some(document));
    }

    fn note(&mut self, key: &[u8], value: &[u8]) {
        let value = || text::decode(value).trim_matches([' ', '"', '\'']).to_owned();
        match key {
            b"kind" => self.document.kind = value(),
            b"apiVersion" => self.document.version = value(),
            b"metadata" => self.document.has_metadata = true,
            _ => {}
        }
    }

    /// Outputs that were appended to one file have no marker between them.
    fn is_repeated(&self, key: &[u8]) -> bool {
        match key {
            b"kind" => !self.document.kind.is_empty(),
            b"apiVersion" => !self.document.version.is_empty(),
            key => key == b"metadata" && self.document.has_metadata,
        }
    }

    fn yaml(&mut self, bytes: &[u8]) {
        let (mut in_items, mut item_indent) = (self.document.is_list, None);
        for (offset, line) in text::lines_with_offsets(bytes) {
            let content = line.trim_ascii_start();
            let (indent, content) = (line.len() - content.len(), content.trim_ascii_end());
            let is_dashed = content.starts_with(b"- ") || content == b"-";
            let may_be_item = in_items || (indent == 0 && self.document.start.is_none());
            if is_dashed && may_be_item && *item_indent.get_or_insert(indent) == indent {
                self.end_item(offset);
                (self.item_start, self.document.is_list, in_items) = (Some(offset), true, true);
            } else if indent == 0 && !is_dashed && !content.is_empty() && !b"#}]".contains(&content[0]) {
                self.end_item(offset);
                (in_items, item_indent) = (content == b"items:", None);
                let (key, value) = content.split_at(memchr::memchr(b':', content).unwrap_or(0));
                let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./\"'".contains(byte);
                // Anything else at the margin is a document's marker, or a prompt around pasted output.
                let is_key = !key.is_empty() && key.iter().all(is_name);
                if !is_key || self.is_repeated(key) {
                    self.end_document(offset);
                }
                if is_key {
                    self.document.start.get_or_insert(offset);
                    self.note(key, &value[1..]);
                } else if let Some(flow) = [content, content.strip_prefix(b"--- ").unwrap_or_default()]
                    .iter()
                    .find(|own| own.starts_with(b"{"))
                {
                    self.document.start = Some(offset + content.len() - flow.len());
                }
            }
        }
    }

    fn json(&mut self, bytes: &[u8]) {
        let mut item_depth = self.document.is_list.then_some(2);
        let (mut at, mut depth) = (0, item_depth.unwrap_or(0_usize));
        let (mut key, mut last_string): (&[u8], &[u8]) = (b"", b"");
        while at < bytes.len() {
            let start = at;
            if depth == 0 && !bytes[at].is_ascii_whitespace() && !opens_json(&bytes[at..]) {
                at += memchr::memchr(b'\n', &bytes[at..]).unwrap_or(bytes.len() - at);
                continue;
            }
            at += token_length(&bytes[at..]);
            match bytes[start] {
                opener @ (b'{' | b'[') => {
                    self.document.start.get_or_insert(start);
                    if item_depth == Some(depth) {
                        self.item_start = Some(start);
                    } else if opener == b'[' && (depth == 0 || (depth == 1 && key.eq_ignore_ascii_case(b"items"))) {
                        (item_depth, self.document.is_list) = (Some(depth + 1), true);
                    }
                    depth += 1;
                }
                b'}' | b']' => {
                    item_depth = item_depth.filter(|&own| own < depth);
                    depth = depth.saturating_sub(1);
                    if depth == 0 {
                        self.end_document(at);
                    } else if item_depth == Some(depth) {
                        self.end_item(at);
                    }
                }
                b'"' if depth == 1 => {
                    last_string = bytes.get(start + 1..at - 1).unwrap_or_default();
                    self.note(key, last_string);
                }
                b':' if depth == 1 => key = last_string,
                b',' if depth == 1 => key = b"",
                _ => {}
            }
        }
    }
}

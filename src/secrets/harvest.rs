//! Collects the values of a block's secrets while a bundle loads, so that the gate knows them all before it shows any text.

use super::patterns::{Hint, Hints};
use super::{Kind, Secret, encodings, patterns};
use crate::text;
use regex::bytes::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// A message may be escaped by each program that passes it on.
const MOST_ESCAPES: u32 = 3;

const JSON_STRING: &str = r#""(?:[^"\\]|\\.)*""#;

/// Each value as it is written, and as it reads without its escapes or its base64.
pub fn values(block: &[u8]) -> Vec<(String, Kind)> {
    let mut values = BTreeMap::new();
    let mut add = |value: &[u8], kind: Kind| _ = values.entry(text::decode(value).into_owned()).or_insert(kind);
    let hints = Hints::of(block);
    in_layer(&hints, MOST_ESCAPES, &mut add);
    in_secret_objects(&hints, &mut add);
    values.into_iter().collect()
}

fn in_layer(hints: &Hints, escapes: u32, add: &mut dyn FnMut(&[u8], Kind)) {
    let (text, mut found) = (hints.text, Vec::new());
    patterns::find(hints, &mut found);
    for Secret { range, kind } in found.into_iter().filter(|secret| secret.kind != Kind::Opaque) {
        let value = &text[range];
        add(value, kind);
        // A Secret's value, or a registry's `user:password`.
        let decoded =
            encodings::decode_base64(value).filter(|plain| plain.trim_ascii().iter().all(u8::is_ascii_graphic));
        if let Some(plain) = decoded {
            let start =
                if patterns::is_login(&plain) { memchr::memchr(b':', &plain).map_or(0, |at| at + 1) } else { 0 };
            add(plain[start..].trim_ascii(), kind);
        }
    }
    // Unescaping is slow, and most escaped lines have nothing to do with secrets.
    for line in hints.lines(Hint::EscapedName).map(|line| &text[line]).take_while(|_| escapes > 0) {
        if encodings::escaped_lines(line).next().is_some() {
            in_layer(&Hints::of(&encodings::unescape(line).0), escapes - 1, add);
        }
    }
}

/// Any value of a Secret is secret, whatever its key.
fn in_secret_objects(hints: &Hints, add: &mut dyn FnMut(&[u8], Kind)) {
    static STRING: LazyLock<Regex> = LazyLock::new(|| patterns::compile(JSON_STRING));
    if hints.has(Hint::SecretKind) {
        in_fields(&text::lines(hints.text).map(Field::of).collect::<Vec<_>>(), add);
    }
    for line in hints.lines(Hint::SecretKind).map(|line| &hints.text[line]).filter(|line| line.contains(&b'{')) {
        in_fields(&Field::all_in_json(line), add);
        // An annotation holds the Secret as it was applied, with values that may have been replaced since.
        let strings = STRING.find_iter(line).map(|string| string.as_bytes());
        for string in strings.filter(|string| text::find(string, br#"\"Secret"#).is_some()) {
            let inner: String = serde_json::from_slice(string).unwrap_or_default();
            in_secret_objects(&Hints::of(inner.as_bytes()), add);
        }
    }
}

fn in_fields(fields: &[Field], add: &mut dyn FnMut(&[u8], Kind)) {
    let is_secret = |field: &Field| field.key == b"kind" && matches!(field.value, b"Secret" | b"SecretList");
    for (at, kind) in fields.iter().enumerate().filter(|(_, field)| is_secret(field)) {
        let is_inside = |field: &Field| field.indent >= kind.indent && !field.starts_object(kind.indent);
        let start = fields[..=at].iter().rposition(|field| !is_inside(field)).unwrap_or(0);
        let length = 1 + fields[start + 1..].iter().take_while(|field| is_inside(field)).count();
        let mut data_indent = None;
        for field in &fields[start..start + length] {
            if data_indent.is_none_or(|indent| field.indent <= indent) {
                // The API leaves the kind out of a list's items.
                let is_own = field.indent <= kind.indent || kind.value == b"SecretList";
                data_indent = (is_own && matches!(field.key, b"data" | b"stringData")).then_some(field.indent);
            } else if patterns::is_value(field.value) {
                add(field.value, Kind::Opaque);
            }
        }
    }
}

struct Field<'a> {
    /// Of the key, after any dash.
    indent: usize,
    is_dashed: bool,
    key: &'a [u8],
    value: &'a [u8],
}

impl Field<'_> {
    fn of(line: &[u8]) -> Field<'_> {
        let indent = line.iter().take_while(|byte| b" -".contains(byte)).count();
        let (key, value) = line[indent..].split_at(memchr::memchr(b':', &line[indent..]).unwrap_or(0));
        fn bare(mut text: &[u8]) -> &[u8] {
            while let [b':' | b' ' | b'"' | b'\'', rest @ ..] | [rest @ .., b',' | b' ' | b'"' | b'\''] = text {
                text = rest;
            }
            text
        }
        Field { indent, is_dashed: line[..indent].contains(&b'-'), key: bare(key), value: bare(value) }
    }

    /// The keys and closing braces of JSON on one line, as if it were indented.
    fn all_in_json(line: &[u8]) -> Vec<Field<'_>> {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| patterns::compile(&format!("[{{}}]|{JSON_STRING}(?:: ?(?:{JSON_STRING})?)?")));
        let (mut fields, mut indent) = (Vec::new(), 0_usize);
        for token in TOKEN.find_iter(line).map(|token| token.as_bytes()) {
            indent = indent.saturating_sub(usize::from(token == b"}")) + usize::from(token == b"{");
            fields.extend((token != b"{").then(|| Field { indent, ..Field::of(token) }));
        }
        fields
    }

    /// The dash of a list's item, or the marker of a document.
    fn starts_object(&self, indent: usize) -> bool {
        self.is_dashed && (self.indent == indent || self.key.is_empty() && self.value.is_empty())
    }
}

#[cfg(test)]
mod tests {
    fn values(text: &str) -> Vec<String> {
        super::values(text.as_bytes()).into_iter().map(|(value, _)| value).collect()
    }

    #[test]
    fn values_are_known_in_each_of_their_spellings() {
        assert_eq!(values(r#"err="{\"password\":\"Tr0ub4dor\"}""#), ["Tr0ub4dor"]);
        assert_eq!(values("http://me:Tr0ub%404dor@proxy"), ["Tr0ub%404dor", "Tr0ub@4dor"]);
        assert_eq!(values(r#"{"auth": "cm9ib3Q6VHIwdWI0ZG9y"}"#), ["Tr0ub4dor", "cm9ib3Q6VHIwdWI0ZG9y"]);
    }

    #[test]
    fn every_value_of_a_secret_counts_and_none_of_its_neighbours() {
        let list = "items:\n- data:\n    motto: b3BlbjEyMw==\n  kind: Secret\n  metadata:\n    name: till\n\
                    - data:\n    motto: public-text\n  kind: ConfigMap\n";
        assert_eq!(values(list), ["b3BlbjEyMw=="]);
        let json = "{\n  \"data\": {\n    \"motto\": \"b3BlbjEyMw==\"\n  },\n  \"kind\": \"Secret\"\n}\n";
        assert_eq!(values(json).last().unwrap(), "b3BlbjEyMw==");
        assert_eq!(values("kind: Secret\nstringData:\n  a: open123\n---\ndata:\n  b: public-text\n"), ["open123"]);
    }

    #[test]
    fn a_secret_is_known_in_minified_json_and_in_a_list_that_gives_its_items_no_kind() {
        let items = r#"{"items":[{"data":{"motto":"open123"},"kind":"Secret"},{"data":{"a":"public-text"},"kind":"ConfigMap"}]}"#;
        assert_eq!(values(items), ["open123"]);
        assert_eq!(values(&items.replace(':', ": ").replace(',', ", ")), ["open123"]);
        let raw = r#"{"kind":"SecretList","items":[{"metadata":{"name":"till-keys"},"data":{"motto":"open123"},"type":"Opaque"}]}"#;
        assert_eq!(values(raw), ["open123"]);
        assert_eq!(values("items:\n- data:\n    motto: open123\n  type: Opaque\nkind: SecretList\n"), ["open123"]);
    }

    #[test]
    fn a_secret_is_known_inside_a_string() {
        let applied = r#"{"data":{"motto":"open123"},"kind":"Secret"}"#;
        let once = serde_json::json!({"annotations": {"applied": applied}});
        let twice = serde_json::json!({"message": once.to_string()});
        for text in [once.to_string(), format!("{once:#}"), twice.to_string(), format!("applied: {applied:?}\n")] {
            assert_eq!(values(&text), ["open123"], "{text}");
        }
    }
}

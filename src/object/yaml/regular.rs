//! Reads YAML as `oc` writes it, by its indentation, in a fraction of the parser's time.
//!
//! Any scalar that is not simple goes to the parser, and so does the whole object if its structure is not. The tree is
//! the parser's either way.

use super::{parse, split_key};
use crate::object::{Builder, DEEPEST, Shape, Tree};

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// Empty in a blank line.
    content: &'a str,
    /// Where the content starts in the text.
    offset: usize,
    number: u32,
}

struct Reader<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
    next: usize,
    builder: Builder,
}

/// `numbers` are those of the lines of `text`.
pub fn read(text: &str, numbers: &[u32]) -> Option<Tree> {
    if memchr::memchr3(b'\t', b'\r', 0, text.as_bytes()).is_some() {
        return None;
    }
    let line = |((offset, bytes), &number): ((usize, &[u8]), _)| {
        Line { indent: 0, content: &text[offset..offset + bytes.len()], offset, number }.after(0)
    };
    let mut lines = Vec::with_capacity(numbers.len());
    lines.extend(crate::text::lines_with_offsets(text.as_bytes()).zip(numbers).map(line));
    let next = lines.iter().position(|line| !line.content.is_empty())?;
    let mut reader = Reader { text, lines, next, builder: Builder::with_capacity(text.len(), numbers.len() + 1) };
    // An item of a list is read without its dash.
    if reader.lines[next].is_dashed() {
        reader.pass_dash()?;
    }
    reader.collection("", numbers[0])?;
    (reader.next == reader.lines.len()).then(|| reader.builder.finish())
}

impl<'a> Line<'a> {
    fn is_dashed(self) -> bool {
        matches!(self.content.as_bytes(), [b'-'] | [b'-', b' ', ..])
    }

    /// What follows so many bytes, and the spaces after them.
    fn after(self, bytes: usize) -> Line<'a> {
        let skipped = bytes + self.content[bytes..].bytes().take_while(|byte| *byte == b' ').count();
        Line { indent: self.indent + skipped, content: &self.content[skipped..], offset: self.offset + skipped, ..self }
    }
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<Line<'a>> {
        self.lines.get(self.next).copied()
    }

    /// Moves on to an item's content, which is on the next line if its first key was left out.
    fn pass_dash(&mut self) -> Option<Line<'a>> {
        let dash = self.peek()?;
        self.lines[self.next] = dash.after(1);
        self.next += usize::from(self.lines[self.next].content.is_empty());
        self.peek().filter(|item| item.indent > dash.indent && !item.content.is_empty())
    }

    fn collection(&mut self, key: &str, number: u32) -> Option<()> {
        let first = self.peek().filter(|line| !line.content.is_empty() && self.builder.depth() < DEEPEST)?;
        let is_list = first.is_dashed();
        self.builder.open(key, number, if is_list { Shape::List } else { Shape::Map });
        while let Some(line) = self.peek().filter(|line| line.indent == first.indent && line.is_dashed() == is_list) {
            if is_list { self.item(line) } else { self.entry(line) }?;
        }
        self.builder.close();
        Some(())
    }

    fn item(&mut self, dash: Line) -> Option<()> {
        let item = self.pass_dash()?;
        if item.is_dashed() || split_key(item.content).is_some() {
            return self.collection("", item.number);
        }
        (item.number == dash.number && !item.content.starts_with(['|', '>'])).then_some(())?;
        self.scalar("", dash.indent, item)
    }

    fn entry(&mut self, line: Line<'a>) -> Option<()> {
        let (key, value) = split_key(line.content)?;
        if !value.is_empty() {
            return self.scalar(key, line.indent, line.after(key.len() + 1));
        }
        self.next += 1;
        match self.peek() {
            Some(below) if below.indent > line.indent || below.indent == line.indent && below.is_dashed() => {
                return self.collection(key, line.number);
            }
            _ => self.builder.add(key, line.number, Shape::Null, ""),
        }
        Some(())
    }

    /// `indent` is that of its key or its dash.
    fn scalar(&mut self, key: &str, indent: usize, value: Line) -> Option<()> {
        let goes_on = |line: &&Line| line.indent > indent || line.content.is_empty();
        let later = self.lines[self.next + 1..].iter().take_while(goes_on).count();
        self.next += 1 + later;
        match simple(value.content).filter(|_| later == 0 && self.builder.depth() < DEEPEST) {
            Some((shape, scalar)) => self.builder.add(key, value.number, shape, scalar),
            None => {
                let end = self.peek().map_or(self.text.len(), |line| line.offset - line.indent);
                let (tree, fault) = parse(&[&" ".repeat(indent), "k: ", &self.text[value.offset..end]].concat(), &[]);
                let own = tree.root().get("k");
                let is_scalar = fault.is_none() && matches!(own.shape(), Shape::Plain | Shape::Quoted);
                (is_scalar && !value.content.starts_with(['&', '*', '!', '#'])).then_some(())?;
                self.builder.add(key, value.number, own.shape(), own.scalar());
            }
        }
        Some(())
    }
}

/// A value that is what it looks like.
fn simple(text: &str) -> Option<(Shape, &str)> {
    match text.as_bytes() {
        b"{}" => Some((Shape::Map, "")),
        b"[]" => Some((Shape::List, "")),
        b"null" => Some((Shape::Null, "")),
        [quote @ (b'"' | b'\''), inner @ .., last] if last == quote => {
            memchr::memchr2(*quote, b'\\', inner).is_none().then(|| (Shape::Quoted, &text[1..text.len() - 1]))
        }
        [.., b':' | b' '] => None,
        bytes @ ([b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/', ..] | [b'-', b'-', b'a'..=b'z', ..]) => {
            let is_marked = |space: usize| bytes[space - 1] == b':' || bytes[space + 1] == b'#';
            (!memchr::memchr_iter(b' ', bytes).any(is_marked)).then_some((Shape::Plain, text))
        }
        _ => None,
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::super::wanted_lines;
    use super::*;
    use crate::object::{Depth, Syntax, split};
    use proptest::prelude::*;

    /// Says whether the text was regular.
    fn is_read_as_the_parser_does(text: &str, depth: Depth) -> bool {
        let (text, numbers) = wanted_lines(text, 7, depth);
        read(&text, &numbers).map(|tree| assert_eq!((tree, None), parse(&text, &numbers), "{text}")).is_some()
    }

    #[test]
    fn what_oc_writes_is_regular() {
        let pod = r#"- data: {}
  metadata:
    annotations:
      note: |-
        one
        two
    ownerReferences:
    - controller: true
      uid: "1"
  spec:
    args:
    - --port=1
  status:
    message: 'it says: no, and
      no again'
    reason: null
"#;
        for depth in [Depth::Outline, Depth::Brief, Depth::Whole] {
            assert!(is_read_as_the_parser_does(pod, depth));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]

        #[test]
        fn any_text_gives_the_tree_of_the_parser_or_none(
            lines in prop::collection::vec(
                concat!(
                    r"(|||  |  | |    )(|||- |- - |-)(a: |data: |b:|b:|k:\{x\}: |c d: |)",
                    r#"(||x|x|null|~|\{\}|\[\]|"q"|'q'|'it''s'|"a\\n"|"open|shut"|x #c|x: y|x:|--f=1|\||\|-|>\+|\|2|&n x|\*n|\[x\]|é|x |#c)"#,
                ),
                1..6,
            ),
        ) {
            for depth in [Depth::Outline, Depth::Whole] {
                is_read_as_the_parser_does(&lines.join("\n"), depth);
            }
        }
    }

    #[test]
    #[cfg_attr(not(has_shared), ignore = "needs ../shared")]
    fn the_objects_of_a_real_must_gather_give_the_tree_of_the_parser() {
        use std::io::Read;
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/bundles/must-gather-4.18-gcp.tar.gz");
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()));
        let (mut regular, mut all) = (0, 0);
        for mut member in archive.entries().unwrap().map(Result::unwrap) {
            let mut text = String::new();
            if member.path_bytes().ends_with(b".yaml") && member.read_to_string(&mut text).is_ok() {
                let documents = split::documents(text.as_bytes(), Syntax::Yaml, false);
                for range in documents.into_iter().flat_map(|document| document.objects) {
                    is_read_as_the_parser_does(&text[range.clone()], Depth::Whole);
                    regular += usize::from(is_read_as_the_parser_does(&text[range], Depth::Outline));
                    all += 1;
                }
            }
        }
        assert!(all > 10_000 && regular * 100 > all * 95, "{regular} of {all}");
    }
}

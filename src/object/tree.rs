//! The value of one object, with the position of each part. It is two allocations, since a bundle has up to a million.

use crate::time::Time;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// Each key, followed by its scalar.
    text: String,
    /// Each value, followed by those inside it.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Slot {
    position: Position,
    start: u32,
    key_length: u16,
    shape: Shape,
    /// The bytes of a scalar, or the slots inside a collection.
    length: u32,
}

/// Where a value is written in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    /// In JSON, the bytes between the line's indentation and the value. It tells apart the values of minified JSON.
    pub column: u32,
}

impl From<u32> for Position {
    fn from(line: u32) -> Position {
        Position { line, column: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Null,
    /// Written without quotes, so it may be a number or a boolean.
    Plain,
    Quoted,
    List,
    Map,
}

/// A part of a tree. One that does not exist reads as empty, so that look-ups can be chained.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value<'a> {
    text: &'a str,
    slots: &'a [Slot],
}

impl Tree {
    pub fn root(&self) -> Value<'_> {
        Value { text: &self.text, slots: &self.slots }
    }
}

impl Slot {
    fn inner_slots(self) -> usize {
        if matches!(self.shape, Shape::List | Shape::Map) { self.length as usize } else { 0 }
    }
}

impl<'a> Value<'a> {
    pub fn shape(self) -> Shape {
        self.slots.first().map_or(Shape::Null, |slot| slot.shape)
    }

    pub fn exists(self) -> bool {
        self.shape() != Shape::Null
    }

    /// For a value in a map, that of its key.
    pub fn position(self) -> Position {
        self.slots.first().map(|slot| slot.position).unwrap_or_default()
    }

    pub fn line(self) -> u32 {
        self.position().line
    }

    pub fn key(self) -> &'a str {
        self.slots.first().map_or("", |slot| &self.text[slot.start as usize..][..slot.key_length.into()])
    }

    pub fn scalar(self) -> &'a str {
        match self.slots.first() {
            Some(slot) if matches!(slot.shape, Shape::Plain | Shape::Quoted) => {
                &self.text[slot.start as usize + usize::from(slot.key_length)..][..slot.length as usize]
            }
            _ => "",
        }
    }

    fn children(self, shape: Shape) -> impl Iterator<Item = Value<'a>> + Clone {
        let mut rest = if self.shape() == shape { &self.slots[1..] } else { &[] };
        std::iter::from_fn(move || {
            let slots = rest.split_off(..1 + rest.first()?.inner_slots())?;
            Some(Value { slots, ..self })
        })
    }

    pub fn items(self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.children(Shape::List)
    }

    /// The values of a map, each of which knows its key.
    pub fn entries(self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.children(Shape::Map)
    }

    /// The keys and scalars of a map, such as labels.
    pub fn pairs(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.entries().map(|entry| (entry.key(), entry.scalar()))
    }

    pub fn get(self, key: &str) -> Value<'a> {
        self.entries().find(|entry| entry.key() == key).unwrap_or_default()
    }

    /// The first value at `path`. A key may hold dots, as in `metadata.labels.app.kubernetes.io/name`.
    pub fn at(self, path: &str) -> Value<'a> {
        if memchr::memchr2(b'[', b'\\', path.as_bytes()).is_some() || path.starts_with('.') {
            return self.all(path).first().copied().unwrap_or_default();
        }
        self.below(path).unwrap_or_default()
    }

    fn below(self, path: &str) -> Option<Value<'a>> {
        let (wanted, mut at) = (path.as_bytes(), 1);
        // Every look-up comes through here, so it rules keys out by their length and their first byte.
        while let Some(slot) = self.slots.get(at).filter(|_| self.shape() == Shape::Map) {
            let (length, end) = (usize::from(slot.key_length), at + 1 + slot.inner_slots());
            let may_be = wanted.get(length).map_or(length == wanted.len(), |after| *after == b'.')
                && (length == 0 || self.text.as_bytes()[slot.start as usize] == wanted[0]);
            if may_be {
                let entry = Value { slots: &self.slots[at..end], ..self };
                match path.strip_prefix(entry.key()) {
                    Some("") => return Some(entry),
                    Some(rest) if let Some(found) = entry.below(&rest[1..]) => return Some(found),
                    _ => {}
                }
            }
            at = end;
        }
        None
    }

    /// What is at `path`, in the JSONPath that `oc` uses for columns: `a.b\.c[0]`, `a[*].b` and `a[?(@.b=="c")].d`.
    pub fn all(self, path: &str) -> Vec<Value<'a>> {
        let (mut found, mut rest) = (vec![self], path);
        loop {
            rest = rest.trim_start_matches('.');
            found.retain(|value| value.exists());
            if rest.is_empty() || found.is_empty() {
                return found;
            }
            if let Some(bracket) = rest.strip_prefix('[') {
                let (inside, after) = bracket.split_once(']').unwrap_or((bracket, ""));
                (found, rest) = (found.into_iter().flat_map(|value| value.select(inside)).collect(), after);
            } else {
                let mut ends = rest.match_indices(['.', '[']).map(|(at, _)| at);
                let (key, after) = rest.split_at(ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len()));
                let key = key.replace('\\', "");
                (found, rest) = (found.into_iter().map(|value| value.get(&key)).collect(), after);
            }
        }
    }

    fn select(self, selector: &str) -> Vec<Value<'a>> {
        let unquoted = |text: &str| text.trim_matches([' ', '"', '\'', ')']).replace('\\', "");
        match selector.strip_prefix("?(@.").and_then(|test| test.split_once("==")) {
            Some((key, wanted)) => {
                let wanted = unquoted(wanted);
                self.items().filter(|item| item.text(key.trim()) == wanted).collect()
            }
            None if selector == "*" => self.items().collect(),
            None => vec![match selector.parse::<usize>() {
                Ok(index) => self.items().nth(index).unwrap_or_default(),
                Err(_) => self.get(&unquoted(selector)),
            }],
        }
    }

    /// The value at `path`, if it is text that is not empty.
    pub fn field(self, path: &str) -> Option<Value<'a>> {
        Some(self.at(path)).filter(|value| !value.scalar().is_empty())
    }

    pub fn text(self, path: &str) -> &'a str {
        self.at(path).scalar()
    }

    /// The first of `paths` that has text.
    pub fn first(self, paths: &[&str]) -> &'a str {
        paths.iter().find_map(|path| self.field(path)).unwrap_or_default().scalar()
    }

    /// The items of the list at `path`.
    pub fn list(self, path: &str) -> impl Iterator<Item = Value<'a>> + Clone + use<'a> {
        self.at(path).items()
    }

    /// All scalars at `path`, and those in lists there.
    pub fn joined(self, path: &str) -> String {
        let scalars = self.all(path).into_iter().flat_map(|value| std::iter::once(value).chain(value.items()));
        scalars.map(Value::scalar).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(",")
    }

    pub fn number<T: std::str::FromStr>(self, path: &str) -> Option<T> {
        self.text(path).parse().ok()
    }

    /// The API leaves out a count that is zero.
    pub fn count(self, path: &str) -> i64 {
        self.number(path).unwrap_or(0)
    }

    pub fn is_true(self, path: &str) -> bool {
        self.text(path) == "true"
    }

    pub fn time(self, path: &str) -> Option<Time> {
        Time::parse(self.text(path))
    }

    /// The position of `path`, or else this value's own.
    pub fn position_of(self, path: &str) -> Position {
        Some(self.at(path)).filter(|value| value.exists()).unwrap_or(self).position()
    }

    pub fn conditions(self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.list("status.conditions")
    }

    pub fn condition(self, kind: &str) -> Option<Value<'a>> {
        self.conditions().find(|condition| condition.text("type") == kind)
    }

    /// The condition, if it has this status.
    pub fn condition_is(self, kind: &str, status: &str) -> Option<Value<'a>> {
        self.condition(kind).filter(|condition| condition.text("status") == status)
    }

    /// Whether both are the same part of one tree.
    pub fn is(self, other: Value) -> bool {
        std::ptr::eq(self.slots, other.slots)
    }

    /// A copy that lacks some parts.
    pub fn without(self, is_left_out: &dyn Fn(Value) -> bool) -> Tree {
        let mut builder = Builder::default();
        self.copy(is_left_out, &mut builder);
        builder.finish()
    }

    fn copy(self, is_left_out: &dyn Fn(Value) -> bool, builder: &mut Builder) {
        if !matches!(self.shape(), Shape::List | Shape::Map) {
            return builder.add(self.key(), self.position(), self.shape(), self.scalar());
        }
        builder.open(self.key(), self.position(), self.shape());
        self.children(self.shape())
            .filter(|child| !is_left_out(*child))
            .for_each(|child| child.copy(is_left_out, builder));
        builder.close();
    }

    /// Calls `each` with every scalar and the key above it.
    pub fn each_scalar(self, key: &'a str, each: &mut dyn FnMut(&'a str, Value<'a>)) {
        match self.shape() {
            Shape::Map => self.entries().for_each(|entry| entry.each_scalar(entry.key(), each)),
            Shape::List => self.items().for_each(|item| item.each_scalar(key, each)),
            _ => each(key, self),
        }
    }
}

/// Writes a tree in the order of its text. The key of a list's item is empty.
#[derive(Default)]
pub struct Builder {
    tree: Tree,
    open: Vec<usize>,
}

impl Builder {
    pub fn with_capacity(text: usize, values: usize) -> Builder {
        Builder {
            tree: Tree { text: String::with_capacity(text), slots: Vec::with_capacity(values) },
            open: Vec::new(),
        }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn is_in_map(&self) -> bool {
        self.open.last().is_some_and(|&at| self.tree.slots[at].shape == Shape::Map)
    }

    pub fn add(&mut self, key: &str, position: impl Into<Position>, shape: Shape, scalar: &str) {
        let Tree { text, slots } = &mut self.tree;
        let key = &key[..key.floor_char_boundary(u16::MAX.into())];
        let (start, key_length) = (text.len() as u32, key.len() as u16);
        slots.push(Slot { position: position.into(), start, key_length, shape, length: scalar.len() as u32 });
        text.extend([key, scalar]);
    }

    /// What is added from now until [`Builder::close`] goes inside this list or map.
    pub fn open(&mut self, key: &str, position: impl Into<Position>, shape: Shape) {
        self.open.push(self.tree.slots.len());
        self.add(key, position, shape, "");
    }

    pub fn close(&mut self) {
        if let Some(at) = self.open.pop() {
            self.tree.slots[at].length = (self.tree.slots.len() - at - 1) as u32;
        }
    }

    pub fn finish(mut self) -> Tree {
        while self.depth() > 0 {
            self.close();
        }
        let Tree { mut text, mut slots } = self.tree;
        slots.truncate(slots.first().map_or(0, |root| 1 + root.inner_slots()));
        text.shrink_to_fit();
        slots.shrink_to_fit();
        Tree { text, slots }
    }
}

#[cfg(test)]
mod tests {
    use crate::object::{Depth, Syntax, read};

    #[test]
    fn paths_are_read_as_oc_reads_them() {
        let yaml = "l: {a: y, a.b/c: x}\nc:\n- {t: A, s: 1}\n- {t: B, s: 2}\nm: [p, q]";
        let (tree, _) = read(yaml.as_bytes(), Syntax::Yaml, 1, Depth::Whole);
        assert_eq!(tree.root().text("l.a.b/c"), "x");
        for (path, expected) in [
            (".l.a\\.b/c", "x"),
            (".l['a\\.b/c']", "x"),
            (".c[?(@.t==\"B\")].s", "2"),
            (".c[?(@.t == 'A')].s", "1"),
            ("c[*].t", "A,B"),
            ("c[1].t", "B"),
            ("m", "p,q"),
            ("c[9].t", ""),
            ("c[", ""),
        ] {
            assert_eq!(tree.root().joined(path), expected, "{path}");
        }
    }
}

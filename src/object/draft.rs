//! A tree that is filled in any order, for objects that are rebuilt from printed text.

use super::tree::{Builder, Shape, Tree};

#[derive(Clone, Debug, Default)]
pub struct Draft {
    line: u32,
    scalar: Option<String>,
    entries: Vec<(String, Draft)>,
    items: Vec<Draft>,
}

impl Draft {
    pub fn at_line(line: u32) -> Draft {
        Draft { line, ..Draft::default() }
    }

    /// The value under one key, which may hold dots. It is made at `line` if it is new.
    pub fn entry(&mut self, key: &str, line: u32) -> &mut Draft {
        let at = self.entries.iter().rposition(|(own, _)| own == key).unwrap_or(self.entries.len());
        self.entries.extend((at == self.entries.len()).then(|| (key.to_owned(), Draft::at_line(line))));
        &mut self.entries[at].1
    }

    /// The same for a dotted path.
    pub fn at(&mut self, path: &str, line: u32) -> &mut Draft {
        path.split('.').fold(self, |draft, key| draft.entry(key, line))
    }

    /// Adds an item to the list at `path`.
    pub fn push(&mut self, path: &str, line: u32) -> &mut Draft {
        self.at(path, line).items.push_mut(Draft::at_line(line))
    }

    pub fn put(&mut self, scalar: &str) {
        self.scalar = Some(scalar.to_owned());
    }

    /// Empty text sets nothing.
    pub fn set(&mut self, path: &str, line: u32, scalar: &str) -> &mut Draft {
        if !scalar.is_empty() {
            self.at(path, line).put(scalar);
        }
        self
    }

    pub fn finish(&self) -> Tree {
        let mut builder = Builder::default();
        self.write("", &mut builder);
        builder.finish()
    }

    fn write(&self, key: &str, builder: &mut Builder) {
        if let Some(scalar) = &self.scalar {
            let is_literal = scalar.parse::<i64>().is_ok() || matches!(scalar.as_str(), "true" | "false");
            return builder.add(key, self.line, if is_literal { Shape::Plain } else { Shape::Quoted }, scalar);
        }
        builder.open(key, self.line, if self.items.is_empty() { Shape::Map } else { Shape::List });
        self.entries.iter().filter(|_| self.items.is_empty()).for_each(|(key, draft)| draft.write(key, builder));
        self.items.iter().for_each(|draft| draft.write("", builder));
        builder.close();
    }
}

//! A tree that is filled in any order, for objects that are rebuilt from printed text.

use super::tree::{Builder, Shape, Tree};
use crate::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    line: u32,
    scalar: Option<String>,
    entries: Vec<(String, Draft)>,
    items: Vec<Draft>,
    is_list: bool,
    /// A time that is known only by how long ago it was.
    age: Option<i64>,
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
        self.at(path, line).add_item(line)
    }

    pub fn add_item(&mut self, line: u32) -> &mut Draft {
        self.is_list = true;
        self.items.push_mut(Draft::at_line(line))
    }

    /// Makes a list that may stay empty.
    pub fn open_list(&mut self, path: &str, line: u32) {
        self.at(path, line).is_list = true;
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    fn find(&self, path: &str) -> Option<&Draft> {
        path.split('.').try_fold(self, |draft, key| draft.entries.iter().find(|own| own.0 == key).map(|own| &own.1))
    }

    fn find_mut(&mut self, path: &str) -> Option<&mut Draft> {
        path.split('.')
            .try_fold(self, |draft, key| draft.entries.iter_mut().find(|own| own.0 == key).map(|own| &mut own.1))
    }

    pub fn text(&self, path: &str) -> &str {
        self.find(path).and_then(|draft| draft.scalar.as_deref()).unwrap_or_default()
    }

    pub fn items(&self, path: &str) -> &[Draft] {
        self.find(path).map_or(&[], |draft| &draft.items)
    }

    pub fn last_item(&mut self, path: &str) -> Option<&mut Draft> {
        self.find_mut(path)?.items.last_mut()
    }

    pub fn remove(&mut self, path: &str) {
        if let Some((parent, key)) = path.rsplit_once('.').and_then(|(parent, key)| Some((self.find_mut(parent)?, key)))
        {
            parent.entries.retain(|(own, _)| own != key);
        }
    }

    pub fn age(&self, path: &str) -> Option<i64> {
        self.find(path)?.age
    }

    pub fn set_age(&mut self, path: &str, line: u32, age: Option<i64>) {
        if age.is_some() {
            self.at(path, line).age = age;
        }
    }

    /// Turns ages into times, or drops them if there is none to count back from.
    pub fn date_ages(&mut self, now: Option<Time>) {
        if let Some((now, age)) = now.zip(self.age) {
            self.put(&(now - age).rfc3339());
        }
        self.entries.iter_mut().for_each(|(_, draft)| draft.date_ages(now));
        self.entries.retain(|(_, draft)| draft.age.is_none() || draft.scalar.is_some());
    }

    /// The latest time that `read` makes of a key and its scalar.
    pub fn latest(&self, read: &dyn Fn(&str, &str) -> Option<Time>) -> Option<Time> {
        let own = |(key, draft): &(String, Draft)| {
            draft.scalar.as_ref().map_or_else(|| draft.latest(read), |text| read(key, text))
        };
        self.entries.iter().map(own).chain(self.items.iter().map(|item| item.latest(read))).max().flatten()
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
        builder.open(key, self.line, if self.is_list { Shape::List } else { Shape::Map });
        self.entries.iter().filter(|_| !self.is_list).for_each(|(key, draft)| draft.write(key, builder));
        self.items.iter().for_each(|draft| draft.write("", builder));
        builder.close();
    }
}

//! The values that are secret somewhere in a bundle, to find them where they stand without a label, or in part.

use crate::secrets::{Kind, Secret};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Bound;

/// Fewer characters than this tell little about a secret, and occur by chance.
const SHORTEST: usize = 5;
/// The same for a value of letters alone or digits alone, and for one part of a value.
const SHORTEST_PLAIN: usize = 8;
const ELLIPSIS: &str = "…";

/// Values are kept in lower case, since ids are made of lower-cased text.
#[derive(Clone, Default)]
pub struct KnownValues {
    values: BTreeMap<Vec<u8>, Kind>,
    reversed: BTreeMap<Vec<u8>, Kind>,
    starts: FxHashSet<[u8; SHORTEST]>,
}

impl KnownValues {
    /// A password such as `postgres` may also be one of the bundle's `names`, or a word of our own `prose`. To remove
    /// it from those would garble them and give it away, so it is left to its label.
    pub fn new<'a>(
        values: impl IntoIterator<Item = (&'a str, Kind)>,
        names: impl IntoIterator<Item = &'a str>,
        prose: impl IntoIterator<Item = &'a str>,
    ) -> KnownValues {
        let mut known = KnownValues::default();
        for (value, kind) in values {
            let parts = value.split(|c: char| !c.is_ascii_alphanumeric());
            let parts = parts.filter(|part| part.len() >= SHORTEST_PLAIN && !is_plain(part.as_bytes()));
            let words = value.split_whitespace().chain([value]);
            let is_long = |word: &&str| word.len() >= if is_plain(word.as_bytes()) { SHORTEST_PLAIN } else { SHORTEST };
            for word in words.filter(is_long).chain(parts) {
                let key = word.to_ascii_lowercase().into_bytes();
                known.starts.extend(key.first_chunk());
                known.values.entry(key).and_modify(|own| *own = kind.min(*own)).or_insert(kind);
            }
        }
        if !known.values.is_empty() {
            for text in names.into_iter().chain(prose) {
                let (text, mut found) = (text.to_ascii_lowercase(), Vec::new());
                known.find_whole(text.as_bytes(), &mut found);
                for Secret { range, .. } in found {
                    known.values.remove(&text.as_bytes()[range]);
                }
            }
        }
        known.reversed = known.values.iter().map(|(value, kind)| (reversed(value), *kind)).collect();
        known
    }

    pub fn find(&self, text: &str, found: &mut Vec<Secret>) {
        if self.values.is_empty() {
            return;
        }
        let text = text.to_ascii_lowercase();
        self.find_whole(text.as_bytes(), found);
        // A title may have been shortened in the middle of a value.
        for (cut, _) in text.match_indices(ELLIPSIS) {
            let (before, after) = (text[..cut].trim_end(), text[cut + ELLIPSIS.len()..].trim_start());
            let (head, tail) = (before.rsplit(' ').next().unwrap_or(""), after.split(' ').next().unwrap_or(""));
            let resumes = text.len() - after.len();
            found.extend(head.char_indices().find_map(|(at, _)| {
                let kind = continued(&self.values, &head.as_bytes()[at..])?;
                Some(Secret { range: before.len() - head.len() + at..before.len(), kind })
            }));
            found.extend((SHORTEST..=tail.floor_char_boundary(256)).rev().find_map(|end| {
                let kind = continued(&self.reversed, &reversed(tail.get(..end)?.as_bytes()))?;
                Some(Secret { range: resumes..resumes + end, kind })
            }));
        }
    }

    fn find_whole(&self, text: &[u8], found: &mut Vec<Secret>) {
        let mut done = 0;
        for (at, start) in text.array_windows().enumerate() {
            if at < done || !self.starts.contains(start) {
                continue;
            }
            let Some((value, kind)) = self.longest_at(&text[at..]) else { continue };
            let range = at..at + value.len();
            let neighbours = [text[..at].last(), text.get(range.end)];
            if !is_plain(value) || !neighbours.into_iter().flatten().any(u8::is_ascii_alphanumeric) {
                done = range.end;
                found.push(Secret { range, kind });
            }
        }
    }

    /// The longest value that `text` starts with.
    fn longest_at(&self, mut text: &[u8]) -> Option<(&[u8], Kind)> {
        while text.len() >= SHORTEST {
            let (nearest, kind) =
                self.values.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            if text.starts_with(nearest) {
                return Some((nearest, *kind));
            }
            text = &text[..nearest.iter().zip(text).take_while(|(left, right)| left == right).count()];
        }
        None
    }
}

/// The kind of a value that starts with `piece`.
fn continued(values: &BTreeMap<Vec<u8>, Kind>, piece: &[u8]) -> Option<Kind> {
    let (value, kind) = values.range::<[u8], _>((Bound::Included(piece), Bound::Unbounded)).next()?;
    (piece.len() >= SHORTEST && value.starts_with(piece)).then_some(*kind)
}

/// A word or a number.
fn is_plain(value: &[u8]) -> bool {
    value.iter().all(u8::is_ascii_digit)
        || (value.first().is_some_and(u8::is_ascii_alphabetic) && value[1..].iter().all(u8::is_ascii_lowercase))
}

fn reversed(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().rev().copied().collect()
}

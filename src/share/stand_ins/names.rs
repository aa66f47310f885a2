//! Finds known names in any spelling: `oak-1.acme.com` is also `OAK_1_ACME_COM` and `oak-1-acme-com`.

use super::Found;
use super::text::words;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct Names {
    /// The noun of each name, by its key.
    nouns: BTreeMap<String, &'static str>,
    /// Keys that are sought inside longer words too, as `acmebank` in `acmebankprod`.
    stems: Vec<String>,
}

const LONGEST_NAME: usize = 253;
const SHORTEST_STEM: usize = 7;
const MOST_STEMS: usize = 200;
/// Less than this of a name that was cut short tells little, and occurs by chance.
const SHORTEST_PIECE: usize = 5;
const MOST_WORDS_IN_PIECE: usize = 8;

/// What all spellings of a name share: its letters and digits in lower case.
pub fn key(name: &str) -> String {
    let mut key = String::new();
    words(name).into_iter().for_each(|word| extend(&mut key, &name[word]));
    key
}

fn extend(key: &mut String, word: &str) {
    // rack-1-12 is not rack-11-2.
    if key.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit()) {
        key.push('-');
    }
    key.extend(word.chars().flat_map(char::to_lowercase));
}

impl Names {
    pub fn insert(&mut self, noun: &'static str, name: &str) {
        let key = key(name);
        if key.is_empty() || key.len() > LONGEST_NAME || self.nouns.contains_key(&key) {
            return;
        }
        if matches!(noun, "org" | "cluster") && key.len() >= SHORTEST_STEM && self.stems.len() < MOST_STEMS {
            self.stems.push(key.clone());
        }
        self.nouns.insert(key, noun);
    }

    pub fn is_domain(&self, name: &str) -> bool {
        self.nouns.get(&key(name)) == Some(&"domain")
    }

    /// Each find with its name's key. Finds may overlap, and the better comes first.
    pub fn find(&self, text: &str) -> Vec<(Found, String)> {
        let words = words(text);
        let mut found: Vec<_> = (0..words.len()).flat_map(|first| self.starting_at(text, &words[first..])).collect();
        found.sort_by_key(|(found, _)| std::cmp::Reverse(found.range.len()));
        for first in (0..words.len()).filter(|&first| text[..words[first].start].ends_with('…')) {
            found.extend(self.after_cut(text, &words[first..]));
        }
        let lower = text.to_ascii_lowercase();
        for stem in self.stems.iter().filter(|stem| lower.contains(*stem)) {
            found.extend(lower.match_indices(stem).map(|(at, _)| self.found(at..at + stem.len(), stem)));
        }
        found
    }

    fn found(&self, range: Range<usize>, key: &str) -> (Found, String) {
        (Found { noun: self.nouns.get(key).copied().unwrap_or("name"), range }, key.to_owned())
    }

    /// The names that start with the first word, whole or cut short by an ellipsis.
    fn starting_at(&self, text: &str, words: &[Range<usize>]) -> Vec<(Found, String)> {
        let mut found = Vec::new();
        for (key, range) in spellings(text, words) {
            let next = self.nouns.range(key.clone()..).next();
            let Some((name, _)) = next.filter(|(name, _)| name.starts_with(&key)) else { break };
            if *name == key || (key.len() >= SHORTEST_PIECE && text[range.end..].starts_with('…')) {
                found.push(self.found(range, name));
            }
        }
        found
    }

    /// The name that ends with the first words.
    fn after_cut(&self, text: &str, words: &[Range<usize>]) -> Option<(Found, String)> {
        let pieces = spellings(text, words).take(MOST_WORDS_IN_PIECE).filter(|(key, _)| key.len() >= SHORTEST_PIECE);
        let name = |piece: &str| self.nouns.keys().find(|name| name.ends_with(piece));
        pieces.filter_map(|(piece, range)| Some(self.found(range, name(&piece)?))).last()
    }
}

/// The key and range of the first word, of the first two, and so on while they are joined as in a name.
fn spellings(text: &str, words: &[Range<usize>]) -> impl Iterator<Item = (String, Range<usize>)> {
    words.iter().enumerate().scan(String::new(), move |key, (index, word)| {
        let is_joined = index == 0
            || match &text[words[index - 1].end..word.start] {
                " " => text[word.start..].starts_with(char::is_uppercase),
                between => matches!(between, "-" | "_" | "." | "--" | "__"),
            };
        extend(key, &text[word.clone()]);
        is_joined.then(|| (key.clone(), words[0].start..word.end))
    })
}

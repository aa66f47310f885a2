//! Completes the last word of a query.

use super::{Catalog, Key, term};
use crate::bundle::Bundle;
use std::collections::BTreeSet;

const MOST: usize = 12;

/// The words that could take the place of the one being typed.
pub fn completions(bundle: &Bundle, typed: &str) -> Vec<String> {
    let (sign, word) = typed.strip_prefix('-').map_or(("", typed), |word| ("-", word));
    let words: Vec<String> = match word.split_once(':') {
        None if word.is_empty() => Vec::new(),
        None => Key::NAMED
            .iter()
            .filter(|(key, name)| *key != Key::Shape && name.starts_with(word))
            .map(|(key, _)| term(*key, ""))
            .collect(),
        Some((name, start)) => Key::named(name).map(|key| values(bundle, key, start)).unwrap_or_default(),
    };
    words.into_iter().take(MOST).map(|word| format!("{sign}{word}")).collect()
}

fn values(bundle: &Bundle, key: Key, start: &str) -> Vec<String> {
    let catalog = Catalog::of(bundle);
    let known: BTreeSet<&str> = match key {
        Key::Level => ["warning", "error", "fatal"].into(),
        _ => catalog
            .writers
            .iter()
            .filter_map(|writer| super::compiled_filter::names(bundle, writer, key).first().copied())
            .collect(),
    };
    let mut fitting: Vec<&str> = known.into_iter().filter(|value| value.contains(start)).collect();
    fitting.sort_by_key(|value| !value.starts_with(start));
    fitting.into_iter().map(|value| term(key, value)).collect()
}

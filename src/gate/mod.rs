//! The one way out for text. The gate removes every secret that has a known form, and every value that was found to be
//! secret anywhere in the bundle.
//!
//! A reply to the page and the CLI's JSON are serialised through [`Gate::over`], which cleans each string in them, and
//! the CLI prints only through `cli::Output`. So a new field or command is covered without any code of its own.

mod known;
mod serializer;

pub use known::KnownValues;

use crate::secrets::{self, Kind, Secret};
use crate::text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Gate {
    known: KnownValues,
    keeps_secrets: bool,
}

/// Text that has passed the gate. It is not cleaned again, so offsets into it stay true.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clean(String);

/// Bytes as the bundle has them. They leave only when the user saves a file or clicks a masked value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Original(Vec<u8>);

/// Where a secret was removed from a line, and what a click there shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mask {
    pub range: Range<usize>,
    pub kind: Kind,
    pub value: Original,
}

impl Gate {
    pub fn knowing(known: KnownValues) -> Gate {
        Gate { known, keeps_secrets: false }
    }

    /// For `--keep-secrets`.
    pub fn open() -> Gate {
        Gate { keeps_secrets: true, ..Gate::default() }
    }

    pub fn keeps_secrets(&self) -> bool {
        self.keeps_secrets
    }

    /// The secrets in `text`, in order and apart from each other.
    pub fn find(&self, text: &str) -> Vec<Secret> {
        self.find_after("", text)
    }

    /// The same for a line whose secret may be named on the line before it.
    pub fn find_after(&self, previous: &str, line: &str) -> Vec<Secret> {
        if self.keeps_secrets {
            return Vec::new();
        }
        let mut found = secrets::find_after(previous, line);
        self.known.find(line, &mut found);
        if !found.is_empty() {
            let marks = removal_marks(line);
            let is_within =
                |range: &Range<usize>, mark: &Range<usize>| mark.start <= range.start + 2 && range.end <= mark.end + 2;
            found.retain(|secret| !marks.iter().any(|mark| is_within(&secret.range, mark)));
        }
        secrets::merge(found)
    }

    pub fn clean(&self, text: &str) -> Clean {
        Clean(self.strip(text).into_owned())
    }

    fn strip<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.find(text).as_slice() {
            [] => Cow::Borrowed(text),
            found => Cow::Owned(Masked::of(text, found).text.0),
        }
    }

    /// Serialises as `value` does, with every string in it cleaned.
    pub fn over<'a, T: Serialize + ?Sized>(&'a self, value: &'a T) -> impl Serialize + 'a {
        serializer::Gated { gate: self, inner: value }
    }

    /// A copy with every string in it cleaned.
    pub fn pass<T: Serialize + DeserializeOwned>(&self, value: &T) -> Option<T> {
        postcard::from_bytes(&postcard::to_stdvec(&self.over(value)).ok()?).ok()
    }
}

/// A line for a viewer, where each removed value can be clicked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Masked {
    pub text: Clean,
    pub masks: Vec<Mask>,
}

impl Masked {
    /// `found` is what the gate found in `text`.
    pub fn of(text: &str, found: &[Secret]) -> Masked {
        let (mut clean, mut masks, mut done) = (String::with_capacity(text.len()), Vec::new(), 0);
        for Secret { range, kind } in found {
            clean += &text[done..range.start];
            let start = clean.len();
            clean += &kind.removal();
            masks.push(Mask { range: start..clean.len(), kind: *kind, value: Original(text[range.clone()].into()) });
            done = range.end;
        }
        Masked { text: Clean(clean + &text[done..]), masks }
    }

    /// Where an offset into the text as written has moved to.
    pub fn offset_of(&self, written: usize) -> usize {
        self.masks.iter().fold(written, |at, mask| match at.checked_sub(mask.range.start + mask.value.0.len()) {
            Some(past) => mask.range.end + past,
            None => at.min(mask.range.start),
        })
    }

    /// Keeps the start, up to `limit` characters.
    pub fn shortened(mut self, limit: usize) -> Masked {
        self.text = Clean(text::shorten(&self.text, limit));
        let kept = self.text.trim_end_matches('…').len();
        self.masks.retain(|mask| mask.range.end <= kept);
        self
    }
}

impl Clean {
    /// For a change that adds no text of the bundle, such as shortening, which must not come before the gate.
    pub fn edited(&self, edit: impl FnOnce(&str) -> String) -> Clean {
        Clean(edit(&self.0))
    }
}

impl std::ops::Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Original {
    pub fn new(bytes: Vec<u8>) -> Original {
        Original(bytes)
    }

    pub fn reveal(&self) -> &[u8] {
        &self.0
    }
}

/// Where `text` says that a secret was removed, in order. The brackets are left out, as Markdown may have escaped them.
pub fn removal_marks(text: &str) -> Vec<Range<usize>> {
    let mark = |(at, word): (usize, &str)| {
        let names = Kind::ALL.into_iter().map(Kind::name).filter(|name| text[..at].ends_with(name));
        Some(at - names.map(str::len).max()?..at + word.len())
    };
    text.match_indices(" removed").filter_map(mark).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    fn gate(values: &[&str]) -> Gate {
        let values = values.iter().map(|value| (*value, Kind::Password));
        Gate::knowing(KnownValues::new(values, ["pods/postgres-0/postgres.log"], ["A login is required."]))
    }

    #[test]
    fn a_known_value_goes_wherever_it_stands() {
        let gate = gate(&["Tr0ub4dor&3", "Tr0ub4dor&3-and-more", "swordfishes"]);
        for (text, expected) in [
            ("rejected Tr0ub4dor&3 twice", "rejected [password removed] twice"),
            ("Tr0ub4dor&3x and Tr0ub4dor&3-and-more", "[password removed]x and [password removed]"),
            ("it said “Tr0ub…”", "it said “[password removed]…”"),
            ("login … b4dor&3 user=me", "login … [password removed] user=me"),
            ("exit-tr0ub4dor-3", "exit-[password removed]-3"),
            ("swordfishes, not xswordfishes", "[password removed], not xswordfishes"),
        ] {
            assert_eq!(&*gate.clean(text), expected);
            assert_eq!(&*gate.clean(expected), expected);
        }
    }

    #[test]
    fn a_value_that_is_an_everyday_word_goes_only_where_it_is_labelled() {
        let gate = gate(&["admin", "postgres", "required", "123456"]);
        let text = "12:00:00.123456 cluster-admin is required by postgres-0";
        assert_eq!(&*gate.clean(text), text);
        assert_eq!(&*gate.clean("password=postgres"), "password=[password removed]");
    }

    #[test]
    fn every_string_of_a_value_is_cleaned_and_originals_are_not() {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        enum Reply {
            Rows { rows: Vec<(u8, Option<String>)>, by_name: BTreeMap<String, Result<String, String>> },
            File(String, Original),
        }
        let replies = |text: &str| {
            let by_name = BTreeMap::from([(text.to_owned(), Err(text.to_owned()))]);
            let original = Original::new(b"Tr0ub4dor&3".to_vec());
            [Reply::Rows { rows: vec![(1, Some(text.to_owned()))], by_name }, Reply::File(text.to_owned(), original)]
        };
        assert_eq!(gate(&["Tr0ub4dor&3"]).pass(&replies("a Tr0ub4dor&3")), Some(replies("a [password removed]")));
        assert_eq!(Gate::open().pass(&replies("password=Tr0ub4dor")), Some(replies("password=Tr0ub4dor")));
    }

    #[test]
    fn offsets_follow_the_masks() {
        let text = "a password=Tr0ub4dor b";
        let masked = Masked::of(text, &Gate::default().find(text));
        assert_eq!(&masked.text[masked.offset_of(text.len() - 1)..], "b");
        assert_eq!((masked.offset_of(2), masked.offset_of(14)), (2, 11));
        assert_eq!(masked.masks[0].value.reveal(), b"Tr0ub4dor");
        assert_eq!(masked.shortened(15).masks, []);
    }
}

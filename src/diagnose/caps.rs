//! Bounds the findings of one kind, and owns up to what that leaves out.

use super::gaps::{Gap, gap};
use crate::text::thousands;

#[derive(Default)]
pub struct Caps {
    pub gaps: Vec<Gap>,
}

impl Caps {
    /// The first `most` of `all`. `what` names them, in the plural.
    pub fn keep<T>(&mut self, all: impl IntoIterator<Item = T>, most: usize, what: &str) -> std::vec::IntoIter<T> {
        let mut all = Vec::from_iter(all);
        if all.len() > most {
            self.note("", format!("The diagnosis weighs only {most} of the {} {what}.", thousands(all.len() as u64)));
            all.truncate(most);
        }
        all.into_iter()
    }

    pub fn note(&mut self, path: &str, message: String) {
        self.gaps.push(gap(path, message, None));
    }
}

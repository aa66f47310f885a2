//! What one worker does for another: it unpacks some blocks, and says what it found in each.

use super::sieve::{BlockHead, Sieve, Sifted};
use super::{Filter, PARSING_COST};
use crate::secrets::{self, Kind};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;

/// What to look for.
#[derive(Clone, Serialize, Deserialize)]
pub enum Work {
    Lines(Filter),
    Patterns(Filter),
    Credentials,
}

/// What a block holds of that.
#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    pub sifted: Sifted,
    /// The index of each one's line, in order.
    pub credentials: Vec<(u32, Kind)>,
}

/// [`Work`] that is ready to run.
pub enum Reader {
    Lines(Rc<Sieve>),
    Credentials,
}

/// Some blocks of a pass. Their packed bytes travel beside it.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub(super) pass: u32,
    pub(super) work: Work,
    /// Each with its position in the pass, and its place in the packed bytes.
    pub(super) blocks: Vec<(usize, BlockHead, Range<usize>)>,
}

#[derive(Serialize, Deserialize)]
pub struct TaskResult {
    pub(super) pass: u32,
    pub(super) blocks: Vec<(usize, Found)>,
}

impl Reader {
    fn new(work: &Work) -> Option<Reader> {
        Some(match work {
            Work::Lines(filter) => Reader::Lines(Rc::new(Sieve::new(filter, false).ok()?)),
            Work::Patterns(filter) => Reader::Lines(Rc::new(Sieve::new(filter, true).ok()?)),
            Work::Credentials => Reader::Credentials,
        })
    }

    /// Gives what the block holds, and what reading it cost.
    pub fn read(&self, head: &BlockHead, text: &[u8]) -> (Found, u64) {
        let mut found = Found::default();
        let mut cost = 2 * PARSING_COST * text.len() as u64;
        match self {
            Reader::Lines(sieve) => (found.sifted, cost) = sieve.sift(head, text),
            Reader::Credentials => secrets::each_in_block(text, |nth, kind| found.credentials.push((nth, kind))),
        }
        (found, cost)
    }
}

impl Task {
    pub fn run(self, packed: &[u8]) -> TaskResult {
        let reader = Reader::new(&self.work);
        let mut buffer = vec![0; self.blocks.iter().map(|(_, head, _)| head.length as usize).max().unwrap_or(0)];
        let read = |(position, head, place): (usize, BlockHead, Range<usize>)| {
            let length = lz4_flex::block::decompress_into(packed.get(place)?, &mut buffer).ok()?;
            Some((position, reader.as_ref()?.read(&head, &buffer[..length]).0))
        };
        TaskResult { pass: self.pass, blocks: self.blocks.into_iter().filter_map(read).collect() }
    }
}

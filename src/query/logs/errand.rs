//! Lets other workers share a search. They borrow blocks from its queue and send back the lines that match. The
//! answers are the same without them.

use super::selection::Selection;
use super::{Filter, Needle};
use crate::query::Bundle;
use crate::scan::BlockIndex;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Some blocks to search. Their packed bytes travel beside it.
#[derive(Serialize, Deserialize)]
pub struct Errand {
    filter: Filter,
    /// Each with its place in the packed bytes, and its length unpacked.
    blocks: Vec<(Loan, Range<usize>, usize)>,
}

#[derive(Serialize, Deserialize)]
pub struct Fetched {
    filter: Filter,
    excerpts: Vec<(Loan, Option<Excerpt>)>,
}

/// The lines of a block that match.
#[derive(Default, Serialize, Deserialize)]
pub struct Excerpt {
    pub text: Vec<u8>,
    /// Each line's rank in the block, and its place in the text.
    pub hits: Vec<(u32, Range<usize>)>,
}

/// A block's turn in the queue, and where it is stored: the search may have begun anew before the errand is back.
type Loan = (usize, (u32, u32));

const ERRAND_BYTES: usize = 32 << 20;

fn key(block: &BlockIndex) -> (u32, u32) {
    (block.pack, block.packed_start)
}

impl Errand {
    /// More work for the latest search, if it has enough left. `packed` gets the blocks.
    pub fn next(bundle: &Bundle, packed: &mut Vec<u8>) -> Option<Errand> {
        Selection::with_latest(bundle, |selection| {
            selection.sieve.needle.as_ref()?;
            let (mut blocks, mut bytes) = (Vec::new(), 0);
            packed.clear();
            while bytes < ERRAND_BYTES
                && let Some((turn, number)) = selection.queue.lend()
            {
                let block = &selection.catalog.blocks[number].index;
                let place = packed.len()..packed.len() + block.packed_length as usize;
                packed.resize(place.end, 0);
                if bundle.store.read_packed(block, &mut packed[place.clone()]) {
                    blocks.push(((turn, key(block)), place, block.length as usize));
                }
                bytes += block.length as usize;
            }
            (!blocks.is_empty()).then(|| Errand { filter: selection.filter.clone(), blocks })
        })
    }

    pub fn run(self, packed: &[u8]) -> Fetched {
        let Errand { filter, blocks } = self;
        let needle = Needle::new(&filter.parts().1, filter.is_regex, filter.ignores_case).ok();
        let mut buffer = vec![0; blocks.iter().map(|(.., length)| *length).max().unwrap_or(0)];
        let mut search = |place: Range<usize>, length: usize| {
            lz4_flex::block::decompress_into(packed.get(place)?, &mut buffer).ok()?;
            let mut excerpt = Excerpt::default();
            for (rank, line) in needle.as_ref()?.lines(&buffer[..length]) {
                excerpt.hits.push((rank, excerpt.text.len()..excerpt.text.len() + line.len()));
                excerpt.text.extend_from_slice(&buffer[line]);
            }
            // Unpacking a block again is cheaper than carrying much of it.
            (excerpt.text.len() <= length / 4).then_some(excerpt)
        };
        Fetched {
            excerpts: blocks.into_iter().map(|(loan, place, length)| (loan, search(place, length))).collect(),
            filter,
        }
    }
}

impl Fetched {
    pub fn deliver(self, bundle: &Bundle) {
        Selection::with_latest(bundle, |selection| {
            (selection.filter == self.filter).then_some(())?;
            for ((turn, stored), excerpt) in &self.excerpts {
                let lent =
                    selection.queue.lent(*turn).filter(|&own| key(&selection.catalog.blocks[own].index) == *stored);
                let Some(number) = lent else { continue };
                let cost = excerpt.as_ref().and_then(|excerpt| selection.count(bundle, number, Some(excerpt)));
                selection.queue.settle(*turn, cost.is_some());
            }
            Some(())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::Input;
    use crate::query::logs::{Anchor, GetLog, GetSummary};
    use crate::query::{Choices, Query};
    use crate::rules::{RuleChoice, RuleSet};
    use std::sync::Arc;

    #[test]
    fn a_search_gives_the_same_lines_when_other_workers_share_it() {
        let log = |file: u32| {
            let filler =
                "2021-03-04T10:00:00Z all is well, and this line is long enough to be most of the file\n".repeat(4);
            let hit = ["", "\tneedle in a trace\n", "2021-03-04T10:00:01Z Needle\n"][file as usize % 3];
            Input::from_bytes(&format!("{file}.log"), format!("{filler}{hit}").into_bytes())
        };
        let rules = Arc::new(RuleSet::new(&RuleChoice::default()));
        let read = || Bundle::read((0..500).map(log).collect(), rules.clone(), Choices::default()).unwrap();
        let (alone, helped, filter) = (read(), read(), Filter { ignores_case: true, ..Filter::of("needle") });
        let query = GetLog { filter, anchor: Anchor::Share(0.0), skip: 0, count: 500, marked: None, longest: 99 };
        Selection::with(&helped, &query.filter, |_| ()).unwrap();
        let mut packed = Vec::new();
        let errand = Errand::next(&helped, &mut packed).unwrap();
        let (lent, encoded) = (errand.blocks.len(), postcard::to_stdvec(&errand).unwrap());
        errand.run(&packed).deliver(&helped);
        assert!(Errand::next(&helped, &mut Vec::new()).is_none());
        // Lines that continue another cannot be read alone, and their blocks stay to be read.
        let progress = Selection::with(&helped, &query.filter, |selection| selection.progress()).unwrap();
        assert_eq!((lent, progress), (300, 0.4));
        let rows = query.complete(&helped).unwrap().rows;
        // An errand that comes back after its blocks were read must not count them again.
        postcard::from_bytes::<Errand>(&encoded).unwrap().run(&packed).deliver(&helped);
        let summary = GetSummary(query.filter.clone());
        assert_eq!(summary.complete(&helped), summary.complete(&alone));
        assert_eq!((rows.len(), rows), (333, query.complete(&alone).unwrap().rows));
    }
}

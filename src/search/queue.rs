//! The blocks that a selection has yet to count, some of which other workers may have borrowed.

use std::collections::{BTreeSet, VecDeque};

/// The last blocks are never lent: reading them here is quicker than waiting for another worker.
const KEPT_BACK: usize = 200;
/// Lending stops this many blocks after the last step, since nobody may want the rest.
const LENT_PER_STEP: usize = 4000;

pub struct Queue {
    /// Numbers in the catalog.
    blocks: Vec<usize>,
    taken: usize,
    /// The positions of the blocks that other workers hold.
    lent: BTreeSet<usize>,
    /// Blocks that came back, and have to be read in full after all.
    returned: VecDeque<usize>,
    lendable: usize,
}

impl Queue {
    pub fn new(blocks: Vec<usize>) -> Queue {
        Queue { blocks, taken: 0, lent: BTreeSet::new(), returned: VecDeque::new(), lendable: LENT_PER_STEP }
    }

    pub fn is_untouched(&self) -> bool {
        self.taken == 0
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        super::progress(self.taken - self.lent.len() - self.returned.len(), self.blocks.len())
    }

    /// The next block to count here. In the end that is whatever was lent and has not come back.
    pub fn take(&mut self) -> Option<usize> {
        self.lendable = LENT_PER_STEP;
        self.returned.pop_front().or_else(|| {
            let position = if self.taken < self.blocks.len() { self.next_position() } else { self.lent.pop_last()? };
            Some(self.blocks[position])
        })
    }

    /// Takes the next block for another worker. Gives its position in the queue, and its number.
    pub fn lend(&mut self) -> Option<(usize, usize)> {
        let is_of_use = self.taken + KEPT_BACK < self.blocks.len() && self.returned.len() < KEPT_BACK;
        self.lendable = self.lendable.checked_sub(1).filter(|_| is_of_use)?;
        let position = self.next_position();
        self.lent.insert(position);
        Some((position, self.blocks[position]))
    }

    /// The block that was lent from this position, unless it has been counted.
    pub fn lent(&self, position: usize) -> Option<usize> {
        self.lent.contains(&position).then(|| self.blocks[position])
    }

    pub fn settle(&mut self, position: usize, is_counted: bool) {
        self.lent.remove(&position);
        self.returned.extend((!is_counted).then_some(self.blocks[position]));
    }

    fn next_position(&mut self) -> usize {
        self.taken += 1;
        self.taken - 1
    }
}

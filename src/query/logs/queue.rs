//! The blocks that a selection has yet to count, some of which other workers may have borrowed.

use std::collections::BTreeSet;

/// So many blocks at the end are not lent: they will have been read before an errand is back.
const KEPT_BACK: usize = 200;
/// Lending stops this many blocks after the last step, since nobody may want the rest.
const LENT_PER_STEP: usize = 4000;

pub struct Queue {
    /// Numbers in the catalog.
    blocks: Vec<usize>,
    taken: usize,
    /// The turns of the blocks that were lent and are not counted yet.
    lent: BTreeSet<usize>,
    lendable: usize,
}

impl Queue {
    pub fn new(blocks: Vec<usize>) -> Queue {
        Queue { blocks, taken: 0, lent: BTreeSet::new(), lendable: LENT_PER_STEP }
    }

    pub fn is_untouched(&self) -> bool {
        self.taken == 0
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        super::progress(self.taken - self.lent.len(), self.blocks.len())
    }

    /// The next block to count here. In the end that is whatever was lent and has not come back.
    pub fn take(&mut self) -> Option<usize> {
        self.lendable = LENT_PER_STEP;
        let turn = if self.taken < self.blocks.len() { self.next_turn() } else { self.lent.pop_last()? };
        Some(self.blocks[turn])
    }

    /// Gives a turn, and its block.
    pub fn lend(&mut self) -> Option<(usize, usize)> {
        self.lendable = self.lendable.checked_sub(1).filter(|_| self.taken + KEPT_BACK < self.blocks.len())?;
        let turn = self.next_turn();
        self.lent.insert(turn);
        Some((turn, self.blocks[turn]))
    }

    /// The block that was lent at this turn, unless it has been counted.
    pub fn lent(&self, turn: usize) -> Option<usize> {
        self.lent.contains(&turn).then(|| self.blocks[turn])
    }

    pub fn settle(&mut self, turn: usize) {
        self.lent.remove(&turn);
    }

    fn next_turn(&mut self) -> usize {
        self.taken += 1;
        self.taken - 1
    }
}

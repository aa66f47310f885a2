//! One reading of many blocks, a step at a time, which other workers may share.
//!
//! They borrow blocks from the pass that stepped last. What is found is used in the order of the blocks, whoever found
//! it, so the answers are the same without them.

use super::sieve::BlockHead;
use super::task::{Found, Reader, Task, TaskResult, Work};
use crate::bundle::Bundle;
use crate::scan::BlockIndex;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU32, Ordering};

/// Lending stops this many tasks after the last block that was used, since nobody may want the rest.
const TASKS_AHEAD: u64 = 20;
/// Using a line that was found takes about as long as unpacking this many bytes.
const LINE_COST: u64 = 150;

pub struct Pass(Rc<RefCell<State>>);

struct State {
    /// It tells the results of an abandoned pass from this one's.
    number: u32,
    work: Work,
    reader: Reader,
    /// Each with whether it is a log.
    blocks: Vec<(Rc<BlockIndex>, bool)>,
    /// The bytes before each block, and then those of all.
    offsets: Vec<u64>,
    /// The blocks before this one have been read or lent.
    taken: usize,
    used: usize,
    /// The positions of the blocks that other workers hold.
    lent: BTreeSet<usize>,
    /// By position, what was found in blocks whose turn has not come.
    waiting: BTreeMap<usize, Found>,
    buffer: Vec<u8>,
}

#[derive(Default)]
struct Passes {
    all: Vec<Weak<RefCell<State>>>,
    /// The one that stepped last, unless it has been paused since.
    lender: Weak<RefCell<State>>,
}

impl Pass {
    /// `reader` is `work`, ready to run.
    pub fn new(work: Work, reader: Reader, blocks: Vec<(Rc<BlockIndex>, bool)>) -> Pass {
        static PASSES: AtomicU32 = AtomicU32::new(0);
        let mut offsets = vec![0];
        blocks.iter().for_each(|(block, _)| offsets.push(offsets[offsets.len() - 1] + u64::from(block.length)));
        let number = PASSES.fetch_add(1, Ordering::Relaxed);
        let (taken, used, lent, waiting, buffer) = Default::default();
        Pass(Rc::new(RefCell::new(State { number, work, reader, blocks, offsets, taken, used, lent, waiting, buffer })))
    }

    /// How many blocks have been given to a step's `each`.
    pub fn used(&self) -> usize {
        self.0.borrow().used
    }

    /// Calls `each` with the position of some more blocks and what they hold, until that has cost the `budget`.
    pub fn step(&self, bundle: &Bundle, budget: u64, mut each: impl FnMut(usize, Found)) {
        let (state, mut cost) = (&mut *self.0.borrow_mut(), 0);
        // The first step is short, so that its finds show and the other workers start at once.
        let budget = if state.taken == 0 { budget / 8 } else { budget };
        while cost < budget && state.used < state.blocks.len() {
            if let Some(found) = state.waiting.remove(&state.used) {
                cost += LINE_COST * found.sifted.lines.len() as u64;
                each(state.used, found);
                state.used += 1;
            } else {
                cost += state.read_one(bundle);
            }
        }
        let (cache, own) = (bundle.cache::<Passes>(), Rc::downgrade(&self.0));
        let Passes { all, lender } = &mut *cache.borrow_mut();
        all.retain(|pass| pass.strong_count() > 0 && !pass.ptr_eq(&own));
        all.push(own.clone());
        *lender = own;
    }
}

impl State {
    /// A worker holds a few tasks. They outlast a step, and those for credentials do not keep a search waiting.
    fn task_bytes(&self) -> u64 {
        match &self.reader {
            Reader::Lines(sieve) if sieve.matcher.is_some() => 32 << 20,
            Reader::Lines(_) => 6 << 20,
            Reader::Credentials => 1 << 20,
        }
    }

    fn has_more_within(&self, tasks: u64) -> bool {
        self.taken < self.blocks.len() && self.offsets[self.taken] - self.offsets[self.used] < tasks * self.task_bytes()
    }

    /// Reads the next block, or else one that was lent and has not come back. Gives what that cost.
    fn read_one(&mut self, bundle: &Bundle) -> u64 {
        let position = if self.has_more_within(2 * TASKS_AHEAD) {
            self.taken += 1;
            self.taken - 1
        } else {
            // Other workers start at the front.
            self.lent.pop_last().unwrap_or(self.used)
        };
        let (block, is_log) = &self.blocks[position];
        let text = bundle.store.unpack(block, &mut self.buffer);
        let (found, cost) = self.reader.read(&BlockHead::of(block, *is_log), text);
        self.waiting.insert(position, found);
        cost
    }

    fn lend(&mut self, bundle: &Bundle, packed: &mut Vec<u8>) -> Option<Task> {
        let (start, mut blocks) = (self.offsets[self.taken], Vec::new());
        // Tasks shrink towards the end, so that all workers finish together.
        let bytes = self.task_bytes().min((self.offsets[self.blocks.len()] - start) / 4);
        (self.has_more_within(TASKS_AHEAD) && bytes >= self.task_bytes() / 16).then_some(())?;
        packed.clear();
        while self.offsets[self.taken] < start + bytes {
            let (block, is_log) = &self.blocks[self.taken];
            let place = packed.len()..packed.len() + block.packed_length as usize;
            packed.resize(place.end, 0);
            if bundle.store.read_packed(block, &mut packed[place.clone()]) {
                self.lent.insert(self.taken);
                blocks.push((self.taken, BlockHead::of(block, *is_log), place));
            } else {
                self.waiting.insert(self.taken, Found::default());
            }
            self.taken += 1;
        }
        Some(Task { pass: self.number, work: self.work.clone(), blocks })
    }
}

/// Work for another worker, if there is enough. `packed` gets its blocks.
pub fn lend(bundle: &Bundle, packed: &mut Vec<u8>) -> Option<Task> {
    let lender = bundle.cache::<Passes>().borrow().lender.upgrade()?;
    lender.borrow_mut().lend(bundle, packed)
}

/// Nothing is lent until a pass steps again, so that another query has the cores.
pub fn pause_lending(bundle: &Bundle) {
    bundle.cache::<Passes>().borrow_mut().lender = Weak::new();
}

pub fn deliver(bundle: &Bundle, result: TaskResult) {
    let is_own = |state: &Rc<RefCell<State>>| state.borrow().number == result.pass;
    if let Some(state) = bundle.cache::<Passes>().borrow().all.iter().filter_map(Weak::upgrade).find(is_own) {
        let State { waiting, lent, .. } = &mut *state.borrow_mut();
        waiting.extend(result.blocks.into_iter().filter(|(position, _)| lent.remove(position)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::Input;
    use crate::bundle::Choices;
    use crate::rules::RuleSet;
    use crate::search::{Filter, credentials, pattern_counts::PatternCounts, summary};
    use std::sync::Arc;

    fn bundle() -> Bundle {
        let log = |file: usize| {
            let filler =
                format!("2021-03-04T10:00:00Z all is well in {file}, {}\n", "and so on ".repeat(400)).repeat(30);
            let own =
                ["\ttimeout in a trace", "2021-03-04T10:00:01Z Timeout", "2021-03-04T10:00:02Z password=Tr0ub4dor"];
            Input::from_bytes(&format!("{file}.log"), format!("{filler}{}\n", own[file % 3]).into_bytes())
        };
        Bundle::read((0..180).map(log).collect(), Arc::new(RuleSet::empty()), Choices::default()).unwrap()
    }

    /// Asks until the answer is whole. Of the tasks that are lent meanwhile, some come back in reverse, some are lost,
    /// and some come back twice.
    fn with_help<T>(bundle: &Bundle, ask: impl Fn(&Bundle) -> (T, f32)) -> T {
        let (mut lent, mut packed, mut late) = (0, Vec::new(), Vec::new());
        loop {
            let (answer, progress) = ask(bundle);
            if progress == 1.0 {
                assert!(lent > 2, "{lent}");
                return answer;
            }
            let run = || Some(postcard::to_stdvec(&lend(bundle, &mut packed)?.run(&packed)).unwrap());
            let results: Vec<_> = std::iter::from_fn(run).take(4).collect();
            lent += results.len();
            let earlier = std::mem::replace(&mut late, results.clone());
            for result in results.iter().rev().skip(1).chain(earlier.iter().take(2)) {
                deliver(bundle, postcard::from_bytes(result).unwrap());
            }
        }
    }

    fn check<T: PartialEq + std::fmt::Debug>(ask: impl Fn(&Bundle) -> (T, f32)) -> T {
        let (alone, helped) = (bundle(), with_help(&bundle(), &ask));
        let (answer, _) = std::iter::repeat_with(|| ask(&alone)).find(|(_, progress)| *progress == 1.0).unwrap();
        assert_eq!(helped, answer);
        answer
    }

    #[test]
    fn a_search_is_the_same_when_workers_share_it() {
        let found = check(|bundle| {
            let found = summary(bundle, &Filter { ignores_case: true, ..Filter::of("timeout") }).unwrap();
            (found.clone(), found.progress)
        });
        assert_eq!(found.total, 120);
    }

    #[test]
    fn patterns_are_the_same_when_workers_share_them() {
        let patterns = check(|bundle| {
            let counts = PatternCounts::step(bundle, &Filter::default()).unwrap();
            let counts = counts.borrow();
            (counts.patterns.iter().map(|own| (own.count, own.earliest)).collect::<Vec<_>>(), counts.progress())
        });
        assert_eq!(patterns.iter().map(|(count, _)| *count).collect::<Vec<_>>(), [5400, 60, 60]);
    }

    #[test]
    fn credentials_are_the_same_when_workers_share_them() {
        let found = check(|bundle| {
            let found = credentials(bundle);
            (found.clone(), found.progress)
        });
        assert_eq!((found.files, found.places[0].spot.line), (60, 31));
    }
}

//! When each line of a block was written. The index knows that only to the second, or worse.

use super::compiled_filter::{CompiledFilter, MatchedLine};
use super::{Catalog, Filter};
use crate::bundle::Bundle;
use crate::log::Level;
use crate::time::Time;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Timed {
    pub time: Time,
    pub writer: usize,
    pub is_error: bool,
}

#[derive(Default)]
struct Kept {
    by_block: FxHashMap<usize, Rc<[Timed]>>,
    lines: usize,
    all: Option<CompiledFilter>,
}

const MOST_KEPT: usize = 1 << 20;

/// `block` is an index into the catalog's.
pub fn exact_times(bundle: &Bundle, catalog: &Catalog, block: usize) -> Rc<[Timed]> {
    let kept = bundle.cache::<Kept>();
    let kept = &mut *kept.borrow_mut();
    if let Some(times) = kept.by_block.get(&block) {
        return times.clone();
    }
    if kept.all.is_none() || kept.lines > MOST_KEPT {
        *kept = Kept { all: CompiledFilter::new(bundle, catalog, &Filter::default(), false).ok(), ..Kept::default() };
    }
    let (own, mut times) = (&catalog.blocks[block], Vec::new());
    if let Some(all) = &kept.all {
        all.each_match(bundle, own, &all.sift(bundle, own), |MatchedLine { time, writer, line, .. }| {
            times.extend(time.map(|time| Timed { time, writer, is_error: line.level >= Level::Error }));
        });
    }
    kept.lines += times.len();
    kept.by_block.entry(block).or_insert(times.into()).clone()
}

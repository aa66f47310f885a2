//! Lines from many files at once: which to take, how many there are, their order in time, and their patterns.

mod catalog;
pub mod census;
mod complete;
mod errand;
mod filter;
mod merge;
mod needle;
mod patterns;
mod queue;
mod selection;
mod sieve;
mod summary;

pub use catalog::{Block, Catalog, Writer};
pub use complete::GetCompletions;
pub use errand::{Errand, Fetched};
pub use filter::{Filter, Key, term};
pub use merge::{Anchor, GetLog, Log, LogRow, Place};
pub use needle::Needle;
pub use patterns::{GetPatterns, Order, PatternRow, Patterns};
pub use sieve::read_time;
pub use summary::{GetSummary, SourceCount, SourceGroup, Summary, count_lines};

/// How many equal parts a histogram over time has.
pub const HISTOGRAM_BUCKETS: usize = 160;

/// How much one call may do before it gives a partial reply, in bytes unpacked.
const STEP: u64 = 64 << 20;
/// Parsing a byte takes about as long as unpacking this many.
const PARSING_COST: u64 = 6;

/// From 0 to 1, and 1 only when all is done.
fn progress(done: usize, all: usize) -> f32 {
    if done == all { 1.0 } else { (done as f32 / all as f32).min(0.99) }
}

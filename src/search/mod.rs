//! Searches many files at once: which lines match, how many there are, their order in time, their patterns, and the
//! credentials in them.
//!
//! A [`Filter`] is what the user typed. Compiled against the bundle's [`Catalog`], it picks the blocks worth reading.
//! A selection then counts their matches a step at a time, and `merge` reads a window of them in time order.

mod catalog;
mod compiled_filter;
mod completion;
mod credentials;
mod exact_times;
mod filter;
pub mod histogram;
mod matcher;
mod merge;
mod pass;
pub mod pattern_counts;
mod patterns;
mod selection;
pub mod shape_texts;
mod sieve;
mod summary;
mod task;

pub use catalog::{Block, Catalog, Writer};
pub use compiled_filter::read_time;
pub use completion::completions;
pub use credentials::{SecretPlace, Secrets, credentials};
pub use exact_times::exact_times;
pub use filter::{Filter, Key, query_of, term};
pub use matcher::Matcher;
pub use merge::{Anchor, Log, LogRow, Place, merged_lines};
pub use pass::{deliver, lend, pause_lending};
pub use patterns::{Order, PatternRow};
pub use summary::{SourceCount, SourceGroup, Summary, summary};
pub use task::{Task, TaskResult};

/// How much one call may do before it gives a partial reply, in bytes unpacked.
const STEP: u64 = 64 << 20;
/// Parsing a byte takes about as long as unpacking this many.
const PARSING_COST: u64 = 6;

/// From 0 to 1, and 1 only when all is done.
fn progress(done: usize, all: usize) -> f32 {
    if done == all { 1.0 } else { (done as f32 / all as f32).min(0.99) }
}

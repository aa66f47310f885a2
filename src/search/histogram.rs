//! Divides a span of time into equal buckets.

use crate::cluster::Span;
use crate::time::Time;

/// The buckets of the histogram above a search's lines.
pub const HISTOGRAM_BUCKETS: usize = 160;
/// The buckets of a sparkline in a row of a table.
pub const SPARK_BUCKETS: usize = 32;

/// Which of `buckets` equal parts of `span` a time falls in. Times outside it fall in the nearest.
pub fn bucket_of(time: Time, span: Span, buckets: usize) -> usize {
    let share = (time - span.from) as f64 / span.length().max(1) as f64;
    ((share * buckets as f64) as usize).min(buckets.saturating_sub(1))
}

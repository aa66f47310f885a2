//! Lanes and bars, as the timeline and the panels draw them.

use crate::cluster::Span;
use crate::query::Spot;
use crate::search::histogram::bucket_of;
use crate::time::Time;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    /// Its name in links.
    pub key: String,
    pub label: String,
    pub note: String,
    /// The search that takes its lines, if it has any.
    pub query: String,
    /// The time that a click on its name selects. A click on one of its bars then selects that bar's.
    pub selects: Option<Span>,
    pub is_child: bool,
    /// How many lanes it unfolds into, and how many of those are not shown.
    pub children: usize,
    pub hidden: usize,
    /// Later bars are drawn over earlier ones.
    pub bars: Vec<Bar>,
    /// Lines, and errors among them, in equal parts of the range that was asked for.
    pub density: Vec<(u32, u32)>,
}

/// A stretch of time, or a moment if its span has no length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub span: Span,
    pub tone: Tone,
    pub label: String,
    /// The line that shows it.
    pub spot: Option<Spot>,
}

/// From the least to the most pressing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tone {
    Plain,
    Good,
    /// Tells neighbours apart, such as the holders of a VIP.
    Hue(u8),
    Warning,
    Bad,
}

/// A lane with all its bars, and what it unfolds into.
#[derive(Default)]
pub struct Track {
    pub lane: Lane,
    /// The catalog's writers whose lines it counts, in order.
    pub writers: Vec<usize>,
    pub is_trouble: bool,
    pub starts_folded: bool,
    pub children: Vec<Track>,
}

impl Bar {
    pub fn new(span: Span, tone: Tone, label: impl AsRef<str>, spot: impl Into<Option<Spot>>) -> Bar {
        let label = crate::text::shorten(&crate::text::one_line(label.as_ref()), 200);
        Bar { span: Span { to: span.to.max(span.from), ..span }, tone, label, spot: spot.into() }
    }
}

impl Lane {
    pub fn new(label: &str, note: &str, bars: Vec<Bar>) -> Lane {
        let (label, note) = (crate::text::one_line(label), crate::text::one_line(note));
        Lane { key: label.clone(), label, note, bars, ..Lane::default() }
    }

    /// With the bars in `range` alone. Of those that lie within one bucket, the most pressing stands for all.
    pub fn thinned(&self, range: Span, buckets: usize) -> Lane {
        let (mut wide, mut narrow) = (Vec::new(), std::collections::BTreeMap::<usize, (&Bar, usize)>::new());
        for bar in self.bars.iter().filter(|bar| bar.span.overlaps(range)) {
            if bar.span.length() > range.length() / buckets.max(1) as i64 {
                wide.push(bar.clone());
                continue;
            }
            let (kept, count) = narrow.entry(bucket_of(bar.span.from, range, buckets)).or_insert((bar, 0));
            (*kept, *count) = (if bar.tone > kept.tone { bar } else { *kept }, *count + 1);
        }
        wide.drain(..wide.len().saturating_sub(2 * buckets));
        wide.extend(narrow.into_values().map(|(bar, count)| match count {
            1 => bar.clone(),
            _ => Bar { label: format!("{}, and {} more here", bar.label, count - 1), ..bar.clone() },
        }));
        let Lane { key, label, note, query, .. } = self;
        Lane {
            key: key.clone(),
            label: label.clone(),
            note: note.clone(),
            query: query.clone(),
            bars: wide,
            density: Vec::new(),
            ..*self
        }
    }
}

impl From<Lane> for Track {
    fn from(lane: Lane) -> Track {
        Track { lane, ..Track::default() }
    }
}

/// Splits things that are in the order of time wherever more than `gap` lies between two.
pub fn runs<T>(items: &[T], time: impl Fn(&T) -> Time + Copy, gap: i64) -> impl Iterator<Item = (Span, &[T])> {
    let runs = items.chunk_by(move |earlier, later| time(later) - time(earlier) <= gap);
    runs.map(move |run| (Span { from: time(&run[0]), to: time(&run[run.len() - 1]) }, run))
}

//! When and where a block's lines matched. A large bundle has millions of these, so they are kept as differences.

use crate::time::Stamp;
use serde::{Deserialize, Serialize};

/// The hits of one second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub stamp: Option<Stamp>,
    /// For quotations, when the quoted line was written.
    pub quoted: Option<Stamp>,
    pub line: u32,
    pub last_line: u32,
    pub count: u32,
}

/// In the order of their lines.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Marks {
    pub count: usize,
    bytes: Box<[u8]>,
}

/// The stamp and the line since the mark before, the quoted stamp, the lines to its last, and its count.
type Step = (Option<i64>, u32, Option<Stamp>, u32, u32);

impl Marks {
    pub fn of(marks: &[Mark]) -> Marks {
        let (mut bytes, mut bits, mut line) = (Vec::with_capacity(16 * marks.len()), 0, 0);
        for mark in marks {
            let since = mark.stamp.map(|stamp| stamp.bits().wrapping_sub(std::mem::replace(&mut bits, stamp.bits())));
            let lines = mark.line.wrapping_sub(std::mem::replace(&mut line, mark.line));
            let step: Step = (since, lines, mark.quoted, mark.last_line.wrapping_sub(line), mark.count);
            bytes = postcard::to_extend(&step, bytes).unwrap_or_default();
        }
        Marks { count: marks.len(), bytes: bytes.into() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Mark> {
        let (mut rest, mut bits, mut line) = (&*self.bytes, 0_i64, 0_u32);
        std::iter::from_fn(move || {
            let ((since, lines, quoted, length, count), later) = postcard::take_from_bytes::<Step>(rest).ok()?;
            (rest, bits, line) = (later, bits.wrapping_add(since.unwrap_or(0)), line.wrapping_add(lines));
            let stamp = since.map(|_| Stamp::of(bits));
            Some(Mark { stamp, quoted, line, last_line: line.wrapping_add(length), count })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_read_back_with_any_kind_of_stamp() {
        let stamps = [Some(Stamp::utc(1 << 51)), None, Some(Stamp::since_boot(5)), Some(Stamp::local(None, 2, 29, 7))];
        let mark = |(index, line): (usize, u32)| Mark {
            stamp: stamps[index % 4],
            quoted: stamps[index / 2],
            line,
            last_line: line.saturating_add(3),
            count: line,
        };
        let marks: Vec<Mark> = [1, 1, 9, 70_000, u32::MAX].into_iter().enumerate().map(mark).collect();
        assert_eq!(Marks::of(&marks).iter().collect::<Vec<_>>(), marks);
    }
}

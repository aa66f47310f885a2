//! Quotations: an older line inside a newer one, as when the kubelet repeats a dead container's last output.

use super::Record;
use crate::text;
use crate::time::{MINUTE, SECOND, Stamp, stamp};

/// A header that lags its wrapper by this much was written just now, perhaps in another zone.
pub fn is_prompt(lag: i64) -> bool {
    zone_offset(lag).is_some()
}

/// The zone offset that would explain a lag between two readings of one moment.
pub fn zone_offset(lag: i64) -> Option<i64> {
    const STEP: i64 = 15 * MINUTE;
    let offset = (lag + STEP / 2).div_euclid(STEP) * STEP;
    ((lag - offset).abs() <= 2 * SECOND && offset.abs() <= 56 * STEP).then_some(offset)
}

/// The time of the quotation that `record` opens and leaves unfinished, if it does.
pub fn opened_by(record: &Record) -> Option<Stamp> {
    let start = text::find(record.message, b"Message:").or_else(|| record.message.ends_with(b"=<").then_some(0))?;
    before(&record.message[start..], record.message.len() - start).or(record.stamp)
}

/// The time in the last log header that `message` holds before `position`.
pub fn before(message: &[u8], position: usize) -> Option<Stamp> {
    let head = &message[..position.min(message.len())];
    // Each header has a time of day, so its first colon is a cheap place to look.
    memchr::memrchr_iter(b':', head).filter(|&colon| head.get(colon + 3) == Some(&b':')).find_map(|colon| {
        if let Some([b'I' | b'W' | b'E' | b'F', klog @ ..]) = head.get(colon.checked_sub(8)?..)
            && let Some((stamp, _)) = stamp::klog(klog)
        {
            return Some(stamp);
        }
        let (before, time) = head.split_at(colon.checked_sub(13)?);
        let (stamp, after) = stamp::iso(time)?;
        let key = &before[..before.iter().rposition(|byte| !b"\"\\:".contains(byte)).map_or(0, |last| last + 1)];
        let is_header = key.ends_with(b"time=") || key.ends_with(b"\"ts") || matches!(after, [b' ', _, b' ', b'|', ..]);
        is_header.then_some(stamp)
    })
}

//! Dates the lines that count from boot: dmesg, serial consoles, and the journal's monotonic mode.

use super::Cluster;
use super::clock_faults::is_corrected;
use crate::log::Record;
use crate::store::{File, Store};
use crate::text;
use crate::time::{DAY, SECOND, Time, stamp};

const MOST_LINES: u32 = 200_000;

/// The first line of each boot in a file, with the boot's time if one of its lines also gives a date.
/// A step of the clock that is not corrected counts as a boot, since the times behind it have another origin.
pub fn boots(cluster: &Cluster, store: &Store, file: &File) -> Vec<(u32, Option<Time>)> {
    let streams = file.blocks.iter().flat_map(|block| &block.streams);
    let mut stamps = streams.flat_map(|stream| [stream.first_stamp, stream.last_stamp]).flatten();
    let mut boots: Vec<(u32, Option<Time>)> = Vec::new();
    if !stamps.any(|stamp| stamp.uptime().is_some()) {
        return boots;
    }
    let (mut latest, mut trusted) = (0, None);
    store.each_record(file, 1..MOST_LINES, |number, _, record| {
        let Some(uptime) = record.stamp.filter(|_| record.is_timed).and_then(|stamp| stamp.uptime()) else { return };
        // Lines from several processors interleave by a little.
        if boots.is_empty() || (uptime < SECOND && latest > 2 * SECOND) {
            boots.push((number, None));
            trusted = None;
        }
        latest = uptime;
        let Some((_, booted)) = boots.last_mut() else { return };
        if let Some((witness, date)) = date_in(record).filter(|(witness, _)| Some(*witness) > trusted) {
            (*booted, trusted) = (Some(date - uptime), Some(witness));
        }
        match booted.zip(step_in(record)) {
            Some((time, size)) if is_corrected(cluster, size) => *booted = Some(time + size),
            Some((time, size)) => boots.push((number, Some(time + size))),
            None => {}
        }
    });
    boots
}

/// What gives a date, from the least to the most trusted. The first audit record comes before the clock is read.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Witness {
    Audit,
    HardwareClock,
    Program,
}

fn date_in(record: &Record) -> Option<(Witness, Time)> {
    let after = |marker: &[u8]| text::after(record.body, marker);
    let header = record.inner.filter(|inner| inner.has_year() && inner.has_zone() && record.quoted.is_none());
    let (witness, stamp) = (header.map(|stamp| (Witness::Program, stamp)))
        .or_else(|| Some((Witness::HardwareClock, stamp::iso(after(b"setting system clock to ")?)?.0)))
        .or_else(|| Some((Witness::Audit, stamp::epoch(after(b" audit(")?)?.0)))?;
    (stamp.micros() > 365 * DAY).then_some((witness, Time(stamp.micros())))
}

fn step_in(record: &Record) -> Option<i64> {
    let rest = text::decode(record.body.strip_prefix(b"System clock was stepped by ")?);
    let seconds: f64 = rest.split(' ').next()?.parse().ok()?;
    (seconds.abs() < 4e9).then_some((seconds * 1e6) as i64)
}

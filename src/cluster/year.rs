//! Finds the year of the stamps that give none. The viewer's own clock is never asked.

use super::clock::{ASSUMED_YEAR, YearBasis};
use super::objects::Objects;
use crate::log::program::json_value;
use crate::scan::Stream;
use crate::store::{File, FileFindings, Store};
use crate::time::{DAY, SECOND, Stamp, Time, stamp};

/// The time that no such stamp lies after, and what that rests on.
pub fn limit(
    store: &Store,
    findings: &FileFindings,
    objects: &Objects,
    gathered: Option<Time>,
    chosen: Option<i16>,
) -> (Time, YearBasis) {
    let end_of = |year: i16| Time(Stamp::local(Some(i64::from(year)), 12, 31, DAY - 1).micros());
    if let Some(year) = chosen {
        return (after_last_line(store, end_of(year), false), YearBasis::User);
    }
    // Only the collector's own stamp is sure to be the last, so other dates leave room after them.
    let stated = gathered.map(|time| time + DAY).or_else(|| Some(typical_date(store, findings, objects)? + 60 * DAY));
    match stated.ok_or_else(|| date_of_files(store)) {
        Ok(limit) => (limit, YearBasis::Bundle),
        Err(Some(date)) => (after_last_line(store, date + 2 * DAY, true), YearBasis::FileTime),
        Err(None) => (after_last_line(store, end_of(ASSUMED_YEAR), true), YearBasis::Nothing),
    }
}

fn streams(file: &File) -> impl Iterator<Item = &Stream> {
    file.blocks.iter().flat_map(|block| &block.streams)
}

fn lacks_year(stamp: &Stamp) -> bool {
    !stamp.has_year() && stamp.uptime().is_none()
}

/// Puts the last line no later than `bound`, and gives a limit just after it, so that logs across New Year stay whole.
fn after_last_line(store: &Store, bound: Time, may_seek_leap_year: bool) -> Time {
    let mut ends: Vec<Stamp> =
        store.files.iter().filter_map(|file| file.blocks.last()?.last_stamp).filter(lacks_year).collect();
    ends.sort_unstable();
    // The year is a circle, and the last of the files' ends is the one before the widest gap.
    let gaps = ends.iter().zip(ends.iter().cycle().skip(1));
    let gap = |(end, next): &(&Stamp, &Stamp)| (next.micros() - end.micros()).rem_euclid(366 * DAY);
    let Some((last, _)) = gaps.max_by_key(gap) else { return bound };
    let mut ticks = store.files.iter().flat_map(streams).flat_map(|stream| &stream.ticks).map(|tick| tick.stamp);
    let leap_day = Stamp::local(None, 2, 29, 0);
    let needs_leap_day = may_seek_leap_year && ticks.any(|stamp| stamp.floor(DAY) == leap_day);
    let limits = (0..8).map(|years| last.in_year_up_to(bound - years * 365 * DAY) + 2 * DAY);
    let fits = |limit: &Time| !needs_leap_day || *limit - leap_day.in_year_up_to(*limit) < 365 * DAY;
    limits.into_iter().find(fits).unwrap_or(bound)
}

/// The median of each file's latest date, so that one wrong clock does not decide the year.
fn typical_date(store: &Store, findings: &FileFindings, objects: &Objects) -> Option<Time> {
    let mut dates = Vec::new();
    for (file, blocks) in store.files.iter().zip(findings) {
        let stamps = streams(file).flat_map(|stream| [stream.first_stamp, stream.last_stamp]);
        let epochs = blocks.iter().flat_map(|block| &block.series).filter_map(super::zone::epoch_in);
        let stamps = stamps.chain(blocks.iter().map(|block| block.anchor)).chain([stated_date(store, file)]);
        let dated = stamps.flatten().chain(epochs).filter(|stamp| stamp.has_year());
        dates.extend(dated.map(|stamp| Time(stamp.micros())).max());
    }
    let paths = ["status.startedAt", "State.StartedAt", "lastTimestamp", "status.conditions[0].lastTransitionTime"];
    let object_dates = objects.all().iter().filter_map(|object| paths.iter().find_map(|path| object.root().time(path)));
    dates.extend(object_dates.max());
    dates.retain(|date| date.0 > 365 * DAY);
    dates.sort_unstable();
    dates.get(dates.len() / 2).copied()
}

/// The date in a bootstrap service's record, a Prow job's, or the output of `date`.
fn stated_date(store: &Store, file: &File) -> Option<Stamp> {
    let is_record =
        file.path.contains("bootstrap/services/") || matches!(file.name(), "started.json" | "finished.json");
    let text = (is_record || file.name() == "date").then(|| store.text(file))?;
    let value = if is_record { json_value(text.as_bytes(), b"\"timestamp\"")? } else { text.as_bytes() };
    Some(stamp::iso(value).or_else(|| stamp::epoch(value)).or_else(|| stamp::ctime(value))?.0)
}

fn date_of_files(store: &Store) -> Option<Time> {
    let named = store.files.iter().filter_map(|file| date_in_name(&file.path)).max();
    let modified = store.files.iter().filter_map(|file| file.modified);
    let modified = modified.filter(|seconds| (1_000_000_000..4_000_000_000).contains(seconds)).max();
    named.or(modified.map(|seconds| Time(seconds * SECOND)))
}

/// Collectors and logrotate put `-20240305` or `-2024-03-05` in a name.
fn date_in_name(path: &str) -> Option<Time> {
    path.match_indices("-20").find_map(|(at, _)| {
        let rest = &path[at + 1..];
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let date = match digits {
            4 => rest.get(..10)?.to_owned(),
            8 | 14 if !rest[digits..].starts_with(char::is_alphabetic) => {
                format!("{}-{}-{}", &rest[..4], &rest[4..6], &rest[6..8])
            }
            _ => return None,
        };
        Time::parse(&format!("{date}T00:00:00Z")).filter(|time| (2010..2060).contains(&time.civil().year()))
    })
}

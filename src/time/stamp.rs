//! Time stamps. Each reader takes the start of a line and gives the stamp and what follows it.

use super::{HOUR, MINUTE, SECOND, Stamp, Time};

pub type Read<'a, T> = Option<(T, &'a [u8])>;

#[inline(always)]
fn digits(text: &[u8], count: usize) -> Read<'_, i64> {
    let (number, rest) = text.split_at_checked(count)?;
    let value = number.iter().try_fold(0, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0')));
    Some((value?, rest))
}

pub fn number(text: &[u8]) -> Read<'_, i64> {
    match text.iter().take(13).take_while(|byte| byte.is_ascii_digit()).count() {
        count @ 1..=12 => digits(text, count),
        _ => None,
    }
}

/// Eight bytes less `pattern`, if they fit it: a digit for each `0`, and otherwise the same byte.
#[inline(always)]
fn eight(bytes: &[u8; 8], pattern: &[u8; 8]) -> Option<[u8; 8]> {
    const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);
    let values = u64::from_le_bytes(*bytes) ^ u64::from_le_bytes(*pattern);
    let [a, b, c, d, e, f, g, h] = *pattern;
    let limit = |byte: u8| if byte == b'0' { 0x7f - 9 } else { 0x7f };
    let limits = u64::from_le_bytes([limit(a), limit(b), limit(c), limit(d), limit(e), limit(f), limit(g), limit(h)]);
    ((values.wrapping_add(limits) | values) & HIGH_BITS == 0).then_some(values.to_le_bytes())
}

#[inline(always)]
fn pair(tens: u8, ones: u8) -> i64 {
    i64::from(tens) * 10 + i64::from(ones)
}

/// An optional fraction of a second, in microseconds.
#[inline(always)]
fn fraction(text: &[u8]) -> (i64, &[u8]) {
    let [b'.' | b',', rest @ ..] = text else { return (0, text) };
    const WEIGHTS: [i64; 6] = [100_000, 10_000, 1000, 100, 10, 1];
    let (mut micros, mut count) = (0, 0);
    if let [a, b, c, d, e, f, ..] = *rest
        && let Some([a, b, c, d, e, f, ..]) = eight(&[a, b, c, d, e, f, b'0', b'0'], b"00000000")
    {
        (micros, count) = (pair(a, b) * 10_000 + pair(c, d) * 100 + pair(e, f), 6);
    }
    while let Some(digit @ b'0'..=b'9') = rest.get(count) {
        micros += i64::from(digit - b'0') * WEIGHTS.get(count).unwrap_or(&0);
        count += 1;
    }
    (micros, if count > 0 { &rest[count..] } else { text })
}

#[inline(always)]
fn time_of_day(text: &[u8]) -> Read<'_, i64> {
    let (time, rest) = text.split_first_chunk()?;
    let [a, b, _, c, d, _, e, f] = eight(time, b"00:00:00")?;
    let (hour, minute, second) = (pair(a, b), pair(c, d), pair(e, f));
    let (micros, rest) = fraction(rest);
    (hour < 24 && minute < 60 && second <= 60)
        .then_some((hour * HOUR + minute * MINUTE + second * SECOND + micros, rest))
}

#[inline(always)]
fn local(year: Option<i64>, month: i64, day: i64, time: i64) -> Option<Stamp> {
    let is_valid = (1..=12).contains(&month) && (1..=31).contains(&day);
    (is_valid && year.is_none_or(|year| (1969..2200).contains(&year))).then(|| Stamp::local(year, month, day, time))
}

#[inline(always)]
fn zone_offset(text: &[u8]) -> Read<'_, i64> {
    let (sign, rest) = match text {
        [b'Z', rest @ ..] => return Some((0, rest)),
        [b' ', b'U', b'T', b'C', rest @ ..] | [b' ', b'G', b'M', b'T', rest @ ..] => return Some((0, rest)),
        [b'+', rest @ ..] | [b' ', b'+', rest @ ..] => (1, rest),
        [b'-', rest @ ..] | [b' ', b'-', rest @ ..] => (-1, rest),
        _ => return None,
    };
    let (hours, rest) = digits(rest, 2)?;
    let (minutes, rest) = digits(rest.strip_prefix(b":").unwrap_or(rest), 2)?;
    (hours < 15).then_some((sign * (hours * HOUR + minutes * MINUTE), rest))
}

/// `2024-03-05T10:00:07.123Z`, also with a space for the `T`, slashes in the date, an offset or no zone.
pub fn iso(text: &[u8]) -> Read<'_, Stamp> {
    let [a, b, c, d, b'-' | b'/', e, f, b'-' | b'/', g, h, b'T' | b' ', ref rest @ ..] = *text else { return None };
    let [a, b, c, d, e, f, g, h] = eight(&[a, b, c, d, e, f, g, h], b"00000000")?;
    let (time, rest) = time_of_day(rest)?;
    let stamp = local(Some(pair(a, b) * 100 + pair(c, d)), pair(e, f), pair(g, h), time)?;
    Some(zone_offset(rest).map_or((stamp, rest), |(offset, rest)| (Stamp::utc(stamp.micros() - offset), rest)))
}

/// `05-03-2024 10:00:07`, as the assisted installer's agent writes 5 March.
pub fn day_first(text: &[u8]) -> Read<'_, Stamp> {
    let [_, _, b'-', _, _, b'-', _, _, _, _, b' ', rest @ ..] = text else { return None };
    let (time, rest) = time_of_day(rest)?;
    Some((local(Some(digits(&text[6..], 4)?.0), digits(&text[3..], 2)?.0, digits(text, 2)?.0, time)?, rest))
}

/// `0305 10:00:07.123456`, after klog's level letter.
pub fn klog(text: &[u8]) -> Read<'_, Stamp> {
    let (month, rest) = digits(text, 2)?;
    let (day, rest) = digits(rest, 2)?;
    let (time, rest) = time_of_day(rest.strip_prefix(b" ")?)?;
    Some((local(None, month, day, time)?, rest))
}

/// `Mar  5 10:00:07.123456`.
pub fn syslog(text: &[u8]) -> Read<'_, Stamp> {
    let space = text.iter().take(11).position(|&byte| byte == b' ')?;
    let (day, rest) = number(text[space..].trim_ascii_start())?;
    let (time, rest) = time_of_day(rest.strip_prefix(b" ")?)?;
    Some((local(None, month(&text[..space])?, day, time)?, rest))
}

/// How far a zone is ahead of UTC. Names that several zones share, such as CST and IST, give nothing.
pub fn zone_named(name: &[u8]) -> Option<i64> {
    let hours = match name {
        b"UTC" | b"GMT" | b"WET" => 0,
        b"CET" | b"BST" | b"WEST" => 1,
        b"CEST" | b"EET" | b"SAST" => 2,
        b"EEST" | b"MSK" | b"IDT" => 3,
        b"HKT" | b"AWST" => 8,
        b"JST" | b"KST" => 9,
        b"AEST" => 10,
        b"AEDT" => 11,
        b"NZST" => 12,
        b"NZDT" => 13,
        b"EDT" => -4,
        b"EST" | b"CDT" => -5,
        b"MDT" => -6,
        b"MST" | b"PDT" => -7,
        b"PST" => -8,
        [sign @ (b'+' | b'-'), hours @ ..] if hours.len() == 2 => {
            digits(hours, 2)?.0 * if *sign == b'-' { -1 } else { 1 }
        }
        _ => return zone_offset(name).filter(|(_, rest)| rest.is_empty()).map(|(offset, _)| offset),
    };
    Some(hours * HOUR)
}

/// Reads ` EDT` after a time that has no zone so far. An ambiguous name is skipped.
fn in_named_zone(stamp: Stamp, text: &[u8]) -> (Stamp, &[u8]) {
    let [b' ', rest @ ..] = text else { return (stamp, text) };
    let length = rest.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'+' | b'-')).count();
    let (name, rest) = rest.split_at(length);
    if !(3..=5).contains(&length) || name[0].is_ascii_digit() || stamp.has_zone() {
        return (stamp, text);
    }
    (zone_named(name).map_or(stamp, |offset| Stamp::utc(stamp.micros() - offset)), rest)
}

/// `Tue Mar  5 10:00:07 2024`, and `date`'s form with a zone before the year.
pub fn ctime(text: &[u8]) -> Read<'_, Stamp> {
    let [_, _, _, b' ', rest @ ..] = text else { return None };
    let (stamp, rest) = syslog(rest)?;
    let (zoned, rest) = in_named_zone(stamp, rest);
    let (year, rest) = digits(rest.strip_prefix(b" ")?, 4)?;
    let placed = stamp.in_year_up_to(Time(local(Some(year), 12, 31, 24 * HOUR - 1)?.micros()));
    Some((zoned.plus(placed.0 - stamp.micros()), rest))
}

/// `Tue 2024-03-05 10:00:07 UTC`, as systemd writes it.
pub fn weekday_iso(text: &[u8]) -> Read<'_, Stamp> {
    let space = text.iter().take(8).position(|&byte| byte == b' ').filter(|&at| at >= 2)?;
    let (stamp, rest) = iso(&text[space + 1..])?;
    Some(in_named_zone(stamp, rest))
}

/// `1709632807.123456` or `1.7096328e+09`.
pub fn epoch(text: &[u8]) -> Read<'_, Stamp> {
    if let [b'1'..=b'2', b'.', ..] = text {
        let end = crate::text::find(&text[..text.len().min(28)], b"e+09")? + 4;
        let seconds: f64 = std::str::from_utf8(&text[..end]).ok()?.parse().ok()?;
        return Some((Stamp::utc((seconds * 1e6).round() as i64), &text[end..]));
    }
    let (seconds, rest) = digits(text, 10).filter(|(seconds, _)| (1_000_000_000..4_000_000_000).contains(seconds))?;
    let (micros, rest) = fraction(rest);
    (!rest.first().is_some_and(u8::is_ascii_digit)).then_some((Stamp::utc(seconds * SECOND + micros), rest))
}

/// Milliseconds since 1970, as Kubernetes components write them in JSON.
pub fn epoch_millis(text: &[u8]) -> Read<'_, Stamp> {
    let (millis, rest) =
        digits(text, 13).filter(|(millis, _)| (1_000_000_000..4_000_000_000).contains(&(millis / 1000)))?;
    let (millionths, rest) = fraction(rest);
    (!rest.first().is_some_and(u8::is_ascii_digit)).then_some((Stamp::utc(millis * 1000 + millionths / 1000), rest))
}

/// The journal's own count of microseconds since 1970.
pub fn epoch_micros(text: &[u8]) -> Option<Stamp> {
    // A host with no battery counts from zero, so the number can be short.
    let count = text.iter().take(17).take_while(|byte| byte.is_ascii_digit()).count();
    digits(text, count).filter(|_| (1..=16).contains(&count)).map(|(micros, _)| Stamp::utc(micros))
}

/// `[  812.345678]`.
pub fn uptime(text: &[u8]) -> Read<'_, Stamp> {
    let (seconds, rest) = number(text.strip_prefix(b"[")?.trim_ascii_start())?;
    let (micros, rest) = fraction(rest.starts_with(b".").then_some(rest)?);
    Some((Stamp::since_boot(seconds * SECOND + micros), rest.strip_prefix(b"]")?))
}

/// Month names as glibc's locales abbreviate them, in lower case.
const MONTHS: [&str; 12] = [
    "jan janv ene gen sty led tammi oca янв jän",
    "feb févr fév fev lut úno helmi şub фев",
    "mar mär mrz mars mrt bře maalis мар",
    "apr avril avr abr kwi dub huhti nis апр",
    "may mai mag mei maj kvě touko май мая",
    "jun juin giu cze čen kesä haz июн",
    "jul juil juill lug lip čec heinä tem июл",
    "aug août ago sie srp elo ağu авг",
    "sep sept set wrz zář syys eyl сен",
    "oct okt ott out paź říj loka eki окт",
    "nov lis marras kas ноя",
    "dec déc dez dic des gru pro joulu ara дек",
];

fn month(name: &[u8]) -> Option<i64> {
    const ENGLISH: [&[u8; 3]; 12] =
        [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];
    let index = ENGLISH.iter().position(|english| *english == name).or_else(|| {
        let name = name.strip_suffix(b".").unwrap_or(name);
        let written = crate::text::decode(name);
        // One letter may be unreadable, as the umlaut of "Mär" is in a file that is not UTF-8.
        let has_one_unreadable = written.matches(char::REPLACEMENT_CHARACTER).count() == 1;
        let is_named = |known: &str| {
            let letters = written.chars().flat_map(char::to_lowercase);
            let blurred = |letter: char| {
                if has_one_unreadable && !letter.is_ascii() { char::REPLACEMENT_CHARACTER } else { letter }
            };
            letters.eq(known.chars().map(blurred))
        };
        let numbered = number(name).filter(|(_, unit)| ["月".as_bytes(), "월".as_bytes()].contains(unit));
        let numbered = numbered.and_then(|(month, _)| usize::try_from(month - 1).ok());
        numbered.or_else(|| MONTHS.iter().position(|names| names.split(' ').any(is_named)))
    });
    index.map(|index| index as i64 + 1)
}

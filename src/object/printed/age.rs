//! Ages and dates, as kubectl prints them.

use crate::time::{DAY, HOUR, MINUTE, SECOND, Time};

/// Reads `2d7h` or `45s`.
pub fn parse(text: &str) -> Option<i64> {
    const UNITS: [(char, i64); 5] = [('y', 365 * DAY), ('d', DAY), ('h', HOUR), ('m', MINUTE), ('s', SECOND)];
    let (mut rest, mut age) = (text, 0);
    for (letter, unit) in UNITS {
        if let Some((count, after)) = rest.split_once(letter) {
            (rest, age) = (after, age + i64::from(count.parse::<u16>().ok()?) * unit);
        }
    }
    (rest.is_empty() && !text.is_empty()).then_some(age)
}

pub fn is_age(text: &str) -> bool {
    parse(text).is_some() || matches!(text, "<unknown>" | "<invalid>")
}

/// Reads `Fri, 28 Nov 2025 15:31:20 +0800`, or RFC 3339.
pub fn date(text: &str) -> Option<Time> {
    let parser = jiff::fmt::rfc2822::DateTimeParser::new().relaxed_weekday(true);
    let time = parser.parse_timestamp(text).ok().map(|instant| Time(instant.as_microsecond()));
    time.filter(|time| time.0 > 365 * DAY).or_else(|| Time::parse(text))
}

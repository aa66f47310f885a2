//! The header that a program puts before its own message: klog, logrus, zap, capnslog and the rest.

use super::Level;
use crate::text;
use crate::time::{Stamp, stamp};

#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    /// Set by klog alone.
    pub pid: Option<&'a [u8]>,
    pub message: &'a [u8],
}

pub fn header(text: &[u8]) -> Option<Header<'_>> {
    match text {
        [b'I' | b'W' | b'E' | b'F', b'0' | b'1', ..] => klog(text),
        [b'{', ..] => json(text),
        [b'0'..=b'9', ..] => time_first(text),
        [b'[', ..] => bracketed(text),
        [b'k', b'e', b'r', b'n', b':', rest @ ..] => talos_kernel(rest),
        // Talos writes all its own messages there as warnings.
        [b'u', b's', b'e', b'r', b':', rest @ ..] => talos_kernel(rest).map(|header| Header { level: None, ..header }),
        [b'<', ..] => angled(text),
        [b't' | b'l', ..] if text.starts_with(b"type=") => auditd(text),
        [b't' | b'l', ..] => logfmt(text),
        [b'o', b'v', b's', b'|', ..] => open_vswitch(None, &text[3..]),
        [b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z', b'[', ..] => logrus_terminal(text),
        [b'A'..=b'Z', _, _, b' ', ..] => keepalived(text),
        _ => None,
    }
}

/// What follows the facility in `talosctl dmesg`: `warning: [TIME]: message`.
fn talos_kernel(text: &[u8]) -> Option<Header<'_>> {
    let text = text.trim_ascii_start();
    let (level, rest) = text.split_at(memchr::memchr(b':', text)?);
    let (stamp, rest) = stamp::iso(rest.strip_prefix(b": [")?)?;
    let message = rest.strip_prefix(b"]:")?.trim_ascii_start();
    Some(Header { stamp: Some(stamp), level: Level::named(level), pid: None, message })
}

fn klog(text: &[u8]) -> Option<Header<'_>> {
    let (stamp, rest) = stamp::klog(&text[1..])?;
    let rest = rest.trim_ascii_start();
    let pid = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    let message = rest[memchr::memchr(b']', rest)? + 1..].trim_ascii_start();
    Some(Header { stamp: Some(stamp), level: Level::named(&text[..1]), pid: Some(pid), message })
}

/// logrus, slog and Prometheus: `time="…" level=error msg="…"`.
fn logfmt(text: &[u8]) -> Option<Header<'_>> {
    let read_time = |value: &[u8]| {
        let value = value.strip_prefix(b"\\").unwrap_or(value);
        let value = value.strip_prefix(b"\"").unwrap_or(value);
        stamp::iso(value).or_else(|| stamp::day_first(value)).map(|(stamp, _)| stamp)
    };
    let head = &text[..text.len().min(160)];
    let stamp = match text.strip_prefix(b"time=").or_else(|| text.strip_prefix(b"ts=")) {
        Some(value) => Some(read_time(value)?),
        None => text::after(head.strip_prefix(b"level=")?, b" ts=").and_then(read_time),
    };
    let level = text::after(head, b"level=").and_then(|rest| Level::named(word(rest)));
    Some(Header { stamp, level, pid: None, message: text::after(text, b"msg=").unwrap_or(text) })
}

/// zap, logrus and API audit records.
fn json(text: &[u8]) -> Option<Header<'_>> {
    let read_time = |value| {
        stamp::iso(value).or_else(|| stamp::epoch(value)).or_else(|| stamp::epoch_millis(value)).map(|(stamp, _)| stamp)
    };
    let head = &text[..text.len().min(200)];
    if text::find(head, b"\"auditID\"").is_some() {
        let stamp = json_value(text, b"\"requestReceivedTimestamp\"").and_then(read_time);
        return Some(Header { stamp, level: Some(Level::Info), pid: None, message: text });
    }
    let level = json_value(head, b"\"level\"").or_else(|| json_value(text, b"\"level\"")).and_then(Level::named);
    let keys: [&[u8]; 3] = [b"\"ts\"", b"\"time\"", b"\"timestamp\""];
    let stamp = keys.iter().find_map(|key| read_time(json_value(text, key)?));
    (stamp.is_some() || level.is_some()).then_some(Header { stamp, level, pid: None, message: text })
}

/// The value of a key on a line of JSON, still escaped. `key` includes its quotes.
pub fn json_value<'a>(text: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let value = text::after(text, key)?.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
    match value.strip_prefix(b"\"") {
        Some(string) => Some(&string[..closing_quote(string).unwrap_or(string.len())]),
        None => Some(&value[..memchr::memchr2(b',', b'}', value).unwrap_or(value.len())]),
    }
}

pub fn closing_quote(string: &[u8]) -> Option<usize> {
    let is_escaped = |at: usize| string[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', string).find(|&at| !is_escaped(at))
}

/// capnslog, zap's console form, Go's log package, Open vSwitch and podman events.
fn time_first(text: &[u8]) -> Option<Header<'_>> {
    let (stamp, rest) = stamp::iso(text).or_else(|| stamp::epoch(text))?;
    let (level, message) = match rest {
        [b'|', ..] => return open_vswitch(Some(stamp), rest),
        [b' ', letter, b' ', b'|', message @ ..] => (Level::named(&[*letter]), message),
        _ => {
            let first = word(rest.trim_ascii_start());
            let level = Level::named(first).filter(|_| first.len() > 1);
            (
                level,
                if level.is_some() && rest.starts_with(b"\t") { &rest.trim_ascii_start()[first.len()..] } else { rest },
            )
        }
    };
    Some(Header { stamp: Some(stamp), level, pid: None, message: message.trim_ascii_start() })
}

fn open_vswitch(stamp: Option<Stamp>, text: &[u8]) -> Option<Header<'_>> {
    let mut columns = text.splitn(5, |&byte| byte == b'|').skip(3);
    Some(Header { stamp, level: Level::named(columns.next()?), pid: None, message: columns.next()? })
}

/// haproxy and CoreDNS (`[WARNING] …`), and `dmesg -T`.
fn bracketed(text: &[u8]) -> Option<Header<'_>> {
    if let Some((stamp, [b']', message @ ..])) = stamp::ctime(&text[1..]).or_else(|| stamp::iso(&text[1..])) {
        return Some(Header { stamp: Some(stamp), message: message.trim_ascii_start(), ..Header::default() });
    }
    let name = word(&text[1..]);
    let message = text[1 + name.len()..].strip_prefix(b"]")?.trim_ascii_start();
    Some(Header { level: Some(Level::named(name)?), message, ..Header::default() })
}

/// NetworkManager (`<warn>  [epoch] …`) and raw syslog (`<133>Mar  5 …`).
fn angled(text: &[u8]) -> Option<Header<'_>> {
    if let Some((priority, [b'>', rest @ ..])) = stamp::number(&text[1..]) {
        let (stamp, message) = stamp::syslog(rest)?;
        let level = super::journal::priority(&[b'0' + (priority % 8) as u8]);
        return Some(Header { stamp: Some(stamp), level, pid: None, message: message.trim_ascii_start() });
    }
    let name = word(&text[1..]);
    let rest = text[1 + name.len()..].strip_prefix(b">")?.trim_ascii_start();
    let (stamp, rest) = stamp::epoch(rest.strip_prefix(b"[")?)?;
    Some(Header { stamp: Some(stamp), level: Level::named(name), pid: None, message: rest.get(2..)? })
}

fn auditd(text: &[u8]) -> Option<Header<'_>> {
    let (stamp, _) = stamp::epoch(text::after(text, b"msg=audit(")?)?;
    Some(Header { stamp: Some(stamp), message: text, ..Header::default() })
}

fn logrus_terminal(text: &[u8]) -> Option<Header<'_>> {
    let message = text[memchr::memchr(b']', text)? + 1..].trim_ascii_start();
    let stamp = stamp::iso(&text[5..]).map(|(stamp, _)| stamp);
    Some(Header { stamp, level: Some(Level::named(&text[..4])?), pid: None, message })
}

fn keepalived(text: &[u8]) -> Option<Header<'_>> {
    let (stamp, rest) = stamp::ctime(text)?;
    let message = rest.strip_prefix(b":").unwrap_or(rest).trim_ascii_start();
    Some(Header { stamp: Some(stamp), message, ..Header::default() })
}

fn word(text: &[u8]) -> &[u8] {
    &text[..text.iter().take(12).take_while(|byte| byte.is_ascii_alphabetic()).count()]
}

/// The level of a message whose header gives none.
pub fn guess_level(message: &[u8]) -> Level {
    if message.starts_with(b"panic: ") || message.starts_with(b"fatal error: ") {
        return Level::Fatal;
    }
    let message = message.strip_prefix(b"[").unwrap_or(message);
    let first = word(message);
    match Level::named(first).filter(|_| first.len() > 3) {
        // Shell tools such as git say "fatal" for what they survive.
        Some(Level::Fatal) if first == b"fatal" || first == b"panic" => Level::Error,
        Some(level) if !matches!(message.get(first.len()), Some(b'=' | b'_' | b'-' | b'(' | b'.')) => level,
        _ if matches!(first, b"Failed" | b"FAILED" | b"failed" | b"Unable" | b"Traceback") => Level::Error,
        _ => Level::Info,
    }
}

//! Logins in URLs and connection strings.

use super::super::{Kind, Secret};
use super::{Hint, Hints, before, captured, compile, is_among, values};
use std::ops::Range;

const LONGEST_LOGIN: usize = 2048;

pub fn find(hints: &Hints, found: &mut Vec<Secret>) {
    let text = hints.text;
    let is_in_word = |byte: &&u8| !byte.is_ascii_whitespace() && !b"\"`<>".contains(byte);
    let mut from = 0;
    while let Some(at) = memchr::memchr(b'@', &text[from..]).map(|offset| from + offset) {
        let start = at - before(&text[from..], at - from, LONGEST_LOGIN).iter().rev().take_while(is_in_word).count();
        from = at + text[at..].iter().take_while(is_in_word).count();
        if text[at..].starts_with(b"@sha256:") && !text[at + 1..from].contains(&b'@') {
            continue;
        }
        // One word may hold several URLs.
        let mut starts =
            memchr::memmem::find_iter(&text[start..from], "://").map(|offset| start + offset + 3).peekable();
        let first = starts.peek().map_or(from, |next| next - 3);
        found.extend(without_scheme(text, start..first));
        while let Some(start) = starts.next() {
            found.extend(in_url(text, start..starts.peek().map_or(from, |next| next - 3)));
        }
    }
    for line in hints.lines(Hint::Ellipsis) {
        let cut = regex!(r#"://[^\s/:"'\[]*:(\d*[A-Za-z][^\s/"@]*?) ?…"#);
        found.extend(captured(cut, text, line).map(|range| Secret { range, kind: Kind::Password }));
    }
}

/// `url` starts after the scheme.
fn in_url(text: &[u8], url: Range<usize>) -> Option<Secret> {
    let token =
        captured(regex!(r"^([\w~%=-]{16,})(?::|:x-oauth-basic)?@[\w.-]+(?:[^\w.@:-]|:\d|$)"), text, url.clone()).next();
    if let Some(range) = token.filter(|range| values::is_unlike_words(&text[range.clone()])) {
        return Some(Secret { range, kind: Kind::Token });
    }
    let start = url.start + regex!(r"^[^/:?\[',;]*:").find(&text[url.clone()])?.end();
    // Digits and a slash are a port and a path, unless a host with a port follows a user without dots.
    let is_port = regex!(r"^\d{1,5}[/?,;]").is_match(&text[start..url.end])
        && !regex!(r"^[\w-]+:\d+/[^/@?]+@[\w.-]+:\d+\b").is_match(&text[url.clone()]);
    let range = up_to_host(text, start..url.end).filter(|own| !is_port && &text[own.clone()] != b"x-oauth-basic")?;
    values::is_value(&text[range.clone()]).then_some(Secret { range, kind: Kind::Password })
}

/// A password may hold `@` and `/`, and so may a path. It ends at the first `@` before a full host, or else at the last.
fn up_to_host(text: &[u8], rest: Range<usize>) -> Option<Range<usize>> {
    let full_host =
        regex!(r"^(.*?)@(?:(?:tcp|unix)\(|(?:\[[\w:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+:\d+)(?:[/:?,;'\\)]|$))");
    let range = captured(full_host, text, rest.clone()).next();
    let range = range.or_else(|| captured(regex!(r"^(.*)@[\w\[/(]"), text, rest).next())?;
    (!text[range.end..].starts_with(b"@sha256")).then_some(range)
}

/// `user:password@host`, Go's `user:password@tcp(host)` and Oracle's `user/password@host`.
fn without_scheme(text: &[u8], word: Range<usize>) -> Option<Secret> {
    const LABELS: &str = "mailto email e-mail from to sip serviceaccount group system image";
    let secret =
        |range: Range<usize>| values::is_value(&text[range.clone()]).then_some(Secret { range, kind: Kind::Password });
    let is_oracle = regex!(r"jdbc:oracle:").is_match(&text[word.clone()])
        || regex!(r"(?:sqlplus|expdp|impdp|rman target)(?: -\w+)* $").is_match(before(text, word.start, 32));
    if is_oracle {
        return secret(captured(regex!(r"\w/(.+)@"), text, word).next()?);
    }
    let user = captured(regex!(r"^(?:[^:]*[=(\[{',])?([\w.+@\\-]+):[^:/]"), text, word.clone()).next()?;
    let range = up_to_host(text, user.end + 1..word.end).filter(|_| !is_among(&text[user.clone()], LABELS))?;
    let (value, host) = (&text[range.clone()], &text[range.end..word.end]);
    // The same shape is a labelled e-mail address, or a systemd unit.
    let is_endpoint = regex!(r"^@(?:(?:tcp|unix)\(|[\w.-]+:\d{2,5}\b)").is_match(host)
        || regex!(r#"(?i)(?:proxy|url|dsn)["']?[=:] ?["']?$"#).is_match(before(text, user.start, 12));
    let is_password = is_endpoint && !value.contains(&b':')
        || values::is_like_password(value) && !regex!(r"^[a-z0-9]+$|[,/].*[,/]").is_match(value);
    secret(range).filter(|_| is_password)
}

/// `user:password`, as registries and HTTP encode it.
pub fn is_login(text: &[u8]) -> bool {
    !text.starts_with(b"sha256:") && regex!(r"^[\w+.@|$-]{3,}:[!-.0-9;-~][!-9;-~]{5,}\n?$").is_match(text)
}

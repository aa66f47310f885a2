//! Failed connections: which address a line could not reach, and how.

use crate::text;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Failure {
    Refused,
    NoRoute,
    TimedOut,
    /// The handshake timed out.
    Tls,
    Dns,
    /// The client rejected the server's certificate, which proves that packets arrive.
    Certificate,
}

impl Failure {
    const ALL: [Failure; 6] =
        [Failure::Refused, Failure::NoRoute, Failure::TimedOut, Failure::Tls, Failure::Dns, Failure::Certificate];

    pub fn name(self) -> &'static str {
        ["refused", "no route", "timed out", "TLS", "DNS", "certificate"][self as usize]
    }

    pub fn named(name: &str) -> Option<Failure> {
        Failure::ALL.into_iter().find(|failure| failure.name() == name)
    }
}

#[derive(Debug, PartialEq)]
pub struct Dial<'a> {
    /// `host:port`, or a name that did not resolve.
    pub address: &'a [u8],
    /// The host in the URL that was asked for.
    pub name: &'a [u8],
    pub failure: Failure,
    pub position: usize,
}

/// A line can hold a failed connection only if it holds one of these.
pub const MARKERS: [&str; 5] =
    ["dial tcp", "TLS handshake timeout", "x509: certificate", "was refused - did you", "Client.Timeout exceeded"];

pub fn parse(line: &[u8]) -> Option<Dial<'_>> {
    if let Some(position) = text::find(line, b"dial tcp") {
        // A dump of a pod's or an operator's status holds a dead container's last output, cut so that it may have no time.
        let dumps: [&[u8]; 2] = [b"ContainerStateTerminated{", b"LastFailedRevisionErrors"];
        if dumps.iter().any(|dump| text::find(&line[..position], dump).is_some()) {
            return None;
        }
        let rest = &line[position + 8..];
        let name = url_authority(&line[..position]).map(host).unwrap_or_default();
        let head = &rest[..rest.len().min(200)];
        if let Some(looked_up) = text::after(&head[..head.len().min(12)], b"lookup ").and(text::after(head, b"lookup "))
        {
            return Some(Dial { address: token(looked_up), name, failure: Failure::Dns, position });
        }
        let address = token(rest.strip_prefix(b" ").or_else(|| rest.get(2..))?);
        let says = |words: &[u8]| text::find(&head[..head.len().min(address.len() + 45)], words).is_some();
        let failure = match () {
            () if says(b"refused") => Failure::Refused,
            () if says(b"no route") || says(b"unreachable") => Failure::NoRoute,
            () if says(b"timeout") || says(b"timed out") => Failure::TimedOut,
            () => return None,
        };
        return address.contains(&b':').then_some(Dial { address, name, failure, position });
    }
    if let Some(position) = text::find(line, b" was refused - did you") {
        let address = token(text::after(line, b"connection to the server ")?);
        return Some(Dial { address, name: host(address), failure: Failure::Refused, position });
    }
    let markers = [
        ("TLS handshake timeout", Failure::Tls),
        ("x509: certificate", Failure::Certificate),
        ("Client.Timeout exceeded", Failure::TimedOut),
    ];
    let (position, failure) =
        markers.iter().find_map(|(marker, failure)| Some((text::find(line, marker.as_bytes())?, *failure)))?;
    let address = url_authority(&line[..position])?;
    Some(Dial { address, name: host(address), failure, position })
}

fn url_authority(before: &[u8]) -> Option<&[u8]> {
    let start = memchr::memrchr_iter(b':', before).find(|&colon| before[colon..].starts_with(b"://"))?;
    before[..start].ends_with(b"http").then_some(()).or(before[..start].ends_with(b"https").then_some(()))?;
    Some(token(&before[start + 3..])).filter(|authority| !authority.is_empty())
}

fn token(text: &[u8]) -> &[u8] {
    let length = text.iter().take(255).take_while(|byte| byte.is_ascii_alphanumeric() || b".-_:[]%".contains(byte));
    let token = &text[..length.count()];
    token.strip_suffix(b":").unwrap_or(token)
}

fn host(address: &[u8]) -> &[u8] {
    std::str::from_utf8(address).map_or(address, |address| split(address).0.as_bytes())
}

/// Splits `host:port`, and drops the brackets and the interface of an IPv6 address.
pub fn split(address: &str) -> (&str, Option<u16>) {
    let with_port = address.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
    let (host, port) = with_port.map_or((address, None), |(host, port)| (host, port.parse().ok()));
    (host.trim_matches(['[', ']']).split('%').next().unwrap_or_default(), port)
}

pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host == "::1" || host == "0.0.0.0" || host.starts_with("127.")
}

//! What a file holds, from its first bytes and its place.

use crate::archive;
use crate::layout::{self, Kind, Place, Purpose, minikube};
use crate::log::{self, Carry, Parser};
use crate::object::{self, Syntax, printed};
use crate::text;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Log,
    /// Their outlines are read while loading.
    Objects(Syntax),
    /// YAML or JSON that holds no objects, or only history.
    Data(Syntax),
    /// What `kubectl` or `oc` printed, with no log lines beside it.
    Printed,
    /// A container runtime's.
    Table,
    Text,
    Binary,
}

const HEAD: usize = 16 * 1024;

/// What a file of test results looks like.
pub const JUNIT_REPORT: &str = "a JUnit report";

/// What a file looks like if a collector saved kubectl's error in place of what it asked for.
pub const FAILED_REQUEST: &str = "an error from kubectl";

/// A container may run kubectl itself, so only an error that stands alone in such a collector's file counts.
pub fn is_failed_request(place: &Place, bytes: &[u8]) -> bool {
    let lines: Vec<&[u8]> = text::lines(bytes).filter(|line| !line.is_empty()).take(4).collect();
    let is_from_kubectl = matches!(place.bundle, Some(Kind::Rancher | Kind::Microk8s))
        && matches!(place.purpose, Purpose::Unknown | Purpose::ContainerLog(_));
    match lines[..] {
        [start, error] | [start, error, _] if start.starts_with(layout::SECTION_START.as_bytes()) => {
            error.starts_with(b"Request log error: ")
        }
        [error] => {
            let error = text::decode(&error[..error.len().min(500)]).to_lowercase();
            // Any other error that somebody saved by itself is what they ask about.
            let is_about_log =
                ["previous terminated container", "(notfound): pods"].iter().any(|own| error.contains(own));
            error.trim_start_matches("error: ").starts_with("error from server")
                && (is_from_kubectl || place.bundle.is_none() && is_about_log)
        }
        _ => false,
    }
}

/// What a text file looks like, as a noun phrase.
pub fn describe(bytes: &[u8]) -> &'static str {
    match bytes.trim_ascii_start() {
        _ if is_junit(bytes) => JUNIT_REPORT,
        page @ [b'<', ..] => archive::describe(page),
        _ => archive::describe(&bytes[..bytes.len().min(64)]),
    }
}

fn is_junit(bytes: &[u8]) -> bool {
    let mut buffer = Vec::new();
    let head = log::plain(&bytes[..bytes.len().min(2048)], &mut buffer);
    let starts_line = |line: &[u8]| line.starts_with(b"<?xml") || line.starts_with(b"<testsuite");
    text::lines(head).take(5).any(starts_line) && text::find(head, b"<testsuite").is_some()
}

/// What a file holds, if printed objects are among it.
pub fn sniff_printed(place: &Place, bytes: &[u8]) -> Option<Content> {
    let may_be = match (&place.purpose, place.bundle) {
        (Purpose::ContainerLog(_) | Purpose::Reference, _) => false,
        (Purpose::Unknown, _) | (_, None) => !bytes.starts_with(layout::SECTION_START.as_bytes()),
        _ => false,
    };
    let survey = may_be.then(|| survey(bytes)).filter(|survey| !survey.printed.is_empty())?;
    // What a program in a bundle prints into its log may be long past.
    if survey.has_log { place.bundle.is_none().then_some(Content::Log) } else { Some(Content::Printed) }
}

pub fn survey(bytes: &[u8]) -> printed::Survey {
    printed::survey(&text::decode(log::plain(bytes, &mut Vec::new())))
}

/// A copy in which these lines of a block are blank. Every offset stays.
pub fn without_lines(block: &[u8], lines: &[Range<u32>]) -> Vec<u8> {
    let mut copy = block.to_vec();
    for (line, number) in copy.split_mut(|byte| *byte == b'\n').zip(1..) {
        if lines.get(lines.partition_point(|range| range.end <= number)).is_some_and(|range| range.contains(&number)) {
            line.fill(b' ');
        }
    }
    copy
}

pub fn sniff(path: &str, place: &Place, bytes: &[u8]) -> Content {
    let mut buffer = Vec::new();
    let head = log::plain(&bytes[..bytes.len().min(HEAD)], &mut buffer);
    let is_table = || printed::runtime::holds_table(&text::decode(head));
    let timed = || timed_lines(head);
    let purpose = match &place.purpose {
        // Outside a bundle, a file's name is only what somebody chose to call it.
        Purpose::Objects(_) if place.bundle.is_none() && !holds_objects(head) && (is_table() || timed() > 1) => {
            &Purpose::Unknown
        }
        purpose => purpose,
    };
    let is_named_yaml = (path.ends_with(".yaml") || path.ends_with(".yml")) && !matches!(purpose, Purpose::Objects(_));
    match (purpose, syntax(head)) {
        (Purpose::Log(_) | Purpose::ContainerLog(_), _) => Content::Log,
        (Purpose::Objects(_), Some(syntax)) if !place.is_history => Content::Objects(syntax),
        (Purpose::Reference, Some(syntax)) if holds_objects(head) && !place.is_history => Content::Objects(syntax),
        (Purpose::Objects(_) | Purpose::Reference, Some(syntax)) => Content::Data(syntax),
        (Purpose::Reference, None) if is_named_yaml && holds_objects(head) && !place.is_history => {
            Content::Objects(Syntax::Yaml)
        }
        (Purpose::Reference, None) if is_named_yaml => Content::Data(Syntax::Yaml),
        (Purpose::Objects(_) | Purpose::Reference, None) => Content::Text,
        _ if head.starts_with(layout::SECTION_START.as_bytes()) => Content::Log,
        (_, Some(syntax)) if holds_objects(head) && !is_log_of_objects(head) => Content::Objects(syntax),
        _ if timed() > 0 => Content::Log,
        (_, Some(syntax)) => Content::Data(syntax),
        // Log lines may follow a long table.
        _ if is_table() && timed_lines(bytes) == 0 => Content::Table,
        _ if is_named_yaml && holds_objects(head) => Content::Objects(Syntax::Yaml),
        _ if is_named_yaml => Content::Data(Syntax::Yaml),
        _ if head.trim_ascii_start().starts_with(b"<") => Content::Text,
        _ => Content::Log,
    }
}

/// A pasted table may have the errors of other commands around it, which rules have to see.
pub fn scanned_as(content: Content, bytes: &[u8]) -> Content {
    let is_error = |line: &[u8]| {
        log::program::guess_level(line) >= log::Level::Error || line.starts_with(b"The connection to the server")
    };
    if content == Content::Table && text::lines(bytes).any(is_error) { Content::Log } else { content }
}

fn syntax(head: &[u8]) -> Option<Syntax> {
    // A prompt, a title or warnings may come first.
    text::lines_with_offsets(head).take(40).find_map(|(offset, line)| {
        let keys: [&[u8]; 6] = [b"apiVersion:", b"kind:", b"items:", b"metadata:", b"- apiVersion:", b"- kind:"];
        let is_yaml = keys.iter().any(|key| line.starts_with(key));
        object::opens_json(&head[offset..]).then_some(Syntax::Json).or(is_yaml.then_some(Syntax::Yaml))
    })
}

fn holds_objects(head: &[u8]) -> bool {
    let has = |key: &str| text::find(head, key.as_bytes()).is_some();
    ["apiVersion", "involvedObject", "\"CONTAINER_", "\"resourceVersion\""].into_iter().any(has)
        || (has("\"State\"") && has("\"ExitCode\""))
        || (has("\"items\"") && has("\"locator\""))
}

/// Programs log objects, and an audit record looks like one.
fn is_log_of_objects(head: &[u8]) -> bool {
    const MOST_WARNINGS: usize = 4;
    let is_whole_object = |line: &[u8]| line.starts_with(b"{\"apiVersion\"") || line.starts_with(b"{\"kind\"");
    let carry = Carry::default();
    let mut parser = Parser::new(&carry);
    let timed = log::records(head, &mut parser).filter(|(_, _, record)| record.is_timed);
    let weight = |(_, line, _): (_, &[u8], _)| match line.first() {
        _ if text::find(line, b"\"auditID\"").is_some() => MOST_WARNINGS + 1,
        _ if is_whole_object(line) => 0,
        Some(b'{') => 3,
        _ => 1,
    };
    timed.map(weight).sum::<usize>() > MOST_WARNINGS
}

/// How many lines have a time, up to two.
fn timed_lines(text: &[u8]) -> usize {
    let carry = Carry::default();
    log::records(text, &mut Parser::new(&carry)).filter(|(_, _, record)| record.is_timed).take(2).count()
}

/// Chat tools turn spaces into no-break ones, and some terminals end lines with a bare carriage return.
/// A ticket indents YAML as a whole. This undoes all three in a whole file, and gives its new length.
pub fn tidy_pasted(bytes: &mut [u8]) -> usize {
    let length = with_plain_spaces(bytes);
    without_margin(&mut bytes[..length])
}

fn without_margin(bytes: &mut [u8]) -> usize {
    let is_content = |line: &&[u8]| !matches!(line.trim_ascii(), b"" | b"---" | [b'#', ..]);
    let margin = text::lines(bytes).filter(is_content).map(object::indentation).min().unwrap_or(0);
    let is_object = |line: &[u8]| [&b"kind:"[..], b"- kind:"].iter().any(|key| line[margin..].starts_with(key));
    if margin == 0 || !text::lines(bytes).filter(is_content).any(is_object) {
        return bytes.len();
    }
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let flush: Vec<u8> = lines.flat_map(|line| &line[object::indentation(line).min(margin)..]).copied().collect();
    bytes[..flush.len()].copy_from_slice(&flush);
    flush.len()
}

fn with_plain_spaces(bytes: &mut [u8]) -> usize {
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let Some(first) = text::find(bytes, "\u{a0}".as_bytes()).filter(|_| !bytes.starts_with(b"__CURSOR=")) else {
        return bytes.len();
    };
    let (mut read, mut written) = (first, first);
    while read < bytes.len() {
        let is_space = bytes[read..].starts_with("\u{a0}".as_bytes());
        bytes[written] = if is_space { b' ' } else { bytes[read] };
        (read, written) = (read + 1 + usize::from(is_space), written + 1);
    }
    written
}

/// Where the next section of a `cluster-info dump` starts: at a container's log, or at the objects after one.
pub fn section_end(text: &[u8], starts_section: bool) -> Option<usize> {
    let markers = memchr::memmem::find_iter(text, b"==== ");
    markers.into_iter().find_map(|at| {
        let starts_line = if at == 0 { !starts_section } else { text[at - 1] == b'\n' };
        if text[at..].starts_with(layout::SECTION_END.as_bytes()) {
            return memchr::memchr(b'\n', &text[at..]).map(|end| at + end + 1);
        }
        (starts_line && text[at..].starts_with(layout::SECTION_START.as_bytes())).then_some(at)
    })
}

/// Where the next heading of `minikube logs` starts.
pub fn next_heading(text: &[u8], starts_section: bool) -> Option<usize> {
    memchr::memmem::find_iter(text, b"==> ").find_map(|at| {
        let start = if text[..at].ends_with(b"* ") { at - 2 } else { at };
        let starts_line = if start == 0 { !starts_section } else { text[start - 1] == b'\n' };
        let line = starts_line.then(|| text::lines(&text[start..]).next())??;
        minikube::section(&text::decode(line)).map(|_| start)
    })
}

/// Some releases of minikube put `* ` before lines, which hides their format. This takes it off the section that
/// `bytes` start with, looking no further than `window`, and gives their new length.
pub fn without_bullets(bytes: &mut [u8], window: usize) -> usize {
    if !bytes.starts_with(b"* ==> ") || next_heading(&bytes[..bytes.len().min(256)], false) != Some(0) {
        return bytes.len();
    }
    let seen = &bytes[..bytes.len().min(window)];
    let end = next_heading(seen, true).or_else(|| memchr::memrchr(b'\n', seen)).unwrap_or(0);
    let lines = bytes[..end].split_inclusive(|byte| *byte == b'\n');
    let bare: Vec<u8> = lines.flat_map(|line| line.strip_prefix(b"* ").unwrap_or(line)).copied().collect();
    bytes[..bare.len()].copy_from_slice(&bare);
    bytes.copy_within(end.., bare.len());
    bytes.len() - (end - bare.len())
}

/// The bytes that start an item of a list of objects, where a long list can be cut.
pub fn item_marker(syntax: Syntax, bytes: &[u8]) -> Option<Vec<u8>> {
    let head = &bytes[..bytes.len().min(HEAD)];
    match syntax {
        Syntax::Yaml => {
            let items = text::after(head, b"\nitems:").or_else(|| head.strip_prefix(b"items:"))?;
            let dash = items.len() - items.trim_ascii_start().len();
            let newline = memchr::memrchr(b'\n', &items[..dash])?;
            items[dash..].starts_with(b"- ").then(|| items[newline..dash + 2].to_vec())
        }
        Syntax::Json => {
            let items = text::after(head, b"\"items\": [")?;
            let marker = &items[memchr::memchr(b'\n', items)?..];
            let marker = &marker[..=memchr::memchr(b'{', marker)?];
            (marker.len() > 2 && marker.trim_ascii() == b"{").then(|| marker.to_vec())
        }
    }
}

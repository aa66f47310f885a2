//! Finds what commands printed in a text, among prompts, titles and log lines.

use super::command::{self, Command};
use super::describe::extent;
use super::get::Table;
use super::line::{self, Line};
use crate::log::{self, Carry, Level, Parser};
use crate::object::{Fault, Syntax};
use std::ops::Range;

pub struct Section {
    /// Indexes of lines.
    pub lines: Range<usize>,
    pub body: Body,
    pub command: Option<Command>,
    pub fault: Option<Fault>,
}

pub enum Body {
    Description,
    Table(Table),
    /// `No resources found`, with the namespace that it names.
    Empty(Option<String>),
    Document(Syntax),
}

/// What a text holds, as far as the scan has to know.
#[derive(Default)]
pub struct Survey {
    /// The numbers of the lines that belong to objects or are prompts, and so are no log.
    pub printed: Vec<Range<u32>>,
    /// Other lines have a time or tell of an error.
    pub has_log: bool,
}

pub fn survey(text: &str) -> Survey {
    // Rows without a header count only near the top, or beside something that is surely printed.
    const MARKS: [&str; 6] = ["Name:", "NAME", "LAST SEEN", "No resources found", "kubectl ", "oc get "];
    let top = &text[..text.match_indices('\n').nth(12).map_or(text.len(), |(at, _)| at)];
    if !MARKS.iter().any(|mark| text.contains(mark)) && find(&mut line::split(top)).is_empty() {
        return Survey::default();
    }
    let mut lines = line::split(text);
    let sections = find(&mut lines);
    let (mut has_log, mut start, mut is_in_log) = (false, 0, false);
    for own in sections.iter().map(|section| section.lines.clone()).chain(std::iter::once(lines.len()..lines.len())) {
        for line in lines[start..own.start].iter().filter(|line| !line.is_blank()) {
            match command::typed(&line.text) {
                Some(typed) => is_in_log = Command::parse(typed, line.number).prints_log,
                None => has_log = has_log || is_in_log || is_log(line),
            }
        }
        start = own.end;
    }
    let is_sure = |section: &Section| match &section.body {
        Body::Document(_) => has_log && section.command.as_ref().is_some_and(|command| command.kind.is_some()),
        Body::Table(table) => table.has_header() || section.lines.start < 12 || section.command.is_some(),
        Body::Empty(_) => section.lines.start < 12 || section.command.is_some(),
        Body::Description => true,
    };
    if !sections.iter().any(is_sure) {
        return Survey::default();
    }
    let numbers = |section: &Section| section.lines.start as u32 + 1..section.lines.end as u32 + 1;
    Survey { printed: sections.iter().map(numbers).collect(), has_log }
}

pub fn is_timed(line: &Line) -> bool {
    let carry = Carry::default();
    log::records(line.text.as_bytes(), &mut Parser::new(&carry)).any(|(_, _, record)| record.is_timed)
}

fn is_log(line: &Line) -> bool {
    is_timed(line) || log::program::guess_level(line.text.as_bytes()) >= Level::Error
}

/// Whether something else starts at this line.
pub fn is_boundary(line: &Line) -> bool {
    line.key() == "Name"
        || ["```", "apiVersion:", "No resources found"].iter().any(|start| line.text.starts_with(start))
        || command::typed(&line.text).is_some()
        || Table::is_header(&line.text)
}

/// It indents the lines that go on with a message, which kubectl leaves at the margin.
pub fn find(lines: &mut [Line]) -> Vec<Section> {
    let (mut sections, mut command, mut at) = (Vec::new(), None, 0);
    while at < lines.len() {
        let rest = &mut lines[at..];
        let found = if let Some(typed) = command::typed(&rest[0].text) {
            command = Some(Command::parse(typed, rest[0].number));
            None
        } else if let Some((length, fault)) = extent::measure(rest) {
            Some((length, Body::Description, fault))
        } else if let Some((length, table, fault)) = Table::find(rest, command.as_ref()) {
            Some((length, Body::Table(table), fault))
        } else if let Some(words) = rest[0].text.strip_prefix("No resources found") {
            let namespace = words.strip_prefix(" in ").and_then(|words| words.split(' ').next());
            Some((1, Body::Empty(namespace.map(str::to_owned)), None))
        } else {
            document(rest).map(|(length, syntax)| (length, Body::Document(syntax), None))
        };
        let length = found.as_ref().map_or(1, |(length, ..)| *length);
        let section = |(_, body, fault)| Section { lines: at..at + length, body, command: command.clone(), fault };
        sections.extend(found.map(section));
        at += length;
    }
    sections
}

fn document(lines: &[Line]) -> Option<(usize, Syntax)> {
    let first = lines.first().filter(|first| first.indent == 0)?;
    let is_inner = |line: &Line| line.is_blank() || line.indent > 0;
    if first.text == "{" && matches!(lines.get(1)?.key(), "\"apiVersion\"" | "\"kind\"") {
        let inner = 1 + lines[1..].iter().take_while(|line| is_inner(line)).count();
        return Some((inner + usize::from(lines.get(inner).is_some_and(|line| line.text == "}")), Syntax::Json));
    }
    let is_yaml = |line: &&Line| {
        let is_key =
            line.key().starts_with(char::is_lowercase) && line.key().bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_comment = line.text.starts_with('#') && !line.text.contains("kubectl ") && !line.text.contains("oc ");
        is_inner(line)
            || is_comment
            || line.text.starts_with('-')
            || (is_key && !matches!(line.key(), "error" | "panic"))
    };
    let opens = matches!(first.key(), "apiVersion" | "kind" | "items" | "metadata" | "- apiVersion");
    opens.then(|| (1 + lines[1..].iter().take_while(is_yaml).count(), Syntax::Yaml))
}

//! What `kubectl` and `oc` print, rebuilt into objects with the paths that their YAML has.
//!
//! [`survey`] finds each description, table and document in a text. [`read`] makes drafts of their objects, and
//! [`merge`] joins those of all files, since a row may lack its namespace and an age needs a time to count back from.
//!
//! A few printed facts have no place in YAML. They are under `status`: a Service's `endpoints`, a Node's `requested`
//! and `pods`, and the `columns` of a row.

mod age;
mod columns;
mod command;
mod describe;
mod event;
mod get;
mod line;
mod merge;
mod moment;
mod namespace;
pub mod runtime;
mod section;
mod values;

pub use merge::merge;
pub use moment::Moment;
pub use section::{Survey, survey};

use super::{Depth, Draft, Fault, Form, MOST_FAULTS, Object};
use command::Command;
use section::{Body, Section};
use serde::{Deserialize, Serialize};

/// A list that was printed whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct List {
    pub kind: String,
    /// Nothing, if it covers all namespaces.
    pub namespace: Option<String>,
    pub line: u32,
}

/// What one file gave.
#[derive(Default)]
pub struct Printed {
    stem: String,
    outputs: Vec<Output>,
    /// The objects that it holds as YAML or JSON.
    documents: Vec<Object>,
    faults: Vec<Fault>,
}

impl Printed {
    /// The text from this line on was not read, so its last list may go on.
    pub fn cut_short(&mut self, line: u32) {
        self.faults.push((line, "only the first 64 MiB of printed text are read".to_owned()));
        self.outputs.last_mut().into_iter().for_each(|output| output.lists = None);
    }
}

/// One table, or the descriptions that one command printed.
#[derive(Default)]
struct Output {
    line: u32,
    items: Vec<Item>,
    /// The kind of which it shows every object.
    lists: Option<String>,
    namespace: String,
    has_all_namespaces: bool,
}

/// An object in the making. An event has the name and the namespace of what it is about.
struct Item {
    kind: String,
    namespace: String,
    name: String,
    form: Form,
    draft: Draft,
}

impl Item {
    fn is_event(&self) -> bool {
        self.kind == "Event"
    }

    /// Its own kind, or that of the object which an event is about.
    fn subject(&self) -> &str {
        if self.is_event() { self.draft.text("involvedObject.kind") } else { super::kinds::bare(&self.kind) }
    }
}

pub fn read(stem: &str, text: &str) -> Printed {
    let mut printed = Printed { stem: stem.to_owned(), ..Printed::default() };
    let mut lines = line::split(text);
    let (named, sections) = (Command::in_file_name(stem), section::find(&mut lines));
    let are_one_output = |left: &Section, right: &Section| {
        matches!((&left.body, &right.body), (Body::Description, Body::Description)) && left.command == right.command
    };
    for run in sections.chunk_by(are_one_output) {
        let (first, faults) = (&run[0], &mut printed.faults);
        let (command, line) = (first.command.as_ref().unwrap_or(&named), lines[first.lines.start].number);
        let mut output = Output { line, namespace: command.namespace.clone(), ..Output::default() };
        let faults_before = faults.len();
        faults.extend(run.iter().filter_map(|section| section.fault.clone()));
        match &first.body {
            Body::Description => {
                run.iter()
                    .for_each(|own| describe::read(&lines[own.lines.clone()], command, &mut output.items, faults));
            }
            Body::Table(table) => table.read(command, &mut output, faults),
            Body::Empty(namespace) => {
                output.lists = command.kind.clone();
                output.namespace = namespace.clone().unwrap_or(output.namespace);
            }
            Body::Document(syntax) => {
                let text = line::joined(&lines[first.lines.clone()]);
                let parsed = super::parse_to(text.as_bytes(), *syntax, line, false, Depth::Brief);
                faults.extend(parsed.faults);
                printed.documents.extend(parsed.objects.into_iter().map(|own| Object { bytes: 0..0, ..own }));
            }
        }
        let objects: Vec<&Item> = output.items.iter().filter(|item| !item.is_event()).collect();
        let is_one_kind = objects.iter().all(|item| item.kind == objects[0].kind);
        let is_list = match &first.body {
            Body::Description => is_one_kind && (objects.len() > 1 || command.asks_for_all),
            Body::Table(table) => table.is_whole,
            _ => false,
        };
        output.lists = output.lists.or(objects.first().filter(|_| is_list).map(|item| item.kind.clone()));
        let is_named = |item: &&Item| stem.split(['_', ' ']).skip(1).any(|word| word == item.name);
        let is_named = first.command.is_none() && objects.len() == 1 && objects.iter().any(is_named);
        if command.is_narrowed || is_named || faults.len() > faults_before {
            output.lists = None;
        }
        output.has_all_namespaces |= command.has_all_namespaces;
        printed.outputs.push(output);
    }
    printed.faults.truncate(MOST_FAULTS);
    printed
}

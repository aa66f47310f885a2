//! Objects of any kind, from YAML, JSON or printed text, as one kind of tree.

mod depth;
mod draft;
pub mod health;
mod internal;
pub mod interval;
mod json;
pub mod kinds;
pub mod leaves;
pub mod printed;
pub mod quantity;
pub mod selector;
mod split;
mod tree;
mod yaml;

pub use depth::Depth;
pub use draft::Draft;
pub use json::{entry_length as json_entry_length, opens_value as opens_json};
pub use tree::{Builder, Position, Shape, Tree, Value};

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// An object, as links name it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    /// With its API group, unless that goes without saying: `Pod`, `Network.config.openshift.io`.
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Name {
    pub fn of(kind: &str, namespace: &str, name: &str) -> Name {
        Name { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// As in [`Name`]. It is empty if neither the object nor its list says.
    pub kind: String,
    /// Its outline, or all that is known of it if it has no `bytes`.
    pub tree: Tree,
    /// Where it lies in its block, to be read whole.
    pub bytes: Range<u32>,
    pub is_listed: bool,
    pub form: Form,
}

/// What an object was read from. Each tells more than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Form {
    Row,
    Description,
    #[default]
    Document,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Syntax {
    Yaml,
    Json,
}

/// The line at which reading stopped, and why.
pub type Fault = (u32, String);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Parsed {
    pub objects: Vec<Object>,
    /// The kind of the items of each list that names one, even if it is empty.
    pub lists: Vec<String>,
    pub printed_lists: Vec<printed::List>,
    pub printed_at: Option<printed::Moment>,
    pub faults: Vec<Fault>,
}

const DEEPEST: usize = 200;
const MOST_FAULTS: usize = 5;

/// Reads the text of one object. Broken text gives what came before the fault.
pub fn read(bytes: &[u8], syntax: Syntax, start: impl Into<Position>, depth: Depth) -> (Tree, Option<Fault>) {
    let (text, start) = (crate::text::decode(bytes), start.into());
    match syntax {
        Syntax::Yaml => yaml::read(&text, start.line, depth),
        Syntax::Json if internal::is_internal(&text) => {
            let (tree, fault) = json::read(&text, start, Depth::Whole);
            (internal::convert(tree.root(), depth), fault)
        }
        Syntax::Json => json::read(&text, start, depth),
    }
}

/// Reads the outline of each object in a block, which may start among a list's items. A broken one loses only itself.
pub fn parse(block: &[u8], syntax: Syntax, first_line: u32) -> Parsed {
    parse_to(block, syntax, first_line, first_line > 1, Depth::Outline)
}

/// The bytes at the start of a line that a [`Position`]'s column does not count.
pub fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

fn parse_to(block: &[u8], syntax: Syntax, first_line: u32, continues: bool, depth: Depth) -> Parsed {
    let (mut parsed, mut buffer) = (Parsed::default(), Vec::new());
    let block = crate::log::plain(block, &mut buffer);
    let (mut line, mut counted, mut margin) = (first_line, 0, indentation(block));
    for document in split::documents(block, syntax, continues) {
        let listed = document.kind.strip_suffix("List").filter(|kind| !kind.is_empty());
        let listed = listed.map(|kind| kinds::key(kind, &document.version));
        for range in document.objects {
            line = line.saturating_add(crate::bytes::count_newlines(&block[counted..range.start]) as u32);
            if let Some(newline) = memchr::memrchr(b'\n', &block[counted..range.start]) {
                margin = counted + newline + 1 + indentation(&block[counted + newline + 1..]);
            }
            counted = range.start;
            let start = Position { line, column: range.start.saturating_sub(margin) as u32 };
            let (tree, fault) = read(&block[range.clone()], syntax, start, depth);
            parsed.faults.extend(fault.filter(|_| parsed.faults.len() < MOST_FAULTS));
            let root = tree.root();
            let kind = match root.text("kind") {
                "" if interval::is_interval(root) => interval::Interval::notable(root).map(|_| interval::KIND.into()),
                "" => Some(listed.clone().unwrap_or_default()),
                kind if kind.ends_with("List") && root.field("metadata.name").is_none() => None,
                kind => Some(kinds::key(kind, root.text("apiVersion"))),
            };
            if let Some(kind) = kind.filter(|_| root.entries().next().is_some()) {
                let bytes = range.start as u32..range.end as u32;
                parsed.objects.push(Object { kind, tree, bytes, is_listed: document.is_list, form: Form::Document });
            }
        }
        parsed.lists.extend(listed);
    }
    parsed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, syntax: Syntax, expected: &[&str], fault_lines: &[u32]) {
        let parsed = parse(text.as_bytes(), syntax, 1);
        let describe = |object: &Object| {
            let root = object.tree.root();
            let conditions: Vec<_> =
                root.conditions().map(|own| format!("{}@{}", own.text("type"), own.line())).collect();
            format!("{} {}@{} {}", object.kind, root.text("metadata.name"), root.line(), conditions.join(","))
        };
        let named = parsed.objects.iter().filter(|object| object.tree.root().field("metadata.name").is_some());
        assert_eq!(named.map(|object| describe(object).trim().to_owned()).collect::<Vec<_>>(), expected);
        assert_eq!(parsed.faults.iter().map(|(line, _)| *line).collect::<Vec<_>>(), fault_lines);
    }

    #[test]
    fn a_broken_item_loses_only_itself() {
        let list = "---\nitems:\n- metadata:\n    name: a\n- metadata: \"open\n- metadata:\n    managedFields:\n    - x: {}\n    name: c\n  status:\n    conditions:\n    - type: Ready\n    - type: Up\nkind: NodeList\n";
        check(list, Syntax::Yaml, &["Node a@3", "Node c@6 Ready@12,Up@13"], &[5]);
    }

    #[test]
    fn documents_and_empty_lists() {
        let text = "kind: Pod\nmetadata:\n  name: a\nrules:\n- x\n---\nitems: null\nkind: SecretList\n";
        check(text, Syntax::Yaml, &["Pod a@1"], &[]);
        assert_eq!(parse(text.as_bytes(), Syntax::Yaml, 1).lists, ["Secret"]);
    }

    #[test]
    fn appended_outputs_are_separate_objects() {
        let pod = |name, condition| {
            format!("kind: Pod\nmetadata:\n  name: {name}\nstatus:\n  conditions:\n  - type: {condition}\n")
        };
        check(&(pod("a", "Up") + &pod("b", "Down")), Syntax::Yaml, &["Pod a@1 Up@6", "Pod b@7 Down@12"], &[]);
    }

    #[test]
    fn json_may_follow_a_warning_and_be_cut_off() {
        let text = "level=warning msg=old\n{\"items\": [\n{\"kind\":\"Pod\",\"metadata\":{\"name\":\"\\u0061\"}},\n{\"metadata\":{\"name\":\"b\"},\"sp";
        check(text, Syntax::Json, &["Pod a@3", "b@4"], &[4]);
    }

    #[test]
    fn depth_and_aliases_are_bounded() {
        check(&"[".repeat(100_000), Syntax::Json, &[], &[1]);
        let bomb =
            (1..40).fold("a0: &a0 [x]\n".to_owned(), |text, n| format!("{text}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
        check(&format!("{bomb}kind: Pod\nmetadata: {{name: a}}\n"), Syntax::Yaml, &["Pod a@1"], &[]);
    }

    #[test]
    fn an_outline_is_the_same_from_yaml_and_json() {
        let yaml = "- data:\n    a: b\n  kind: Pod\n  spec:\n    containers:\n    - args:\n      - x\n      name: c\n  \
                    status:\n    message: one\n      two\n    containerStatuses:\n    - state:\n        waiting:\n          reason: R\n";
        let json = r#"{"data":{"a":"b"},"kind":"Pod","spec":{"containers":[{"args":["x"],"name":"c"}]},
            "status":{"message":"one two","containerStatuses":[{"state":{"waiting":{"reason":"R"}}}]}}"#;
        for (text, syntax) in [(yaml, Syntax::Yaml), (json, Syntax::Json)] {
            let scalars = |depth| {
                let (tree, mut found) = (read(text.as_bytes(), syntax, 1, depth).0, String::new());
                tree.root().each_scalar("", &mut |key, value| found += &format!("{key}={};", value.scalar()));
                found
            };
            assert_eq!(scalars(Depth::Outline), "kind=Pod;name=c;message=one two;reason=R;");
            assert_eq!(scalars(Depth::Whole), "a=b;kind=Pod;args=x;name=c;message=one two;reason=R;");
        }
    }
}

//! The difference between two objects, file by file for MachineConfigs.

use super::document::{Change, TextLine, plain_lines};
use super::machine_config::Part;
use crate::gate::Gate;
use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};
use std::collections::{BTreeMap, BTreeSet};

const CONTEXT: usize = 3;
/// Comparing takes time by the square of this.
const MOST_LINES: usize = 30_000;

/// A part's attributes, and its lines with their secrets marked.
pub type Side = BTreeMap<String, (String, Vec<TextLine>)>;

pub fn side(gate: &Gate, parts: BTreeMap<String, Part>) -> Side {
    parts.into_iter().map(|(path, part)| (path, (part.attributes, plain_lines(gate, &part.text)))).collect()
}

/// The lines of the difference, and how many parts differ.
pub fn between(gate: &Gate, old: &Side, new: &Side) -> (Vec<TextLine>, usize) {
    let (mut lines, mut differing, none) = (Vec::new(), 0, Default::default());
    for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let ((old_attributes, before), (new_attributes, after)) =
            (old.get(path).unwrap_or(&none), new.get(path).unwrap_or(&none));
        let state = match (old.contains_key(path), new.contains_key(path)) {
            (false, _) => format!("added {new_attributes}"),
            (_, false) => "removed".to_owned(),
            _ if old_attributes != new_attributes => format!("changed from [{old_attributes}] to [{new_attributes}]"),
            _ if before.iter().map(|line| &line.text).eq(after.iter().map(|line| &line.text)) => continue,
            _ => "changed".to_owned(),
        };
        let (first, text) = (lines.len(), crate::text::one_line(&format!("{path}: {state}")));
        let text = gate.clean(&text).to_string();
        lines.push(TextLine { text, change: Change::Heading, ..TextLine::default() });
        for (at, hunk) in similar::group_diff_ops(operations(before, after), CONTEXT).into_iter().enumerate() {
            lines.extend((at > 0).then(|| TextLine {
                text: "…".to_owned(),
                change: Change::Same,
                ..TextLine::default()
            }));
            for (tag, old_range, new_range) in hunk.iter().map(DiffOp::as_tag_tuple) {
                let mut add = |own: &[TextLine], change| {
                    lines.extend(own.iter().map(|line| TextLine {
                        change,
                        folds: 0,
                        starts_folded: false,
                        ..line.clone()
                    }));
                };
                if tag != DiffTag::Equal {
                    add(before.get(old_range).unwrap_or_default(), Change::Removed);
                }
                add(
                    after.get(new_range).unwrap_or_default(),
                    if tag == DiffTag::Equal { Change::Same } else { Change::Added },
                );
            }
        }
        (lines[first].folds, differing) = (lines.len() - first - 1, differing + 1);
        // A long file that came or went whole must not bury the edits.
        lines[first].starts_folded = (before.is_empty() || after.is_empty()) && lines[first].folds > 4 * CONTEXT;
    }
    (lines, differing)
}

fn operations(old: &[TextLine], new: &[TextLine]) -> Vec<DiffOp> {
    if old.len() + new.len() > MOST_LINES {
        return vec![DiffOp::Replace { old_index: 0, old_len: old.len(), new_index: 0, new_len: new.len() }];
    }
    let [old, new] = [old, new].map(|lines| lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>());
    let mut hook = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut hook, &old[..], 0..old.len(), &new[..], 0..new.len());
    hook.into_inner().into_ops()
}

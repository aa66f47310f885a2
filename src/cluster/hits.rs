//! What the scanners matched, with true times and nodes.

use super::Cluster;
use super::node::NodeId;
use crate::rules::{Subject, Target, fact::Fact};
use crate::scan::{self, BlockFindings, NoteKind};
use crate::store::{Cite, FileFindings, FileId};
use crate::time::Time;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The lines of one file that match one target about one subject.
pub struct Series {
    pub file: FileId,
    pub node: Option<NodeId>,
    /// The journal's identifier, or else the file's program.
    pub program: String,
    pub subject: Subject,
    pub is_overflow: bool,
    pub dialled: String,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub time: Option<Time>,
    /// For quotations, when the quoted line was written.
    pub quoted: Option<Time>,
    pub line: u32,
    pub last_line: u32,
    pub count: u32,
}

impl Series {
    /// The lines that are no quotations, each with its time.
    pub fn own(&self) -> impl Iterator<Item = (Time, Cite)> {
        self.marks
            .iter()
            .filter(|mark| mark.quoted.is_none())
            .filter_map(|mark| Some((mark.time?, self.file.cite(mark.line))))
    }

    /// A scanner counts one second's lines as one mark. Where a block ends within that second must not show.
    fn add_block(&mut self, mut marks: impl Iterator<Item = Mark>, is_counted: bool) {
        let key = |mark: &Mark| (mark.time.map(Time::second), mark.quoted);
        match (self.marks.last_mut(), marks.next()) {
            (Some(last), Some(next)) if is_counted && key(last) == key(&next) => {
                (last.count, last.last_line) = (last.count.saturating_add(next.count), next.last_line);
            }
            (_, next) => self.marks.extend(next),
        }
        self.marks.extend(marks);
    }

    pub fn last(&self) -> Option<Time> {
        self.own().map(|(time, _)| time).max()
    }
}

/// A fatal line or a boot marker.
pub struct Note {
    pub node: Option<NodeId>,
    pub program: String,
    pub time: Option<Time>,
    pub quoted: Option<Time>,
    pub cite: Cite,
}

#[derive(Default)]
pub struct Hits {
    by_target: BTreeMap<Target, Vec<Series>>,
    pub fatals: Vec<Note>,
    pub boot_markers: Vec<Note>,
}

impl Hits {
    pub fn collect(cluster: &Cluster, findings: &FileFindings, history: impl Fn(FileId) -> bool) -> Hits {
        let mut hits = Hits::default();
        for (file, blocks) in (0..).map(FileId).zip(findings).filter(|(file, _)| !history(*file)) {
            let program =
                |own: &str| if own.is_empty() { cluster.source(file).program.clone() } else { own.to_owned() };
            for parts in across_blocks(blocks) {
                let scan::Series { target, subject, host, dialled, is_overflow, .. } = parts[0];
                let mut series = Series {
                    file,
                    node: cluster.node_of(file, host),
                    program: program(&parts[0].program),
                    subject: subject.clone(),
                    is_overflow: *is_overflow,
                    dialled: dialled.clone(),
                    marks: Vec::with_capacity(parts.iter().map(|part| part.marks.count).sum()),
                };
                let (dater, inner_dater) = (cluster.dater(file, host), cluster.clock.dater(file, series.node, ""));
                for part in parts {
                    let dated = part.marks.iter().map(|mark| Mark {
                        time: mark.stamp.and_then(|stamp| dater.date(stamp, mark.line)),
                        quoted: mark.quoted.and_then(|stamp| inner_dater.date(stamp, mark.line)),
                        line: mark.line,
                        last_line: mark.last_line,
                        count: mark.count,
                    });
                    series.add_block(dated, !matches!(*target, Target::Fact(fact) if !fact.is_counted()));
                }
                hits.by_target.entry(*target).or_default().push(series);
            }
            for note in blocks.iter().flat_map(|block| &block.notes) {
                let node = cluster.node_of(file, &note.host);
                let time = note.stamp.and_then(|stamp| cluster.dater(file, &note.host).date(stamp, note.line));
                let dated =
                    |quoted| Note { node, program: program(&note.program), time, quoted, cite: file.cite(note.line) };
                match note.kind {
                    NoteKind::Fatal => hits.fatals.push(dated(None)),
                    NoteKind::QuotedFatal(stamp) => {
                        hits.fatals.push(dated(cluster.clock.dater(file, node, "").date(stamp, note.line)))
                    }
                    NoteKind::BootMarker => hits.boot_markers.push(dated(None)),
                    NoteKind::Jump { .. } | NoteKind::Zone { .. } => {}
                }
            }
        }
        hits
    }

    pub fn of(&self, target: Target) -> std::slice::Iter<'_, Series> {
        self.by_target.get(&target).map_or(&[][..], Vec::as_slice).iter()
    }

    pub fn facts(&self, fact: Fact) -> std::slice::Iter<'_, Series> {
        self.of(Target::Fact(fact))
    }

    /// Every line that states this fact, oldest first.
    pub fn in_order(&self, fact: Fact) -> Vec<(Time, Cite, &Series)> {
        let mut lines: Vec<_> =
            self.facts(fact).flat_map(|series| series.own().map(move |(time, cite)| (time, cite, series))).collect();
        lines.sort_by_key(|(time, cite, _)| (*time, *cite));
        lines
    }
}

/// A file's series, each as its parts in the file's blocks.
fn across_blocks(blocks: &[Rc<BlockFindings>]) -> Vec<Vec<&scan::Series>> {
    let (mut known, mut all) = (FxHashMap::default(), Vec::<Vec<_>>::new());
    for series in blocks.iter().flat_map(|block| &block.series) {
        let scan::Series { target, subject, host, program, dialled, .. } = series;
        let index = *known.entry((target, subject, host, program, dialled)).or_insert(all.len());
        all.resize_with(all.len().max(index + 1), Vec::new);
        all[index].push(series);
    }
    all
}

//! Bounds what a flood leaves in memory: millions of lines that hit one rule, each about another subject.

use crate::rules::{Subject, Target};
use crate::scan::{BlockFindings, Mark, Marks, Series};
use crate::time::SECOND;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Of one file's blocks that one rule floods, so many of the last keep their subjects.
const KEPT_BLOCKS: usize = 4;

/// For each file and target, the first lines of the flooded blocks that still tell their subjects apart.
#[derive(Default)]
pub struct Floods(FxHashMap<(u32, Target), BTreeSet<u32>>);

impl Floods {
    /// Notes a block, and gives the first lines of the blocks that are to lose a target's subjects now.
    pub fn note(&mut self, file: u32, first_line: u32, findings: &BlockFindings) -> Vec<(u32, Target)> {
        let is_flood = |series: &&Series| series.is_overflow && matches!(series.target, Target::Hit { .. });
        let displaced = |series: &Series| {
            let kept = self.0.entry((file, series.target)).or_default();
            kept.insert(first_line);
            (kept.len() > KEPT_BLOCKS).then(|| kept.pop_first()).flatten().map(|line| (line, series.target))
        };
        let targets: BTreeMap<Target, &Series> =
            findings.series.iter().filter(is_flood).map(|series| (series.target, series)).collect();
        targets.into_values().filter_map(displaced).collect()
    }
}

/// A log block's findings with all hits of a target counted together, for each program that wrote them.
pub fn without_subjects(findings: &BlockFindings, target: Target) -> BlockFindings {
    let (mut series, mut by_writer) = (Vec::new(), BTreeMap::<(&String, &String), Vec<Mark>>::new());
    for own in &findings.series {
        if own.target == target {
            by_writer.entry((&own.host, &own.program)).or_default().extend(own.marks.iter());
        } else {
            series.push(own.clone());
        }
    }
    series.extend(by_writer.into_iter().map(|((host, program), marks)| Series {
        target,
        subject: Subject::default(),
        is_overflow: true,
        host: host.clone(),
        program: program.clone(),
        dialled: String::new(),
        marks: by_second(marks),
    }));
    series.shrink_to_fit();
    let BlockFindings { anchor, banner_end, .. } = *findings;
    let (notes, secrets) = (findings.notes.clone(), findings.secrets.clone());
    BlockFindings { series, notes, secrets, anchor, banner_end, ..BlockFindings::default() }
}

fn by_second(mut marks: Vec<Mark>) -> Marks {
    let key = |mark: &Mark| (mark.stamp.map(|stamp| stamp.floor(SECOND)), mark.quoted);
    marks.sort_by_key(|mark| mark.line);
    marks.dedup_by(|next, kept| {
        let is_same = key(next) == key(kept);
        if is_same {
            (kept.count, kept.last_line) = (kept.count + next.count, kept.last_line.max(next.last_line));
        }
        is_same
    });
    Marks::of(&marks)
}

//! Counts an episode's records. Each counts once, in however many files it stands and however often it is quoted.

use super::{Hit, Occurrence};
use crate::diagnose::problem::Problem;
use crate::time::{SECOND, Time};

/// Fills in a problem's lines, hits, count and echoes.
pub fn count(problem: &mut Problem, occurrences: &[Occurrence]) {
    let mut lines = problem.episode.lines.to_vec();
    for occurrence in occurrences {
        for mark in occurrence.marks.iter() {
            lines.push(occurrence.cite(mark.line));
            lines.extend((mark.last_line != mark.line).then(|| occurrence.cite(mark.last_line)));
        }
    }
    // Here and below, a stable sort is the quicker: it finds the runs that are in order already.
    lines.sort();
    lines.shrink_to_fit();
    let mut hits = without_copies(occurrences, false);
    let mut originals: Vec<Hit> = Vec::new();
    for quote in without_copies(occurrences, true) {
        let is_near =
            |hit: &Hit| hit.time.zip(quote.time).is_some_and(|(own, quoted)| (own - quoted).abs() <= 2 * SECOND);
        let start = hits.partition_point(|hit| hit.time < quote.time.map(|time| time - 2 * SECOND));
        let is_known = hits.get(start).is_some_and(is_near)
            || originals.last().is_some_and(|last| is_near(last) && (last.node == quote.node || quote.node.is_none()));
        originals.extend((!is_known).then_some(Hit { count: 1, ..quote }));
        problem.episode.echoes += u64::from(quote.count - u32::from(!is_known));
    }
    if !originals.is_empty() {
        hits.extend(originals);
        sort(&mut hits);
    }
    hits.shrink_to_fit();
    problem.episode.count = hits.iter().map(|hit| u64::from(hit.count)).sum();
    (problem.episode.hits, problem.episode.lines) = (hits.into(), lines.into());
}

fn sort(hits: &mut [Hit]) {
    hits.sort_by_key(|hit| (hit.time, hit.cite));
}

/// Of the files that hold what one writer said in one second, keeps the one that holds most. Oldest first.
fn without_copies(occurrences: &[Occurrence], are_quoted: bool) -> Vec<Hit> {
    // A container's output can be in the journal too, under the unit that ran it.
    fn writer<'a>(Occurrence { origin, dialled, .. }: &'a Occurrence) -> impl Ord + use<'a> {
        (origin.node, &*origin.pod, if origin.pod.is_empty() { "" } else { &*origin.program }, &**dialled)
    }
    let hits_of = |occurrence: &Occurrence, add: &mut dyn FnMut(Option<i64>, Hit)| {
        for mark in occurrence.marks.iter().filter(|mark| mark.quoted.is_some() == are_quoted) {
            let (cite, node) = (occurrence.cite(mark.line), occurrence.origin.node);
            add(mark.time.map(Time::second), Hit { time: mark.quoted.or(mark.time), cite, count: mark.count, node });
        }
    };
    let mut occurrences: Vec<&Occurrence> = occurrences.iter().collect();
    occurrences.sort_by(|left, right| writer(left).cmp(&writer(right)));
    let marks = occurrences.iter().flat_map(|occurrence| occurrence.marks.iter());
    let mut kept = Vec::with_capacity(marks.filter(|mark| mark.quoted.is_some() == are_quoted).count());
    let mut hits = Vec::new();
    for own in occurrences.chunk_by(|left, right| writer(left) == writer(right)) {
        if own.iter().all(|occurrence| occurrence.file == own[0].file) {
            own.iter().for_each(|occurrence| hits_of(occurrence, &mut |_, hit| kept.push(hit)));
            continue;
        }
        hits.clear();
        own.iter().for_each(|occurrence| hits_of(occurrence, &mut |second, hit| hits.push((second, hit))));
        hits.sort_by_key(|(second, hit)| (*second, hit.cite));
        for second in hits.chunk_by(|left, right| left.0 == right.0) {
            let files = second.chunk_by(|left, right| left.1.cite.file == right.1.cite.file);
            let fullest = files.rev().max_by_key(|file| file.iter().map(|(_, hit)| u64::from(hit.count)).sum::<u64>());
            kept.extend(fullest.into_iter().flatten().map(|(_, hit)| *hit));
        }
    }
    sort(&mut kept);
    kept
}

//! Turns the sightings of one problem into an episode: how often it really happened, and whether it still does.

use super::finding::{Finding, Origin, Standing};
use crate::cluster::Cluster;
use crate::cluster::container::{State, Trouble};
use crate::cluster::hits::{Mark, Series};
use crate::cluster::node::NodeId;
use crate::rules::{Nature, Rule};
use crate::store::{Cite, FileId};
use crate::text;
use crate::time::{MINUTE, SECOND, Time, duration};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Liveness {
    /// An object's state, true at collection.
    Current,
    /// From the last attempt of a container that cannot stay up, which wrote until then.
    Final(Option<Time>),
    /// From a source that could have written until then.
    Until(Option<Time>),
    /// From an excerpt that ends then. It was cut from a log of unknown length.
    Excerpt(Option<Time>),
    /// From an attempt or an object that has been replaced or has recovered.
    Past,
}

impl Liveness {
    pub fn end(self) -> Option<Time> {
        match self {
            Liveness::Final(end) | Liveness::Until(end) | Liveness::Excerpt(end) => end,
            Liveness::Current | Liveness::Past => None,
        }
    }
}

/// The lines of one file or object that show a problem.
pub struct Sighting<'a> {
    pub file: FileId,
    pub origin: Origin,
    pub dialled: String,
    pub marks: Cow<'a, [Mark]>,
    pub liveness: Liveness,
    /// The marks are the ends of one stretch, as in a repeated event.
    pub is_span: bool,
    /// Its lines are about more subjects than are told apart.
    pub is_overflow: bool,
}

impl<'a> Sighting<'a> {
    pub fn of(cluster: &Cluster, series: &'a Series) -> Sighting<'a> {
        let source = cluster.source(series.file);
        let origin = Origin {
            node: series.node,
            namespace: source.namespace.clone(),
            pod: source.pod.clone(),
            program: series.program.clone(),
        };
        let liveness = liveness(cluster, series.file, series.node);
        Sighting {
            file: series.file,
            origin,
            dialled: series.dialled.clone(),
            marks: Cow::Borrowed(&series.marks),
            liveness,
            is_span: false,
            is_overflow: series.is_overflow,
        }
    }
}

pub fn liveness(cluster: &Cluster, file: FileId, node: Option<NodeId>) -> Liveness {
    let source = cluster.source(file);
    let log_end = source.span.map(|span| span.to);
    let node_end = node.and_then(|node| cluster.nodes[node].span).map(|span| span.to).max(log_end);
    let horizon = |end: Option<Time>| {
        Liveness::Until([end, cluster.clock.gathered.map(|span| span.from)].into_iter().flatten().min())
    };
    let Some(container) = source.container.map(|index| &cluster.containers[index]) else {
        let is_from_host = !source.is_container && cluster.kind != crate::layout::Kind::Files;
        return if source.is_previous && !cluster.pods.is_empty() {
            Liveness::Past
        } else if source.is_excerpt {
            Liveness::Excerpt(log_end)
        } else {
            horizon(if is_from_host { node_end } else { log_end })
        };
    };
    let attempt = source.attempt.map(|index| &container.attempts[index]);
    let is_latest = attempt.is_some_and(|attempt| std::ptr::eq(attempt, container.latest()));
    let is_last_ended =
        source.is_previous || attempt.zip(container.last_ended()).is_some_and(|(own, last)| std::ptr::eq(own, last));
    match container.trouble {
        Some(Trouble::CrashLoop) if is_latest || is_last_ended => Liveness::Final(log_end),
        Some(Trouble::Failed) if is_latest && !container.is_superseded => Liveness::Final(log_end),
        _ if is_latest && container.latest().state != State::Exited => {
            horizon(if container.is_ready.is_some() { cluster.collected() } else { node_end })
        }
        _ => Liveness::Past,
    }
}

/// Two hits further apart than this belong to separate runs, unless they repeat at that pace.
const RUN_GAP: i64 = 6 * MINUTE;
const QUIET: i64 = 3 * MINUTE;

/// Fills in a finding's times, counts, evidence and standing.
pub fn measure(finding: &mut Finding, rule: &Rule, sightings: &[Sighting], cluster: &Cluster) {
    super::count::count(finding, sightings);
    (finding.first, finding.last) =
        (finding.hits.iter().find_map(|hit| hit.time), finding.hits.last().and_then(|hit| hit.time));
    let mut by_origin: BTreeMap<&Origin, Vec<Time>> = BTreeMap::new();
    for sighting in sightings.iter().filter(|sighting| !sighting.is_span) {
        by_origin
            .entry(&sighting.origin)
            .or_default()
            .extend(sighting.marks.iter().filter_map(|mark| mark.quoted.or(mark.time)));
    }
    by_origin.values_mut().for_each(|times| times.sort());
    // The lines of many subjects together have no pace.
    let is_flood = sightings.iter().any(|sighting| sighting.is_overflow);
    finding.period = if is_flood { None } else { super::pace::period(by_origin.values().map(Vec::as_slice).collect()) };
    let gap = RUN_GAP.max(finding.period.unwrap_or(0) * 3 / 2);
    let runs_by_origin: BTreeMap<&Origin, Vec<&[Time]>> = by_origin
        .iter()
        .map(|(origin, times)| (*origin, times.chunk_by(|earlier, later| *later - *earlier <= gap).collect()))
        .collect();
    // A state that is printed once holds until something shows otherwise, as nodes that are all ready do.
    let mut nodes = cluster.objects.of_kind("Node").peekable();
    let holds =
        rule.lasts && (nodes.peek().is_none() || nodes.any(|(_, node)| node.condition_is("Ready", "True").is_none()));
    let run_of = |sighting: &Sighting| {
        let run = last_run(sighting, runs_by_origin.get(&sighting.origin), rule, cluster);
        Run { is_going: run.is_going || holds && sighting.liveness != Liveness::Past && !sighting.is_span, ..run }
    };
    let runs: Vec<Run> = sightings.iter().map(run_of).collect();
    let is_going = runs.iter().any(|run| run.is_going);
    let is_past = sightings.iter().all(|sighting| sighting.liveness == Liveness::Past);
    let relevant = || {
        sightings
            .iter()
            .zip(&runs)
            .filter(|(sighting, run)| run.is_going || (!is_going && (is_past || sighting.liveness != Liveness::Past)))
    };
    finding.nodes = relevant().filter_map(|(sighting, _)| sighting.origin.node).collect();
    let nodes_ever: BTreeSet<NodeId> = sightings.iter().filter_map(|sighting| sighting.origin.node).collect();
    finding.former_nodes = nodes_ever.len() - finding.nodes.len();
    finding.origins = relevant().map(|(sighting, _)| sighting.origin.clone()).collect();
    finding.origins.sort_unstable();
    finding.origins.dedup();
    finding.blames = relevant()
        .filter(|(sighting, _)| !sighting.dialled.is_empty())
        .map(|(sighting, _)| (sighting.dialled.clone(), sighting.origin.node))
        .collect();
    let onsets = relevant().filter_map(|(_, run)| run.from);
    finding.onset = if is_going { onsets.min() } else { onsets.max() }.or(finding.first);
    choose_evidence(finding, relevant().map(|(sighting, _)| sighting).collect());

    let lasted = relevant().map(|(_, run)| run.length).max().unwrap_or(0);
    let has_lasted = rule.grace_minutes.is_none_or(|minutes| lasted >= i64::from(minutes) * MINUTE)
        && rule
            .min_count
            .is_none_or(|least| most_of_one_origin(relevant().map(|(sighting, _)| sighting)) >= u64::from(least));
    if finding.nature == Nature::Harmless && rule.grace_minutes.is_some() && is_going && has_lasted {
        finding.nature = Nature::Symptom;
        finding.because(
            format!("Healthy clusters print this for a while, but here it has gone on for {}.", duration(lasted)),
            None,
        );
    }
    if let Some(minutes) =
        rule.grace_minutes.filter(|_| finding.nature == Nature::Harmless && is_going && lasted >= MINUTE)
    {
        finding.because(
            format!("It has gone on for {}, and healthy clusters print it for up to {minutes} min.", duration(lasted)),
            None,
        );
    }
    finding.is_in_excerpt = relevant().any(|(sighting, _)| matches!(sighting.liveness, Liveness::Excerpt(_)));
    finding.is_fleeting = !has_lasted && !finding.is_in_excerpt;
    let is_cut_short = finding.is_in_excerpt && is_going && !has_lasted;
    if is_cut_short {
        finding
            .because("Healthy clusters print this for a while, and an excerpt cannot show how long it lasted.", None);
        finding.nature = finding.nature.min(Nature::Symptom);
    }
    finding.standing = match (is_going, has_lasted || is_cut_short && rule.nature != Nature::Harmless) {
        (true, true) => Standing::Active,
        (true, false) => Standing::Brief,
        (false, _) if is_past => Standing::Cleared,
        (false, _) => Standing::Stopped,
    };
    if is_past {
        finding.because("What reported it has since recovered or been replaced.", None);
    }
    explain_repeats(finding);
}

/// What many pods each see now and then adds up to a large count, and to no failure.
fn most_of_one_origin<'a>(sightings: impl Iterator<Item = &'a Sighting<'a>>) -> u64 {
    let mut counts: BTreeMap<&Origin, u64> = BTreeMap::new();
    for sighting in sightings {
        *counts.entry(&sighting.origin).or_default() +=
            sighting.marks.iter().map(|mark| u64::from(mark.count)).sum::<u64>();
    }
    counts.into_values().max().unwrap_or(0)
}

struct Run {
    from: Option<Time>,
    length: i64,
    is_going: bool,
}

/// `runs` are those of the sighting's origin, in all of its files.
fn last_run(sighting: &Sighting, runs: Option<&Vec<&[Time]>>, rule: &Rule, cluster: &Cluster) -> Run {
    let own = || sighting.marks.iter().filter_map(|mark| mark.quoted.or(mark.time));
    let last = own().max();
    let run = runs.filter(|_| !sighting.is_span).and_then(|runs| {
        let run = runs[..runs.partition_point(|run| Some(run[0]) <= last)].last()?;
        Some(&run[..run.partition_point(|time| Some(*time) <= last)])
    });
    let from = run.map(|run| run[0]).or(own().min());
    let widest_gap =
        run.into_iter().flat_map(|run| run.windows(2).rev().take(10)).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
    let reaches =
        |end: Option<Time>| end.zip(last).is_none_or(|(end, last)| end - last <= QUIET.max(widest_gap * 3 / 2));
    let since_start = |end: Option<Time>| end.zip(from).map(|(end, from)| end - from);
    match sighting.liveness {
        Liveness::Current => Run { from, length: since_start(cluster.collected()).unwrap_or(i64::MAX), is_going: true },
        // Each attempt is short, and the loop is not.
        Liveness::Final(end) => {
            Run { from, length: if rule.nature == Nature::Harmless { 0 } else { i64::MAX }, is_going: reaches(end) }
        }
        Liveness::Until(end) | Liveness::Excerpt(end) => {
            Run { from, length: since_start(last).unwrap_or(0), is_going: reaches(end) }
        }
        Liveness::Past => Run { from, length: since_start(last).unwrap_or(0), is_going: false },
    }
}

/// The latest line from each place, and the line that began it. Originals go before quotations.
fn choose_evidence(finding: &mut Finding, mut sightings: Vec<&Sighting>) {
    let is_quoted = |sighting: &Sighting| sighting.marks.iter().all(|mark| mark.quoted.is_some());
    let weight = |sighting: &Sighting| sighting.marks.iter().map(|mark| u64::from(mark.count)).sum::<u64>();
    sightings.sort_by_cached_key(|sighting| {
        (is_quoted(sighting), sighting.liveness == Liveness::Past, std::cmp::Reverse(weight(sighting)))
    });
    let mut shown = Vec::new();
    for sighting in sightings {
        let place = (sighting.origin.node, sighting.is_span);
        let mark = sighting.marks.iter().rfind(|mark| mark.quoted.is_none()).or(sighting.marks.last());
        if let Some(mark) = mark.filter(|_| shown.len() < 4 && !shown.contains(&place)) {
            finding.show(Cite { file: sighting.file, line: mark.last_line });
            shown.push(place);
        }
    }
    if let Some(first) = finding.hits.iter().find(|hit| hit.time >= finding.onset).filter(|_| finding.count > 1) {
        finding.show(first.cite);
    }
}

fn explain_repeats(finding: &mut Finding) {
    if finding.echoes > 0 {
        let happened = if finding.count == 1 { "once".to_owned() } else { text::count(finding.count, "time") };
        finding.because(
            format!("It happened {happened}, and {} only quote that.", text::count(finding.echoes, "more line")),
            None,
        );
    }
    if let Some(period) = finding.period.filter(|period| *period >= 2 * MINUTE) {
        finding.because(format!("It comes back every {}.", duration(period + 30 * SECOND)), None);
    }
}

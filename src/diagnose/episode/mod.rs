//! Turns the occurrences of one problem into an episode: how often it really happened, and whether it still does.

mod count;
mod pace;

use super::problem::{Class, Origin, Problem};
use crate::cluster::Cluster;
use crate::cluster::container::{State, Trouble};
use crate::cluster::hits::{Mark, Series};
use crate::cluster::node::NodeId;
use crate::rules::{Nature, Rule};
use crate::store::{Cite, FileId};
use crate::text;
use crate::time::{MINUTE, Time, duration};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// How a problem stood when the bundle was collected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Status {
    /// Still going, and for long enough to matter.
    #[default]
    Ongoing,
    /// Still going, but healthy clusters do this for as long.
    Transient,
    /// No longer seen, though nothing shows that it was mended.
    Stopped,
    /// Over, or of no account.
    Resolved,
}

/// The events of one second on one node.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub time: Option<Time>,
    pub cite: Cite,
    pub count: u32,
    pub node: Option<NodeId>,
}

/// When, where and how often a problem was seen.
#[derive(Clone, Debug, Default)]
pub struct Episode {
    pub status: Status,
    /// If it is still going, only those where it is.
    pub nodes: BTreeSet<NodeId>,
    /// How many other nodes had it earlier.
    pub former_nodes: usize,
    /// Oldest first, without echoes. There may be millions, so a finding shares these and the lines with its problem.
    pub hits: Rc<Vec<Hit>>,
    /// Every line that it matched, echoes included, in order.
    pub lines: Rc<Vec<Cite>>,
    pub count: u64,
    pub echoes: u64,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// When its latest unbroken run began.
    pub onset: Option<Time>,
    pub period: Option<i64>,
    /// It was seen in an excerpt, which cannot show how long it lasted.
    pub is_in_excerpt: bool,
    /// It never lasted or repeated as much as its rule asks.
    pub is_fleeting: bool,
}

impl Episode {
    pub fn has_line(&self, cite: Cite) -> bool {
        self.lines.binary_search(&cite).is_ok()
    }

    /// The last line that it matched from `start` up to the line `end`, in the same column.
    pub fn last_line_in(&self, start: Cite, end: u32) -> Option<u32> {
        let last = Cite { line: end.checked_sub(1)?, ..start };
        let found = self.lines[..self.lines.partition_point(|cite| *cite <= last)].last()?;
        (*found >= start && found.column == start.column).then_some(found.line)
    }

    /// How long before `later` this began.
    pub fn lead_over(&self, later: &Episode) -> Option<i64> {
        later.onset.zip(self.onset).map(|(later, own)| later - own)
    }
}

/// How long the source of some lines could have gone on writing them.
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
pub struct Occurrence<'a> {
    pub file: FileId,
    /// As in [`Cite`].
    pub column: u32,
    pub origin: Origin,
    pub dialled: String,
    pub marks: Cow<'a, [Mark]>,
    pub liveness: Liveness,
    /// The marks are the ends of one stretch, as in a repeated event.
    pub is_span: bool,
    /// Its lines are about more subjects than are told apart.
    pub is_overflow: bool,
}

impl<'a> Occurrence<'a> {
    pub fn of(cluster: &Cluster, series: &'a Series) -> Occurrence<'a> {
        let source = cluster.source(series.file);
        let origin = Origin {
            node: series.node,
            namespace: source.namespace.clone(),
            pod: source.pod.clone(),
            program: series.program.clone(),
            object: None,
        };
        let liveness = liveness(cluster, series.file, series.node);
        Occurrence {
            file: series.file,
            column: 0,
            origin,
            dialled: series.dialled.clone(),
            marks: Cow::Borrowed(&series.marks),
            liveness,
            is_span: false,
            is_overflow: series.is_overflow,
        }
    }

    pub fn cite(&self, line: u32) -> Cite {
        Cite { file: self.file, line, column: self.column }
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

/// Fills in a problem's times, counts, evidence and status.
pub fn measure(problem: &mut Problem, rule: &Rule, occurrences: &[Occurrence], cluster: &Cluster) {
    count::count(problem, occurrences);
    (problem.episode.first, problem.episode.last) =
        (problem.episode.hits.iter().find_map(|hit| hit.time), problem.episode.hits.last().and_then(|hit| hit.time));
    let mut by_origin: BTreeMap<&Origin, Vec<Time>> = BTreeMap::new();
    for occurrence in occurrences.iter().filter(|occurrence| !occurrence.is_span) {
        by_origin
            .entry(&occurrence.origin)
            .or_default()
            .extend(occurrence.marks.iter().filter_map(|mark| mark.quoted.or(mark.time)));
    }
    by_origin.values_mut().for_each(|times| times.sort());
    // The lines of many subjects together have no pace.
    let is_flood = occurrences.iter().any(|occurrence| occurrence.is_overflow);
    problem.episode.period =
        if is_flood { None } else { pace::period(by_origin.values().map(Vec::as_slice).collect()) };
    let gap = RUN_GAP.max(problem.episode.period.unwrap_or(0) * 3 / 2);
    let runs_by_origin: BTreeMap<&Origin, Vec<&[Time]>> = by_origin
        .iter()
        .map(|(origin, times)| (*origin, times.chunk_by(|earlier, later| *later - *earlier <= gap).collect()))
        .collect();
    // A state that is printed once holds until something shows otherwise, as nodes that are all ready do.
    let nodes = cluster.objects.of_kind("Node");
    let holds =
        rule.lasts && (nodes.is_empty() || nodes.iter().any(|node| node.condition_is("Ready", "True").is_none()));
    let run_of = |occurrence: &Occurrence| {
        let run = last_run(occurrence, runs_by_origin.get(&occurrence.origin), rule, cluster);
        Run { is_going: run.is_going || holds && occurrence.liveness != Liveness::Past && !occurrence.is_span, ..run }
    };
    let runs: Vec<Run> = occurrences.iter().map(run_of).collect();
    let is_going = runs.iter().any(|run| run.is_going);
    let is_past = occurrences.iter().all(|occurrence| occurrence.liveness == Liveness::Past);
    let relevant = || {
        occurrences.iter().zip(&runs).filter(|(occurrence, run)| {
            run.is_going || (!is_going && (is_past || occurrence.liveness != Liveness::Past))
        })
    };
    problem.episode.nodes = relevant().filter_map(|(occurrence, _)| occurrence.origin.node).collect();
    let nodes_ever: BTreeSet<NodeId> = occurrences.iter().filter_map(|occurrence| occurrence.origin.node).collect();
    problem.episode.former_nodes = nodes_ever.len() - problem.episode.nodes.len();
    problem.origins = relevant().map(|(occurrence, _)| occurrence.origin.clone()).collect();
    problem.origins.sort_unstable();
    problem.origins.dedup();
    problem.blames = relevant()
        .filter(|(occurrence, _)| !occurrence.dialled.is_empty())
        .map(|(occurrence, _)| (occurrence.dialled.clone(), occurrence.origin.node))
        .collect();
    let onsets = relevant().filter_map(|(_, run)| run.from);
    problem.episode.onset = if is_going { onsets.min() } else { onsets.max() }.or(problem.episode.first);
    choose_evidence(problem, relevant().map(|(occurrence, _)| occurrence).collect());

    let lasted = relevant().map(|(_, run)| run.length).max().unwrap_or(0);
    let has_lasted = rule.grace_minutes.is_none_or(|minutes| lasted >= i64::from(minutes) * MINUTE)
        && rule
            .min_count
            .is_none_or(|least| most_of_one_origin(relevant().map(|(occurrence, _)| occurrence)) >= u64::from(least));
    if problem.class == Class::Harmless && rule.grace_minutes.is_some() && is_going && has_lasted {
        problem.class = Class::Wait;
        problem.because(
            format!("Healthy clusters print this for a while, but here it has gone on for {}.", duration(lasted)),
            None,
        );
    }
    if let Some(minutes) =
        rule.grace_minutes.filter(|_| problem.class == Class::Harmless && is_going && lasted >= MINUTE)
    {
        problem.because(
            format!("It has gone on for {}, and healthy clusters print it for up to {minutes} min.", duration(lasted)),
            None,
        );
    }
    problem.episode.is_in_excerpt =
        relevant().any(|(occurrence, _)| matches!(occurrence.liveness, Liveness::Excerpt(_)));
    problem.episode.is_fleeting = !has_lasted && !problem.episode.is_in_excerpt;
    let is_cut_short = problem.episode.is_in_excerpt && is_going && !has_lasted;
    if is_cut_short {
        problem
            .because("Healthy clusters print this for a while, and an excerpt cannot show how long it lasted.", None);
        problem.class = if problem.class == Class::Harmless { Class::Wait } else { problem.class };
    }
    problem.episode.status = match (is_going, has_lasted || is_cut_short && rule.nature != Nature::Harmless) {
        (true, true) => Status::Ongoing,
        (true, false) => Status::Transient,
        (false, _) if is_past => Status::Resolved,
        (false, _) => Status::Stopped,
    };
    explain_repeats(problem);
}

/// What many pods each see now and then adds up to a large count, and to no failure.
fn most_of_one_origin<'a>(occurrences: impl Iterator<Item = &'a Occurrence<'a>>) -> u64 {
    let mut counts: BTreeMap<&Origin, u64> = BTreeMap::new();
    for occurrence in occurrences {
        *counts.entry(&occurrence.origin).or_default() +=
            occurrence.marks.iter().map(|mark| u64::from(mark.count)).sum::<u64>();
    }
    counts.into_values().max().unwrap_or(0)
}

struct Run {
    from: Option<Time>,
    length: i64,
    is_going: bool,
}

/// `runs` are those of the occurrence's origin, in all of its files.
fn last_run(occurrence: &Occurrence, runs: Option<&Vec<&[Time]>>, rule: &Rule, cluster: &Cluster) -> Run {
    let own = || occurrence.marks.iter().filter_map(|mark| mark.quoted.or(mark.time));
    let last = own().max();
    let run = runs.filter(|_| !occurrence.is_span).and_then(|runs| {
        let run = runs[..runs.partition_point(|run| Some(run[0]) <= last)].last()?;
        Some(&run[..run.partition_point(|time| Some(*time) <= last)])
    });
    let from = run.map(|run| run[0]).or(own().min());
    let widest_gap =
        run.into_iter().flat_map(|run| run.windows(2).rev().take(10)).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
    let reaches =
        |end: Option<Time>| end.zip(last).is_none_or(|(end, last)| end - last <= QUIET.max(widest_gap * 3 / 2));
    let since_start = |end: Option<Time>| end.zip(from).map(|(end, from)| end - from);
    match occurrence.liveness {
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
fn choose_evidence(problem: &mut Problem, mut occurrences: Vec<&Occurrence>) {
    let is_quoted = |occurrence: &Occurrence| occurrence.marks.iter().all(|mark| mark.quoted.is_some());
    let weight = |occurrence: &Occurrence| occurrence.marks.iter().map(|mark| u64::from(mark.count)).sum::<u64>();
    occurrences.sort_by_cached_key(|occurrence| {
        (is_quoted(occurrence), occurrence.liveness == Liveness::Past, std::cmp::Reverse(weight(occurrence)))
    });
    let mut shown = Vec::new();
    for occurrence in occurrences {
        let place = (occurrence.origin.node, occurrence.is_span);
        let mark = occurrence.marks.iter().rfind(|mark| mark.quoted.is_none()).or(occurrence.marks.last());
        if let Some(mark) = mark.filter(|_| shown.len() < 4 && !shown.contains(&place)) {
            problem.show(occurrence.cite(mark.last_line));
            shown.push(place);
        }
    }
    if let Some(first) =
        problem.episode.hits.iter().find(|hit| hit.time >= problem.episode.onset).filter(|_| problem.episode.count > 1)
    {
        problem.show(first.cite);
    }
}

fn explain_repeats(problem: &mut Problem) {
    if problem.episode.echoes > 0 {
        let happened =
            if problem.episode.count == 1 { "once".to_owned() } else { text::count(problem.episode.count, "time") };
        problem.because(
            format!(
                "It happened {happened}, and {} only quote that.",
                text::count(problem.episode.echoes, "more line")
            ),
            None,
        );
    }
}

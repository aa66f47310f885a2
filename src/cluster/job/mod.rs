//! A CI job: its steps, its failed tests, and the trouble that the test suite saw meanwhile.

mod build_log;
mod junit;

use super::node::NodeId;
use super::{Cluster, Span};
use crate::layout::BUILD_LOG;
use crate::layout::Purpose;
use crate::log::program::json_value;
use crate::object::interval::{self, About, Interval};
use crate::store::{Cite, File, FileFindings, FileId, Store};
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Job {
    pub name: String,
    /// As `finished.json` gives it, such as `FAILURE`.
    pub result: String,
    /// By lane, and then oldest first.
    pub spans: Vec<JobSpan>,
    /// Build logs that tell nothing of the cluster's state: tests provoke errors, and the job's log repeats its steps'.
    pub asides: BTreeSet<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lane {
    Step,
    Test,
    Disruption,
    Operator,
    Node,
    Alert,
}

impl Lane {
    pub fn title(self) -> &'static str {
        ["Job steps", "Failed tests", "Disruption", "Operators under test", "Nodes under test", "Alerts"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    /// A test that failed, and passed when it ran again.
    Flaked,
    Warning,
    Unfinished,
    Passed,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["failed", "flaked", "warning", "unfinished", "passed"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct JobSpan {
    pub lane: Lane,
    pub name: String,
    /// A JUnit report alone may not say when a test ran.
    pub span: Option<Span>,
    /// The span is that of the times in a test's output, so the test may have run for longer.
    pub is_inferred: bool,
    pub outcome: Outcome,
    /// The start of the failure's text, or the interval's message.
    pub detail: String,
    pub node: Option<NodeId>,
    pub cite: Cite,
}

impl JobSpan {
    fn new(lane: Lane, name: &str, span: Option<Span>, outcome: Outcome, cite: Cite) -> JobSpan {
        let name = text::shorten(&text::one_line(name), 500);
        JobSpan { lane, name, span, is_inferred: false, outcome, detail: String::new(), node: None, cite }
    }

    fn saying(self, detail: &str) -> JobSpan {
        JobSpan { detail: text::one_line(&text::shorten(detail.trim(), 500)), ..self }
    }
}

pub fn is_build_log(file: &File) -> bool {
    matches!(&file.place.purpose, Purpose::Log(name) if name == BUILD_LOG)
}

impl Job {
    pub fn collect(cluster: &Cluster, store: &Store, findings: &FileFindings) -> Job {
        let mut job = Job {
            name: stated(store, "prowjob.json", b"\"job\""),
            result: stated(store, "finished.json", b"\"result\""),
            spans: intervals(cluster, store, findings),
            ..Job::default()
        };
        let logs: Vec<&File> = store.files.iter().filter(|file| is_build_log(file)).collect();
        for file in &logs {
            let (spans, has_tests) = build_log::read(store, file);
            let has_steps = spans.iter().any(|span| span.lane == Lane::Step);
            job.asides.extend((if has_steps { logs.len() > 1 } else { has_tests }).then_some(file.id));
            job.spans.extend(spans);
        }
        job.merge_copies();
        job.add_reports(junit::failures(cluster, store));
        job.spans.sort_by_key(|span| (span.lane, span.span.map(|span| span.from), span.name.clone()));
        job
    }

    pub fn lane(&self, lane: Lane) -> impl Iterator<Item = &JobSpan> {
        self.spans.iter().filter(move |span| span.lane == lane)
    }

    /// Interval files repeat one another, and one run of a test is in them and in two build logs.
    fn merge_copies(&mut self) {
        let from = |span: &JobSpan| span.span.map(|span| span.from);
        let key = |span: &JobSpan| (span.lane, span.name.clone(), from(span), span.detail.clone());
        self.spans.sort_by_cached_key(key);
        self.spans.dedup_by(|later, kept| {
            let shares_middle = |(own, other): (Span, Span)| own.overlaps(Span::at(other.from + other.length() / 2));
            let is_same_run = kept.lane == Lane::Test && kept.span.zip(later.span).is_some_and(shares_middle);
            (later.lane, &later.name) == (kept.lane, &kept.name) && (is_same_run || key(later) == key(kept))
        });
    }

    /// A report says why a test failed, and whether it passed in the end. The other sources say when it ran.
    fn add_reports(&mut self, reports: Vec<JobSpan>) {
        let mut runs: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, span) in self.spans.iter().enumerate().filter(|(_, span)| span.lane == Lane::Test) {
            runs.entry(span.name.clone()).or_default().push(index);
        }
        let has_steps = self.lane(Lane::Step).next().is_some();
        for report in
            reports.into_iter().filter(|report| !(has_steps && report.name.starts_with("Run multi-stage test")))
        {
            let Some(indexes) = runs.get(&report.name) else {
                self.spans.push(report);
                continue;
            };
            for &index in indexes {
                self.spans[index] = JobSpan { span: self.spans[index].span, is_inferred: false, ..report.clone() };
            }
        }
    }
}

/// A value in the topmost file of this name. Each step has a `finished.json` of its own.
fn stated(store: &Store, name: &str, key: &[u8]) -> String {
    let topmost = store.files.iter().filter(|file| file.name() == name).min_by_key(|file| file.path.len());
    let content = topmost.map(|file| store.text(file)).unwrap_or_default();
    json_value(content.as_bytes(), key).map(text::display).unwrap_or_default()
}

fn intervals(cluster: &Cluster, store: &Store, findings: &FileFindings) -> Vec<JobSpan> {
    let mut found = Vec::new();
    for (file, blocks) in store.files.iter().zip(findings) {
        let objects =
            blocks.iter().flat_map(|block| &block.parsed.objects).filter(|object| object.kind == interval::KIND);
        let objects = objects.map(|object| object.tree.root());
        found.extend(objects.filter_map(|object| Some((file.cite(object.position()), Interval::notable(object)?))));
    }
    let end = found.iter().map(|(_, interval)| interval.to.unwrap_or(interval.from)).max().unwrap_or_default();
    let to_span = |(cite, interval): (Cite, Interval)| {
        let Interval { about, name, is_error, message, from, to } = interval;
        let lane = match about {
            About::Test => Lane::Test,
            About::Disruption => Lane::Disruption,
            About::Operator => Lane::Operator,
            About::Alert => Lane::Alert,
            About::Node => Lane::Node,
        };
        let outcome = match () {
            () if is_error => Outcome::Failed,
            () if lane == Lane::Test && message.contains("Flaked") => Outcome::Flaked,
            () if lane == Lane::Test => Outcome::Unfinished,
            () => Outcome::Warning,
        };
        let node = cluster.nodes.find(&name).filter(|_| lane == Lane::Node);
        let span = Span { from, to: to.unwrap_or(end).max(from) };
        JobSpan { node, ..JobSpan::new(lane, &name, Some(span), outcome, cite).saying(message) }
    };
    found.into_iter().map(to_span).collect()
}

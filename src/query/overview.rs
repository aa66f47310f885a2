//! What the diagnosis screen shows: the bundle, the verdict, the story and a row for each finding.

use super::install::InstallView;
pub use super::questions::{Answer, Question, Topic};
use super::{Bundle, Query, Spot};
use crate::cluster::Span;
use crate::cluster::clock::YearBasis;
use crate::cluster::upgrade::Upgrade;
use crate::diagnose::story::Progress;
use crate::diagnose::{Finding, Gap, Role, Verdict};
use crate::layout::Kind;
use crate::rules::RuleError;
use crate::search::histogram::{SPARK_BUCKETS, bucket_of};
use crate::time::Time;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetOverview;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub bundle: BundleInfo,
    /// If there are several.
    pub clusters: Option<super::clusters::Clusters>,
    pub verdict: Verdict,
    pub story: Option<StoryView>,
    pub upgrade: Option<Upgrade>,
    pub install: InstallView,
    /// Why the input cannot be one cluster.
    pub separate: Option<String>,
    pub nodes: Vec<NodeInfo>,
    /// Each consequence follows its main cause.
    pub findings: Vec<FindingRow>,
    /// Each with its first line.
    pub leads: Vec<(String, Option<Spot>)>,
    pub onsets: Vec<super::changes::OnsetView>,
    pub questions: Vec<Question>,
    pub gaps: Vec<Gap>,
    /// It is made of the part of the bundle that had been read.
    pub is_provisional: bool,
    /// What cannot be browsed, if memory ran out.
    pub loss: Option<String>,
    pub rule_errors: Vec<RuleError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BundleInfo {
    pub kind: Kind,
    pub id: String,
    pub version: Option<String>,
    pub files: usize,
    pub bytes: u64,
    pub log_lines: u64,
    pub span: Option<Span>,
    pub year_basis: YearBasis,
    pub pods: usize,
    /// Attempts that a Pod's status merely recalls are left out.
    pub containers: usize,
    pub restarts: u64,
    pub operators: usize,
    pub events: usize,
    pub warning_events: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeInfo {
    pub name: String,
    pub label: String,
    pub role: String,
    pub addresses: Vec<String>,
    pub has_logs: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoryView {
    pub is_bootstrap: bool,
    pub title: String,
    pub steps: Vec<StepView>,
    /// How long ago it last advanced.
    pub waited: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepView {
    pub name: String,
    pub progress: Progress,
    pub time: Option<Time>,
    pub spot: Option<Spot>,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingRow {
    pub id: String,
    pub role: Role,
    pub title: String,
    /// How many steps lie between it and its cause.
    pub depth: usize,
    pub first_reason: String,
    pub has_bug: bool,
    /// Short names.
    pub nodes: Vec<String>,
    pub first: Option<Time>,
    pub last: Option<Time>,
    pub count: u64,
    /// Events over the bundle's span.
    pub spark: Vec<u32>,
}

impl Query for GetOverview {
    type Reply = Overview;

    fn answer(&self, bundle: &Bundle) -> Overview {
        let node = |node: &crate::cluster::node::Node| NodeInfo {
            name: node.name.clone(),
            label: node.label.clone(),
            role: node.role.clone(),
            addresses: node.addresses.clone(),
            has_logs: node.span.is_some(),
        };
        Overview {
            bundle: BundleInfo::of(bundle),
            clusters: super::clusters::Clusters::of(bundle),
            verdict: bundle.diagnosis.verdict.clone(),
            story: StoryView::of(bundle),
            upgrade: Upgrade::of(&bundle.cluster, &|cite| bundle.spot(cite)),
            install: InstallView::of(bundle),
            separate: bundle.separate.as_ref().map(|own| crate::text::one_line(&own.reason)),
            nodes: bundle.cluster.nodes.all.iter().map(node).collect(),
            findings: tree_order(&bundle.diagnosis.findings)
                .into_iter()
                .map(|(finding, depth)| FindingRow::of(bundle, finding, depth))
                .collect(),
            leads: bundle
                .diagnosis
                .leads
                .iter()
                .map(|lead| (lead.title.clone(), lead.evidence.first().map(|&cite| bundle.spot(cite))))
                .collect(),
            onsets: super::changes::OnsetView::all(bundle),
            questions: super::questions::ask(bundle),
            gaps: bundle.diagnosis.gaps.clone(),
            is_provisional: bundle.store.is_unfinished,
            loss: bundle.store.loss().map(|(_, message)| message),
            rule_errors: bundle.rules.errors.clone(),
        }
    }
}

/// The findings with their depths, each consequence beneath its first cause.
pub fn tree_order(findings: &[Finding]) -> Vec<(&Finding, usize)> {
    let children = |parent: Option<usize>| {
        (0..findings.len()).rev().filter(move |&index| findings[index].caused_by.first().copied() == parent)
    };
    let mut stack: Vec<(usize, usize)> = children(None).map(|index| (index, 0)).collect();
    let mut ordered = Vec::new();
    while let Some((index, depth)) = stack.pop() {
        ordered.push((&findings[index], depth));
        stack.extend(children(Some(index)).map(|child| (child, depth + 1)));
    }
    ordered
}

impl BundleInfo {
    pub fn of(bundle: &Bundle) -> BundleInfo {
        let cluster = &bundle.cluster;
        let is_nested = |file: &&crate::store::File| file.path.contains(".tar.gz/") || file.path.contains(".tgz/");
        let stored = || bundle.store.files.iter().filter(|file| crate::layout::split_part(&file.path).1 == 0);
        let outer = stored().filter(|file| !is_nested(file)).count();
        let mut archives: Vec<&str> = bundle
            .store
            .files
            .iter()
            .filter_map(|file| Some(file.path.split_once(".tar.gz/").or(file.path.split_once(".tgz/"))?.0))
            .collect();
        archives.dedup();
        BundleInfo {
            kind: cluster.kind,
            id: bundle.id(),
            version: cluster.version().map(crate::text::one_line),
            // An archive inside a bundle counts as the one file that tar would list, unless it is the bundle.
            files: if outer > archives.len() { outer + archives.len() } else { stored().count() },
            bytes: bundle.store.files.iter().map(|file| file.size).sum(),
            log_lines: bundle.log_lines(),
            span: cluster.span,
            year_basis: cluster.clock.year_basis,
            pods: cluster.pods.len(),
            containers: cluster
                .containers
                .iter()
                .flat_map(|container| &container.attempts)
                .filter(|attempt| !attempt.is_recalled && !attempt.is_planned())
                .count(),
            restarts: cluster.containers.iter().map(|container| u64::from(container.restarts)).sum(),
            operators: cluster.objects.of_kind("ClusterOperator").len(),
            events: cluster.events.len(),
            warning_events: cluster.events.iter().filter(|event| event.is_warning).count(),
        }
    }
}

impl StoryView {
    pub fn of(bundle: &Bundle) -> Option<StoryView> {
        let story = bundle.diagnosis.story.as_ref()?;
        let step = |step: &crate::diagnose::story::Step| StepView {
            name: crate::text::one_line(&step.name),
            progress: step.progress,
            time: step.time,
            spot: step.cite.map(|cite| bundle.spot(cite)),
            detail: step.detail.clone(),
        };
        let waited = story.advanced.zip(bundle.cluster.collected()).map(|((time, _), now)| now - time);
        Some(StoryView {
            is_bootstrap: story.is_bootstrap,
            title: story.title.clone(),
            steps: story.steps.iter().map(step).collect(),
            waited,
        })
    }
}

impl FindingRow {
    pub fn of(bundle: &Bundle, finding: &Finding, depth: usize) -> FindingRow {
        let mut spark = vec![0_u32; SPARK_BUCKETS];
        for hit in finding.episode.hits.iter() {
            if let Some((time, span)) = hit.time.zip(bundle.cluster.span) {
                let bucket = &mut spark[bucket_of(time, span, SPARK_BUCKETS)];
                *bucket = bucket.saturating_add(hit.count);
            }
        }
        FindingRow {
            id: finding.id.clone(),
            role: finding.role,
            title: finding.title.clone(),
            depth,
            has_bug: finding.bug.is_some(),
            first_reason: finding.why.first().map(|reason| reason.text.clone()).unwrap_or_default(),
            nodes: finding.episode.nodes.iter().map(|&node| bundle.label(Some(node))).collect(),
            first: finding.episode.first,
            last: finding.episode.last,
            count: finding.episode.count,
            spark,
        }
    }
}

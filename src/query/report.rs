//! The whole analysis as one document, which `analyze --json` prints. Its fields are a promise: add, never change.

use super::Bundle;
use super::files::{LONGEST_READ, read_cited};
use super::install::{AttemptRecord, HostRecord, InstallView};
use super::overview::{BundleInfo, StoryView};
use crate::cluster::container::State;
use crate::cluster::job;
use crate::cluster::node::NodeId;
use crate::cluster::upgrade::Upgrade;
use crate::diagnose::{self, Confidence, Gap, Role};
use crate::scan::Content;
use crate::store::{Cite, Spot};
use crate::text;
use crate::time::{SECOND, Time};
use serde::Serialize;

#[derive(Serialize)]
pub struct Analysis {
    pub schema: u32,
    pub bundle: BundleSummary,
    /// The cluster that all but the findings and the gaps are about, if there are several.
    pub cluster: Option<String>,
    pub clusters: Vec<Cluster>,
    pub verdict: Verdict,
    /// `triage` reads no further than this.
    pub failure: Option<crate::triage::Failure>,
    pub story: Option<Story>,
    pub upgrade: Option<Upgrade>,
    pub hosts: Vec<HostRecord>,
    pub attempts: Vec<AttemptRecord>,
    pub nodes: Vec<Node>,
    pub pods: Vec<Pod>,
    pub containers: Vec<Container>,
    pub findings: Vec<Finding>,
    pub leads: Vec<Lead>,
    /// Oldest first, without controllers' routine updates.
    pub changes: Vec<Change>,
    /// How many of the oldest changes did not fit.
    pub changes_left_out: usize,
    pub onsets: Vec<Onset>,
    pub vips: Vec<Vip>,
    pub gaps: Vec<Gap>,
    /// The steps, failed tests and intervals of a CI job.
    pub job: Vec<JobSpan>,
}

#[derive(Serialize)]
pub struct Cluster {
    pub name: String,
    pub kind: &'static str,
    pub state: diagnose::State,
    pub summary: String,
}

#[derive(Serialize)]
pub struct JobSpan {
    pub lane: job::Lane,
    pub name: String,
    pub from: Option<String>,
    pub to: Option<String>,
    pub is_inferred: bool,
    pub outcome: job::Outcome,
    pub detail: String,
    pub path: String,
    pub line: u32,
}

#[derive(Serialize)]
pub struct BundleSummary {
    pub kind: &'static str,
    pub id: String,
    pub version: Option<String>,
    pub files: usize,
    pub log_lines: u64,
    pub log_entries: u64,
    pub start: Option<String>,
    pub end: Option<String>,
    pub containers: usize,
    pub restarts: u64,
    pub operators: usize,
    pub events: usize,
    pub warning_events: usize,
}

#[derive(Serialize)]
pub struct Verdict {
    pub state: diagnose::State,
    pub summary: String,
    pub detail: String,
    pub confidence: Option<Confidence>,
}

#[derive(Serialize)]
pub struct Story {
    pub title: String,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    pub name: String,
    pub progress: diagnose::story::Progress,
    pub time: Option<String>,
    pub detail: String,
}

#[derive(Serialize)]
pub struct Node {
    pub name: String,
    pub role: String,
    pub addresses: Vec<String>,
}

#[derive(Serialize)]
pub struct Pod {
    pub namespace: String,
    pub name: String,
    pub node: Option<String>,
    pub ready: String,
    pub status: String,
    pub restarts: u32,
}

#[derive(Serialize)]
pub struct Container {
    pub node: Option<String>,
    pub namespace: Option<String>,
    pub pod: Option<String>,
    pub name: String,
    pub id: Option<String>,
    pub attempt: Option<u32>,
    pub state: State,
    pub exit_code: Option<i32>,
    pub reason: Option<String>,
    pub started_at: Option<String>,
    pub finished_at: Option<String>,
}

#[derive(Serialize)]
pub struct Finding {
    pub id: String,
    pub rule: String,
    pub role: Role,
    pub title: String,
    pub why: Vec<String>,
    pub nodes: Vec<String>,
    pub first: Option<String>,
    pub last: Option<String>,
    pub count: u64,
    pub echoes: u64,
    pub period_seconds: Option<i64>,
    pub caused_by: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub component: &'static str,
    pub next: Vec<String>,
    pub bug: Option<String>,
    pub path: Vec<Hop>,
    pub cluster: Option<String>,
}

#[derive(Serialize)]
pub struct Hop {
    pub entity: String,
    pub relation: &'static str,
    pub cite: Option<Spot>,
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Lead {
    pub title: String,
    pub evidence: Vec<Evidence>,
}

#[derive(Serialize)]
pub struct Change {
    pub time: String,
    pub object: String,
    pub namespace: Option<String>,
    pub by: Option<String>,
    pub summary: String,
    pub evidence: Vec<Evidence>,
}

/// An audit log may hold far more, and each one's line is read again.
const MOST_CHANGES: usize = 10_000;

#[derive(Serialize)]
pub struct Onset {
    pub subject: String,
    pub finding: Option<String>,
    pub time: String,
    pub changes: Vec<Change>,
}

#[derive(Serialize)]
pub struct Evidence {
    pub path: String,
    pub line: u32,
    pub text: String,
}

#[derive(Serialize)]
pub struct Vip {
    pub name: String,
    pub address: Option<String>,
    pub holders: Vec<Holder>,
}

#[derive(Serialize)]
pub struct Holder {
    pub node: String,
    pub from: String,
    pub to: Option<String>,
}

impl Analysis {
    pub fn of(bundle: &Bundle) -> Analysis {
        let (cluster, diagnosis) = (&bundle.cluster, &bundle.diagnosis);
        let name = |node: NodeId| cluster.nodes[node].name.clone();
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let time = |time: Option<Time>| time.map(Time::rfc3339);
        let info = BundleInfo::of(bundle);
        let attempts = cluster
            .containers
            .iter()
            .flat_map(|container| container.attempts.iter().map(move |attempt| (container, attempt)));
        let step = |step: super::overview::StepView| Step {
            name: step.name,
            progress: step.progress,
            time: time(step.time),
            detail: step.detail,
        };
        let holder = |spell: &crate::cluster::vip::Spell| Holder {
            node: name(spell.node),
            from: spell.from.rfc3339(),
            to: time(spell.to),
        };
        let diagnose::Verdict { state, summary, detail, confidence, .. } = diagnosis.verdict.clone();
        let (hosts, runs) = InstallView::of(bundle).records();
        let changes = super::changes::read_whole(bundle);
        let changes_left_out = changes.len().saturating_sub(MOST_CHANGES);
        let change = |change: &crate::cluster::changes::Change| Change {
            time: change.time.rfc3339(),
            object: format!("{}/{}", crate::object::kinds::bare(&change.object.kind), change.object.name),
            namespace: given(&change.object.namespace),
            by: given(&change.by),
            summary: change.summary(),
            evidence: Evidence::all(bundle, &[change.cite]),
        };
        let onset = |onset: &diagnose::Onset| Onset {
            subject: onset.subject.clone(),
            finding: onset.finding.clone(),
            time: onset.time.rfc3339(),
            changes: onset.changes.iter().map(|own| change(&own.change)).collect(),
        };
        Analysis {
            schema: 1,
            cluster: bundle.cluster_name(),
            clusters: bundle.clusters().into_iter().filter_map(Cluster::of).collect(),
            hosts,
            attempts: runs,
            bundle: BundleSummary {
                kind: info.kind.name(),
                id: info.id,
                version: info.version,
                files: bundle.chosen().into_iter().map(|own| BundleInfo::of(own).files).sum(),
                log_lines: bundle.chosen().into_iter().map(Bundle::log_lines).sum(),
                log_entries: bundle
                    .chosen()
                    .into_iter()
                    .flat_map(|own| &own.store.files)
                    .flat_map(|file| &file.blocks)
                    .map(|block| u64::from(block.entries))
                    .sum(),
                start: time(info.span.map(|span| span.from)),
                end: time(info.span.map(|span| span.to)),
                containers: info.containers,
                restarts: info.restarts,
                operators: info.operators,
                events: info.events,
                warning_events: info.warning_events,
            },
            failure: crate::triage::Failure::of(bundle),
            verdict: Verdict { state, summary, detail, confidence },
            story: StoryView::of(bundle)
                .map(|story| Story { title: story.title, steps: story.steps.into_iter().map(step).collect() }),
            upgrade: Upgrade::of(cluster, &|cite| stored_spot(bundle.spot(cite))),
            nodes: cluster
                .nodes
                .all
                .iter()
                .map(|node| Node {
                    name: node.name.clone(),
                    role: node.role.clone(),
                    addresses: node.addresses.clone(),
                })
                .collect(),
            pods: (cluster.pods.iter())
                .map(|pod| Pod {
                    namespace: pod.namespace.clone(),
                    name: pod.name.clone(),
                    node: pod.node.map(name),
                    ready: format!("{}/{}", pod.ready.0, pod.ready.1),
                    status: pod.status.clone(),
                    restarts: pod.restarts,
                })
                .collect(),
            containers: attempts
                .filter(|(_, attempt)| !attempt.is_planned())
                .map(|(container, attempt)| Container {
                    node: container.node.map(name),
                    namespace: given(&container.namespace),
                    pod: given(&container.pod),
                    name: if container.name.is_empty() { container.title() } else { container.name.clone() },
                    id: given(&attempt.id),
                    attempt: attempt.number,
                    state: attempt.state,
                    exit_code: attempt.exit_code,
                    reason: given(&attempt.reason),
                    started_at: time(attempt.started),
                    finished_at: time(attempt.finished),
                })
                .collect(),
            findings: Finding::all(bundle),
            leads: (diagnosis.leads.iter())
                .map(|lead| Lead { title: lead.title.clone(), evidence: Evidence::all(bundle, &lead.evidence) })
                .collect(),
            changes: changes[changes_left_out..].iter().map(change).collect(),
            changes_left_out,
            onsets: diagnosis.onsets.iter().map(onset).collect(),
            vips: cluster
                .vips
                .iter()
                .map(|vip| Vip {
                    name: vip.name.clone(),
                    address: vip.address.clone(),
                    holders: vip.holders().map(holder).collect(),
                })
                .collect(),
            gaps: super::clusters::gaps(bundle),
            job: (cluster.job.spans.iter())
                .map(|span| JobSpan {
                    lane: span.lane,
                    name: span.name.clone(),
                    from: time(span.span.map(|span| span.from)),
                    to: time(span.span.map(|span| span.to)),
                    is_inferred: span.is_inferred,
                    outcome: span.outcome,
                    detail: span.detail.clone(),
                    path: bundle.spot(span.cite).path,
                    line: span.cite.line,
                })
                .collect(),
        }
    }
}

impl Cluster {
    fn of(bundle: &Bundle) -> Option<Cluster> {
        let diagnose::Verdict { state, summary, .. } = bundle.diagnosis.verdict.clone();
        Some(Cluster { name: bundle.cluster_name()?, kind: bundle.member.kind(), state, summary })
    }
}

/// The line in the file as it is stored, where the engine has cut that file into sections.
pub fn stored_spot(spot: Spot) -> Spot {
    let (path, lines_before) = crate::layout::split_part(&spot.path);
    Spot { path: path.to_owned(), line: spot.line.saturating_add(lines_before) }
}

impl Finding {
    fn all(bundle: &Bundle) -> Vec<Finding> {
        if bundle.cluster_name().is_none() {
            return bundle.diagnosis.findings.iter().map(|finding| Finding::of(bundle, finding)).collect();
        }
        let mut listed = super::clusters::findings(bundle);
        listed.sort_by_key(|(_, finding, _)| finding.role);
        listed.into_iter().map(|(own, finding, _)| Finding::of(own, finding)).collect()
    }

    fn of(bundle: &Bundle, finding: &diagnose::Finding) -> Finding {
        let hop = |hop: &diagnose::Hop| Hop {
            entity: hop.label(),
            relation: hop.relation.map_or("impact", |relation| relation.name()),
            cite: super::finding::HopView::of(bundle, hop).spot.map(stored_spot),
            problem: hop.finding.as_ref().map(|(_, title)| title.clone()),
        };
        let question = finding.open_question.iter().map(|question| format!("Open question: {question}"));
        Finding {
            id: finding.id.clone(),
            rule: finding.rule.clone(),
            role: finding.role,
            title: finding.title.clone(),
            why: finding.why.iter().map(|reason| reason.text.clone()).chain(question).collect(),
            nodes: finding.episode.nodes.iter().map(|&node| bundle.cluster.nodes[node].name.clone()).collect(),
            first: finding.episode.first.map(Time::rfc3339),
            last: finding.episode.last.map(Time::rfc3339),
            count: finding.episode.count,
            echoes: finding.episode.echoes,
            period_seconds: finding.episode.period.map(|period| period / SECOND),
            caused_by: finding
                .caused_by
                .iter()
                .map(|&cause| bundle.diagnosis.findings[cause].id.clone())
                .chain(finding.cause_elsewhere.iter().map(|(id, _)| id.clone()))
                .collect(),
            evidence: Evidence::all(bundle, &finding.evidence),
            component: finding.component.name(),
            next: finding.next.clone(),
            bug: finding.bug.clone(),
            path: finding.path.iter().filter(|_| finding.role == Role::Cause).map(hop).collect(),
            cluster: bundle.cluster_name(),
        }
    }
}

impl Evidence {
    fn all(bundle: &Bundle, cites: &[Cite]) -> Vec<Evidence> {
        cites.iter().map(|&cite| Evidence::at(bundle, cite).as_stored()).collect()
    }

    /// Names the line in the file as it is stored, where the engine has cut that file into sections.
    pub fn as_stored(self) -> Evidence {
        let (path, lines_before) = crate::layout::split_part(&self.path);
        Evidence { path: path.to_owned(), line: self.line.saturating_add(lines_before), text: self.text }
    }

    pub fn at(bundle: &Bundle, cite: Cite) -> Evidence {
        let file = bundle.store.file(cite.file);
        let numbers = cite.line..cite.line.saturating_add(folded_length(bundle, cite));
        let lines = read_cited(bundle, cite, numbers, LONGEST_READ);
        let lines: Vec<&str> = lines.iter().map(|line| &*line.text).collect();
        let text = if lines.len() > 1 { text::one_line(&lines.join(" ")) } else { lines.concat() };
        // YAML may have folded the line between a secret and its name.
        let text = bundle.gate.clean(&text);
        Evidence { path: file.path.clone(), line: cite.line, text: text::shorten_middle(&text, 4000) }
    }
}

/// YAML folds a long message over several lines. This gives how many belong to the one that starts at `cite`.
pub fn folded_length(bundle: &Bundle, cite: Cite) -> u32 {
    let file = bundle.store.file(cite.file);
    if file.content != Content::Objects(crate::object::Syntax::Yaml) {
        return 1;
    }
    let mut lines = Vec::new();
    bundle.store.each_line(file, cite.line.saturating_sub(1).max(1)..cite.line.saturating_add(200), |number, line| {
        let indent = line.iter().take_while(|byte| b" -".contains(byte)).count();
        lines.push((
            number,
            indent,
            line.is_empty(),
            line.ends_with(b"|") || line.ends_with(b"|-"),
            line.ends_with(b":"),
        ));
    });
    // The text of a block starts on the line below its key.
    let opener = lines.iter().find(|(number, _, _, opens_block, _)| *number == cite.line || *opens_block);
    let Some(&(_, depth, _, _, false)) = opener else { return 1 };
    1 + lines
        .iter()
        .filter(|(number, ..)| *number > cite.line)
        .take_while(|(_, indent, is_blank, ..)| *indent > depth || *is_blank)
        .count() as u32
}

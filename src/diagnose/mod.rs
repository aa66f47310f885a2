//! From rule hits and broken things to ranked findings and a verdict. `docs/diagnosis.md` explains the method.

mod broken;
mod caps;
mod checks;
mod count;
mod dials;
mod episode;
mod finding;
mod fold;
mod gaps;
mod graph;
mod inference;
mod last_words;
mod links;
mod matched;
mod needs;
mod pace;
mod rank;
mod reported;
mod scraps;
mod statement;
pub mod story;
mod suspects;
mod tail;
mod unhealthy;
mod unknown;
mod verdict;
mod wording;

pub use finding::{Broken, Finding, Hit, Link, Origin, Reason, Role, Standing, Strength};
pub use gaps::Gap;
pub use statement::is_bad as is_bad_condition;
pub use verdict::{Confidence, State, Verdict};

use crate::cluster::Cluster;
use crate::cluster::node::NodeId;
use crate::rules::{Nature, Rule, RuleSet};
use crate::store::{FileFindings, Store};
use crate::text;
use std::collections::BTreeSet;

pub struct Diagnosis {
    pub verdict: Verdict,
    /// The best cause first.
    pub findings: Vec<Finding>,
    pub story: Option<story::Story>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub store: &'a Store,
    pub cluster: &'a Cluster,
    pub rules: &'a RuleSet,
}

impl<'a> Case<'a> {
    /// The rule that explains one of the engine's own checks, unless the user switched it off.
    fn check(&self, id: &str) -> Option<&'a Rule> {
        self.rules.rule(id)
    }
}

/// `excuse` gives the reason, if there is one, for which a finding is to be left out of the ranking.
pub fn diagnose(case: &Case, scanned: &FileFindings, excuse: &dyn Fn(&Finding) -> Option<String>) -> Diagnosis {
    let apply_excuses = |findings: &mut [Finding]| {
        for finding in findings.iter_mut().filter(|finding| !finding.is_excused) {
            if let Some(text) = excuse(finding) {
                finding.is_excused = true;
                finding.why.insert(0, Reason { text, cite: None });
            }
        }
    };
    let statements = statement::collect(case);
    let story = story::tell(case);
    let mut findings = matched::findings(case, &statements);
    let mut caps = caps::Caps::default();
    findings.extend(dials::findings(case, &statements, &mut caps));
    findings.extend(broken::findings(case, &mut caps));
    findings.extend(unhealthy::findings(case));
    findings.extend(reported::findings(case, &mut caps));
    findings.extend(checks::findings(case, &findings));
    if let Some(story) = &story {
        story::clear_outlived(case.cluster, story, &mut findings);
    }
    apply_excuses(&mut findings);
    let mut edges = last_words::explain(case, &mut findings);
    scraps::add_fatals(case, &mut findings);
    apply_excuses(&mut findings);
    edges.retain(|edge| !findings[edge.link.cause].is_excused);
    let setting =
        rank::Setting { story: story.as_ref(), knows_state: verdict::knows_state(case.cluster, story.as_ref()) };
    let is_running = setting.knows_state && story.as_ref().is_none_or(|story| !story.is_bootstrap);
    edges.extend(links::propose(case, &mut findings, is_running));
    graph::connect(case, &mut findings, edges);

    suspects::look_deeper(case, &mut findings);
    if let Some(story) = story.as_ref().filter(|story| story.overdue.is_some()) {
        suspects::look_for_blocker(case, &mut findings, story);
    }
    let is_lead = |finding: &Finding| finding.is_active() && finding.nature == Nature::Fault;
    if !setting.knows_state && !findings.iter().any(is_lead) {
        scraps::add_leads(case, &mut findings);
    }
    findings.extend(story.as_ref().and_then(|story| story::stall(case, story)));
    apply_excuses(&mut findings);
    rank::assign(&mut findings, &setting);
    let gaps = [gaps::collect(case, scanned), caps.gaps].concat();
    fold::noise(&mut findings);
    let verdict = verdict::decide(case, story.as_ref(), &findings, gaps.iter().any(|gap| gap.is_cut_off));
    Diagnosis { verdict, findings, story, gaps }
}

/// "master-0 and master-1", "all 6 nodes", "worker-0, worker-1 and 3 other nodes".
fn node_words(cluster: &Cluster, nodes: &BTreeSet<NodeId>) -> String {
    let labels = cluster.nodes.labels(nodes);
    match nodes.len() {
        0 => "its node".to_owned(),
        1..=3 => text::list(&labels),
        count if count == cluster.nodes.all.len() => format!("all {count} nodes"),
        count => format!("{}, {} and {} other nodes", labels[0], labels[1], count - 2),
    }
}

/// " on master-0", or nothing if no node is known.
fn on_nodes(cluster: &Cluster, nodes: &BTreeSet<NodeId>) -> String {
    if nodes.is_empty() { String::new() } else { format!(" on {}", node_words(cluster, nodes)) }
}

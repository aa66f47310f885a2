//! One word and one sentence for the whole bundle. Health needs positive evidence.

use super::finding::{Broken, Finding, Role, Standing, Strength};
use super::story::Story;
use super::{Case, unknown};
use crate::cluster::Cluster;
use crate::cluster::address::{API, ETCD};
use crate::layout::Kind;
use crate::rules::fact::{Fact, Milestone};
use crate::rules::{Component, Nature};
use crate::text;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Failing,
    Degraded,
    Progressing,
    Healthy,
    Unknown,
}

impl State {
    pub fn name(self) -> &'static str {
        ["failing", "degraded", "progressing", "healthy", "unknown"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Likely,
    Possible,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub state: State,
    /// Two or three words, such as "Bootstrap stalled".
    pub label: String,
    pub summary: String,
    pub detail: String,
    pub confidence: Option<Confidence>,
}

/// Whether the bundle shows what works, and so can tell a failure that matters from one that does not.
pub fn knows_state(cluster: &Cluster, story: Option<&Story>) -> bool {
    let has = |kind| cluster.objects.of_kind(kind).next().is_some();
    // The installer's log goes on after the bootstrap, and may still end badly.
    let is_finished = |story: &Story| {
        let completed = story.steps.last().and_then(|step| step.time);
        let has_given_up = cluster.hits.fatals.iter().any(|note| note.time > completed)
            || cluster.hits.facts(Fact::OperatorDegraded).next().is_some();
        let is_installed = cluster.hits.facts(Fact::Milestone(Milestone::Installed)).next().is_some();
        story.is_bootstrap
            && story.waiting().is_none()
            && (cluster.kind != Kind::Files || is_installed || !has_given_up)
    };
    story.is_some_and(is_finished) || has("ClusterOperator") || (has("Node") && has("Pod"))
}

pub fn decide(case: &Case, story: Option<&Story>, findings: &[Finding], is_cut_off: bool) -> Verdict {
    let cluster = case.cluster;
    let verdict = |state, label: &str, summary: String, detail: &str| Verdict {
        state,
        label: label.to_owned(),
        summary,
        detail: detail.to_owned(),
        confidence: None,
    };
    if let Some(cause) = findings.first().filter(|finding| finding.role == Role::Cause) {
        let found = with_cause(cluster, story, findings, cause);
        if case.store.is_unfinished {
            let detail = "This is the best lead so far. The files that are still to come may overturn it.".to_owned();
            return Verdict { detail, confidence: Some(Confidence::Possible), ..found };
        }
        return found;
    }
    let noise = findings.iter().filter(|finding| finding.role == Role::Noise).count();
    let no_cause = format!(
        "No cause was found, and {} set aside as noise.",
        text::count(noise, "finding") + if noise == 1 { " is" } else { " are" }
    );
    let busy = |kind, condition| {
        cluster
            .objects
            .of_kind(kind)
            .filter(move |(_, object)| object.condition_is(condition, "True").is_some())
            .map(|(_, object)| object.name())
    };
    let busy: Vec<&str> = busy("ClusterOperator", "Progressing").chain(busy("MachineConfigPool", "Updating")).collect();
    let count = |kind| cluster.objects.of_kind(kind).count();
    let all_true = |kind, condition| {
        cluster.objects.of_kind(kind).all(|(_, object)| object.condition_is(condition, "True").is_some())
    };
    let is_well = all_true("Node", "Ready")
        && all_true("ClusterOperator", "Available")
        && all_true("ClusterVersion", "Available");
    let is_openshift = count("ClusterOperator") + count("ClusterVersion") > 0 || cluster.kind <= Kind::GatherExtra;
    let has_enough = count("Node") > 0 && if is_openshift { count("ClusterOperator") >= 5 } else { count("Pod") > 0 };
    match story.map(|story| (story, story.waiting())) {
        _ if case.store.is_unfinished => verdict(
            State::Unknown,
            "Still reading",
            "What has been read so far shows no cause.".to_owned(),
            "The files that are still to come may show one.",
        ),
        _ if is_cut_off => verdict(
            State::Unknown,
            "Cut off",
            "The part that could be read shows no cause, but the bundle is incomplete.".to_owned(),
            "Missing data is no evidence of health.",
        ),
        Some((_, None)) if knows_state(cluster, story) => {
            verdict(State::Healthy, "Bootstrap complete", "The bootstrap finished.".to_owned(), &no_cause)
        }
        Some((story, Some(step)))
            if !story.is_bootstrap
                || (cluster.kind == Kind::Bootstrap
                    && cluster.nodes.with_role("master").any(|node| cluster.nodes[node].span.is_some())) =>
        {
            verdict(
                State::Progressing,
                "In progress",
                format!("{} is under way, and waits on {}.", story.title, step.name),
                &no_cause,
            )
        }
        None if !busy.is_empty() => {
            let verb = if busy.len() == 1 { "is" } else { "are" };
            verdict(
                State::Progressing,
                "In progress",
                text::one_line(&format!("{} {verb} rolling out, and nothing is stuck.", text::list(&busy))),
                &no_cause,
            )
        }
        None if is_well && has_enough => {
            let operators = if is_openshift {
                format!(" and all {} are available", text::count(count("ClusterOperator"), "operator"))
            } else {
                String::new()
            };
            let nodes = if count("Node") == 1 {
                "The node is ready".to_owned()
            } else {
                format!("All {} nodes are ready", count("Node"))
            };
            verdict(State::Healthy, "Healthy", format!("{nodes}{operators}."), &no_cause)
        }
        _ => verdict(
            State::Unknown,
            "Too little to tell",
            "These files show no cause, and too little to call the cluster healthy.".to_owned(),
            "See below for what is missing.",
        ),
    }
}

fn with_cause(cluster: &Cluster, story: Option<&Story>, findings: &[Finding], cause: &Finding) -> Verdict {
    let in_chain = || findings.iter().filter(|finding| finding.role <= Role::Consequence);
    let is_stalled = in_chain().any(|finding| finding.broken == Some(Broken::Progress) && finding.restates);
    let is_down = |port: &crate::cluster::address::Port| {
        let mut servers = cluster.containers.iter().filter(|container| port.is_served_by(container)).peekable();
        servers.peek().is_some() && servers.all(|server| !server.is_up())
    };
    let is_unserved = cluster
        .objects
        .of_kind("ClusterVersion")
        .any(|(_, version)| version.condition_is("Available", "False").is_some());
    let has_lost_quorum = in_chain().any(|finding| finding.rule == "etcd-quorum-lost");
    let has_running_pods = cluster.pods.iter().any(|pod| pod.status == "Running")
        || cluster
            .tables
            .iter()
            .any(|table| table.rows.iter().any(|row| !row.cell("NAME").is_empty() && row.cell("STATE").is_empty()));
    let is_vital = in_chain()
        .any(|finding| finding.component <= Component::ControlPlane && finding.component != Component::LoadBalancer);
    let is_only_lead = cause.rule == unknown::RULE
        && cause.nature != Nature::Fault
        && cause.open_question.is_some()
        && in_chain().all(|finding| finding.broken.is_none() && !finding.restates);
    let has_given_up = in_chain().any(|finding| finding.rule == "installer-gave-up");
    let (state, label, prefix) = match story {
        _ if is_only_lead => (State::Unknown, "Too little to tell", "The best lead in these files is: ".to_owned()),
        Some(story) if is_stalled && story.is_bootstrap => (State::Failing, "Bootstrap stalled", String::new()),
        Some(story) if is_stalled || is_unserved => (
            State::Failing,
            if story.title.starts_with("Install") { "Install stuck" } else { "Upgrade stuck" },
            format!("{} is stuck: ", story.title),
        ),
        _ if has_lost_quorum || is_down(&API) || is_down(&ETCD) => {
            (State::Failing, "Control plane down", String::new())
        }
        _ if has_given_up => (State::Failing, "Install failed", String::new()),
        Some(Story { is_bootstrap: true, .. }) => (State::Failing, "Bootstrap failed", String::new()),
        _ if is_unserved || (is_vital && !has_running_pods && !knows_state(cluster, story)) => {
            (State::Failing, "Failing", String::new())
        }
        _ => (State::Degraded, "Degraded", String::new()),
    };
    let is_proven = in_chain()
        .any(|effect| effect.caused_by.iter().any(|link| link.cause == 0 && link.strength == Strength::Direct));
    let confidence = match cause.nature {
        Nature::Fault
            if cause.standing == Standing::Active
                && is_proven
                && cause.open_question.is_none()
                && cause.rule != unknown::RULE =>
        {
            Confidence::High
        }
        Nature::Fault if cause.standing == Standing::Active => Confidence::Likely,
        _ if is_proven && !cause.restates && cause.open_question.is_none() => Confidence::Likely,
        _ => Confidence::Possible,
    };
    let mut detail = match confidence {
        Confidence::High => "The evidence leads directly to this cause.",
        Confidence::Likely => "This is the likely cause.",
        Confidence::Possible if cause.nature == Nature::Fault => {
            "This is a possible cause, but little ties it to the failure."
        }
        Confidence::Possible => "This is the deepest failure in the bundle. Its own reason may lie outside.",
    }
    .to_owned();
    match findings.iter().filter(|finding| finding.role == Role::Cause).count() - 1 {
        0 => {}
        others => {
            detail +=
                &format!(" {} below.", text::count(others, "separate cause") + if others == 1 { " is" } else { " are" })
        }
    }
    if let Some(question) = &cause.open_question {
        detail += &format!(" Still open: {question}");
    }
    let summary = if cause.broken == Some(Broken::Progress) { cause.title.clone() } else { prefix + &cause.title };
    Verdict { state, label: label.to_owned(), summary, detail, confidence: Some(confidence) }
}

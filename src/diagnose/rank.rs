//! Gives each finding its role, and puts the best cause first.

use super::finding::{Broken, Finding, Link, Reason, Role, Standing, Strength};
use super::graph::{self, descendants};
use super::story::Story;
use super::{dials, unknown};
use crate::rules::{Component, Nature};
use crate::text;
use crate::time::{MINUTE, Time, duration};

/// What the bundle says about the cluster apart from the findings.
pub struct Setting<'a> {
    pub story: Option<&'a Story>,
    /// It holds the state of nodes, pods or operators, so a failure that breaks nothing can be told from one that does.
    pub knows_state: bool,
}

/// A failure that starts this long after another is not what began the trouble.
const LONG_AFTER: i64 = 45 * MINUTE;

fn is_damage(finding: &Finding) -> bool {
    finding.is_active() && (finding.broken.is_some() || finding.breaks)
}

fn roots(findings: &[Finding]) -> impl Iterator<Item = usize> {
    (0..findings.len()).filter(|&index| findings[index].is_in_play() && findings[index].caused_by.is_empty())
}

/// How good a candidate for the cause a finding is. `below` is all that follows from it.
fn score(findings: &[Finding], index: usize, below: &[usize], earliest: Option<Time>) -> i64 {
    let finding = &findings[index];
    let is_unknown = finding.rule == unknown::RULE;
    let kind = match finding.nature {
        _ if finding.restates => 0,
        Nature::Fault if is_unknown && finding.open_question.is_some() => 40,
        Nature::Fault => 50 - 2 * i64::from(is_unknown),
        _ if is_unknown && finding.open_question.is_none() => 30,
        _ if finding.is_concrete => 26,
        // An operator that gives no reason says least of all that is broken.
        _ if matches!(finding.broken, Some(Broken::Operator(_))) => 14,
        _ if finding.broken.is_some() => 22,
        _ if finding.rule == dials::RULE || is_unknown => 12,
        _ => 18,
    };
    let standing = [0, -14, -24, -100][finding.standing as usize];
    let damage = below
        .iter()
        .map(|&effect| &findings[effect])
        .chain([finding])
        .filter(|effect| is_damage(effect) && effect.broken != Some(Broken::Progress));
    // Breaking something vital counts for more than breaking a workload, and being its last words for more than an inference.
    let worst = damage.map(|effect| effect.component).min().map_or(0, |component| {
        if component <= Component::ControlPlane {
            22
        } else if component < Component::Workload {
            16
        } else {
            6
        }
    });
    let is_direct = below.iter().any(|&effect| {
        is_damage(&findings[effect])
            && findings[effect].caused_by.iter().any(|link| link.cause == index && link.strength < Strength::Inferred)
    });
    let followers = below.iter().filter(|&&effect| findings[effect].standing == Standing::Active).count().min(8) as i64;
    let lateness = finding
        .onset
        .zip(earliest)
        .map_or(0, |(onset, earliest)| (onset - earliest).max(0) / (10 * MINUTE))
        .min(if is_direct { 3 } else { 45 });
    kind + standing
        + worst
        + 8 * i64::from(is_direct)
        + 2 * followers
        + (Component::Workload as i64 - finding.component as i64) / 2
        - 2 * lateness
}

fn scores(findings: &[Finding], below: &[Vec<usize>]) -> Vec<i64> {
    // Lateness is measured from when the damage began, or else from the first symptom that still goes on.
    let onsets = |is_wanted: fn(&Finding) -> bool| {
        findings.iter().filter(move |finding| is_wanted(finding)).filter_map(|finding| finding.onset)
    };
    let earliest = onsets(|finding| is_damage(finding) && finding.component < Component::Workload)
        .min()
        .or(onsets(Finding::is_active).min())
        .map(|time| time + 20 * MINUTE);
    (0..findings.len()).map(|index| score(findings, index, &below[index], earliest)).collect()
}

fn link(findings: &mut [Finding], effect: usize, cause: usize, text: String) {
    if graph::path(findings, cause, effect).is_none() && graph::path(findings, effect, cause).is_none() {
        let reason = Reason { text, cite: findings[cause].evidence.first().copied() };
        findings[effect].caused_by.push(Link { cause, strength: Strength::Inferred, is_by_address: false, reason });
    }
}

/// The best root that could block the awaited step.
pub fn best_blocker(findings: &[Finding], story: &Story) -> Option<usize> {
    let below = descendants(findings);
    let scores = scores(findings, &below);
    let reaches_down = |index: usize| {
        below[index]
            .iter()
            .chain([&index])
            .any(|&member| findings[member].component <= story.needs_up_to && !findings[member].restates)
    };
    let is_candidate = |&index: &usize| {
        let finding = &findings[index];
        let is_solid = finding.standing == Standing::Active
            || finding.nature == Nature::Fault
            || (story.is_bootstrap && finding.rule != dials::RULE && finding.broken.is_none());
        let blocks = below[index].iter().any(|&effect| findings[effect].is_active());
        !finding.restates
            && is_solid
            && (story.is_bootstrap || blocks || is_damage(finding))
            && (reaches_down(index) || (finding.nature == Nature::Fault && finding.standing == Standing::Active))
    };
    roots(findings)
        .filter(is_candidate)
        .max_by_key(|&index| (scores[index] + 15 * i64::from(reaches_down(index)), std::cmp::Reverse(index)))
}

/// Hangs the stall beneath what best explains it, and what merely waits for the stalled step beneath the stall.
fn explain_stall(findings: &mut [Finding], story: &Story) {
    let Some(stall) = findings
        .iter()
        .position(|finding| finding.restates && finding.broken == Some(Broken::Progress) && !finding.is_excused)
    else {
        return;
    };
    let blocker = best_blocker(findings, story);
    let has_given_up = findings.iter().any(|finding| {
        finding.restates
            && finding.is_active()
            && story.is_bootstrap
            && finding.rule != findings[stall].rule
            && (finding.broken.is_some() || finding.rule.ends_with("timed-out"))
    });
    let below = descendants(findings);
    let is_hard_stop = |index: usize| {
        findings[index].is_active()
            && findings[index].nature == Nature::Fault
            && (story.is_bootstrap || below[index].iter().any(|&effect| is_damage(&findings[effect])))
    };
    if findings[stall].standing != Standing::Active && !has_given_up && !blocker.is_some_and(is_hard_stop) {
        findings[stall].is_excused = true;
        return;
    }
    findings[stall].standing = Standing::Active;
    if let Some(blocker) = blocker {
        // The stall reads best beneath the last link of the chain that is about the awaited step.
        let nearest = below[blocker]
            .iter()
            .copied()
            .filter(|&member| {
                findings[member].restates
                    && findings[member].is_active()
                    && findings[member].component == story.needs_up_to
            })
            .min();
        link(
            findings,
            stall,
            nearest.unwrap_or(blocker),
            "This is inferred: of all that is still failing, this best explains why the step cannot finish.".to_owned(),
        );
    }
    for index in roots(findings).collect::<Vec<_>>() {
        let finding = &findings[index];
        let only_waits = finding.nature != Nature::Fault
            && finding.standing <= Standing::Brief
            && (story.is_bootstrap || finding.restates);
        if only_waits && Some(index) != blocker && (finding.rule != unknown::RULE || finding.open_question.is_none()) {
            link(findings, index, stall, "This is inferred: it waits for a step that was never reached.".to_owned());
        }
    }
}

pub fn assign(findings: &mut Vec<Finding>, setting: &Setting) {
    if let Some(story) = setting.story {
        explain_stall(findings, story);
    }
    let mut below = descendants(findings);
    let mut scores = scores(findings, &below);
    let breaks_something = |findings: &[Finding], index: usize, below: &[Vec<usize>]| {
        is_damage(&findings[index]) || below[index].iter().any(|&effect| is_damage(&findings[effect]))
    };
    let mut causes: Vec<usize> = roots(findings)
        .filter(|&index| breaks_something(findings, index, &below) || stands_alone(&findings[index], setting))
        .collect();
    if causes.is_empty() && !setting.knows_state {
        // In a scrap of a log nothing shows what broke, so the best of what is there has to do.
        let is_worth_naming = |&index: &usize| {
            findings[index].standing == Standing::Active
                || (findings[index].is_in_excerpt
                    && (findings[index].standing == Standing::Brief || findings[index].nature == Nature::Fault))
                || (findings[index].nature == Nature::Fault
                    && below[index].iter().any(|&effect| findings[effect].is_active()))
        };
        causes.extend(
            roots(findings).filter(is_worth_naming).max_by_key(|&index| (scores[index], std::cmp::Reverse(index))),
        );
    }
    causes.sort_by_key(|&index| (std::cmp::Reverse(scores[index]), findings[index].onset, findings[index].id.clone()));
    if let Some(&best) = causes.first() {
        for other in roots(findings).filter(|&other| other != best).collect::<Vec<_>>() {
            if findings[other].restates && findings[other].is_active() && !findings[other].rule.starts_with("clock-") {
                link(findings, other, best, "It only reports that something else is wrong.".to_owned());
            }
        }
        absorb_companions(findings, &causes, &below);
        causes.retain(|&index| findings[index].caused_by.is_empty());
        below = descendants(findings);
        scores = self::scores(findings, &below);
    }
    let first_onset = causes.first().and_then(|&best| findings[best].onset);
    let is_late = |finding: &Finding| {
        finding.onset.zip(first_onset).map(|(onset, first)| onset - first).filter(|delay| *delay > LONG_AFTER)
    };
    for index in 0..findings.len() {
        let follows_a_cause = causes.iter().any(|&cause| below[cause].binary_search(&index).is_ok());
        let finding = &findings[index];
        let delay = is_late(finding)
            .filter(|_| finding.is_in_play() && !follows_a_cause && !breaks_something(findings, index, &below));
        let role = match () {
            () if delay.is_some() => Role::Noise,
            () if causes.contains(&index) => Role::Cause,
            () if follows_a_cause
                && (finding.standing <= Standing::Brief
                    || below[index].iter().any(|&effect| findings[effect].is_active())) =>
            {
                Role::Consequence
            }
            () if finding.is_active()
                || (finding.is_in_play()
                    && (finding.rule.starts_with("clock-")
                        || finding.broken.is_some() && finding.standing == Standing::Brief)) =>
            {
                Role::Notice
            }
            () => Role::Noise,
        };
        let earliest = below[index].iter().filter_map(|&effect| findings[effect].first).min();
        let (effects, finding) = (below[index].len(), &mut findings[index]);
        finding.role = role;
        give_reasons(finding, effects, delay);
        let lag = finding.first.zip(earliest).map(|(own, earliest)| own - earliest);
        if let Some(lag) = lag.filter(|lag| role == Role::Cause && *lag > 5 * MINUTE) {
            let text = "This is what blocks them at the end, and something else may have started them.";
            finding.because(format!("Some of those were first seen up to {} before it. {text}", duration(lag)), None);
        }
    }
    sort(findings, &causes, &scores);
}

/// A symptom that breaks nothing of its own, only what a better cause explains too, is no separate cause.
fn absorb_companions(findings: &mut [Finding], causes: &[usize], below: &[Vec<usize>]) {
    for (rank, &index) in causes.iter().enumerate() {
        let damage: Vec<usize> = below[index].iter().copied().filter(|&effect| is_damage(&findings[effect])).collect();
        if findings[index].nature == Nature::Fault || is_damage(&findings[index]) || damage.is_empty() {
            continue;
        }
        let explains_all = |&&better: &&usize| damage.iter().all(|effect| below[better].binary_search(effect).is_ok());
        if let Some(&better) = causes[..rank].iter().find(explains_all) {
            link(findings, index, better, "This is inferred: it is one more sign of the same failure.".to_owned());
        }
    }
}

/// Where nothing tells what broke, a fault that still goes on is a cause by itself.
fn stands_alone(finding: &Finding, setting: &Setting) -> bool {
    finding.is_active()
        && finding.nature == Nature::Fault
        && !finding.rule.starts_with("clock-s")
        && (finding.is_about_order
            || (!setting.knows_state && setting.story.is_none_or(|story| story.waiting().is_none())))
}

/// It fills the logs, though it hardly happened.
fn is_mostly_echo(finding: &Finding) -> bool {
    finding.echoes >= 10 * finding.count.max(1)
}

fn give_reasons(finding: &mut Finding, effects: usize, delay: Option<i64>) {
    let last = finding.last.map_or(String::new(), |time| format!(" at {}", time.clock()));
    let lead = match (finding.role, finding.standing) {
        _ if finding.is_excused => None,
        (Role::Cause, standing) => {
            let still = match standing {
                Standing::Stopped => format!("It was last seen{last}, and nothing shows that it was mended."),
                _ => "It was unresolved when the bundle was collected.".to_owned(),
            };
            finding.because(format!("{still} Nothing else in the bundle explains it."), None);
            if effects > 0 {
                finding.because(
                    format!(
                        "{} from it.",
                        text::count(effects, "other finding") + if effects == 1 { " follows" } else { " follow" }
                    ),
                    None,
                );
            }
            None
        }
        (Role::Consequence, _) => {
            let links: Vec<Reason> = finding.caused_by.iter().map(|link| link.reason.clone()).collect();
            finding.why.splice(0..0, links);
            finding.why.dedup_by(|later, earlier| later.text == earlier.text);
            None
        }
        (Role::Notice, _) => Some("It is real, but nothing in the bundle broke because of it.".to_owned()),
        _ if delay.is_some() => delay
            .map(|delay| format!("It began {} after the failure, which an earlier finding explains.", duration(delay))),
        _ if finding.nature == Nature::Harmless
            && (is_mostly_echo(finding)
                || finding.standing == Standing::Brief && !finding.why.is_empty() && finding.echoes == 0) =>
        {
            None
        }
        (_, Standing::Cleared) if !finding.why.is_empty() => None,
        _ if finding.nature == Nature::Harmless => Some("Healthy clusters print this too.".to_owned()),
        (_, Standing::Brief) if finding.onset > finding.first.map(|first| first + 5 * MINUTE) => Some(
            "It comes and goes. In each program its latest run is no longer than in a healthy cluster, and nothing broke because of it."
                .to_owned(),
        ),
        (_, Standing::Brief) => {
            Some("It has lasted no longer than in a healthy cluster, and nothing broke because of it.".to_owned())
        }
        _ => Some(format!("It stopped{last}, and nothing that is still broken follows from it.")),
    };
    finding.why.splice(0..0, lead.map(|text| Reason { text, cite: None }));
    if finding.former_nodes > 0 && !finding.nodes.is_empty() {
        let nodes = text::count(finding.former_nodes, "more node");
        finding.because(format!("Its count includes lines from {nodes}, where it is no longer seen."), None);
    }
    if finding.role != Role::Consequence {
        finding.caused_by.clear();
    }
}

/// Causes by score, then consequences by their distance from the best cause, then the rest by how bad they look.
fn sort(findings: &mut Vec<Finding>, causes: &[usize], scores: &[i64]) {
    let distance = |index: usize| {
        causes
            .iter()
            .enumerate()
            .filter_map(|(rank, &cause)| Some((rank, graph::path(findings, index, cause)?.len())))
            .min()
    };
    let mut order: Vec<usize> = (0..findings.len())
        .filter(|&index| {
            !(findings[index].is_excused
                && findings[index].broken == Some(Broken::Progress)
                && findings[index].standing != Standing::Active)
        })
        .collect();
    order.sort_by_cached_key(|&index| {
        let finding = &findings[index];
        let looks_bad = match finding.role {
            Role::Noise => (
                !is_mostly_echo(finding),
                finding.nature == Nature::Harmless,
                std::cmp::Reverse((finding.count + finding.echoes) as i64),
            ),
            _ => (false, false, std::cmp::Reverse(scores[index])),
        };
        (finding.role, distance(index).filter(|_| finding.role <= Role::Consequence), looks_bad, finding.id.clone())
    });
    let mut position = vec![usize::MAX; findings.len()];
    order.iter().enumerate().for_each(|(new, &old)| position[old] = new);
    let roles: Vec<Role> = findings.iter().map(|finding| finding.role).collect();
    let mut unsorted: Vec<Option<Finding>> = findings.drain(..).map(Some).collect();
    let mut sorted: Vec<Finding> = order.iter().filter_map(|&index| unsorted[index].take()).collect();
    for finding in &mut sorted {
        finding.caused_by.retain(|link| position[link.cause] != usize::MAX && roles[link.cause] <= Role::Consequence);
        finding.caused_by.iter_mut().for_each(|link| link.cause = position[link.cause]);
    }
    *findings = sorted;
}

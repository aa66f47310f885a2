//! One run in brief.

use super::signature;
use crate::baseline::names::names;
use crate::bundle::Bundle;
use crate::bundle::lines::{LONGEST_SHOWN, read_cited};
use crate::diagnose::{Class, Confidence, Finding, Kind, Role, State, story};
use crate::store::Cite;
use crate::text;
use crate::time::Time;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub path: String,
    pub id: String,
    pub version: Option<String>,
    /// In RFC 3339.
    pub start: Option<String>,
    pub end: Option<String>,
    pub verdict: State,
    pub summary: String,
    /// That of its failure.
    pub signature: Option<String>,
    pub failure: Option<Failure>,
    /// The lines that hold the text which was searched for.
    pub matches: Option<u64>,
    pub first_match: Option<Quoted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub signature: String,
    pub title: String,
    /// If not, the signature and the title say where the run stopped.
    pub is_cause_found: bool,
    pub bug: Option<String>,
    pub evidence: Option<Quoted>,
    /// The run's other causes, which have no path to this one.
    pub others: Vec<Sign>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    pub signature: String,
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quoted {
    pub path: String,
    pub line: u32,
    pub text: String,
}

const MOST_OTHERS: usize = 5;
pub(super) const NO_CAUSE: &str = "No cause found";

impl Run {
    /// Fails, with a message for the user, if the run cannot be judged beside others. It holds no secrets.
    pub fn of(path: &str, bundle: &Bundle) -> Result<Run, String> {
        let (verdict, span, failure) = (&bundle.diagnosis.verdict, bundle.cluster.span, Failure::of(bundle));
        if let Some(separate) = &bundle.separate {
            return Err(bundle.gate.clean(&separate.words()).to_string());
        }
        let cut = bundle.diagnosis.gaps.iter().find(|gap| gap.is_cut_off);
        if let Some(gap) = cut.filter(|_| failure.as_ref().is_none_or(|own| !own.is_cause_found)) {
            return Err(bundle
                .gate
                .clean(&format!("{} The part that was read shows no cause.", gap.message))
                .to_string());
        }
        let run = Run {
            path: path.to_owned(),
            id: bundle.id(),
            version: bundle.cluster.version().map(text::one_line),
            start: span.map(|span| span.from.rfc3339()),
            end: span.map(|span| span.to.rfc3339()),
            verdict: verdict.state,
            summary: verdict.summary.clone(),
            signature: failure.as_ref().map(|own| own.signature.clone()),
            failure,
            matches: None,
            first_match: None,
        };
        bundle.gate.pass(&run).ok_or_else(|| "Its result could not be written.".to_owned())
    }

    /// When it was collected.
    pub fn time(&self) -> Option<Time> {
        Time::parse(self.end.as_ref()?)
    }
}

impl Failure {
    /// Nothing for a run that is healthy, or that shows neither a failure nor a step at which it stopped.
    pub fn of(bundle: &Bundle) -> Option<Failure> {
        let names = names(&bundle.cluster);
        let sign = |rule: &str, title: &str| signature::of(rule, &bundle.gate.clean(title), &names);
        // A guest's cause may lie in its management cluster.
        let all = bundle
            .chosen()
            .into_iter()
            .flat_map(|own| own.diagnosis.findings.iter().map(move |finding| (own, finding)));
        let mut causes = all.filter(|(_, finding)| finding.role == Role::Cause);
        let stop = stopped_at(bundle);
        let Some((own, cause)) = causes.next() else {
            let stop = stop.filter(|_| bundle.diagnosis.verdict.state != State::Healthy)?;
            let (signature, title) = (sign("no-cause", &stop), format!("{NO_CAUSE}: {stop}"));
            return Some(Failure {
                signature,
                title,
                is_cause_found: false,
                bug: None,
                evidence: None,
                others: Vec::new(),
            });
        };
        let is_cause_found = cause.is_fault() || own.diagnosis.verdict.confidence != Some(Confidence::Possible);
        // Which call failed last, or which wait timed out, differs between runs that are stuck in the same way.
        let says_more = cause.kind != Kind::Stalled && cause.class < Class::Connection;
        let (signature, title) = match stop {
            _ if is_cause_found => (sign(&cause.rule, &cause.whole_title), cause.title.clone()),
            Some(stop) if says_more => (
                sign("no-cause", &format!("{stop} {}", cause.whole_title)),
                format!("{NO_CAUSE}: {stop}; {}", cause.title),
            ),
            Some(stop) => (sign("no-cause", &stop), format!("{NO_CAUSE}: {stop}")),
            None => (sign("no-cause", &cause.whole_title), format!("{NO_CAUSE}: {}", cause.title)),
        };
        let other = |(_, cause): (_, &Finding)| Sign {
            signature: sign(&cause.rule, &cause.whole_title),
            title: cause.title.clone(),
        };
        Some(Failure {
            signature,
            title,
            is_cause_found,
            bug: known_bug(own, cause),
            evidence: cause.evidence.first().and_then(|&cite| Quoted::at(own, cite)),
            others: causes.take(MOST_OTHERS).map(other).collect(),
        })
    }
}

/// The step that an install or an upgrade has not passed.
fn stopped_at(bundle: &Bundle) -> Option<String> {
    let story = bundle.diagnosis.story.as_ref()?;
    Some(match (story.awaited, story.waiting()?) {
        (Some(milestone), _) => format!("the bootstrap waits for {}", story::awaited(milestone)),
        (None, step) => format!("the {} waits on {}", if story.is_upgrade { "upgrade" } else { "install" }, step.name),
    })
}

/// A team's rule may know the cause itself, another finding on its lines, or something that follows from it.
fn known_bug(bundle: &Bundle, cause: &Finding) -> Option<String> {
    let findings = &bundle.diagnosis.findings;
    let follows = |finding: &Finding| {
        let causes = std::iter::successors(Some(finding), |own| findings.get(*own.caused_by.first()?));
        causes.take(findings.len()).any(|own| own.id == cause.id)
    };
    let shares_a_line = |finding: &Finding| cause.evidence.iter().any(|cite| finding.episode.has_line(*cite));
    let known = findings.iter().filter(|finding| finding.bug.is_some() && !finding.is_set_aside);
    known.into_iter().find(|finding| follows(finding) || shares_a_line(finding))?.bug.clone()
}

impl Quoted {
    pub fn at(bundle: &Bundle, cite: Cite) -> Option<Quoted> {
        let file = bundle.store.file(cite.file);
        let line = read_cited(bundle, cite, cite.line..cite.line.saturating_add(1), LONGEST_SHOWN).pop()?;
        Some(Quoted { path: file.path.clone(), line: cite.line, text: text::shorten(line.text.trim(), 1500) })
    }
}

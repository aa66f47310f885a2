//! The diagnosis without what the user set aside, and without what the passing run has too.

use super::likeness::{Neutraliser, Twins, is_far_more, stretch};
use super::profile::{Profile, Seen, names};
use crate::diagnose::{self, Case, Diagnosis, Finding, Role, Standing, State};
use crate::query::Choices;
use crate::store::FileFindings;
use crate::text::count;

const SET_ASIDE: &str = "You set this aside as known or wrong.";
const SHARED: &str = "The passing run has this too";

pub fn diagnose(case: &Case, scanned: &FileFindings, choices: &Choices) -> Diagnosis {
    let baseline = choices.baseline.as_deref();
    let neutraliser = baseline.map(|baseline| Neutraliser::new(&names(case.cluster), &baseline.names));
    let twins =
        baseline.zip(neutraliser.as_ref()).map(|(run, neutraliser)| (run, Twins::new(&run.findings, neutraliser)));
    let weigh = |finding: &Finding| {
        let (baseline, twins) = twins.as_ref()?;
        let finding = Seen::of(finding);
        Some(weigh(&finding, twins.of(&finding), baseline, stretch(case.cluster.span, baseline.span)))
    };
    let excuse = |finding: &Finding| match choices.set_aside.contains(&finding.id) {
        true => Some(SET_ASIDE.to_owned()),
        false => weigh(finding)?.ok(),
    };
    let mut diagnosis = diagnose::diagnose(case, scanned, &excuse);
    for finding in diagnosis.findings.iter_mut().filter(|finding| finding.role != Role::Noise) {
        if let Some(Err(difference)) = weigh(finding) {
            finding.because(difference, None);
        }
    }
    qualify_verdict(&mut diagnosis);
    diagnosis
}

/// Why the baseline makes noise of a finding, or else why it does not.
fn weigh(finding: &Seen, twin: Option<&Seen>, baseline: &Profile, stretch: f64) -> Result<String, String> {
    let twin = twin.ok_or("The passing run does not have this.")?;
    let times = count(twin.count, "time");
    if baseline.state == State::Failing && twin.role <= Role::Consequence {
        Err("The baseline has this too, but it failed as well.".to_owned())
    } else if twin.standing > finding.standing {
        Err(format!("In the passing run this happened {times}, and did not last."))
    } else if is_far_more(finding.count, twin.count, stretch) {
        Err(format!("In the passing run this happened only {times}."))
    } else {
        Ok(format!("{SHARED} ({times})."))
    }
}

/// Leaving a broken thing out of the ranking does not mend it, so the verdict must not then call the cluster well.
fn qualify_verdict(Diagnosis { verdict, findings, .. }: &mut Diagnosis) {
    let excused = |lead: &'static str| {
        findings.iter().filter(move |finding| finding.why.first().is_some_and(|reason| reason.text.starts_with(lead)))
    };
    let is_broken = |finding: &Finding| finding.standing == Standing::Active && finding.broken.is_some();
    let (own, shared) = (excused(SET_ASIDE).count(), excused(SHARED).filter(|finding| is_broken(finding)).count());
    let has_cause = findings.first().is_some_and(|finding| finding.role == Role::Cause);
    if !has_cause && (shared > 0 || excused(SET_ASIDE).any(|finding| finding.standing == Standing::Active)) {
        (verdict.state, verdict.label) = (State::Unknown, "No other cause".to_owned());
        verdict.summary = "Nothing else looks like a cause, but what was left out is still going on.".to_owned();
        verdict.detail.clear();
    }
    let parts = [(own, "that you set aside"), (shared, "about things that are broken in the passing run too")];
    for (number, which) in parts.into_iter().filter(|(number, _)| *number > 0) {
        verdict.detail = format!("{} The ranking leaves out {} {which}.", verdict.detail, count(number, "finding"));
    }
    verdict.detail = verdict.detail.trim_start().to_owned();
}

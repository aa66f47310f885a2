//! Operators whose state is known only from the installer's closing report.

use super::operators;
use crate::diagnose::Input;
use crate::diagnose::caps::Caps;
use crate::diagnose::logs::Output;
use crate::diagnose::problem::{Origin, Problem};
use crate::rules::fact::{Fact, Milestone};
use crate::store::Cite;
use crate::text;
use crate::time::Time;
use std::collections::BTreeMap;

/// What one line says of an operator.
struct Report {
    is_degraded: bool,
    is_unavailable: bool,
    words: Output,
}

pub fn problems(input: &Input, caps: &mut Caps) -> Vec<Problem> {
    if !input.cluster.objects.of_kind("ClusterOperator").is_empty() {
        return Vec::new();
    }
    let reports = from_installer(input, caps);
    caps.keep(reports, 100, "operators that are reported")
        .filter_map(|(name, reports)| operator(input, &name, reports))
        .collect()
}

/// When it gives up, the installer prints each condition, and a line more for each line of its message.
fn from_installer(input: &Input, caps: &mut Caps) -> BTreeMap<String, Vec<Report>> {
    let hits = &input.cluster.hits;
    let installed = hits.facts(Fact::Milestone(Milestone::Installed)).filter_map(|series| series.last()).max();
    let mut reports: BTreeMap<String, Vec<Report>> = BTreeMap::new();
    for (fact, is_degraded) in [(Fact::OperatorDegraded, true), (Fact::OperatorUnavailable, false)] {
        for series in caps.keep(
            hits.facts(fact).filter(|series| !series.is_overflow),
            100,
            "conditions that the installer reports",
        ) {
            let Some(mark) = series.marks.last().filter(|mark| installed.is_none() || mark.time > installed) else {
                continue;
            };
            let words = condition_at(input, series.file.cite(mark.line), mark.time);
            let report = Report { is_degraded, is_unavailable: !is_degraded, words };
            reports.entry(series.subject.text("operator").to_owned()).or_default().push(report);
        }
    }
    reports
}

fn condition_at(input: &Input, cite: Cite, time: Option<Time>) -> Output {
    let (mut lines, mut is_over) = (Vec::new(), false);
    input.store.each_record(input.store.file(cite.file), cite.line..cite.line.saturating_add(30), |_, _, record| {
        let said = crate::log::gist::unescape(&text::decode(record.message));
        let said = said.trim().trim_start_matches("ERROR ").trim_start_matches("INFO ").trim_matches('"');
        let names_condition = said.split_once(": ").is_some_and(|(kind, _)| {
            !kind.contains(' ') && (kind.ends_with("Degraded") || kind.ends_with("Available"))
        });
        is_over |= !lines.is_empty() && !names_condition;
        if !is_over {
            let message = said.split_once(" with ").and_then(|(_, rest)| rest.split_once(": "));
            lines.push(message.filter(|_| lines.is_empty()).map_or(said, |(_, message)| message).to_owned());
        }
    });
    let end = cite.line.saturating_add(lines.len().max(1) as u32);
    Output { lines: cite.line..end, ..Output::condition(cite, &lines.join("\n"), None, time) }
}

fn operator(input: &Input, name: &str, reports: Vec<Report>) -> Option<Problem> {
    let any = |is_set: fn(&Report) -> bool| reports.iter().any(is_set);
    let mut problem =
        operators::unhealthy(input, name, any(|report| report.is_degraded), any(|report| report.is_unavailable))?;
    for Report { words, .. } in reports {
        problem.saw(words.time, words.cite(words.lines.start), None);
        problem.outputs.push(words);
    }
    // The time is when the state was printed, and says nothing of when it began.
    problem.episode.onset = None;
    problem.origins.push(Origin { program: format!("Operator {name}"), ..Origin::default() });
    Some(problem)
}

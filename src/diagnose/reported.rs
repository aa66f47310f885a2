//! Operators and nodes whose state is known only from text: the tables of `oc get`, and the installer's closing report.

use super::Case;
use super::caps::Caps;
use super::finding::{Broken, Finding, Origin, Words};
use super::unhealthy::{node_title, operator_finding};
use crate::object::table::{TableKind, TableRow};
use crate::rules::fact::{Fact, Milestone};
use crate::store::Cite;
use crate::text;
use crate::time::Time;
use std::collections::BTreeMap;

/// What one line says of an operator.
struct Report {
    is_degraded: bool,
    is_unavailable: bool,
    words: Words,
}

pub fn findings(case: &Case, caps: &mut Caps) -> Vec<Finding> {
    let has = |kind| case.cluster.objects.of_kind(kind).next().is_some();
    let mut findings = Vec::from_iter(nodes(case).filter(|_| !has("Node")));
    if !has("ClusterOperator") {
        let mut reports = from_installer(case, caps);
        reports.extend(from_tables(case));
        findings.extend(
            caps.keep(reports, 100, "operators that are reported")
                .filter_map(|(name, reports)| operator(case, &name, reports)),
        );
    }
    findings
}

/// The last row about each name, as a later table in one file is the more recent.
pub fn rows<'a>(case: &Case<'a>, kind: TableKind) -> BTreeMap<&'a str, (Cite, &'a TableRow)> {
    let rows = case.cluster.tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table.file, row)));
    let cited = |(file, row): (_, &'a TableRow)| (row.cell("NAME"), (Cite { file, line: row.line }, row));
    rows.filter(|(_, row)| row.kind == kind).map(cited).collect()
}

fn nodes(case: &Case) -> Option<Finding> {
    let mut finding = Finding::new(case.check("node-not-ready")?, "listed", "");
    for (name, (cite, row)) in rows(case, TableKind::Nodes) {
        if row.cell("STATUS").contains("NotReady") {
            let node = case.cluster.nodes.find(name);
            finding.saw(None, cite, node);
            finding.origins.push(Origin { node, program: format!("Node/{name}"), ..Origin::default() });
        }
    }
    finding.title = node_title(case, &finding, "is not ready");
    finding.broken = Some(Broken::Node);
    (finding.count > 0).then_some(finding)
}

fn from_tables(case: &Case) -> impl Iterator<Item = (String, Vec<Report>)> {
    rows(case, TableKind::Operators).into_iter().map(|(name, (cite, row))| {
        let report = Report {
            is_degraded: row.cell("DEGRADED") == "True" || row.cell("FAILING") == "True",
            is_unavailable: row.cell("AVAILABLE") == "False",
            words: Words::condition(cite, row.cell("MESSAGE"), None, None),
        };
        (name.to_owned(), vec![report])
    })
}

/// When it gives up, the installer prints each condition, and a line more for each line of its message.
fn from_installer(case: &Case, caps: &mut Caps) -> BTreeMap<String, Vec<Report>> {
    let hits = &case.cluster.hits;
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
            let words = condition_at(case, Cite { file: series.file, line: mark.line }, mark.time);
            let report = Report { is_degraded, is_unavailable: !is_degraded, words };
            reports.entry(series.subject.text("operator").to_owned()).or_default().push(report);
        }
    }
    reports
}

fn condition_at(case: &Case, cite: Cite, time: Option<Time>) -> Words {
    let (mut lines, mut is_over) = (Vec::new(), false);
    case.store.each_record(case.store.file(cite.file), cite.line..cite.line.saturating_add(30), |_, _, record| {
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
    Words { lines: cite.line..end, ..Words::condition(cite, &lines.join("\n"), None, time) }
}

fn operator(case: &Case, name: &str, reports: Vec<Report>) -> Option<Finding> {
    let any = |is_set: fn(&Report) -> bool| reports.iter().any(is_set);
    let mut finding =
        operator_finding(case, name, any(|report| report.is_degraded), any(|report| report.is_unavailable))?;
    for Report { words, .. } in reports {
        finding.saw(words.time, Cite { file: words.file, line: words.lines.start }, None);
        finding.words.push(words);
    }
    // The time is when the state was printed, and says nothing of when it began.
    finding.onset = None;
    finding.origins.push(Origin { program: format!("ClusterOperator/{name}"), ..Origin::default() });
    Some(finding)
}

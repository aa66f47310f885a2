//! One finding in full: its reasons, its evidence in context, and what to do next.

use super::files::{Line, read_cited};
use super::overview::FindingRow;
use super::report::folded_length;
use super::{Bundle, Query, Spot};
use crate::diagnose::{Hop, Status};
use crate::scan::Content;
use crate::store::Cite;
use crate::time::Time;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetFinding {
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingDetail {
    pub row: FindingRow,
    pub rule: String,
    pub status: Status,
    pub onset: Option<Time>,
    pub echoes: u64,
    pub period: Option<i64>,
    pub means: String,
    pub why: Vec<(String, Option<Spot>)>,
    pub open_question: Option<String>,
    /// The id and title of each direct cause.
    pub caused_by: Vec<(String, String)>,
    pub path: Vec<HopView>,
    /// The headings come first.
    pub table: Vec<Vec<String>>,
    pub addresses: Vec<String>,
    pub evidence: Vec<Excerpt>,
    pub next: Vec<String>,
    pub source: String,
    pub bug: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HopView {
    /// Empty for the first.
    pub relation: String,
    pub entity: String,
    /// Its cluster, if that is not the finding's.
    pub cluster: Option<String>,
    pub object: Option<crate::object::Name>,
    /// An inferred hop has none.
    pub spot: Option<Spot>,
    /// The id and the title of what is wrong here.
    pub finding: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub spot: Spot,
    /// "master-2 › keepalived".
    pub heading: String,
    pub marked: Range<u32>,
    pub lines: Vec<Line>,
}

impl Query for GetFinding {
    type Reply = Option<FindingDetail>;

    fn answer(&self, bundle: &Bundle) -> Option<FindingDetail> {
        let findings = &bundle.diagnosis.findings;
        let finding = findings.iter().find(|finding| finding.id == self.id)?;
        let rule = bundle.rules.rule(&finding.rule)?;
        let mut addresses: Vec<String> = finding.blames.iter().map(|(address, _)| address.clone()).collect();
        addresses.dedup();
        Some(FindingDetail {
            row: FindingRow::of(bundle, finding, 0),
            rule: rule.id.clone(),
            status: finding.episode.status,
            onset: finding.episode.onset,
            echoes: finding.episode.echoes,
            period: finding.episode.period,
            means: rule.means.clone(),
            why: finding
                .why
                .iter()
                .map(|reason| (reason.text.clone(), reason.cite.map(|cite| bundle.spot(cite))))
                .collect(),
            open_question: finding.open_question.clone(),
            caused_by: finding
                .caused_by
                .iter()
                .map(|&cause| (findings[cause].id.clone(), findings[cause].title.clone()))
                .chain(finding.cause_elsewhere.clone())
                .collect(),
            path: finding.path.iter().map(|hop| HopView::of(bundle, hop)).collect(),
            table: finding.table.clone(),
            addresses: addresses.into_iter().take(3).collect(),
            evidence: finding.evidence.iter().map(|&cite| Excerpt::at(bundle, cite)).collect(),
            next: finding.next.clone(),
            source: rule.source.clone(),
            bug: rule.bug.clone(),
        })
    }
}

impl HopView {
    pub(super) fn of(bundle: &Bundle, hop: &Hop) -> HopView {
        let Hop { relation, object, cite, finding, elsewhere, .. } = hop.clone();
        let relation = relation.map_or("", |relation| relation.name()).to_owned();
        HopView {
            relation,
            entity: crate::text::one_line(&hop.label()),
            cluster: elsewhere.as_ref().map(|own| own.cluster.clone()),
            object,
            spot: cite.map(|cite| bundle.spot(cite)).or(elsewhere.and_then(|own| own.spot)),
            finding,
        }
    }
}

/// A path as indented lines of text, without its first hop if that is all.
pub fn path_lines(path: &[Hop]) -> Vec<String> {
    let line = |(depth, hop): (usize, &Hop)| {
        let relation = hop
            .relation
            .map(|relation| format!("└ {}{} ", relation.name(), if hop.is_inferred() { " (inferred)" } else { "" }));
        let problem = hop.finding.as_ref().map(|(_, title)| match title.strip_prefix(&hop.label()) {
            Some(rest) if rest.starts_with(' ') => rest.to_owned(),
            _ => format!(": {title}"),
        });
        format!("{}{}{}{}", "  ".repeat(depth), relation.unwrap_or_default(), hop.label(), problem.unwrap_or_default())
    };
    path.iter().enumerate().filter(|_| path.len() > 1).map(line).collect()
}

/// A table as lines of text, with its columns aligned.
pub fn table_lines(table: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        table.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        row.iter()
            .enumerate()
            .map(|(at, cell)| format!("{cell:0$}  ", width(at)))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    table.iter().map(line).collect()
}

impl Excerpt {
    pub fn at(bundle: &Bundle, cite: Cite) -> Excerpt {
        let (file, source) = (bundle.store.file(cite.file), bundle.cluster.source(cite.file));
        let marked = cite.line..cite.line.saturating_add(folded_length(bundle, cite).min(12));
        let lines = read_cited(bundle, cite, cite.line.saturating_sub(2).max(1)..marked.end.saturating_add(1), 1500);
        let own = lines.iter().find(|line| line.number == cite.line);
        let node =
            own.map(|line| line.node.clone()).filter(|node| !node.is_empty()).unwrap_or(bundle.label(source.node));
        let name = match own.map(|line| line.program.as_str()) {
            Some(program) if file.content == Content::Log => {
                program.to_owned() + if source.is_previous { " (previous)" } else { "" }
            }
            _ => crate::text::shorten(&crate::text::one_line(file.name()), 48),
        };
        Excerpt {
            spot: bundle.spot(cite),
            heading: if node.is_empty() { name } else { format!("{node} › {name}") },
            marked,
            lines,
        }
    }
}

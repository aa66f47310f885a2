//! Text that is meant to leave the tool: the report, and the draft of a rule.

mod conclusion;
mod draft;
mod names;
mod upgrade;

pub use draft::{Draft, DraftRule};

use super::clusters::{self, marked};
use super::files::{LONGEST_READ, read_cited};
use super::finding::{path_lines, table_lines};
use super::overview::BundleInfo;
use super::report::folded_length;
use super::{Bundle, Query, Spot, changes};
use crate::cluster::Span;
use crate::diagnose::Finding;
use crate::gate::Clean;
use crate::share::conclusion::{Cause, Conclusion};
use crate::share::link::Link;
use crate::share::markdown;
use crate::share::redact::Redactor;
use crate::share::report::{Entry, Onset, Quote, Report};
use crate::store::Cite;
use crate::text::{self, count};
use crate::triage::{Failure, Quoted, Run};
use serde::{Deserialize, Serialize};

/// The report as Markdown.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GetReport {
    /// Lines that the user picked, each with a note.
    pub pins: Vec<(Spot, String)>,
    pub conclusion: Conclusion,
    /// Replace names and addresses. Links would give them away, so there are none.
    pub uses_stand_ins: bool,
    /// The link that opens the bundle, from which those to its findings and lines are made.
    pub link: Option<String>,
}

impl Query for GetReport {
    type Reply = String;

    fn answer(&self, bundle: &Bundle) -> String {
        markdown::write(&self.report(bundle))
    }
}

const LONGEST_QUOTE: usize = 700;
const MOST_QUOTES: usize = 4;

impl GetReport {
    pub fn redactor<'a>(&self, bundle: &'a Bundle) -> Redactor<'a> {
        Redactor::new(&bundle.gate, self.uses_stand_ins.then(|| names::stand_ins(bundle)))
    }

    /// The bundle as one of many runs, with the same stand-ins as in its report.
    pub fn run(&self, path: &str, bundle: &Bundle) -> Result<Run, String> {
        let mut redactor = self.redactor(bundle);
        bundle.clusters().into_iter().for_each(|own| learn_findings(own, &mut redactor));
        let mut clean = |text: &mut String| *text = redactor.clean(text).to_string();
        let mut run = Run::of(path, bundle).map_err(|mut message| {
            clean(&mut message);
            message
        })?;
        clean(&mut run.summary);
        if let Some(Failure { title, bug, evidence, others, .. }) = &mut run.failure {
            let quoted = evidence.iter_mut().flat_map(|Quoted { path, text, .. }| [path, text]);
            quoted.chain([title]).chain(others.iter_mut().map(|other| &mut other.title)).for_each(clean);
            bug.take_if(|_| self.uses_stand_ins);
        }
        Ok(run)
    }

    pub fn report(&self, bundle: &Bundle) -> Report {
        let mut writer = Writer { redactor: self.redactor(bundle), link: self.link.as_deref() };
        let pinned = |spot: &Spot| bundle.find(&spot.path).map(|(own, file)| (own, file.cite(spot.line)));
        bundle.clusters().into_iter().for_each(|own| learn_findings(own, &mut writer.redactor));
        let blamed = self
            .conclusion
            .cause
            .iter()
            .filter_map(|cause| if let Cause::Line(spot) = cause { Some(spot) } else { None });
        (self.pins.iter().map(|(spot, _)| spot).chain(blamed))
            .filter_map(pinned)
            .for_each(|(own, cite)| learn(own, cite, &mut writer.redactor));

        let verdict = &bundle.diagnosis.verdict;
        let mut report = Report {
            conclusion: conclusion::write(bundle, self, &mut writer),
            label: writer.clean(&verdict.label),
            state: verdict.state.name(),
            summary: writer.clean(&marked(bundle, &text::sentence(&verdict.summary))),
            detail: writer.clean(&verdict.detail),
            about: writer.clean(&about(bundle)),
            link: writer.link(|link| link.concluding(&self.conclusion)),
            upgrade: upgrade::lines(bundle, &mut writer),
            ..Report::default()
        };
        for (own, finding, depth) in clusters::findings(bundle) {
            report.findings.push(writer.entry(own, finding, depth));
        }
        for (spot, note) in &self.pins {
            report.pins.push((writer.quote_spot(bundle, spot), writer.clean(note)));
        }
        for lead in &bundle.diagnosis.leads {
            report
                .leads
                .push((writer.clean(&lead.title), lead.evidence.first().map(|&cite| writer.quote(bundle, cite))));
        }
        for (bundle, onset) in changes::onsets(bundle) {
            let lines = onset.changes.iter().map(|own| (changes::line(bundle, onset, own), Some(own.change.cite)));
            let lines = lines.chain(changes::left_out(onset).map(|rest| (rest, None)));
            let changes =
                lines.map(|(line, cite)| (writer.clean(&line), cite.map(|cite| writer.quote(bundle, cite)))).collect();
            report.onsets.push(Onset { title: writer.clean(&marked(bundle, &onset.title(&bundle.cluster))), changes });
        }
        for gap in clusters::gaps(bundle) {
            report.gaps.push((writer.clean(&gap.message), gap.command.as_ref().map(|command| writer.clean(command))));
        }
        report.footnote = self.footnote(bundle, report.link.is_some());
        report
    }

    fn footnote(&self, bundle: &Bundle, has_link: bool) -> String {
        let secrets =
            if bundle.gate.keeps_secrets() { "Secrets were NOT removed." } else { "Recognised secrets were removed." };
        let names = match self.uses_stand_ins {
            true => " Names and addresses are stand-ins.",
            false if self.link.is_some() && !has_link => " Links were left out, because they hold a credential.",
            false => "",
        };
        let zone = bundle.cluster.shown_in.name();
        format!("Written by gatherscope {}. Times are {zone}. {secrets}{names}", env!("CARGO_PKG_VERSION"))
    }
}

fn about(bundle: &Bundle) -> String {
    let info = BundleInfo::of(bundle);
    let mut facts = vec![format!("{} {}", info.kind.name(), info.version.unwrap_or_default()).trim().to_owned()];
    facts.extend([count(bundle.cluster.nodes.all.len(), "node"), count(info.files, "file")]);
    let zone = bundle.cluster.shown_in;
    facts.extend(info.span.map(|span| format!("{} to {}", zone.dated(span.from), zone.dated(span.to))));
    facts.push(format!("fingerprint {}", info.id));
    facts.extend(bundle.choices.baseline.as_ref().map(|baseline| format!("compared with {}", baseline.id)));
    let others = clusters::verdicts(bundle).map(|verdicts| format!(". {verdicts}"));
    marked(bundle, &facts.join(", ")) + &others.unwrap_or_default()
}

/// How often, when and where a finding was seen.
pub fn facts(bundle: &Bundle, finding: &Finding) -> String {
    let mut facts = vec![format!("{}×", text::thousands(finding.episode.count))];
    facts.extend(
        finding.episode.first.zip(finding.episode.last).map(|(from, to)| bundle.cluster.during(Span { from, to })),
    );
    facts.extend(
        (!finding.episode.nodes.is_empty()).then(|| text::list(&bundle.cluster.nodes.labels(&finding.episode.nodes))),
    );
    facts.join(", ")
}

/// Titles and reasons quote pieces of lines, which may have lost what marks a word as a name.
fn learn_findings(bundle: &Bundle, redactor: &mut Redactor) {
    let cites = bundle.diagnosis.findings.iter().flat_map(|finding| {
        finding.evidence.iter().copied().chain(finding.why.iter().filter_map(|reason| reason.cite))
    });
    let changed = bundle.diagnosis.onsets.iter().flat_map(|onset| &onset.changes).map(|own| own.change.cite);
    for cite in cites.chain(changed).collect::<std::collections::BTreeSet<_>>() {
        learn(bundle, cite, redactor);
    }
}

/// Shows the redactor a line among its neighbours.
fn learn(bundle: &Bundle, cite: Cite, redactor: &mut Redactor) {
    let end = cite.line.saturating_add(folded_length(bundle, cite) + 1);
    redactor.learn(&read(bundle, cite, cite.line.saturating_sub(2)..end).join("\n"));
}

fn read(bundle: &Bundle, cite: Cite, numbers: std::ops::Range<u32>) -> Vec<String> {
    let lines = read_cited(bundle, cite, numbers, LONGEST_READ);
    lines.iter().map(|line| line.text.to_string()).collect()
}

struct Writer<'a> {
    redactor: Redactor<'a>,
    link: Option<&'a str>,
}

impl Writer<'_> {
    fn clean(&mut self, text: &str) -> Clean {
        self.redactor.clean(text)
    }

    fn link(&self, to: impl Fn(&Link) -> Link) -> Option<Clean> {
        let (page, fragment) = self.link?.split_once('#')?;
        self.redactor.link(&format!("{page}{}", to(&Link::parse(fragment))))
    }

    fn entry(&mut self, bundle: &Bundle, finding: &Finding, depth: usize) -> Entry {
        let question = finding.open_question.iter().map(|question| format!("Open question: {question}"));
        let why = finding.why.iter().map(|reason| reason.text.clone()).chain(question);
        let bug = finding.bug.as_deref();
        Entry {
            id: self.clean(&finding.id),
            role: finding.role,
            depth,
            title: self.clean(&marked(bundle, &finding.title)),
            facts: self.clean(&facts(bundle, finding)),
            path: [path_lines(&finding.path), table_lines(&finding.table)]
                .concat()
                .iter()
                .map(|line| self.clean(line))
                .collect(),
            why: why.map(|reason| self.clean(&reason)).collect(),
            evidence: finding.evidence.iter().take(MOST_QUOTES).map(|&cite| self.quote(bundle, cite)).collect(),
            next: finding.next.iter().map(|step| self.clean(step)).collect(),
            link: self.link(|link| link.to_finding(&finding.id)),
            bug: bug
                .filter(|url| url.starts_with("https://") || url.starts_with("http://"))
                .and_then(|url| self.redactor.link(url)),
        }
    }

    fn quote_spot(&mut self, bundle: &Bundle, spot: &Spot) -> Quote {
        match bundle.find(&spot.path) {
            Some((own, file)) => self.quote(own, file.cite(spot.line)),
            None => Quote {
                place: self.clean(&format!("{}:{}", spot.path, spot.line)),
                text: self.clean("This file is not in the bundle."),
                link: None,
            },
        }
    }

    fn quote(&mut self, bundle: &Bundle, cite: Cite) -> Quote {
        let Spot { path, line } = bundle.spot(cite);
        let lines = read(bundle, cite, line..line.saturating_add(folded_length(bundle, cite)));
        let whole = lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n");
        Quote {
            place: self.clean(&format!("{path}:{line}")),
            text: self.clean(&whole).edited(|clean| text::shorten_middle(clean, LONGEST_QUOTE)),
            link: self.link(|link| link.to_line(&path, line)),
        }
    }
}

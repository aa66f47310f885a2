//! `gatherscope analyze`.

use super::{Outcome, Output, compare, load};
use crate::cluster::job::{Job, Lane, Outcome as Ending};
use crate::cluster::upgrade::Upgrade;
use crate::diagnose::story::Progress;
use crate::diagnose::{Finding, Role, State};
use crate::query::clusters::{self, marked};
use crate::query::compare::{Comparison, GetComparison};
use crate::query::export::facts;
use crate::query::finding::{path_lines, table_lines};
use crate::query::overview::{GetOverview, Overview};
use crate::query::report::{Analysis, Evidence, stored_spot};
use crate::query::{Bundle, Query, changes};
use crate::text::{self, count};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Archives, folders or log files, read together as one bundle
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// List all noise, and the reasons and evidence of every finding
    #[arg(long)]
    all: bool,
    /// Exit with status 1 on this
    #[arg(long, value_name = "WHAT")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    options: load::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    /// Any finding is a cause
    Cause,
    /// The verdict is failing: the install or upgrade is stuck, or the control plane is down
    Failing,
}

impl FailOn {
    pub fn is_met(self, bundle: &Bundle) -> bool {
        match self {
            FailOn::Cause => clusters::findings(bundle).iter().any(|(_, finding, _)| finding.role == Role::Cause),
            FailOn::Failing => bundle.diagnosis.verdict.state == State::Failing,
        }
    }
}

#[derive(serde::Serialize)]
struct Document {
    #[serde(flatten)]
    analysis: Analysis,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Outcome {
    let bundle = load::one_cluster(arguments.options.load(&arguments.paths, out)?)?;
    let comparison = arguments.options.complete(&GetComparison, &bundle);
    if arguments.json {
        out.json(&Document { analysis: Analysis::of(&bundle), comparison });
    } else {
        let differences = comparison.iter().flat_map(|comparison| compare::describe(comparison, arguments.all));
        describe(&bundle, arguments.all).into_iter().chain(differences).for_each(|line| out.line(&line));
    }
    let has_failed = arguments.fail_on.is_some_and(|what| what.is_met(&bundle));
    // Freeing a large bundle piece by piece would only delay the exit.
    std::mem::forget(bundle);
    Ok(ExitCode::from(u8::from(has_failed)))
}

const NOISE_SHOWN: usize = 5;
const ATTEMPTS_SHOWN: usize = 6;

fn describe(bundle: &Bundle, shows_all: bool) -> Vec<String> {
    let Overview { bundle: info, verdict, story, install, nodes, leads, questions, .. } = GetOverview.answer(bundle);
    let mut about = vec![format!("{} {}", info.kind.name(), info.version.unwrap_or_default()).trim().to_owned()];
    about.extend([
        count(nodes.len(), "node"),
        count(info.containers, "container"),
        count(info.files, "file"),
        count(info.log_lines, "log line"),
    ]);
    about.extend(info.span.map(|span| {
        format!("{} {} to {} {} UTC", span.from.date(), span.from.clock(), span.to.date(), span.to.clock())
    }));
    let mut lines = vec![
        marked(bundle, &about.join(", ")),
        String::new(),
        format!("{}: {}", verdict.state.name().to_uppercase(), marked(bundle, &verdict.summary)),
        verdict.detail,
    ];
    lines.extend(clusters::verdicts(bundle).map(|all| format!("{all}. --cluster NAME looks at one.")));
    if let Some(upgrade) = Upgrade::of(&bundle.cluster, &|cite| stored_spot(bundle.spot(cite))) {
        lines.extend(describe_upgrade(&upgrade, shows_all));
    } else if let Some(story) = story {
        lines.extend([String::new(), story.title]);
        for step in
            story.steps.iter().filter(|step| story.is_bootstrap || step.progress == Progress::Waiting || shows_all)
        {
            let state = ["done", "WAITING", "not reached", "unknown"][step.progress as usize];
            lines.push(
                format!(
                    "  {state:11} {:8} {} {}",
                    step.time.map(|time| bundle.cluster.when(time)).unwrap_or_default(),
                    step.name,
                    step.detail
                )
                .trim_end()
                .to_owned(),
            );
        }
    }
    let attempts = format!("Attempts: {}. --attempt ID diagnoses another.", install.attempts.len());
    let most = if shows_all { usize::MAX } else { ATTEMPTS_SHOWN };
    for (heading, rows) in [("Hosts".to_owned(), install.host_lines()), (attempts, install.attempt_lines(most))] {
        lines.extend([String::new(), heading].into_iter().filter(|_| !rows.is_empty()));
        lines.extend(rows.iter().map(|row| format!("  {row}")));
    }
    let (ordered, gaps) = (clusters::findings(bundle), clusters::gaps(bundle));
    for (heading, roles) in [
        ("What went wrong", &[Role::Cause, Role::Consequence][..]),
        ("Worth knowing", &[Role::Notice]),
        ("Looks bad, is not the cause", &[Role::Noise]),
    ] {
        let group: Vec<_> = ordered.iter().filter(|(_, finding, _)| roles.contains(&finding.role)).collect();
        // Those with a known bug come first, and are always shown.
        let known = group.iter().filter(|(_, finding, _)| finding.bug.is_some()).count();
        let shown = if roles == [Role::Noise] && !shows_all { known + NOISE_SHOWN } else { usize::MAX };
        lines.extend([String::new(), heading.to_owned()].into_iter().filter(|_| !group.is_empty()));
        for (own, finding, depth) in group.iter().take(shown) {
            let indent = "  ".repeat(1 + depth);
            lines.extend(describe_finding(own, finding, shows_all).into_iter().map(|line| format!("{indent}{line}")));
        }
        lines.extend((group.len() > shown).then(|| format!("  and {} more; --all lists them", group.len() - shown)));
        if roles.contains(&Role::Cause) {
            lines.extend(describe_onsets(bundle));
        }
        if roles.contains(&Role::Cause) && !leads.is_empty() {
            lines.extend([String::new(), "Leads: errors nearby, with nothing to tie them to the failure".to_owned()]);
            for (title, spot) in &leads {
                lines.push(format!("  {title}"));
                lines.extend(spot.iter().map(|spot| format!("    {}:{}", spot.path, spot.line)));
            }
        }
    }
    lines.extend(describe_job(bundle, &bundle.cluster.job));
    let questions: Vec<_> =
        questions.iter().filter(|question| question.topic != crate::query::overview::Topic::Gaps).collect();
    lines.extend([String::new(), "First questions".to_owned()].into_iter().filter(|_| !questions.is_empty()));
    for question in questions {
        lines.push(format!(
            "  {:21} {}",
            question.question,
            question.answers.iter().map(|answer| answer.text.as_str()).collect::<Vec<_>>().join(" ")
        ));
    }
    lines.extend([String::new(), "Missing from the bundle".to_owned()].into_iter().filter(|_| !gaps.is_empty()));
    for gap in gaps {
        lines.push(format!("  {}", gap.message));
        lines.extend(gap.command.map(|command| format!("    collect with: {command}")));
    }
    lines
}

fn describe_upgrade(upgrade: &Upgrade, shows_all: bool) -> Vec<String> {
    const SHOWN: usize = 20;
    let place = |spot: &crate::store::Spot| format!("{}:{}", spot.path, spot.line);
    let mut lines = vec![String::new(), format!("{} ({})", upgrade.title(), place(&upgrade.cite))];
    for row in upgrade.rows() {
        let cite = row.cite.as_ref().map(|cite| format!(" ({})", place(cite))).unwrap_or_default();
        lines.push(format!("  {}: {}{cite}", row.heading, row.summary));
        let items: Vec<_> = row.items.iter().filter(|item| shows_all || !item.is_quiet).collect();
        let shown = if shows_all { usize::MAX } else { SHOWN };
        lines.extend(
            items.iter().take(shown).map(|item| format!("    {} {} ({})", item.name, item.text, place(&item.cite))),
        );
        lines.extend((items.len() > shown).then(|| format!("    and {} more; --all lists them", items.len() - shown)));
    }
    lines
}

fn describe_onsets(bundle: &Bundle) -> Vec<String> {
    let (onsets, mut lines) = (changes::onsets(bundle), Vec::new());
    lines.extend([String::new(), "What changed just before".to_owned()].into_iter().filter(|_| !onsets.is_empty()));
    for (bundle, onset) in onsets {
        lines.push(format!("  {}", marked(bundle, &onset.title(&bundle.cluster))));
        for preceding in &onset.changes {
            let Evidence { path, line, .. } = Evidence::at(bundle, preceding.change.cite).as_stored();
            lines.extend([format!("    {}", changes::line(bundle, onset, preceding)), format!("      {path}:{line}")]);
        }
        lines.extend(changes::left_out(onset).map(|rest| format!("    {rest}")));
    }
    lines
}

fn describe_job(bundle: &Bundle, job: &Job) -> Vec<String> {
    const SHOWN: usize = 20;
    let failed: Vec<_> =
        job.spans.iter().filter(|span| span.lane <= Lane::Test && span.outcome == Ending::Failed).collect();
    let heading = [String::new(), format!("Failed in the job {}", job.name).trim_end().to_owned()];
    let rows = failed.iter().take(SHOWN).map(|failure| {
        let when = failure.span.map(|span| bundle.cluster.during(span));
        format!("  {:20} {}", when.unwrap_or_default(), failure.name)
    });
    let rest = (failed.len() > SHOWN).then(|| format!("  and {} more; --json lists them", failed.len() - SHOWN));
    heading.into_iter().filter(|_| !failed.is_empty()).chain(rows).chain(rest).collect()
}

fn describe_finding(bundle: &Bundle, finding: &Finding, shows_all: bool) -> Vec<String> {
    let mut lines =
        vec![format!("[{}] {} ({})", finding.role.name(), marked(bundle, &finding.title), facts(bundle, finding))];
    let path = if finding.role == Role::Cause { &finding.path[..] } else { &[] };
    let is_full = shows_all || finding.role == Role::Cause;
    lines.extend(finding.bug.iter().map(|bug| format!("  Known bug: {bug}")));
    lines.extend([path_lines(path), table_lines(&finding.table)].concat().iter().map(|line| format!("    {line}")));
    let reasons = if is_full { usize::MAX } else { usize::from(finding.role == Role::Noise) };
    lines.extend(finding.why.iter().take(reasons).map(|reason| format!("  - {}", reason.text)));
    for evidence in
        finding.evidence.iter().take(if is_full { 3 } else { 0 }).map(|&cite| Evidence::at(bundle, cite).as_stored())
    {
        lines.extend([
            format!("  {}:{}", evidence.path, evidence.line),
            format!("    {}", text::shorten_middle(evidence.text.trim(), 400)),
        ]);
    }
    lines.extend(finding.next.iter().filter(|_| finding.role == Role::Cause).map(|step| format!("  Next: {step}")));
    lines.extend(shows_all.then(|| format!("  id: {}", finding.id)));
    lines
}

//! Loads a bundle: one thread unpacks, and the others scan.

use super::packs::SpillingPacks;
use super::{Output, helpers, inputs, rules};
use crate::archive::{Limits, Walker};
use crate::cluster::clock::ClockChoice;
use crate::query::compare::GetProfile;
use crate::query::{Bundle, Choices, Query};
use crate::rules::RuleSet;
use crate::scan::{Batch, Cutter, Scanner};
use crate::share::link::Link;
use crate::store::StoreBuilder;
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

#[derive(Clone, Default, clap::Args)]
pub struct Options {
    /// Also use this rule file, or the rule files in this folder
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,
    /// Switch a rule off
    #[arg(long, value_name = "ID")]
    pub without_rule: Vec<String>,
    /// Leave a finding out of the ranking, as known or wrong
    #[arg(long, value_name = "ID")]
    set_aside: Vec<String>,
    /// Compare with this passing run: what it has too counts as noise
    #[arg(long, value_name = "PATH")]
    pub baseline: Vec<PathBuf>,
    /// The year of the last line, for logs that give none
    #[arg(long, value_parser = clap::value_parser!(i16).range(1971..2200))]
    year: Option<i16>,
    /// The seconds by which a node's times as written are ahead of UTC
    #[arg(long, value_name = "NODE=SECONDS", value_parser = parse_offset)]
    offset: Vec<(String, i64)>,
    /// Look at this cluster only, where the bundle holds several
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Diagnose this run of the installer or of bootkube, such as installer-3 [default: the latest]
    #[arg(long, value_name = "ID")]
    attempt: Option<String>,
    /// Leave passwords, keys and tokens in
    #[arg(long)]
    pub keep_secrets: bool,
    /// How many threads scan and search [default: one per core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// No progress bar, for a command that draws its own.
    #[arg(skip)]
    pub is_quiet: bool,
}

fn parse_offset(text: &str) -> Result<(String, i64), String> {
    let parsed = text.rsplit_once('=').and_then(|(node, seconds)| Some((node.to_owned(), seconds.parse().ok()?)));
    parsed.ok_or_else(|| "expected NODE=SECONDS, such as master-0=-14400".to_owned())
}

impl Options {
    /// The link's keys that make the page diagnose as these options do, but for those that name files.
    pub fn link(&self) -> Link {
        let each = |key: &str, values: Vec<String>| {
            values.into_iter().map(|value| (key.to_owned(), value)).collect::<Vec<_>>()
        };
        let keys = [
            each("aside", self.set_aside.clone()),
            each("without", self.without_rule.clone()),
            each("year", self.year.iter().map(i16::to_string).collect()),
            each("offset", self.offset.iter().map(|(node, seconds)| format!("{node}={seconds}")).collect()),
            each("attempt", Vec::from_iter(self.attempt.clone())),
            each("cluster", Vec::from_iter(self.cluster.clone())),
        ];
        keys.concat().into_iter().collect()
    }

    fn jobs(&self) -> usize {
        self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(32)
    }

    /// The whole reply, from as many threads as may scan.
    pub fn complete<Q: Query>(&self, query: &Q, bundle: &Bundle) -> Q::Reply {
        helpers::complete(query, bundle, self.jobs())
    }

    /// From then on, `out` knows the bundle's secrets.
    pub fn load(&self, paths: &[PathBuf], out: &mut Output) -> Result<Bundle, String> {
        self.load_only(paths, |_| true).inspect(|bundle| out.use_gate(&bundle.gate))
    }

    /// Loads those files below `paths` that are wanted.
    pub fn load_only(&self, paths: &[PathBuf], is_wanted: impl Fn(&Path) -> bool) -> Result<Bundle, String> {
        let rules = rules::load(&self.rules, &self.without_rule)?;
        let baseline = (!self.baseline.is_empty())
            .then(|| self.read(inputs::find_with_stdin(&self.baseline)?, &rules, Choices::default()));
        let baseline = baseline.transpose().map_err(|reason| format!("the baseline: {reason}"))?;
        let baseline =
            baseline.and_then(|baseline| baseline.gate.pass(&self.complete(&GetProfile, &baseline))).map(Rc::new);
        let clock = ClockChoice { year: self.year, offsets: self.offset.clone(), ..ClockChoice::default() };
        let files = inputs::find_with_stdin(paths)?.into_iter().filter(|file| is_wanted(&file.path)).collect();
        let (set_aside, cluster, attempt) = (self.set_aside.clone(), self.cluster.clone(), self.attempt.clone());
        let bundle = self.read(files, &rules, Choices { clock, set_aside, baseline, cluster, attempt })?;
        if let Some(id) = self.attempt.as_ref().filter(|id| bundle.attempts().iter().all(|own| own.id() != **id)) {
            return Err(format!("--attempt names {id}, which is no run in this bundle. `analyze --all` lists them."));
        }
        if let Some(name) = self.cluster.as_ref().filter(|_| self.cluster != bundle.cluster_name()) {
            let known = crate::query::clusters::verdicts(&bundle).unwrap_or("It holds only one".to_owned());
            return Err(format!("--cluster names {name}, which is no cluster of this bundle. {known}."));
        }
        match self
            .offset
            .iter()
            .find(|(node, _)| bundle.clusters().iter().all(|own| own.cluster.nodes.typed(node).is_none()))
        {
            Some((node, _)) => Err(format!("--offset names {node}, which is no node of this bundle")),
            None => Ok(bundle),
        }
    }

    fn read(&self, files: Vec<inputs::Found>, rules: &Arc<RuleSet>, choices: Choices) -> Result<Bundle, String> {
        let (mut builder, packs) = self.scan(files, rules);
        let mut bundle = Bundle::new(&mut builder, Rc::new(packs), rules.clone(), choices)?;
        if self.keep_secrets {
            bundle.keep_secrets();
        }
        Ok(bundle)
    }

    fn scan(&self, found: Vec<inputs::Found>, rules: &Arc<RuleSet>) -> (StoreBuilder, SpillingPacks) {
        let jobs = self.jobs();
        // It draws only on a terminal.
        let progress = if self.is_quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(found.iter().map(|file| file.size).sum())
        };
        progress.set_style(
            ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {msg}, {eta} left")
                .unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let mut cutter =
            Cutter::new(Walker::new(found.into_iter().map(inputs::Found::into_input).collect(), Limits::default()));
        let (mut builder, mut packs) = (StoreBuilder::default(), SpillingPacks::default());
        let (to_scanners, batches) = mpsc::channel::<(Batch, Vec<u8>)>();
        let (batches, (to_reader, results)) = (Mutex::new(batches), mpsc::channel());
        thread::scope(|scope| {
            for (to_reader, batches) in std::iter::repeat_n((to_reader, &batches), jobs) {
                scope.spawn(move || {
                    let mut scanner = Scanner::new(rules.clone());
                    while let Some((batch, bytes)) = batches.lock().ok().and_then(|batches| batches.recv().ok()) {
                        let (scanned, pack) = scanner.scan(batch, &bytes);
                        let _ = to_reader.send((scanned, pack.to_vec(), bytes));
                    }
                });
            }
            // Reading waits for a buffer to come back, so it never runs far ahead of scanning.
            let mut spare = vec![Vec::new(); jobs + 2];
            let mut collect = || {
                let (scanned, pack, bytes) = results.recv().ok()?;
                builder.add(scanned, packs.add(pack));
                Some(bytes)
            };
            while let Some(mut bytes) = spare.pop().or_else(&mut collect) {
                let Some((batch, _)) = cutter.next_batch(&mut bytes) else { break };
                let _ = to_scanners.send((batch, bytes));
                progress.set_position(cutter.consumed());
                progress.set_message(crate::text::count(cutter.files, "file"));
            }
            drop(to_scanners);
            while collect().is_some() {}
        });
        progress.finish_and_clear();
        (builder, packs)
    }
}

/// Loads objects and logs, but matches no rule and makes no diagnosis.
pub fn undiagnosed(path: &Path) -> Result<Bundle, String> {
    let (mut builder, packs) =
        Options::default().scan(inputs::find_with_stdin(&[path.to_owned()])?, &Arc::new(RuleSet::empty()));
    // The gate learns everyday words from the rules' text.
    Bundle::undiagnosed(&mut builder, Rc::new(packs), rules::load(&[], &[])?).and_then(one_cluster)
}

/// Refuses inputs that would be joined into a cluster that never was.
pub fn one_cluster(bundle: Bundle) -> Result<Bundle, String> {
    let Some(separate) = &bundle.separate else { return Ok(bundle) };
    Err(format!(
        "{} Give one at a time, or group them with `gatherscope triage`.",
        &*bundle.gate.clean(&separate.words())
    ))
}

/// Says which files were cut off or could not be read.
pub fn warn_of_problems(clusters: &[&Bundle], out: &mut Output) {
    let problems = clusters.iter().flat_map(|own| &own.store.problems);
    for (path, message) in problems.map(|problem| (&problem.path, &problem.message)).collect::<BTreeSet<_>>() {
        out.warn(&format!("{path}: {message}"));
    }
}

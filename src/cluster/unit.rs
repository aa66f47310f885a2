//! systemd units that failed, and whether they recovered.

use super::Cluster;
use super::node::NodeId;
use super::service_record::{self, FailedRun};
use super::unit_status::{self, Activity};
use crate::log::journal::program_name;
use crate::rules::fact::Fact;
use crate::scan::Content;
use crate::store::{Cite, File, Store};
use crate::text;
use crate::time::{MINUTE, SECOND, Time};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Default)]
pub struct Unit {
    pub node: Option<NodeId>,
    /// Without `.service`.
    pub name: String,
    pub failures: Vec<(Time, Cite)>,
    pub exit_status: String,
    /// Its row in the list of failed units, or the line of `systemctl status` that says that it is down.
    pub listed: Option<Cite>,
    /// It should run, and was stopped without an error.
    pub is_stopped: bool,
    /// What its own record says of its last run. `listed` is then in that record.
    pub failed_run: Option<FailedRun>,
    pub is_failing: bool,
}

impl Unit {
    /// The name under which its own lines stand in a journal.
    pub fn program(&self) -> String {
        text::display(program_name(self.name.as_bytes()))
    }
}

pub fn collect(cluster: &Cluster, store: &Store) -> Vec<Unit> {
    let mut units: BTreeMap<(Option<NodeId>, String), Unit> = BTreeMap::new();
    let mut stopped = BTreeMap::new();
    for fact in [Fact::UnitExited, Fact::UnitFailed] {
        for (time, cite, series) in cluster.hits.in_order(fact) {
            // The journal's export mode puts a field's name before the unit's.
            let key = (series.node, series.subject.text("unit").trim_start_matches("MESSAGE=").to_owned());
            let status = series.subject.text("status");
            // systemd stops units with these signals, and then calls the result a failure.
            if status.starts_with("0/") || status.starts_with("143") || status.starts_with("15/") {
                stopped.entry(key).or_insert_with(BTreeSet::new).insert(time);
            } else if stopped.get(&key).is_none_or(|times| times.range(time - SECOND..=time).next().is_none()) {
                let unit = units.entry(key).or_default();
                unit.failures.push((time, cite));
                if fact == Fact::UnitExited {
                    unit.exit_status = status.split('/').next().unwrap_or_default().to_owned();
                }
            }
        }
    }
    for file in store.files.iter().filter(|file| file.name() == "failed-units.txt") {
        for (line, number) in store.text(file).lines().zip(1..).filter(|(line, _)| line.contains(" failed ")) {
            let name = line.split_whitespace().find(|word| word.contains('.') && !word.ends_with('.'));
            if let Some(name) = name.filter(|_| line.contains("loaded") || line.contains("not-found")) {
                let key = (cluster.source(file.id).node, text::one_line(name.trim_end_matches(".service")));
                units.entry(key).or_default().listed = Some(file.cite(number));
            }
        }
    }
    // A journal says the same with its times, so a record counts only without one.
    for file in store.files.iter().filter(|file| file.path.contains("bootstrap/services/") && !file.place.is_history) {
        let (node, name) = (cluster.source(file.id).node, text::one_line(crate::layout::stem(&file.path)));
        let has_journal = node.is_some_and(|node| cluster.programs.contains_key(&(node, name.clone())));
        if let Some(run) = service_record::failed_run(&store.text(file)).filter(|_| !has_journal) {
            let unit = units.entry((node, name)).or_default();
            (unit.listed, unit.failed_run) = (Some(file.cite(run.line)), Some(run));
        }
    }
    let mut running = BTreeSet::new();
    let is_saved = |file: &&File| {
        file.place.bundle.is_none()
            && file.lines <= 2000
            && matches!(file.content, Content::Log | Content::Text | Content::Printed)
    };
    for file in store.files.iter().filter(is_saved).take(2000) {
        for status in unit_status::read(&store.text(file)) {
            let key = (cluster.nodes.find(&status.host).or(cluster.source(file.id).node), status.name);
            if status.activity == Activity::Running {
                running.insert(key);
            } else {
                let unit = units.entry(key).or_default();
                (unit.listed, unit.is_stopped) = (Some(file.cite(status.line)), status.activity == Activity::Stopped);
            }
        }
    }
    let finish = |((node, name), mut unit): (_, Unit)| {
        let is_running = running.contains(&(node, String::clone(&name)));
        (unit.node, unit.name) = (node, name);
        unit.failures.sort_unstable();
        // One failure takes two lines, and may be in several files.
        unit.failures.dedup_by(|later, earlier| later.0 - earlier.0 < SECOND);
        unit.is_failing = unit.listed.is_some() || !is_running && has_not_recovered(cluster, &unit);
        unit
    };
    units.into_iter().map(finish).collect()
}

fn has_not_recovered(cluster: &Cluster, unit: &Unit) -> bool {
    let Some(&(last, _)) = unit.failures.last() else { return false };
    let successes = cluster
        .hits
        .facts(Fact::UnitSucceeded)
        .filter(|series| series.node == unit.node && series.subject.text("unit") == unit.name);
    let has_rebooted = cluster.hits.boot_markers.iter().any(|boot| boot.node == unit.node && boot.time >= Some(last));
    if has_rebooted || successes.filter_map(|series| series.last()).any(|success| success > last) {
        return false;
    }
    // A unit that goes on writing for longer than it ever lasted between failures has recovered.
    let longest_life = unit.failures.windows(2).map(|pair| pair[1].0 - pair[0].0).rev().take(3).max().unwrap_or(0);
    let wrote_until =
        unit.node.and_then(|node| cluster.programs.get(&(node, unit.program()))).map_or(last, |span| span.to);
    wrote_until - last <= longest_life.min(25 * MINUTE) + MINUTE
}

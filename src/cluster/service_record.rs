//! The record that each of the bootstrap's scripts keeps of its stages, in `bootstrap/services/UNIT.json`.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    phase: String,
    stage: String,
    result: String,
    error_message: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct FailedRun {
    pub stage: String,
    pub message: String,
    /// The line that holds the message.
    pub line: u32,
}

/// The last run that ended, if it failed.
pub fn failed_run(record: &str) -> Option<FailedRun> {
    let entries: Vec<Entry> = serde_json::from_str(record).ok()?;
    let end = entries
        .iter()
        .rposition(|entry| entry.phase == "service end")
        .filter(|end| entries[*end].result == "failure")?;
    // bootkube goes on after a failed check of the API's addresses.
    let is_fatal = |entry: &&Entry| entry.result == "failure" && !entry.stage.ends_with("-url");
    let stage = entries[..end].iter().rev().take_while(|entry| entry.phase != "service start").find(is_fatal);
    let earlier = entries[..end].iter().filter(|entry| entry.error_message.is_some()).count();
    let line = record.lines().zip(1..).filter(|(line, _)| line.contains("\"errorMessage\"")).nth(earlier);
    Some(FailedRun {
        stage: stage.map(|entry| entry.stage.clone()).unwrap_or_default(),
        message: entries[end].error_message.clone().unwrap_or_default(),
        line: line.map_or(1, |(_, number)| number),
    })
}

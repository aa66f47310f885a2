//! The rows of `oc get clusteroperators` and `oc get clusterversion`.

use crate::object::Draft;
use crate::object::printed::columns::Cells;

pub fn operator(cells: &Cells, line: u32, draft: &mut Draft) {
    let (available, degraded) = (cells.get("AVAILABLE"), cells.get("DEGRADED|FAILING"));
    // The table shows the message of the worst condition.
    let worst = [available == "False", degraded == "True", true].iter().position(|is_bad| *is_bad);
    let conditions = [("Available", available), ("Degraded", degraded), ("Progressing", cells.get("PROGRESSING"))];
    for (rank, (kind, status)) in conditions.into_iter().enumerate() {
        draft.add_condition(line, kind, status, if worst == Some(rank) { cells.get("MESSAGE") } else { "" });
    }
    draft.push("status.versions", line).set("name", line, "operator").set("version", line, cells.get("VERSION"));
}

pub fn version(cells: &Cells, line: u32, draft: &mut Draft) {
    let status = cells.get("STATUS");
    let after = |words: &str| status.strip_prefix(words)?.split([':', ' ']).next();
    let target = after("Working towards ").or_else(|| after("Unable to apply "));
    let is_failing = status.starts_with("Unable to apply") || status.starts_with("Error while reconciling");
    draft.set("status.desired.version", line, target.unwrap_or(cells.get("VERSION")));
    draft.add_condition(line, "Available", cells.get("AVAILABLE"), "");
    draft.add_condition(line, "Progressing", cells.get("PROGRESSING"), if is_failing { "" } else { status });
    draft.add_condition(line, "Failing", if is_failing { "True" } else { "" }, status);
    let history = [("Partial", target.unwrap_or_default()), ("Completed", cells.get("VERSION"))];
    for (state, version) in history.into_iter().filter(|(_, version)| !version.is_empty()) {
        draft.push("status.history", line).set("state", line, state).set("version", line, version);
    }
}

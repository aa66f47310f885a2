//! The objects that the rows of `oc get nodes`, `oc get clusteroperators` and `oc get clusterversion` stand for.

use super::table::{TableKind, TableRow};
use super::{Draft, Object};

impl TableRow {
    pub fn to_object(&self) -> Option<Object> {
        let (kind, fill): (_, fn(&TableRow, &mut Draft)) = match self.kind {
            TableKind::Nodes => ("Node", node),
            TableKind::Operators => ("ClusterOperator", operator),
            TableKind::Version => ("ClusterVersion", version),
            _ => return None,
        };
        let mut draft = Draft::at_line(self.line);
        draft.set("metadata.name", self.line, self.name());
        fill(self, &mut draft);
        Some(Object { kind: kind.to_owned(), tree: draft.finish(), ..Object::default() })
    }

    /// Asking for several kinds at once puts the kind before each name.
    pub fn name(&self) -> &str {
        self.cell("NAME").rsplit('/').next().unwrap_or_default()
    }
}

fn add_conditions(object: &mut Draft, line: u32, conditions: &[[&str; 3]]) {
    for [kind, status, message] in conditions.iter().filter(|[_, status, _]| !status.is_empty()) {
        object
            .push("status.conditions", line)
            .set("type", line, kind)
            .set("status", line, status)
            .set("message", line, message);
    }
}

fn node(row: &TableRow, object: &mut Draft) {
    let (line, status) = (row.line, row.cell("STATUS"));
    for role in row.cell("ROLES").split(',').filter(|role| *role != "<none>") {
        object.at("metadata.labels", line).entry(&format!("node-role.kubernetes.io/{role}"), line).put("");
    }
    object.set("status.nodeInfo.kubeletVersion", line, row.cell("VERSION"));
    object.set("spec.unschedulable", line, if status.contains("SchedulingDisabled") { "true" } else { "" });
    let ready = match status.split(',').next() {
        Some("Ready") => "True",
        Some("NotReady") => "False",
        _ => "Unknown",
    };
    add_conditions(object, line, &[["Ready", ready, ""]]);
    object.push("status.addresses", line).set("type", line, "InternalIP").set("address", line, row.cell("INTERNAL-IP"));
}

fn operator(row: &TableRow, object: &mut Draft) {
    let (line, degraded) = (row.line, [row.cell("DEGRADED"), row.cell("FAILING")].concat());
    let (available, progressing) = (row.cell("AVAILABLE"), row.cell("PROGRESSING"));
    // The table shows the message of the worst condition.
    let worst = [available == "False", degraded == "True", true].iter().position(|is_bad| *is_bad);
    let message = |rank| if worst == Some(rank) { row.cell("MESSAGE") } else { "" };
    let conditions = [
        ["Available", available, message(0)],
        ["Degraded", &degraded, message(1)],
        ["Progressing", progressing, message(2)],
    ];
    add_conditions(object, line, &conditions);
    object.push("status.versions", line).set("name", line, "operator").set("version", line, row.cell("VERSION"));
}

fn version(row: &TableRow, object: &mut Draft) {
    let (line, status) = (row.line, row.cell("STATUS"));
    let after = |words: &str| status.strip_prefix(words)?.split([':', ' ']).next();
    let target = after("Working towards ").or_else(|| after("Unable to apply "));
    let is_failing = status.starts_with("Unable to apply") || status.starts_with("Error while reconciling");
    object.set("status.desired.version", line, target.unwrap_or(row.cell("VERSION")));
    let conditions = [
        ["Available", row.cell("AVAILABLE"), ""],
        ["Progressing", row.cell("PROGRESSING"), if is_failing { "" } else { status }],
        ["Failing", if is_failing { "True" } else { "" }, status],
    ];
    add_conditions(object, line, &conditions);
    let history = [("Partial", target.unwrap_or_default()), ("Completed", row.cell("VERSION"))];
    for (state, version) in history.into_iter().filter(|(_, version)| !version.is_empty()) {
        object.push("status.history", line).set("state", line, state).set("version", line, version);
    }
}

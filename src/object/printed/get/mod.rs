//! The tables that `get` prints.

mod headless;
mod openshift;
mod row;

use super::columns::{Cells, Columns};
use super::command::{self, Command};
use super::line::Line;
use super::section::is_boundary;
use super::values::{is_condition, is_name, ratio};
use super::{Item, Output, age, event};
use crate::object::{Draft, Fault, Form, kinds};

pub struct Table {
    /// What its columns say that it lists.
    kind: Option<&'static str>,
    header: Option<u32>,
    rows: Vec<(u32, Cells)>,
    /// It has a header, and no row of it was lost.
    pub is_whole: bool,
}

/// Each kind with columns that only it has, among the kinds below it.
const SIGNS: [(&str, &str); 33] = [
    ("Event", "TYPE,REASON,MESSAGE"),
    ("Pod", "READY,STATUS,RESTARTS"),
    ("Node", "STATUS,ROLES,VERSION"),
    ("ClusterVersion", "AVAILABLE,PROGRESSING,SINCE,STATUS"),
    ("ClusterOperator", "AVAILABLE,PROGRESSING,SINCE"),
    ("MachineConfigPool", "CONFIG,UPDATED,UPDATING"),
    ("MachineConfig", "GENERATEDBYCONTROLLER"),
    ("Machine", "PHASE,TYPE,REGION,ZONE"),
    ("DaemonSet", "DESIRED,CURRENT,NODE SELECTOR"),
    ("Deployment", "UP-TO-DATE,AVAILABLE"),
    ("MachineSet", "DESIRED,CURRENT,READY,AVAILABLE"),
    ("DeploymentConfig", "REVISION,DESIRED,CURRENT"),
    ("ReplicaSet", "DESIRED,CURRENT,READY"),
    ("StatefulSet", "READY,AGE,CONTAINERS,IMAGES"),
    ("Job", "COMPLETIONS,DURATION"),
    ("CronJob", "SCHEDULE,SUSPEND,ACTIVE"),
    ("Service", "CLUSTER-IP,PORT(S)"),
    ("EndpointSlice", "ADDRESSTYPE,ENDPOINTS"),
    ("Endpoints", "ENDPOINTS,AGE"),
    ("Ingress", "HOSTS,ADDRESS,PORTS"),
    ("Route", "HOST/PORT,SERVICES"),
    ("NetworkPolicy", "POD-SELECTOR"),
    ("PersistentVolume", "CAPACITY,STATUS,CLAIM"),
    ("PersistentVolumeClaim", "STATUS,VOLUME,CAPACITY"),
    ("StorageClass", "PROVISIONER"),
    ("Secret", "TYPE,DATA"),
    ("ConfigMap", "DATA,AGE"),
    ("ServiceAccount", "SECRETS,AGE"),
    ("ResourceQuota", "REQUEST,LIMIT"),
    ("HorizontalPodAutoscaler", "REFERENCE,MINPODS"),
    ("PodDisruptionBudget", "ALLOWED DISRUPTIONS"),
    ("CertificateSigningRequest", "REQUESTOR,CONDITION"),
    ("PriorityClass", "VALUE,GLOBAL-DEFAULT"),
];
/// How many lines that are no rows may stand between two rows.
const LONGEST_BREAK: usize = 3;

impl Table {
    pub fn is_header(line: &str) -> bool {
        ["NAME ", "NAMESPACE ", "LAST SEEN ", "LASTSEEN "].iter().any(|first| line.starts_with(first))
            && !line.contains(char::is_lowercase)
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    /// The table that starts at the first of these lines, with its length and its first row that makes no sense.
    pub fn find(lines: &[Line], command: Option<&Command>) -> Option<(usize, Table, Option<Fault>)> {
        if !Table::is_header(&lines[0].text) {
            let (kind, _) = headless::row(&lines[0].text)?;
            let row = |line: &Line| {
                headless::row(&line.text).filter(|(own, _)| *own == kind).map(|(_, cells)| (line.number, cells))
            };
            let rows: Vec<_> = lines.iter().map_while(row).collect();
            return Some((rows.len(), Table { kind: Some(kind), header: None, rows, is_whole: false }, None));
        }
        let columns = Columns::of(&lines[0].text);
        let kind = SIGNS.iter().find(|(_, signs)| columns.has(signs)).map(|(kind, _)| *kind);
        let is_asked_for = command.is_some_and(|command| command.kind.is_some());
        if kind.is_none() && !is_asked_for && !columns.has("AGE") && !columns.has("CREATED AT") {
            return None;
        }
        let row = |line: &Line| {
            let by_shape = || headless::row(&line.text).filter(|(own, _)| Some(*own) == kind).map(|(_, cells)| cells);
            // An operator's row may lack its version, so its shape tells more than its words' order.
            let is_by_shape = matches!(kind, Some("ClusterOperator" | "ClusterVersion"));
            let fits = |cells: &Cells| fits(kind, cells);
            let is_loose = is_by_shape || (kind.is_none() && !columns.has("AGE"));
            if is_loose { columns.cut(&line.text).filter(fits) } else { columns.read(&line.text, fits) }
                .or_else(by_shape)
        };
        let (mut rows, mut end, mut fault) = (Vec::new(), 1, None);
        loop {
            let ahead = lines[end..].iter().take(LONGEST_BREAK + 1).take_while(|line| !is_boundary(line));
            let Some((skipped, cells)) = ahead.enumerate().find_map(|(at, line)| Some((at, row(line)?))) else { break };
            let lost = lines[end..end + skipped].iter().find(|line| !line.is_blank() && kind != Some("Event"));
            fault = fault.or(lost.map(|line| (line.number, "this row does not fit its table".to_owned())));
            rows.push((lines[end + skipped].number, cells));
            end += skipped + 1;
        }
        // A row that was cut short, or the dots that people put for what they left out.
        let is_rest = |line: &&Line| {
            line.text.contains("...") || line.text.starts_with(char::is_lowercase) && line.key().is_empty()
        };
        let is_whole = lines.get(end).filter(|line| !is_boundary(line)).filter(is_rest).is_none();
        (!rows.is_empty()).then_some((end, Table { kind, header: Some(lines[0].number), rows, is_whole }, fault))
    }

    pub(super) fn read(&self, command: &Command, output: &mut Output, faults: &mut Vec<Fault>) {
        for (line, cells) in &self.rows {
            output.has_all_namespaces |= cells.raw("NAMESPACE").is_some();
            if self.kind == Some("Event") {
                output.items.push(event::from_row(cells, *line));
                continue;
            }
            // Asking for several kinds at once puts the kind before each name.
            let (prefix, name) = cells.get("NAME").split_once('/').unwrap_or(("", cells.get("NAME")));
            let Some(kind) = command::kind_of(prefix).or_else(|| self.kind(cells, command)) else {
                return faults.push((output.line, "the columns of this table do not tell its kind".to_owned()));
            };
            let (name, mut draft) = (name.trim_end_matches(" (default)"), Draft::at_line(*line));
            draft.set("metadata.name", *line, name);
            row::fill(kinds::bare(&kind), cells, *line, &mut draft);
            let namespace = cells.get("NAMESPACE").to_owned();
            output.items.push(Item { kind, namespace, name: name.to_owned(), form: Form::Row, draft });
        }
    }

    fn kind(&self, cells: &Cells, command: &Command) -> Option<String> {
        let is_typed = command.line > 0;
        let has_only =
            |column| cells.0.iter().all(|(name, _)| [column, "NAMESPACE", "NAME", "AGE", "LABELS"].contains(&&**name));
        let kind = match (self.kind, command.kind.as_deref()) {
            (Some("ReplicaSet"), Some(kind @ "ReplicationController")) => kind,
            (Some(kind), _) => kind,
            (None, Some(kind)) if is_typed => kind,
            _ if has_only("READY") && ratio(cells.get("READY")).is_some() => "StatefulSet",
            _ if has_only("STATUS") && matches!(cells.get("STATUS"), "Active" | "Terminating") => "Namespace",
            // These kinds have columns of their own, whatever the file is called.
            (None, kind) => {
                kind.filter(|kind| !matches!(*kind, "Pod" | "Node" | "Event" | "Service" | "Deployment"))?
            }
        };
        Some(if kind.contains('.') { kind.to_owned() } else { kinds::key(kind, "") })
    }
}

/// Pasted text goes on below a table with anything at all.
fn fits(kind: Option<&str>, cells: &Cells) -> bool {
    let is_named =
        is_name(cells.get("NAME").trim_end_matches(" (default)")) && cells.raw("NAMESPACE").is_none_or(is_name);
    match kind {
        Some("Event") => event::fits(cells),
        Some("Pod") => {
            is_named && ratio(cells.get("READY")).is_some() && cells.get("STATUS").starts_with(char::is_uppercase)
        }
        Some("Node") => is_named && headless::is_node_status(cells.get("STATUS")),
        Some("ClusterOperator" | "ClusterVersion") => is_named && is_condition(cells.get("AVAILABLE")),
        Some("Route") => is_named && is_name(cells.get("SERVICES").split(['(', ',']).next().unwrap_or_default()),
        _ => {
            is_named
                && cells.raw("AGE").map_or(kind.is_none() || age::date(cells.get("CREATED AT")).is_some(), age::is_age)
        }
    }
}

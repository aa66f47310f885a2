//! The alerts that Prometheus or Alertmanager reported at the gather.

use crate::layout;
use crate::object::{self, Depth, Name, Syntax, Value};
use crate::store::{Cite, File, Store};
use crate::time::Time;
use std::collections::BTreeSet;

pub struct Alert {
    pub name: String,
    /// `firing`, `pending` or `suppressed`.
    pub state: String,
    pub severity: String,
    pub namespace: String,
    pub since: Option<Time>,
    pub message: String,
    pub about: Option<Name>,
    pub labels: Vec<(String, String)>,
    pub cite: Cite,
}

/// Where the replies of the rules API, the alerts API and Alertmanager hold their alerts.
const PLACES: [&str; 3] = ["data.groups[*].rules[*].alerts[*]", "data.alerts[*]", "[*]"];

/// The labels that name an object, the most telling first. Many alerts carry the pod that was scraped.
const SUBJECTS: [(&str, &str); 8] = [
    ("deployment", "Deployment"),
    ("daemonset", "DaemonSet"),
    ("statefulset", "StatefulSet"),
    ("job_name", "Job"),
    ("persistentvolumeclaim", "PersistentVolumeClaim"),
    ("poddisruptionbudget", "PodDisruptionBudget"),
    ("node", "Node"),
    ("pod", "Pod"),
];

pub fn collect(store: &Store) -> Vec<Alert> {
    let is_report = |file: &&File| {
        file.name().contains(".json")
            && matches!(layout::stem(&file.path), "alerts" | "rules")
            && !file.place.is_history
    };
    let (mut alerts, mut seen) = (Vec::new(), BTreeSet::new());
    for file in store.files.iter().filter(is_report) {
        let (reply, _) = object::read(store.text(file).as_bytes(), Syntax::Json, 1, Depth::Whole);
        let listed = PLACES.iter().flat_map(|path| reply.root().all(path)).filter_map(|alert| read(file, alert));
        alerts.extend(listed.filter(|alert| seen.insert(alert.labels.clone())));
    }
    alerts
}

fn read(file: &File, alert: Value) -> Option<Alert> {
    let (labels, name) = (alert.get("labels"), alert.field("labels.alertname")?);
    let message = alert.first(&["annotations.description", "annotations.message", "annotations.summary"]);
    let about = SUBJECTS.iter().find_map(|(label, kind)| {
        let name = labels.field(label)?.scalar();
        message.contains(name).then(|| Name::of(kind, labels.text("namespace"), name))
    });
    Some(Alert {
        name: name.scalar().to_owned(),
        state: Some(alert.first(&["state", "status.state"]))
            .filter(|state| *state != "active")
            .unwrap_or("firing")
            .to_owned(),
        severity: labels.text("severity").to_owned(),
        namespace: labels.text("namespace").to_owned(),
        since: alert.time("activeAt").or(alert.time("startsAt")),
        message: message.to_owned(),
        about,
        labels: labels.pairs().map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
        cite: file.cite(name.position()),
    })
}

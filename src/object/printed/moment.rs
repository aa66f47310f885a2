//! When the objects were printed. Every date, and every age of something with a date, gives a time that was no later.

use super::{Item, Printed};
use crate::object::{Form, Name, Object};
use crate::time::{MINUTE, Time};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub time: Time,
    /// Otherwise it is just the latest time that the input gives.
    pub is_measured: bool,
}

/// Up to here, ages are printed to the second.
const EXACT_AGE: i64 = 10 * MINUTE;
/// Past this, they are printed to the hour or worse.
const USEFUL_AGE: i64 = 8 * 60 * MINUTE;

fn items(file: &Printed) -> impl Iterator<Item = &Item> {
    file.outputs.iter().flat_map(|output| &output.items)
}

/// The moment of the whole input, and for each file its own, if its ages tell that to the second.
pub fn find(files: &[Printed], stored: &[&Object], logged: Option<Time>) -> (Option<Moment>, Vec<Option<Time>>) {
    let (mut created, mut started) = (BTreeMap::new(), BTreeMap::new());
    let (mut latest, mut elsewhere, mut is_measured) = (None, logged, false);
    for object in stored {
        let root = object.tree.root();
        let time = root.time("metadata.creationTimestamp");
        created.insert(Name::of(&object.kind, root.text("metadata.namespace"), root.text("metadata.name")), time);
        let changed = root.conditions().flat_map(|own| [own.time("lastTransitionTime"), own.time("lastHeartbeatTime")]);
        elsewhere = changed.chain([time, root.time("lastTimestamp"), elsewhere]).max().flatten();
    }
    for item in files.iter().flat_map(items).filter(|item| item.form == Form::Description && !item.is_event()) {
        let (name, time) =
            (Name::of(&item.kind, &item.namespace, &item.name), |path| Time::parse(item.draft.text(path)));
        if item.kind == "Pod" {
            started.insert(name, time("status.startTime"));
        } else {
            created.insert(name, time("metadata.creationTimestamp"));
        }
        latest = latest.max(item.draft.latest(&|key, text| Time::parse(text).filter(|_| is_past(key))));
        // A kubelet that is alive renews its lease every ten seconds.
        let is_alive = item.draft.items("status.conditions").iter().all(|own| own.text("status") != "Unknown");
        is_measured |= is_alive && time("status.lease.renewTime").is_some();
    }
    let mut own = Vec::new();
    for file in files {
        let mut exact = None;
        for item in items(file) {
            let (dates, path, kind) = match item.draft.text("reason") {
                "Scheduled" if item.is_event() => (&started, "lastTimestamp", "Pod"),
                _ => (&created, "metadata.creationTimestamp", &*item.kind),
            };
            let Some(age) = item.draft.age(path) else { continue };
            let Some(&Some(date)) = dates.get(&Name::of(kind, &item.namespace, &item.name)) else { continue };
            (latest, is_measured) = (latest.max(Some(date + age)), is_measured || age < USEFUL_AGE);
            exact = exact.max(Some(date + age).filter(|_| age < EXACT_AGE));
        }
        own.push(exact);
    }
    let time = if is_measured { latest } else { latest.max(elsewhere) };
    (time.map(|time| Moment { time, is_measured }), own)
}

/// Other dates, such as a certificate's end, may lie ahead.
fn is_past(key: &str) -> bool {
    const KEYS: &str = "creationTimestamp|startTime|startedAt|finishedAt|completionTime|renewTime|lastHeartbeatTime|\
        lastTransitionTime|lastUpdateTime|lastUpdated|lastScheduleTime";
    KEYS.split('|').any(|own| own == key)
}

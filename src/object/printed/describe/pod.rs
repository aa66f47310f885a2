//! Pods, and the templates of pods.

use super::{container, volume};
use crate::object::Draft;
use crate::object::printed::line::Field;

pub fn fill(all: Field, draft: &mut Draft) {
    let node = all.get("Node");
    let (name, address) = node.value.split_once('/').unwrap_or((node.value, ""));
    draft.set("spec.nodeName", node.line, name).set("status.hostIP", node.line, address);
    if !address.is_empty() && address == all.get("IP").value {
        draft.set("spec.hostNetwork", all.get("IP").line, "true");
    }
    draft.copy_date("metadata.creationTimestamp", all.get("Start Time"));
    draft.copy_date("status.startTime", all.get("Start Time"));
    super::phase(all, draft);
    // "Terminating" hides the phase, which is Running once a container has started.
    if draft.text("status.phase") == "Terminating" {
        let has_started = all.get("Containers").below.iter().any(|line| line.key() == "Started");
        draft.set("status.phase", all.line, if has_started { "Running" } else { "Pending" });
    }
    let (grace, message) = (all.get("Termination Grace Period"), all.get("Message"));
    draft.set("metadata.deletionGracePeriodSeconds", grace.line, grace.value.trim_end_matches('s'));
    draft.set("status.message", message.line, &message.whole());
    let paths = [
        ("Priority", "spec.priority"),
        ("Reason", "status.reason"),
        ("IP", "status.podIP"),
        ("QoS Class", "status.qosClass"),
        ("NominatedNodeName", "status.nominatedNodeName"),
    ];
    draft.copy(all, &paths);
    spec(all, draft.at("spec", all.line));
    for (key, path) in [("Init Containers", "status.initContainerStatuses"), ("Containers", "status.containerStatuses")]
    {
        for own in all.get(key).fields().filter(|own| own.has("State")) {
            container::status(own, draft.push(path, own.line));
        }
    }
}

pub fn template(field: Field, path: &str, draft: &mut Draft) {
    if field.exists() {
        let template = draft.at(path, field.line);
        super::labels_and_annotations(field, template);
        spec(field, template.at("spec", field.line));
    }
}

fn spec(all: Field, spec: &mut Draft) {
    let paths = [
        ("Service Account", "serviceAccountName"),
        ("Priority Class Name|PriorityClassName", "priorityClassName"),
        ("Runtime Class Name", "runtimeClassName"),
    ];
    spec.copy(all, &paths);
    let is_initialised =
        all.get("Conditions").below.iter().any(|line| line.starts_with_words(&["Initialized", "True"]));
    for (key, path) in [("Init Containers", "initContainers"), ("Containers", "containers")] {
        let field = all.get(key);
        for own in field.fields().filter(|own| !own.key.is_empty()) {
            spec.at(path, field.line);
            let draft = spec.push(path, own.line);
            container::spec(own, draft);
            // Only a sidecar still runs once its pod has initialised.
            if path == "initContainers" && is_initialised && own.get("State").value == "Running" {
                draft.set("restartPolicy", own.get("State").line, "Always");
            }
        }
    }
    for own in all.get("Volumes").fields().filter(|own| !own.key.is_empty()) {
        volume::source(own, spec.push("volumes", own.line).set("name", own.line, own.key));
    }
    spec.copy_labels("nodeSelector", all.get("Node-Selectors"));
    all.get("Tolerations").values().for_each(|(line, text)| toleration(text, line, spec.push("tolerations", line)));
    for (line, text) in all.get("Topology Spread Constraints").values() {
        spread(text, line, spec.push("topologySpreadConstraints", line));
    }
}

/// `key=value:Effect`
pub fn taint(text: &str, line: u32, draft: &mut Draft) {
    let (pair, effect) = text.split_once(':').unwrap_or((text, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    draft.set("key", line, key).set("value", line, value).set("effect", line, effect);
}

/// `key:NoExecute op=Exists for 300s`
fn toleration(text: &str, line: u32, draft: &mut Draft) {
    let (text, seconds) = text.split_once(" for ").unwrap_or((text, ""));
    let tolerated = text.trim_end_matches("op=Exists").trim_end();
    taint(tolerated, line, draft);
    draft.set("operator", line, if tolerated == text { "" } else { "Exists" });
    draft.set("tolerationSeconds", line, seconds.trim_end_matches('s'));
}

/// `zone:DoNotSchedule when max skew 1 is exceeded for selector app=a`
fn spread(text: &str, line: u32, draft: &mut Draft) {
    let (rule, selector) = text.split_once(" for selector ").unwrap_or((text, ""));
    if let [key, action, "when", "max", "skew", skew, ..] = rule.split([':', ' ']).collect::<Vec<_>>()[..] {
        draft.set("topologyKey", line, key).set("whenUnsatisfiable", line, action).set("maxSkew", line, skew);
    }
    draft.set_selector("labelSelector", line, crate::object::printed::line::given(selector));
}

/// A description leaves out which container an event is about. In a pod of one container there is no doubt.
pub fn name_container(pod: Field, event: &mut Draft, line: u32) {
    const REASONS: [&str; 8] = ["Pulling", "Pulled", "Created", "Started", "Killing", "Unhealthy", "BackOff", "Failed"];
    if REASONS.contains(&event.text("reason"))
        && !pod.has("Init Containers")
        && let [only] = pod.get("Containers").fields().collect::<Vec<_>>()[..]
    {
        event.set("involvedObject.fieldPath", line, &format!("spec.containers{{{}}}", only.key));
    }
}

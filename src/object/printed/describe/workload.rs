//! The controllers that make pods.

use super::pod;
use crate::object::Draft;
use crate::object::printed::line::Field;

fn selector_and_template(all: Field, draft: &mut Draft) {
    draft.set_selector("spec.selector", all.get("Selector").line, all.get("Selector").value);
    pod::template(all.get("Pod Template"), "spec.template", draft);
}

/// From `1 desired | 0 updated` or `0 Active (0 Ready) / 1 Failed`, the number before each of these words.
fn counts(field: Field, paths: &[(&str, &str)], draft: &mut Draft) {
    let words: Vec<&str> = field.value.split([' ', '(', ')']).collect();
    for pair in words.windows(2).filter(|pair| pair[0].parse::<u32>().is_ok()) {
        paths
            .iter()
            .filter(|(word, _)| *word == pair[1])
            .for_each(|(_, path)| _ = draft.set(path, field.line, pair[0]));
    }
}

pub fn replicated(all: Field, draft: &mut Draft) {
    selector_and_template(all, draft);
    let paths = [
        ("desired", "spec.replicas"),
        ("total", "status.replicas"),
        ("current", "status.replicas"),
        ("updated", "status.updatedReplicas"),
        ("available", "status.availableReplicas"),
        ("available", "status.readyReplicas"),
        ("unavailable", "status.unavailableReplicas"),
    ];
    counts(all.get("Replicas"), &paths, draft);
    // Sets print only how many pods run. A table's row, if there is one, corrects this to how many are ready.
    counts(all.get("Pods Status"), &[("Running", "status.readyReplicas")], draft);
    draft.copy(all, &[("StrategyType", "spec.strategy.type"), ("Update Strategy", "spec.updateStrategy.type")]);
    let mut claims: Vec<Draft> = Vec::new();
    for field in all.get("Volume Claims").fields() {
        claims.extend((field.key == "Name").then(|| Draft::at_line(field.line)));
        let Some(claim) = claims.last_mut() else { continue };
        match field.key {
            "Name" => _ = claim.set("metadata.name", field.line, field.value),
            "StorageClass" => _ = claim.set("spec.storageClassName", field.line, field.value),
            "Capacity" => _ = claim.set("spec.resources.requests.storage", field.line, field.value),
            "Access Modes" => {
                claim.set_each("spec.accessModes", field.line, field.value.trim_matches(['[', ']']).split_whitespace());
            }
            _ => {}
        }
    }
    claims
        .into_iter()
        .for_each(|claim| *draft.push("spec.volumeClaimTemplates", all.get("Volume Claims").line) = claim);
}

pub fn daemon_set(all: Field, draft: &mut Draft) {
    selector_and_template(all, draft);
    draft.copy_labels("spec.template.spec.nodeSelector", all.get("Node-Selector"));
    let paths = [
        ("Desired Number of Nodes Scheduled", "status.desiredNumberScheduled"),
        ("Current Number of Nodes Scheduled", "status.currentNumberScheduled"),
        ("Number of Nodes Scheduled with Up-to-date Pods", "status.updatedNumberScheduled"),
        ("Number of Nodes Scheduled with Available Pods", "status.numberAvailable"),
        ("Number of Nodes Scheduled with Available Pods", "status.numberReady"),
        ("Number of Nodes Misscheduled", "status.numberMisscheduled"),
    ];
    draft.copy(all, &paths);
}

pub fn job(all: Field, draft: &mut Draft) {
    selector_and_template(all, draft);
    let paths = [
        ("Parallelism", "spec.parallelism"),
        ("Completions", "spec.completions"),
        ("Suspend", "spec.suspend"),
        ("Backoff Limit", "spec.backoffLimit"),
    ];
    draft.copy(all, &paths);
    let deadline = all.get("Active Deadline Seconds");
    draft.set("spec.activeDeadlineSeconds", deadline.line, deadline.value.trim_end_matches('s'));
    draft.copy_date("status.startTime", all.get("Start Time"));
    draft.copy_date("status.completionTime", all.get("Completed At"));
    let paths = [
        ("Active", "status.active"),
        ("Running", "status.active"),
        ("Ready", "status.ready"),
        ("Succeeded", "status.succeeded"),
        ("Failed", "status.failed"),
    ];
    counts(all.get("Pods Statuses"), &paths, draft);
    // A job's conditions are not printed, but the two that end it leave a trace.
    if all.has("Completed At") {
        draft.add_condition(all.get("Completed At").line, "Complete", "True", "");
    }
    for line in all.get("Events").below {
        if let ["Warning", reason @ ("BackoffLimitExceeded" | "DeadlineExceeded"), ..] = line.words()[..] {
            let (line, message) = (line.number, line.text.split_once("job-controller").unwrap_or_default().1.trim());
            let condition =
                draft.push("status.conditions", line).set("type", line, "Failed").set("status", line, "True");
            condition.set("reason", line, reason).set("message", line, message);
        }
    }
}

pub fn cron_job(all: Field, draft: &mut Draft) {
    let paths =
        [("Schedule", "spec.schedule"), ("Concurrency Policy", "spec.concurrencyPolicy"), ("Suspend", "spec.suspend")];
    draft.copy(all, &paths);
    draft.copy_date("status.lastScheduleTime", all.get("Last Schedule Time"));
    pod::template(all.get("Pod Template"), "spec.jobTemplate.spec.template", draft);
}

pub fn autoscaler(all: Field, draft: &mut Draft) {
    let target = all.get("Reference");
    draft.set_halves(["spec.scaleTargetRef.kind", "spec.scaleTargetRef.name"], target.line, target.value);
    draft.copy(all, &[("Min replicas", "spec.minReplicas"), ("Max replicas", "spec.maxReplicas")]);
    let pods = all.fields().find(|field| field.key.ends_with(" pods")).unwrap_or_default();
    counts(pods, &[("current", "status.currentReplicas"), ("desired", "status.desiredReplicas")], draft);
}

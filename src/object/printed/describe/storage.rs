//! Claims, volumes and their classes.

use crate::object::Draft;
use crate::object::printed::line::Field;
use crate::object::printed::values::parts;

fn shared(all: Field, draft: &mut Draft) {
    super::phase(all, draft);
    draft.copy(all, &[("StorageClass", "spec.storageClassName"), ("VolumeMode", "spec.volumeMode")]);
}

/// What a claim asks for is not printed, only what it got.
pub fn claim(all: Field, draft: &mut Draft) {
    shared(all, draft);
    draft.copy(all, &[("Volume", "spec.volumeName"), ("Capacity", "status.capacity.storage")]);
    draft.set_access_modes("status.accessModes", all.get("Access Modes").line, all.get("Access Modes").value);
}

pub fn volume(all: Field, draft: &mut Draft) {
    shared(all, draft);
    let paths = [
        ("Reclaim Policy", "spec.persistentVolumeReclaimPolicy"),
        ("Capacity", "spec.capacity.storage"),
        ("Message", "status.message"),
    ];
    draft.copy(all, &paths);
    draft.set_access_modes("spec.accessModes", all.get("Access Modes").line, all.get("Access Modes").value);
    draft.set_halves(["spec.claimRef.namespace", "spec.claimRef.name"], all.get("Claim").line, all.get("Claim").value);
    for term in all.get("Node Affinity").get("Required Terms").fields() {
        let own = draft.push("spec.nodeAffinity.required.nodeSelectorTerms", term.line);
        term.values().for_each(|(line, text)| requirement(text, line, own.push("matchExpressions", line)));
    }
    super::volume::source(all.get("Source"), draft.at("spec", all.line));
}

/// `zone in [a, b]`
fn requirement(text: &str, line: u32, draft: &mut Draft) {
    let (test, values) = text.split_once(" [").unwrap_or((text, ""));
    let (key, operator) = test.split_once(' ').unwrap_or((test, ""));
    let known = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
    let operator = known.into_iter().find(|own| own.eq_ignore_ascii_case(operator)).unwrap_or(operator);
    draft.set("key", line, key).set("operator", line, operator).set_each(
        "values",
        line,
        parts(values.trim_end_matches(']')),
    );
}

pub fn class(all: Field, draft: &mut Draft) {
    let paths = [
        ("Provisioner", "provisioner"),
        ("AllowVolumeExpansion", "allowVolumeExpansion"),
        ("ReclaimPolicy", "reclaimPolicy"),
        ("VolumeBindingMode", "volumeBindingMode"),
    ];
    draft.copy(all, &paths);
    draft.copy_labels("parameters", all.get("Parameters"));
    // A class prints its annotations on one line, with commas between them.
    draft.remove("metadata.annotations");
    let default = all.get("IsDefaultClass");
    if default.value == "Yes" {
        draft.set_labels("metadata.annotations", default.line, "storageclass.kubernetes.io/is-default-class=true");
    }
}

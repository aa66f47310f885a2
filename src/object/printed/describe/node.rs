//! Nodes, with the pods that they run and what those request.

use crate::object::Draft;
use crate::object::printed::line::Field;

pub fn fill(all: Field, draft: &mut Draft) {
    all.get("Taints").values().for_each(|(line, text)| super::pod::taint(text, line, draft.push("spec.taints", line)));
    if all.get("Unschedulable").value == "true" {
        draft.copy(all, &[("Unschedulable", "spec.unschedulable")]);
    }
    draft.copy(all, &[("PodCIDR", "spec.podCIDR"), ("ProviderID", "spec.providerID")]);
    draft.copy_date("status.lease.renewTime", all.get("Lease").get("RenewTime"));
    for own in all.get("Addresses").fields() {
        draft.push("status.addresses", own.line).set("type", own.line, own.key).set("address", own.line, own.value);
    }
    draft.copy_map("status.capacity", all.get("Capacity"));
    draft.copy_map("status.allocatable", all.get("Allocatable"));
    for own in all.get("System Info").fields().filter(|own| !own.value.is_empty()) {
        let key = super::custom::camel_case(&own.key.replace('-', " "));
        draft.at("status.nodeInfo", own.line).entry(&key, own.line).put(own.value);
    }
    let (pods, allocated) = (all.get("Non-terminated Pods"), all.get("Allocated resources"));
    for line in allocated.below.iter().skip_while(|line| !line.starts_with_words(&["Resource", "Requests"])).skip(2) {
        if let [resource, requested, ..] = line.words()[..] {
            draft.at("status.requested", allocated.line).entry(resource, line.number).put(requested);
        }
    }
    draft.set("status.requested.pods", pods.line, pods.value.split(['(', ' ']).nth(1).unwrap_or(""));
    for line in pods.below.iter().skip_while(|line| !line.is_rule()).skip(1) {
        if let [namespace, name, ..] = line.words()[..] {
            draft.push("status.pods", line.number).set("namespace", line.number, namespace).set(
                "name",
                line.number,
                name,
            );
        }
    }
}

//! A NetworkPolicy that keeps one pod from another. Any policy that selects a pod isolates it, and any rule lets traffic through.

use super::mismatch;
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::diagnose::problem::Problem;
use crate::object::Value;
use crate::object::selector::Selector;

pub fn blocking(input: &Input, client: &Entry, server: &Entry, port: &str) -> Option<Problem> {
    let names = [client, server].map(|pod| input.topology.workload(pod).name());
    [("Ingress", "ingress", "from", server, client), ("Egress", "egress", "to", client, server)].into_iter().find_map(
        |(direction, rules, peers, own, other)| {
            let isolates = |policy: &&Entry| {
                let spec = policy.whole(input.store).get("spec");
                let applies = spec.list("policyTypes").any(|own| own.scalar() == direction)
                    || !spec.get("policyTypes").exists() && direction == "Ingress";
                applies && Selector::of(spec.get("podSelector")).matches(own.labels())
            };
            let policies: Vec<&Entry> =
                input.cluster.objects.within("NetworkPolicy", own.namespace()).iter().filter(isolates).collect();
            let allows = |rule: Value| {
                let is_any = |list: &str| rule.list(list).next().is_none();
                (is_any(peers) || rule.list(peers).any(|peer| may_be(input, peer, own, other)))
                    && (is_any("ports") || rule.list("ports").any(|own| may_cover(own, port)))
            };
            let policy = policies.first().filter(|_| {
                !policies.iter().any(|policy| policy.whole(input.store).get("spec").list(rules).any(allows))
            })?;
            let title = format!(
                "NetworkPolicy {} blocks traffic from {} to {} on port {port}: no {rules} rule allows it",
                policy.name(),
                names[0],
                names[1]
            );
            mismatch(
                input,
                "policy-blocks-traffic",
                policy.name(),
                policy,
                &title,
                &[policy.cite(policy.whole(input.store).at("spec.podSelector")), other.cite(other.labels())],
            )
        },
    )
}

/// What cannot be checked may allow it.
fn may_be(input: &Input, peer: Value, own: &Entry, other: &Entry) -> bool {
    let namespace = input.cluster.objects.get("Namespace", "", other.namespace());
    let is_in_scope = match peer.get("namespaceSelector") {
        selector if selector.exists() => {
            namespace.is_none_or(|namespace| Selector::of(selector).matches(namespace.labels()))
        }
        _ => own.namespace() == other.namespace(),
    };
    peer.get("ipBlock").exists() || is_in_scope && Selector::of(peer.get("podSelector")).matches(other.labels())
}

fn may_cover(rule: Value, port: &str) -> bool {
    let (Some(from), Ok(port)) = (rule.number::<u16>("port"), port.parse()) else { return true };
    (from..=rule.number("endPort").unwrap_or(from)).contains(&port)
}

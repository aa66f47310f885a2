//! Services, and what leads to them.

use crate::object::Draft;
use crate::object::printed::line::{Field, given};
use crate::object::printed::values::{addresses, parts};

pub fn service(all: Field, draft: &mut Draft) {
    draft.copy_labels("spec.selector", all.get("Selector"));
    let paths = [
        ("Type", "spec.type"),
        ("IP", "spec.clusterIP"),
        ("External Name", "spec.externalName"),
        ("Session Affinity", "spec.sessionAffinity"),
        ("External Traffic Policy", "spec.externalTrafficPolicy"),
        ("Internal Traffic Policy", "spec.internalTrafficPolicy"),
    ];
    draft.copy(all, &paths);
    let balancer = all.get("LoadBalancer Ingress");
    for address in parts(balancer.value).filter_map(|address| address.split(' ').next()) {
        let key = if address.parse::<std::net::IpAddr>().is_ok() { "ip" } else { "hostname" };
        draft.push("status.loadBalancer.ingress", balancer.line).set(key, balancer.line, address);
    }
    for field in all.fields() {
        // `name  80/TCP`
        let (line, (name, port)) = (field.line, field.value.rsplit_once(' ').unwrap_or(("", field.value)));
        let (number, protocol) = port.split_once('/').unwrap_or((port, ""));
        match (field.key, draft.last_item("spec.ports")) {
            ("Port", _) => {
                let port = draft.push("spec.ports", line).set("name", line, given(name.trim()));
                port.set("port", line, number).set("protocol", line, protocol);
            }
            ("TargetPort", Some(port)) => _ = port.set("targetPort", line, number),
            ("NodePort", Some(port)) => _ = port.set("nodePort", line, number),
            ("Endpoints", _) => {
                draft.open_list("status.endpoints", line);
                draft.set_each("status.endpoints", line, addresses(field.value));
            }
            _ => {}
        }
    }
}

pub fn endpoints(all: Field, draft: &mut Draft) {
    for field in all.get("Subsets").fields() {
        if field.key == "Addresses" {
            draft.push("subsets", field.line);
        }
        let Some(subset) = draft.last_item("subsets") else { continue };
        let path = if field.key == "Addresses" { "addresses" } else { "notReadyAddresses" };
        parts(field.value).for_each(|address| _ = subset.push(path, field.line).set("ip", field.line, address));
        for line in field.below.iter().skip(2) {
            if let [name, port, protocol] = line.words()[..] {
                let (line, own) = (line.number, subset.push("ports", line.number));
                own.set("name", line, given(name)).set("port", line, port).set("protocol", line, protocol);
            }
        }
    }
}

/// `service:80`
fn backend(text: &str, line: u32, draft: &mut Draft) {
    if let Some((name, port)) = text.split_once(':') {
        let key = if port.parse::<u16>().is_ok() { "service.port.number" } else { "service.port.name" };
        draft.set("service.name", line, name).set(key, line, port);
    }
}

pub fn ingress(all: Field, draft: &mut Draft) {
    draft.copy(all, &[("Ingress Class", "spec.ingressClassName")]);
    let default = all.get("Default backend");
    // Old versions make this one up where there is none.
    if default.value.contains(':') && !default.value.starts_with("default-http-backend:80") {
        backend(
            default.value.split(' ').next().unwrap_or(""),
            default.line,
            draft.at("spec.defaultBackend", default.line),
        );
    }
    for (line, text) in all.get("TLS").values() {
        if let Some((secret, hosts)) = text.split_once(" terminates") {
            draft.push("spec.tls", line).set("secretName", line, secret).set_each("hosts", line, parts(hosts));
        }
    }
    for line in all.get("Rules").below.iter().skip(2) {
        let words: Vec<&str> = line.words().into_iter().take_while(|word| !word.starts_with('(')).collect();
        let (line, path) = (line.number, words.iter().find(|word| word.starts_with('/')));
        if let Some(host) = words.first().filter(|word| !word.starts_with('/') && !word.contains(':')) {
            draft.push("spec.rules", line).set("host", line, if *host == "*" { "" } else { host });
        }
        if let Some((service, rule)) = words.last().filter(|word| word.contains(':')).zip(draft.last_item("spec.rules"))
        {
            backend(
                service,
                line,
                rule.push("http.paths", line).set("path", line, path.unwrap_or(&"")).at("backend", line),
            );
        }
    }
}

pub fn route(all: Field, draft: &mut Draft) {
    let paths = [
        ("Requested Host", "spec.host"),
        ("Path", "spec.path"),
        ("TLS Termination", "spec.tls.termination"),
        ("Service", "spec.to.name"),
    ];
    draft.copy(all, &paths);
    let port = all.get("Endpoint Port");
    draft.set("spec.port.targetPort", port.line, if port.value.starts_with('<') { "" } else { port.value });
}

fn selector(field: Field, key: &str, draft: &mut Draft) {
    draft.at(key, field.line);
    draft.set_selector(key, field.line, if field.value.starts_with('<') { "" } else { field.value });
}

pub fn policy(all: Field, draft: &mut Draft) {
    let (spec, draft) = (all.get("Spec"), draft.at("spec", all.get("Spec").line));
    selector(spec.get("PodSelector"), "podSelector", draft);
    draft.set_each("policyTypes", spec.get("Policy Types").line, parts(spec.get("Policy Types").value));
    for (key, path, peers) in
        [("Allowing ingress traffic", "ingress", "from"), ("Allowing egress traffic", "egress", "to")]
    {
        let mut is_open = false;
        for field in spec.get(key).fields() {
            let line = field.line;
            // Dashes stand between rules, and a remark in place of none.
            if field.key.is_empty() {
                is_open = false;
                continue;
            }
            if !std::mem::replace(&mut is_open, true) {
                draft.push(path, line);
            }
            let Some(rule) = draft.last_item(path) else { continue };
            match field.key {
                "To Port" | "To Port Range" if !field.value.starts_with('<') => {
                    let (ports, protocol) = field.value.split_once('/').unwrap_or((field.value, ""));
                    let (port, end) = ports.split_once('-').filter(|_| field.key != "To Port").unwrap_or((ports, ""));
                    rule.push("ports", line)
                        .set("port", line, port)
                        .set("endPort", line, end)
                        .set("protocol", line, protocol);
                }
                "From" | "To" if field.value.is_empty() => peer(field, rule.push(peers, line)),
                _ => {}
            }
        }
    }
}

fn peer(field: Field, draft: &mut Draft) {
    for own in field.fields() {
        match own.key {
            "PodSelector" => selector(own, "podSelector", draft),
            "NamespaceSelector" => selector(own, "namespaceSelector", draft),
            "IPBlock" => {
                draft.copy(own, &[("CIDR", "ipBlock.cidr")]);
                draft.set_each("ipBlock.except", own.get("Except").line, parts(own.get("Except").value));
            }
            _ => {}
        }
    }
}

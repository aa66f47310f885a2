//! Rancher's log collector, which runs on one node of an RKE, RKE2, K3s or kubeadm cluster.

use super::{Kind, Place, Purpose, log_named, pod_log};

const DISTRIBUTIONS: [&str; 4] = ["rke2", "k3s", "k8s", "kubeadm"];

pub fn place(parts: &[&str]) -> Option<Place> {
    let [root, rest @ ..] = parts else { return None };
    let Some(host) = host(root) else {
        // Somebody renamed the top folder.
        let is_marker = matches!(parts, ["rke2" | "k3s", "podlogs" | "kubectl" | "crictl" | "pod-manifests", _]);
        return is_marker.then(|| Place::new(Kind::Rancher, from_api(parts).unwrap_or_else(|| from_node(parts))));
    };
    let others = ["systeminfo", "systemlogs", "journald", "networking", "etcd", "docker", "rancher"];
    let is_known = rest.len() > 1 && (DISTRIBUTIONS.contains(&rest[0]) || others.contains(&rest[0]));
    is_known.then(|| match from_api(rest) {
        Some(purpose) => Place::new(Kind::Rancher, purpose),
        None => Place::new(Kind::Rancher, from_node(rest)).on(host),
    })
}

/// The top folder is the host's name and the time.
fn host(root: &str) -> Option<&str> {
    const TIME: &str = "-0000-00-00_00_00_00";
    let (host, time) = root.split_at_checked(root.len().checked_sub(TIME.len())?)?;
    let fits = |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    (!host.is_empty() && time.bytes().zip(TIME.bytes()).all(fits)).then_some(host)
}

/// What `kubectl` fetched is about any node.
fn from_api(parts: &[&str]) -> Option<Purpose> {
    Some(match parts {
        [_, "kubectl", "api-resources" | "version"] => Purpose::Reference,
        [_, "kubectl", ..] => Purpose::Unknown,
        // The name is NAMESPACE-POD. Only the list of pods can tell where the namespace ends.
        [_, "podlogs", file] => {
            let pod = file.trim_end_matches("-previous");
            Purpose::ContainerLog(pod_log("", pod, "", pod != *file))
        }
        _ => return None,
    })
}

fn from_node(parts: &[&str]) -> Purpose {
    let is_system_log = |name: &str| ["syslog", "messages", "kern"].iter().any(|start| name.starts_with(start));
    match parts {
        ["journald", unit] | [_, "containerlogs", unit] => log_named(unit),
        ["systemlogs", name] if is_system_log(name) => log_named("journal"),
        ["systemlogs", name] if name.contains(".log") => log_named(name),
        ["systeminfo", "dmesg"] => log_named("kernel"),
        [_, "agent-logs", name] if name.starts_with("kubelet") => log_named("kubelet"),
        [_, "agent-logs" | "server-logs", name] | [_, name @ "containerd.log"] => log_named(name),
        [_, "crictl", "psa" | "pods"] | ["docker", "dockerpsa"] => Purpose::Unknown,
        [_, "containerinspect" | "podinspect", _] => Purpose::Objects(String::new()),
        _ => Purpose::Reference,
    }
}

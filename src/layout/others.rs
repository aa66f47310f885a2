//! Bundles from other collectors, and files that belong to none.

use super::{ContainerName, Kind, Place, Purpose, is_hex_id, log_named, objects_in, objects_named, pod_log, stem};

pub fn place(parts: &[&str]) -> Option<Place> {
    sosreport(parts)
        .or_else(|| installers(parts))
        .or_else(|| support_bundle(parts))
        .or_else(|| insights(parts))
        .or_else(|| kind(parts))
        .or_else(|| cluster_info(parts))
}

fn sosreport(parts: &[&str]) -> Option<Place> {
    let is_root = |name: &&str| name.starts_with("sosreport-") && !name.contains(".tar");
    let (root, rest) = match parts {
        ["sos_commands", ..] => ("sosreport-", parts),
        [root, "sos_commands", ..] => (*root, &parts[1..]),
        // Unpacking can double the top folder, and people keep other bundles beside a report.
        [_, rest @ ..] if rest.iter().any(|name| is_root(name) || is_other_root(name)) => return None,
        [root, rest @ ..] if is_root(root) && !rest.is_empty() => (*root, rest),
        _ => return None,
    };
    let purpose = match rest {
        ["sos_commands", _, .., name] => sos_command(name),
        ["var", "log", tail @ ..] => node_pod_log(tail).map_or(Purpose::Unknown, Purpose::ContainerLog),
        [name] if name.contains("log") => Purpose::Unknown,
        _ => Purpose::Reference,
    };
    Some(Place::new(Kind::Sosreport, purpose).on(root))
}

fn is_other_root(name: &str) -> bool {
    name == "sos_commands"
        || name == "cluster-scoped-resources"
        || name.starts_with("log-bundle-")
        || name.starts_with("must-gather.local")
}

/// sos names each file for the command that wrote it.
fn sos_command(name: &str) -> Purpose {
    let words: Vec<&str> = name.split('_').collect();
    match words.as_slice() {
        ["journalctl", .., "--unit" | "-u", unit] | ["journalctl", .., "--unit" | "-u", unit, "--boot"] => {
            log_named(unit)
        }
        ["journalctl", ..] if !name.contains("verbose") && !name.contains("--list") && !name.contains("--disk") => {
            log_named("journal")
        }
        ["crictl" | "podman" | "docker", "inspect", _] => Purpose::Objects(String::new()),
        ["crictl" | "podman" | "docker", "logs", .., id] if is_hex_id(id) => {
            Purpose::ContainerLog(ContainerName { id: (*id).to_owned(), ..ContainerName::default() })
        }
        ["dmesg"] => log_named("kernel"),
        ["master-logs", _, container] => Purpose::Log((*container).to_owned()),
        ["crictl", _, "-v"] => Purpose::Reference,
        ["crictl", "pods"] | ["crictl" | "podman" | "docker", "ps", ..] | ["oc" | "kubectl", ..] => Purpose::Unknown,
        _ => Purpose::Reference,
    }
}

fn installers(parts: &[&str]) -> Option<Place> {
    Some(match parts {
        ["agent-gather", "journal.export"] => Place::new(Kind::AgentGather, log_named("journal")),
        ["agent-gather", "container-status"] => Place::new(Kind::AgentGather, Purpose::Unknown),
        ["agent-gather", "etc" | "postgresql", ..]
        | ["agent-gather", "ipaddr" | "iplink" | "iproute" | "lsblk" | "resolv.conf"] => {
            Place::new(Kind::AgentGather, Purpose::Reference)
        }
        [host, name] if host.starts_with("logs_host_") && name.ends_with(".logs") => {
            let is_report = matches!(stem(name), "mount" | "report");
            Place::new(Kind::Assisted, if is_report { Purpose::Reference } else { log_named(name) }).on(host)
        }
        _ => return None,
    })
}

fn support_bundle(parts: &[&str]) -> Option<Place> {
    let purpose = match parts.strip_prefix(&["cluster-resources"])? {
        ["pods", "logs", namespace, pod, file] => {
            let name = stem(file).trim_end_matches("-previous");
            Purpose::ContainerLog(pod_log(namespace, pod, name, name != stem(file)))
        }
        [.., name] if name.ends_with("-errors.json") => Purpose::Reference,
        [plural] => objects_named(plural),
        [plural, namespace] => {
            return Some(Place::new(Kind::SupportBundle, objects_in(plural, namespace)).within(stem(namespace)));
        }
        ["custom-resources", .., name] => objects_in("", name),
        _ => Purpose::Reference,
    };
    Some(Place::new(Kind::SupportBundle, purpose))
}

fn insights(parts: &[&str]) -> Option<Place> {
    let objects = |plural| Place::new(Kind::Insights, objects_named(plural));
    Some(match parts {
        ["config", "version.json"] => objects("clusterversions"),
        ["config", "infrastructure.json"] => objects("infrastructures"),
        ["config", "clusteroperator", _] => objects("clusteroperators"),
        ["config", "node", _] => objects("nodes"),
        ["config", "pod", _, _] => objects("pods"),
        ["config", "machineconfigpools", _] => objects("machineconfigpools"),
        ["config", "machines", _, _] => objects("machines"),
        ["config", "node", "logs", name] => Place::new(Kind::Insights, log_named("kubelet")).on(stem(name)),
        ["config", "pod", namespace, "logs", pod, file] => {
            let (name, which) = stem(file).rsplit_once('_').unwrap_or((stem(file), ""));
            Place::new(Kind::Insights, Purpose::ContainerLog(pod_log(namespace, pod, name, which == "previous")))
        }
        ["conditional", "namespaces", namespace, "pods", pod, "containers", name, folder, _] => {
            let container = pod_log(namespace, pod, name, folder.ends_with("previous"));
            Place::new(Kind::Insights, Purpose::ContainerLog(container))
        }
        ["conditional", "namespaces" | "alerts", _, ..] | ["config", "clusteroperator" | "configmaps", _, _, ..] => {
            Place::new(Kind::Insights, Purpose::Reference)
        }
        ["events", name] if name.ends_with(".json") => Place { bundle: None, ..objects("events") },
        ["insights-operator", "gathers.json"] | ["config", "id"] => Place::new(Kind::Insights, Purpose::Reference),
        _ => return None,
    })
}

fn kind(parts: &[&str]) -> Option<Place> {
    match parts {
        ["kind-version.txt"] => Some(Place::new(Kind::Kind, Purpose::Reference)),
        [_, "inspect.json"] => Some(Place::new(Kind::Kind, Purpose::Reference)),
        [node, tail @ ..] => {
            let place = Place::new(Kind::Kind, Purpose::ContainerLog(node_pod_log(tail)?));
            Some(if *node == "log" { Place { bundle: None, ..place } } else { place.on(node) })
        }
        [] => None,
    }
}

/// The kubelet's own folders under `/var/log`.
fn node_pod_log(parts: &[&str]) -> Option<ContainerName> {
    match parts {
        ["pods", folder, name, file] => {
            let [namespace, pod, _uid] = folder.split('_').collect::<Vec<_>>()[..] else { return None };
            let attempt = Some(file.split('.').next()?.parse().ok()?);
            Some(ContainerName { attempt, ..pod_log(namespace, pod, name, false) })
        }
        ["containers", file] => {
            let [pod, namespace, rest] = stem(file).split('_').collect::<Vec<_>>()[..] else { return None };
            let (name, id) = rest.rsplit_once('-').filter(|(_, id)| is_hex_id(id))?;
            Some(ContainerName { id: id.to_owned(), ..pod_log(namespace, pod, name, false) })
        }
        _ => None,
    }
}

/// The logs of a dump say in their first line whose they are.
fn cluster_info(parts: &[&str]) -> Option<Place> {
    let is_marker = matches!(parts, [name] if stem(name) == "replication-controllers");
    is_marker.then(|| Place::new(Kind::ClusterInfo, objects_named(parts[0])))
}

pub fn loose(parts: &[&str]) -> Place {
    let [folders @ .., name] = parts else { return Place::default() };
    let is_in = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));
    let is_host_file = is_in(&["etc", "proc", "sys"]) || folders.windows(2).any(|pair| pair == ["var", "lib"]);
    let purpose = match objects_named(name) {
        _ if is_in(&["sos_logs", "sos_reports"]) || (is_host_file && !name.contains("log")) => Purpose::Reference,
        objects @ Purpose::Objects(_) if name.ends_with(".json") || name.ends_with(".yaml") => objects,
        _ => Purpose::Unknown,
    };
    Place { purpose, ..Place::default() }
}

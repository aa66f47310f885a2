//! The folder of a Prow job, with what its gather-extra step collects.

use super::{Kind, Place, Purpose, log_named, objects_in, pod_log, stem};

/// The name under which the output of a job, or of one of its steps, is known.
pub const BUILD_LOG: &str = "build-log";

pub fn place(parts: &[&str]) -> Option<Place> {
    let job = |purpose| Place::new(Kind::ProwJob, purpose);
    let extra = |purpose| Place::new(Kind::GatherExtra, purpose);
    Some(match parts {
        ["build-log.txt"] => job(log_named(BUILD_LOG)),
        ["prowjob.json" | "started.json" | "finished.json" | "podinfo.json" | "clone-records.json"]
        | ["clone-log.txt" | "ci-operator.log" | "ci-operator-step-graph.json" | "sidecar-logs.json" | "e2e.log"] => {
            job(Purpose::Reference)
        }
        // These describe the cluster that runs the job, and the installer's own temporary control plane.
        ["build-resources" | "build-logs", _] | ["artifacts", "release", "artifacts", _] => job(Purpose::Reference),
        [folder, _, ..] if folder.starts_with("clusterapi_output") => job(Purpose::Reference),
        [name] if name.starts_with("e2e-") && name.ends_with(".json") => {
            let is_intervals = ["events", "intervals", "timelines"].iter().any(|word| name[4..].starts_with(word));
            job(if is_intervals { Purpose::Objects(String::new()) } else { Purpose::Reference })
        }
        [name] if name.starts_with("e2e-") && name.ends_with(".html") => job(Purpose::Reference),
        ["gather-extra", "artifacts", name] if name.ends_with(".json") => extra(objects_in(name, name)),
        ["gather-extra", "artifacts", "metrics" | "network" | "junit", _, ..] | ["oc_cmds", _] => {
            extra(Purpose::Reference)
        }
        ["nodes", node, name @ ("journal" | "journal-previous" | "audit")] => extra(log_named(name)).on(node),
        ["pods", file] if file.ends_with(".log") => {
            let container = match stem(file).split('_').collect::<Vec<_>>().as_slice() {
                [namespace, pod, name] => pod_log(namespace, pod, name, false),
                [namespace, pod, name, "previous"] => pod_log(namespace, pod, name, true),
                _ => return None,
            };
            extra(Purpose::ContainerLog(container))
        }
        _ => return None,
    })
}

/// What the job wrote while it destroyed the cluster says nothing about the cluster's health.
pub fn is_teardown(parts: &[&str]) -> bool {
    parts.windows(3).any(|parts| parts[0] == "artifacts" && parts[2].contains("deprovision"))
}

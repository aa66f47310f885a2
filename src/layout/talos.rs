//! `talosctl support`: a folder for each node that was asked, and the objects of `kube-system`.

use super::{Kind, Place, Purpose, log_named, objects_named, pod_log, stem};
use std::net::IpAddr;

const SERVICES: [&str; 8] = ["apid", "containerd", "cri", "etcd", "kubelet", "machined", "trustd", "udevd"];

pub fn place(parts: &[&str]) -> Option<Place> {
    let [host, rest @ ..] = parts else { return None };
    let is_address = || host.parse::<IpAddr>().is_ok();
    let purpose = match rest {
        ["nodes.yaml"] if *host == "kubernetesResources" => return Some(objects("nodes")),
        ["systemPods.yaml"] if *host == "kubernetesResources" => return Some(objects("pods")),
        // The path names no pod, so the node and the container's name have to find it.
        ["kubernetes-logs", namespace, file] if is_address() || *namespace == "kube-system" => {
            let name = stem(file).trim_end_matches("-exited");
            Purpose::ContainerLog(pod_log(namespace, "", name, name != stem(file)))
        }
        ["service-logs", file] if file.ends_with(".state") => Purpose::Reference,
        ["service-logs", file] if is_address() || SERVICES.contains(&stem(file)) => match stem(file) {
            "cri" => log_named("containerd"),
            _ => log_named(file),
        },
        [file @ ("controller-runtime.log" | "dns-resolve-cache.log")] => log_named(file),
        ["resources", file] if file.ends_with(".yaml") && (file.contains(".talos.dev") || is_address()) => {
            Purpose::Reference
        }
        // Anybody may use these names, so they do not show which collector ran.
        ["dmesg.log"] if is_address() => {
            return Some(Place { purpose: log_named("kernel"), ..Place::default() }.on(host));
        }
        ["dependencies.dot" | "devices" | "io" | "mounts" | "processes" | "summary"] if is_address() => {
            return Some(Place { purpose: Purpose::Reference, ..Place::default() }.on(host));
        }
        _ => return None,
    };
    Some(Place::new(Kind::Talos, purpose).on(host))
}

fn objects(plural: &str) -> Place {
    Place::new(Kind::Talos, objects_named(plural))
}

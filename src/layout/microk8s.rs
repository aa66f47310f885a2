//! `microk8s inspect`: each daemon's journal and status, and what `kubectl` printed.

use super::{Kind, Place, Purpose, log_named};

pub fn place(parts: &[&str]) -> Option<Place> {
    let is_daemon = |folder: &str| folder.starts_with("snap.microk8s.daemon-");
    let purpose = match parts {
        [daemon, "journal.log"] if is_daemon(daemon) => log_named("journal"),
        [daemon, "systemctl.log"] if is_daemon(daemon) => Purpose::Unknown,
        ["inspection-report", "apparmor", "dmesg"] => log_named("kernel"),
        ["inspection-report", "k8s", name] if *name == "cluster-info-dump" || name.starts_with("get-") => {
            Purpose::Unknown
        }
        ["inspection-report", "kubeflow", _] => Purpose::Unknown,
        ["inspection-report", "apparmor" | "args" | "dqlite" | "juju" | "k8s" | "network" | "sys", _, ..] => {
            Purpose::Reference
        }
        _ => return None,
    };
    Some(Place::new(Kind::Microk8s, purpose))
}

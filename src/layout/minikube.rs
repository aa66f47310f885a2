//! `minikube logs`: one file, with a heading such as `==> kubelet <==` above each section.

use super::{ContainerName, Kind, Place, Purpose, is_hex_id, log_named};

/// The place of the section under this line. `tail` prints such headings too, so a title that could be a file's name
/// gives no kind of bundle.
pub fn section(line: &str) -> Option<Place> {
    let title = line.trim_end().trim_start_matches("* ").strip_prefix("==> ")?.strip_suffix(" <==")?;
    let own = |purpose| Place::new(Kind::Minikube, purpose);
    let common = |purpose| Place { purpose, ..Place::default() };
    Some(match title {
        "Audit" => own(Purpose::Reference),
        "Last Start" => own(log_named("minikube")),
        "container status" | "describe nodes" => own(Purpose::Unknown),
        "Docker" | "CRI-O" | "containerd" | "kubelet" => common(log_named(&title.to_lowercase().replace('-', ""))),
        "dmesg" => common(log_named("kernel")),
        "kernel" => common(Purpose::Reference),
        // Early releases give no container id.
        "coredns"
        | "etcd"
        | "kube-apiserver"
        | "kube-controller-manager"
        | "kube-proxy"
        | "kube-scheduler"
        | "storage-provisioner" => common(log_named(title)),
        _ => {
            let (name, id) = title.strip_suffix(']')?.split_once(" [")?;
            let id = Some(id.trim_matches('"')).filter(|id| is_hex_id(id))?.to_owned();
            own(Purpose::ContainerLog(ContainerName { name: name.to_owned(), id, ..ContainerName::default() }))
        }
    })
}

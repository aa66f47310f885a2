//! The output of `oc adm must-gather` and `oc adm inspect`.

use super::{ContainerName, Kind, Place, Purpose, log_named, objects_in, objects_named, pod_log, stem};

pub fn place(parts: &[&str]) -> Option<Place> {
    let inspect = |purpose| Place::new(Kind::Inspect, purpose);
    let script = |purpose| Place::new(Kind::MustGather, purpose);
    Some(match parts {
        // ODF's collector keeps a second tree in here.
        ["namespaces", "all", "namespaces", _, _, ..] => return None,
        // HyperShift joins pod and container with a dash. The name is split once the pods are known.
        ["namespaces", namespace, "core", "pods", "logs", file] if file.ends_with(".log") => {
            let joined = stem(file).strip_suffix("-previous");
            inspect(Purpose::ContainerLog(pod_log(namespace, joined.unwrap_or(stem(file)), "", joined.is_some())))
        }
        ["namespaces", namespace, "core", "pods", pod, name, "logs", file] => {
            inspect(Purpose::ContainerLog(pod_log(namespace, pod, name, file.starts_with("previous"))))
        }
        ["namespaces", namespace, "pods", pod, name, .., "logs", file] => {
            inspect(Purpose::ContainerLog(pod_log(namespace, pod, name, file.starts_with("previous"))))
        }
        ["namespaces", namespace, "pods", pod, name, .., "logs", "rotated", file] => {
            let attempt = file.split('.').next().and_then(|count| count.parse().ok());
            inspect(Purpose::ContainerLog(ContainerName { attempt, ..pod_log(namespace, pod, name, false) }))
        }
        ["namespaces", _, "pods", _, name] if name.ends_with(".yaml") => inspect(objects_named("pods")),
        ["namespaces", namespace, _, plural, ..] => inspect(objects_in(plural, parts.last()?)).within(namespace),
        ["cluster-scoped-resources", _, plural, ..] => inspect(objects_in(plural, parts.last()?)).within(""),
        ["namespaces", _, name] => inspect(objects_in("namespaces", name)),
        ["host_service_logs", .., name] => script(log_named(name)),
        ["nodes", node, name] if name.ends_with("_logs_kubelet") => script(log_named("kubelet")).on(node),
        ["nodes", node, "dmesg"] => script(log_named("kernel")).on(node),
        ["nodes", _, "sysinfo.log" | "sysinfo.tgz", ..] => script(Purpose::Reference),
        // The collector's notes on itself, which hold its own pod.
        ["nodes", "debug"] => script(Purpose::Reference),
        ["static-pods", _, name] => {
            let node = name.split_once("-termination").or_else(|| name.split_once("-startup"))?.0;
            Place { is_history: true, ..script(log_named("kube-apiserver")).on(node) }
        }
        ["audit_logs", server, _] => script(Purpose::Log(format!("{server}-audit"))),
        ["insights-data", ..] => Place { is_history: true, ..script(Purpose::Reference) },
        ["etcd_info" | "network_logs" | "ingress_controllers" | "machine_config_ondisk", _, ..]
        | ["monitoring", "prometheus" | "alertmanager" | "alerts.json", ..] => script(Purpose::Reference),
        ["gather.logs" | "must-gather.logs" | "must-gather.log"] => script(Purpose::Reference),
        ["event-filter.html" | "timestamp"] => inspect(Purpose::Reference),
        _ => return None,
    })
}

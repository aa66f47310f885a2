//! The objects that a spec names.

use super::Relation;
use crate::cluster::objects::Entry;
use crate::object::{Name, Value, kinds};

pub struct Reference<'a> {
    pub relation: Relation,
    pub name: Name,
    /// Where the spec names it.
    pub value: Value<'a>,
    /// The entry of a Secret or a ConfigMap that it needs.
    pub key: Option<Value<'a>>,
    pub is_optional: bool,
}

/// In a pod's spec: the path to each reference, the key of its name, and its kind.
const OF_PODS: [(&str, &str, &str); 9] = [
    ("volumes[*].persistentVolumeClaim", "claimName", "PersistentVolumeClaim"),
    ("volumes[*].secret", "secretName", "Secret"),
    ("volumes[*].configMap", "name", "ConfigMap"),
    ("volumes[*].projected.sources[*].secret", "name", "Secret"),
    ("volumes[*].projected.sources[*].configMap", "name", "ConfigMap"),
    ("imagePullSecrets[*]", "name", "Secret"),
    ("", "serviceAccountName", "ServiceAccount"),
    ("", "priorityClassName", "PriorityClass"),
    ("", "runtimeClassName", "RuntimeClass"),
];

const OF_CONTAINERS: [(&str, &str, &str); 4] = [
    ("env[*].valueFrom.secretKeyRef", "name", "Secret"),
    ("env[*].valueFrom.configMapKeyRef", "name", "ConfigMap"),
    ("envFrom[*].secretRef", "name", "Secret"),
    ("envFrom[*].configMapRef", "name", "ConfigMap"),
];

/// The same for other kinds, each of which comes first.
const OF_OTHERS: [(&str, &str, &str, &str); 9] = [
    ("PersistentVolumeClaim", "spec", "volumeName", "PersistentVolume"),
    ("PersistentVolumeClaim", "spec", "storageClassName", "StorageClass"),
    ("Route", "spec.to", "name", "Service"),
    ("Ingress", "spec.rules[*].http.paths[*].backend.service", "name", "Service"),
    ("Ingress", "spec.defaultBackend.service", "name", "Service"),
    ("Ingress", "spec.tls[*]", "secretName", "Secret"),
    ("APIService", "spec.service", "name", "Service"),
    ("ValidatingWebhookConfiguration", "webhooks[*].clientConfig.service", "name", "Service"),
    ("MutatingWebhookConfiguration", "webhooks[*].clientConfig.service", "name", "Service"),
];

const WITH_PODS: [&str; 7] = ["Pod", "Deployment", "DeploymentConfig", "StatefulSet", "DaemonSet", "Job", "CronJob"];

/// The spec of a pod, or of the pods that a workload makes.
pub fn pod_spec(object: Value<'_>) -> Value<'_> {
    let paths = ["spec.template.spec", "spec.jobTemplate.spec.template.spec", "spec"];
    paths.iter().map(|path| object.at(path)).find(|spec| spec.get("containers").exists()).unwrap_or_default()
}

/// `object` is the whole of `entry`.
pub fn references<'a>(entry: &Entry, object: Value<'a>) -> Vec<Reference<'a>> {
    let (spec, mut found) = (pod_spec(object), Vec::new());
    let mut add = |from: Value<'a>, path: &str, key: &str, kind: &str| {
        for (holder, value) in from.all(path).into_iter().filter_map(|holder| Some((holder, holder.field(key)?))) {
            let is_namespaced = kinds::find(kind).is_some_and(|kind| kind.is_namespaced);
            let namespace =
                if is_namespaced { holder.field("namespace").map_or(entry.namespace(), Value::scalar) } else { "" };
            found.push(Reference {
                relation: if path.starts_with("volumes") || kind == "PersistentVolume" {
                    Relation::Mounts
                } else {
                    Relation::Refers
                },
                name: Name::of(&kinds::key(kind, ""), namespace, value.scalar()),
                value,
                key: holder.field("key"),
                // The kubelet pulls without a pull secret that it cannot find.
                is_optional: holder.is_true("optional") || path.starts_with("imagePullSecrets"),
            });
        }
    };
    OF_PODS.iter().for_each(|(path, key, kind)| add(spec, path, key, kind));
    for container in spec.list("initContainers").chain(spec.list("containers")) {
        OF_CONTAINERS.iter().for_each(|(path, key, kind)| add(container, path, key, kind));
    }
    OF_OTHERS
        .iter()
        .filter(|(own, ..)| *own == entry.kind())
        .for_each(|(_, path, key, kind)| add(object, path, key, kind));
    found
}

pub fn is_referable(kind: &str) -> bool {
    OF_PODS.iter().any(|(.., own)| *own == kind) || OF_OTHERS.iter().any(|(.., own)| *own == kind)
}

pub fn may_refer(from: &str, to: &str) -> bool {
    (WITH_PODS.contains(&from) && OF_PODS.iter().any(|(.., own)| *own == to))
        || OF_OTHERS.iter().any(|(own, .., target)| (*own, *target) == (from, to))
}

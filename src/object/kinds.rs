//! The kinds that Kubernetes and OpenShift have built in, and the names that paths and commands give them.

pub struct Kind {
    pub name: &'static str,
    pub group: &'static str,
    pub plural: &'static str,
    pub short_names: &'static [&'static str],
    pub is_namespaced: bool,
}

const fn namespaced(
    name: &'static str,
    group: &'static str,
    plural: &'static str,
    short_names: &'static [&'static str],
) -> Kind {
    Kind { name, group, plural, short_names, is_namespaced: true }
}

const fn global(
    name: &'static str,
    group: &'static str,
    plural: &'static str,
    short_names: &'static [&'static str],
) -> Kind {
    Kind { is_namespaced: false, ..namespaced(name, group, plural, short_names) }
}

const CONFIG: &str = "config.openshift.io";
const MACHINE: &str = "machine.openshift.io";
const MACHINE_CONFIG: &str = "machineconfiguration.openshift.io";
const ADMISSION: &str = "admissionregistration.k8s.io";
const NETWORKING: &str = "networking.k8s.io";
const RBAC: &str = "rbac.authorization.k8s.io";
const OLM: &str = "operators.coreos.com";

/// Links name these without their group, so no kind may join or leave this list.
const WITHOUT_GROUP: &[Kind] = &[
    namespaced("Pod", "", "pods", &["po"]),
    namespaced("Event", "events.k8s.io", "events", &["ev"]),
    global("ClusterOperator", CONFIG, "clusteroperators", &["co"]),
    global("ClusterVersion", CONFIG, "clusterversions", &[]),
    namespaced("Machine", MACHINE, "machines", &[]),
    namespaced("MachineSet", MACHINE, "machinesets", &[]),
    global("MachineConfigPool", MACHINE_CONFIG, "machineconfigpools", &["mcp"]),
    global("MachineConfig", MACHINE_CONFIG, "machineconfigs", &["mc"]),
    global("CertificateSigningRequest", "certificates.k8s.io", "certificatesigningrequests", &["csr"]),
    namespaced("Deployment", "apps", "deployments", &["deploy"]),
    namespaced("DaemonSet", "apps", "daemonsets", &["ds"]),
    namespaced("StatefulSet", "apps", "statefulsets", &["sts"]),
    namespaced("ReplicaSet", "apps", "replicasets", &["rs"]),
    namespaced("Job", "batch", "jobs", &[]),
    namespaced("CronJob", "batch", "cronjobs", &["cj"]),
    namespaced("Route", "route.openshift.io", "routes", &[]),
    namespaced("PodDisruptionBudget", "policy", "poddisruptionbudgets", &["pdb"]),
];

const OTHERS: &[Kind] = &[
    global("Node", "", "nodes", &["no"]),
    global("Namespace", "", "namespaces", &["ns"]),
    global("PersistentVolume", "", "persistentvolumes", &["pv", "pvs"]),
    namespaced("PersistentVolumeClaim", "", "persistentvolumeclaims", &["pvc", "pvcs"]),
    namespaced("ReplicationController", "", "replicationcontrollers", &["rc"]),
    namespaced("ConfigMap", "", "configmaps", &["cm"]),
    namespaced("Secret", "", "secrets", &[]),
    namespaced("Service", "", "services", &["svc"]),
    namespaced("Endpoints", "", "endpoints", &["ep"]),
    namespaced("ServiceAccount", "", "serviceaccounts", &["sa"]),
    namespaced("ResourceQuota", "", "resourcequotas", &["quota"]),
    namespaced("LimitRange", "", "limitranges", &["limits"]),
    namespaced("EndpointSlice", "discovery.k8s.io", "endpointslices", &[]),
    namespaced("Ingress", NETWORKING, "ingresses", &["ing"]),
    namespaced("NetworkPolicy", NETWORKING, "networkpolicies", &["netpol"]),
    namespaced("HorizontalPodAutoscaler", "autoscaling", "horizontalpodautoscalers", &["hpa"]),
    namespaced("Lease", "coordination.k8s.io", "leases", &[]),
    global("StorageClass", "storage.k8s.io", "storageclasses", &["sc"]),
    global("PriorityClass", "scheduling.k8s.io", "priorityclasses", &["pc"]),
    global("RuntimeClass", "node.k8s.io", "runtimeclasses", &[]),
    global("APIService", "apiregistration.k8s.io", "apiservices", &[]),
    global("CustomResourceDefinition", "apiextensions.k8s.io", "customresourcedefinitions", &["crd", "crds"]),
    global("ValidatingWebhookConfiguration", ADMISSION, "validatingwebhookconfigurations", &[]),
    global("MutatingWebhookConfiguration", ADMISSION, "mutatingwebhookconfigurations", &[]),
    namespaced("Role", RBAC, "roles", &[]),
    namespaced("RoleBinding", RBAC, "rolebindings", &[]),
    global("ClusterRole", RBAC, "clusterroles", &[]),
    global("ClusterRoleBinding", RBAC, "clusterrolebindings", &[]),
    global("Infrastructure", CONFIG, "infrastructures", &[]),
    namespaced("DeploymentConfig", "apps.openshift.io", "deploymentconfigs", &["dc"]),
    namespaced("BuildConfig", "build.openshift.io", "buildconfigs", &["bc"]),
    namespaced("ImageStream", "image.openshift.io", "imagestreams", &["is"]),
    global("SecurityContextConstraints", "security.openshift.io", "securitycontextconstraints", &["scc"]),
    namespaced("Subscription", OLM, "subscriptions", &["sub", "subs"]),
    namespaced("ClusterServiceVersion", OLM, "clusterserviceversions", &["csv", "csvs"]),
    namespaced("CatalogSource", OLM, "catalogsources", &["catsrc"]),
    namespaced("InstallPlan", OLM, "installplans", &["ip"]),
    namespaced("BareMetalHost", "metal3.io", "baremetalhosts", &["bmh"]),
];

/// The kind that a word stands for: its name, plural or short name, in any case.
pub fn find(word: &str) -> Option<&'static Kind> {
    WITHOUT_GROUP.iter().chain(OTHERS).find(|kind| {
        [kind.name, kind.plural].iter().chain(kind.short_names).any(|name| name.eq_ignore_ascii_case(word))
    })
}

/// A kind as links name it. Without an `apiVersion`, a built-in kind is meant.
pub fn key(kind: &str, api_version: &str) -> String {
    let built_in = || OTHERS.iter().find(|own| own.name == kind && api_version.is_empty()).map_or("", |own| own.group);
    let group = api_version.split_once('/').map_or_else(built_in, |(group, _)| group);
    let is_usual = |own: &Kind| own.name == kind && (own.group == group || group == "extensions");
    if group.is_empty() || WITHOUT_GROUP.iter().any(is_usual) { kind.to_owned() } else { format!("{kind}.{group}") }
}

/// A key without its group.
pub fn bare(key: &str) -> &str {
    key.split('.').next().unwrap_or(key)
}

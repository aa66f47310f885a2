//! Failing clusters that can be built at any date, and with or without an unrelated failure.

use gatherscope::sample::{Bundle, Install, Moment, uid};
use serde_json::{Value, json};

use crate::support::cluster::{Cluster, set_condition};
use crate::support::faults::bootstrap;
use crate::support::moment;
use crate::support::yaml::document;

/// The user's two workloads. The first calls the second.
pub const WORKLOADS: [&str; 2] = ["tally", "cellar"];
pub const CRASH: &str = "price list has two last pages";
pub const KUBELET_CRASH: &str = "core 9 under two dies";
pub const COMPLAINT: &str = "basket cannot be priced";
pub const UNRELATED_CRASH: &str = "ribbon spool is wound backwards";

#[derive(Clone, Copy, Debug)]
pub enum Scene {
    CrashLoop,
    Selector,
    Quota,
    NodeDown,
    StalledBootstrap,
}

#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// Seconds to add to every time.
    pub shift: i64,
    /// The node of an unrelated crash loop, and how many seconds before the gather it began.
    pub unrelated: Option<(usize, i64)>,
}

pub struct Built {
    pub bundle: Bundle,
    pub nodes: Vec<String>,
}

impl Scene {
    pub const ALL: [Scene; 5] =
        [Scene::CrashLoop, Scene::Selector, Scene::Quota, Scene::NodeDown, Scene::StalledBootstrap];

    /// What its cause must show.
    pub fn cause(self) -> &'static str {
        match self {
            Scene::CrashLoop => CRASH,
            Scene::Selector => "retired",
            Scene::Quota => "quota",
            Scene::NodeDown => "Kubelet stopped posting node status",
            Scene::StalledBootstrap => KUBELET_CRASH,
        }
    }

    pub fn build(self, setting: &Setting) -> Built {
        let start = moment("2024-02-06T08:12:00Z") + setting.shift;
        let inject = match self {
            Scene::CrashLoop => crash_loop,
            Scene::Selector => selector_matches_nothing,
            Scene::Quota => quota_is_used_up,
            Scene::NodeDown => node_is_down,
            Scene::StalledBootstrap => return stalled_bootstrap(start, setting),
        };
        let mut cluster = Cluster::healthy("alder", "192.0.2", start);
        cluster.add_pod("shop", "tally", "ReplicaSet", 3, "tally");
        cluster.add_pod("shop", "cellar", "ReplicaSet", 4, "cellar");
        add_service(&mut cluster, "cellar");
        inject(&mut cluster);
        if let Some((node, age)) = setting.unrelated {
            let pod = cluster.add_pod("press", "stamper", "ReplicaSet", node, "stamper");
            let fatal = format!("$F main.go:31] {UNRELATED_CRASH}");
            cluster.crash_loop(pod, "stamper", cluster.collected - age, 1, &fatal);
        }
        Built { bundle: cluster.must_gather(), nodes: cluster.nodes.iter().map(|node| node.name.clone()).collect() }
    }
}

fn crash_loop(cluster: &mut Cluster) {
    let since = cluster.onset();
    cluster.crash_loop(cluster.pod_of("cellar"), "cellar", since, 1, &format!("$F main.go:52] {CRASH}"));
    add_deployment(cluster, "cellar", 1, since);
    fail_calls(cluster);
}

fn selector_matches_nothing(cluster: &mut Cluster) {
    let since = cluster.onset();
    add_service(cluster, "retired");
    cluster.crash_loop(cluster.pod_of("tally"), "tally", since, 1, &format!("$F main.go:40] {}", refused()));
    add_deployment(cluster, "tally", 1, since);
}

fn quota_is_used_up(cluster: &mut Cluster) {
    let (since, pod) = (cluster.onset(), cluster.pod_of("cellar"));
    let replica_set = add_deployment(cluster, "cellar", 1, since);
    let name = cluster.pods.remove(pod).name;
    let mut quota = object(cluster, "v1", "ResourceQuota", "budget");
    quota["spec"] = json!({"hard": {"pods": "1"}});
    quota["status"] = json!({"hard": {"pods": "1"}, "used": {"pods": "1"}});
    add_list(cluster, "core/resourcequotas", quota);
    let message = format!(
        "Error creating: pods \"{name}\" is forbidden: exceeded quota: budget, requested: pods=1, used: pods=1, limited: pods=1"
    );
    let span = cluster.ongoing(since);
    cluster.warn(["ReplicaSet", "shop", &replica_set], span, "replicaset-controller", "FailedCreate", &message);
    fail_calls(cluster);
}

fn node_is_down(cluster: &mut Cluster) {
    let since = cluster.onset();
    cluster.silence_node(4, since);
    add_deployment(cluster, "cellar", 1, since);
    fail_calls(cluster);
}

fn stalled_bootstrap(start: Moment, setting: &Setting) -> Built {
    let install = Install { cluster: "alder".into(), subnet: "192.0.2".into(), start, vip_taker: 1 };
    let mut gather = install.passing();
    bootstrap::kubelet_dies_of_an_invented_error(&install, &mut gather);
    if setting.unrelated.is_some() {
        let [created, started, finished] = [900, 150, 140].map(|age| (gather.collected - age).to_string());
        let exit = json!({"exitCode": 1, "message": UNRELATED_CRASH, "startedAt": started, "finishedAt": finished});
        gather.resources.entry("pods").or_default().push(json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": "stamper", "namespace": "press", "creationTimestamp": created},
            "spec": {"containers": [{"name": "stamper"}]},
            "status": {"phase": "Running", "containerStatuses": [{
                "name": "stamper", "ready": false, "restartCount": 7,
                "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": exit},
            }]},
        }));
    }
    Built { bundle: gather.bundle(), nodes: gather.masters.iter().map(|host| host.name.clone()).collect() }
}

fn refused() -> String {
    format!(
        "{COMPLAINT}: Get \"http://cellar.shop.svc:8080/prices\": dial tcp 172.30.9.9:8080: connect: connection refused"
    )
}

fn fail_calls(cluster: &mut Cluster) {
    cluster.complain("tally", cluster.onset() + 20, 30, &format!("$E basket.go:77] {}", refused()));
}

fn object(cluster: &Cluster, api_version: &str, kind: &str, name: &str) -> Value {
    let created = (cluster.installed + 900).to_string();
    let metadata = json!({"name": name, "namespace": "shop", "uid": uid(name), "creationTimestamp": created});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

fn add_list(cluster: &mut Cluster, path: &str, item: Value) {
    let kind = format!("{}List", item["kind"].as_str().unwrap());
    let list = json!({"apiVersion": item["apiVersion"], "kind": kind, "items": [item]});
    cluster.files.insert(format!("namespaces/shop/{path}.yaml"), document(&list));
}

fn add_service(cluster: &mut Cluster, selected: &str) {
    let mut service = object(cluster, "v1", "Service", "cellar");
    service["spec"] = json!({
        "clusterIP": "172.30.9.9", "type": "ClusterIP", "selector": {"app": selected},
        "ports": [{"port": 8080, "protocol": "TCP", "targetPort": 8080}],
    });
    add_list(cluster, "core/services", service);
}

/// Adds the Deployment of a workload that has had no ready pod for a while, and returns the name of its ReplicaSet.
pub fn add_deployment(cluster: &mut Cluster, name: &str, wanted: usize, since: Moment) -> String {
    let set_name = cluster.pods[cluster.pod_of(name)].name.rsplit_once('-').unwrap().0.to_owned();
    let mut deployment = object(cluster, "apps/v1", "Deployment", name);
    let mut set = object(cluster, "apps/v1", "ReplicaSet", &set_name);
    for owner in [&mut deployment, &mut set] {
        owner["spec"] = json!({
            "replicas": wanted, "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": name}]}},
        });
        owner["status"] = json!({"observedGeneration": 1});
    }
    let message = "Deployment does not have minimum availability.";
    set_condition(&mut deployment, "Available", "False", since, "MinimumReplicasUnavailable", message);
    set["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "apps/v1", "controller": true, "kind": "Deployment", "name": name, "uid": uid(name)}]);
    add_list(cluster, "apps/deployments", deployment);
    add_list(cluster, "apps/replicasets", set);
    set_name
}

/// Writes a rule of the user's own into a folder. `fields` are further lines of TOML.
pub fn write_rule(folder: &std::path::Path, id: &str, nature: &str, says: &[&str], fields: &str) {
    let sample = says[0];
    let text = format!(
        "title = \"Known here: {sample}\"\nnature = \"{nature}\"\ncomponent = \"workload\"\n\
         means = \"The shop has seen this before.\"\nnext = [\"Read the runbook.\"]\n\
         source = \"https://example.com/runbook\"\n{fields}\n[[match]]\nsays = {says:?}\n\
         [samples]\nmatch = [\"{sample}\"]\nmiss = [\"all is well\"]\n"
    );
    std::fs::write(folder.join(format!("{id}.toml")), text).unwrap();
}

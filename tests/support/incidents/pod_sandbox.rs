//! An early, incomplete log bundle in which one operator's pod never gets a network.

use gatherscope::sample::{Bundle, Log, Moment, hex_id, uid};
use serde_json::{Value, json};

use crate::support::moment;

pub const OPERATOR_POD: &str = "kube-controller-manager-operator-7b9f6d5c48-w4jzq";
pub const UNREACHED_MASTER: &str = "10.0.160.73";
const NAMESPACE: &str = "openshift-kube-controller-manager-operator";
const MASTERS: [(&str, &str); 3] =
    [("ip-10-0-131-20", "10.0.131.20"), ("ip-10-0-147-8", "10.0.147.8"), ("ip-10-0-160-73", UNREACHED_MASTER)];

/// bootkube gives up after twenty minutes and needs some seconds to start again.
const ROUND: i64 = 1212;
const ROUNDS: i64 = 10;
const START: &str = "2020-02-18T10:05:00Z";
const LENGTH: i64 = 300 + ROUNDS * ROUND + 500;

pub fn bundle() -> Bundle {
    let start = moment(START);
    let end = start + LENGTH;
    let mut bundle = Bundle::new("log-bundle", end);
    for (unit, log) in bootstrap_journals(start, end) {
        bundle.file(
            &format!("bootstrap/journals/{unit}.log"),
            Log::banner(start, end) + &log.journal("ip-10-0-7-41", false),
        );
    }
    for (index, (name, address)) in MASTERS.into_iter().enumerate() {
        bundle.folder(&format!("control-plane/{address}"));
        if address != UNREACHED_MASTER {
            let mut kubelet = Log::new(name);
            kubelet.program("hyperkube", 1033).set("node", name);
            kubelet.say(start + 340, "$I kubelet_node_status.go:75] Successfully registered node $node");
            kubelet.chatter(
                start + 345,
                end,
                30,
                "$I kubelet_getters.go:172] status for pod etcd-member-$node updated to Running",
            );
            bundle.file(
                &format!("control-plane/{address}/journals/kubelet.log"),
                Log::banner(start + 150, end) + &kubelet.journal(name, false),
            );
            bundle.file(
                &format!("control-plane/{address}/containers/sdn.log"),
                sdn_log(start + index as i64, end).plain(),
            );
        }
    }
    for (name, items) in objects(start, end) {
        bundle.file(
            &format!("resources/{name}.json"),
            format!("{:#}\n", json!({"apiVersion": "v1", "items": items, "kind": "List"})),
        );
    }
    for name in ["clusteroperators", "clusterversion", "machineconfigpools", "kubecontrollermanager"] {
        bundle.file(&format!("resources/{name}.json"), "");
    }
    bundle
}

/// The same failure when the API gave the collector nothing. Only the sandbox's event was saved, and the masters run pods.
pub fn bundle_without_resources() -> Bundle {
    let (mut bundle, start) = (bundle(), moment(START));
    let end = start + LENGTH;
    let [.., (_, mut events)] = objects(start, end);
    events.retain(|event| event["reason"] == "FailedCreatePodSandBox");
    bundle.retain(|path| !path.starts_with("resources/"));
    for name in ["pods", "nodes", "events", "clusteroperators", "clusterversion"] {
        bundle.file(&format!("resources/{name}.json"), "");
    }
    for (name, address) in &MASTERS[..2] {
        // The journal no longer reaches back to the node's registration.
        let mut kubelet = Log::new(name);
        let running = r#"$I kubelet.go:1930] SyncLoop (PLEG): "sdn-k0x7b_openshift-sdn(4f1c22ab)", event: &pleg.PodLifecycleEvent{ID:"4f1c22ab", Type:"ContainerStarted"}"#;
        kubelet.program("hyperkube", 1033).set("node", name).say(start + 400, running);
        let status = "$I kubelet_getters.go:172] status for pod etcd-member-$node updated to Running";
        kubelet.chatter(start + 405, end, 30, status);
        bundle.file(&format!("control-plane/{address}/journals/kubelet.log"), kubelet.journal(name, false));
    }
    bundle.file("sandbox-event.json", format!("{:#}\n", events[0]));
    bundle
}

fn bootstrap_journals(start: Moment, end: Moment) -> [(&'static str, Log); 3] {
    let [mut bootkube, mut openshift, mut kubelet] = ["bootkube", "openshift", "kubelet"].map(Log::new);
    bootkube.program("bootkube.sh", 1402).script(
        start,
        "20 @systemd[1]: Started Bootstrap a Kubernetes cluster.
        40 Rendering Cluster Version Operator Manifests...
        70 Rendering MCO manifests...
        298 https://etcd-0.hazel.example.org:2379 is healthy: successfully committed proposal: took = 11.$n3ms",
    );
    kubelet.program("hyperkube", 1611).chatter(start + 90, end, 10, "$I kubelet_node_status.go:276] Setting node annotation to enable volume controller attach/detach\n$I kubelet_node_status.go:429] Recording NodeHasNoDiskPressure event message for node ip-10-0-7-41");
    for round in 0..=ROUNDS {
        let at = start + 300 + round * ROUND;
        bootkube.program("bootkube.sh", 1402 + 3100 * round as u32).script(
            at,
            r#"0 Starting cluster-bootstrap...
            1 Starting temporary bootstrap control plane...
            25 Created "00_namespace.yaml" namespaces.v1./openshift-cluster-version -n
            40         Pod Status:      kube-apiserver        DoesNotExist
            40         Pod Status:openshift-kube-scheduler/openshift-kube-scheduler        DoesNotExist
            40         Pod Status: kube-controller-manager        DoesNotExist
            40         Pod Status:openshift-cluster-version/cluster-version-operator        Ready
            1201 Error: error while checking pod status: timed out waiting for the condition
            1201 Tearing down temporary bootstrap control plane...
            1201 unable to find container etcd-signer: no container with name or ID etcd-signer found: no such container
            1201 @systemd[1]: bootkube.service: Main process exited, code=exited, status=125/n/a
            1201 @systemd[1]: bootkube.service: Failed with result 'exit-code'.
            1206 @systemd[1]: Started Bootstrap a Kubernetes cluster."#,
        );
        kubelet.set("pod", "bootstrap-kube-controller-manager-ip-10-0-7-41_kube-system(3c90be71)").script(
            at,
            r#"1201 $I kubelet.go:1900] SyncLoop (REMOVE, "file"): "$pod"
            1201 $I kubelet_pods.go:1095] Killing unwanted pod "bootstrap-kube-controller-manager-ip-10-0-7-41"
            1256 $E pod_workers.go:186] Error syncing pod 3c90be71 ("$pod"), skipping: failed to "StartContainer" for "kube-controller-manager" with CrashLoopBackOff: "Back-off 10s restarting failed container=kube-controller-manager pod=$pod""#,
        );
    }
    bootkube.forget_from(end);
    kubelet.forget_from(end);
    // The operator that would define this kind never runs, so the loudest error lasts to the end.
    openshift.program("openshift.sh", 1405).repeat(
        start + 330,
        end,
        15,
        r#"error: unable to recognize "./99_openshift-machineconfig_master.yaml": no matches for kind "MachineConfig" in version "machineconfiguration.openshift.io/v1"
kubectl create --filename ./99_openshift-machineconfig_master.yaml failed. Retrying in 5 seconds..."#,
    );
    [("bootkube", bootkube), ("openshift", openshift), ("kubelet", kubelet)]
}

fn sdn_log(start: Moment, end: Moment) -> Log {
    let mut log = Log::new(&start.to_string());
    log.script(start, "400 $I node.go:267] Starting openshift-sdn network plugin\n404 $I node.go:348] openshift-sdn network plugin ready");
    log.chatter(start + 410, end, 40, "$I proxier.go:367] userspace proxy: processing 0 service events\n$I roundrobin.go:276] LoadBalancerRR: Setting endpoints for default/kubernetes:https");
    for round in 0..ROUNDS {
        let teardown = start + 1502 + round * ROUND;
        log.say(teardown, "$E streamwatcher.go:109] Unable to decode an event from the watch stream: unexpected EOF");
        log.repeat(teardown + 1, teardown + 25, 2, "$E reflector.go:125] k8s.io/client-go/informers/factory.go:132: Failed to list *v1.Service: Get https://api-int.hazel.example.org:6443/api/v1/services?limit=500: dial tcp 10.0.140.9:6443: connect: connection refused");
    }
    let forbidden = r#"$E reflector.go:125] k8s.io/client-go/informers/factory.go:132: Failed to list *v1.Pod: pods is forbidden: User "system:serviceaccount:openshift-sdn:sdn" cannot list resource "pods" in API group "" at the cluster scope: RBAC: [clusterrole.rbac.authorization.k8s.io "system:discovery" not found, clusterrole.rbac.authorization.k8s.io "openshift-sdn" not found]"#;
    log.repeat(start + 3 * 3600 + 800, end, 2, forbidden);
    log
}

fn objects(start: Moment, end: Moment) -> [(&'static str, Vec<Value>); 3] {
    let pod = |namespace: &str, name: &str, container: &str, node: &str, running: bool| {
        let since = (start + 400).to_string();
        let state = if running {
            json!({"running": {"startedAt": since}})
        } else {
            json!({"waiting": {"reason": "ContainerCreating"}})
        };
        json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": name, "namespace": namespace, "uid": uid(name), "creationTimestamp": (start + 360).to_string()},
            "spec": {"nodeName": node, "containers": [{"name": container}]},
            "status": {
                "phase": if running { "Running" } else { "Pending" },
                "conditions": [{"type": "Ready", "status": if running { "True" } else { "False" }, "lastTransitionTime": since}],
                "containerStatuses": [{"name": container, "ready": running, "restartCount": 0, "state": state, "lastState": {}}],
            },
        })
    };
    let mut pods = vec![pod(NAMESPACE, OPERATOR_POD, "kube-controller-manager-operator", MASTERS[1].0, false)];
    let mut nodes = Vec::new();
    for (index, (name, address)) in MASTERS.into_iter().enumerate() {
        pods.push(pod("openshift-sdn", &format!("sdn-k{index}x7b"), "sdn", name, true));
        pods.push(pod("openshift-sdn", &format!("ovs-p{index}m4c"), "openvswitch", name, true));
        nodes.push(json!({
            "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"node-role.kubernetes.io/master": ""}},
            "status": {
                "addresses": [{"type": "InternalIP", "address": address}],
                "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", "lastTransitionTime": (start + 415).to_string()}],
            },
        }));
    }
    let event = |reason: &str, first: Moment, last: Moment, count: u32, message: &str| {
        json!({
            "apiVersion": "v1", "kind": "Event", "type": "Warning", "reason": reason, "message": message, "count": count,
            "firstTimestamp": first.to_string(), "lastTimestamp": last.to_string(), "eventTime": null,
            "involvedObject": {"kind": "Pod", "namespace": NAMESPACE, "name": OPERATOR_POD},
            "metadata": {"name": format!("{OPERATOR_POD}.{}", hex_id(reason, 16)), "namespace": NAMESPACE, "uid": uid(reason)},
            "source": {"component": "kubelet", "host": MASTERS[1].0},
        })
    };
    let sandbox = format!(
        "(combined from similar events): Failed create pod sandbox: rpc error: code = Unknown desc = failed to create pod network sandbox k8s_{OPERATOR_POD}_{NAMESPACE}_{}_0({}): netplugin failed but error parsing its diagnostic message \"\": unexpected end of JSON input",
        uid(OPERATOR_POD),
        hex_id("sandbox", 64)
    );
    let events = vec![
        event(
            "FailedScheduling",
            start + 360,
            start + 410,
            6,
            "0/3 nodes are available: 3 node(s) had taints that the pod didn't tolerate.",
        ),
        event("FailedCreatePodSandBox", start + 470, end - 90, 791, &sandbox),
    ];
    [("pods", pods), ("nodes", nodes), ("events", events)]
}

//! A cluster is healthy only if nothing in the bundle says otherwise, and all that would say so could be read.

use gatherscope::sample::Bundle;
use serde_json::json;

use crate::scenes::{Scene, Setting, add_deployment};
use crate::support::analysis::{Analysis, Upload, analyze, holds};
use crate::support::cluster::{Cluster, set_condition};
use crate::support::faults::healthy_cluster;
use crate::support::moment;
use crate::support::yaml::document;

const HOUR: i64 = 3600;

fn changed(change: impl FnOnce(&mut Cluster)) -> Analysis {
    let mut cluster = healthy_cluster("earned");
    change(&mut cluster);
    analyze(&cluster.must_gather())
}

fn loose_file(name: &str, text: &str) -> Analysis {
    Upload::loose_files(Bundle::new("scrap", moment("2026-01-01T00:00:00Z")).file(name, text)).analyze(&[])
}

#[track_caller]
fn require_broken(analysis: &Analysis, text: &str) {
    analysis.require_verdict(&["failing", "degraded"]);
    analysis.first_cause(&[text]);
}

#[test]
fn a_cluster_version_that_fails_for_hours_is_not_healthy() {
    let analysis = changed(|cluster| {
        let (since, message) = (cluster.collected - 2 * HOUR, "Could not update role \"openshift-console/reader\"");
        set_condition(&mut cluster.cluster_version, "Failing", "True", since, "UpdatePayloadFailed", message);
    });
    require_broken(&analysis, "Could not update role");
}

#[test]
fn a_deployment_without_pods_is_not_healthy() {
    let analysis = changed(|cluster| {
        let (since, pod) = (cluster.onset(), cluster.add_pod("shop", "tally", "ReplicaSet", 3, "tally"));
        add_deployment(cluster, "tally", 2, since);
        cluster.pods.remove(pod);
    });
    require_broken(&analysis, "0 of 2");
}

#[test]
fn an_etcd_alarm_is_not_healthy() {
    let alarms = json!({"header": {"cluster_id": 71}, "alarms": [{"memberID": 4242, "alarm": 1}]});
    let analysis = changed(|cluster| _ = cluster.files.insert("etcd_info/alarm_list.json".into(), alarms.to_string()));
    analysis.require_verdict(&["failing", "degraded"]);
    let is_cited = analysis.causes().iter().any(|cause| cause.points_at("alarm_list.json"));
    analysis.require(is_cited, "a cause that cites the alarm");
}

#[test]
fn an_operator_whose_file_is_empty_is_not_known_to_be_healthy() {
    let mut bundle = healthy_cluster("earned").must_gather();
    bundle.retain(|path| !path.ends_with("clusteroperators.yaml"));
    let path = bundle.files().find(|(path, _)| path.ends_with("clusteroperators/etcd.yaml")).unwrap().0.to_owned();
    let analysis = analyze(bundle.file(&path, ""));
    analysis.require_verdict(&["unknown"]);
    analysis.require_no_cause();
    analysis.require(holds(&analysis.verdict.summary, "etcd.yaml"), "the empty file in the verdict");
}

#[test]
fn an_install_that_gives_up_after_its_bootstrap_is_failing() {
    let log = r#"time="2024-02-06T08:12:00Z" level=info msg="Waiting up to 20m0s for the Kubernetes API at https://api.alder.example.net:6443..."
time="2024-02-06T08:15:00Z" level=info msg="API v1.27.9 up"
time="2024-02-06T08:15:01Z" level=info msg="Waiting up to 30m0s for bootstrapping to complete..."
time="2024-02-06T08:27:00Z" level=info msg="Destroying the bootstrap resources..."
time="2024-02-06T08:29:00Z" level=info msg="Waiting up to 40m0s for the cluster at https://api.alder.example.net:6443 to initialize..."
time="2024-02-06T09:09:00Z" level=error msg="failed to initialize the cluster: Cluster operator console is not available"
"#;
    let analysis = loose_file(".openshift_install.log", log);
    analysis.require_verdict(&["failing"]);
    analysis.first_cause(&["console"]);
}

#[test]
fn an_operator_that_progresses_for_three_days_is_stuck() {
    let analysis = changed(|cluster| {
        let (since, operator) = (cluster.collected - 72 * HOUR, cluster.operators.get_mut("dns").unwrap());
        set_condition(operator, "Progressing", "True", since, "Reconciling", "Have 5 up-to-date DNS pods, want 6.");
    });
    require_broken(&analysis, "dns");
}

#[test]
fn a_cut_off_bundle_says_so_in_the_verdict() {
    for bundle in [healthy_cluster("cut").must_gather(), Scene::StalledBootstrap.build(&Setting::default()).bundle] {
        let (upload, tar) = (Upload::tar(&bundle), bundle.to_tar());
        for tenths in [2, 9] {
            std::fs::write(&upload.paths[0], &tar[..(tar.len() * tenths / 10) | 1]).unwrap();
            let analysis = upload.analyze(&[]);
            analysis.require(holds(&analysis.verdict.summary, "cut off"), "the cut in the verdict");
            analysis.require_verdict(&["unknown", "failing", "degraded"]);
        }
    }
}

#[test]
fn appended_outputs_are_two_objects() {
    let pod = |name: &str, restarts: u64, state: serde_json::Value| {
        let status =
            json!({"name": name, "ready": restarts == 0, "restartCount": restarts, "state": state, "lastState": {}});
        let pod = json!({
            "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"},
            "spec": {"containers": [{"name": name}]}, "status": {"phase": "Running", "containerStatuses": [status]},
        });
        // `oc get -o yaml` prints no line between two documents.
        document(&pod).replacen("---\n", "", 1)
    };
    let broken = pod("cellar", 9, json!({"waiting": {"reason": "CrashLoopBackOff"}}));
    let working = pod("tally", 0, json!({"running": {"startedAt": "2024-02-06T08:12:00Z"}}));
    for text in [format!("{broken}{working}"), format!("{working}{broken}")] {
        let analysis = loose_file("pods.yaml", &text);
        let mut rows: Vec<_> = analysis.pods.iter().map(|pod| (&*pod.name, &*pod.status, pod.restarts)).collect();
        rows.sort();
        assert_eq!(rows, [("cellar", "CrashLoopBackOff", 9), ("tally", "Running", 0)]);
    }
}

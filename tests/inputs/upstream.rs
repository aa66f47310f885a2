//! What current releases and their collectors write.

use crate::layouts::{LAST_WORDS, check, list, node, pod, pretty};
use crate::read::{analyze, files, load, row, rows};
use serde_json::{Value, json};

#[test]
fn the_logs_of_hypershift_and_logging_find_their_containers() {
    let (node, pod) = (list(node()), pretty(&pod()));
    for (folder, log) in [
        ("namespaces/shop", "core/pods/logs/books-0-books-previous.log"),
        ("namespaces/shop", "core/pods/books-0/books/logs/previous.log"),
        ("namespaces/all/namespaces/shop", "pods/books-0/books/books/logs/previous.log"),
    ] {
        let (object, log) = (format!("{folder}/core/pods/books-0.json"), format!("{folder}/{log}"));
        check(
            "inspect",
            files(&[("cluster-scoped-resources/core/nodes.json", &node), (&object, &pod), (&log, LAST_WORDS)]),
        );
    }
}

#[test]
fn without_a_journal_the_last_run_of_a_service_record_counts() {
    let run = |result: &str| {
        let end = |phase| json!({"phase": phase, "stage": "render", "result": result, "errorMessage": LAST_WORDS});
        [json!({"phase": "service start"}), end("stage end"), end("service end")]
    };
    let answer =
        |runs: [[Value; 3]; 2]| analyze(files(&[("bootstrap/services/bootkube.json", &pretty(&json!(runs.concat())))]));
    let failed = answer([run("success"), run("failure")]);
    assert!(row(&failed["findings"][0], "title").contains("torn page"), "{failed:#}");
    assert_eq!(rows(&failed["findings"][0]["evidence"], "line"), ["27"]);
    assert!(failed["findings"].to_string().contains("in the stage render"), "{failed:#}");
    assert_eq!(answer([run("failure"), run("success")])["findings"], json!([]));
}

#[test]
fn the_wait_for_a_second_master_may_take_half_an_hour() {
    let stalls_at = |end: &str| {
        let journal = format!(
            "Mar 05 10:00:00 boot bootkube.sh[1]: All self-hosted control plane components successfully started
Mar 05 10:00:00 boot bootkube.sh[1]: Waiting for self hosted control plane to be available
Mar 05 {end}:00 boot bootkube.sh[1]: polling will continue
"
        );
        let story = load(files(&[("bootstrap/journals/bootkube.log", &journal)])).diagnosis.story.clone().unwrap();
        assert_eq!(story.waiting().unwrap().name, "Two masters");
        story.overdue.is_some()
    };
    assert_eq!(["10:25", "10:35"].map(stalls_at), [false, true]);
}

#[test]
fn an_upgrade_allows_machine_config_90_minutes_and_a_paused_pool_is_not_done() {
    let story = |operator: &str, collected: &str| {
        let condition =
            |kind, status| json!({"type": kind, "status": status, "lastTransitionTime": "2024-03-05T10:00:00Z"});
        let object = |api, kind, name, status| json!({"apiVersion": api, "kind": kind, "metadata": {"name": name}, "status": status});
        let history = json!([
            {"state": "Partial", "version": "4.19.2", "startedTime": "2024-03-05T10:00:00Z"},
            {"state": "Completed", "version": "4.19.1"},
        ]);
        let (busy, paused) = (
            json!({"conditions": [condition("Available", "True"), condition("Progressing", "True")]}),
            json!({"conditions": [condition("Updated", "False"), condition("Updating", "False")]}),
        );
        let items = [
            object("config.openshift.io/v1", "ClusterVersion", "version", json!({"history": history})),
            object("config.openshift.io/v1", "ClusterOperator", operator, busy),
            object("machineconfiguration.openshift.io/v1", "MachineConfigPool", "worker", paused),
        ];
        let (all, stamp) = (
            pretty(&json!({"apiVersion": "v1", "kind": "List", "items": items})),
            format!("2024-03-05 {collected}:00.1 +0000 UTC m=+0.1\n"),
        );
        load(files(&[("cluster-scoped-resources/config.openshift.io/all.json", &all), ("timestamp", &stamp)]))
            .diagnosis
            .story
            .clone()
            .unwrap()
    };
    let waits = [("machine-config", "11:00"), ("machine-config", "11:40"), ("network", "10:20"), ("network", "10:40")];
    assert_eq!(
        waits.map(|(operator, collected)| story(operator, collected).overdue.is_some()),
        [false, true, false, true]
    );
    let steps = story("machine-config", "11:00").steps;
    assert_eq!(format!("{:?}", steps.iter().find(|step| step.name == "pool worker").unwrap().progress), "Pending");
}

#[test]
fn each_address_of_a_dual_stack_cluster_has_its_own_holder() {
    let journal = "Mar 05 10:00:00 n1 Keepalived_vrrp[1]: (oak_API_0) Entering MASTER STATE
Mar 05 10:00:00 n1 Keepalived_vrrp[1]: (oak_API_0) Sending/queueing gratuitous ARPs on br-ex for 192.0.2.5
Mar 05 10:00:01 n2 Keepalived_vrrp[1]: (oak_API_1) Entering MASTER STATE
Mar 05 10:00:01 n2 Keepalived_vrrp[1]: (oak_API_1) Sending/queueing Unsolicited Neighbour Adverts on br-ex for 2001:db8::5
";
    let cluster = &load(files(&[("journal.log", journal)])).cluster;
    let behind = |address| cluster.describe(&cluster.behind(address, None, None)).unwrap();
    assert_eq!(
        ["192.0.2.5:6443", "[2001:db8::5]:6443"].map(behind),
        ["the API VIP (held by n1)", "the IPv6 API VIP (held by n2)"]
    );
}

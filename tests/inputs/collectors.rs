//! The collectors of Talos, Rancher, minikube and MicroK8s, old dumps, and standard input.

use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

use crate::layouts::{ID, LAST_WORDS, check, list, node, pod, pretty, section, without_kind};
use crate::read::{analyze, assert_gap, files, inputs, load, row, rows, times, try_load};

const JOURNAL: &str = "Mar 05 10:00:09 n1 systemd[1]: Started Session 1.\n";
const PODS: &str = "\
NAMESPACE   NAME      READY   STATUS             RESTARTS   AGE   IP         NODE
my-shop     books-0   0/1     CrashLoopBackOff   7          1h    10.1.0.4   n2
my-shop     setup     0/1     Completed          0          1h    10.1.0.5   n1
";

fn cited(answer: &Value) -> Vec<String> {
    rows(&answer["findings"][0]["evidence"], "path line")
}

#[test]
fn a_talos_folder_is_the_node_with_that_address() {
    let mut node = without_kind(node());
    node["status"]["addresses"] = json!([{"type": "InternalIP", "address": "10.0.0.1"}]);
    let items = |item| format!("items:\n- {item}\n");
    let bundle = files(&[
        ("kubernetesResources/nodes.yaml", &items(node)),
        ("kubernetesResources/systemPods.yaml", &items(without_kind(pod()))),
        ("10.0.0.1/kubernetes-logs/shop/books-exited.log", LAST_WORDS),
        ("10.0.0.1/service-logs/etcd.state", "ID       etcd\nSTATE    Running\n"),
        ("10.0.0.1/dmesg.log", "kern:  notice: [2024-03-05T09:00:01.5Z]: Linux version 6\n"),
        ("10.0.0.1/service-logs/kubelet.log", r#"{"ts":1709632802250.08,"msg":"Kubelet version"}"#),
    ]);
    assert!(times(&load(bundle.clone()), "10.0.0.1/service-logs/kubelet.log")[0].contains("10:00:02"));
    assert!(times(&load(bundle.clone()), "10.0.0.1/dmesg.log")[0].contains("09:00:01"));
    check("talos", bundle);
}

#[test]
fn ranchers_pod_logs_find_their_pods_and_its_manifests_are_no_pods() {
    let path = |name| format!("n1-2024-03-05_10_01_00/{name}");
    let exited = "\
CONTAINER       IMAGE           CREATED      STATE    NAME   ATTEMPT   POD ID          POD     NAMESPACE
0123456789abc   123456789abcd   1 hour ago   Exited   helm   0         23456789abcde   setup   my-shop
";
    let manifest = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: etcd\nspec:\n  containers:\n  - name: etcd\n";
    let answer = analyze(files(&[
        (&path("journald/rke2-server"), JOURNAL),
        (&path("rke2/kubectl/pods"), PODS),
        (&path("rke2/crictl/psa"), exited),
        (&path("rke2/kubectl/nodesdescribe"), "Error from server (Forbidden): nodes is forbidden\n"),
        (&path("rke2/pod-manifests/etcd.yaml"), manifest),
        (&path("rke2/podlogs/my-shop-books-0-previous"), LAST_WORDS),
    ]));
    assert_eq!(row(&answer["bundle"], "kind"), "rancher");
    assert_eq!(rows(&answer["nodes"], "name"), ["n1", "n2"]);
    assert!(rows(&answer["containers"], "namespace").iter().all(|namespace| namespace == "my-shop"));
    assert!(rows(&answer["findings"], "title").iter().all(|title| !title.contains("etcd") && !title.contains("setup")));
    assert!(cited(&answer).contains(&path("rke2/podlogs/my-shop-books-0-previous 1")), "{answer:#}");
    assert_gap(&answer, "nodes is forbidden");
}

#[test]
fn minikube_sections_are_files_of_their_own() {
    let id = &ID[..12];
    let table = format!(
        "CONTAINER ID   IMAGE   STATUS                      NAMES\n{id}   books   Exited (255) 1 minute ago   k8s_books_books-0_shop_1234_7\n"
    );
    for (star, line_end) in [("", "\n"), ("* ", "\n"), ("", "\r\n")] {
        let part = |title: &str, text: &str| format!("{star}\n{star}==> {title} <==\n{star}{text}");
        let text = part("container status", &table) + &part(&format!("books [{id}]"), LAST_WORDS);
        let text = (text + &part("kubelet", JOURNAL)).replace('\n', line_end);
        let answer = check("minikube", files(&[("logs.txt", &text)]));
        assert!(cited(&answer).contains(&"logs.txt 7".to_owned()), "{answer:#}");
    }
    let tailed = format!("==> kubelet <==\n{JOURNAL}\n==> etcd <==\n{LAST_WORDS}");
    assert_eq!(row(&analyze(files(&[("tail.txt", &tailed)]))["bundle"], "kind"), "files");
}

#[test]
fn a_microk8s_report_holds_a_dump() {
    let dump = format!("{}\n{}\n{}", list(node()), list(pod()), section("books", LAST_WORDS));
    check(
        "microk8s",
        files(&[
            ("inspection-report/k8s/cluster-info-dump", &dump),
            ("inspection-report/snap.microk8s.daemon-kubelite/journal.log", JOURNAL),
        ]),
    );
}

#[test]
fn a_dump_of_internal_types_reads_like_any_other() {
    let pods = r#"{"selfLink": "/api/v1/namespaces/shop/pods", "resourceVersion": "4", "Items": [
        {"name": "books-0", "namespace": "shop", "selfLink": "/api/v1/namespaces/shop/pods/books-0", "uid": "1",
        "Spec": {"NodeName": "n1", "Containers": [{"Name": "books"}]},
        "Status": {"Phase": "Running", "Reason": "", "ContainerStatuses": [{"Name": "books", "Ready": false,
        "RestartCount": 7, "State": {"Waiting": {"Reason": "CrashLoopBackOff"}, "Running": null, "Terminated": null},
        "LastTerminationState": {"Waiting": null, "Terminated": {"ExitCode": 255, "Reason": "Error",
        "StartedAt": "2024-03-05T10:00:05Z", "FinishedAt": "2024-03-05T10:00:07Z"}}}]}}]}"#;
    check("cluster-info-dump", files(&[("dump", &format!("{pods}\n{}", section("books", LAST_WORDS)))]));
}

#[test]
fn a_log_that_kubectl_could_not_fetch_is_a_gap() {
    let log = section("books", "Request log error: the server has gone fishing\n");
    let answer = analyze(files(&[("d/shop/pods.json", &list(pod())), ("d/shop/books-0/logs.txt", &log)]));
    assert_gap(&answer, "gone fishing");
    assert!(!answer["findings"].to_string().contains("gone fishing"));
}

#[test]
fn a_pretty_journal_reads_like_a_compact_one() {
    let entry = json!({"MESSAGE": LAST_WORDS.trim(), "SYSLOG_IDENTIFIER": "books", "_HOSTNAME": "n1",
        "__REALTIME_TIMESTAMP": "1709632807000000"});
    let read = |text: String| {
        let answer = analyze(files(&[("journal.json", &format!("{text}\n").repeat(3000))]));
        (rows(&answer["nodes"], "name"), rows(&answer["findings"], "title first count"))
    };
    let compact = read(entry.to_string());
    assert_eq!(compact.0, ["n1"]);
    assert_eq!(read(pretty(&entry).replace("\n  ", "\n\t").replace("\": ", "\" : ")), compact);
}

#[test]
fn a_dash_reads_standard_input() {
    let run = |text: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatherscope"));
        command.args(["analyze", "--json", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    };
    assert!(cited(&serde_json::from_slice(&run(PODS).stdout).unwrap()).contains(&"stdin 2".to_owned()));
    assert_eq!(run("").status.code(), Some(2));
}

#[test]
fn cut_and_garbled_text_is_read_or_refused_with_a_reason() {
    let texts = [
        format!("* \n* ==> kubelet <==\n* {JOURNAL}* \n* ==> books [{ID}] <==\n* {LAST_WORDS}* ==> Audit <==\n"),
        "{\n\t\"__REALTIME_TIMESTAMP\" : \"1709632807000000\",\n\t\"MESSAGE\" : \"é\"\n}\n".repeat(2),
        r#"{"resourceVersion": "4", "Items": [{"name": "a", "uid": "1", "Spec": {"IPé": [{"Template": {}}]}}]}"#.into(),
        "kern:  notice: [2024-03-05T09:00:01.5Z]: Linux\n".to_owned() + &section("books", "Request log error: no\n"),
    ];
    let mut seed = 14_u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % limit
    };
    for text in texts.iter().cycle().take(400) {
        let mut bytes = text.as_bytes().to_vec();
        let (from, to) = (below(bytes.len()), below(bytes.len()));
        bytes[to] = bytes[from];
        bytes.truncate(1 + below(2 * bytes.len()));
        match try_load(inputs(vec![("logs.txt".to_owned(), bytes)]), Default::default()) {
            Ok(bundle) => assert!(!bundle.store.files.is_empty()),
            Err(reason) => assert!(!reason.is_empty()),
        }
    }
}

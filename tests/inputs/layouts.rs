//! One small failure, as each collector would store it, must give the same node, container and cause.

use serde_json::{Value, json};

use crate::pack;
use crate::read::{self, Files, analyze, files, row, rows};

pub const ID: &str = "5d1f0c3a9b7e5d1f0c3a9b7e5d1f0c3a9b7e5d1f0c3a9b7e5d1f0c3a9b7e5d1f";
pub const LAST_WORDS: &str = "F0305 10:00:07.000000       1 main.go:9] the ledger has a torn page\n";

pub fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap()
}

pub fn list(item: Value) -> String {
    pretty(&json!({"apiVersion": "v1", "kind": "List", "items": [item]}))
}

pub fn pod() -> Value {
    let ended = json!({"exitCode": 255, "reason": "Error", "containerID": format!("cri-o://{ID}"),
        "startedAt": "2024-03-05T10:00:05Z", "finishedAt": "2024-03-05T10:00:07Z"});
    let status = json!({"name": "books", "ready": false, "restartCount": 7,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": ended}});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "books-0", "namespace": "shop"},
        "spec": {"nodeName": "n1", "containers": [{"name": "books"}]},
        "status": {"phase": "Running", "containerStatuses": [status]}})
}

pub fn node() -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"},
        "status": {"conditions": [{"type": "Ready", "status": "True"}], "nodeInfo": {"kubeletVersion": "v1.29.1"}}})
}

pub fn without_kind(mut object: Value) -> Value {
    object.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
    object
}

pub fn inspect() -> String {
    pretty(&json!({"status": {"id": ID, "metadata": {"name": "books", "attempt": 7}, "state": "CONTAINER_EXITED",
        "startedAt": "2024-03-05T10:00:05Z", "finishedAt": "2024-03-05T10:00:07Z", "exitCode": 255,
        "labels": {"io.kubernetes.pod.name": "books-0", "io.kubernetes.pod.namespace": "shop"}}}))
}

pub fn section(container: &str, text: &str) -> String {
    let marker = |word| format!("==== {word} logs for container {container} of pod shop/books-0 ====\n");
    format!("{}{text}{}", marker("START"), marker("END"))
}

#[track_caller]
pub fn check(kind: &str, files: Files) -> Value {
    let answer = analyze(files);
    assert_eq!(row(&answer["bundle"], "kind"), kind);
    assert_eq!(rows(&answer["nodes"], "name"), ["n1"], "{kind}");
    let attempts = rows(&answer["containers"], "node namespace pod name attempt state exit_code");
    assert!(attempts.contains(&"n1 shop books-0 books 7 exited 255".to_owned()), "{kind}: {attempts:?}");
    let cause = &answer["findings"][0];
    assert!(
        row(cause, "role title").starts_with("cause") && row(cause, "title").contains("torn page"),
        "{kind}: {cause:#}"
    );
    answer
}

#[test]
fn collectors_of_objects() {
    let (pods, nodes) = (list(pod()), list(node()));
    let extra = |name| format!("job/artifacts/e2e/gather-extra/artifacts/{name}");
    check(
        "gather-extra",
        files(&[
            (&extra("pods.json"), &pods),
            (&extra("nodes.json"), &nodes),
            (&extra("pods/shop_books-0_books_previous.log"), LAST_WORDS),
        ]),
    );
    check(
        "insights",
        files(&[
            ("config/pod/shop/books-0.json", &without_kind(pod()).to_string()),
            ("config/node/n1.json", &without_kind(node()).to_string()),
            ("config/pod/shop/logs/books-0/books_previous.log", LAST_WORDS),
        ]),
    );
    check(
        "support-bundle",
        files(&[
            ("b/cluster-resources/pods/shop.json", &pretty(&json!([without_kind(pod())]))),
            ("b/cluster-resources/nodes.json", &nodes),
            ("b/cluster-resources/pods/logs/shop/books-0/books-previous.log", LAST_WORDS),
        ]),
    );
}

#[test]
fn a_dump_gives_each_container_its_own_section() {
    let logs = section("proxy", "listening\n") + &section("books", LAST_WORDS);
    let answer = check(
        "cluster-info-dump",
        files(&[
            ("d/nodes.json", &list(node())),
            ("d/shop/pods.json", &list(pod())),
            ("d/shop/books-0/logs.txt", &logs),
        ]),
    );
    assert!(rows(&answer["findings"][0]["evidence"], "path line").contains(&"d/shop/books-0/logs.txt 5".to_owned()));
    check(
        "cluster-info-dump",
        files(&[("stdout", &format!("{}\n{}\n{logs}{}\n", list(node()), list(pod()), list(node())))]),
    );
}

#[test]
fn sosreports() {
    let journal = "Mar 05 10:00:09 n1 systemd[1]: Started Session 1.\n";
    check(
        "sosreport",
        files(&[
            ("s/sos_commands/logs/journalctl_--no-pager", journal),
            (&format!("s/sos_commands/crio/containers/crictl_inspect_{ID}"), &inspect()),
            (&format!("s/sos_commands/crio/containers/logs/crictl_logs_-t_{ID}"), LAST_WORDS),
        ]),
    );
    let table = format!(
        "CONTAINER ID   IMAGE   STATUS                      NAMES\n{}   books   Exited (255) 1 minute ago   k8s_books_books-0_shop_1234_7\n",
        &ID[..12]
    );
    check(
        "sosreport",
        files(&[
            ("sosreport-n1/var/log/messages", journal),
            ("sosreport-n1/etc/origin/node/pods/books.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: wanted\n"),
            ("sosreport-n1/sos_commands/docker/docker_ps_-a", &table),
            (&format!("sosreport-n1/sos_commands/docker/docker_logs_-t_{}", &ID[..12]), LAST_WORDS),
        ]),
    );
}

#[test]
fn an_unknown_layout_is_read_by_content() {
    let yaml = format!(
        "{}---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: only-a-manifest\n",
        crate::support::yaml::document(&pod())
    );
    let answer =
        check("files", files(&[("x/one", &yaml), ("x/two.dat", &list(node())), ("x/books-0 output", LAST_WORDS)]));
    assert_eq!(rows(&answer["pods"], "name"), ["books-0"]);
}

pub fn export_entry(host: &str, second: u32, message: &str) -> Vec<u8> {
    let head = format!(
        "__CURSOR=s={second}\n__REALTIME_TIMESTAMP={}000000\n_HOSTNAME={host}\nSYSLOG_IDENTIFIER=agent\nMESSAGE\n",
        1_709_632_800 + second
    );
    [head.as_bytes(), &(message.len() as u64).to_le_bytes(), message.as_bytes(), b"\n\n"].concat()
}

#[test]
fn each_agent_archive_is_a_host() {
    let archive = |host: &str, address: &str| {
        let journal =
            [export_entry(host, 1, "two\nlines!"), export_entry(host, 2, "write /x: no space left on device")].concat();
        let addresses =
            json!([{"addr_info": [{"local": "127.0.0.1", "scope": "host"}, {"local": address, "scope": "global"}]}])
                .to_string();
        let table = format!("CONTAINER ID  IMAGE  STATUS        NAMES\n{}  image  Up 2 minutes  service\n", &ID[..12]);
        pack::xz(&pack::tar(&[
            ("agent-gather/journal.export", &journal),
            ("agent-gather/ipaddr", addresses.as_bytes()),
            ("agent-gather/container-status", table.as_bytes()),
        ]))
    };
    let answer = analyze(vec![
        ("a.tar.xz".to_owned(), archive("m0", "192.0.2.1")),
        ("b.tar.xz".to_owned(), archive("localhost", "192.0.2.2")),
    ]);
    assert_eq!(row(&answer["bundle"], "kind log_entries"), "agent-gather 4");
    assert_eq!(rows(&answer["nodes"], "name addresses"), ["192.0.2.2 [192.0.2.2]", "m0 [192.0.2.1]"]);
    assert_eq!(rows(&answer["containers"], "node name state"), ["m0 service running", "192.0.2.2 service running"]);
    assert!(
        rows(&answer["findings"], "nodes count").contains(&"[192.0.2.2,m0] 2".to_owned()),
        "{:#}",
        answer["findings"]
    );
}

#[test]
fn assisted_logs_lie_four_archives_deep() {
    let install = gatherscope::sample::Install::default().failing().bundle();
    let agent = "Mar 12 09:30:00 spare-0 agent[9]: time=\"12-03-2024 09:30:00\" level=info msg=\"Sending step\"\n";
    let host = pack::gzip(&pack::tar(&[
        ("logs_host_1234/agent.logs", agent.as_bytes()),
        ("logs_host_1234/log-bundle-1.tar.gz", &pack::gzip(&install.to_tar())),
    ]));
    let answer =
        analyze(vec![("cluster.zip".to_owned(), pack::zip(&[("logs.tar", &pack::tar(&[("host.tar.gz", &host)]))]))]);
    let alone = analyze(read::files_of(&install, ""));
    assert_eq!(row(&answer["findings"][0], "id role"), row(&alone["findings"][0], "id role"));
    assert_eq!(rows(&answer["nodes"], "name"), [rows(&alone["nodes"], "name"), vec!["spare-0".to_owned()]].concat());
}

#[test]
fn serial_consoles_are_hosts_and_each_boot_has_its_own_time() {
    let console = "\x1b[0m\0\0[    0.000000] Linux version 5.14\r\n\
        [    2.000000] rtc_cmos 00:00: setting system clock to 2024-03-05T10:00:02 UTC (1709632802)\r\n\
        [   70.000000] reboot: Restarting system\r\n\
        [    0.000000] Linux version 5.14\r\n\
        [    1.000000] audit: type=2000 audit(1709633101.000:1): state=initialized\r\n";
    let bundle = read::load(files(&[("log-bundle-1/tmp/installer/serial/c-x1-master-0-serial.log", console)]));
    assert_eq!(rows(&read::answer(&bundle)["nodes"], "name role"), ["c-x1-master-0 master"]);
    let clocks: Vec<String> =
        read::times(&bundle, "c-x1-master-0-serial.log").iter().map(|time| time[11..].to_owned()).collect();
    assert_eq!(clocks, ["10:00:00", "10:00:02", "10:01:10", "10:05:00", "10:05:01"]);
}

#[test]
fn kind_containers_are_known_from_their_logs() {
    let line = |text: &str| format!("2024-03-05T10:00:07.000000000Z stderr F {text}\n");
    let answer = analyze(files(&[
        ("k/kind-version.txt", "kind v0.22.0"),
        ("k/n1/pods/shop_books-0_1234/books/0.log", &line("first")),
        ("k/n1/pods/shop_books-0_1234/books/1.log", &line("second")),
        (&format!("k/n1/containers/books-0_shop_books-{ID}.log"), &line("second")),
    ]));
    assert_eq!(
        rows(&answer["containers"], "node pod attempt state id"),
        ["n1 books-0 0 exited -".to_owned(), format!("n1 books-0 1 unknown {ID}")]
    );
}

#[test]
fn a_scrubbed_bundle_keeps_its_diagnosis() {
    let (bundle, _) = crate::support::faults::in_must_gather("", crate::support::faults::known::master_is_powered_off);
    let address = regex::Regex::new(r"192\.0\.2\.(\d+)").unwrap();
    let scrub = |text: &str| {
        let text = address.replace_all(text, |found: &regex::Captures| format!("x-ipv4-{:0>10}-x", &found[1]));
        text.replace("example.com", "domain0000001")
    };
    let clean = read::files_of(&bundle, "");
    let scrubbed =
        clean.iter().map(|(path, bytes)| (scrub(path), scrub(&String::from_utf8_lossy(bytes)).into_bytes())).collect();
    let findings = |answer: &Value| rows(&answer["findings"], "role rule count");
    let answer = analyze(scrubbed);
    assert!(row(&answer["nodes"][0], "addresses").starts_with("[x-ipv4-"));
    read::assert_same(&findings(&analyze(clean)), &findings(&answer), "scrubbed");
}

#[test]
fn of_two_must_gathers_the_later_gives_the_state() {
    let gather = |top: &str, day: u32, phase: &str| {
        let pod = json!({"kind": "Pod", "metadata": {"name": "p", "namespace": "n", "resourceVersion": day.to_string()}, "status": {"phase": phase}});
        files(&[
            (&format!("{top}/timestamp"), &format!("2024-03-{day} 10:00:00.1 +0000 UTC m=+0.1\n")),
            (&format!("{top}/namespaces/n/core/pods.yaml"), &list(pod)),
        ])
    };
    let bundle = read::load([gather("a", 12, "Running"), gather("b", 10, "Pending")].concat());
    assert_eq!(rows(&read::answer(&bundle)["pods"], "status"), ["Running"]);
    assert_eq!(bundle.cluster.collected().unwrap().date(), "2024-03-12");
}

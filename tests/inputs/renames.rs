//! One host under several names, and several hosts in one journal.

use gatherscope::query::logs::{Filter, GetSummary};
use gatherscope::query::{Bundle, Query};

use crate::read::{self, files, rows};

/// A journal of lines that are written so many minutes after 10:00.
fn journal(lines: &[(u32, &str)]) -> String {
    lines.iter().map(|(minutes, rest)| format!("Mar 05 10:{minutes:02}:00 {rest}\n")).collect()
}

fn names(texts: &[(&str, &str)]) -> Vec<String> {
    rows(&read::analyze(files(texts))["nodes"], "name")
}

fn found(bundle: &Bundle, query: &str) -> u64 {
    GetSummary(Filter::of(query)).complete(bundle).unwrap().total
}

#[test]
fn a_host_is_known_by_its_last_name_and_found_by_all() {
    let renamed =
        journal(&[(0, "localhost kernel: up"), (1, "lease-17 crio[700]: a"), (30, "oak.example.com crio[700]: b")]);
    let unit = journal(&[(2, "lease-17 kubelet[800]: c")]);
    let other = journal(&[(0, "localhost kernel: up"), (1, "elm crio[700]: a"), (40, "elm crio[700]: b")]);
    let bundle = read::load(files(&[("a.log", &renamed), ("b.log", &unit), ("c.log", &other)]));
    assert_eq!(rows(&read::answer(&bundle)["nodes"], "name"), ["elm", "oak.example.com"]);
    assert_eq!(found(&bundle, "node:lease-17"), 4);
    assert_eq!(found(&bundle, "node:oak unit:kernel"), 1);
    assert_eq!(found(&bundle, "node:localhost"), 7);
}

#[test]
fn a_stated_name_and_a_name_from_dhcp_need_no_process_that_goes_on() {
    let stated = journal(&[(0, "m0 systemd-hostnamed[5]: Changed host name to 'm1'"), (20, "m1 crio[7]: a")]);
    assert_eq!(names(&[("a.log", &stated)]), ["m1"]);
    let boot = [(0, "localhost kernel: up"), (1, "dhcp-10-0-0-5 crio[7]: a"), (2, "oak.example.com kubelet[8]: b")];
    let twice = journal(&boot) + "-- Reboot --\n" + &journal(&boot.map(|(minutes, rest)| (minutes + 3, rest)));
    assert_eq!(names(&[("a.log", &twice)]), ["oak.example.com"]);
}

#[test]
fn a_collected_host_is_found_by_its_earlier_name() {
    let own = journal(&[(0, "lease-17 crio[7]: a"), (9, "oak crio[7]: b")]);
    let loose = journal(&[(1, "lease-17 kubelet[8]: c")]);
    let bundle = read::load(files(&[("b/control-plane/10.0.0.1/journals/crio.log", &own), ("a.log", &loose)]));
    assert_eq!(bundle.cluster.nodes.all.len(), 1);
    assert_eq!(found(&bundle, "node:lease-17 unit:crio"), 2);
}

#[test]
fn hosts_that_share_a_journal_stay_apart() {
    for lines in [
        &[(0, "oak crio[7]: a"), (1, "elm crio[7]: a"), (2, "oak crio[7]: b"), (3, "elm crio[7]: b")][..],
        &[(0, "oak crio[7]: a"), (9, "oak crio[7]: b"), (0, "elm crio[7]: a")],
        &[(0, "oak crio[7]: a"), (1, "oak systemd[1]: b"), (2, "elm systemd[1]: b"), (2, "elm crio[8]: a")],
        &[(0, "localhost kernel: up"), (1, "node-1 crio[7]: a"), (2, "node-2 crio[7]: a")],
        &[(0, "master-0 crio[7]: a"), (1, "worker-a-x7f2p crio[7]: a")],
        &[(0, "oak crio[7]: a"), (1, "elm systemd[1]: Hostname set to <elm>.")],
    ] {
        assert_eq!(names(&[("a.log", &journal(lines))]).len(), 2, "{lines:?}");
    }
}

#[test]
fn ids_join_names_across_files_but_not_the_clones_of_a_disk() {
    let entry = |second: u32, host: &str, boot: u32, machine: u32| {
        format!(
            "{{\"__REALTIME_TIMESTAMP\":\"17096328{second:02}000000\",\"_BOOT_ID\":\"{boot:032}\",\
             \"_MACHINE_ID\":\"{machine:032}\",\"_HOSTNAME\":\"{host}\",\"SYSLOG_IDENTIFIER\":\"crio\",\"MESSAGE\":\"up\"}}\n"
        )
    };
    let first = entry(0, "oak", 1, 1) + &entry(20, "oak", 1, 1);
    for (second, boot, machine, expected) in
        [(30, 1, 1, &["elm"][..]), (30, 2, 1, &["elm"]), (10, 2, 1, &["elm", "oak"]), (30, 2, 2, &["elm", "oak"])]
    {
        let other = entry(second, "elm", boot, machine) + &entry(40, "elm", boot, machine);
        assert_eq!(names(&[("a.log", &first), ("b.log", &other)]), expected, "{second} {boot} {machine}");
    }
}

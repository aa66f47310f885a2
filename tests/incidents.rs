//! Five public investigations, retold with other names and times, must each end where the engineers did.
#![cfg(not(target_arch = "wasm32"))]

mod support;

use gatherscope::sample::{Bundle, Install};
use support::analysis::{Analysis, Upload, analyze, holds, time};
use support::incidents::bootkube_race::{self, Run};
use support::incidents::{dns_deadlock, haproxy_rbac, pod_sandbox};
use support::moment;

/// The sample, and the same story with other names on another master, across the end of a year.
fn installs() -> [Install; 2] {
    let start = moment("2022-12-31T23:49:30Z");
    [Install::default(), Install { cluster: "qe-17b".into(), subnet: "10.44.3".into(), start, vip_taker: 0 }]
}

#[test]
fn a_master_that_takes_the_api_vip_too_early_is_the_cause() {
    for install in installs() {
        let analysis = analyze(&install.failing().bundle());
        analysis.require_verdict(&["failing"]);
        let cause = analysis.first_cause(&["Entering MASTER STATE"]);
        analysis.require(cause.nodes.contains(&install.master_name(install.vip_taker)), "the master that took the VIP");
        analysis.require(time(&cause.first) == Some(install.takeover()), "the cause to begin at the takeover");
        analysis.require(analysis.causes().len() == 1, "one cause");
        analysis.require_consequence(&[&format!("{}:6443: connect: connection refused", install.api_vip())]);
        analysis.require_consequence(&["Failed to get master Nodes list"]);
        analysis.require_consequence(&["is unresponsive"]);
        analysis.require_consequence(&["nodes are available"]);
    }
}

#[test]
fn a_broken_pipe_that_the_kubelet_keeps_quoting_is_noise_that_happened_once() {
    for install in installs() {
        let analysis = analyze(&install.failing().bundle());
        let noise = analysis.finding(&["noise"], "Failed to write reload to HAProxy master socket");
        analysis.require((noise.count, noise.echoes) == (1, 53), "one event with 53 echoes");
        let happened = Some(install.takeover() - 1);
        assert_eq!((time(&noise.first), time(&noise.last)), (happened, happened));
    }
}

#[test]
fn the_vip_and_every_container_attempt_are_on_record() {
    for install in installs() {
        let gather = install.failing();
        let analysis = Upload::folder(&gather.bundle()).analyze(&[]);
        let (bootstrap, taker, takeover) =
            (&gather.bootstrap.name, &install.master_name(install.vip_taker), install.takeover());
        for host in gather.masters.iter().chain([&gather.bootstrap]) {
            assert!(analysis.nodes.iter().any(|node| node.name == host.name), "{} in {:?}", host.name, analysis.nodes);
        }
        let vip = analysis.vips.iter().find(|vip| vip.name == format!("{}_API", install.cluster)).expect("the API VIP");
        assert_eq!(vip.address, Some(install.api_vip()));
        let holders: Vec<_> =
            vip.holders.iter().map(|holder| (&holder.node, time(&holder.from), time(&holder.to))).collect();
        assert_eq!(holders, [(bootstrap, Some(install.start + 104), Some(takeover)), (taker, Some(takeover), None)]);

        for (node, name, exit_code, exited, restarted) in [
            (taker, "haproxy", 143, takeover - 12, takeover - 4),
            (taker, "haproxy-monitor", 1, takeover - 1, takeover + 13),
            (bootstrap, "kube-controller-manager", 2, takeover + 871, takeover + 880),
            (bootstrap, "kube-apiserver", 0, takeover + 913, takeover + 915),
        ] {
            let [old, new] = analysis.attempts(node, name)[..] else {
                panic!("expected two attempts of {name} on {node}")
            };
            assert_eq!(
                (old.state.as_str(), old.exit_code, time(&old.finished_at)),
                ("exited", Some(exit_code), Some(exited)),
                "{name}"
            );
            assert_eq!(
                (new.state.as_str(), time(&new.started_at), time(&new.finished_at)),
                ("running", Some(restarted), None),
                "{name}"
            );
        }
        let etcd: Vec<_> = analysis.attempts(bootstrap, "etcd").iter().map(|attempt| attempt.state.as_str()).collect();
        assert_eq!(etcd, ["running"]);
    }
}

#[test]
fn the_same_install_passing_has_no_cause() {
    for install in installs() {
        let analysis = analyze(&install.passing().bundle());
        analysis.require_no_cause();
        analysis.require_verdict(&["healthy"]);
    }
}

fn analyze_run(run: Run) -> Analysis {
    Upload::loose_files(&bootkube_race::journals(run)).analyze(&[])
}

#[test]
fn tearing_down_while_objects_are_still_created_is_the_cause() {
    let analysis = analyze_run(Run::Race);
    analysis.first_cause(&["Tearing down temporary bootstrap control plane"]);
    analysis.require_verdict(&["failing", "degraded"]);
    analysis.finding(&["noise"], "CustomResourceDefinition");
}

#[test]
fn the_same_lines_in_the_healthy_order_have_no_cause() {
    let analysis = analyze_run(Run::HealthyOrder);
    analysis.require_no_cause();
    analysis.finding(&["noise"], "CustomResourceDefinition");
}

#[test]
fn an_unreadable_asset_explains_the_timeout() {
    let analysis = analyze_run(Run::UnreadableAsset);
    analysis.first_cause(&["unable to convert asset"]);
    analysis.require_consequence(&["timed out waiting for the condition"]);
    analysis.require_verdict(&["failing"]);
}

#[test]
fn a_missing_kind_is_the_cause_when_it_never_clears() {
    let analysis = analyze_run(Run::KindNeverDefined);
    let cause = analysis.first_cause(&["BareMetalHost"]);
    analysis.require(!cause.shows("CustomResourceDefinition"), "the kind that cleared to be kept apart");
    analysis.finding(&["noise"], "CustomResourceDefinition");
    analysis.require_verdict(&["failing"]);
}

fn check_forbidden_monitor(analysis: &Analysis) {
    let cause = analysis.first_cause(&["nodes is forbidden"]);
    for word in [haproxy_rbac::ACCOUNT, "list", "nodes"] {
        analysis.require(holds(&cause.title, word), &format!("{word:?} in the title"));
    }
    analysis.require(analysis.causes().len() == 1, "one cause");
    analysis.require_consequence(&["CrashLoopBackOff", "Back-off restarting"]);
    analysis.require_verdict(&["degraded"]);
    let haproxy = analysis.pods.iter().filter(|pod| pod.name.starts_with("haproxy-"));
    let rows: Vec<_> = haproxy.map(|pod| (pod.ready.as_str(), pod.status.as_str(), pod.restarts)).collect();
    assert_eq!(rows, [("1/2", "CrashLoopBackOff", 13); 3]);
}

#[test]
fn a_forbidden_monitor_is_one_finding_for_three_masters() {
    let cluster = haproxy_rbac::cluster();
    let analysis = analyze(&cluster.must_gather());
    check_forbidden_monitor(&analysis);
    let mut nodes = analysis.findings[0].nodes.clone();
    nodes.sort();
    assert_eq!(nodes, [0, 1, 2].map(|node| cluster.node_name(node)));
}

#[test]
fn a_pod_table_and_two_logs_are_enough_to_find_the_forbidden_monitor() {
    check_forbidden_monitor(&Upload::loose_files(&haproxy_rbac::pod_table_and_two_logs()).analyze(&[]));
}

#[test]
fn a_sandbox_without_a_network_explains_the_bootstrap_timeout() {
    let analysis = analyze(&pod_sandbox::bundle());
    let cause = analysis.first_cause(&["netplugin failed"]);
    analysis.require(cause.shows("kube-controller-manager-operator"), "the operator to be named");
    analysis
        .require(cause.evidence.iter().any(|evidence| evidence.path.ends_with("events.json")), "an event as evidence");
    analysis.require_verdict(&["failing"]);
    analysis.require_consequence(&["DoesNotExist"]);
    analysis.require_consequence(&["timed out waiting for the condition"]);
    analysis.require_consequence(&["status=125"]);
    let operator = analysis.pods.iter().find(|pod| pod.name == pod_sandbox::OPERATOR_POD).expect("the operator's pod");
    assert_eq!((operator.ready.as_str(), operator.status.as_str()), ("0/1", "ContainerCreating"));
}

#[test]
fn the_louder_errors_around_the_sandbox_are_not_causes() {
    let analysis = analyze(&pod_sandbox::bundle());
    analysis.not_a_cause("no matches for kind \"MachineConfig\"");
    analysis.not_a_cause("openshift-sdn:sdn");
    analysis.not_a_cause("restarting failed container=kube-controller-manager");
    let rounds = analysis.not_a_cause("6443: connect: connection refused");
    analysis.require(
        rounds.period_seconds.is_some_and(|period| (1140.0..1260.0).contains(&period)),
        "a period of 20 minutes",
    );
    analysis
        .require(!analysis.causes().iter().any(|cause| cause.shows("unexpected EOF")), "no cause that shows the EOF");
    analysis.require_gap(pod_sandbox::UNREACHED_MASTER);
    analysis.require_gap("resources");
}

#[test]
fn the_sandbox_event_alone_outweighs_the_missing_kind() {
    let analysis = analyze(&pod_sandbox::bundle_without_resources());
    analysis.not_a_cause("no matches for kind \"MachineConfig\"");
    analysis.first_cause(&["netplugin failed"]);
    analysis.require_verdict(&["failing"]);
}

#[test]
fn a_cycle_of_api_server_resolver_and_sdn_is_one_deadlock() {
    let analysis = Upload::loose_files(&dns_deadlock::files()).analyze(&[]);
    let cause = analysis.first_cause(&["retried or failed 14089"]);
    analysis.require(holds(&cause.title, "deadlock"), "a deadlock");
    analysis.require(analysis.causes().len() == 1, "one cause");
    for word in ["API", "dnsmasq", "SDN", "break"] {
        analysis.require(holds(&cause.why.join(" "), word), &format!("{word:?} in the reasons"));
    }
    analysis.require(!cause.cites("retried or failed 0"), "no blame on the servers that answer");
    analysis.require_verdict(&["failing"]);
}

#[test]
fn the_facts_around_the_deadlock_are_on_record() {
    let analysis = Upload::folder(&dns_deadlock::files()).analyze(&[]);
    for (name, attempt) in [("sdn", 102), ("api", 97)] {
        let found =
            analysis.containers.iter().find(|container| container.name == name && container.attempt == Some(attempt));
        assert_eq!(
            found.map(|container| (container.state.as_str(), container.exit_code)),
            Some(("exited", Some(255))),
            "{name}"
        );
    }
    let mentioned =
        |text: &str| analysis.findings.iter().any(|finding| finding.shows(text) || holds(&finding.why.join(" "), text));
    analysis.require(mentioned(&format!("{}:2379", dns_deadlock::HOST)), "etcd's failure by name");
    analysis.require(mentioned(dns_deadlock::ADDRESS) && mentioned("healthy"), "etcd's health by address");
    let restart = dns_deadlock::dnsmasq_restarted().format("%T");
    analysis.require(
        mentioned("started, version 2.76") || mentioned("Started DNS caching server") || mentioned(&restart),
        "dnsmasq's restart",
    );
}

#[test]
fn a_journal_in_local_time_is_placed_by_the_epoch_that_dnsmasq_prints() {
    let analysis = Upload::loose_files(&dns_deadlock::files()).analyze(&[]);
    let (start, restarted) = (time(&analysis.bundle.start).expect("a start"), dns_deadlock::dnsmasq_restarted());
    assert!((restarted - 900..restarted).contains(&start), "the bundle starts at {start}");
    let (end, dumped) = (time(&analysis.bundle.end).expect("an end"), dns_deadlock::statistics_dumped());
    assert!((dumped + 200..=dumped + 300).contains(&end), "the bundle ends at {end}");
}

/// One file of a bundle, under a name that says nothing about it.
fn alone(bundle: &Bundle, suffix: &str) -> Analysis {
    let (_, content) = bundle.files().find(|(path, _)| path.ends_with(suffix)).expect("the file");
    let mut scrap = Bundle::new("scrap", moment("2026-01-01T00:00:00Z"));
    Upload::loose_files(scrap.file("attachment.txt", content)).analyze(&[])
}

#[test]
fn one_journal_alone_gives_its_cause() {
    alone(&bootkube_race::journals(Run::UnreadableAsset), "bootkube.log").first_cause(&["unable to convert asset"]);
}

#[test]
fn one_kubelet_journal_alone_leads_with_the_refused_api_and_not_with_what_it_quotes() {
    let analysis = alone(&Install::default().failing().bundle(), ".23/journals/kubelet.log");
    analysis.first_cause(&["6443: connect: connection refused"]);
    let quoted = analysis.not_a_cause("Failed to write reload to HAProxy master socket");
    analysis.require(quoted.count == 1, "a quoted line without its original to count once");
}

#[test]
fn missing_files_are_never_evidence_of_health() {
    let mut log_bundle = Install::default().failing().bundle();
    log_bundle.retain(|path| path.contains("crio.log") || path.contains("hostname") || path.starts_with("resources/"));
    let mut must_gather = support::faults::healthy_cluster("scraps").must_gather();
    must_gather.retain(|path| {
        path.ends_with("timestamp") || path.contains("namespaces/openshift-dns/pods/") && path.ends_with(".log")
    });
    for bundle in [log_bundle, must_gather] {
        let analysis = analyze(&bundle);
        analysis.require_verdict(&["unknown"]);
        analysis.require(!analysis.gaps.is_empty(), "gaps that say what is missing");
    }
}

#[test]
fn a_pasted_excerpt_leads_with_its_reason() {
    let failed = "Mar 05 10:00:09 n1 systemd[1]: sealer.service: Main process exited, code=exited, status=1/FAILURE";
    let reason = "Mar 05 10:00:09 n1 stamp.sh[41]: cannot open the wax tray";
    for (excerpt, expected) in [
        (format!("{reason}\n{failed}\n"), "cannot open the wax tray"),
        // `journalctl -r` prints the newest line first.
        (format!("{failed}\n{}\n{}\n", "Mar 05 10:00:09 n1 systemd[1]: Started x.", reason), "cannot open the wax tray"),
        (
            "ERROR Error: Unsealed variable\nERROR The variable has no seal, which is an error\nERROR in the template.\n\
             FATAL failed to fetch Cluster: failed to generate asset \"Cluster\": failed to apply using Terraform\n"
                .to_owned(),
            "Unsealed variable",
        ),
        (
            "    INFO Creating\n    FATAL failed to generate asset \"Cluster\": the sealer could not be found\n".to_owned(),
            "the sealer could not be found",
        ),
    ] {
        let mut scrap = Bundle::new("scrap", moment("2026-01-01T00:00:00Z"));
        let analysis = Upload::loose_files(scrap.file("attachment.txt", excerpt.as_str())).analyze(&[]);
        let cause = analysis.first_cause(&[expected]);
        analysis.require(holds(&cause.title, expected), "the reason in the title");
    }
}

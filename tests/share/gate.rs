//! No command prints a secret, wherever it was planted, and no reply to the page holds one.

use crate::support::analysis::Upload;
use crate::{leaky_bundle, run};
use gatherscope::query::files::GetLines;
use gatherscope::query::finding::GetFinding;
use gatherscope::query::line::{CopyLines, GetLine, GetOriginal};
use gatherscope::query::logs::{Anchor, Filter, GetLog, GetPatterns, Order};
use gatherscope::query::overview::GetOverview;
use gatherscope::query::{Bundle, Choices, Query, Request, Spot, export, samples};
use gatherscope::rules::{RuleChoice, RuleSet};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::process::{Command, Stdio};
use std::sync::Arc;

const FORMS: [&str; 12] = [
    "password=@@",
    r#"{\"token\":\"@@\"}"#,
    "https://administrator@vsphere.local:@@@vc.example.net/sdk",
    "EnvVar{Name:DB_PASSWORD,Value:@@,ValueFrom:nil,}",
    r#"{"name":"API_KEY","value":"@@"}"#,
    r#"["govc","--password","@@"]"#,
    "oc login -u kubeadmin -p @@ https://api.example.net:6443",
    "curl -k -u root:@@ https://bmc/redfish/v1",
    "jdbc:oracle:thin:scott/@@@db:1521/x",
    "HTTP_PROXY=me:@@@proxy.example.net:3128",
    "Cookie: session=@@",
    "Authorization: Bearer @@",
];

/// A crash-looping pod. One of its lines labels the secret, and its last line and its status quote it bare.
fn planted(form: &str, secret: &str, padding: usize, is_label_elsewhere: bool) -> String {
    let (labelled, padding) = (form.replacen("@@", secret, 1), "very ".repeat(padding));
    let labelled = format!("E0305 10:00:06.000001 1 db.go:9] cannot use {labelled}");
    let (elsewhere, here) = if is_label_elsewhere { (&*labelled, "") } else { ("", &*labelled) };
    let fatal =
        format!("F0305 10:00:07.000001 1 db.go:12] the {padding}old ledger turned down {secret} {padding}twice");
    format!(
        "-- m/namespaces/shop/core/pods.yaml --\n\
         kind: Pod\nmetadata: {{name: till, namespace: shop, uid: a}}\nspec: {{containers: [{{name: app}}]}}\n\
         status:\n  phase: Running\n  containerStatuses:\n  - name: app\n    restartCount: 9\n    \
         state: {{waiting: {{reason: CrashLoopBackOff}}}}\n    \
         lastState: {{terminated: {{exitCode: 1, message: '{fatal}'}}}}\n\
         -- m/namespaces/shop/pods/till/app/app/logs/previous.log --\n{here}\n{fatal}\n\
         -- m/host_service_logs/masters/other_service.log --\n{elsewhere}\n"
    )
}

fn folder_of(sample: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in sample.split("-- m/").skip(1) {
        let (path, text) = file.split_once(" --\n").unwrap();
        let path = folder.path().join("must-gather").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// What every command prints, and the pages that `publish` writes.
fn all_output(folder: &std::path::Path) -> String {
    let bundle = folder.join("must-gather");
    let mut runs = vec![
        run(&[&"analyze", &bundle, &"--all"]),
        run(&[&"analyze", &bundle, &"--json"]),
        run(&[&"search", &bundle, &"e"]),
        run(&[&"report", &bundle, &"--pin", &"previous.log:2"]),
        run(&[&"credentials", &bundle]),
    ];
    assert!(runs[0].out.contains("ledger") && runs[4].out.contains("in 1 file"), "{}{}", runs[0].out, runs[4].out);
    runs.push(run(&[&"publish", &folder]));
    let written = ["gatherscope-summary.html", "junit_gatherscope.xml"].map(|name| folder.join(name));
    let written = written.map(|path| std::fs::read_to_string(path).unwrap());
    runs.into_iter().flat_map(|run| [run.out, run.errors]).chain(written).collect()
}

/// Whether any six characters of the secret stand in the text, in any case.
fn leaks(text: &str, secret: &str) -> bool {
    let (text, secret) = (text.to_lowercase(), secret.to_lowercase());
    (6..=secret.len()).any(|end| text.contains(&secret[end - 6..end]))
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_output_holds_a_planted_secret(
        form in prop::sample::select(&FORMS[..]),
        secret in "[A-Z][a-z][0-9][A-Za-z0-9]{4}[-_]?[0-9][A-Z][A-Za-z0-9]{6,20}",
        padding in 0..40_usize,
        is_label_elsewhere: bool,
    ) {
        let output = all_output(folder_of(&planted(form, &secret, padding, is_label_elsewhere)).path());
        prop_assert!(!leaks(&output, &secret), "{output}");
    }
}

fn read(sample: &str) -> Bundle {
    thread_local!(static RULES: Arc<RuleSet> = Arc::new(RuleSet::new(&RuleChoice::default())));
    Bundle::read(samples::inputs(sample), RULES.with(Arc::clone), Choices::default()).unwrap()
}

/// The reply as the page gets it.
fn ask<Q: Query>(bundle: &Bundle, query: Q) -> Q::Reply {
    postcard::from_bytes(&Into::<Request>::into(query).answer(bundle)).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_reply_to_the_page_holds_a_planted_secret(
        form in prop::sample::select(&FORMS[..]),
        secret in "[A-Z][a-z][0-9][A-Za-z0-9]{4}[-_]?[0-9][A-Z][A-Za-z0-9]{6,20}",
        padding in 0..40_usize,
        is_label_elsewhere: bool,
    ) {
        let bundle = read(&planted(form, &secret, padding, is_label_elsewhere));
        let (path, filter) = ("previous.log".to_owned(), Filter::of(""));
        let (overview, spot) = (ask(&bundle, GetOverview), Spot { path: path.clone(), line: 2 });
        let log = GetLog { filter: filter.clone(), anchor: Anchor::Share(0.0), skip: 0, count: 9, marked: None, longest: 90 };
        let replies = (
            ask(&bundle, GetFinding { id: overview.findings[0].id.clone() }).unwrap(),
            overview,
            ask(&bundle, log),
            ask(&bundle, GetPatterns { filter, order: Order::Commonest, count: 9 }),
            ask(&bundle, GetLine(spot.clone())),
            ask(&bundle, CopyLines { path, lines: 1..3 }),
            ask(&bundle, export::DraftRule(spot)),
            ask(&bundle, export::GetReport::default()),
        );
        let text = format!("{replies:?}");
        prop_assert!(text.contains("ledger") && !leaks(&text, &secret), "{text}");
    }
}

#[test]
fn a_click_and_a_saved_file_give_the_bytes_as_they_are() {
    let text =
        "password=Sw0rdfish9\n- name: DB_PASSWORD\n  value: tiger\n- name: MODE\n  value: Quick7\nno Sw0rdfish9\n";
    let (bundle, path) = (read(&format!("-- pod.log --\n{text}")), "pod.log".to_owned());
    for (lines, expected) in [(1..5, &["Sw0rdfish9", "tiger"][..]), (3..4, &["tiger"]), (4..9, &["Sw0rdfish9"])] {
        let shown = ask(&bundle, GetLines { path: path.clone(), lines }).unwrap().lines;
        let masks = shown.iter().flat_map(|line| &line.masks);
        assert_eq!(masks.map(|mask| str::from_utf8(mask.value.reveal()).unwrap()).collect::<Vec<_>>(), expected);
    }
    assert_eq!(ask(&bundle, GetOriginal { path, from_line: 1 }).bytes.reveal(), text.as_bytes());
}

#[test]
fn keeping_secrets_changes_the_text_and_no_count() {
    let (bundle, secrets) = leaky_bundle();
    let upload = Upload::tar(&bundle);
    let (path, secret) = (&upload.paths[0], &secrets[0]);
    assert!(run(&[&"analyze", path, &"--json", &"--keep-secrets"]).out.contains(secret));
    let (kept, removed) = (run(&[&"search", path, secret, &"--keep-secrets"]).out, run(&[&"search", path, secret]).out);
    assert!(kept.contains(secret) && !removed.contains(secret), "{removed}");
    let count = run(&[&"search", path, secret, &"--count"]).out.trim().parse().unwrap();
    assert_eq!((kept.lines().count(), removed.lines().count()), (count, count));
}

#[test]
fn a_closed_pipe_leaves_a_failed_check_failed() {
    let folder = folder_of(&planted(FORMS[0], "Sw0rdfish9", 0, false));
    let (all, bundle) = (folder.path().to_str().unwrap(), folder.path().join("must-gather"));
    let bundle = bundle.to_str().unwrap();
    for (arguments, status) in [
        (&["analyze", bundle, "--json", "--fail-on", "cause"][..], 1),
        (&["publish", all, "--fail-on", "cause"], 1),
        (&["search", bundle, "e"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatherscope"));
        let ended = command.args(arguments).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments:?}");
    }
}

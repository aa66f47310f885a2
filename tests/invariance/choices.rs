//! What the user says of a finding holds, whatever the diagnosis makes of it.

use std::process::Command;

use crate::scenes::{COMPLAINT, CRASH, Scene, Setting, write_rule};
use crate::support::analysis::Upload;
use crate::support::faults::{in_must_gather, known};

fn check_set_aside(upload: &Upload, text: &str) {
    let id = upload.analyze(&[]).first_cause(&[text]).id.clone();
    let analysis = upload.analyze(&["--set-aside", &id]);
    let is_back = analysis.findings.iter().any(|finding| finding.role == "cause" && finding.shows(text));
    analysis.require(!is_back, &format!("no cause that shows {text:?}"));
    analysis.require(analysis.findings.iter().any(|own| own.id == id && own.role == "noise"), "it to be noise");
    analysis.require(analysis.verdict.state != "healthy", "the cluster to be no healthier for it");
}

#[test]
fn set_aside_removes_an_unknown_failure_with_all_its_lines() {
    check_set_aside(&Upload::tar(&Scene::CrashLoop.build(&Setting::default()).bundle), CRASH);
}

#[test]
fn set_aside_removes_a_known_failure_with_all_its_lines() {
    let (bundle, fault) = in_must_gather("aside", known::etcd_data_is_corrupt);
    check_set_aside(&Upload::tar(&bundle), fault.texts[0]);
}

#[test]
fn a_rule_with_a_bug_is_shown_whatever_its_role() {
    let mut bundle = Scene::CrashLoop.build(&Setting::default()).bundle;
    let path = bundle.files().map(|(path, _)| path).find(|path| path.ends_with("tally/logs/current.log"));
    let path = path.unwrap().to_owned();
    let log = bundle.files().find(|(own, _)| *own == path).unwrap().1.to_vec();
    // More harmless rules than the text shows noise without `--all`.
    let harmless: Vec<String> = (0..7).map(|shelf| format!("shelf {shelf} was dusted")).collect();
    let lines: String = harmless.iter().map(|text| format!("2024-02-06T08:20:00.000000000Z {text}\n")).collect();
    let upload = Upload::tar(bundle.file(&path, [lines.into_bytes(), log].concat()));

    let mut rules = vec![("fault", "cause", CRASH), ("symptom", "consequence", COMPLAINT)];
    rules.extend(harmless.iter().map(|text| ("harmless", "noise", text.as_str())));
    let (folder, bug) = (tempfile::tempdir().unwrap(), |at: usize| format!("https://example.com/bugs/{at}"));
    for (at, (nature, _, says)) in rules.iter().enumerate() {
        write_rule(folder.path(), &format!("shop-{at}"), nature, &[says], &format!("bug = {:?}", bug(at)));
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatherscope"));
    let output = command.arg("analyze").args(&upload.paths).arg("--rules").arg(folder.path()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    for (at, (_, role, says)) in rules.iter().enumerate() {
        assert!(text.contains(&format!("[{role}] Known here: {says}")), "no {role} for {says:?} in:\n{text}");
        assert!(text.contains(&bug(at)), "no bug for {says:?} in:\n{text}");
    }
}

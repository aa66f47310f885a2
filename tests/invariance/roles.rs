//! Changes that must leave every role as it was. The seed is fixed, and each case tries every scene.

use std::sync::LazyLock;

use gatherscope::sample::{Bundle, Moment};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::scenes::{COMPLAINT, CRASH, KUBELET_CRASH, Scene, Setting, UNRELATED_CRASH, WORKLOADS, write_rule};
use crate::support::analysis::{Analysis, Upload, analyze};

const PLATFORM_LIKE: [&str; 5] = ["etcd-cache", "kube-apiserver-shop", "haproxy", "coredns", "installer-7"];
const RULE_IDS: [&str; 2] = ["shop-fault", "shop-symptom"];
const DAY: i64 = 24 * 3600;

static ORIGINALS: LazyLock<[Analysis; 5]> =
    LazyLock::new(|| Scene::ALL.map(|scene| analyze(&scene.build(&Setting::default()).bundle)));
static WITH_RULES: LazyLock<[Analysis; 5]> = LazyLock::new(|| Scene::ALL.map(|scene| with_rules(scene, RULE_IDS)));

/// Replaces names in every path and file.
fn rename(bundle: &Bundle, names: &[(&str, &str)]) -> Bundle {
    let replace = |text: &str| names.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    let mut renamed = Bundle::new(&bundle.top_folder, Moment(1_707_220_000));
    for (path, bytes) in bundle.files() {
        renamed.file(&replace(path), replace(str::from_utf8(bytes).unwrap()));
    }
    renamed
}

/// Analyses a scene with a fault and a symptom of the user's own, and gives their findings the ids in `RULE_IDS`.
fn with_rules(scene: Scene, ids: [&str; 2]) -> Analysis {
    let folder = tempfile::tempdir().unwrap();
    write_rule(folder.path(), ids[0], "fault", &[CRASH, KUBELET_CRASH], "");
    write_rule(folder.path(), ids[1], "symptom", &[COMPLAINT], &format!("caused_by = [{:?}]", ids[0]));
    let upload = Upload::tar(&scene.build(&Setting::default()).bundle);
    let mut analysis = upload.analyze(&["--rules", folder.path().to_str().unwrap()]);
    analysis.require(analysis.findings.iter().any(|finding| ids.contains(&finding.rule.as_str())), "a rule to hit");
    for finding in &mut analysis.findings {
        if let Some(at) = ids.iter().position(|id| *id == finding.rule) {
            finding.rule = RULE_IDS[at].to_owned();
        }
    }
    analysis
}

/// Ids hold names, so findings are matched by their rule. Noise is left out, as the made-up chatter differs from date
/// to date. A finding that turns into noise, or out of it, still shows.
fn roles(analysis: &Analysis) -> Vec<String> {
    let of_findings = analysis
        .findings
        .iter()
        .filter(|finding| finding.role != "noise")
        .map(|finding| format!("{} {}", finding.role, finding.rule));
    let mut roles: Vec<String> = of_findings.chain([format!("verdict {}", analysis.verdict.state)]).collect();
    roles.sort();
    roles
}

/// Fails with every scene whose roles differ once it is changed.
fn same_roles(originals: &[Analysis; 5], changed: impl Fn(Scene) -> Analysis) -> Result<(), TestCaseError> {
    let differences = Scene::ALL.into_iter().zip(originals).filter_map(|(scene, before)| {
        let after = changed(scene);
        (roles(before) != roles(&after)).then(|| format!("{scene:?}, before:\n{before}\nafter:\n{after}\n"))
    });
    let differences: String = differences.collect();
    prop_assert!(differences.is_empty(), "{}", differences);
    Ok(())
}

#[test]
fn every_scene_has_its_one_cause() {
    let is_right =
        |scene: Scene, analysis: &Analysis| matches!(analysis.causes()[..], [cause] if cause.shows(scene.cause()));
    let wrong = Scene::ALL.into_iter().zip(&*ORIGINALS).filter(|(scene, analysis)| !is_right(*scene, analysis));
    let wrong: String = wrong.map(|(scene, analysis)| format!("{scene:?}:\n{analysis}\n")).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

proptest! {
    #![proptest_config(Config {
        cases: 2,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn renaming_workloads_changes_no_role(names in Just(PLATFORM_LIKE).prop_shuffle(), plain in "[a-z]{6,12}") {
        same_roles(&ORIGINALS, |scene| {
            let caller = if scene as usize == 0 { plain.as_str() } else { names[scene as usize - 1] };
            let names = [(WORKLOADS[0], caller), (WORKLOADS[1], names[scene as usize])];
            analyze(&rename(&scene.build(&Setting::default()).bundle, &names))
        })?;
    }

    #[test]
    fn renaming_nodes_changes_no_role(
        stem in select(vec!["node", "worker", "master", "etcd", "rack4"]),
        numbers in Just([1, 2, 3, 4, 5, 6]).prop_shuffle(),
    ) {
        same_roles(&ORIGINALS, |scene| {
            let (built, new) = (scene.build(&Setting::default()), numbers.map(|number| format!("{stem}-x{number}")));
            let old = built.nodes.iter().map(|name| name.split('.').next().unwrap());
            analyze(&rename(&built.bundle, &old.zip(new.iter().map(String::as_str)).collect::<Vec<_>>()))
        })?;
    }

    #[test]
    fn renaming_rules_changes_no_role(
        ids in Just(["aaa", "etcd-shop", "kubelet-shop", "unknown-shop", "zzz"]).prop_shuffle(),
    ) {
        same_roles(&WITH_RULES, |scene| with_rules(scene, [ids[0], ids[1]]))?;
    }

    #[test]
    fn shifting_all_times_changes_no_role(shift in -1500 * DAY..600 * DAY) {
        same_roles(&ORIGINALS, |scene| analyze(&scene.build(&Setting { shift, unrelated: None }).bundle))?;
    }

    #[test]
    fn an_unrelated_failure_changes_no_role(node in select(vec![3, 5]), age in 20 * 60..100 * 60_i64) {
        same_roles(&ORIGINALS, |scene| {
            let mut analysis = analyze(&scene.build(&Setting { shift: 0, unrelated: Some((node, age)) }).bundle);
            analysis.finding(&["cause"], UNRELATED_CRASH);
            analysis.findings.retain(|finding| !finding.points_at("stamper") && !finding.shows(UNRELATED_CRASH));
            analysis
        })?;
    }
}

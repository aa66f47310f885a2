//! Search counts on the real must-gathers equal ripgrep's, with every nested archive unpacked for ripgrep.
#![cfg(unix)]

use gatherscope::archive::Input;
use gatherscope::query::logs::{Filter, GetSummary};
use gatherscope::query::{Bundle, Choices, Query};
use gatherscope::rules::{RuleChoice, RuleSet};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

const UNPACK: &str = r#"
    tar xf "$0"
    find . -type f \( -name '*.tgz' -o -name '*.tar.gz' \) -exec sh -c 'mkdir "$0.d" && tar xf "$0" -C "$0.d" && rm "$0"' {} \;
    find . -type f -name '*.gz' -exec gzip -d {} +
"#;

/// A text, whether it is a regular expression, and whether case is ignored.
const SEARCHES: [(&str, bool, bool); 7] = [
    ("connection refused", false, false),
    ("error", false, false),
    ("DEGRADED", false, true),
    ("processor", false, false),
    (r"dial tcp [0-9.]+:(6443|2379)", true, false),
    (r"^\s+reason: \w+$", true, false),
    (r"took too long|[EF]\d{4} ", true, false),
];

fn check(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/bundles").join(name);
    let bytes = std::fs::read(&path).unwrap();
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new("sh").args(["-ec", UNPACK]).arg(&path).current_dir(&folder).status().unwrap().success());
    let rules = Arc::new(RuleSet::new(&RuleChoice::default()));
    let bundle = Bundle::read(vec![Input::from_bytes(name, bytes)], rules, Choices::default()).unwrap();
    for (text, is_regex, ignores_case) in SEARCHES {
        let flags = [(!is_regex).then_some("--fixed-strings"), ignores_case.then_some("--ignore-case")];
        let mut ripgrep = Command::new("rg");
        ripgrep.args(["-uu", "--text", "--count", "--no-filename"]).args(flags.iter().flatten());
        let output = ripgrep.arg(text).arg(folder.path()).output().expect("this test needs ripgrep");
        let counts = String::from_utf8(output.stdout).unwrap();
        let expected: u64 = counts.lines().map(|count| count.parse::<u64>().unwrap()).sum();
        let filter = Filter { verbatim: Some(text.to_owned()), is_regex, ignores_case, ..Filter::default() };
        let found = GetSummary(filter).complete(&bundle).unwrap().total;
        assert!(expected > 0, "{text}");
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn counts_equal_ripgreps_on_the_4_8_must_gather() {
    check("must-gather-4.8-vsphere.tar.xz");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn counts_equal_ripgreps_on_the_4_18_must_gather() {
    check("must-gather-4.18-gcp.tar.gz");
}

//! The built-in rules agree with their samples and their page, and users' rules work through the command line.
#![cfg(not(target_arch = "wasm32"))]

use gatherscope::rules::{BUILT_IN, Rule, RuleChoice, RuleSet};
use regex::{Captures, Regex};
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

const LICENCE_RULE: &str = r#"title = "Licence server {server} has no seat"
nature = "fault"
component = "workload"
means = "The agent exits when it gets no seat."
next = ["Free a seat."]
source = "https://example.com/runbooks/licence"

[[match]]
says = ['server "{server}" has no free seat']

[samples]
match = ['I0305 10:00:07.000001 1 seat.go:40] server "lic-1" has no free seat']
miss = ['I0305 10:00:07.000001 1 seat.go:40] server "lic-1" granted a seat']
"#;

/// Runs the tool in a new folder that holds these files.
fn run(files: &[(&str, &str)], arguments: &[&str]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let Output { status, stdout, stderr } =
        Command::new(env!("CARGO_BIN_EXE_gatherscope")).current_dir(&folder).args(arguments).output().unwrap();
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn every_rule_matches_its_samples_and_none_of_its_near_misses() {
    let (status, said) = run(&[], &["rules", "check"]);
    assert_eq!(status, Some(0), "{said}");
    assert!(said.contains(&format!("{} good, 0 with mistakes", BUILT_IN.len())), "{said}");
}

#[test]
fn the_page_of_rules_is_fresh() {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md")).unwrap();
    assert!(run(&[], &["rules", "list"]).1 == page, "run `cargo run -- rules list > docs/rules.md`");
}

#[test]
fn the_example_in_the_guide_passes_its_check() {
    let guide = include_str!("../docs/writing-rules.md");
    let example = guide.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let (status, said) = run(&[("licence.toml", example)], &["rules", "check", "licence.toml"]);
    assert_eq!(status, Some(0), "{said}");
}

#[test]
fn a_users_rule_names_the_cause() {
    let log = "I0305 10:00:07.000001 1 seat.go:40] server \"lic-7\" has no free seat\n";
    let files = [("licence.toml", LICENCE_RULE), ("agent.log", log)];
    let (_, said) = run(&files, &["analyze", "agent.log", "--rules", "licence.toml"]);
    assert!(said.contains("[cause] Licence server lic-7 has no seat") && said.contains("Free a seat."), "{said}");
    assert!(!run(&files, &["analyze", "agent.log"]).1.contains("[cause]"));
}

#[test]
fn a_users_rule_is_read_from_powershell_and_with_stray_latin_1_bytes() {
    let marked = format!("\u{feff}{}", LICENCE_RULE.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1 = [b"# F\xfcr J\xf6rg\n", LICENCE_RULE.as_bytes()].concat();
    let folder = tempfile::tempdir().unwrap();
    let log = "I0305 10:00:07.000001 1 seat.go:40] server \"lic-7\" has no free seat\n";
    for bytes in [utf16, marked.into_bytes(), latin_1] {
        let rule = folder.path().join("licence.toml");
        std::fs::write(&rule, bytes).unwrap();
        let (_, said) = run(&[("agent.log", log)], &["analyze", "agent.log", "--rules", rule.to_str().unwrap()]);
        assert!(said.contains("[cause] Licence server lic-7 has no seat"), "{said}");
    }
}

#[test]
fn a_broken_rule_is_refused_with_its_file_and_line() {
    for (good, bad, line) in [
        ("nature = \"fault\"", "nature = \"falt\"", 2),
        ("component = \"workload\"", "component = workload", 3),
        ("next = ", "nxet = ", 5),
        ("server \"{server}\" has no free seat']", "it has no free seat']", 9),
    ] {
        let files = [("licence.toml", &*LICENCE_RULE.replacen(good, bad, 1)), ("agent.log", "a line\n")];
        let (status, said) = run(&files, &["analyze", "agent.log", "--rules", "licence.toml"]);
        assert!(status == Some(2) && said.contains(&format!("licence.toml:{line}: ")), "{bad}: {said}");
    }
}

#[test]
fn a_sample_that_disagrees_with_its_rule_fails_the_check() {
    for (good, bad, complaint) in [
        ("\"lic-1\" has no free seat", "\"lic-1\" is full", "does not match its sample"),
        ("granted a seat", "has no free seat", "matches its near miss"),
    ] {
        let (status, said) = run(&[("a.toml", &LICENCE_RULE.replace(good, bad))], &["rules", "check", "a.toml"]);
        assert!(status == Some(1) && said.contains(complaint), "{said}");
    }
}

/// Commands that only read.
const READS: &str = r"(?x)^(sudo\ )?(
    oc\ (--kubeconfig\ \S+\ )?(get|describe|logs|auth\ can-i|adm\ (top|inspect|policy\ scc-subject-review|upgrade$))
    | etcdctl\ (endpoint|member\ list|alarm\ list) | (crictl|podman)\ (ps|pods|logs) | skopeo\ inspect
    | systemctl\ (status|cat) | rpm-ostree\ status | ostree\ admin\ config-diff | chronyc\ (sources|tracking)
    | openssl\ (s_client|x509\ -noout) | openshift-install\ (version|explain|wait-for) | aws\ \S+\ list- | govc\ vm\.info
    | ip\ (-br\ )?(addr|route|link)$ | nmcli\ (device\ show|connection$) | sysctl\ [^=]*$ | conntrack\ -L | date\ -u$
    | xfs_repair\ -n | restorecon\ -n | swapon\ --show | ipmitool\ .*\ status$ | \S+\ --help$ | time\ crictl\ ps
    | (journalctl|curl|dig|nc|ss|tcpdump|cat|grep|jq|find|df|du|ps|free|lsblk|uname|iostat|vmstat|ausearch|ignition-validate)\ )";
/// Commands that lose data, and the words for doing so.
const LOSES: &str = r"(?ix)\b(
    rm|rmi|mv|dd|mkfs|wipefs|prune|cleanup|compact|defrag|xfs_repair|set\ data|daemon-force|cluster-restore|managementState:\ Removed
    | deletes?|removes?|wipes?|erases?|destroys?|overwrites?|purge|truncate|reset|restore|reinstall|regenerate|renew|replaces?|undo
    | install\ again|free\ space|(clear|empty)\ (the|/)|move\ \S*[/.]\w+)\b";
const CHANGES: &str = r"(?ix)\b(
    add|allow|apply|approve|correct|create|drain|drop|enlarge|fill\ in|fix|forward|give|grant|issue|point|put|raise|reboot|relabel
    | repair|restart|resume|set|shut|stop|supply|switch|take|turn\ off|update|open\ (udp|tcp|port))\ ";
const LOOKS: &str = r"(?i)\b(check|compare|confirm|find|list|look|note|read|see|test|try|watch)\b";

/// What is wrong with the order of these steps.
fn unsafe_advice(steps: &[impl AsRef<str>]) -> Option<String> {
    static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        [READS, LOSES, CHANGES, LOOKS, "`([^`]*)`", r"(?i)\bback (it )?up\b[^`\n]*`[^`]+ [^`]+`"]
            .map(|pattern| Regex::new(pattern).unwrap())
    });
    let [reads, loses, changes, looks, code, backup] = &*PATTERNS;
    let text = steps.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("\n");
    // A command that reads counts as a look, and any other as a change, whatever words it holds.
    let text = code.replace_all(&text, |quoted: &Captures| match &quoted[1] {
        command if reads.is_match(command) => "`look here`".to_owned(),
        command if command.contains(' ') => format!("`apply {}`", looks.replace_all(command, "")),
        name => format!("`{name}`"),
    });
    let text = text.replace("do not delete", "keep");
    let loss = loses.find(&text);
    // A verb is an order when it opens a sentence or a clause: "the update" changes nothing.
    let is_order = |at: usize| {
        at == 0 || ["\n", ". ", ", ", "`", "and ", "or ", "hen "].iter().any(|end| text[..at].ends_with(end))
    };
    let change =
        changes.find_iter(&text).filter(|verb| is_order(verb.start())).chain(loss).min_by_key(|verb| verb.start())?;
    if !looks.is_match(&text[..change.start()]) {
        return Some(format!("\"{}\" comes before any look", change.as_str().trim()));
    }
    let loss = loss.filter(|loss| !backup.is_match(&text[..loss.start()]))?;
    Some(format!("\"{}\" comes before any \"back up\" with its command", loss.as_str()))
}

#[test]
fn advice_looks_before_it_changes_and_backs_up_before_it_loses_data() {
    let rules = RuleSet::new(&RuleChoice::default());
    let complaint = |(path, _): &(&str, _)| {
        let rule = rules.rule(&Rule::id_of(path)).unwrap();
        unsafe_advice(&rule.next).map(|complaint| format!("{path}: {complaint}"))
    };
    let complaints: Vec<String> = BUILT_IN.iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn the_check_of_advice_knows_unsafe_steps() {
    let (look, backup, wipe) = ("Run `oc get pods`.", "Back up the data with `cp -a A B`.", "Run `crio wipe -f`.");
    assert_eq!(unsafe_advice(&[look, backup, wipe]), None);
    for steps in [
        &["Run `newtool --go`.", look][..],
        &["Restart the kubelet.", look],
        &[backup, wipe],
        &[look, wipe, backup],
        &[look, "Take a backup.", wipe],
        &[look, "Empty /var/lib/etcd on this node."],
        &[look, "To give the VIP back, move keepalived.yaml out of its folder."],
        &[look, "Run `oc set data secret/pull-secret --from-file=FILE`."],
    ] {
        assert!(unsafe_advice(steps).is_some(), "{steps:?}");
    }
}

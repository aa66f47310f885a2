//! Broken input keeps what can be read, and names the file and the reason.

use std::path::Path;
use std::process::{Command, Output};

use gatherscope::sample::Install;

use crate::pack;
use crate::read::{self, analyze, assert_gap, files, files_of, row, rows};
use crate::support::faults::healthy_cluster;

const LOG: &str = "Mar 05 10:00:07 m0 crio[9]: up\n";
const LOGIN_PAGE: &str =
    "<!DOCTYPE html>\n<html><head><title>Log in</title></head>\n<script>\n{\"apiVersion\": 1}\n</script></html>";

fn refusal(name: &str, bytes: &[u8]) -> String {
    read::try_load(read::inputs(vec![(name.to_owned(), bytes.to_vec())]), Default::default()).err().unwrap()
}

#[test]
fn what_is_no_bundle_is_called_what_it_is() {
    for (name, bytes, words) in [
        ("must-gather.tar.gz", LOGIN_PAGE.as_bytes(), "a login page"),
        ("build-log.txt", LOGIN_PAGE.as_bytes(), "a login page"),
        ("system.journal", b"LPKSHHRH\0\0\0\0", "a binary systemd journal"),
        ("core", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x04\0", "a core dump"),
        ("empty.log", b"", "an empty file"),
        ("notes.txt", b"Buy milk.\n", "no log lines"),
    ] {
        let refusal = refusal(name, bytes);
        assert!(refusal.contains(name) && refusal.contains(words) && refusal.contains("tar.gz"), "{refusal}");
    }
}

#[test]
fn an_encrypted_zip_is_refused_even_if_its_empty_files_can_be_read() {
    let mut zip = pack::zip(&[("b/bootstrap/journals/crio.log", LOG.as_bytes()), ("b/resources/nodes.json", b"")]);
    // The first member's flag.
    zip[6] |= 1;
    assert!(refusal("b.zip", &zip).contains("is encrypted"));
}

#[test]
fn the_parts_of_a_split_archive_are_joined() {
    let members = files_of(&Install::default().failing().bundle(), "");
    let expected = read::conclusions(&analyze(members.clone()));
    let (tar, zip) = (pack::gzip(&read::tar(&members)), pack::zip(&read::members(&members)));
    for (archive, names) in [
        (&tar, ["a.tar.gz.aa", "a.tar.gz.ab", "a.tar.gz.ac"]),
        (&tar, ["a.tgz.part-00", "a.tgz.part-01", "a.tgz.part-02"]),
        (&zip, ["a.zip.001", "a.zip.002", "a.zip.003"]),
    ] {
        let parts = archive.chunks(archive.len() / 3 + 1).map(<[u8]>::to_vec);
        let mut parts: read::Files = names.map(str::to_owned).into_iter().zip(parts).collect();
        parts.reverse();
        read::assert_same(&expected, &read::conclusions(&analyze(parts.clone())), names[0]);
        parts.remove(1);
        assert_gap(&analyze(parts), "is cut off");
    }
}

#[test]
fn unreadable_members_are_gaps() {
    let answer = analyze(files(&[
        ("b/bootstrap/journals/crio.log", LOG),
        ("b/bootstrap/journals/system.journal", "LPKSHHRH\0\0\0\0"),
        ("b/resources/nodes.json", "error: You must be logged in to the server\n"),
        ("b/must-gather.tar", LOGIN_PAGE),
    ]));
    assert_eq!(row(&answer["bundle"], "log_entries"), "1");
    for words in
        ["system.journal is a binary systemd journal", "You must be logged in", "must-gather.tar is a login page"]
    {
        assert_gap(&answer, words);
    }
}

#[test]
fn a_cut_off_bundle_is_never_healthy() {
    let mut members = files_of(&healthy_cluster("").must_gather(), "");
    members.push(("zz/last.log".to_owned(), pack::log(20_000)));
    let tar = read::tar(&members);
    let mut damaged = tar.clone();
    damaged[pack::find(&tar, b"zz/last.log")] ^= 1;
    assert_eq!(row(&analyze(vec![("g.tar".to_owned(), damaged)])["verdict"], "state"), "unknown");
    for archive in [pack::gzip(&tar), tar] {
        let verdict = |length: usize| analyze(vec![("g.tar".to_owned(), archive[..length].to_vec())]);
        assert_eq!(row(&verdict(archive.len())["verdict"], "state"), "healthy");
        let cut = verdict(archive.len() - 20_000);
        assert_gap(&cut, "is cut off");
        assert_eq!(row(&cut["verdict"], "state"), "unknown");
    }
}

#[test]
fn a_broken_item_in_a_long_list_loses_only_itself() {
    let padding = "x".repeat(300);
    let yaml = |index| {
        let name = if index == 1500 { "\"open\n  : [".to_owned() } else { format!("p{index}") };
        format!("- kind: Pod\n  metadata:\n    name: {name}\n  note: {padding}\n  status:\n    phase: Running\n")
    };
    let json = |index| {
        let name = if index == 1500 { "\"open".to_owned() } else { format!("\"p{index}\"") };
        format!(
            "    {{\n \"kind\": \"Pod\", \"note\": \"{padding}\",\n \"metadata\": {{\n\"name\": {name}\n}}, \"status\": {{\"phase\": \"Running\"}}\n    }},\n"
        )
    };
    for text in [
        format!("apiVersion: v1\nitems:\n{}kind: List\n", (0..3000).map(yaml).collect::<String>()),
        format!("{{\n\"apiVersion\": \"v1\",\n\"items\": [\n{}]}}\n", (0..3000).map(json).collect::<String>()),
    ] {
        let answer = analyze(files(&[("g/namespaces/n/core/pods.yaml", &text)]));
        assert_eq!(rows(&answer["pods"], "name").len(), 2999);
        assert_gap(&answer, "The object at line 900");
    }
}

#[test]
fn depth_aliases_and_line_length_are_limited() {
    let deep = format!("apiVersion: v1\nkind: Pod\nspec: {}\n", "[".repeat(100_000));
    assert_gap(&analyze(files(&[("pods.yaml", &deep)])), "could not be read");
    let indented: String = (0..500).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    let pod = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: p}}\nstatus: {{phase: Running}}\n{indented}");
    assert_eq!(rows(&analyze(files(&[("pods.yaml", &pod)]))["pods"], "name"), ["p"]);
    let aliases: String = (1..60).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let pod =
        format!("apiVersion: v1\na0: &a0 [x]\n{aliases}kind: Pod\nmetadata: {{name: p}}\nstatus: {{phase: Running}}\n");
    assert_eq!(rows(&analyze(files(&[("pods.yaml", &pod)]))["pods"], "name"), ["p"]);
    let answer = analyze(files(&[("long.log", &format!("{LOG}{}\n{LOG}", "x".repeat(65 << 20)))]));
    assert_gap(&answer, "longer than the limit of 64 MiB");
    assert_eq!(row(&answer["bundle"], "log_entries"), "2");
}

#[test]
fn a_bomb_of_lines_is_refused_early_and_costs_only_itself() {
    let bomb = pack::gzip(&pack::gzip(&vec![b'\n'; 1 << 20]).repeat(10_000));
    let alone = refusal("a.tar", &pack::tar(&[("b/bootstrap/journals/crio.log.gz", &bomb)]));
    assert!(alone.contains("crio.log.gz passes the expansion ratio limit"), "{alone}");
    let archive = pack::tar(&[("bomb.log.gz", &bomb), ("crio.log.gz", &pack::gzip(LOG.as_bytes()))]);
    let answer = analyze(vec![("a.tar".to_owned(), archive)]);
    assert_gap(&answer, "bomb.log.gz passes the expansion ratio limit");
    assert!(answer["bundle"]["log_lines"].as_u64() < Some(50_000_000), "{}", answer["bundle"]);
    assert_eq!(row(&answer["bundle"], "log_entries"), "1");
}

fn run(arguments: &[&str], folder: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_gatherscope")).args(arguments).current_dir(folder).output().unwrap()
}

#[test]
fn escapes_and_overrides_never_reach_the_terminal() {
    const HOSTILE: &str = "\x1b]0;title\x07\u{9b}2J\u{202e}";
    let folder = tempfile::tempdir().unwrap();
    let mut bundle = Install::default().failing().bundle();
    let line = format!("Mar 12 09:46:59 m0 crio[9]: {HOSTILE} no space left on device {HOSTILE}\n");
    bundle.file(&format!("control-plane/h{HOSTILE}/journals/crio{HOSTILE}.log"), line);
    bundle.file(&format!("{HOSTILE}.gz"), b"\x1f\x8b\x08broken".to_vec());
    std::fs::write(folder.path().join("b.tar"), bundle.to_tar()).unwrap();
    for arguments in [&["analyze", "b.tar", "--all"][..], &["analyze", "b.tar", "--json"], &["analyze", HOSTILE]] {
        let output = run(arguments, folder.path());
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("0;title"), "{text}");
        assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{arguments:?}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_paths_never_lead_outside() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ["given", "outside"].into_iter().for_each(|name| std::fs::create_dir(path(name)).unwrap());
    std::fs::write(path("outside/secret.log"), LOG.replace("m0", "secret-host")).unwrap();
    std::os::unix::fs::symlink(path("outside"), path("given/folder")).unwrap();
    std::os::unix::fs::symlink(path("outside/secret.log"), path("given/file.log")).unwrap();
    let mut link = pack::tar_header(tar::Header::new_gnu(), tar::EntryType::Symlink, "link.log", 0);
    link.set_link_name("../outside/secret.log").unwrap();
    let archive = [pack::tar_member(link, b""), pack::tar(&[("../written.log", LOG.as_bytes())])].concat();
    std::fs::write(path("given/a.tar"), archive).unwrap();
    let answer: serde_json::Value =
        serde_json::from_slice(&run(&["analyze", ".", "--json"], &path("given")).stdout).unwrap();
    assert_eq!(rows(&answer["nodes"], "name"), ["m0"]);
    assert!(!path("written.log").exists());
}

#[test]
fn logs_of_one_name_keep_the_folders_that_tell_them_apart() {
    let folder = tempfile::tempdir().unwrap();
    for host in ["m0", "m1"] {
        std::fs::create_dir(folder.path().join(host)).unwrap();
        std::fs::write(
            folder.path().join(host).join("crio.log"),
            format!("Mar 05 10:00:07 {host} crio[9]: no space left on device\n"),
        )
        .unwrap();
    }
    let answer: serde_json::Value =
        serde_json::from_slice(&run(&["analyze", "m0/crio.log", "m1/crio.log", "--json"], folder.path()).stdout)
            .unwrap();
    let mut paths = rows(&answer["findings"][0]["evidence"], "path");
    paths.sort();
    assert_eq!(paths, ["m0/crio.log", "m1/crio.log"]);
}

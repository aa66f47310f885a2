//! Ordinary variation gives the same result as the clean file.

use gatherscope::query::Choices;
use gatherscope::sample::Install;

use crate::pack;
use crate::read::{self, Files, analyze, assert_gap, assert_same, conclusions, files, files_of};
use crate::support::faults::{in_must_gather, known};
use crate::{job, layouts, texts};

type Change = fn(&str) -> Vec<u8>;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(to_bytes).collect()
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> Vec<u8> {
    text.lines().enumerate().flat_map(|(index, line)| (change(index, line) + "\n").into_bytes()).collect()
}

const CHANGES: [(&str, Change); 12] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("a byte order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16 from PowerShell", |text| utf16(text, u16::to_le_bytes)),
    ("big-endian UTF-16", |text| utf16(text, u16::to_be_bytes)),
    ("a Latin-1 title", |text| [b"# Ausgabe f\xfcr J\xf6rg\n", text.as_bytes()].concat()),
    ("runs of NUL", |text| each_line(text, |index, line| "\0".repeat(if index % 40 == 1 { 700 } else { 0 }) + line)),
    ("colours", |text| each_line(text, |_, line| format!("\x1b[0;32m{line}\x1b[0m"))),
    ("a prompt", |text| format!("[core@m0 ~]$ sudo cat the-file\n{text}\n[core@m0 ~]$ ").into()),
    ("a title", |text| format!("Output from the first master, as asked:\n\n{text}").into()),
    ("a code fence", |text| format!("```\n{text}\n```\n").into()),
    ("no final newline", |text| text.trim_end_matches('\n').into()),
    ("gzip", |text| pack::gzip(text.as_bytes())),
];

fn result(files: Files) -> Vec<String> {
    let answer = analyze(files);
    [conclusions(&answer), read::rows(&answer["job"], "lane name from to outcome")].concat()
}

fn check_changes(clean: &Files) {
    let expected = result(clean.clone());
    for (name, change) in CHANGES {
        let changed = |(path, bytes): &(String, Vec<u8>)| match std::str::from_utf8(bytes) {
            Ok(text) if !text.is_empty() => (path.clone(), change(text)),
            _ => (path.clone(), bytes.clone()),
        };
        assert_same(&expected, &result(clean.iter().map(changed).collect()), &format!("{} with {name}", clean[0].0));
    }
}

#[test]
fn in_every_file_of_a_bootstrap_bundle() {
    check_changes(&files_of(&Install::default().failing().bundle(), ""));
}

#[test]
fn in_every_file_of_a_must_gather() {
    check_changes(&files_of(&in_must_gather("", known::disk_is_full).0, ""));
}

const JOURNAL: &str = "\
Dec 31 23:59:58 m0 crio[9]: write /var/lib/containers/a: no space left on device
Jan 01 00:00:01 m0 crio[9]: write /var/lib/containers/b: no space left on device
";

#[test]
fn in_loose_files_of_any_name() {
    let (yaml, json) = (crate::support::yaml::document(&layouts::pod()), layouts::pod().to_string());
    let (inspect, intervals) = (layouts::inspect(), job::intervals());
    for text in [JOURNAL, &yaml, &json, &inspect, texts::TABLES, texts::CRICTL, job::JUNIT, &intervals] {
        check_changes(&files(&[(&format!("{:.9}", gatherscope::text::slug(text)), text)]));
        let expected = conclusions(&analyze(files(&[("a", text)])));
        for name in ["nodes.json", "pods.yaml", "Neues Dokument (2).txt", "x.tar.gz", "out.log", "日志.zip"] {
            assert_same(&expected, &conclusions(&analyze(files(&[(name, text)]))), &format!("{text:.40} as {name}"));
        }
    }
}

#[test]
fn stray_latin_1_bytes_in_the_lines_that_matter() {
    let written = |name: &[u8]| {
        let parts: Vec<_> = JOURNAL.split("containers").map(str::as_bytes).collect();
        let answer = analyze(vec![("journal".to_owned(), parts.join(name))]);
        read::rows(&answer["findings"], "id role count nodes")
    };
    let expected = written("Behälter".as_bytes());
    assert!(!expected.is_empty());
    assert_eq!(written(b"Beh\xe4lter"), expected);
}

#[test]
fn pasting_changes_spaces_and_line_ends() {
    let verbose = "Tue 2024-03-05 10:00:07.1 UTC [s=1;i=2]\n    _HOSTNAME=m0\n    MESSAGE=no space left on device\n";
    for (name, text) in [("build-log.txt", job::BUILD_LOG), ("verbose", verbose), ("journal", JOURNAL)] {
        let expected = result(files(&[(name, text)]));
        for (from, to) in [("\n", "  \n"), ("\n", "\r"), (" ", "\u{a0}")] {
            assert_same(&expected, &result(files(&[(name, &text.replace(from, to))])), &format!("{name} with {to:?}"));
        }
    }
}

#[test]
fn where_blocks_end_changes_nothing() {
    let line = |index| format!("Mar 05 10:00:07.{index:06} m0 crio[9]: write /a: no space left on device\n");
    let journal: String = (0..5000).map(line).collect();
    let expected = result(files(&[("journal", &journal)]));
    assert_same(&expected, &result(files(&[("journal", &journal.replace('\n', "\r\n"))])), "longer lines");
}

#[test]
fn archives_from_macos_and_windows() {
    let clean = files_of(&Install::default().failing().bundle(), "");
    let expected = conclusions(&analyze(clean.clone()));
    let companion = |(path, _): &(String, Vec<u8>)| {
        let (folder, name) = path.rsplit_once('/').unwrap();
        [format!("__MACOSX/{folder}/._{name}"), format!("{folder}/._{name}")]
            .map(|path| (path, b"\0\x05\x16\x07".to_vec()))
    };
    let from_macos: Files = clean.iter().flat_map(companion).chain(clean.clone()).collect();
    let from_windows: Files = clean.iter().map(|(path, bytes)| (path.replace('/', "\\"), bytes.clone())).collect();
    for (name, members) in [("macOS", from_macos), ("Windows", from_windows)] {
        let zip = pack::zip(&read::members(&members));
        assert_same(&expected, &conclusions(&analyze(vec![("a.zip".to_owned(), zip)])), name);
    }
}

fn dates(journal: &[u8], modified: Option<i64>, year: Option<i16>) -> (Vec<String>, serde_json::Value) {
    let mut inputs = read::inputs(vec![("journal".to_owned(), journal.to_vec())]);
    inputs[0].modified = modified;
    let mut choices = Choices::default();
    choices.clock.year = year;
    let bundle = read::try_load(inputs, choices).unwrap();
    (read::times(&bundle, "journal").iter().map(|time| time[..10].to_owned()).collect(), read::answer(&bundle))
}

#[test]
fn months_in_other_languages() {
    for [december, january] in
        [["Dez", "Jan"], ["déc.", "janv."], ["dic", "ene"], ["дек", "янв"], ["12月", " 1月"], ["gru", "sty"]]
    {
        let journal = JOURNAL.replace("Dec", december).replace("Jan", january);
        assert_eq!(dates(journal.as_bytes(), None, Some(2024)).0, ["2023-12-31", "2024-01-01"], "{december}");
    }
    assert_eq!(dates(b"M\xe4r 05 10:00:00 m0 kernel: up\n", None, Some(2024)).0, ["2024-03-05"]);
}

#[test]
fn an_assumed_year_is_stated_and_keeps_a_journal_whole() {
    const JUNE_2026: Option<i64> = Some(1_781_000_000);
    let leap = "Feb 28 23:00:00 m0 kernel: a\nFeb 29 10:00:00 m0 kernel: b\nMar 01 01:00:00 m0 kernel: c\n";
    for (journal, modified, expected, gap) in [
        (JOURNAL, None, "1999-12-31 2000-01-01", "2000 stands in"),
        (JOURNAL, JUNE_2026, "2025-12-31 2026-01-01", "2026 is assumed"),
        (leap, None, "2000-02-28 2000-02-29 2000-03-01", "2000 stands in"),
        (leap, JUNE_2026, "2024-02-28 2024-02-29 2024-03-01", "2024 is assumed"),
    ] {
        let (found, answer) = dates(journal.as_bytes(), modified, None);
        assert_eq!(found.join(" "), expected);
        assert_gap(&answer, gap);
    }
    let (found, answer) = dates(leap.as_bytes(), JUNE_2026, Some(2020));
    assert_eq!(found.join(" "), "2020-02-28 2020-02-29 2020-03-01");
    assert!(!answer["gaps"].to_string().contains("year"));
}

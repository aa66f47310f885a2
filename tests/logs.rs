//! Searching, merging and patterns, through the queries that the page and the CLI ask.
#![cfg(not(target_arch = "wasm32"))]

use gatherscope::archive::Input;
use gatherscope::cluster::Span;
use gatherscope::query::landmarks::GetLandmarks;
use gatherscope::query::line::{CopyLines, FindInFile, GetOriginal};
use gatherscope::query::logs::*;
use gatherscope::query::timeline::GetTimeline;
use gatherscope::query::{Bundle, Choices, Query, Spot, samples};
use gatherscope::rules::{RuleChoice, RuleSet};
use gatherscope::sample;
use gatherscope::time::{SECOND, Time};
use std::fmt::Write;
use std::process::Command;
use std::sync::Arc;

fn read(inputs: Vec<Input>) -> Bundle {
    Bundle::read(inputs, Arc::new(RuleSet::new(&RuleChoice::default())), Choices::default()).unwrap()
}

const SMALL: &str = "\
-- b/control-plane/10.0.0.1/journals/kubelet.log --
-- Logs begin at Thu 2021-03-04 10:00:00 UTC, end at Thu 2021-03-04 10:09:00 UTC. --
Mar 04 10:00:01 master-1 kubelet[7]: I0304 10:00:01.000000 7 a.go:1] probe 1 passed
Mar 04 10:00:04 master-1 kubelet[7]: I0304 10:00:04.000000 7 a.go:1] probe 2 passed
Mar 04 10:00:05 master-1 kubelet[7]: E0304 10:00:05.000000 7 a.go:1] Disk is full
-- b/control-plane/10.0.0.10/journals/crio.log --
Mar 04 10:00:02 master-10 crio[8]: time=\"2021-03-04T10:00:02Z\" level=warning msg=\"disk is slow\"
-- b/namespaces/shop/pods/till-0/till/till/logs/current.log --
2021-03-04T10:00:03.900000000Z panic: disk
2021-03-04T10:00:04.100000000Z \tmain.go:12
-- b/notes.yaml --
disk: big
";

fn window(filter: Filter) -> GetLog {
    GetLog { filter, anchor: Anchor::Share(0.0), skip: 0, count: 100, marked: None, longest: 200 }
}

fn messages(bundle: &Bundle, query: &GetLog) -> Vec<String> {
    let rows = query.complete(bundle).unwrap().rows;
    let word =
        |row: &LogRow| row.line.message().trim().trim_matches('"').split(' ').take(2).collect::<Vec<_>>().join(" ");
    rows.iter().filter(|row| !row.line.text.starts_with("--")).map(|row| word(row).to_lowercase()).collect()
}

#[test]
fn each_term_takes_its_lines_in_the_order_of_time() {
    let bundle = read(samples::inputs(SMALL));
    for (query, wanted) in [
        ("", "probe 1, disk is, panic: disk, main.go:12, probe 2, disk is"),
        ("disk", "disk is, panic: disk, disk is, disk: big"),
        ("disk -slow -path:notes", "panic: disk, disk is"),
        ("node:master-1", "probe 1, probe 2, disk is"),
        ("unit:crio.service ns:shop", "disk is, panic: disk, main.go:12"),
        ("-unit:kubelet -pod:till", "disk is"),
        ("level:error", "panic: disk, disk is"),
        ("after:10:00:02 before:10:00:03", "disk is"),
    ] {
        let filter = Filter { ignores_case: true, ..Filter::of(query) };
        assert_eq!(messages(&bundle, &window(filter.clone())).join(", "), wanted, "{query}");
        let rows = window(filter.clone()).complete(&bundle).unwrap().rows.len() as u64;
        assert_eq!(GetSummary(filter.clone()).complete(&bundle).unwrap().total, rows, "{query}");
    }
}

#[test]
fn a_term_that_cannot_work_says_why() {
    let bundle = read(samples::inputs(SMALL));
    for (query, reason) in
        [("node:worker", "no logs for node:worker"), ("level:loud", "takes debug"), ("after:noon", "UTC time")]
    {
        assert!(GetSummary(Filter::of(query)).complete(&bundle).unwrap_err().contains(reason), "{query}");
    }
}

#[test]
fn repeats_fold_but_never_the_marked_line() {
    let bundle = read(samples::inputs(SMALL));
    let folded = window(Filter { folds: true, ..Filter::of("probe") });
    let rows = folded.complete(&bundle).unwrap().rows;
    assert_eq!(rows.iter().map(|row| (row.line.number, row.repeats)).collect::<Vec<_>>(), [(2, 1)]);
    let marked = Some(Spot { path: "kubelet.log".to_owned(), line: 3 });
    assert_eq!(messages(&bundle, &GetLog { marked, ..folded }), ["probe 1", "probe 2"]);
}

#[test]
fn patterns_count_like_lines_and_their_terms_take_them() {
    let bundle = read(samples::inputs(SMALL));
    let patterns =
        GetPatterns { filter: Filter::default(), order: Order::Commonest, count: 9 }.complete(&bundle).unwrap();
    let top = &patterns.page.rows[0];
    assert_eq!(
        (patterns.page.total, top.shape.as_str(), top.count, &top.nodes),
        (4, "probe * passed", 2, &vec!["master-1".to_owned()])
    );
    assert_eq!(messages(&bundle, &window(Filter::of(&top.term))), ["probe 1", "probe 2"]);
    assert_eq!(messages(&bundle, &window(Filter::of(format!("-{} node:master-1", top.term)))), ["disk is"]);
}

/// Logs of several blocks each, which write at different rates, share times, and sometimes step back.
fn busy() -> (Bundle, Vec<(Time, String, u32)>) {
    let (mut inputs, mut lines) = (Vec::new(), Vec::new());
    for (file, (count, step)) in
        [(9000, SECOND / 10), (6000, SECOND), (40, 90 * SECOND), (7000, 0)].into_iter().enumerate()
    {
        let (path, mut text) = (format!("b/{file}.log"), String::new());
        for number in 1..=count {
            let time =
                Time(1_614_852_000 * SECOND + i64::from(number) * step - i64::from(number % 97 == 0) * 3 * SECOND);
            let level = if number % 1500 == 0 { 'E' } else { 'I' };
            writeln!(
                text,
                "{}T{}000000Z {level}0304 10:00:00.000000 1 a.go:1] line {number} of many like it",
                time.date(),
                time.clock_millis()
            )
            .unwrap();
            lines.push((time, path.clone(), number));
        }
        inputs.push(Input::from_bytes(&path, text.into_bytes()));
    }
    lines.sort();
    (read(inputs), lines)
}

#[test]
fn any_window_equals_that_part_of_all_lines_sorted() {
    let (bundle, sorted) = busy();
    let rows = |query: GetLog| query.complete(&bundle).unwrap().rows;
    let named = |rows: &[LogRow]| {
        rows.iter().map(|row| (row.line.time.unwrap(), row.path.clone(), row.line.number)).collect::<Vec<_>>()
    };
    // Each search is new, so that no block has been read for it yet.
    for (round, index) in (50..sorted.len() - 50).step_by(1999).enumerate() {
        let (time, path, line) = sorted[index].clone();
        let query = GetLog { skip: -20, count: 50, ..window(Filter::of(format!("-path:none{round}"))) };
        let around = rows(GetLog { anchor: Anchor::Line(Spot { path, line }), ..query.clone() });
        assert_eq!(named(&around), sorted[index - 20..index + 30]);
        let first = sorted.partition_point(|(own, ..)| *own < time);
        assert_eq!(
            named(&rows(GetLog { anchor: Anchor::Time(time), skip: 7, ..query.clone() })),
            sorted[first + 7..first + 57]
        );
        let error = rows(GetLog { anchor: Anchor::ErrorAfter(around[20].place), skip: 0, count: 1, ..query });
        assert_eq!(named(&error).first(), sorted[index + 1..].iter().find(|(.., number)| number % 1500 == 0));
    }
    let (mut page, mut all) = (GetLog { count: 3000, ..window(Filter::of("many")) }, Vec::new());
    while let [.., last] = &page.complete(&bundle).unwrap().after(&page.anchor)[..] {
        all.extend(named(&page.complete(&bundle).unwrap().after(&page.anchor)));
        page.anchor = Anchor::Row(last.place);
    }
    assert!(all == sorted);
}

#[test]
fn a_file_is_searched_and_copied_as_it_was_written() {
    let (bundle, _) = busy();
    let find = |line, text: Option<&str>, is_backward| {
        FindInFile { from: Spot { path: "0.log".to_owned(), line }, text: text.map(str::to_owned), is_backward }
            .answer(&bundle)
            .map(|found| found.line)
    };
    assert_eq!([find(8999, Some("line 8999 "), false), find(1, Some("line 8999 "), true)], [Some(8999); 2]);
    assert_eq!(
        [
            find(0, Some("line 8999 "), false),
            find(1500, None, false),
            find(9000, None, true),
            find(5, Some("LINE"), true)
        ],
        [Some(8999), Some(3000), Some(7500), None]
    );
    let written = b"2021-03-04T10:00:00Z one\r\n2021-03-04T10:00:01Z \x1b[31mtwo\xff\r\nthree";
    let bundle = read(vec![Input::from_bytes("a.log", written.to_vec())]);
    assert_eq!(GetOriginal { path: "a.log".to_owned(), from_line: 1 }.answer(&bundle).bytes.reveal(), written);
    assert_eq!(CopyLines { path: "a.log".to_owned(), lines: 3..9 }.answer(&bundle), "three");
}

#[test]
fn the_timeline_shows_the_vip_moving_and_no_more_bars_than_pixels() {
    let bundle = read(vec![Input::from_bytes(sample::NAME, sample::archive())]);
    let range: Span = bundle.cluster.span.unwrap();
    let query = GetTimeline {
        range,
        buckets: 200,
        unfolded: Vec::new(),
        folded: Vec::new(),
        filter: String::new(),
        first: 0,
        count: 500,
    };
    let lanes = query.answer(&bundle).lanes;
    let lane = |label: &str| lanes.iter().find(|lane| lane.label == label && !lane.is_child).unwrap();
    assert_eq!(
        lane("API VIP").bars.iter().take(2).map(|bar| bar.label.as_str()).collect::<Vec<_>>(),
        ["bootstrap", "master-2"]
    );
    assert!(lane("API").bars.iter().any(|bar| bar.label.contains("refused") && bar.span.length() > range.length() / 2));
    let errors = |part: &[(u32, u32)]| part.iter().map(|(_, errors)| errors).sum::<u32>();
    assert!(errors(&lane("master-0").density[100..]) > 10 * errors(&lane("master-0").density[..10]).max(1));
    let coarse = GetTimeline { buckets: 1, filter: "master-2 haproxy".to_owned(), ..query }.answer(&bundle).lanes;
    let shows = |label: &str| coarse.iter().any(|lane| lane.label == label);
    assert_eq!(["master-2", "haproxy", "master-0"].map(shows), [true, true, false]);
    assert!(coarse.iter().all(|lane| lane.bars.len() <= 3 && lane.density.len() <= 1));
}

#[test]
fn the_files_to_start_with_are_the_evidence_and_the_logs_with_errors() {
    let groups = GetLandmarks.answer(&read(vec![Input::from_bytes(sample::NAME, sample::archive())]));
    assert!(groups[0].1[0].spot.path.contains("/keepalived-"), "{groups:?}");
    let groups = GetLandmarks.answer(&read(samples::inputs(SMALL)));
    let reasons: Vec<&str> = groups.last().unwrap().1.iter().map(|landmark| landmark.reason.as_str()).collect();
    assert_eq!(reasons, ["1 error in 4 lines", "1 error in 2 lines"]);
}

#[test]
fn the_cli_takes_its_query_as_plain_text() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.log"),
        "2021-03-04T10:00:00Z -v node:a \x1b]0;x\x07.*\n2021-03-04T10:00:01Z V\0\n",
    )
    .unwrap();
    let search = |arguments: &[&str]| {
        let output = Command::new(env!("CARGO_BIN_EXE_gatherscope"))
            .arg("search")
            .arg(folder.path())
            .args(arguments)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    for (arguments, count) in [
        (&["-v node:a"][..], 1),
        (&[".*"], 1),
        (&[".*", "--regex"], 2),
        (&["v", "--ignore-case"], 2),
        (&["Z", "--where", "-node"], 1),
        (&["absent"], 0),
    ] {
        assert_eq!(search(&[arguments, &["--count"]].concat()), (0, format!("{count}\n")), "{arguments:?}");
    }
    assert!(search(&["node"]).1.ends_with("a.log:1:2021-03-04T10:00:00Z -v node:a ]0;x␇.*\n"));
    assert_eq!(search(&["(", "--regex"]), (2, String::new()));
}

#[test]
fn a_column_keeps_to_its_node_whatever_the_query_says() {
    let bundle = read(samples::inputs(SMALL));
    let column = |node: &str| Filter { node: Some(node.to_owned()), ..Filter::of("node:master-10 disk") };
    assert_eq!(messages(&bundle, &window(column("master-10"))).len(), 1);
    assert_eq!(messages(&bundle, &window(column("master-1"))), [""; 0]);
    assert_eq!(column("master-1").as_query(), "node:master-1 disk");
}

#[test]
fn a_pattern_that_a_link_names_is_given_by_its_text() {
    let bundle = read(samples::inputs(SMALL));
    let id = format!("{:08x}", gatherscope::log::shape::id(b"Disk is full", &mut Vec::new()));
    assert_eq!(GetShape(id).complete(&bundle), Some(Some("Disk is full".to_owned())));
    assert_eq!(GetShape("00000001".to_owned()).complete(&bundle), Some(None));
}

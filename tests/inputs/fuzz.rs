//! A mutation loop over every parser. No input may panic.
//!
//! Each target tries a few hundred cases. `GATHERSCOPE_FUZZ_SECONDS=120` runs each for that long instead, from the seed
//! in `GATHERSCOPE_FUZZ_SEED`. A case that panics is printed: keep it as a test beside its parser.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use gatherscope::log::{self, Carry, Parser, dial, gist, quote, shape};
use gatherscope::object::{self, Syntax, printed};
use gatherscope::query::Query;
use gatherscope::query::logs::{Anchor, Filter, GetLog};
use gatherscope::query::overview::GetOverview;
use gatherscope::rules::{Rule, RuleChoice, RuleSet};
use gatherscope::share::link::Link;
use gatherscope::time::{Time, stamp};

use crate::read::{self, Files};
use crate::support::yaml;
use crate::{job, layouts, pack, texts};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) as usize % limit.max(1)
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

const TOKENS: &str = "\n|\r\n|\0|\x1b[|\"|\\|{|}|[|]|:| |\t|-|/|.|*|%|é|月|\u{a0}|𝄞|0|9|00|99|4294967295|9223372036854775807|-1|1e99|null|---\n";

fn mutate(bytes: &mut Vec<u8>, seeds: &[Vec<u8>], random: &mut Random) {
    let tokens: Vec<&str> = TOKENS.split('|').collect();
    for _ in 0..=random.below(5) {
        let at = random.below(bytes.len() + 1);
        let reach = *random.pick(&[2, 5, 30, 300]);
        let end = (at + random.below(reach)).min(bytes.len());
        let other = random.pick(seeds);
        let borrowed = &other[random.below(other.len())..];
        match random.below(8) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(at..end)),
            2 => drop(bytes.splice(at..end, [random.below(256) as u8])),
            3 => drop(bytes.splice(at..at, bytes[at..end].repeat(random.below(4)))),
            4 => drop(bytes.splice(at..end, borrowed[..random.below(borrowed.len().min(200))].to_vec())),
            5 => bytes[at..end]
                .iter_mut()
                .filter(|byte| byte.is_ascii_digit())
                .for_each(|digit| *digit = *random.pick(b"01239")),
            _ => drop(bytes.splice(at..end.min(at + 2), random.pick(&tokens).bytes())),
        }
    }
}

fn fuzz(name: &str, rounds: u64, seeds: &[Vec<u8>], target: impl Fn(&[u8])) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (seconds, started) = (setting("GATHERSCOPE_FUZZ_SECONDS"), Instant::now());
    let mut random = Random(setting("GATHERSCOPE_FUZZ_SEED").unwrap_or(0) << 32);
    let mut round = 0;
    while seconds.map_or(round < rounds, |seconds| started.elapsed().as_secs() < seconds) {
        let mut case = random.pick(seeds).clone();
        mutate(&mut case, seeds, &mut random);
        let outcome = catch_unwind(AssertUnwindSafe(|| target(&case)));
        assert!(outcome.is_ok(), "{name} panicked on b\"{}\"", case.escape_ascii());
        round += 1;
    }
    println!("{name}: {round} cases");
}

const LINES: &str = r#"-- Logs begin at Tue 2024-03-05 09:58:01 EDT, end at Tue 2024-03-05 10:40:00 EDT. --
Mar 05 06:00:07 localhost kernel: Linux version 5.14
Mar 05 10:00:07 m0 chronyd[9]: System clock was stepped by 14400.5 seconds
-- Boot 0123456789abcdef0123456789abcdef --
Mär  5 10:00:07.5 m0 hyperkube[22]: E0305 10:00:07.125000 22 a.go:1] "Status" message="F0305 09:58:12.000001 1 c.go:7] no\n"
Tue 2024-03-05 10:00:07 UTC m0 init.scope[1]: bootkube.service: Main process exited, code=exited, status=1/FAILURE
2024-03-05T11:00:07+0100 m0 dnsmasq[3]: time 1709632807
1709632807.25 m0 crio[3]: time="2024-03-05 10:00:07.1Z" level=error msg="Get \"https://api:6443\": dial tcp [fd00::1]:6443: i/o timeout"
[   12.500000] rtc_cmos 00:00: setting system clock to 2024-03-05T10:00:02 UTC (1709632802)
{"_HOSTNAME":"m0","__REALTIME_TIMESTAMP":"1709632807000000","MESSAGE":"up\u00e9","PRIORITY":"3"}
2024-03-05T10:00:07.000000000+00:00 stderr P W0305 09:00:00.000000 1 a.go:1] x509: certificate has expired
{"log":"panic: x\n","stream":"stderr","time":"2024-03-05T10:00:07Z"}
{"level":"warn","ts":1.7096328e+09,"msg":"raft.node: 8e9e elected leader 8e9e at term 2"}
2024-03-05 10:00:07.000001 C | etcdmain: member 79b8 has already been bootstrapped
Tue Mar  5 10:00:07 2024: (c_API) Entering MASTER STATE
<129>Mar  5 10:00:07 haproxy[8]: Server masters/m0 is DOWN, 0 active and 0 backup servers left
2024-03-05T10:00:07.1Z|00042|reconnect|WARN|lost
<warn>  [1709632807.1] device (eth0): down
type=AVC msg=audit(1709632807.123:77): denied
FATA[0002] time="05-03-2024 10:00:07" dial tcp: lookup a on b:53: no such host
Tue 2024-03-05 10:00:07.1 UTC [s=1;i=2]
    MESSAGE=up
==== START logs for container a of pod n/p ====
==== END logs for container a of pod n/p ===="#;

fn seeds(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn line_seeds() -> Vec<Vec<u8>> {
    let lines: Vec<&str> = LINES.lines().chain([LINES]).collect();
    [seeds(&lines), vec![layouts::export_entry("m0", 1, "two\nlines").repeat(2)]].concat()
}

fn object_seeds() -> Vec<Vec<u8>> {
    let list = serde_json::json!({"apiVersion": "v1", "items": [layouts::pod(), layouts::pod()], "kind": "PodList"});
    seeds(&[&yaml::document(&list), &format!("{list:#}"), &layouts::inspect(), &job::intervals()])
}

fn read_lines(bytes: &[u8]) {
    let (carry, mut buffer) = (Carry::default(), Vec::new());
    for (_, line, record) in log::records(log::plain(bytes, &mut buffer), &mut Parser::new(&carry)) {
        _ = (gist::gist(record.message), shape::of(record.message), dial::parse(line), quote::before(line, line.len()));
    }
}

fn read_times(bytes: &[u8]) {
    let readers = [
        stamp::iso,
        stamp::day_first,
        stamp::klog,
        stamp::syslog,
        stamp::ctime,
        stamp::weekday_iso,
        stamp::epoch,
        stamp::uptime,
    ];
    for start in 0..bytes.len().min(40) {
        let stamps = readers.iter().filter_map(|read| Some(read(&bytes[start..])?.0));
        for stamp in stamps.chain(stamp::epoch_micros(&bytes[start..])) {
            _ = (stamp.in_year_up_to(Time(1 << 51)).rfc3339(), stamp.since(stamp.floor(1 << 40)));
        }
    }
}

fn read_objects(bytes: &[u8]) {
    for (syntax, continues) in
        [(Syntax::Yaml, false), (Syntax::Yaml, true), (Syntax::Json, false), (Syntax::Json, true)]
    {
        object::parse(bytes, syntax, 1 + u32::from(continues));
    }
}

fn read_tables(bytes: &[u8]) {
    let text = gatherscope::text::decode(bytes);
    printed::runtime::parse(&text);
    printed::merge(vec![printed::read("pasted", &text)], &[], None);
}

fn read_files(files: Files) {
    if let Ok(bundle) = read::try_load(read::inputs(files), Default::default()) {
        _ = (read::answer(&bundle), GetOverview.answer(&bundle));
    }
}

const PLACES: [&str; 10] = [
    "pasted",
    "b/bootstrap/journals/bootkube.log",
    "b/control-plane/10.0.0.1/containers/etcd-0123456789ab.inspect",
    "g/namespaces/n/core/pods.yaml",
    "g/namespaces/shop/pods/books-0/books/books/logs/previous.log",
    "g/timestamp",
    "s/sos_commands/date/date",
    "j/build-log.txt",
    "j/finished.json",
    "k/n1/pods/n_p_1/c/0.log",
];

/// The whole engine, with the same bytes in each kind of place.
fn read_everywhere(bytes: &[u8]) {
    read_files(PLACES.iter().map(|path| (path.to_string(), bytes.to_vec())).collect());
    read_files(vec![("pasted".to_owned(), bytes.to_vec())]);
}

#[test]
fn lines() {
    fuzz("lines", 20_000, &line_seeds(), read_lines);
}

#[test]
fn times() {
    fuzz("times", 20_000, &line_seeds(), read_times);
}

#[test]
fn objects() {
    fuzz("objects", 1000, &object_seeds(), read_objects);
}

#[test]
fn tables() {
    fuzz(
        "tables",
        3000,
        &seeds(&[texts::TABLES, texts::CRICTL, "0123456789ab img Exited (1) 1 hour ago k8s_a"]),
        read_tables,
    );
}

#[test]
fn paths() {
    let paths = [
        &PLACES[..],
        &["log-bundle-20240305100007/serial/a-serial.log", "d/n/p/logs.txt (from line 9)", "x/agent-gather/ipaddr"],
    ];
    fuzz("paths", 500, &seeds(&paths.concat()), |path| {
        read_files(vec![(String::from_utf8_lossy(path).into_owned(), b"Mar 05 10:00:07 m0 crio[9]: up\n".to_vec())]);
    });
}

#[test]
fn archives() {
    let inner = pack::gzip(&pack::tar(&[("in.log", b"inner\n")]));
    let members: pack::Members = &[("a/journal.log", &LINES.as_bytes()[..400]), ("a/b.tgz", &inner)];
    let packings: Vec<Vec<u8>> = pack::every_packing(members).into_iter().map(|(_, bytes)| bytes).collect();
    fuzz("archives", 1000, &packings, |bytes| read_files(vec![("upload".to_owned(), bytes.to_vec())]));
}

#[test]
fn engine() {
    let others = seeds(&[LINES, LINES, LINES, texts::TABLES, texts::CRICTL, job::JUNIT, job::BUILD_LOG]);
    fuzz("engine", 300, &[line_seeds(), object_seeds(), others].concat(), read_everywhere);
}

#[test]
fn rules() {
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap().flatten();
    let mut paths: Vec<_> = folders
        .flat_map(|folder| std::fs::read_dir(folder.path()))
        .flatten()
        .flatten()
        .map(|file| file.path())
        .collect();
    paths.sort();
    let files: Vec<Vec<u8>> = paths.iter().map(|path| std::fs::read(path).unwrap()).collect();
    fuzz("rules", 60, &files, |bytes| {
        let text = String::from_utf8_lossy(bytes).into_owned();
        if Rule::parse("own.toml", &text).is_ok() {
            // A rule's own file holds samples that it matches.
            let rules =
                RuleSet::new(&RuleChoice { files: vec![("own.toml".to_owned(), text)], ..RuleChoice::default() });
            let inputs = read::inputs(vec![("a.log".to_owned(), bytes.to_vec())]);
            _ = gatherscope::query::Bundle::read(inputs, rules.into(), Default::default());
        }
    });
}

#[test]
fn links() {
    let fragment = "#bundle=a%2Fb.tar&file=x%C3%A9.log&line=9-17&t=2020-07-06T06:33:33.5Z&from=2020-07-06T06:00:00Z&to=2020-07-06T07:00:00Z";
    fuzz("links", 5000, &seeds(&[fragment]), |bytes| {
        let link = Link::parse(&String::from_utf8_lossy(bytes));
        _ = (link.view(), link.lines(), link.cursor(), link.range());
        assert_eq!(Link::parse(&link.to_string()), link);
    });
}

#[test]
fn queries() {
    let bundle = read::load(vec![("b/bootstrap/journals/bootkube.log".to_owned(), LINES.into())]);
    let queries = [
        "node:m0 unit:crio level:error -dial \"i/o timeout\"",
        "after:10:00:07.5 before:2024-03-05T11:00:00Z path:b/* -pod:a ns:n container:c shape:1f",
        r"(member|leader) [0-9a-f]{4,}\b.*$",
    ];
    fuzz("queries", 500, &seeds(&queries), |bytes| {
        for is_regex in [false, true] {
            let filter = Filter { is_regex, ignores_case: is_regex, ..Filter::of(String::from_utf8_lossy(bytes)) };
            let log = GetLog { filter, anchor: Anchor::Share(0.0), skip: 0, count: 20, marked: None, longest: 200 };
            _ = log.complete(&bundle);
        }
    });
}

//! What `kubectl describe` and `kubectl get` print.

use crate::read::{self, rows};
use gatherscope::bundle::Bundle;
use gatherscope::cluster::objects::Lookup;
use gatherscope::object::{Shape, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const DESCRIBED: &str = include_str!("printed/described.txt");
const YAML: &str = include_str!("printed/same.yaml");
const TRANSCRIPT: &str = include_str!("printed/transcript.txt");

fn load(texts: &[(&str, &str)]) -> Bundle {
    read::load(read::files(texts))
}

fn flatten(value: Value, path: &str, found: &mut Vec<String>) {
    match value.shape() {
        Shape::Map if value.entries().next().is_none() => found.push(format!("{path}={{}}")),
        Shape::Map => value.entries().for_each(|own| flatten(own, &format!("{path}.{}", own.key()), found)),
        Shape::List => value.items().enumerate().for_each(|(at, own)| flatten(own, &format!("{path}[{at}]"), found)),
        _ => found.push(format!("{path}={}", value.scalar())),
    }
}

/// Every value of every object.
fn values(bundle: &Bundle) -> Vec<String> {
    let mut found = Vec::new();
    for entry in bundle.cluster.objects.all().iter().chain(bundle.cluster.objects.manifests()) {
        flatten(entry.whole(&bundle.store), &format!("{} {} ", entry.key.kind, entry.name()), &mut found);
    }
    found
}

fn presence(bundle: &Bundle, kind: &str, namespace: &str, name: &str) -> String {
    match bundle.cluster.objects.look_up(kind, namespace, name) {
        Lookup::Found(entry) => format!("found at {}", entry.start().line),
        Lookup::Absent(cite) => format!("absent at {}", cite.line),
        Lookup::NotCollected => "unknown".to_owned(),
    }
}

#[test]
fn a_description_has_the_paths_and_values_of_the_yaml() {
    let (described, written) = (values(&load(&[("a.txt", DESCRIBED)])), values(&load(&[("a.yaml", YAML)])));
    let is_stated = |value: &&String| !value.contains(" .kind=") && !value.contains(" .apiVersion=");
    let missing: Vec<_> = written.iter().filter(is_stated).filter(|value| !described.contains(value)).collect();
    assert!(written.len() > 200 && missing.is_empty(), "{missing:#?}\n{described:#?}");
}

#[test]
fn each_value_cites_its_own_line() {
    let bundle = load(&[("a.txt", DESCRIBED)]);
    for (kind, name, path, line) in [
        ("Pod", "till-1", "spec.containers[0].resources.limits.memory", "memory:  64Mi"),
        ("Pod", "till-1", "status.containerStatuses[0].lastState.terminated.exitCode", "Exit Code:    137"),
        ("Service", "till", "spec.ports[0].targetPort", "TargetPort:  web/TCP"),
    ] {
        let entry = bundle.cluster.objects.get(kind, "shop", name).unwrap();
        assert_eq!(bundle.store.line(entry.cite_at(path)).trim(), line);
    }
    let endpoints = bundle.cluster.objects.get("Service", "shop", "till").unwrap().root().at("status.endpoints");
    assert_eq!((endpoints.shape(), endpoints.items().count()), (Shape::List, 0));
}

#[test]
fn a_script_is_neither_a_log_nor_an_object() {
    let bundle = load(&[("a.txt", DESCRIBED)]);
    let answer = read::answer(&bundle);
    assert_eq!(rows(&answer["pods"], "name ready status restarts"), ["till-1 0/1 CrashLoopBackOff 9"]);
    assert_eq!(answer["bundle"]["log_entries"], 0);
    assert!(!answer["findings"].to_string().contains("no space left"));
    assert!(!rows(&answer["gaps"], "message").concat().contains("could not be read"));
}

#[test]
fn saving_changes_nothing() {
    for text in [DESCRIBED, TRANSCRIPT] {
        let expected = values(&load(&[("a.txt", text)]));
        let with_tabs = |line: &str| {
            let (rest, indent) = (line.trim_start(), line.len() - line.trim_start().len());
            format!("{}{}{rest}\n", "\t".repeat(indent / 2), " ".repeat(indent % 2))
        };
        for (case, variant) in [
            ("CRLF", text.replace('\n', "\r\n")),
            ("CR", text.replace('\n', "\r")),
            ("title", format!("Output from Tuesday\n\n```\n{text}```\n")),
            ("prompt", format!("[me@box ~]$ kubectl describe -f shop/\n{text}[me@box ~]$ \n")),
            ("tabs", text.lines().map(with_tabs).collect()),
        ] {
            // YAML allows no tabs.
            if case != "tabs" || text == DESCRIBED {
                read::assert_same(&expected, &values(&load(&[("a.txt", &variant)])), case);
            }
        }
    }
}

#[test]
fn ages_count_back_from_the_lease() {
    let bundle = load(&[("a.txt", DESCRIBED)]);
    assert_eq!(bundle.cluster.collected().unwrap().clock(), "12:00:00");
    let event = bundle.cluster.events.iter().find(|event| event.reason == "BackOff").unwrap();
    let times = [event.first, event.last].map(|time| time.unwrap().clock());
    assert_eq!((times, event.count), (["09:00:00".into(), "11:58:00".into()], 200));
    let undated =
        load(&[("a.txt", "NAME   READY   STATUS    RESTARTS   AGE\nweb    1/1     Running   0          5m\n")]);
    assert_eq!((undated.cluster.collected(), undated.cluster.pods[0].created), (None, None));
}

#[test]
fn a_transcript_gives_objects_lists_and_a_log() {
    let bundle = load(&[("a.txt", TRANSCRIPT)]);
    let answer = read::answer(&bundle);
    assert_eq!(
        rows(&answer["pods"], "namespace name node ready status restarts"),
        ["shop till-1 w0 0/1 CrashLoopBackOff 9", "shop web-1 w0 1/2 Init:0/1 3"]
    );
    assert_eq!(answer["bundle"]["log_entries"], 1);
    for (kind, namespace, name, expected) in [
        ("Pod", "shop", "gone", "absent at 2"),
        ("Pod", "other", "gone", "unknown"),
        ("Secret", "shop", "gone", "absent at 6"),
        ("Service", "shop", "till", "found at 9"),
        ("Service", "shop", "gone", "unknown"),
        ("Deployment", "shop", "till", "found at 12"),
        ("PersistentVolumeClaim", "any", "gone", "absent at 14"),
        ("ConfigMap", "shop", "prices", "found at 22"),
    ] {
        assert_eq!(presence(&bundle, kind, namespace, name), expected, "{kind} {name}");
    }
}

#[test]
fn the_fullest_copy_counts_and_an_event_counts_once() {
    let bundle = load(&[("a.txt", DESCRIBED), ("b.txt", TRANSCRIPT)]);
    let pod = |bundle: &Bundle| {
        bundle.store.file(bundle.cluster.objects.get("Pod", "shop", "till-1").unwrap().file).path.clone()
    };
    assert_eq!(pod(&bundle), "a.txt");
    let counts: Vec<u32> =
        bundle.cluster.events.iter().filter(|own| own.reason == "BackOff").map(|own| own.count).collect();
    assert_eq!(counts, [200]);
    assert_eq!(pod(&load(&[("a.txt", DESCRIBED), ("c.yaml", YAML)])), "c.yaml");
}

#[test]
fn rows_get_their_namespace_from_other_files() {
    let table =
        |name: &str| format!("NAME     READY   STATUS    RESTARTS   AGE\n{name:9}1/1     Running   0          5m\n");
    let bundle = load(&[("a.txt", DESCRIBED), ("b.txt", &table("new")), ("get-pods-kube-system.txt", &table("dns"))]);
    assert_eq!(rows(&read::answer(&bundle)["pods"], "namespace name"), ["kube-system dns", "shop new", "shop till-1"]);
}

#[test]
fn what_cannot_be_read_is_a_gap() {
    for (text, reason) in [
        ("Name:  a\nNamespace:  shop\nColour:  red\n", "do not tell its kind"),
        ("NAME   COLOUR   AGE\na      red      5m\n", "do not tell its kind"),
        ("NAME   DATA   AGE\na      1      5m\n[snip]\nc      1      5m\n", "does not fit its table"),
    ] {
        let bundle = load(&[("a.txt", text)]);
        read::assert_gap(&read::answer(&bundle), reason);
        assert_eq!(presence(&bundle, "ConfigMap", "", "b"), "unknown");
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn cut_and_garbled_text_cites_only_its_own_lines(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..200_usize, "[ \n\t:/=(é>-]{0,3}"), 0..40),
        end in any::<prop::sample::Index>(),
    ) {
        let mut text = [TRANSCRIPT, DESCRIBED].concat().into_bytes();
        for (at, length, inserted) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + length * length / 400), inserted.bytes());
        }
        text.truncate(end.index(text.len()) + 1);
        if let Ok(bundle) = read::try_load(read::inputs(vec![("a.txt".to_owned(), text)]), Default::default()) {
            read::answer(&bundle);
            for entry in bundle.cluster.objects.all() {
                let lines = 1..=bundle.store.file(entry.file).lines;
                entry.root().each_scalar("", &mut |key, value| assert!(lines.contains(&value.line()), "{key}"));
            }
        }
    }
}

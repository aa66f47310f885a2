//! JSON on one line, as the API server and `jq -c` give it.

use crate::read::{analyze, files};
use serde_json::{Value, json};

fn crashing(name: &str, message: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "shop"},
        "spec": {"nodeName": "n1", "containers": [{"name": name, "image": name}]},
        "status": {"phase": "Running", "containerStatuses": [{
            "name": name, "ready": false, "restartCount": 9,
            "state": {"waiting": {"reason": "CrashLoopBackOff"}},
            "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "message": message}},
        }]},
    })
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

const MESSAGES: [(&str, &str); 4] = [
    ("cart", "fatal: the price table has no column named currency"),
    ("till", "x509: certificate has expired or is not yet valid"),
    ("mail", "write /spool/out: no space left on device"),
    ("feed", "panic: feed list is malformed at entry seven"),
];

#[test]
fn minified_json_gives_the_findings_of_indented_json() {
    let pods = list(&MESSAGES.map(|(name, message)| crashing(name, message)));
    let findings = |text: String| {
        let findings = analyze(files(&[("pods.json", &text)]))["findings"].as_array().unwrap().clone();
        let brief = |finding: &Value| {
            let quoted = finding["evidence"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap());
            let quoted = quoted.collect::<String>();
            let messages = MESSAGES.map(|(_, message)| quoted.contains(message));
            (finding["role"].clone(), finding["title"].clone(), finding["count"].clone(), messages)
        };
        findings.iter().map(brief).collect::<Vec<_>>()
    };
    let indented = findings(format!("{pods:#}"));
    for at in 0..MESSAGES.len() {
        assert!(indented.iter().any(|(.., messages)| messages[at]), "{indented:?}");
    }
    assert_eq!(findings(pods.to_string()), indented);
}

#[test]
fn a_value_that_is_quoted_from_minified_json_has_no_secret() {
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"motto": "b3BlbjEyMw=="}});
    let mut items = vec![secret, crashing("door", "fatal: b3BlbjEyMw== was refused, and so was password=Tr0ub4dor")];
    items.extend(MESSAGES.map(|(name, message)| crashing(name, message)));
    let findings = analyze(files(&[("pods.json", &list(&items).to_string())]))["findings"].clone();
    let quoted: String = findings.as_array().unwrap().iter().map(|finding| finding["evidence"].to_string()).collect();
    assert!(quoted.contains("was refused"), "{quoted}");
    assert!(!quoted.contains("b3BlbjEyMw") && !quoted.contains("Tr0ub4dor"), "{quoted}");
}

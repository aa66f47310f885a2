//! Where a description ends. Scripts and messages stand at the margin, and may look like anything.

use crate::object::Fault;
use crate::object::printed::line::Line;
use crate::object::printed::section::{is_boundary, is_timed};
use crate::object::printed::values::is_name;

/// The keys that are trusted after `Name`, after a blank line, or after a line that makes no sense.
const SURE_KEYS: &str = "Namespace|Labels|Annotations|Roles|Role|Selector|IsDefaultClass|Provisioner|Priority|Node|\
    Status|Type|Value|CreationTimestamp|Start Time|Containers|Init Containers|Conditions|Volumes|Events|IP|Spec|\
    Controlled By|Pod Template|QoS Class|Tolerations|Taints|API Version|StorageClass|Source|Service|Service Account|\
    Capacity|Allocatable|Addresses|System Info|Allocated resources";
const HEADINGS: [&[&str]; 8] = [
    &["Resource", "Used"],
    &["Type", "Resource"],
    &["Resource", "Quotas"],
    &["Resource", "Limits"],
    &["No", "resource", "quota."],
    &["No", "LimitRange"],
    &["No", "resource", "limits."],
    &["No", "events."],
];
/// A container's last message has up to 80 lines.
const LONGEST_MESSAGE: usize = 100;

fn is_sure(line: &Line) -> bool {
    SURE_KEYS.split('|').any(|key| key == line.key())
}

fn is_key(key: &str) -> bool {
    key.starts_with(char::is_uppercase)
        && key.contains(char::is_lowercase) | key.starts_with("IP")
        && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b" -()".contains(&byte))
        && !["Error", "Warning", "Traceback", "Exception", "Unable"].iter().any(|word| key.starts_with(word))
}

/// How many lines the description has that starts here, and the first of them that makes no sense.
pub fn measure(lines: &mut [Line]) -> Option<(usize, Option<Fault>)> {
    let margin = lines[0].indent;
    lines[0].pair().filter(|(key, name)| *key == "Name" && is_name(name))?;
    lines[1..].iter().take(2).find(|line| !line.is_blank()).filter(|line| line.indent == margin && is_sure(line))?;
    let (mut at, mut end, mut fault, mut is_secret) = (1, 1, None, false);
    while let Some(line) = lines.get(at) {
        let is_outer = line.indent <= margin;
        let length = match line.key() {
            _ if line.is_blank() => {
                at += 1;
                continue;
            }
            "Message" if !is_outer => message(&mut lines[at..], margin),
            _ if !is_outer => 1,
            _ if is_boundary(line) => break,
            "Events" => return Some((at + events(&mut lines[at..]), fault)),
            _ if is_heading(&lines[at..], "Data") => data(&mut lines[at..], is_secret),
            _ if HEADINGS.iter().any(|words| line.starts_with_words(words)) => table(&mut lines[at..]),
            key if is_sure(line) || (is_key(key) && at == end) => {
                is_secret |= key == "Type";
                1
            }
            _ => {
                let ahead = lines[at..].iter().take(LONGEST_MESSAGE);
                let mut ahead = ahead.take_while(|line| line.indent > margin || !is_boundary(line));
                let Some(length) = ahead.position(|line| line.indent == margin && is_sure(line)) else { break };
                let is_message = matches!(lines[end - 1].key(), "Message" | "Annotations");
                if !is_message && !is_timed(line) {
                    fault = fault.or(Some((line.number, "this line is no part of a description".to_owned())));
                }
                // It must not end the field that it interrupts.
                lines[at].indent = 1000;
                if is_message {
                    indent(&mut lines[at..at + length], margin + 1)
                } else {
                    lines[at].text = "".into()
                }
                if is_message { length } else { 1 }
            }
        };
        at += length.max(1);
        end = at;
    }
    // Other programs print a name and a status too.
    let is_telling =
        |line: &Line| matches!(line.key(), "Namespace" | "Labels" | "Roles" | "Containers" | "Provisioner");
    lines[..end].iter().any(is_telling).then_some((end, fault))
}

fn indent(lines: &mut [Line], by: usize) {
    lines.iter_mut().for_each(|line| line.indent += by);
}

/// A message goes on until the field that always follows it.
fn message(lines: &mut [Line], margin: usize) -> usize {
    let own = lines[0].indent;
    let follows = |line: &Line| {
        line.indent == own && matches!(line.key(), "Exit Code" | "Reason" | "Status" | "Type" | "Observed Generation")
    };
    let ahead = lines[1..].iter().take(LONGEST_MESSAGE);
    let mut ahead = ahead.take_while(|line| line.indent > margin || !matches!(line.key(), "Name" | "Events"));
    let length = ahead.position(follows).unwrap_or(0);
    let is_at_margin = lines[1..=length].iter().any(|line| line.indent <= margin && !line.is_blank());
    // In a custom resource, a message may be the last field of its part.
    let is_next = lines.get(1).is_some_and(|next| next.indent > margin && next.indent <= own && is_key(next.key()));
    if !is_at_margin || is_next {
        return 1;
    }
    indent(&mut lines[1..=length], own + 1);
    1 + length
}

fn events(lines: &mut [Line]) -> usize {
    let margin = lines[0].indent;
    let is_row = |line: &Line| {
        let mut words = line.text.split_whitespace().take(8);
        let is_header = line.starts_with_words(&["Type", "Reason"]) || line.text.starts_with("FirstSeen");
        is_header || line.is_rule() || (line.indent > margin && words.any(|word| matches!(word, "Normal" | "Warning")))
    };
    let mut end = 1;
    loop {
        let ahead =
            lines[end..].iter().take(LONGEST_MESSAGE).take_while(|line| line.indent > margin || !is_boundary(line));
        let Some(skipped) = ahead.clone().position(is_row).filter(|skipped| end > 1 || *skipped < 2) else {
            let goes_on = end > 1 && lines[end - 1].text.starts_with("Warning");
            let is_more = |line: &&Line| goes_on && !line.is_blank() && !is_timed(line);
            end += ahead.take_while(is_more).count();
            break;
        };
        end += skipped + 1;
    }
    indent(&mut lines[1..end], 1);
    end
}

fn is_heading(lines: &[Line], heading: &str) -> bool {
    matches!(lines, [first, second, ..] if first.text == heading && second.text == "====")
}

/// The keys of a Secret, or the keys and values of a ConfigMap.
fn data(lines: &mut [Line], is_secret: bool) -> usize {
    let margin = lines[0].indent;
    let length = if is_secret {
        2 + lines[2..].iter().take_while(|line| is_name(line.key()) && line.key() != "Name").count()
    } else {
        let next = (2..lines.len()).find(|&at| is_heading(&lines[at..], "Data")).unwrap_or(lines.len());
        let binary = (2..next).find(|&at| is_heading(&lines[at..], "BinaryData"));
        let is_events = |&at: &usize| {
            let has_table = lines.get(at + 1).is_some_and(|line| line.starts_with_words(&["Type", "Reason"]));
            lines[at].indent == margin
                && lines[at].key() == "Events"
                && (has_table || lines[at].text.ends_with("<none>"))
        };
        let after_binary =
            |start: usize| start + 2 + lines[start + 2..].iter().take_while(|own| own.text.ends_with(" bytes")).count();
        let next_name = || (2..next).rfind(|&at| next < lines.len() && lines[at].key() == "Name");
        binary.map(after_binary).or_else(|| (2..next).find(is_events)).or_else(next_name).unwrap_or(next)
    };
    indent(&mut lines[1..length], 1);
    length
}

/// The rows of a quota or of a limit range, which stand at the margin.
fn table(lines: &mut [Line]) -> usize {
    let margin = lines[0].indent;
    let is_row = |line: &&Line| !line.is_blank() && (line.indent > margin || !(is_boundary(line) || is_timed(line)));
    let length = 1 + lines[1..].iter().take_while(is_row).count();
    indent(&mut lines[1..length], 1);
    length
}

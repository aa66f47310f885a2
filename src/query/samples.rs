//! Runs a rule's samples through the whole engine, and writes the catalogue of rules.

use super::{Bundle, Choices};
use crate::archive::Input;
use crate::rules::{Nature, Rule, RuleSet};
use crate::text;
use std::fmt::Write;
use std::sync::Arc;

/// A text as files: each line `-- path --` starts one.
pub fn inputs(sample: &str) -> Vec<Input> {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in sample.lines() {
        let path = line
            .strip_prefix("-- ")
            .and_then(|rest| rest.strip_suffix(" --"))
            .filter(|path| !path.contains(' ') && *path != "Reboot");
        if path.is_some() || files.is_empty() {
            files.push((path.unwrap_or("sample"), String::new()));
        }
        if let (None, Some((_, text))) = (path, files.last_mut()) {
            text.extend([line, "\n"]);
        }
    }
    files.into_iter().map(|(path, text)| Input::from_bytes(path, text.into_bytes())).collect()
}

/// What is wrong with the rule's samples and links. Nothing, if all is well.
pub fn check(rules: &Arc<RuleSet>, rule: &Rule) -> Vec<String> {
    let is_found = |sample: &String| {
        let bundle = Bundle::read(inputs(sample), rules.clone(), Choices::default());
        bundle.is_ok_and(|bundle| bundle.diagnosis.findings.iter().any(|finding| finding.rule == rule.id))
    };
    let quote = |sample: &String| text::shorten(&text::one_line(sample), 200);
    let missed = rule
        .samples
        .hits
        .iter()
        .filter(|sample| !is_found(sample))
        .map(|sample| format!("does not match its sample: {}", quote(sample)));
    let matched = rule
        .samples
        .misses
        .iter()
        .filter(|sample| is_found(sample))
        .map(|sample| format!("matches its near miss: {}", quote(sample)));
    let unknown =
        rule.caused_by.iter().filter(|name| rules.rule(name).is_none() && !crate::rules::Component::is_name(name));
    missed
        .chain(matched)
        .chain(unknown.map(|name| format!("`caused_by` names `{name}`, which is no rule or component")))
        .collect()
}

/// The text of `docs/rules.md`.
pub fn catalogue(rules: &RuleSet) -> String {
    let mut sorted: Vec<&Rule> = rules.rules.iter().collect();
    sorted.sort_by_key(|rule| rule.component.name());
    let mut page = format!(
        "# Rules\n\nThe {} built-in rules, by component. `gatherscope rules list` writes this page from `rules/`.\n\
         A rule's nature is model-labelled, and its role is [decided per bundle](diagnosis.md). To add one, see [Writing a rule](writing-rules.md).\n",
        sorted.len()
    );
    for group in sorted.chunk_by(|left, right| left.component == right.component) {
        let _ = writeln!(page, "\n## {}", group[0].component.name());
        for rule in group {
            let nature = match rule.nature {
                Nature::Fault => "A fault",
                Nature::Symptom => "A symptom",
                Nature::Harmless => "Harmless",
            };
            let _ = writeln!(
                page,
                "\n### {}\n\n**{}.** {nature}. {} [Source]({})\n",
                rule.id, rule.title, rule.means, rule.source
            );
            rule.next.iter().for_each(|step| _ = writeln!(page, "- {step}"));
        }
    }
    page
}

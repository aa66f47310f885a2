//! Tells host names and e-mail addresses from the other things that have dots: files, versions, fields and code.

use super::names::Names;
use super::public::{self, Domain, Ending};
use super::{Found, compile};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

pub struct Host {
    start: usize,
    /// The part that someone registered, such as `acme.co.uk`.
    pub domain: Range<usize>,
    pub is_private: bool,
    /// It cannot be code, so its parts are names wherever they stand.
    pub is_certain: bool,
}

static DOTTED: LazyLock<Option<Regex>> = LazyLock::new(|| compile(r"[a-z0-9][\w-]*(?:\.\w[\w-]*)+"));
static EMAIL: LazyLock<Option<Regex>> = LazyLock::new(|| compile(r"\w[\w.+-]*@(?:[a-z0-9-]+\.)+([a-z][a-z0-9-]+)"));
static VERSION: LazyLock<Option<Regex>> =
    LazyLock::new(|| compile(r"(?:^v?|[_-]v?)\d+\.\d+(?:\.\d+)?[_-]|^v?\d+\.\d+\."));
static INTRODUCTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compile(concat!(
        r#"(?:(?:^|[^/])//|@|\*\.|\b(?:lookup|dial (?:tcp|udp)[46]?|resolve host:?|valid for|DNS:) ?"?"#,
        r#"|\b(?:host|hostname|nodename|node|fqdn|domain|basedomain|server|servername|cn)(?:"? ?[:=] ?"?| "))$"#
    ))
});

const LONGEST_HOST: usize = 400;

impl Host {
    /// The labels before the domain that may be someone's own.
    pub fn labels(&self, text: &str) -> Vec<Found> {
        let (mut labels, mut start, mut previous) = (Vec::new(), self.start, "");
        for label in text[self.start..self.domain.start].split_terminator('.') {
            let noun = match previous {
                "" => "host",
                "api" | "api-int" | "apps" => "cluster",
                _ => "subdomain",
            };
            labels.push(Found { noun, range: start..start + label.len() });
            (start, previous) = (start + label.len() + 1, label);
        }
        labels
    }
}

pub fn emails(text: &str) -> Vec<Found> {
    let finds = EMAIL.iter().flat_map(|regex| regex.captures_iter(text)).filter_map(|groups| {
        let whole = groups.get(0)?;
        // Python's logging writes `thread@module.py:line`.
        let is_source = text[whole.end()..].strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let is_unit = public::ending(&groups[1]) == Ending::File || is_source && &groups[1] == "py";
        let is_software = whole.as_str().starts_with("git@") || public::is_ssh_algorithm(whole.as_str());
        let is_version = whole.as_str().split_once('@').is_some_and(|(_, rest)| is_version(rest));
        let is_mail = !is_unit && !is_software && (!is_version || public::ending(&groups[1]) == Ending::Generic);
        is_mail.then(|| Found { noun: "email", range: whole.range() })
    });
    finds.collect()
}

fn is_version(name: &str) -> bool {
    VERSION.as_ref().is_some_and(|regex| regex.is_match(name))
}

pub fn find(text: &str, known: &Names) -> Vec<Host> {
    let mut hosts = Vec::new();
    for written in DOTTED.iter().flat_map(|regex| regex.find_iter(text)) {
        let (start, name) = (written.start(), written.as_str());
        let dotted = Dotted { before: &text[..start], name, after: &text[written.end()..] };
        // Something may be joined to a host's end: `acme.com.crt`, `etcd-oak.acme.com_openshift-etcd`.
        let ends = name.match_indices(['.', '-', '_']).map(|(at, _)| at).chain([name.len()]);
        let ends: Vec<usize> = ends.take_while(|&end| end <= LONGEST_HOST).collect();
        hosts.extend(ends.into_iter().rev().find_map(|end| dotted.host(end, known)));
    }
    hosts
}

/// Words joined by dots, among their neighbours.
struct Dotted<'t> {
    before: &'t str,
    name: &'t str,
    after: &'t str,
}

impl Dotted<'_> {
    /// The host that is the name up to `end`, if that is one.
    fn host(&self, end: usize, known: &Names) -> Option<Host> {
        let lower = self.name[..end].to_ascii_lowercase();
        let labels: Vec<&str> = lower.split('.').collect();
        let [.., owner, last] = labels[..] else { return None };
        let suffix = |count: usize| labels[labels.len().saturating_sub(count)..].join(".");
        let (start, end_in_text) = (self.before.len(), self.before.len() + end);
        let host = |domain: &str, is_private, is_certain| {
            Some(Host { start, domain: end_in_text - domain.len()..end_in_text, is_private, is_certain })
        };
        for domain in [suffix(3), suffix(2), suffix(1)] {
            match public::domain(&domain) {
                Some(Domain::Software) => {
                    return host(&domain, false, false).map(|host| Host { start: host.domain.start, ..host });
                }
                Some(Domain::Shared) => return host(&domain, false, true),
                None => {}
            }
        }
        let is_package = labels.len() > 2 && matches!(labels[0], "io" | "com" | "org") && !self.is_introduced();
        if is_package {
            return None;
        }
        if matches!(last, "local" | "localdomain" | "internal")
            && (owner.ends_with("localhost") || public::is_standard(owner))
        {
            let domain = suffix(2);
            return host(&domain[owner.rfind('-').map_or(0, |at| at + 1)..], false, !owner.ends_with("localhost"));
        }
        let is_second_level = last.len() == 2 && public::is_second_level(owner);
        let domain = suffix(if is_second_level { 3 } else { 2 });
        if known.is_domain(&domain) {
            return host(&domain, true, public::is_certain_ending(last) || self.is_introduced());
        }
        let is_host = match end == self.name.len() {
            true => self.is_host(&labels),
            false => self.starts_with_host(&labels, &self.name[end..]),
        };
        host(&domain, true, public::is_certain_ending(last) || self.is_introduced()).filter(|_| is_host)
    }

    /// What stands before or after it says that it is a host.
    fn is_introduced(&self) -> bool {
        let near = &self.before[self.before.floor_char_boundary(self.before.len().saturating_sub(24))..];
        let port = self.after.strip_prefix(':').and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
        let port = port.unwrap_or_default();
        // A short number may be a line of a source file.
        INTRODUCTION.as_ref().is_some_and(|regex| regex.is_match(near)) || port.len() >= 4 || port == "443"
    }

    fn is_host(&self, labels: &[&str]) -> bool {
        let [first, .., last] = labels[..] else { return false };
        let is_spelled_so =
            last.len() > 1 && last.starts_with(|c: char| c.is_ascii_alphabetic()) && !last.contains('_');
        let ending = public::ending(last);
        if !is_spelled_so || ending == Ending::File || self.after.starts_with('(') && ending != Ending::Generic {
            return false;
        }
        // Logs write `thread@main.py:1234`, and Go writes `module@v1.2.3-rc.one`.
        let may_be_script = ending == Ending::CountryOrFile
            && labels.len() == 2
            && (self.before.ends_with('@') || self.after.starts_with(':'));
        let is_release = self.before.ends_with('@') && is_version(self.name);
        if self.is_introduced()
            && !is_release
            && (!may_be_script || self.before.ends_with("//") || self.before.ends_with("tcp "))
        {
            return true;
        }
        let written_last = self.name.rsplit('.').next().unwrap_or_default();
        let is_selector = written_last != last && self.name.contains(|c: char| c.is_ascii_lowercase());
        // The ending of a name that was cut short says nothing.
        let is_cut = self.after.starts_with('…') && labels.len() == 2;
        let is_field = public::is_code_root(first) || self.before.ends_with(['.', '$']) || self.before.ends_with("--");
        let is_in_path = self.before.ends_with('/');
        let is_all_words = labels.iter().all(|label| public::is_word(label) || public::is_standard(label));
        match ending {
            Ending::Generic => !(is_all_words && (is_field || is_selector && labels.len() == 2)),
            _ if is_selector || is_cut || is_version(self.name) => false,
            Ending::Country => !(public::is_code_root(first) || is_all_words && labels.len() == 2),
            Ending::CountryOrFile => !is_in_path && !self.name.contains('_') && (labels.len() > 2 || last == "pl"),
            Ending::Word => !is_field && !is_all_words && !self.after.starts_with('='),
            _ => {
                let is_code = is_field || self.name.split('.').any(is_mixed_case) || self.after.starts_with('=');
                let is_plain = last.len() > 2 && last.bytes().all(|byte| byte.is_ascii_alphabetic());
                let is_word = public::is_word(last) || public::is_standard(last);
                is_plain && !is_code && !is_word && !is_in_path && (labels.len() > 2 || first.len() > 2)
            }
        }
    }

    fn starts_with_host(&self, labels: &[&str], rest: &str) -> bool {
        let [first, .., last] = labels[..] else { return false };
        let is_file = rest.strip_prefix('.').is_some_and(|ending| public::ending(ending) == Ending::File);
        let is_country = matches!(public::ending(last), Ending::Country | Ending::CountryOrFile);
        let is_ending = public::is_certain_ending(last) && !is_country
            || is_country && labels.len() > 2 && (is_file || rest.starts_with('_'));
        let is_all_words = labels.iter().all(|label| public::is_word(label) || public::is_standard(label));
        is_ending && !public::is_code_root(first) && !is_all_words && !is_version(self.name)
    }
}

fn is_mixed_case(label: &str) -> bool {
    label.contains(|c: char| c.is_ascii_uppercase()) && label.contains(|c: char| c.is_ascii_lowercase())
}

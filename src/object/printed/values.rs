//! Values that descriptions and tables print alike.

use crate::object::Draft;
use crate::object::selector::{Operator, Selector};

pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && !word.ends_with(':')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._/:".contains(&byte))
}

pub fn is_condition(word: &str) -> bool {
    matches!(word, "True" | "False" | "Unknown")
}

pub fn ratio(word: &str) -> Option<(&str, &str)> {
    word.split_once('/').filter(|(part, whole)| part.parse::<u32>().is_ok() && whole.parse::<u32>().is_ok())
}

/// The parts of a list with commas.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|part| !part.is_empty())
}

impl Draft {
    pub(super) fn set_each<'a>(&mut self, path: &str, line: u32, scalars: impl IntoIterator<Item = &'a str>) {
        scalars.into_iter().for_each(|scalar| self.push(path, line).put(scalar));
    }

    pub(super) fn set_date(&mut self, path: &str, line: u32, text: &str) {
        self.set(path, line, &super::age::date(text).map(|time| time.rfc3339()).unwrap_or_default());
    }

    /// From `a=b,c=d`.
    pub(super) fn set_labels(&mut self, path: &str, line: u32, text: &str) {
        for (key, value) in parts(text).filter_map(|label| label.split_once('=')) {
            self.at(path, line).entry(key, line).put(value);
        }
    }

    /// From `a=b,c in (d,e)`, as `matchLabels` and `matchExpressions`.
    pub(super) fn set_selector(&mut self, path: &str, line: u32, text: &str) {
        for requirement in Selector::parse(text).0.into_iter().filter(|_| !text.is_empty()) {
            let (selector, key) = (self.at(path, line), &requirement.key);
            match (requirement.operator, &requirement.values[..]) {
                (Operator::In, [value]) if !text.contains(&format!("{key} in ")) => {
                    selector.at("matchLabels", line).entry(key, line).put(value);
                }
                (operator, values) => {
                    let expression = selector.push("matchExpressions", line);
                    expression.set("key", line, key).set("operator", line, &format!("{operator:?}"));
                    expression.set_each("values", line, values.iter().map(String::as_str));
                }
            }
        }
    }

    pub(super) fn set_access_modes(&mut self, path: &str, line: u32, text: &str) {
        let modes = parts(text).map(|mode| match mode {
            "RWO" => "ReadWriteOnce",
            "ROX" => "ReadOnlyMany",
            "RWX" => "ReadWriteMany",
            "RWOP" => "ReadWriteOncePod",
            other => other,
        });
        self.set_each(path, line, modes);
    }

    /// From `first/second`.
    pub(super) fn set_halves(&mut self, [first, second]: [&str; 2], line: u32, text: &str) {
        if let Some((left, right)) = text.split_once('/') {
            self.set(first, line, left).set(second, line, right);
        }
    }

    pub(super) fn set_quota(&mut self, line: u32, resource: &str, used: &str, hard: &str) {
        for (path, amount) in [("spec.hard", hard), ("status.hard", hard), ("status.used", used)] {
            self.at(path, line).entry(resource, line).put(amount);
        }
    }

    pub(super) fn add_condition(&mut self, line: u32, kind: &str, status: &str, message: &str) {
        if is_condition(status) {
            let condition = self.push("status.conditions", line);
            condition.set("type", line, kind).set("status", line, status).set("message", line, message);
        }
    }
}

/// The addresses in `a:80,b:80,c:80 + 2 more...`.
pub fn addresses(text: &str) -> impl Iterator<Item = &str> {
    parts(text.split(" + ").next().unwrap_or_default())
}

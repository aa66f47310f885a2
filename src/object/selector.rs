//! Label selectors, as specs write them and as `-l` does.

use super::Value;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector(pub Vec<Requirement>);

#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

impl Selector {
    /// From a plain map, as a Service has, or from `matchLabels` and `matchExpressions`.
    pub fn of(selector: Value) -> Selector {
        let plain = selector.entries().filter(|entry| entry.entries().chain(entry.items()).next().is_none());
        let plain = plain.filter(|entry| !matches!(entry.key(), "matchLabels" | "matchExpressions" | "matchFields"));
        let labels = plain.chain(selector.get("matchLabels").entries()).map(|entry| Requirement {
            key: entry.key().to_owned(),
            operator: Operator::In,
            values: vec![entry.scalar().to_owned()],
        });
        let expressions = selector.list("matchExpressions").map(|expression| Requirement {
            key: expression.text("key").to_owned(),
            operator: match expression.text("operator") {
                "NotIn" => Operator::NotIn,
                "Exists" => Operator::Exists,
                "DoesNotExist" => Operator::DoesNotExist,
                "Gt" => Operator::Gt,
                "Lt" => Operator::Lt,
                _ => Operator::In,
            },
            values: expression.list("values").map(|value| value.scalar().to_owned()).collect(),
        });
        Selector(labels.chain(expressions).collect())
    }

    /// From text such as `app=dns,tier!=web,canary,!legacy,zone in (a,b)`.
    pub fn parse(text: &str) -> Selector {
        let mut depth = 0;
        let terms = text.split(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        });
        let forms = [
            ("!=", Operator::NotIn),
            ("==", Operator::In),
            ("=", Operator::In),
            (" notin ", Operator::NotIn),
            (" in ", Operator::In),
        ];
        let requirement = |term: &str| {
            let compared = forms.iter().find_map(|(mark, operator)| Some((term.split_once(mark)?, *operator)));
            let ((key, values), operator) = compared.unwrap_or_else(|| match term.strip_prefix('!') {
                Some(key) => ((key, ""), Operator::DoesNotExist),
                None => ((term, ""), Operator::Exists),
            });
            let values = values.trim_matches([' ', '(', ')']).split(',').map(|value| value.trim().to_owned());
            Requirement { key: key.trim().to_owned(), operator, values: values.collect() }
        };
        Selector(terms.map(str::trim).filter(|term| !term.is_empty()).map(requirement).collect())
    }

    /// `labels` is a map. An empty selector matches everything.
    pub fn matches(&self, labels: Value) -> bool {
        self.0.iter().all(|requirement| requirement.is_met(labels))
    }
}

impl Requirement {
    pub fn is_met(&self, labels: Value) -> bool {
        self.admits(labels.pairs().find(|(key, _)| *key == self.key).map(|(_, value)| value))
    }

    pub fn admits(&self, label: Option<&str>) -> bool {
        let is_among = label.is_some_and(|label| self.values.iter().any(|value| value == label));
        let numbers = || Some((label?.parse::<i64>().ok()?, self.values.first()?.parse::<i64>().ok()?));
        match self.operator {
            Operator::In => is_among,
            Operator::NotIn => !is_among,
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
            Operator::Gt => numbers().is_some_and(|(own, bound)| own > bound),
            Operator::Lt => numbers().is_some_and(|(own, bound)| own < bound),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (key, values) = (&self.key, self.values.join(","));
        match (self.operator, self.values.len()) {
            (Operator::In, 1) => write!(out, "{key}={values}"),
            (Operator::NotIn, 1) => write!(out, "{key}!={values}"),
            (Operator::In, _) => write!(out, "{key} in ({values})"),
            (Operator::NotIn, _) => write!(out, "{key} notin ({values})"),
            (Operator::Exists, _) => write!(out, "{key}"),
            (Operator::DoesNotExist, _) => write!(out, "!{key}"),
            (Operator::Gt, _) => write!(out, "{key}>{values}"),
            (Operator::Lt, _) => write!(out, "{key}<{values}"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::{Depth, Syntax, read};

    #[test]
    fn both_notations_select_the_same() {
        let yaml = "labels: {app: dns, zone: a}\nselector:\n  matchLabels: {app: dns}\n  matchExpressions:\n  \
                    - {key: zone, operator: In, values: [a, b]}\n  - {key: old, operator: DoesNotExist}";
        let (tree, _) = read(yaml.as_bytes(), Syntax::Yaml, 1, Depth::Whole);
        let (labels, selector) = (tree.root().get("labels"), Selector::of(tree.root().get("selector")));
        assert_eq!(selector.to_string(), "app=dns,zone in (a,b),!old");
        assert!(selector.matches(labels) && Selector::parse(&selector.to_string()).matches(labels));
        assert!(
            ["app!=dns", "zone notin (a,c)", "old", "app==web"]
                .iter()
                .all(|text| !Selector::parse(text).matches(labels))
        );
    }
}

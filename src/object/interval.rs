//! The intervals that OpenShift's test suite records while it runs. Older files write their locator and message as
//! strings of `key/value` words, and newer ones as objects.

use super::Value;
use crate::time::Time;

/// The kind given to intervals, which name none.
pub const KIND: &str = "TestInterval";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum About {
    Test,
    Disruption,
    Operator,
    Alert,
    Node,
}

pub struct Interval<'a> {
    pub about: About,
    pub name: String,
    pub is_error: bool,
    pub message: &'a str,
    pub from: Time,
    /// It has none if it was still open when the suite ended.
    pub to: Option<Time>,
}

pub fn is_interval(object: Value) -> bool {
    ["level", "from"].iter().all(|path| object.field(path).is_some())
}

impl Interval<'_> {
    /// A run records each pod's every step and each test that passed. This gives only the intervals that show trouble.
    pub fn notable(row: Value<'_>) -> Option<Interval<'_>> {
        let key = |key: &str| locator_value(row, key);
        let message = row.first(&["message.humanMessage", "message", "message.reason"]);
        let (from, to, level) = (row.time("from")?, row.time("to"), row.text("level"));
        let lasts = to.is_none_or(|to| to > from);
        let is_update = row.text("message.reason") == "NodeUpdate" || message.contains("reason/NodeUpdate");
        let (about, name) = match () {
            () if level == "Info" && !is_update => return None,
            // A test's start and end are also recorded as moments of their own.
            () if let Some(test) = key("e2e-test") => message.contains("e2e test").then_some((About::Test, test))?,
            () if let Some(backend) = key("backend-disruption-name").or_else(|| key("disruption")) => {
                (About::Disruption, backend)
            }
            () if !lasts => return None,
            () if let Some(alert) = key("alert") => (About::Alert, alert),
            () if let Some(operator) = key("clusteroperator") => (About::Operator, operator),
            () => (About::Node, key("node").filter(|_| key("pod").is_none())?),
        };
        Some(Interval { about, name, is_error: level == "Error", message, from, to })
    }
}

fn locator_value(object: Value, key: &str) -> Option<String> {
    let Some(locator) = object.field("locator").map(Value::scalar) else {
        return object.at("locator.keys").field(key).map(|value| value.scalar().to_owned());
    };
    let starts_word = |at: usize| at == 0 || locator[..at].ends_with(' ');
    let mut values = locator.match_indices(key).filter(|(at, _)| starts_word(*at));
    let value = values.find_map(|(at, _)| locator[at + key.len()..].strip_prefix('/'))?;
    let quoted = serde_json::Deserializer::from_str(value).into_iter::<String>().next().and_then(Result::ok);
    quoted.or_else(|| Some(value.split(' ').next()?.to_owned()))
}

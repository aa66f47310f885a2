//! Events, from the rows of a description or of `get events`.

use super::columns::Cells;
use super::{Item, age, command};
use crate::object::{Draft, Form, kinds};

pub fn fits(cells: &Cells) -> bool {
    let seen = cells.raw("Age").or(cells.raw("LAST SEEN")).or(cells.raw("LastSeen")).or(cells.raw("LASTSEEN"));
    matches!(cells.get("Type|TYPE"), "Normal" | "Warning")
        && age::is_age(seen.and_then(|seen| seen.split(' ').next()).unwrap_or_default())
}

/// `about` is the kind and the name of its object.
pub fn item(cells: &Cells, line: u32, message: &str, about: (&str, &str), form: Form) -> Item {
    let mut draft = Draft::at_line(line);
    draft.set("involvedObject.kind", line, kinds::bare(about.0)).set("involvedObject.name", line, about.1);
    draft.set("involvedObject.fieldPath", line, cells.get("SUBOBJECT|SubObjectPath"));
    draft.set("type", line, cells.get("Type|TYPE")).set("reason", line, cells.get("Reason|REASON"));
    draft.set("message", line, message);
    let source = cells.get("From|SOURCE").trim_matches(['{', '}']);
    let (component, host) = source.split_once([',', ' ']).unwrap_or((source, ""));
    draft.set("source.component", line, component).set("source.host", line, host.trim());
    // `2m (x200 over 3h)`
    let seen: Vec<&str> = cells.get("Age|LAST SEEN|LastSeen|LASTSEEN").split([' ', '(', ')']).collect();
    let (last, count, first) = match seen[..] {
        [last, _, count, "over", first, ..] => (last, count.trim_start_matches('x'), first),
        _ => (seen[0], cells.get("COUNT|Count"), cells.get("FIRST SEEN|FirstSeen|FIRSTSEEN")),
    };
    let is_once = form == Form::Description && count.is_empty();
    draft.set("count", line, if is_once { "1" } else { count });
    draft.set_age("firstTimestamp", line, age::parse(if is_once { last } else { first }));
    draft.set_age("lastTimestamp", line, age::parse(last));
    Item {
        kind: "Event".to_owned(),
        namespace: cells.get("NAMESPACE").to_owned(),
        name: about.1.to_owned(),
        form,
        draft,
    }
}

pub fn from_row(cells: &Cells, line: u32) -> Item {
    // Before 1.14 the table had the event's own name, which is its object's with a suffix.
    let old_name = cells.get("NAME").rsplit_once('.').map_or(cells.get("NAME"), |(name, _)| name);
    let (kind, name) = cells.get("OBJECT").split_once('/').unwrap_or((cells.get("KIND"), old_name));
    item(cells, line, cells.get("MESSAGE"), (&command::kind_of(kind).unwrap_or_default(), name), Form::Row)
}

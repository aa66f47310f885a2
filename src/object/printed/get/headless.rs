//! People pipe tables through grep or tail, which drop the header, so some rows are known by their shape.

use crate::object::printed::age::is_age;
use crate::object::printed::columns::{Cells, Columns};
use crate::object::printed::event;
use crate::object::printed::values::{is_condition, is_name, ratio};

pub fn is_node_status(word: &str) -> bool {
    matches!(word.split(',').next(), Some("Ready" | "NotReady" | "Unknown"))
}

pub fn row(line: &str) -> Option<(&'static str, Cells)> {
    let words: Vec<&str> = line.split_whitespace().take(12).collect();
    let cells = |header: &str| Columns::of(header).by_words(line);
    if let Some(kind @ 1..=5) = words.iter().position(|word| matches!(*word, "Normal" | "Warning"))
        && words.get(kind + 2).is_some_and(|object| object.contains('/'))
    {
        let header = "NAMESPACE LAST SEEN TYPE REASON OBJECT MESSAGE";
        let cells = cells(if is_age(words[0]) { &header["NAMESPACE ".len()..] } else { header });
        return event::fits(&cells).then_some(("Event", cells));
    }
    words.first().filter(|first| is_name(first))?;
    if let Some(ready @ 1..=2) = words.iter().position(|word| ratio(word).is_some())
        && is_name(words[ready - 1])
        && words.get(ready + 1)?.starts_with(char::is_uppercase)
        && words.get(ready + 2)?.parse::<u32>().is_ok()
    {
        let mut cells =
            cells(&"NAMESPACE NAME READY STATUS RESTARTS AGE IP NODE REST"[(2 - ready) * "NAMESPACE ".len()..]);
        // What follows the age is the wide form only if it starts with an address.
        let is_wide = cells.raw("IP").is_some_and(|own| own == "<none>" || own.parse::<std::net::IpAddr>().is_ok());
        cells.0.truncate(ready + if is_wide { 6 } else { 4 });
        return Some(("Pod", cells));
    }
    if let Some(first @ 1..=2) = words.iter().position(|word| is_condition(word)) {
        let found = match words[first..].iter().take_while(|word| is_condition(word)).count() {
            3 => Some(("ClusterOperator", "AVAILABLE PROGRESSING DEGRADED SINCE MESSAGE")),
            2 if words[0] == "version" => Some(("ClusterVersion", "AVAILABLE PROGRESSING SINCE STATUS")),
            _ => None,
        };
        // Pools print three conditions too, after the name of a configuration.
        if let Some((kind, rest)) =
            found.filter(|_| first == 1 || words[1].starts_with(|own: char| own.is_ascii_digit()))
        {
            let cells = cells(&format!("NAME {}{rest}", if first == 1 { "" } else { "VERSION " }));
            return is_age(cells.get("SINCE")).then_some((kind, cells));
        }
    }
    let [_, status, _, _, version, ..] = words[..] else { return None };
    let names = ["NAME", "STATUS", "ROLES", "AGE", "VERSION", "INTERNAL-IP"];
    (is_node_status(status) && version.starts_with("v1.")).then(|| ("Node", Cells::named(&names, &words)))
}

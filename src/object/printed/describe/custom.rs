//! The form of every kind that kubectl has no describer for: its keys in words, and its lists without dashes.

use crate::object::Draft;
use crate::object::printed::line::Field;

const DEEPEST: usize = 40;
/// A list of one item looks like a map.
const LISTS: &str = "conditions|ownerReferences|versions|history|relatedObjects|addresses|taints|tolerations|ports|\
    containers|matchExpressions|webhooks|rules|ingress|overrides|nodeStatuses";

pub fn fill(all: Field, draft: &mut Draft) {
    let is_own = |field: &Field| !matches!(field.key, "Name" | "Namespace" | "Labels" | "Annotations" | "Events" | "");
    all.fields().filter(is_own).for_each(|field| add(field, draft, 0));
}

/// `Last Transition Time` was `lastTransitionTime`, and `API Version` was `apiVersion`. A key with dots is as it was.
pub fn camel_case(key: &str) -> String {
    let (first, rest) = key.split_once(' ').unwrap_or((key, ""));
    match first.split_at_checked(1) {
        _ if key.contains(['.', '/', '_']) => key.to_owned(),
        Some((initial, tail)) if tail.contains(char::is_lowercase) => {
            initial.to_lowercase() + tail + &rest.replace(' ', "")
        }
        _ => first.to_lowercase() + &rest.replace(' ', ""),
    }
}

fn add(field: Field, parent: &mut Draft, depth: usize) {
    let key = camel_case(field.key);
    if key.is_empty() || key == "managedFields" || depth > DEEPEST {
        return;
    }
    let inner: Vec<Field> = field.fields().collect();
    if !field.value.is_empty() {
        return parent.entry(&key, field.line).put(&field.whole());
    }
    if inner.is_empty() {
        return;
    }
    let draft = parent.entry(&key, field.line);
    if inner.iter().any(|own| own.key.is_empty()) {
        return inner.iter().for_each(|own| draft.add_item(own.line).put(own.text));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    if inner.iter().all(|own| seen.insert(own.key)) && !LISTS.split('|').any(|list| list == key) {
        return inner.into_iter().for_each(|own| add(own, draft, depth + 1));
    }
    // Keys are printed in order, so an item ends where that order starts again.
    let is_sorted = inner.get(1).is_none_or(|second| inner[0].key <= second.key);
    let goes_on = |last: &Field, next: &Field| {
        next.key != inner[0].key && (!is_sorted || camel_case(last.key) < camel_case(next.key))
    };
    for fields in inner.chunk_by(goes_on) {
        let item = draft.add_item(fields[0].line);
        fields.iter().for_each(|own| add(*own, item, depth + 1));
    }
}

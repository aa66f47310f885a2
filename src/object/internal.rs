//! Until about 2019, `kubectl cluster-info dump` printed its internal Go types: fields have capitals, and the metadata
//! lies among them. This gives such an object the API's form.

use super::tree::{Builder, Shape, Tree, Value};
use super::{Depth, kinds};

/// The keys of these maps are the user's.
const FREE_MAPS: [&str; 5] = ["labels", "annotations", "matchLabels", "nodeSelector", "selector"];

pub fn is_internal(text: &str) -> bool {
    let starts_with_name = text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with("\"name\""));
    starts_with_name && text.contains("\"uid\"") && (text.contains("\"Spec\"") || text.contains("\"InvolvedObject\""))
}

pub fn convert(root: Value, depth: Depth) -> Tree {
    let mut builder = Builder::default();
    builder.open("", root.position(), Shape::Map);
    if let Some(kind) = root.text("selfLink").rsplit('/').nth(1).and_then(kinds::find) {
        builder.add("kind", root.position(), Shape::Quoted, kind.name);
    }
    copy_object(root, depth, &[], &mut builder);
    builder.finish()
}

fn copy_object(object: Value, depth: Depth, parents: &[&str], builder: &mut Builder) {
    let is_metadata = |entry: &Value| entry.key().starts_with(char::is_lowercase);
    if depth.takes(parents, "metadata", true) {
        builder.open("metadata", object.position(), Shape::Map);
        let parents = [parents, &["metadata"]].concat();
        object.entries().filter(is_metadata).for_each(|entry| copy(entry, depth, &parents, builder));
        builder.close();
    }
    object.entries().filter(|entry| !is_metadata(entry)).for_each(|entry| copy(entry, depth, parents, builder));
}

fn copy(value: Value, depth: Depth, parents: &[&str], builder: &mut Builder) {
    let is_free = parents.last().is_some_and(|parent| FREE_MAPS.contains(parent));
    let key = if is_free { value.key().to_owned() } else { api_name(value.key()) };
    let is_collection = matches!(value.shape(), Shape::List | Shape::Map);
    // The API leaves out what is not set.
    let is_unset = !is_collection && !is_free && value.scalar().is_empty();
    if !key.is_empty() && (is_unset || !depth.takes(parents, &key, is_collection)) {
        return;
    }
    if !is_collection {
        return builder.add(&key, value.position(), value.shape(), value.scalar());
    }
    let parents = if key.is_empty() { parents.to_vec() } else { [parents, &[key.as_str()]].concat() };
    builder.open(&key, value.position(), value.shape());
    if key == "template" {
        copy_object(value, depth, &parents, builder);
    } else {
        value.entries().chain(value.items()).for_each(|child| copy(child, depth, &parents, builder));
    }
    builder.close();
}

/// `HostIP` is `hostIP`, `QOSClass` is `qosClass`, and `UID` is `uid`.
fn api_name(field: &str) -> String {
    if field == "LastTerminationState" {
        return "lastState".to_owned();
    }
    let capitals = field.bytes().take_while(u8::is_ascii_uppercase).count();
    let (head, rest) = field.split_at(if capitals > 1 && capitals < field.len() { capitals - 1 } else { capitals });
    head.to_ascii_lowercase() + rest
}

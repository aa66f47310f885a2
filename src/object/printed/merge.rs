//! Joins what all files printed. YAML and JSON beat a description, which beats a row.

use super::{Item, List, Printed, moment, namespace};
use crate::object::{Form, Name, Object, Parsed};
use crate::time::Time;
use std::collections::BTreeMap;

const READY: &str = "status.readyReplicas";

/// What each file adds. `stored` are the input's other objects, and `logged` is the latest time in its logs.
pub fn merge(mut files: Vec<Printed>, stored: &[&Object], logged: Option<Time>) -> Vec<Parsed> {
    let documents: Vec<Vec<Object>> = files.iter_mut().map(|file| std::mem::take(&mut file.documents)).collect();
    // A manifest says what is wanted, and so it neither hides nor dates what was printed.
    let is_live = |object: &&Object| {
        !object.tree.root().first(&["metadata.uid", "metadata.creationTimestamp", "involvedObject.name"]).is_empty()
    };
    let stored: Vec<&Object> = stored.iter().copied().chain(documents.iter().flatten()).filter(is_live).collect();
    namespace::settle(&mut files, &stored);
    let (moment, own_times) = moment::find(&files, &stored, logged);
    for (file, own) in files.iter_mut().zip(own_times) {
        let now = own.or(moment.map(|moment| moment.time));
        file.outputs.iter_mut().flat_map(|output| &mut output.items).for_each(|item| item.draft.date_ages(now));
    }

    // For each object and event, the best form and the last output that has it, and its last row.
    let mut best: BTreeMap<Key, (Form, usize)> =
        stored.iter().map(|own| (stored_key(own), (Form::Document, 0))).collect();
    let mut rows = BTreeMap::new();
    for (index, output) in files.iter().flat_map(|file| &file.outputs).enumerate() {
        for item in &output.items {
            let known = best.entry(key(item)).or_insert((item.form, index));
            *known = (*known).max((item.form, index));
            if item.form == Form::Row && !item.is_event() {
                rows.insert(
                    key(item),
                    ["metadata.creationTimestamp", READY].map(|path| item.draft.text(path).to_owned()),
                );
            }
        }
    }

    let mut index = 0;
    let finish = |(file, objects): (Printed, Vec<Object>)| {
        let mut parsed = Parsed { objects, faults: file.faults, printed_at: moment, ..Parsed::default() };
        for output in file.outputs {
            let mut namespaces = vec![Some(output.namespace).filter(|_| !output.has_all_namespaces)];
            namespaces.extend(
                output.items.iter().map(|item| Some(item.namespace.clone())).filter(|_| !output.has_all_namespaces),
            );
            namespaces.dedup();
            for kind in output.lists.iter() {
                let list = |namespace: &Option<String>| List {
                    kind: kind.clone(),
                    namespace: namespace.clone(),
                    line: output.line,
                };
                parsed.printed_lists.extend(namespaces.iter().map(list));
            }
            // Of two rows in a table that was watched, the later comes first and is kept.
            for mut item in
                output.items.into_iter().rev().filter(|item| best.get(&key(item)) == Some(&(item.form, index)))
            {
                if let Some([created, ready]) = rows.get(&key(&item)).filter(|_| item.form == Form::Description) {
                    complete(&mut item, created, ready);
                }
                parsed.objects.push(object(item, output.lists.is_some()));
            }
            index += 1;
        }
        parsed
    };
    files.into_iter().zip(documents).map(finish).collect()
}

/// An object's name, and for an event its object's name, its reason and the start of its message.
type Key = (Name, Option<(String, String)>);

fn event_key(about: Name, reason: &str, message: &str) -> Key {
    let first_line = message.lines().next().unwrap_or_default().trim_end_matches('.');
    let about = Name { kind: about.kind.to_lowercase(), ..about };
    (about, Some((reason.to_owned(), first_line.split_whitespace().collect())))
}

fn key(item: &Item) -> Key {
    match item.is_event() {
        true => event_key(
            Name::of(item.subject(), &item.namespace, &item.name),
            item.draft.text("reason"),
            item.draft.text("message"),
        ),
        false => (Name::of(&item.kind, &item.namespace, &item.name), None),
    }
}

fn stored_key(object: &Object) -> Key {
    let root = object.tree.root();
    if object.kind != "Event" {
        return (Name::of(&object.kind, root.text("metadata.namespace"), root.text("metadata.name")), None);
    }
    let about = Some(root.get("involvedObject")).filter(|about| about.exists()).unwrap_or(root.get("regarding"));
    let about = Name::of(about.text("kind"), about.text("namespace"), about.text("name"));
    event_key(about, root.text("reason"), root.first(&["message", "note"]))
}

/// The row may be in another file, so its values take lines of the description.
fn complete(item: &mut Item, created: &str, ready: &str) {
    let (line, draft) = (item.draft.line(), &mut item.draft);
    if draft.text("metadata.creationTimestamp").is_empty() {
        draft.set("metadata.creationTimestamp", line, created);
    }
    // They were printed at different moments, so only a count of running pods gives way.
    if draft.text("status.availableReplicas").is_empty() {
        draft.set(READY, line, ready);
    }
}

fn object(mut item: Item, is_listed: bool) -> Object {
    let line = item.draft.line();
    item.draft.set("metadata.namespace", line, &item.namespace);
    if item.is_event() {
        item.draft.set("involvedObject.namespace", line, &item.namespace);
    }
    Object { kind: item.kind, tree: item.draft.finish(), bytes: 0..0, is_listed, form: item.form }
}

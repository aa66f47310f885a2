//! A table of one namespace does not say which.

use super::{Item, Output, Printed};
use crate::object::{Form, Object, kinds};
use std::collections::{BTreeMap, BTreeSet};

/// The namespaces of the objects that state theirs, by kind and name.
#[derive(Default)]
struct Known {
    objects: BTreeMap<(String, String), BTreeSet<String>>,
    namespaces: BTreeSet<String>,
}

fn is_global(kind: &str) -> bool {
    kinds::find(kind).is_some_and(|kind| !kind.is_namespaced)
}

fn lacks_namespace(item: &Item) -> bool {
    item.namespace.is_empty() && !is_global(item.subject())
}

fn only(namespaces: &BTreeSet<String>) -> Option<String> {
    namespaces.first().filter(|_| namespaces.len() == 1).cloned()
}

impl Known {
    fn add(&mut self, kind: &str, namespace: &str, name: &str) {
        if !namespace.is_empty() {
            self.objects
                .entry((kinds::bare(kind).to_owned(), name.to_owned()))
                .or_default()
                .insert(namespace.to_owned());
            self.namespaces.insert(namespace.to_owned());
        }
    }

    /// The namespace that a file's name ends with.
    fn in_file_name(&self, stem: &str) -> Option<String> {
        let usual = ["default", "kube-system"].into_iter();
        let ends =
            |namespace: &&str| stem.strip_suffix(namespace).is_some_and(|rest| rest.ends_with(['-', '_', '.', ' ']));
        self.namespaces
            .iter()
            .map(String::as_str)
            .chain(usual)
            .filter(ends)
            .max_by_key(|own| own.len())
            .map(str::to_owned)
    }

    /// The namespace that holds more of these objects than any other.
    fn of_rows(&self, output: &Output) -> Option<String> {
        let mut votes: BTreeMap<&String, usize> = BTreeMap::new();
        let known =
            output.items.iter().filter_map(|item| self.objects.get(&(item.subject().to_owned(), item.name.clone())));
        known.flatten().for_each(|namespace| *votes.entry(namespace).or_default() += 1);
        let most = votes.values().max()?;
        only(&votes.iter().filter(|(_, count)| *count == most).map(|(own, _)| (*own).clone()).collect())
    }
}

pub fn settle(files: &mut [Printed], stored: &[&Object]) {
    let mut known = Known::default();
    let items = || files.iter().flat_map(|file| &file.outputs).flat_map(|output| &output.items);
    for object in stored {
        let root = object.tree.root();
        known.add(&object.kind, root.text("metadata.namespace"), root.text("metadata.name"));
    }
    items().for_each(|item| known.add(item.subject(), &item.namespace, &item.name));
    let sole = only(&known.namespaces);
    for pod in items().flat_map(|item| item.draft.items("status.pods")) {
        known.add("Pod", pod.text("namespace"), pod.text("name"));
    }
    // Commands that name no namespace all ran in the same one.
    let (mut current, mut listed) = (BTreeSet::new(), BTreeSet::new());
    for file in files.iter_mut() {
        for output in &mut file.outputs {
            let stated = output.items.iter().find(|item| !item.namespace.is_empty()).map(|item| item.namespace.clone());
            if output.namespace.is_empty() && !output.has_all_namespaces {
                let by_rows = || known.of_rows(output).inspect(|namespace| _ = current.insert(namespace.clone()));
                output.namespace =
                    stated.or_else(|| known.in_file_name(&file.stem)).or_else(by_rows).unwrap_or_default();
            }
            listed.extend(output.lists.clone().map(|kind| (kind, output.namespace.clone())));
        }
    }
    let usual = sole.or_else(|| only(&current)).unwrap_or_default();
    for output in files.iter_mut().flat_map(|file| &mut file.outputs) {
        // Rows that are missing from a namespace's whole list belong to another.
        let is_foreign = |item: &Item| item.form == Form::Row && listed.contains(&(item.kind.clone(), usual.clone()));
        if output.namespace.is_empty() && !output.items.iter().any(is_foreign) {
            output.namespace = usual.clone();
        }
        for item in output.items.iter_mut().filter(|item| lacks_namespace(item)) {
            let own = known.objects.get(&(item.subject().to_owned(), item.name.clone())).and_then(only);
            item.namespace = Some(output.namespace.clone()).filter(|own| !own.is_empty()).or(own).unwrap_or_default();
        }
        output.items.iter_mut().filter(|item| is_global(item.subject())).for_each(|item| item.namespace.clear());
        if output.lists.as_ref().is_some_and(|kind| is_global(kinds::bare(kind))) {
            output.has_all_namespaces = true;
        }
    }
}

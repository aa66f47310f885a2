//! Settles the places that a path alone cannot tell, once all files are there.

use crate::layout::{self, Kind, Place, Purpose, minikube};
use crate::scan::FAILED_REQUEST;
use crate::store::{FileFindings, Store};
use std::collections::{BTreeMap, BTreeSet};

pub fn settle(store: &mut Store, findings: &FileFindings) {
    for file in store.files.iter_mut().filter(|file| file.looks_like == FAILED_REQUEST) {
        file.place.purpose = Purpose::Reference;
        // A dump's `logs.txt` is known by its text alone.
        if file.name() == "logs.txt" {
            file.place.bundle.get_or_insert(Kind::ClusterInfo);
        }
    }
    minikube_sections(store);
    rancher_pod_logs(store, findings);
    hypershift_pod_logs(store, findings);
}

/// Each section says in its first line what it is.
fn minikube_sections(store: &mut Store) {
    let paths = || store.files.iter().map(|file| layout::split_part(&file.path));
    let split: BTreeSet<&str> = paths().filter(|(_, before)| *before > 0).map(|(whole, _)| whole).collect();
    let mut wholes: BTreeMap<&str, Vec<(usize, Option<Place>)>> = BTreeMap::new();
    for (index, (whole, _)) in paths().enumerate().filter(|(_, (whole, _))| split.contains(whole)) {
        wholes.entry(whole).or_default().push((index, minikube::section(&store.line(store.files[index].cite(1)))));
    }
    let wholes: Vec<_> = wholes.into_values().filter(|parts| parts.iter().any(|(_, place)| place.is_some())).collect();
    for parts in wholes {
        let bundle = parts.iter().find_map(|(_, place)| place.as_ref()?.bundle);
        for (index, section) in parts {
            let place = &mut store.files[index].place;
            match section {
                Some(section) => (place.bundle, place.purpose) = (bundle, section.purpose),
                None => place.bundle = place.bundle.or(bundle),
            }
        }
    }
}

/// The collector joins namespace and pod with a dash, which both may hold.
fn rancher_pod_logs(store: &mut Store, findings: &FileFindings) {
    if store.files.iter().all(|file| file.place.bundle != Some(Kind::Rancher)) {
        return;
    }
    let pods = pod_names(findings);
    for file in store.files.iter_mut().filter(|file| file.place.bundle == Some(Kind::Rancher)) {
        let Purpose::ContainerLog(name) = &mut file.place.purpose else { continue };
        let joined = name.pod.clone();
        let splits = || joined.match_indices('-').map(|(at, _)| (&joined[..at], &joined[at + 1..]));
        // Without the pod, go by the name: the collector asks only system namespaces.
        let by_name = || splits().find(|(namespace, _)| namespace.ends_with("-system"));
        if let Some((namespace, pod)) = splits().find(|split| pods.contains(split)).or_else(by_name) {
            (name.namespace, name.pod) = (namespace.to_owned(), pod.to_owned());
        }
    }
}

/// The collector joins pod and container with a dash, which both may hold.
fn hypershift_pod_logs(store: &mut Store, findings: &FileFindings) {
    let mut pods = None;
    for file in store.files.iter_mut().filter(|file| file.place.bundle == Some(Kind::Inspect)) {
        let Purpose::ContainerLog(name) = &mut file.place.purpose else { continue };
        if name.name.is_empty() {
            let (pods, joined) = (pods.get_or_insert_with(|| pod_names(findings)), name.pod.clone());
            let is_pod = |at: &usize| pods.contains(&(name.namespace.as_str(), &joined[..*at]));
            if let Some(at) = joined.rmatch_indices('-').map(|(at, _)| at).find(is_pod) {
                (name.pod, name.name) = (joined[..at].to_owned(), joined[at + 1..].to_owned());
            }
        }
    }
}

/// Each pod's namespace and name.
fn pod_names(findings: &FileFindings) -> BTreeSet<(&str, &str)> {
    let objects = findings.iter().flatten().flat_map(|block| &block.parsed.objects);
    let pods = objects.filter(|object| object.kind == "Pod").map(|pod| pod.tree.root());
    pods.map(|pod| (pod.text("metadata.namespace"), pod.text("metadata.name"))).collect()
}

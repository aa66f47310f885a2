//! A Service needs the pods that it selects, and a client needs the Service behind the address that it calls.

use super::{Dependency, Entity, Relation, Topology};
use crate::cluster::address::Owner;
use crate::cluster::objects::{Entry, ObjectId};
use crate::log::dial;
use crate::object::selector::Selector;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// By the hash of a namespace, a key and a value.
pub type PodsByLabel = FxHashMap<u64, Vec<ObjectId>>;

impl<'a> Topology<'a> {
    /// A Service without a selector selects nothing: somebody else writes its endpoints.
    pub fn selected_by(&self, service: &Entry) -> Vec<&'a Entry> {
        let by_label = self.pods_by_label.get_or_init(|| {
            let mut by_label = PodsByLabel::default();
            for pod in self
                .cluster
                .objects
                .of_kind("Pod")
                .iter()
                .filter(|pod| !matches!(pod.text("status.phase"), "Succeeded" | "Failed"))
            {
                pod.labels().pairs().for_each(|(key, value)| {
                    by_label.entry(FxBuildHasher.hash_one((pod.namespace(), key, value))).or_default().push(pod.id)
                });
            }
            by_label
        });
        let written = service.root().at("spec.selector");
        let with = |(key, value): (&str, &str)| {
            by_label.get(&FxBuildHasher.hash_one((service.namespace(), key, value))).map_or(&[][..], Vec::as_slice)
        };
        let (fewest, selector) = (written.pairs().map(with).min_by_key(|pods| pods.len()), Selector::of(written));
        fewest
            .unwrap_or_default()
            .iter()
            .map(|id| &self.cluster.objects[*id])
            .filter(|pod| pod.namespace() == service.namespace() && selector.matches(pod.labels()))
            .collect()
    }

    pub(super) fn add_selected(&self, entry: &Entry, needs: &mut Vec<Dependency>) {
        if entry.key.kind == "Service" {
            let cite = entry.cite_at("spec.selector");
            needs.extend(
                self.selected_by(entry)
                    .iter()
                    .map(|pod| Dependency::new(Relation::Selects, Entity::Object(pod.id), cite)),
            );
        }
    }

    /// The Service that `address` means to a pod in `namespace`, by its cluster address or its name.
    pub fn service_at(&self, address: &str, namespace: &str) -> Option<&'a Entry> {
        let objects = &self.cluster.objects;
        if let Owner::Service { namespace, name } = self.cluster.behind(address, None, None).owner {
            return objects.get("Service", &namespace, &name);
        }
        let (name, namespace) = Topology::service_name(address, namespace)?;
        objects.get("Service", namespace, name)
    }

    /// The name and namespace in an address that may be a Service's.
    pub fn service_name<'t>(address: &'t str, namespace: &'t str) -> Option<(&'t str, &'t str)> {
        let mut labels = dial::split(address).0.split('.');
        let name = labels.next().filter(|name| name.starts_with(char::is_alphabetic) && *name != "localhost")?;
        let namespace = labels.next().unwrap_or(namespace);
        labels.next().is_none_or(|zone| zone == "svc").then_some((name, namespace))
    }
}

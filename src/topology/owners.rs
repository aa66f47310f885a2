//! An owner needs what it owns.

use super::{Dependency, Entity, Relation, Topology};
use crate::cluster::objects::{Entry, ObjectId};
use crate::store::Cite;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Owners {
    children: FxHashMap<ObjectId, Vec<(ObjectId, Cite)>>,
    /// By namespace, the objects that have a status, and no owner in that namespace.
    unowned: FxHashMap<String, Vec<ObjectId>>,
}

impl<'a> Topology<'a> {
    fn owners(&self) -> &Owners {
        self.owners.get_or_init(|| {
            let mut owners = Owners::default();
            for entry in self.cluster.objects.all().iter().filter(|entry| entry.root().get("status").exists()) {
                let owner = self.owner(entry);
                if let Some((owner, cite)) = owner {
                    owners.children.entry(owner.id).or_default().push((entry.id, cite));
                }
                if owner.is_none_or(|(owner, _)| owner.namespace() != entry.namespace()) {
                    owners.unowned.entry(entry.namespace().to_owned()).or_default().push(entry.id);
                }
            }
            owners
        })
    }

    /// A static pod names its node as its owner, and that is the other way round.
    pub fn owner(&self, entry: &Entry) -> Option<(&'a Entry, Cite)> {
        let objects = &self.cluster.objects;
        entry.owners().filter(|(name, _)| name.kind != "Node").find_map(|(name, reference)| {
            // A Deployment's ReplicaSet is named after it, with a hash, and may not have been collected.
            let deployment = || {
                objects
                    .get("Deployment", &name.namespace, name.name.rsplit_once('-')?.0)
                    .filter(|_| name.kind == "ReplicaSet")
            };
            let owner = objects.find(&name).filter(|owner| !owner.is_manifest).or_else(deployment)?;
            (owner.id != entry.id).then(|| (owner, entry.cite(reference.at("name"))))
        })
    }

    /// The workload that a pod belongs to, or else the pod.
    pub fn workload(&self, entry: &'a Entry) -> &'a Entry {
        let is_workload = |owner: &&Entry| {
            owner.root().at("spec.replicas").exists() || matches!(owner.kind(), "DaemonSet" | "Job" | "CronJob")
        };
        let built_in = |owner: &&Entry| is_workload(owner) && crate::object::kinds::find(owner.kind()).is_some();
        let chain = std::iter::successors(Some(entry), |own| self.owner(own).map(|(owner, _)| owner).filter(built_in));
        chain.take(4).last().unwrap_or(entry)
    }

    pub fn children(&self, entry: &Entry) -> impl Iterator<Item = &'a Entry> + use<'_, 'a> {
        self.owners().children.get(&entry.id).into_iter().flatten().map(|(child, _)| &self.cluster.objects[*child])
    }

    /// The pods that a workload owns, itself or through its ReplicaSets.
    pub fn pods_of(&self, workload: &Entry) -> Vec<&'a Entry> {
        let below = self.children(workload).flat_map(|child| self.children(child).chain([child]));
        below.filter(|entry| entry.key.kind == "Pod").collect()
    }

    pub(super) fn unowned_in(&self, namespace: &str) -> impl Iterator<Item = &'a Entry> + use<'_, 'a> {
        self.owners().unowned.get(namespace).into_iter().flatten().map(|id| &self.cluster.objects[*id])
    }

    pub(super) fn add_owned(&self, entry: &Entry, needs: &mut Vec<Dependency>) {
        let children = self.owners().children.get(&entry.id).into_iter().flatten();
        needs.extend(children.map(|(child, cite)| Dependency::new(Relation::Owns, Entity::Object(*child), *cite)));
    }
}

//! An operator needs what it manages, the cluster version needs its operators, and a pool needs its nodes.

use super::{Dependency, Entity, Relation, Topology, platform};
use crate::cluster::objects::Entry;
use crate::object::{Name, kinds};
use crate::store::Cite;

/// Many operators list these, which hold what belongs to others.
const SHARED_NAMESPACES: [&str; 4] = ["openshift-config", "openshift-config-managed", "kube-system", "openshift"];

impl<'a> Topology<'a> {
    /// Each with the line that lists it, if one does.
    pub fn namespaces_of(&self, operator: &str) -> Vec<(String, Option<Cite>)> {
        let entry = self.cluster.objects.get("ClusterOperator", "", operator);
        let related =
            entry.into_iter().flat_map(|entry| entry.root().list("status.relatedObjects").map(move |own| (entry, own)));
        let listed = related
            .filter(|(_, own)| own.text("resource") == "namespaces" && !SHARED_NAMESPACES.contains(&own.text("name")));
        let mut namespaces: Vec<_> =
            listed.map(|(entry, own)| (own.text("name").to_owned(), Some(entry.cite(own.at("name"))))).collect();
        let declared = platform::namespaces_of_operator(operator);
        // The control plane's operators list the machine config operator's namespace, to have it collected with theirs.
        namespaces.retain(|(name, _)| name != "openshift-machine-config-operator" || declared.contains(name));
        for name in declared {
            namespaces.extend(namespaces.iter().all(|(own, _)| *own != name).then_some((name, None)));
        }
        namespaces
    }

    pub(super) fn add_managed(&self, entry: &Entry, needs: &mut Vec<Dependency>) {
        let objects = &self.cluster.objects;
        let mut add =
            |managed: &Entry, cite| needs.push(Dependency::new(Relation::Manages, self.entity(managed), cite));
        match entry.key.kind.as_str() {
            "ClusterVersion" => {
                objects.of_kind("ClusterOperator").iter().for_each(|operator| add(operator, Some(operator.start())))
            }
            "ClusterOperator" => {
                for (namespace, cite) in self.namespaces_of(entry.name()) {
                    self.unowned_in(&namespace).for_each(|managed| add(managed, cite));
                }
                for related in
                    entry.root().list("status.relatedObjects").filter(|own| own.text("resource") != "namespaces")
                {
                    self.related(
                        related.text("resource"),
                        related.text("group"),
                        related.text("namespace"),
                        related.text("name"),
                    )
                    .for_each(|managed| add(managed, Some(entry.cite(related))));
                }
                if entry.name() == "machine-config" {
                    objects.of_kind("MachineConfigPool").iter().for_each(|pool| add(pool, None));
                }
            }
            "MachineConfigPool" => {
                let rendered = format!("rendered-{}-", entry.name());
                for node in objects.of_kind("Node") {
                    let config = node.root().at("metadata.annotations.machineconfiguration.openshift.io/desiredConfig");
                    if config.scalar().strip_prefix(&rendered).is_some_and(|hash| !hash.contains('-')) {
                        add(node, Some(node.cite(config)));
                    }
                }
            }
            _ => {}
        }
        let declared =
            platform::operators_needed_by(entry.name()).iter().filter(|_| entry.key.kind == "ClusterOperator");
        needs.extend(declared.map(|name| {
            let found = objects.get("ClusterOperator", "", name).map(|found| Entity::Object(found.id));
            Dependency::new(
                Relation::Needs,
                found.unwrap_or(Entity::Named(Name::of("ClusterOperator", "", name))),
                None,
            )
        }));
    }

    /// A related object is named by its plural, which for a custom kind has to be guessed from the kind.
    fn related(
        &self,
        plural: &str,
        group: &str,
        namespace: &str,
        name: &str,
    ) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let (objects, built_in) = (&self.cluster.objects, kinds::find(plural).filter(|kind| kind.group == group));
        let is_custom = |entry: &&Entry| {
            let stem = entry.kind().to_lowercase();
            entry.key.kind.ends_with(group) && entry.name() == name && plural.starts_with(stem.trim_end_matches('y'))
        };
        match built_in {
            Some(kind) => objects.get(kind.name, namespace, name),
            None => self.unowned_in(namespace).find(is_custom),
        }
        .into_iter()
    }
}

//! What an object needs, and what needs it.

use super::table::{Cell, Row, Table, Tone};
use super::{objects, pods};
use crate::cluster::objects::{Entry, Lookup};
use crate::cluster::pod;
use crate::query::Bundle;
use crate::topology::{Dependency, Entity, Relation, Topology};

const MOST: usize = 2000;

/// Owners and children have a table of their own.
pub fn table(bundle: &Bundle, entry: &Entry) -> Table {
    let topology = Topology::new(&bundle.store, &bundle.cluster);
    let needs = [topology.needs(&topology.entity(entry)), topology.referred_to(entry)].concat();
    let needs = needs.into_iter().map(|need| (true, need.to.clone(), need));
    let needed_by = topology.needed_by(entry).into_iter().map(|(other, need)| (false, topology.entity(other), need));
    let row = |(is_needed, other, need): (bool, Entity, Dependency)| {
        let (kind, name, state) = describe(bundle, &topology, &other);
        let how = Cell::of(&format!("{} {}", if is_needed { "It" } else { "This" }, need.relation.name()));
        let how = match need.cite {
            Some(cite) => how.citing(bundle, cite),
            None => how.noting("inferred"),
        };
        let direction = Cell::of(if is_needed { "Needs" } else { "Needed by" });
        Row { tone: state.tone, ..Row::of(vec![direction, Cell::of(&kind), name, state, how]) }
    };
    let is_shown = |(is_needed, _, need): &(bool, Entity, Dependency)| {
        need.relation != Relation::Owns && (*is_needed || need.relation != Relation::RunsOn)
    };
    let mut rows: Vec<Row> = needs.chain(needed_by).filter(is_shown).take(MOST).map(row).collect();
    rows.dedup_by(|later, earlier| later.cells[..3] == earlier.cells[..3]);
    Table::of("Dependencies", "Direction|Kind|Name|State|How", rows).trouble_first()
}

fn describe(bundle: &Bundle, topology: &Topology, entity: &Entity) -> (String, Cell, Cell) {
    let objects = &bundle.cluster.objects;
    match (topology.entry(entity), entity) {
        (Some(entry), _) => {
            let (tone, words) = match pod::find(&bundle.cluster.pods, entry.namespace(), entry.name())
                .filter(|_| entry.kind() == "Pod")
            {
                Some(pod) => (pods::tone(pod), format!("{} {}/{}", pod.status, pod.ready.0, pod.ready.1)),
                None => objects::trouble(&entry.key.kind, entry.root()),
            };
            (entry.kind().to_owned(), Cell::object(&entry.key), Cell::of(&words).toned(tone))
        }
        (None, Entity::Named(name)) => {
            let state = match objects.look_up(&name.kind, &name.namespace, &name.name) {
                Lookup::Absent(list) => Cell::of("Does not exist").toned(Tone::Warn).citing(bundle, list),
                _ => Cell::of("Not collected"),
            };
            (super::bare(&name.kind).to_owned(), Cell::of(&name.name), state)
        }
        (None, _) => (String::new(), Cell::of(&topology.label(entity)), Cell::of("Not collected")),
    }
}

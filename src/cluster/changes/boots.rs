//! Boots. Several files may tell of one, and the most exact is kept.

use super::{Change, Kind, Reader};
use crate::cluster::Span;
use crate::cluster::hits::Note;
use crate::cluster::node::NodeId;
use crate::object::Name;
use crate::rules::fact::Fact;
use crate::store::Cite;
use crate::text;
use crate::time::{MINUTE, SECOND, Time};
use std::collections::BTreeMap;

/// The kubelet reports a reboot within this time.
const LONGEST_START: i64 = 10 * MINUTE;
/// Two files date the start of one kernel this closely.
const SAME_BOOT: i64 = 30 * SECOND;

struct Witness {
    node: NodeId,
    time: Time,
    /// When the boot can have been.
    span: Span,
    action: &'static str,
    cite: Cite,
}

impl Reader<'_> {
    pub(super) fn boots(&self) -> Vec<Change> {
        let cluster = self.cluster;
        let exact = |node: Option<NodeId>, time: Time, cite| {
            let span = Span { from: time - SAME_BOOT, to: time + SAME_BOOT };
            Some(Witness { node: node?, time, span, action: "booted", cite })
        };
        let logged = cluster.hits.in_order(Fact::Boot).into_iter();
        let mut witnesses: Vec<_> = logged.filter_map(|(time, cite, series)| exact(series.node, time, cite)).collect();
        for (&file, boots) in cluster.clock.boots.iter().filter(|(file, _)| !self.store.file(**file).place.is_history) {
            // The clock counts one of its steps as a boot too.
            let cites = boots.iter().filter_map(|&(line, time)| Some((file.cite(line), time?)));
            let starts = cites.filter(|(cite, _)| !self.store.line(*cite).contains("was stepped"));
            witnesses.extend(starts.filter_map(|(cite, time)| exact(cluster.source(file).node, time, cite)));
        }
        for boot in cluster.install.boots.iter().filter(|boot| boot.is_fresh()) {
            let witness = exact(Some(boot.node), boot.seen.0, boot.seen.1);
            witnesses.extend(witness.map(|witness| Witness { action: "booted afresh", ..witness }));
        }
        let mut later: Vec<_> = cluster.hits.boot_markers.iter().filter_map(|note| self.after_marker(note)).collect();
        later.extend(
            cluster.events.iter().filter(|event| event.kind == "Node" && event.reason == "Rebooted").filter_map(
                |event| {
                    let (node, time) = event.node.zip(event.first)?;
                    let span = Span { from: time - LONGEST_START, to: time };
                    Some(Witness { node, time, span, action: "was back from a reboot", cite: event.cite })
                },
            ),
        );
        later.sort_by_key(|witness| (witness.time, witness.cite));
        let (mut known, mut changes) = (BTreeMap::<NodeId, Vec<Time>>::new(), Vec::new());
        for Witness { node, time, span, action, cite } in witnesses.into_iter().chain(later) {
            let times = known.entry(node).or_default();
            if !times.iter().any(|&own| span.overlaps(Span::at(own))) {
                times.push(time);
                changes.push(Change::new(
                    time,
                    Kind::Boot,
                    Name::of("Node", "", &cluster.nodes[node].name),
                    action,
                    cite,
                ));
            }
        }
        changes
    }

    /// A journal's marker has no time. The boot lies between the lines around it, if one host wrote both.
    fn after_marker(&self, note: &Note) -> Option<Witness> {
        let (Cite { file, line, .. }, mut next) = (note.cite, None);
        self.store.each_record(
            self.store.file(file),
            line.saturating_add(1)..line.saturating_add(2),
            |number, _, record| {
                let host = text::decode(record.host);
                let stamp = record.stamp.filter(|_| record.is_timed && self.cluster.node_of(file, &host) == note.node);
                next = stamp.and_then(|stamp| self.cluster.dater(file, &host).date(stamp, number));
            },
        );
        let span = Span { from: note.time?, to: next? };
        let witness =
            Witness { node: note.node?, time: span.to, span, action: "was back from a reboot", cite: note.cite };
        (span.length() > 0).then_some(witness)
    }
}

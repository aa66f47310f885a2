//! Finds the zone of a journal that is in local time.

use super::Cluster;
use super::clock_faults::{Journal, facts};
use super::node::NodeId;
use crate::log::{journal, quote};
use crate::rules::{Target, fact::Fact};
use crate::scan::{NoteKind, Series};
use crate::store::{Cite, File, Store};
use crate::time::{Stamp, stamp};
use std::collections::BTreeMap;

/// One line that states the zone outweighs many that imply it.
const STATED: u32 = 100;

pub fn detect(cluster: &mut Cluster, store: &Store, journals: &[Journal]) {
    let mut votes: BTreeMap<NodeId, BTreeMap<i64, (u32, Cite)>> = BTreeMap::new();
    let mut in_utc = Vec::new();
    for (file, blocks) in journals {
        let mut vote = |host: &str, offset: i64, weight: u32, line: u32| {
            if let Some(node) = cluster.node_of(file.id, host) {
                let (sum, _) = votes.entry(node).or_default().entry(offset).or_insert((0, file.cite(line)));
                *sum = sum.saturating_add(weight);
            }
        };
        match stated_zone(store, file) {
            // `journalctl --utc` says nothing of the host's own zone, in which its other files may be.
            Some((0, _)) => {
                in_utc.push(file.id);
                continue;
            }
            Some((offset, line)) => hosts(file).for_each(|host| vote(host, offset, STATED, line)),
            None => {}
        }
        if let Some(offset) = zone_of_report(store, file) {
            vote("", offset, STATED, 1);
        }
        for note in blocks.iter().flat_map(|block| &block.notes) {
            if let NoteKind::Zone { offset, lines } = note.kind {
                vote(&note.host, offset, lines, note.line);
            }
        }
        for series in facts(blocks, Fact::Epoch) {
            let Some(first) = series.marks.iter().next() else { continue };
            let written = first.stamp.filter(|stamp| !stamp.has_zone());
            let lag = written.zip(epoch_in(series)).map(|(written, epoch)| written.since(epoch));
            if let Some(offset) = lag.and_then(quote::zone_offset) {
                vote(&series.host, offset, STATED, first.line);
            }
        }
    }
    cluster.clock.in_utc.extend(in_utc);
    for (node, offsets) in votes {
        let winner = offsets.into_iter().max_by_key(|(_, (weight, _))| *weight);
        if let Some((offset, (_, cite))) = winner.filter(|(offset, (weight, _))| *offset != 0 && *weight >= 3) {
            cluster.clock.nodes.entry(node).or_default().zone = Some((offset, cite));
        }
    }
}

/// The true time in dnsmasq's `time <epoch>` line. The phrase that finds it takes the first digit.
pub fn epoch_in(series: &Series) -> Option<Stamp> {
    let digits = series.subject.get("epoch").filter(|_| series.target == Target::Fact(Fact::Epoch))?;
    Some(stamp::epoch(format!("1{digits}").as_bytes())?.0)
}

fn hosts(file: &File) -> impl Iterator<Item = &str> {
    let streams = file.blocks.iter().take(1).flat_map(|block| &block.streams);
    streams.map(|stream| stream.host.as_str()).filter(|host| !host.is_empty())
}

/// The zone that a journal's banner names, and the banner's line.
fn stated_zone(store: &Store, file: &File) -> Option<(i64, u32)> {
    let mut zone = None;
    hosts(file).next()?;
    store.each_record(file, 1..6, |number, line, _| {
        zone = zone.or(journal::banner_zone(line).map(|offset| (offset, number)));
    });
    zone
}

/// A sosreport runs `date` twice, once with `--utc`.
fn zone_of_report(store: &Store, file: &File) -> Option<i64> {
    let in_utc = file.path.ends_with("/date").then(|| format!("{}_--utc", file.path))?;
    let in_utc = store.find(&in_utc).filter(|found| found.path == in_utc)?;
    // The weekday comes first.
    let read = |file: &File| Some(stamp::syslog(store.text(file).as_bytes().get(4..)?)?.0);
    quote::zone_offset(read(file)?.since(read(in_utc)?))
}

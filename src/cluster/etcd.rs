//! etcd's members and leaders.

use super::address::ETCD;
use super::node::NodeId;
use super::{Cluster, Span};
use crate::log::dial;
use crate::object::{self, Depth, Syntax};
use crate::rules::fact::Fact;
use crate::store::{Cite, Store};
use crate::time::Time;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Etcd {
    pub members: Vec<Member>,
    /// Oldest first.
    pub terms: Vec<Term>,
    /// `NOSPACE` or `CORRUPT`, and where `etcdctl` reported it.
    pub alarms: Vec<(&'static str, Cite)>,
}

#[derive(Default)]
pub struct Member {
    pub node: Option<NodeId>,
    pub id: String,
    /// An index into the cluster's containers.
    pub container: Option<usize>,
    /// What `etcdctl endpoint health` said at collection, and where.
    pub answered: Option<(bool, Cite)>,
    pub version: String,
    pub database_bytes: Option<u64>,
    pub is_leader: bool,
}

pub struct Term {
    pub from: Time,
    pub number: u64,
    pub leader_id: String,
    pub leader: Option<NodeId>,
    pub cite: Cite,
}

#[derive(Deserialize)]
struct Health {
    endpoint: String,
    health: bool,
    #[serde(default)]
    error: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct EndpointStatus {
    endpoint: String,
    status: Status,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    header: StatusHeader,
    version: String,
    db_size: u64,
    #[serde(default)]
    leader: u64,
}

#[derive(Deserialize)]
struct StatusHeader {
    member_id: u64,
}

impl Etcd {
    pub fn collect(cluster: &Cluster, store: &Store) -> Etcd {
        let mut members: BTreeMap<Option<NodeId>, Member> = BTreeMap::new();
        for (index, container) in
            cluster.containers.iter().enumerate().filter(|(_, container)| ETCD.is_served_by(container))
        {
            members.entry(container.node).or_default().container = Some(index);
        }
        for (_, _, series) in
            cluster.hits.in_order(Fact::EtcdMember).into_iter().filter(|(.., series)| series.node.is_some())
        {
            members.entry(series.node).or_default().id = series.subject.text("member").to_owned();
        }
        let node_at = |endpoint: &str| cluster.nodes.find(dial::split(endpoint.strip_prefix("https://")?).0);
        for file in store.files.iter().filter(|file| file.path.contains("etcd_info/endpoint_")) {
            let text = store.text(file);
            for health in serde_json::from_str::<Vec<Health>>(&text).unwrap_or_default() {
                if let Some(node) = node_at(&health.endpoint) {
                    // A member with an alarm is called unhealthy, though it has answered.
                    let is_up = health.health || health.error.starts_with("Active Alarm");
                    members.entry(Some(node)).or_default().answered = Some((is_up, file.cite(1)));
                }
            }
            for EndpointStatus { endpoint, status } in serde_json::from_str::<Vec<_>>(&text).unwrap_or_default() {
                if let Some(node) = node_at(&endpoint) {
                    let member = members.entry(Some(node)).or_default();
                    (member.id, member.is_leader) =
                        (format!("{:x}", status.header.member_id), status.leader == status.header.member_id);
                    (member.version, member.database_bytes) = (status.version, Some(status.db_size));
                }
            }
        }
        let members: Vec<Member> = members.into_iter().map(|(node, member)| Member { node, ..member }).collect();
        let mut terms: Vec<Term> = Vec::new();
        for (from, cite, series) in cluster.hits.in_order(Fact::EtcdLeader) {
            let (leader_id, number) = (series.subject.text("leader"), series.subject.text("term").parse().unwrap_or(0));
            // Every member reports each election, and one that restarts reports the last again.
            if !terms.iter().rev().take(20).any(|term| term.number == number && term.leader_id == leader_id) {
                let leader = members.iter().find(|member| member.id == leader_id).and_then(|member| member.node);
                terms.push(Term { from, number, leader_id: leader_id.to_owned(), leader, cite });
            }
        }
        Etcd { members, terms, alarms: alarms(store) }
    }

    /// The stretches in which some member had lost its leader and knew no new one.
    pub fn leaderless(cluster: &Cluster) -> Vec<(Span, Cite, Option<NodeId>)> {
        let elections = cluster.hits.in_order(Fact::EtcdLeader);
        let losses = cluster.hits.in_order(Fact::EtcdLeaderLost).into_iter().take(2000).map(|(from, cite, series)| {
            let next = elections
                .iter()
                .find(|(time, _, other)| *time >= from && other.node == series.node)
                .map(|(time, ..)| *time);
            let log_end = cluster.source(cite.file).span.map(|span| span.to);
            (Span { from, to: next.into_iter().chain(log_end).min().unwrap_or(from).max(from) }, cite, series.node)
        });
        losses.collect()
    }
}

fn alarms(store: &Store) -> Vec<(&'static str, Cite)> {
    let mut alarms = Vec::new();
    for file in store.files.iter().filter(|file| file.path.contains("etcd_info/") && !file.place.is_history) {
        let (report, _) = object::read(store.text(file).as_bytes(), Syntax::Json, 1, Depth::Whole);
        for value in ["alarms[*].alarm", "[*].error"].iter().flat_map(|path| report.root().all(path)) {
            let raised = [("1", "NOSPACE"), ("2", "CORRUPT")].into_iter();
            let raised = raised.filter(|(number, name)| value.scalar() == *number || value.scalar().contains(name));
            alarms.extend(raised.map(|(_, name)| (name, file.cite(value.position()))));
        }
    }
    alarms.dedup();
    alarms
}

impl Member {
    /// Whether it was up at collection, if the bundle tells.
    pub fn is_up(&self, cluster: &Cluster) -> Option<bool> {
        self.answered
            .map(|(is_healthy, _)| is_healthy)
            .or(self.container.map(|index| cluster.containers[index].is_up()))
    }
}

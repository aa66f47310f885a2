//! etcd's members, as `etcdctl` reported them, or else as their containers and logs show them.

use super::Name;
use super::objects::without_blank_columns;
use super::table::{Cell, Row, Table, Tone};
use crate::object::{self, Depth, Syntax};
use crate::query::Bundle;
use crate::text;

const COLUMNS: &str = "Member|Health|Role|Version|DB size|Raft term|Raft index|Alarms";

pub fn table(bundle: &Bundle) -> Table {
    let report = |name: &str| {
        let path = format!("etcd_info/{name}.json");
        let file = bundle.store.files.iter().find(|file| file.path.ends_with(&path) && !file.place.is_history);
        file.map(|file| (object::read(bundle.store.text(file).as_bytes(), Syntax::Json, 1, Depth::Whole).0, file.id))
            .unwrap_or_default()
    };
    let [(list, _), (statuses, status_file), (healths, health_file), (alarms, _)] =
        ["member_list", "endpoint_status", "endpoint_health", "alarm_list"].map(report);
    let [list, statuses, healths, alarms] = [&list, &statuses, &healths, &alarms].map(|tree| tree.root());
    let status_of = |id: &str| statuses.items().find(|status| status.text("Status.header.member_id") == id);
    // Each member's id, name and endpoint, and whether it is a learner.
    let mut members: Vec<[&str; 4]> = Vec::new();
    let listed = list
        .all("members[*]")
        .into_iter()
        .map(|member| ["ID", "name", "clientURLs[0]", "isLearner"].map(|path| member.text(path)));
    let answering = statuses.items().map(|status| {
        ["Status.header.member_id", "Endpoint", "Endpoint", "Status.isLearner"].map(|path| status.text(path))
    });
    for member in listed.chain(answering) {
        members.extend(members.iter().all(|known| known[0] != member[0]).then_some(member));
    }
    let row = |[id, name, endpoint, is_learner]: [&str; 4]| {
        let status = status_of(id).map(|status| status.get("Status"));
        let role = match status {
            _ if is_learner == "true" => Cell::of("Learner").toned(Tone::Warn),
            None if statuses.items().next().is_none() => Cell::default(),
            None => Cell::of("No answer").toned(Tone::Bad),
            Some(status) if matches!(status.text("leader"), "" | "0") => Cell::of("Has no leader").toned(Tone::Bad),
            Some(status) => Cell::of(if status.text("leader") == id { "Leader" } else { "Follower" })
                .citing(bundle, status_file.cite(status.position())),
        };
        let health = healths.items().find(|health| health.text("endpoint") == endpoint).map(|health| {
            health_cell(Some(health.text("health") == "true"))
                .noting(health.first(&["error", "took"]))
                .citing(bundle, health_file.cite(health.position()))
        });
        let status = status.unwrap_or_default();
        let size = |path| status.text(path).parse().map(text::size).unwrap_or_default();
        let in_use = Some(size("dbSizeInUse")).filter(|size| !size.is_empty()).map(|size| format!("{size} in use"));
        let alarm = match alarms.text(&format!("alarms[?(@.memberID=={id})].alarm")) {
            "1" => "NOSPACE".to_owned(),
            "2" => "CORRUPT".to_owned(),
            other => format!("{other}{}", status.joined("errors")),
        };
        let member = if name == endpoint { Cell::of(name) } else { Cell::object(&Name::of("Node", "", name)) };
        Row::of(vec![
            member.noting(&format!("{:x} at {endpoint}", id.parse::<u64>().unwrap_or(0))),
            health.unwrap_or_default(),
            role,
            Cell::of(status.text("version")),
            Cell::ranked(&size("dbSize"), status.count("dbSize")).noting(&in_use.unwrap_or_default()),
            Cell::of(status.text("raftTerm")),
            Cell::of(status.text("raftIndex")),
            Cell::of(&alarm).toned(if alarm.is_empty() { Tone::Plain } else { Tone::Bad }),
        ])
    };
    let table = Table::of("etcd members", COLUMNS, members.into_iter().map(row).collect());
    if table.rows.is_empty() { inferred(bundle) } else { without_blank_columns(table).trouble_first() }
}

fn health_cell(is_healthy: Option<bool>) -> Cell {
    match is_healthy {
        Some(true) => Cell::of("Healthy"),
        Some(false) => Cell::of("Unhealthy").toned(Tone::Bad),
        None => Cell::of("Unknown"),
    }
}

fn inferred(bundle: &Bundle) -> Table {
    let cluster = &bundle.cluster;
    let rows = cluster.etcd.members.iter().map(|member| {
        let (health, container) =
            (health_cell(member.is_up(cluster)), member.container.map(|at| &cluster.containers[at]));
        let health = match member.answered.map(|(_, cite)| cite).or(container.map(|own| own.latest().cite)) {
            Some(cite) => health.citing(bundle, cite),
            None => health,
        };
        let restarts = container.map(|own| Cell::number(own.restarts.into())).unwrap_or_default();
        Row::of(vec![Cell::of(&bundle.label(member.node)).noting(&member.id), health, restarts])
    });
    Table::of("etcd members", "Member|Health|Restarts", rows.collect())
        .trouble_first()
        .noting("The bundle has no member status from etcdctl. This is inferred from containers and logs.")
}

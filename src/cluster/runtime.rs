//! Containers as their runtime reports them: `crictl`, `podman` and `docker`, by `inspect` and by `ps`.

use super::container::{Attempt, Container, State};
use super::node::{NodeId, Nodes};
use super::objects::{CONTAINER_REPORT, Objects};
use super::pod;
use crate::layout::{ContainerName, Place, Purpose};
use crate::object::Value;
use crate::object::printed::runtime::{self as table, TableKind, TableRow};
use crate::scan::Content;
use crate::store::{File, FileId, Store};
use std::collections::{BTreeMap, BTreeSet};

pub struct Table {
    pub file: FileId,
    pub rows: Vec<TableRow>,
}

pub fn tables(store: &Store) -> Vec<Table> {
    const LARGEST_PASTE: u64 = 1 << 20;
    const MOST_PASTES: usize = 50;
    let current = || store.files.iter().filter(|file| !file.place.is_history);
    let tables = current().filter(|file| file.content == Content::Table).map(|file| (file, store.text(file)));
    // People paste a table together with the log lines that go with it.
    let pastes = current().filter(|file| {
        matches!(file.content, Content::Log | Content::Printed)
            && file.place == Place::default()
            && file.size < LARGEST_PASTE
    });
    let is_few = pastes.clone().count() <= MOST_PASTES;
    let pastes = pastes.filter(|_| is_few).map(|file| (file, store.text(file)));
    let texts = tables.chain(pastes.filter(|(_, text)| table::has_header(text)));
    texts.map(|(file, text)| Table { file: file.id, rows: table::parse(&text) }).collect()
}

/// Adds the containers that are known from the paths of their logs alone, as all of a kind cluster's are.
pub fn add_logged(containers: &mut Vec<Container>, store: &Store, nodes: &Nodes, pods: &[pod::Pod]) {
    let known: BTreeSet<&str> = containers.iter().map(|container| container.pod.as_str()).collect();
    let mut logs: BTreeMap<_, Vec<(&ContainerName, &File)>> = BTreeMap::new();
    for file in store.files.iter().filter(|file| !file.place.is_history && file.size > 0 && pods.is_empty()) {
        if let Purpose::ContainerLog(name) = &file.place.purpose
            && !name.pod.is_empty()
            && !known.contains(name.pod.as_str())
        {
            let node = file.place.host.as_deref().and_then(|host| nodes.find(host));
            logs.entry((&name.namespace, &name.pod, &name.name, node)).or_default().push((name, file));
        }
    }
    for ((namespace, pod, name, node), logs) in logs {
        let node = node.or((nodes.all.len() == 1).then_some(NodeId(0)));
        let workload = pod::workload(pod, node.map_or("", |node| &nodes[node].name));
        let attempts = logged_attempts(&logs);
        let restarts = attempts.iter().filter_map(|attempt| attempt.number).max().unwrap_or(0);
        containers.push(Container { node, workload, restarts, attempts, ..named(namespace, pod, name) });
    }
}

/// The kubelet keeps each log under its attempt's number, and links to it under the container's id.
fn logged_attempts(logs: &[(&ContainerName, &File)]) -> Vec<Attempt> {
    let has_numbers = logs.iter().any(|(name, _)| name.attempt.is_some());
    let id_of = |file: &File| {
        let link = logs.iter().find(|(name, other)| !name.id.is_empty() && other.size == file.size);
        link.map(|(name, _)| name.id.clone()).unwrap_or_default()
    };
    let mut attempts: Vec<Attempt> = (logs.iter().filter(|(name, _)| name.attempt.is_some() == has_numbers))
        .map(|(name, file)| Attempt {
            id: id_of(file),
            number: name.attempt,
            is_recalled: name.is_previous,
            cite: file.cite(1),
            ..Attempt::default()
        })
        .collect();
    attempts.sort_by_key(|attempt| (!attempt.is_recalled, attempt.number));
    attempts.dedup_by(|later, kept| {
        (later.number, later.is_recalled) == (kept.number, kept.is_recalled) && (has_numbers || later.id == kept.id)
    });
    // Only the latest can still run, and where the paths give no order, none is known to be the latest.
    let ended = attempts.len().saturating_sub(1);
    let is_ordered = |attempt: &&mut Attempt| has_numbers || attempt.is_recalled;
    attempts[..ended].iter_mut().filter(is_ordered).for_each(|attempt| attempt.state = State::Exited);
    attempts
}

/// Adds each report to the container that it is an attempt of, or as a new container.
pub fn add_containers(
    containers: &mut Vec<Container>,
    store: &Store,
    objects: &Objects,
    tables: &[Table],
    nodes: &Nodes,
) {
    let inspected = objects.of_kind(CONTAINER_REPORT).iter().map(|report| from_report(report.file, report.root()));
    let rows = || tables.iter().flat_map(|table| table.rows.iter().map(|row| (table.file, row)));
    let sandboxes: BTreeMap<&str, &TableRow> =
        rows().filter(|(_, row)| row.kind == TableKind::Sandboxes).map(|(_, row)| (row.cell("POD ID"), row)).collect();
    let listed = rows().filter_map(|(file, row)| from_row(file, row, sandboxes.get(row.cell("POD ID")).copied()));
    let mut by_id: rustc_hash::FxHashMap<String, usize> = Default::default();
    let mut by_name: rustc_hash::FxHashMap<(Option<NodeId>, String, String), usize> = Default::default();
    let short = |id: &str| id.chars().take(12).collect::<String>();
    for (index, container) in containers.iter().enumerate() {
        by_id.extend(
            container
                .attempts
                .iter()
                .filter(|attempt| !attempt.id.is_empty())
                .map(|attempt| (short(&attempt.id), index)),
        );
        by_name.insert((container.node, container.pod.clone(), container.name.clone()), index);
    }
    for (mut reported, attempt) in inspected.chain(listed) {
        let host = store.file(attempt.cite.file).place.host.as_deref();
        reported.node = host.and_then(|host| nodes.find(host)).or((nodes.all.len() == 1).then_some(NodeId(0)));
        reported.workload = pod::workload(&reported.pod, reported.node.map_or("", |node| &nodes[node].name));
        let key = (reported.node, reported.pod.clone(), reported.name.clone());
        let same_id = by_id
            .get(&short(&attempt.id))
            .filter(|&&index| containers[index].node == reported.node || containers[index].is_ready.is_some());
        let index = same_id.or(by_name.get(&key).filter(|_| !reported.pod.is_empty())).copied().unwrap_or_else(|| {
            containers.push(reported);
            containers.len() - 1
        });
        by_name.insert(key, index);
        by_id.insert(short(&attempt.id), index);
        add_attempt(&mut containers[index], attempt);
    }
}

fn add_attempt(container: &mut Container, attempt: Attempt) {
    container.restarts = container.restarts.max(attempt.number.unwrap_or(0));
    let is_same = |known: &Attempt| {
        !known.id.is_empty() && (known.id.starts_with(&attempt.id) || attempt.id.starts_with(&known.id))
    };
    match container.attempts.iter_mut().find(|known| is_same(known)) {
        // The runtime was asked on the node itself, so it knows better than the API. A table knows least.
        Some(known) if attempt.started.is_some() => {
            *known = Attempt { message: attempt.message.clone().or(known.message.take()), ..attempt }
        }
        Some(_) => {}
        None => container.attempts.push(attempt),
    }
    // A static pod that is replaced counts from zero again, so time decides where it is known.
    let has_times = container.attempts.iter().all(|attempt| attempt.started.is_some());
    container.attempts.sort_by_key(|attempt| {
        (attempt.started.filter(|_| has_times), attempt.number, attempt.state == State::Waiting)
    });
}

fn state(name: &str) -> State {
    match name.trim_start_matches("CONTAINER_").to_ascii_lowercase().as_str() {
        "running" | "up" => State::Running,
        "exited" | "stopped" | "dead" => State::Exited,
        "created" | "configured" | "initialized" | "restarting" => State::Waiting,
        _ => State::Unknown,
    }
}

fn from_report(file: FileId, row: Value) -> (Container, Attempt) {
    let is_crictl = row.field("status.id").is_some();
    let pick = |crictl, podman| if is_crictl { crictl } else { podman };
    let state = state(row.first(&["status.state", "State.Status"]));
    let exit_path = pick("status.exitCode", "State.ExitCode");
    let message = row.field(pick("status.message", "State.Error"));
    let (container, number) = match is_crictl {
        true => {
            let (namespace, pod) = (
                row.text("status.labels.io.kubernetes.pod.namespace"),
                row.text("status.labels.io.kubernetes.pod.name"),
            );
            (named(namespace, pod, row.text("status.metadata.name")), row.number("status.metadata.attempt").or(Some(0)))
        }
        false => from_docker_name(row.text("Name").trim_start_matches('/')),
    };
    let attempt = Attempt {
        id: row.first(&["status.id", "Id", "ID"]).to_owned(),
        number: number.or(row.number("RestartCount")),
        state,
        exit_code: row.number(exit_path).filter(|_| state == State::Exited),
        reason: if row.text("State.OOMKilled") == "true" { "OOMKilled" } else { row.text("status.reason") }.to_owned(),
        message: message.map(|field| (field.scalar().to_owned(), file.cite(field.position()))),
        started: row.time(pick("status.startedAt", "State.StartedAt")),
        finished: row.time(pick("status.finishedAt", "State.FinishedAt")).filter(|_| state != State::Running),
        cite: file.cite(row.position_of(exit_path)),
        ..Attempt::default()
    };
    (
        Container { image: row.first(&["status.image.image", "ImageName", "Config.Image"]).to_owned(), ..container },
        attempt,
    )
}

fn from_row(file: FileId, row: &TableRow, sandbox: Option<&TableRow>) -> Option<(Container, Attempt)> {
    let attempt = Attempt {
        id: [row.cell("CONTAINER ID"), row.cell("CONTAINER")].concat(),
        cite: file.cite(row.line),
        ..Attempt::default()
    };
    let (container, attempt) = match row.kind {
        TableKind::Crictl => {
            let pod = Some(row.cell("POD")).filter(|pod| !pod.is_empty()).unwrap_or(row.cell("POD ID"));
            let (namespace, pod) = sandbox
                .map_or((row.cell("NAMESPACE"), pod), |sandbox| (sandbox.cell("NAMESPACE"), sandbox.cell("NAME")));
            let attempt =
                Attempt { number: row.cell("ATTEMPT").parse().ok(), state: state(row.cell("STATE")), ..attempt };
            (named(namespace, pod, row.cell("NAME")), attempt)
        }
        TableKind::Docker => {
            let (container, number) = from_docker_name(row.cell("NAMES"));
            let status = row.cell("STATUS");
            let state = state(status.split(' ').next()?);
            let exit_code =
                status.split(['(', ')']).nth(1).and_then(|code| code.parse().ok()).filter(|_| state == State::Exited);
            (container, Attempt { number, state, exit_code, ..attempt })
        }
        _ => return None,
    };
    Some((Container { image: row.cell("IMAGE").to_owned(), ..container }, attempt))
}

fn named(namespace: &str, pod: &str, name: &str) -> Container {
    Container { namespace: namespace.to_owned(), pod: pod.to_owned(), name: name.to_owned(), ..Container::default() }
}

/// The kubelet names a docker container `k8s_<container>_<pod>_<namespace>_<uid>_<attempt>`.
fn from_docker_name(name: &str) -> (Container, Option<u32>) {
    match name.split('_').collect::<Vec<_>>()[..] {
        ["k8s", name, pod, namespace, _, attempt] => (named(namespace, pod, name), attempt.parse().ok()),
        _ => (named("", "", name), None),
    }
}

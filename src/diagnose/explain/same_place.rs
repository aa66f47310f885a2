//! Problems that share a line, a pod or a program.

use super::{Basis, Graph, Id, declared};
use crate::cluster::container::Trouble;
use crate::diagnose::problem::{Class, Kind, Origin};
use crate::rules::Component;
use crate::topology::platform;

/// Where one line holds two errors, the one that says more explains the other.
pub fn by_line(graph: &mut Graph, effect: Id) {
    for cause in graph.ids().filter(|&cause| cause != effect) {
        let (own, other) = (&graph[effect], &graph[cause]);
        let shared =
            own.evidence.iter().copied().find(|cite| own.episode.has_line(*cite) && other.episode.has_line(*cite));
        if let Some(cite) = shared.filter(|_| !own.is_state() && !other.is_state() && says_more(graph, cause, effect)) {
            graph.link(effect, cause, Basis::SameLine(cite), Vec::new());
        }
    }
}

fn says_more(graph: &Graph, cause: Id, effect: Id) -> bool {
    let is_connection = |id: Id| matches!(graph[id].kind, Kind::Unreachable(_));
    let key = |one: Id, other: Id| {
        let is_needed = graph.rule(other).caused_by.contains(&graph[one].rule)
            || platform::needs(graph[other].component, graph[one].component);
        (
            !graph[one].is_fault(),
            graph[one].class > Class::Wait,
            !is_needed,
            graph[one].class,
            std::cmp::Reverse(graph[one].episode.count),
            &graph[one].title,
        )
    };
    match (is_connection(cause), is_connection(effect)) {
        (true, _) => false,
        (_, true) => graph[cause].is_fault(),
        _ => graph[cause].class < Class::Report && key(cause, effect) < key(effect, cause),
    }
}

/// Where a rule knows a failure both in general and by what it is about, the one explains the other.
pub fn by_rule(graph: &mut Graph, effect: Id) {
    let has_subject = |id: Id| graph[id].id != graph[id].rule;
    if !matches!(graph[effect].kind, Kind::Rule(..)) || has_subject(effect) || !graph.is_ongoing(effect) {
        return;
    }
    let (own, is_local) = (&graph[effect], graph.rule(effect).local);
    let is_same_failure = |&id: &Id| {
        let other = &graph[id].episode;
        graph[id].rule == own.rule
            && has_subject(id)
            && graph.is_current(id)
            && !(is_local && other.nodes.is_disjoint(&own.episode.nodes))
    };
    if let Some(cause) = graph.ids().filter(is_same_failure).min_by_key(|&id| graph.status(id)) {
        graph.confirm(cause);
        graph.link(effect, cause, Basis::SamePlace, Vec::new());
    }
}

/// For a problem that gives no reason itself: a fault that the same pod or program reports.
pub fn by_writer(graph: &mut Graph, effect: Id) {
    if graph[effect].is_fault() || graph.root_class(effect) <= Class::Fatal {
        return;
    }
    let mut near: Vec<Id> = graph
        .entities(effect)
        .iter()
        .take(20)
        .flat_map(|entity| graph.at(entity))
        .filter(|&cause| fits(graph, effect, cause))
        .collect();
    near.sort_by_key(|&cause| (graph.status(cause), graph[cause].class));
    if let Some(&cause) = near.first() {
        graph.link(effect, cause, Basis::SamePlace, Vec::new());
    }
}

fn fits(graph: &Graph, effect: Id, cause: Id) -> bool {
    let (own, other) = (&graph[effect], &graph[cause]);
    let is_fault = other.class <= Class::Fault
        && !other.is_state()
        && (graph.is_current(cause) || declared::began_in_time(graph, effect, cause));
    let is_same_program =
        |origin: &Origin| origin.program != "kubelet" && other.origins.iter().take(200).any(|own| own == origin);
    let is_sidecar =
        |origin: &Origin| graph.is_ongoing(cause) && own.origins.iter().all(|own| own.program != origin.program);
    match &own.kind {
        _ if cause == effect => false,
        Kind::Containers(Trouble::NotReady, _) if matches!(other.kind, Kind::Containers(Trouble::CrashLoop, _)) => true,
        // A container that was killed did not die of what it logged.
        Kind::Containers(..) => {
            is_fault
                && (own.outputs.iter().all(|output| !output.is_killed)
                    || other.origins.iter().any(|origin| origin.object.is_some() || is_sidecar(origin)))
        }
        _ if own.is_state() => is_fault,
        Kind::Rule(..) if matches!(other.kind, Kind::Containers(..)) => {
            own.component == Component::Workload && own.blames.is_empty()
        }
        _ => {
            is_fault
                && graph.is_current(cause)
                && declared::began_in_time(graph, effect, cause)
                && own.origins.len() <= 3 * other.origins.len()
                && own.origins.iter().take(20).any(is_same_program)
        }
    }
}

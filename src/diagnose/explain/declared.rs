//! Links that no line shows: a rule's `caused_by`, or the declared table, says that one thing needs another, and the times fit.
//!
//! Healthy clusters are full of errors in things that everything needs, so most of this says when not to link.

use super::dependencies::is_spare;
use super::{Basis, Graph, Id};
use crate::cluster::address::Owner;
use crate::cluster::container::Trouble;
use crate::diagnose::episode::Status;
use crate::diagnose::problem::{Class, Kind, Problem};
use crate::log::dial::Failure;
use crate::rules::Component;
use crate::time::MINUTE;
use crate::topology::{Dependency, Entity, Relation, platform};
use rustc_hash::FxHashSet;

/// A cause can be logged a little after its first symptom.
const SLACK: i64 = 10 * MINUTE;

/// What a working cluster has lived with for this long is not what breaks it now.
pub const CHRONIC: i64 = 60 * MINUTE;

/// Each problem that is still unexplained takes the best one cause.
pub fn explain(graph: &mut Graph) {
    let open = graph.open();
    let impacts = open.iter().filter(|&&id| graph[id].gravity.is_some() && graph.is_ongoing(id));
    let harmful: FxHashSet<Id> = impacts.flat_map(|&id| graph.upstream(id)).collect();
    let down: Vec<bool> = graph.ids().map(|id| graph.is_open(id) && takes_down(graph, id)).collect();
    for &effect in &open {
        let is_unexplained = graph.causes(effect).is_empty() || graph[effect].is_state() && graph.is_dead_end(effect);
        if !is_unexplained {
            continue;
        }
        let mut causes: Vec<Id> =
            open.iter().copied().filter(|&cause| cause != effect && fits(graph, effect, cause, down[cause])).collect();
        causes.sort_by_cached_key(|&cause| {
            let gap = graph[cause].episode.lead_over(&graph[effect].episode).map(i64::abs);
            let is_apart = graph[effect].episode.nodes.is_disjoint(&graph[cause].episode.nodes);
            (
                graph.status(cause),
                !graph[cause].is_fault() && !harmful.contains(&cause),
                graph.root_class(cause),
                !harmful.contains(&cause),
                is_apart,
                gap,
            )
        });
        for cause in causes {
            let need = Dependency::new(Relation::Needs, Entity::Component(graph[cause].component), None);
            if graph.link(effect, cause, Basis::Declared, vec![need]) {
                break;
            }
        }
    }
}

/// Its rule does not say what it needs, since that depends on where it is.
fn is_generic(problem: &Problem) -> bool {
    !matches!(problem.kind, Kind::Rule(..))
}

/// It shows that its component does not work. An operator's report may be about any corner of it.
fn takes_down(graph: &Graph, id: Id) -> bool {
    let problem = &graph[id];
    match problem.kind {
        _ if matches!(problem.component, Component::Operator | Component::Workload)
            || problem.class == Class::Report =>
        {
            false
        }
        Kind::Operator(_) | Kind::Object | Kind::Alert => problem.is_fault() || problem.component == Component::Machine,
        _ if problem.is_state() => !is_spare(graph, id),
        _ => problem.is_fault() || graph.is_ongoing(id),
    }
}

fn fits(graph: &Graph, effect: Id, cause: Id, is_down: bool) -> bool {
    let (own, other, named) = (&graph[effect], &graph[cause], &graph.rule(effect).caused_by);
    let is_named = named.contains(&other.rule) && is_meant(graph, effect, cause);
    let is_down = is_down && (other.is_fault() || other.is_state() || other.component != own.component);
    let is_report_of_operator = own.class == Class::Report && matches!(other.kind, Kind::Operator(_));
    let is_of_named_component = (is_down || is_report_of_operator)
        && own.rule != other.rule
        && named.iter().any(|name| name == other.component.name());
    let is_needed = is_down && is_generic(own) && other.class < Class::Wait && needs(graph, effect, cause);
    if !(is_named || is_of_named_component || is_needed) || !began_in_time(graph, effect, cause) {
        return false;
    }
    let (own_nodes, other_nodes) = (&own.episode.nodes, &other.episode.nodes);
    // That nobody answers on a silent node follows from its silence.
    let is_on_silent_node = |(address, from): &(String, _)| matches!(graph.input.cluster.behind(address, *from, None).owner, Owner::Node(node) if own_nodes.contains(&node) && *from != Some(node));
    if own.component == Component::Kubelet
        && other.class == Class::Connection
        && other.blames.iter().take(8).any(is_on_silent_node)
    {
        return false;
    }
    let is_local = graph.rule(cause).local || (platform::is_per_node(other.component) && !is_named);
    let are_apart = match own_nodes.is_empty() {
        // What is on no node is not explained by one node among many.
        true => {
            graph.knows_state
                && is_generic(own)
                && (1..graph.input.cluster.nodes.all.len().div_ceil(2)).contains(&other_nodes.len())
        }
        false => !other_nodes.is_empty() && own_nodes.is_disjoint(other_nodes),
    };
    // A fault has its own explanation, and gives way only to a deeper fault or to something broken.
    let is_deeper = !own.is_fault() || other.is_state() || (other.is_fault() && graph.is_ongoing(cause));
    let is_younger = !is_named
        && graph.status(cause) == Status::Transient
        && graph.is_ongoing(effect)
        && own.episode.onset < other.episode.onset;
    let is_running = graph.knows_state && graph.story.is_none_or(|story| !story.is_bootstrap);
    let is_unrelated =
        is_local && are_apart || is_younger || is_running && is_coincidence(graph, effect, cause, is_named);
    is_deeper && !is_unrelated
}

/// A rule that names one of the engine's checks does not mean every crash loop or failed connection in the cluster.
fn is_meant(graph: &Graph, effect: Id, cause: Id) -> bool {
    let (own, other) = (&graph[effect], &graph[cause]);
    let is_platform = !matches!(other.component, Component::Operator | Component::Workload);
    !matches!(other.kind, Kind::Containers(..) | Kind::BackOff | Kind::Unreachable(_) | Kind::Message | Kind::Unit)
        || graph.share_entity(effect, cause)
        || (is_platform && (own.component == other.component || platform::needs(own.component, other.component)))
}

fn needs(graph: &Graph, effect: Id, cause: Id) -> bool {
    let (own, needed) = (&graph[effect], graph[cause].component);
    let operator = own.origins.iter().find_map(|origin| {
        graph.input.cluster.objects.get("ClusterOperator", "", graph.input.cluster.objects[origin.object?].name())
    });
    match &own.kind {
        // What a container dies of, if no rule knows it, gives way to a unit that it needs on its node.
        Kind::Message if own.is_fault() => {
            let is_in_pod = own.origins.iter().all(|origin| !origin.pod.is_empty())
                && own.episode.nodes.is_subset(&graph[cause].episode.nodes);
            is_in_pod
                && !own.episode.nodes.is_empty()
                && graph[cause].kind == Kind::Unit
                && graph.is_ongoing(cause)
                && (needed == own.component || platform::needs(own.component, needed))
        }
        _ if own.is_fault() => false,
        Kind::Operator(name) => platform::operator_needs(name, needed),
        Kind::Message if let Some(operator) = operator => platform::operator_needs(operator.name(), needed),
        // A pod that has a node is past scheduling, and one that has started is past pulling its image.
        Kind::Containers(Trouble::CannotStart, _) if own.episode.nodes.is_empty() => {
            platform::needs(Component::Scheduling, needed)
        }
        Kind::Containers(trouble, _) if needed == Component::Registry => *trouble == Trouble::CannotStart,
        Kind::Containers(..) if needed == Component::Ignition => false,
        // Somebody else's server fails by itself, unless the way there is cut.
        Kind::Unreachable(failure) if matches!(own.component, Component::Operator | Component::Workload) => {
            matches!(failure, Failure::TimedOut | Failure::NoRoute | Failure::Tls) && platform::is_per_node(needed)
                || *failure == Failure::Dns && needed == Component::Dns
        }
        Kind::Quorum | Kind::Object | Kind::Hung(_) if needed == own.component => true,
        Kind::Alert | Kind::ReplicasMissing | Kind::NoEndpoints | Kind::Clock => false,
        Kind::Node if needed == Component::Kubelet => graph[cause].kind == Kind::Unit || graph[cause].is_fault(),
        _ => platform::needs(own.component, needed),
    }
}

/// `is_named` says that the effect's rule lists the cause's.
fn is_coincidence(graph: &Graph, effect: Id, cause: Id, is_named: bool) -> bool {
    let (own, other) = (&graph[effect], &graph[cause]);
    let is_same_host = graph.rule(cause).local && !own.episode.nodes.is_disjoint(&other.episode.nodes);
    let lead = other.episode.lead_over(&own.episode);
    match graph.status(cause) {
        // Rollouts are full of brief failures.
        _ if graph.status(effect) == Status::Transient && !is_named => true,
        Status::Ongoing if is_named || is_same_host => false,
        // One image that cannot be pulled stops only the pods that use it, and they say so.
        Status::Ongoing if other.component == Component::Registry => is_generic(own),
        Status::Ongoing => !other.is_state() && lead > Some(CHRONIC),
        Status::Transient if is_named && other.is_fault() && lead < Some(CHRONIC) => false,
        // A fault that is too young to count by itself does count if something broke as it began.
        Status::Transient => {
            graph.is_ongoing(effect)
                && !(other.is_fault() && lead.is_some_and(|lead| (-MINUTE..=SLACK).contains(&lead)))
        }
        Status::Stopped | Status::Resolved => other.episode.is_fleeting || !(is_named || is_same_host),
    }
}

pub fn began_in_time(graph: &Graph, effect: Id, cause: Id) -> bool {
    let (own, other) = (&graph[effect].episode, &graph[cause].episode);
    match other.lead_over(own) {
        None => graph.is_current(cause),
        Some(lead) if graph.is_current(cause) => lead >= -SLACK,
        // Something that was said once and is over must have been said just before.
        Some(lead) => {
            graph[cause].is_fault()
                && !other.is_fleeting
                && lead >= -2 * MINUTE
                && other.last >= own.onset.map(|onset| onset - SLACK)
        }
    }
}

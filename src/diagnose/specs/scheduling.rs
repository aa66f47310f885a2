//! Which constraint rules out the nodes for a pod that the scheduler could not place.

use super::constraints::{Constraint, Placement, Violation};
use super::{Found, mismatch, warnings};
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::store::Cite;
use crate::text::count;
use std::collections::BTreeMap;

const MOST_NODES: usize = 500;
const MOST_ROWS: usize = 12;

type Judged<'a> = (&'a Entry, Vec<Violation>);

pub fn no_node(input: &Input, pod: &Entry, name: &str) -> Option<Found> {
    let condition = pod
        .condition_is("PodScheduled", "False")
        .and_then(|own| own.field("message"))
        .map(|own| (own.scalar(), pod.cite(own)));
    let event = warnings(input, pod)
        .find(|event| event.reason == "FailedScheduling")
        .map(|event| (event.message.as_str(), event.cite));
    let said: Vec<(&str, Cite)> = condition.into_iter().chain(event).collect();
    let is_short = |resource: &str| {
        said.iter().any(|(text, _)| {
            text.contains(&format!("Insufficient {resource}")) || text.contains(&format!("Too many {resource}"))
        })
    };
    let (placement, nodes) = (Placement::new(input, pod), input.cluster.objects.of_kind("Node"));
    let mut judged: Vec<Judged> = nodes
        .iter()
        .filter(|_| !said.is_empty() && nodes.len() <= MOST_NODES)
        .map(|node| (node, placement.violations(node, &is_short)))
        .collect();
    judged.sort_by_key(|judged| distance(input, judged));
    // If some node seems to fit, the reason is one that is not compared here.
    let least = distance(input, judged.first().filter(|(_, violations)| !violations.is_empty())?);
    let mut by_constraint: BTreeMap<&Constraint, Vec<(&Entry, &Violation)>> = BTreeMap::new();
    for (node, violations) in judged.iter().take_while(|judged| distance(input, judged) == least) {
        violations
            .iter()
            .for_each(|violation| by_constraint.entry(&violation.constraint).or_default().push((node, violation)));
    }
    // Where the other nodes are taken, the one that is down or cordoned is the news.
    let is_lost = |own: &Constraint| matches!(own, Constraint::Ready | Constraint::Cordon | Constraint::Taint);
    let (constraint, ruled_out) = by_constraint
        .iter()
        .rev()
        .max_by_key(|(own, nodes)| (***own == Constraint::Ready, is_lost(own), nodes.len()))?;
    let (_, violation) = ruled_out.iter().max_by(|left, right| left.1.free.total_cmp(&right.1.free))?;
    let reason = words(constraint, ruled_out, violation, by_constraint.len() > 1)?;
    let title = format!("{name} cannot be scheduled: {reason}");
    let lines: Vec<Cite> = violation.lines.into_iter().chain(said.iter().map(|(_, cite)| *cite)).collect();
    // Full or cordoned nodes are one cause, however many workloads wait for them.
    let mut problem = mismatch(input, "no-node-fits", &reason, pod, &title, &lines)?;
    problem.table = table(&judged);
    Some(Found { problem, via: Vec::new() })
}

/// How far a node is from taking the pod. A master that is kept for itself was never meant to.
fn distance(input: &Input, (node, violations): &Judged) -> usize {
    let is_master = input.cluster.nodes.find(node.name()).is_some_and(|id| input.cluster.nodes[id].role == "master");
    let is_reserved = |own: &Violation| {
        own.constraint == Constraint::Cordon && is_master
            || own.constraint == Constraint::Taint && own.found.starts_with("node-role.")
    };
    violations.iter().map(|own| if is_reserved(own) { 3 } else { 1 }).sum()
}

fn words(
    constraint: &Constraint,
    nodes: &[(&Entry, &Violation)],
    Violation { asked, found, .. }: &Violation,
    has_others: bool,
) -> Option<String> {
    let which = match nodes {
        [(node, _)] => format!("node {}", node.name()),
        _ if has_others => count(nodes.len(), "node"),
        _ => format!("all {} nodes that could take it", nodes.len()),
    };
    Some(match constraint {
        Constraint::Ready => return None,
        Constraint::Cordon => format!("{which} {} cordoned", if nodes.len() == 1 { "is" } else { "are" }),
        Constraint::Taint => format!("it does not tolerate the taint {found} on {which}"),
        Constraint::NodeSelector => format!("its node selector asks for the label {asked}, which no eligible node has"),
        Constraint::NodeAffinity => format!("its node affinity asks for {asked}, which no eligible node has"),
        Constraint::VolumeAffinity => format!("its volume needs a node with {asked}, which no eligible node has"),
        Constraint::Resource(resource) if resource == "pods" => format!("{which} can take no more pods"),
        Constraint::Resource(resource) => format!("it requests {asked} of {resource}, and the best node has {found}"),
        Constraint::HostPort => format!("its host port {asked} is taken on {which}"),
        Constraint::PodAffinity => format!("its pod affinity needs a pod with {asked}, and there is none"),
        Constraint::AntiAffinity => {
            format!("its anti-affinity allows no other pod with {asked}, and there is one on {which}")
        }
    })
}

fn table(judged: &[Judged]) -> Vec<Vec<String>> {
    let columns: BTreeMap<&Constraint, &str> =
        judged.iter().flat_map(|(_, all)| all).map(|own| (&own.constraint, own.asked.as_str())).collect();
    let heading = |(constraint, asked): (&&Constraint, &&str)| {
        let name = match constraint {
            Constraint::Ready => "Condition",
            Constraint::Cordon => "Schedulable",
            Constraint::Taint => "Taints",
            Constraint::NodeSelector => "Selector",
            Constraint::NodeAffinity | Constraint::PodAffinity => "Affinity",
            Constraint::VolumeAffinity => "Volume",
            Constraint::Resource(resource) => resource,
            Constraint::HostPort => "Host port",
            Constraint::AntiAffinity => "Anti-affinity",
        };
        format!("{name} {asked}").trim_end().to_owned()
    };
    let row = |(node, violations): &Judged| {
        let cell = |constraint: &&Constraint| {
            violations
                .iter()
                .find(|own| own.constraint == **constraint)
                .map_or("fits".to_owned(), |own| own.found.clone())
        };
        [node.name().to_owned()].into_iter().chain(columns.keys().map(cell)).collect()
    };
    let rest = judged.len().checked_sub(MOST_ROWS + 1).map(|more| vec![format!("and {} more", more + 1)]);
    [["Node".to_owned()].into_iter().chain(columns.iter().map(heading)).collect()]
        .into_iter()
        .chain(judged.iter().take(MOST_ROWS).map(row))
        .chain(rest)
        .collect()
}

//! Finds what is wrong. Each detector looks at one kind of thing, and none asks why.

mod clocks;
mod connections;
mod containers;
mod etcd;
mod installer;
mod machines;
mod nodes;
mod objects;
mod operators;
pub mod outlived;
mod requests;
mod rules;
pub mod status;
mod units;
mod vips;
mod workloads;

pub use connections::is_clusters_own;

use super::Input;
use super::caps::Caps;
use super::logs::Output;
use super::problem::{Origin, Problem};
use crate::cluster::objects::Entry;
use crate::object::Value;

pub fn problems(input: &Input, messages: &[status::StatusMessage], caps: &mut Caps) -> Vec<Problem> {
    let mut problems = rules::problems(input, messages);
    problems.extend(connections::problems(input, messages, caps));
    problems.extend(requests::problems(input, &problems, caps));
    problems.extend(vips::problems(input, &problems));
    problems.extend(containers::problems(input, caps));
    problems.extend(units::problems(input, caps));
    problems.extend(nodes::problems(input));
    problems.extend(workloads::problems(input, caps));
    problems.extend(operators::problems(input));
    problems.extend(installer::problems(input, caps));
    problems.extend(machines::problems(input));
    problems.extend(objects::problems(input, caps));
    problems.extend(etcd::quorum_lost(input));
    problems.extend(clocks::problems(input));
    problems
}

/// Adds a condition as an event of the problem, and as where it may say why.
fn add_condition(input: &Input, problem: &mut Problem, object: &Entry, condition: Value) {
    let (origin, time) = (Origin::of_object(input.cluster, object), condition.time("lastTransitionTime"));
    let cite = object.cite(condition.field("message").unwrap_or(condition.at("status")));
    problem.saw(time, cite, origin.node);
    problem.outputs.push(Output::condition(cite, condition.text("message"), origin.node, time));
    if problem.origins.last() != Some(&origin) {
        problem.origins.push(origin);
    }
}

/// The latest warnings about an object may say why it is broken.
fn add_warnings(input: &Input, problem: &mut Problem, object: &Entry) {
    let events = input.events_about(object.kind(), object.namespace(), object.name()).rev();
    let recent =
        events.filter(|event| event.is_warning && (event.last.is_none() || input.is_younger_than(event.last, 20)));
    problem.outputs.extend(recent.take(3).map(|event| Output::status(event.cite, &event.message, None, event.first)));
}

//! Cluster operators, the cluster version and machine config pools.

use super::add_condition;
use crate::cluster::objects::Entry;
use crate::diagnose::episode::Status;
use crate::diagnose::problem::{Gravity, Kind, Problem};
use crate::diagnose::{Input, story};
use crate::time::{HOUR, duration};
use crate::topology::platform;

/// The slowest operator, machine-config, gets 90 minutes in an upgrade.
const LONGEST_ROLLOUT: i64 = 2 * HOUR;

pub fn problems(input: &Input) -> Vec<Problem> {
    let of_kind = |kind| input.cluster.objects.of_kind(kind).iter();
    let operators =
        of_kind("ClusterOperator").filter_map(|object| operator(input, object).or_else(|| stuck(input, object)));
    let pools = of_kind("MachineConfigPool").filter_map(|object| pool(input, object));
    operators.chain(pools).chain(of_kind("ClusterVersion").filter_map(|object| version(input, object))).collect()
}

fn about(input: &Input, name: &str, state: &str) -> Option<Problem> {
    let (kind, title) = (Kind::Operator(name.to_owned()), format!("Operator {name} {state}"));
    let problem = Problem::new(input.check("operator-unhealthy")?, name, kind, &title);
    Some(Problem { component: platform::component_of_operator(name), gravity: Some(Gravity::Operator), ..problem })
}

/// Nothing, if the operator is well.
pub fn unhealthy(input: &Input, name: &str, is_degraded: bool, is_unavailable: bool) -> Option<Problem> {
    let state = match (is_degraded, is_unavailable) {
        (true, true) => "is degraded and unavailable",
        (true, false) => "is degraded",
        (false, true) => "is unavailable",
        (false, false) => return None,
    };
    about(input, name, state)
}

fn operator(input: &Input, object: &Entry) -> Option<Problem> {
    let (degraded, unavailable) = (object.condition_is("Degraded", "True"), object.condition_is("Available", "False"));
    let mut problem = unhealthy(input, object.name(), degraded.is_some(), unavailable.is_some())?;
    degraded.into_iter().chain(unavailable).for_each(|condition| add_condition(input, &mut problem, object, condition));
    // Operators blink while they roll out.
    let is_changing = object.condition_is("Progressing", "True").is_some() || story::is_changing(input.cluster);
    if input.is_younger(problem.episode.first, if is_changing { 10 } else { 1 }) {
        problem.episode.status = Status::Transient;
    }
    Some(problem)
}

fn stuck(input: &Input, object: &Entry) -> Option<Problem> {
    let condition = object.condition_is("Progressing", "True").filter(|_| !story::is_changing(input.cluster))?;
    let lasted = Some(input.cluster.collected()? - condition.time("lastTransitionTime")?)
        .filter(|lasted| *lasted > LONGEST_ROLLOUT)?;
    let mut problem = about(input, object.name(), &format!("has been progressing for {}", duration(lasted)))?;
    add_condition(input, &mut problem, object, condition);
    Some(problem)
}

fn pool(input: &Input, object: &Entry) -> Option<Problem> {
    let condition =
        ["NodeDegraded", "RenderDegraded", "Degraded"].iter().find_map(|kind| object.condition_is(kind, "True"))?;
    let title = format!("Machine config pool {} is degraded", object.name());
    let mut problem = Problem::new(input.check("pool-degraded")?, object.name(), Kind::Object, &title);
    add_condition(input, &mut problem, object, condition);
    problem.gravity = Some(Gravity::Operator);
    Some(problem)
}

fn version(input: &Input, object: &Entry) -> Option<Problem> {
    let is_slow = object.condition_is("Failing", "Unknown");
    let condition = object.condition_is("Failing", "True").or(is_slow)?;
    let title = if is_slow.is_some() {
        "The cluster version takes longer than expected"
    } else {
        "The cluster version is failing"
    };
    let mut problem = Problem::new(input.check("cluster-version-failing")?, "", Kind::Object, title);
    add_condition(input, &mut problem, object, condition);
    // It fails for minutes at a time in any install or upgrade.
    if is_slow.is_none()
        && input.is_younger(problem.episode.first, if story::is_changing(input.cluster) { 20 } else { 10 })
    {
        problem.episode.status = Status::Transient;
    }
    problem.gravity = Some(Gravity::Operator);
    Some(problem)
}

//! Clocks that are off, or were set.

use crate::diagnose::Input;
use crate::diagnose::episode::Status;
use crate::diagnose::problem::{Kind, Problem};
use crate::time::{SECOND, Time, duration};

pub fn problems(input: &Input) -> Vec<Problem> {
    let (cluster, mut problems) = (input.cluster, Vec::new());
    let direction = |offset: i64| format!("{} {}", duration(offset), if offset > 0 { "ahead" } else { "behind" });
    let mut add = |rule: &str, node: Option<_>, title: String, time: Option<Time>, cite, status| {
        let name = node.map_or("", |node| cluster.nodes[node].name.as_str());
        let Some(mut problem) = input.check(rule).map(|rule| Problem::new(rule, name, Kind::Clock, &title)) else {
            return;
        };
        if !problems.iter().any(|known: &Problem| known.id == problem.id) {
            problem.saw(time, cite, node);
            problem.episode.status = status;
            problem.because(
                "The times shown for this host are corrected. Its lines keep the time as written.",
                Some(cite),
            );
            problems.push(problem);
        }
    };
    for (&node, clock) in &cluster.clock.nodes {
        let label = &cluster.nodes[node].label;
        if let Some((offset, cite)) = clock.zone {
            add(
                "clock-zone-offset",
                Some(node),
                format!(
                    "The journal of {label} is in local time, {} UTC",
                    direction(offset).replace("ahead", "ahead of")
                ),
                None,
                cite,
                Status::Transient,
            );
        }
        if let Some((offset, cite)) = clock.skew {
            add(
                "clock-skew",
                Some(node),
                format!("The clock of {label} is {}", direction(offset)),
                None,
                cite,
                Status::Ongoing,
            );
        }
    }
    for step in &cluster.clock.steps {
        let label = step.node.map_or(step.host.as_str(), |node| &cluster.nodes[node].label);
        let set_at = step.written.to + step.correction - SECOND;
        let title = format!("The clock of {label} was {} until {}", direction(-step.correction), set_at.clock());
        add("clock-stepped", step.node, title, Some(set_at), step.cite, Status::Transient);
    }
    problems
}

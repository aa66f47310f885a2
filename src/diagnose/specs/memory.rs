//! A container that is killed at its own memory limit.

use super::{Found, container_spec, mismatch, warnings};
use crate::cluster::container::Container;
use crate::cluster::objects::Entry;
use crate::diagnose::Input;

pub fn limit(input: &Input, pod: &Entry, container: &Container, name: &str) -> Option<Found> {
    let ended = container.last_ended().filter(|attempt| attempt.reason == "OOMKilled").map(|attempt| attempt.cite);
    let reason = |path: &str| {
        pod.root().all(&format!("status.containerStatuses[?(@.name=={})].{path}.terminated.reason", container.name))
    };
    let stated = ["state", "lastState"]
        .into_iter()
        .flat_map(reason)
        .find(|reason| reason.scalar() == "OOMKilled")
        .map(|reason| pod.cite(reason));
    // Below a few megabytes the runtime itself dies, before the container has a status.
    let at_start = || {
        let messages =
            container.attempts.iter().filter_map(|attempt| attempt.message.as_ref()).map(|(text, cite)| (text, *cite));
        messages
            .chain(warnings(input, pod).map(|event| (&event.message, event.cite)))
            .find(|(text, _)| text.contains("memory limit too low"))
            .map(|(_, cite)| cite)
    };
    let killed = stated.filter(|_| ended.is_some()).or(ended).or_else(at_start)?;
    let limit = container_spec(input, pod, &container.name)?.at("resources.limits.memory");
    let title = format!(
        "{name} is OOM-killed at its memory limit of {}",
        Some(limit.value.scalar()).filter(|limit| !limit.is_empty())?
    );
    let mut problem = mismatch(input, "memory-limit-reached", name, pod, &title, &[killed, limit.cite()])?;
    container
        .attempts
        .iter()
        .filter(|attempt| attempt.reason == "OOMKilled")
        .for_each(|attempt| problem.show(attempt.message.as_ref().map_or(attempt.cite, |(_, cite)| *cite)));
    problem.because(
        format!("The `resources.limits.memory` of container {} is {}.", container.name, limit.value.scalar()),
        Some(limit.cite()),
    );
    problem.episode.nodes.extend(container.node);
    Some(Found { problem, via: Vec::new() })
}

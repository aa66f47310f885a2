//! Containers and pods that were broken when the bundle was collected.

use crate::cluster::container::{Attempt, Container, State, Trouble, exit_meaning};
use crate::cluster::event::Event;
use crate::cluster::pod;
use crate::diagnose::caps::Caps;
use crate::diagnose::episode::{self, Occurrence, Status};
use crate::diagnose::logs::Output;
use crate::diagnose::problem::{Gravity, Kind, Origin, Problem};
use crate::diagnose::{Input, on_nodes};
use crate::rules::fact::Fact;
use crate::text;
use crate::time::MINUTE;
use crate::topology::platform;
use std::collections::{BTreeMap, BTreeSet};

pub fn problems(input: &Input, caps: &mut Caps) -> Vec<Problem> {
    let mut groups: BTreeMap<(Trouble, &str, String), Vec<usize>> = BTreeMap::new();
    for (index, container) in input.cluster.containers.iter().enumerate() {
        match container.trouble {
            Some(Trouble::Failed) if container.is_superseded => {}
            Some(Trouble::CannotStart) => groups
                .entry((Trouble::CannotStart, &container.namespace, container.workload.clone()))
                .or_default()
                .push(index),
            Some(trouble) => groups.entry((trouble, &container.namespace, container.title())).or_default().push(index),
            None if keeps_restarting(input, container) => {
                groups.entry((Trouble::CrashLoop, &container.namespace, container.title())).or_default().push(index)
            }
            None => {}
        }
    }
    // In a flood of failures, the gravest are kept.
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|(_, members)| {
        Gravity::of(platform::component_of_container(&input.cluster.containers[members[0]]))
    });
    let mut problems: Vec<Problem> = caps
        .keep(groups, 300, "failing workloads")
        .filter_map(|((trouble, _, name), members)| of_containers(input, trouble, &name, members))
        .collect();
    problems.extend(back_offs(input, caps));
    problems
}

/// It runs at this moment, but was killed again and again by a probe or for lack of memory, and just now.
fn keeps_restarting(input: &Input, container: &Container) -> bool {
    let is_killed = |last: &Attempt| last.reason == "OOMKilled" || input.probe_kill(container, last).is_some();
    let is_recent = |last: &Attempt| {
        input.is_younger_than(last.finished, 6)
            && last.finished.zip(last.started).is_some_and(|(end, start)| end - start < 10 * MINUTE)
    };
    container.restarts >= 2
        && container.latest().state == State::Running
        && container.last_ended().is_some_and(|last| is_recent(last) && is_killed(last))
}

fn of_containers(input: &Input, trouble: Trouble, name: &str, members: Vec<usize>) -> Option<Problem> {
    let containers: Vec<&Container> = members.iter().map(|&index| &input.cluster.containers[index]).collect();
    let worst = *containers.iter().rev().max_by_key(|container| container.restarts)?;
    let rule = input
        .check(["container-crash-loop", "pod-stuck", "container-not-ready", "container-failed"][trouble as usize])?;
    let mut problem =
        Problem::new(rule, &format!("{}/{name}", worst.namespace), Kind::Containers(trouble, members), "");
    for (container, rank) in containers.iter().take(250).zip(0..) {
        let pod = pod::find(&input.cluster.pods, &container.namespace, &container.pod);
        let ended = container.last_ended().filter(|_| trouble != Trouble::NotReady);
        let time = ended
            .and_then(|attempt| attempt.finished)
            .or(container.latest().started)
            .or(pod.and_then(|pod| pod.created));
        problem.saw(time, container.latest().cite, container.node);
        problem.origins.push(Origin::of_container(container));
        let speaking =
            if trouble == Trouble::CrashLoop { ended.unwrap_or(container.latest()) } else { container.latest() };
        if rank < 10 {
            add_outputs(input, &mut problem, container, speaking, trouble);
        }
    }
    let ended = worst.last_ended().and_then(|attempt| Some((attempt.exit_code?, attempt)));
    let exit = ended.map(|(code, attempt)| format!("exit {code} ({})", exit_meaning(code, &attempt.reason)));
    let place = on_nodes(input.cluster, &problem.episode.nodes);
    problem.title = text::one_line(&match trouble {
        Trouble::CrashLoop if worst.trouble.is_none() => {
            format!("{name} keeps being killed{place}, with {}", text::count(worst.restarts, "restart"))
        }
        Trouble::CrashLoop => {
            format!("{name} is in CrashLoopBackOff{place}, with {}", text::count(worst.restarts, "restart"))
        }
        Trouble::CannotStart => format!("{name} cannot start{place}: {}", worst.latest().reason),
        Trouble::NotReady => format!("{name} runs but is not ready{place}"),
        Trouble::Failed => {
            format!("{name} failed{place}{}", exit.as_ref().map(|exit| format!(" with {exit}")).unwrap_or_default())
        }
    });
    if let (Some(exit), Some((_, attempt))) = (exit, ended) {
        problem.because(format!("Its last attempt ended with {exit}."), Some(attempt.cite));
        problem.show(attempt.cite);
    }
    if trouble == Trouble::CrashLoop {
        problem.episode.count = containers.iter().map(|container| u64::from(container.restarts.max(1))).sum();
        // The loop began well before its last attempt: the back-off doubles from ten seconds up to five minutes.
        let looped = (0..worst.restarts.min(10_000))
            .map(|restart| (MINUTE / 6 * (1 << restart.min(5))).min(5 * MINUTE))
            .sum::<i64>();
        let pod_created = pod::find(&input.cluster.pods, &worst.namespace, &worst.pod).and_then(|pod| pod.created);
        problem.episode.onset =
            problem.episode.first.map(|first| first - looped).max(pod_created).min(problem.episode.first);
    }
    // A job that failed once is routine. It matters if something waited for it, or if somebody saved its log by hand.
    let is_saved = worst.logs.iter().any(|log| input.cluster.source(*log).is_excerpt);
    if trouble == Trouble::Failed && worst.is_ready.is_some() && worst.restarts == 0 && !is_saved {
        problem.episode.status = Status::Stopped;
    }
    problem.component = platform::component_of_container(worst);
    problem.gravity = Some(Gravity::of_pod(problem.component));
    Some(problem)
}

fn add_outputs(input: &Input, problem: &mut Problem, container: &Container, attempt: &Attempt, trouble: Trouble) {
    let words = |cite, message: &str, time| Output::status(cite, message, container.node, time);
    if let Some(log) = attempt.log.or(container.logs.last().copied()).filter(|_| trouble != Trouble::CannotStart) {
        let is_killed = trouble != Trouble::NotReady && input.was_killed(container, attempt);
        problem.outputs.push(Output {
            time: attempt.finished,
            is_killed,
            has_exited: trouble != Trouble::NotReady,
            ..Output::log_end(input.store.file(log), container.node)
        });
    }
    if attempt.reason == "OOMKilled" {
        problem.outputs.insert(
            0,
            words(attempt.message.as_ref().map_or(attempt.cite, |(_, cite)| *cite), "OOMKilled", attempt.finished),
        );
    } else if let Some((message, cite)) =
        attempt.message.as_ref().filter(|(message, _)| !message.starts_with("back-off"))
    {
        problem.outputs.push(Output {
            is_killed: attempt.failed() && input.was_killed(container, attempt),
            ..words(*cite, message, attempt.finished)
        });
    }
    if matches!(trouble, Trouble::CannotStart | Trouble::NotReady) || input.probe_kill(container, attempt).is_some() {
        let events =
            input.events_about("Pod", &container.namespace, &container.pod).rev().filter(|event| event.is_warning);
        let created = pod::find(&input.cluster.pods, &container.namespace, &container.pod).and_then(|pod| pod.created);
        let events =
            events.filter(|event| (event.last.is_none() || event.last >= created) && !is_passed(container, event));
        problem.outputs.extend(events.take(6).map(|event| match event.reason.as_str() {
            "Failed" => words(event.cite, &event.message, event.first),
            reason => Output {
                is_probe: reason == "Unhealthy",
                ..words(event.cite, &format!("{reason}: {}", event.message), event.first)
            },
        }));
        let object = input.cluster.objects.get("Pod", &container.namespace, &container.pod);
        if let Some((pod, row)) = object.and_then(|pod| Some((pod, pod.condition_is("PodScheduled", "False")?))) {
            problem.outputs.push(words(
                pod.cite(row.at("message")),
                row.text("message"),
                row.time("lastTransitionTime"),
            ));
        }
    }
}

/// The event is about a stage of starting a pod that the container has got past.
fn is_passed(container: &Container, event: &Event) -> bool {
    match event.reason.as_str() {
        "BackOff" => container.latest().state == State::Running || container.trouble == Some(Trouble::CrashLoop),
        "FailedScheduling" => container.node.is_some(),
        "FailedMount" | "FailedAttachVolume" | "FailedCreatePodSandBox" | "NetworkNotReady" => {
            let Attempt { state, reason, .. } = container.latest();
            *state == State::Running || reason.contains("Image") || reason.ends_with("Error")
        }
        _ => false,
    }
}

/// Loops that only the kubelet's journal tells of.
fn back_offs(input: &Input, caps: &mut Caps) -> Vec<Problem> {
    let mut groups: BTreeMap<(&str, String, &str), Vec<Occurrence>> = BTreeMap::new();
    let mut by_pod: BTreeMap<&str, Vec<&Container>> = BTreeMap::new();
    input.cluster.containers.iter().for_each(|container| by_pod.entry(&container.pod).or_default().push(container));
    let namespaces: BTreeSet<&str> = input.cluster.pods.iter().map(|pod| pod.namespace.as_str()).collect();
    for series in input.cluster.hits.facts(Fact::BackOff).filter(|series| !series.is_overflow) {
        let [namespace, pod, name] = ["namespace", "pod", "container"].map(|key| series.subject.text(key));
        // Hosts that share a name give their static pods the same names too.
        let is_named = |container: &&&Container| {
            (container.name == name || container.name.is_empty())
                && container.node.zip(series.node).is_none_or(|(own, told)| own == told)
        };
        let known = by_pod.get(pod).and_then(|containers| containers.iter().find(is_named));
        if known.is_some_and(|container| container.trouble == Some(Trouble::CrashLoop)) {
            continue;
        }
        let mut occurrence = Occurrence::of(input.cluster, series);
        occurrence.origin = Origin {
            node: series.node,
            namespace: namespace.to_owned(),
            pod: pod.to_owned(),
            program: name.to_owned(),
            object: None,
        };
        if known.is_some() || namespaces.contains(namespace) {
            occurrence.liveness = episode::Liveness::Past;
        }
        let workload = pod::workload(pod, series.node.map_or("", |node| &input.cluster.nodes[node].name));
        groups.entry((namespace, workload, name)).or_default().push(occurrence);
    }
    let problem = |((namespace, workload, name), occurrences): ((&str, String, &str), Vec<Occurrence>)| {
        let rule = input.check("container-back-off")?;
        let container = Container {
            namespace: namespace.to_owned(),
            pod: workload.clone(),
            workload,
            name: name.to_owned(),
            ..Container::default()
        };
        let mut problem = Problem::new(rule, &format!("{namespace}/{}", container.title()), Kind::BackOff, "");
        episode::measure(&mut problem, rule, &occurrences, input.cluster);
        problem.title = text::one_line(&format!(
            "The kubelet backs off restarting {}{}",
            container.title(),
            on_nodes(input.cluster, &problem.episode.nodes)
        ));
        problem.component = platform::component_of_container(&container);
        problem.gravity = Some(Gravity::of_pod(problem.component));
        Some(problem)
    };
    caps.keep(groups, 100, "crash loops that only a journal tells of").filter_map(problem).collect()
}

//! Findings for containers, pods and units that were broken when the bundle was collected.

use super::caps::Caps;
use super::episode::{self, Sighting};
use super::finding::{Broken, Finding, Origin, Standing, Words};
use super::statement::origin_of;
use super::{Case, needs, on_nodes};
use crate::cluster::container::{Attempt, Container, State, Trouble, exit_meaning};
use crate::cluster::event::Event;
use crate::cluster::pod;
use crate::cluster::unit::Unit;
use crate::rules::{Component, fact::Fact};
use crate::text;
use crate::time::MINUTE;
use std::collections::{BTreeMap, BTreeSet};

/// The warning events about each namespace and name, oldest first.
type Warnings<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a Event>>;

pub fn findings(case: &Case, caps: &mut Caps) -> Vec<Finding> {
    let mut groups: BTreeMap<(Trouble, &str, String), Vec<usize>> = BTreeMap::new();
    for (index, container) in case.cluster.containers.iter().enumerate() {
        match container.trouble {
            Some(Trouble::Failed) if container.is_superseded => {}
            Some(Trouble::CannotStart) => groups
                .entry((Trouble::CannotStart, &container.namespace, container.workload.clone()))
                .or_default()
                .push(index),
            Some(trouble) => groups.entry((trouble, &container.namespace, container.title())).or_default().push(index),
            None => {}
        }
    }
    let mut warnings = Warnings::new();
    for event in case.cluster.events.iter().filter(|event| event.is_warning) {
        warnings.entry((event.namespace.as_str(), event.name.as_str())).or_default().push(event);
    }
    // In a flood of failures, those of the lowest components are kept.
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|(_, members)| needs::component_of(&case.cluster.containers[members[0]]));
    let mut findings: Vec<Finding> = caps
        .keep(groups, 300, "failing workloads")
        .filter_map(|((trouble, _, name), members)| of_containers(case, &warnings, trouble, &name, members))
        .collect();
    findings.extend(back_offs(case, caps));
    let mut units: BTreeMap<(&str, bool), Vec<&Unit>> = BTreeMap::new();
    case.cluster.units.iter().for_each(|unit| units.entry((&unit.name, unit.is_failing)).or_default().push(unit));
    findings
        .extend(caps.keep(units.into_values(), 100, "units that failed").filter_map(|units| of_units(case, &units)));
    findings
}

fn of_containers(
    case: &Case,
    warnings: &Warnings,
    trouble: Trouble,
    name: &str,
    members: Vec<usize>,
) -> Option<Finding> {
    let containers: Vec<&Container> = members.iter().map(|&index| &case.cluster.containers[index]).collect();
    let worst = *containers.iter().rev().max_by_key(|container| container.restarts)?;
    let rule =
        case.check(["container-crash-loop", "pod-stuck", "container-not-ready", "container-failed"][trouble as usize])?;
    let mut finding = Finding::new(rule, &format!("{}/{name}", worst.namespace), "");
    for (container, rank) in containers.iter().take(250).zip(0..) {
        let pod = pod::find(&case.cluster.pods, &container.namespace, &container.pod);
        let ended = container.last_ended().filter(|_| trouble != Trouble::NotReady);
        let time = ended
            .and_then(|attempt| attempt.finished)
            .or(container.latest().started)
            .or(pod.and_then(|pod| pod.created));
        finding.saw(time, container.latest().cite, container.node);
        finding.origins.push(origin_of(container));
        let speaking =
            if trouble == Trouble::CrashLoop { ended.unwrap_or(container.latest()) } else { container.latest() };
        if rank < 10 {
            add_words(case, warnings, &mut finding, container, speaking, trouble);
        }
    }
    let ended = worst.last_ended().and_then(|attempt| Some((attempt.exit_code?, attempt)));
    let exit = ended.map(|(code, attempt)| format!("exit {code} ({})", exit_meaning(code, &attempt.reason)));
    let place = on_nodes(case.cluster, &finding.nodes);
    finding.title = text::one_line(&match trouble {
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
        finding.because(format!("Its last attempt ended with {exit}."), Some(attempt.cite));
        finding.show(attempt.cite);
    }
    if trouble == Trouble::CrashLoop {
        finding.count = containers.iter().map(|container| u64::from(container.restarts.max(1))).sum();
        // The loop began well before its last attempt: the back-off doubles from ten seconds up to five minutes.
        let looped = (0..worst.restarts.min(10_000))
            .map(|restart| (MINUTE / 6 * (1 << restart.min(5))).min(5 * MINUTE))
            .sum::<i64>();
        let pod_created = pod::find(&case.cluster.pods, &worst.namespace, &worst.pod).and_then(|pod| pod.created);
        finding.onset = finding.first.map(|first| first - looped).max(pod_created).min(finding.first);
    }
    // A job that failed once is routine. It matters if something else turns out to have waited for it.
    if trouble == Trouble::Failed && worst.is_ready.is_some() && worst.restarts == 0 {
        finding.standing = Standing::Stopped;
    }
    finding.component = needs::component_of(worst);
    finding.broken = Some(Broken::Containers(members));
    Some(finding)
}

fn add_words(
    case: &Case,
    warnings: &Warnings,
    finding: &mut Finding,
    container: &Container,
    attempt: &Attempt,
    trouble: Trouble,
) {
    let words = |cite, message: &str, time| Words::status(cite, message, container.node, time);
    if let Some(log) = attempt.log.or(container.logs.last().copied()).filter(|_| trouble != Trouble::CannotStart) {
        finding.words.push(Words { time: attempt.finished, ..Words::log_end(case.store.file(log), container.node) });
    }
    if attempt.reason == "OOMKilled" {
        finding.words.insert(
            0,
            words(attempt.message.as_ref().map_or(attempt.cite, |(_, cite)| *cite), "OOMKilled", attempt.finished),
        );
    } else if let Some((message, cite)) =
        attempt.message.as_ref().filter(|(message, _)| !message.starts_with("back-off"))
    {
        finding.words.push(words(*cite, message, attempt.finished));
    }
    if matches!(trouble, Trouble::CannotStart | Trouble::NotReady) {
        let events = warnings.get(&(container.namespace.as_str(), container.pod.as_str())).into_iter().flatten().rev();
        let created = pod::find(&case.cluster.pods, &container.namespace, &container.pod).and_then(|pod| pod.created);
        let events =
            events.filter(|event| (event.last.is_none() || event.last >= created) && !is_passed(container, event));
        finding.words.extend(events.take(6).map(|event| match event.reason.as_str() {
            "Failed" => words(event.cite, &event.message, event.first),
            reason => words(event.cite, &format!("{reason}: {}", event.message), event.first),
        }));
        let object = case.cluster.objects.get("Pod", &container.namespace, &container.pod);
        if let Some((file, row)) =
            object.and_then(|(file, pod)| Some((file, pod.condition_is("PodScheduled", "False")?)))
        {
            finding.words.push(words(
                case.store.file(file).cite(row.line_of("message")),
                row.text("message"),
                row.time("lastTransitionTime"),
            ));
        }
    }
}

/// The event is about a stage of starting a pod that the container has got past.
fn is_passed(container: &Container, event: &Event) -> bool {
    match event.reason.as_str() {
        "FailedScheduling" => container.node.is_some(),
        "FailedMount" | "FailedAttachVolume" | "FailedCreatePodSandBox" | "NetworkNotReady" => {
            let Attempt { state, reason, .. } = container.latest();
            *state == State::Running || reason.contains("Image") || reason.ends_with("Error")
        }
        _ => false,
    }
}

/// Loops that only the kubelet's journal tells of.
fn back_offs(case: &Case, caps: &mut Caps) -> Vec<Finding> {
    let mut groups: BTreeMap<(&str, String, &str), Vec<Sighting>> = BTreeMap::new();
    let mut by_pod: BTreeMap<&str, Vec<&Container>> = BTreeMap::new();
    case.cluster.containers.iter().for_each(|container| by_pod.entry(&container.pod).or_default().push(container));
    let namespaces: BTreeSet<&str> = case.cluster.pods.iter().map(|pod| pod.namespace.as_str()).collect();
    for series in case.cluster.hits.facts(Fact::BackOff).filter(|series| !series.is_overflow) {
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
        let mut sighting = Sighting::of(case.cluster, series);
        sighting.origin = Origin {
            node: series.node,
            namespace: namespace.to_owned(),
            pod: pod.to_owned(),
            program: name.to_owned(),
        };
        if known.is_some() || namespaces.contains(namespace) {
            sighting.liveness = episode::Liveness::Past;
        }
        let workload = pod::workload(pod, series.node.map_or("", |node| &case.cluster.nodes[node].name));
        groups.entry((namespace, workload, name)).or_default().push(sighting);
    }
    let finding = |((namespace, workload, name), sightings): ((&str, String, &str), Vec<Sighting>)| {
        let rule = case.check("container-back-off")?;
        let container = Container {
            namespace: namespace.to_owned(),
            pod: workload.clone(),
            workload,
            name: name.to_owned(),
            ..Container::default()
        };
        let mut finding = Finding::new(rule, &format!("{namespace}/{}", container.title()), "");
        episode::measure(&mut finding, rule, &sightings, case.cluster);
        finding.title = text::one_line(&format!(
            "The kubelet backs off restarting {}{}",
            container.title(),
            on_nodes(case.cluster, &finding.nodes)
        ));
        finding.component = needs::component_of(&container);
        finding.broken = Some(Broken::Containers(Vec::new()));
        Some(finding)
    };
    caps.keep(groups, 100, "crash loops that only a journal tells of").filter_map(finding).collect()
}

fn of_units(case: &Case, units: &[&Unit]) -> Option<Finding> {
    let unit = units[0];
    let mut finding = Finding::new(case.check("unit-failed")?, &format!("{} {}", unit.name, unit.is_failing), "");
    // In order of time, each failure is appended.
    let mut failures: Vec<_> =
        units.iter().flat_map(|unit| unit.failures.iter().map(|(time, cite)| (*time, *cite, unit.node))).collect();
    failures.sort_unstable();
    failures.into_iter().for_each(|(time, cite, node)| finding.saw(Some(time), cite, node));
    finding.evidence.clear();
    for unit in units.iter().take(250) {
        unit.failures.iter().rev().take(1).for_each(|(_, cite)| finding.show(*cite));
        finding.origins.push(Origin { node: unit.node, program: unit.program(), ..Origin::default() });
        match unit.listed {
            Some(cite) if unit.failures.is_empty() => finding.saw(None, cite, unit.node),
            listed => listed.into_iter().for_each(|cite| finding.show(cite)),
        }
        let own_log = || {
            case.store.files.iter().find(|file| {
                let source = case.cluster.source(file.id);
                source.node == unit.node
                    && source.program == unit.name
                    && file.content == crate::scan::Content::Log
                    && file.lines > 1
            })
        };
        // The reason can stand in the line that reports the failure, or reach the journal just after it.
        let failure = unit.failures.last().map(|(time, cite)| {
            let words = Words::before(*cite, unit.node, Some(*time));
            Words { lines: words.lines.start..cite.line.saturating_add(2), ..words }
        });
        let words = failure.or_else(|| own_log().map(|file| Words::log_end(file, unit.node)));
        finding.words.extend(words.map(|words| Words { program: Some(unit.program()), ..words }));
    }
    let name = if unit.name.contains('.') { unit.name.clone() } else { format!("{}.service", unit.name) };
    let status = if unit.exit_status.is_empty() { String::new() } else { format!(" with status {}", unit.exit_status) };
    finding.title = text::one_line(&format!("{name} failed{}{status}", on_nodes(case.cluster, &finding.nodes)));
    let component = needs::component_named(&name).filter(|_| !name.contains("wait-online"));
    // Hosts run many units that the cluster can do without.
    let is_excerpted = unit.failures.last().is_some_and(|(_, cite)| case.cluster.source(cite.file).is_excerpt);
    finding.standing = if component.is_some() || is_excerpted { Standing::Active } else { Standing::Brief };
    finding.component = component.unwrap_or(Component::Host);
    finding.restates = finding.component == Component::Bootstrap;
    finding.broken = Some(Broken::Unit);
    let is_node_working = |node: &crate::cluster::node::NodeId| {
        let object = case.cluster.objects.get("Node", "", &case.cluster.nodes[*node].name);
        let is_hurt = |container: &Container| {
            container.node == Some(*node)
                && container.trouble.is_some()
                && Some(needs::component_of(container)) == component
        };
        object.is_some_and(|(_, node)| node.condition_is("Ready", "True").is_some())
            && !case.cluster.containers.iter().any(is_hurt)
    };
    let is_old = finding.last.zip(case.cluster.collected()).is_some_and(|(last, now)| now - last > 10 * MINUTE);
    if !unit.is_failing {
        finding.clear("The unit ran again afterwards.", None);
    } else if is_old && unit.listed.is_none() && finding.nodes.iter().all(is_node_working) {
        finding.standing = Standing::Stopped;
    }
    Some(finding)
}

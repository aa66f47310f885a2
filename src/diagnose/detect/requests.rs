//! Applications that run, and keep failing their requests.

use crate::cluster::container::{Container, State};
use crate::diagnose::Input;
use crate::diagnose::caps::Caps;
use crate::diagnose::episode::Status;
use crate::diagnose::logs::{self, Line};
use crate::diagnose::problem::{Class, Gravity, Kind, Origin, Problem};
use crate::layout;
use crate::log::{dial, shape};
use crate::rules::Component;
use crate::topology::{Topology, platform, pod_spec};
use std::rc::Rc;

const MOST_LOGS: usize = 200;

/// `known` are the problems that rules and failed connections gave.
pub fn problems(input: &Input, known: &[Problem], caps: &mut Caps) -> Vec<Problem> {
    let is_application = |container: &&Container| {
        let is_running =
            container.latest().state == State::Running && container.trouble.is_none() && !container.logs.is_empty();
        is_running
            && !container.pod.is_empty()
            && !container.namespace.starts_with("openshift-")
            && platform::component_of_container(container) == Component::Workload
    };
    let running =
        caps.keep(input.cluster.containers.iter().filter(is_application), MOST_LOGS, "logs of running applications");
    running.flat_map(|container| of_container(input, known, container)).collect()
}

fn of_container(input: &Input, known: &[Problem], container: &Container) -> Vec<Problem> {
    let Some(log) = container.latest().log.map(|log| input.store.file(log)) else { return Vec::new() };
    let is_known = |cite| known.iter().any(|problem| problem.class != Class::Report && problem.episode.has_line(cite));
    let errors = logs::repeated_errors(input, log)
        .into_iter()
        .filter(|lines| !lines.iter().any(|line| is_known(line.cite) || dial::parse(line.text.as_bytes()).is_some()));
    let mut problems: Vec<Problem> = errors.take(20).filter_map(|lines| of_lines(input, container, &lines)).collect();
    // One failure is logged in many ways, and the one that names an address says most.
    problems.sort_by_key(|problem| problem.blames.is_empty());
    problems.dedup_by(|later, kept| later.blames.is_subset(&kept.blames));
    problems.truncate(3);
    problems
}

fn of_lines(input: &Input, container: &Container, lines: &[Line]) -> Option<Problem> {
    let (origin, said) = (Origin::of_container(container), logs::core(&lines.last()?.text));
    let (who, rule) = (input.name_of(&origin), input.check("requests-failing")?);
    let mut problem = Problem::new(
        rule,
        &format!("{}/{who} {}", container.namespace, shape::of(said.as_bytes())),
        Kind::Requests,
        &format!("{who} keeps failing: {said}"),
    );
    lines.iter().rev().for_each(|line| problem.saw(line.time, line.cite, container.node));
    problem.evidence.truncate(2);
    problem.episode.lines = Rc::new(lines.iter().map(|line| line.cite).collect());
    problem.blames = addresses(input, container, said).into_iter().map(|address| (address, container.node)).collect();
    problem.origins.push(origin);
    problem.class = if problem.blames.is_empty() { Class::Error } else { Class::Symptom };
    // Any cluster has applications that log errors. Whoever saved this one by hand was bothered by something.
    let is_saved = input.cluster.kind == layout::Kind::Files;
    problem.gravity = is_saved.then_some(Gravity::Minor);
    problem.episode.status = if is_saved || lines.len() >= 20 { Status::Ongoing } else { Status::Transient };
    Some(problem)
}

/// The words of a message that are another Service, or a host that the container's environment names.
fn addresses(input: &Input, container: &Container, said: &str) -> Vec<String> {
    let pod = input.cluster.objects.get("Pod", &container.namespace, &container.pod);
    let values = pod.map(|pod| pod_spec(pod.whole(input.store)).all("containers[*].env[*].value")).unwrap_or_default();
    let is_mark = |c: char| !c.is_ascii_alphanumeric() && !"-.:".contains(c);
    let is_set = |host: &str| {
        values.iter().any(|value| value.scalar().split(|c| is_mark(c) || c == ':').any(|word| word == host))
    };
    let is_unresolved = ["UnknownHost", "ENOTFOUND", "EAI_AGAIN", "resolve", "Name or service not known"]
        .iter()
        .any(|phrase| said.contains(phrase));
    let is_address = |word: &&str| match input.topology.service_at(word, &container.namespace) {
        // An application names itself in its own errors, and a Service may be called by an everyday word.
        Some(service) => {
            (word.contains(['-', '.', ':']) || is_set(word))
                && !input.topology.selected_by(service).iter().any(|own| own.name() == container.pod)
        }
        None => {
            Topology::service_name(word, "").is_some()
                && is_set(dial::split(word).0)
                && (dial::split(word).1.is_some() || is_unresolved)
        }
    };
    let mut found: Vec<&str> = said
        .split(is_mark)
        .map(|word| word.trim_matches(['.', ':', '-']))
        .filter(|word| word.len() >= 3)
        .take(200)
        .filter(is_address)
        .collect();
    // With a port, an address says more.
    found.sort_by_key(|word| (dial::split(word).0, dial::split(word).1.is_none()));
    found.dedup_by_key(|word| dial::split(word).0);
    found.into_iter().take(3).map(str::to_owned).collect()
}

//! A probe against what its container serves, and when.

use super::{Found, Spec, container_spec, mismatch, warnings};
use crate::cluster::container::{Container, Trouble};
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::diagnose::logs::{self, Output};
use crate::log::{Level, dial};
use crate::rules::Component;
use crate::store::Cite;
use crate::text;
use crate::topology::{platform, pod_spec};

pub fn failing(input: &Input, pod: &Entry, container: &Container, name: &str) -> Option<Found> {
    let is_unready = container.trouble == Some(Trouble::NotReady);
    let kill = container.last_ended().and_then(|attempt| input.probe_kill(container, attempt)).filter(|_| !is_unready);
    let which = match kill {
        Some(kill) if kill.message.contains("startup") => "Startup",
        Some(_) => "Liveness",
        None if is_unready => "Readiness",
        None => return None,
    };
    let spec = container_spec(input, pod, &container.name)?;
    let probe = as_written(input, pod, spec, &format!("{}Probe", which.to_lowercase()));
    let failures: Vec<_> =
        warnings(input, pod).filter(|event| event.message.starts_with(&format!("{which} probe "))).collect();
    let failure = failures.iter().max_by_key(|event| event.count);
    let said = failure.map_or("", |event| event.message.as_str());
    let (reason, cite) = wrong_protocol(spec, probe, said)
        .or_else(|| cannot_listen(input, container, probe, said))
        .or_else(|| wrong_port(input, container, spec, probe, said))
        .or_else(|| wrong_path(probe, said))
        .or_else(|| too_early(input, container, spec, probe, said).filter(|_| kill.is_some()))?;
    let title = format!(
        "{name} {}: its {} probe {reason}",
        if is_unready { "is never ready" } else { "keeps being killed" },
        which.to_lowercase()
    );
    let lines: Vec<Cite> =
        failure.into_iter().copied().chain(kill).map(|event| event.cite).chain([probe.cite(), cite]).collect();
    let mut problem = mismatch(input, "probe-does-not-fit", &format!("{name} {which}"), pod, &title, &lines)?;
    problem.episode.nodes.extend(container.node);
    Some(Found { problem, via: Vec::new() })
}

/// A service mesh points a pod's probes at its own agent, so the workload's template has the real one.
fn as_written<'a>(input: &Input<'a>, pod: &'a Entry, container: Spec<'a>, probe: &str) -> Spec<'a> {
    let (workload, own) = (input.topology.workload(pod), container.at(probe));
    let template = Spec { entry: workload, value: pod_spec(workload.whole(input.store)).get("containers") };
    let written = template
        .items()
        .find(|other| other.value.text("name") == container.value.text("name"))
        .map(|other| other.at(probe));
    written
        .filter(|written| written.value.exists() && own.value.text("httpGet.path").starts_with("/app-health/"))
        .unwrap_or(own)
}

fn port_of<'a>(probe: Spec<'a>) -> &'a str {
    probe.value.first(&["httpGet.port", "tcpSocket.port", "grpc.port"])
}

fn wrong_protocol(container: Spec, probe: Spec, said: &str) -> Option<(String, Cite)> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    let (port, is_http) = (port_of(probe), probe.value.get("httpGet").exists());
    let other = ["livenessProbe", "readinessProbe", "startupProbe"]
        .map(|own| container.at(own).at("grpc"))
        .into_iter()
        .find(|own| own.value.text("port") == port);
    let reason = match () {
        () if says(&["HTTP response to HTTPS client", "does not look like a TLS handshake"]) => {
            format!("speaks HTTPS to port {port}, which answers in plain HTTP")
        }
        () if is_http && other.is_some() && !says(&["refused"]) && !said.is_empty() => {
            format!("speaks HTTP to port {port}, which serves gRPC")
        }
        () if is_http && says(&["malformed HTTP"]) => {
            format!("speaks HTTP to port {port}, which answers in another protocol")
        }
        () if probe.value.get("grpc").exists()
            && says(&["server preface", "frame too large", "does not implement the grpc health"]) =>
        {
            format!("speaks gRPC to port {port}, which does not serve that protocol")
        }
        () => return None,
    };
    Some((reason, other.unwrap_or(probe).cite()))
}

/// The ports that a container declares, and those that its log says it listens on.
pub fn served_ports(input: &Input, container: Option<&Container>, spec: Spec) -> Vec<(String, Cite)> {
    let mut ports: Vec<(String, Cite)> =
        spec.at("ports").items().map(|port| (port.value.text("containerPort").to_owned(), port.cite())).collect();
    for file in container.iter().flat_map(|container| &container.logs).take(2).map(|log| input.store.file(*log)) {
        input.store.each_record(file, 1..200, |number, _, record| {
            let text = crate::log::gist::gist(record.message).to_lowercase();
            let rest = ["listening", "listen on", "serving on", "started on port", "server at"]
                .iter()
                .find_map(|words| Some(text.split_once(words)?.1));
            let word = rest
                .into_iter()
                .flat_map(|rest| rest.split([' ', ',', '"']))
                .filter_map(|word| word.trim_end_matches(['.', '/']).rsplit([':', '=']).next());
            ports.extend(
                word.filter(|word| word.parse::<u16>().is_ok_and(|port| port >= 80))
                    .take(1)
                    .map(|port| (port.to_owned(), file.cite(number))),
            );
        });
    }
    ports.sort();
    ports.dedup_by(|later, earlier| later.0 == earlier.0);
    ports
}

/// The container says itself why nothing answers on the probe's port.
fn cannot_listen(input: &Input, container: &Container, probe: Spec, said: &str) -> Option<(String, Cite)> {
    let dialled = dial::parse(said.as_bytes()).and_then(|dial| dial::split(&text::decode(dial.address)).1);
    let port = dialled.map_or(port_of(probe).to_owned(), |port| port.to_string());
    let logs = container.logs.iter().rev().take(2).map(|log| Output::log_end(input.store.file(*log), None));
    let line = logs.flat_map(|log| logs::read(input, &log, 100)).find(|line| {
        ["cannot bind", "failed to bind", "could not bind", "ddress already in use"]
            .iter()
            .any(|own| line.text.contains(own))
            && line.text.split(|c: char| !c.is_ascii_digit()).any(|number| !port.is_empty() && number == port)
    })?;
    Some((format!("asks port {port}, which it cannot bind"), line.cite))
}

fn is_unanswered(said: &str) -> bool {
    ["refused", "failed to connect", "i/o timeout"].iter().any(|phrase| said.contains(phrase))
}

fn wrong_port(input: &Input, container: &Container, spec: Spec, probe: Spec, said: &str) -> Option<(String, Cite)> {
    let (port, served) =
        (Some(port_of(probe)).filter(|port| !port.is_empty())?, served_ports(input, Some(container), spec));
    let is_named = spec.value.list("ports").any(|own| own.text("name") == port)
        || (spec.entry.is_printed() && port.parse::<u16>().is_err());
    // A mesh's agent turns a refusal into status 500.
    let fits_failure = is_unanswered(said)
        || said.contains("statuscode: 500") && probe.entry.id != spec.entry.id
        || said.contains("strconv.Atoi");
    let numbers: Vec<&str> = served.iter().map(|(own, _)| own.as_str()).collect();
    let &(_, cite) = served.first().filter(|_| fits_failure && !is_named && !numbers.contains(&port))?;
    Some((format!("asks port {port}, but the container serves on {}", text::list(&numbers)), cite))
}

fn wrong_path(probe: Spec, said: &str) -> Option<(String, Cite)> {
    let status =
        ["404", "401", "403", "405"].into_iter().find(|status| said.ends_with(&format!("statuscode: {status}")))?;
    Some((
        format!("asks for the path {}, and gets HTTP status {status}", probe.value.text("httpGet.path")),
        probe.at("httpGet").cite(),
    ))
}

/// Most programs start within this many seconds, so a probe that allows more is not the one at fault.
const USUAL_START: i64 = 45;

fn too_early(input: &Input, container: &Container, spec: Spec, probe: Spec, said: &str) -> Option<(String, Cite)> {
    // The platform's own probes fit its programs on thousands of clusters.
    if !probe.value.exists() || platform::component_of_container(container) != Component::Workload {
        return None;
    }
    let number = |key, default| probe.value.number::<i32>(key).map_or(default, i64::from);
    let (delay, period, failures) =
        (number("initialDelaySeconds", 0), number("periodSeconds", 10), number("failureThreshold", 3));
    let allowed = delay + period * (failures - 1) + number("timeoutSeconds", 1);
    // A program that logs an error before it is killed may be waiting for something else.
    let log =
        container.last_ended()?.log.map(|log| logs::read(input, &Output::log_end(input.store.file(log), None), 10));
    let has_error =
        log.iter().flatten().any(|line| line.level >= Level::Error && logs::detail(&line.text) >= logs::Detail::Wait);
    let is_covered = probe.value.key() == "livenessProbe" && spec.value.get("startupProbe").exists();
    let is_slow = is_unanswered(said)
        || said.contains("did not complete")
        || said.contains("deadline exceeded")
        || said.contains("statuscode: 500") && probe.entry.id != spec.entry.id;
    let reason = format!(
        "gives up {allowed} s after the start, before it serves (delay {delay} s, period {period} s, {})",
        text::count(failures, "failure")
    );
    (is_slow && allowed <= USUAL_START && container.restarts >= 2 && !has_error && !is_covered)
        .then(|| (reason, probe.at("initialDelaySeconds").cite()))
}

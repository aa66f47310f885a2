//! The hops from a Service to a listening container: its selector, its target port and its protocol.

use super::probes::served_ports;
use super::{Spec, likeness, mismatch, pod_spec_of, spec_of};
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::diagnose::problem::Problem;
use crate::object::Value;
use crate::object::selector::Selector;
use crate::text;

const WORKLOADS: [&str; 4] = ["Deployment", "StatefulSet", "DaemonSet", "DeploymentConfig"];

/// The workload whose pods the Service would select, if there were any.
pub fn meant_workload<'a>(input: &Input<'a>, service: &Entry) -> Option<&'a Entry> {
    let selector = Selector::of(service.root().at("spec.selector"));
    let mut workloads = WORKLOADS.iter().flat_map(|kind| input.cluster.objects.within(kind, service.namespace()));
    workloads.find(|workload| {
        !selector.0.is_empty() && selector.matches(workload.whole(input.store).at("spec.template.metadata.labels"))
    })
}

/// For a Service that selects no pod. `is_called` says that somebody is known to miss it.
pub fn wrong_selector(input: &Input, service: &Entry, is_called: bool) -> Option<Problem> {
    let (written, name) = (service.root().at("spec.selector"), service.name());
    let selector = Some(Selector::of(written)).filter(|selector| !selector.0.is_empty())?;
    if let Some(workload) = meant_workload(input, service) {
        let title =
            format!("Service {name} has no endpoints: {} {} is scaled to 0 replicas", workload.kind(), workload.name());
        let is_idle = is_called && workload.text("spec.replicas") == "0";
        return mismatch(
            input,
            "service-does-not-fit",
            name,
            service,
            &title,
            &[workload.cite_at("spec.replicas"), service.cite(written)],
        )
        .filter(|_| is_idle);
    }
    let pods = input.cluster.objects.within("Pod", service.namespace());
    // A table's row may have labels that it does not show.
    if pods.iter().any(|pod| pod.is_row() && !pod.labels().exists()) {
        return None;
    }
    let closeness = |pod: &Entry| {
        let by_label = |(key, value): (&str, &str)| {
            pod.labels()
                .pairs()
                .map(|(own, has)| likeness(&format!("{key}={value}"), &format!("{own}={has}")))
                .fold(0.0, f32::max)
        };
        let is_namesake = input.topology.workload(pod).name() == name;
        written.pairs().map(by_label).fold(1.0, f32::min) + f32::from(is_namesake)
    };
    // A pod that another Service selects has its own, however alike the names are.
    let is_served = |pod: &Entry| {
        input
            .cluster
            .objects
            .within("Service", service.namespace())
            .iter()
            .any(|other| other.name() == input.topology.workload(pod).name() && other.id != service.id)
    };
    let labelled = pods.iter().take(2000).filter(|pod| pod.labels().exists() && pod.text("status.phase") == "Running");
    let (score, pod) = labelled.map(|pod| (closeness(pod), pod)).max_by(|left, right| left.0.total_cmp(&right.0))?;
    let is_meant = score >= 1.0 || (score >= 0.85 && !is_served(pod));
    let unmet = selector.0.iter().find(|requirement| !requirement.is_met(pod.labels()))?;
    let (near, line) = match pod.labels().get(&unmet.key) {
        _ if !is_meant => (String::new(), None),
        label if label.exists() => (
            format!("; {} has {}={}", input.topology.workload(pod).name(), unmet.key, label.scalar()),
            Some(pod.cite(label)),
        ),
        _ => (
            format!("; {} has no label {}", input.topology.workload(pod).name(), unmet.key),
            Some(pod.cite(pod.labels())),
        ),
    };
    let lines: Vec<_> = [service.cite(written.get(&unmet.key))].into_iter().chain(line).collect();
    let is_sure = is_meant || is_called && input.cluster.objects.list("Pod", service.namespace()).is_some();
    mismatch(
        input,
        "service-does-not-fit",
        name,
        service,
        &format!("Service {name} selects {selector}, which no pod has{near}"),
        &lines,
    )
    .filter(|_| is_sure)
}

/// `port` is one of the Service's, and `pod` one that it selects. `is_refused` says that a client over TCP found nobody there.
pub fn wrong_port(input: &Input, service: &Entry, port: Value, pod: &Entry, is_refused: bool) -> Option<Problem> {
    let (name, number, workload) = (service.name(), port.text("port"), input.topology.workload(pod).name());
    let target = port.field("targetPort").unwrap_or(port.get("port"));
    let containers: Vec<Spec> = pod_spec_of(input, pod, "containers").items().collect();
    let declared = || containers.iter().flat_map(|container| container.at("ports").items());
    let protocol = |port: Value| port.field("protocol").map_or("TCP".to_owned(), |own| own.scalar().to_owned());
    let found = |title: String, lines: &[_]| {
        mismatch(input, "service-does-not-fit", &format!("{name} {number}"), service, &title, lines)
    };
    let same_number = || declared().filter(|own| own.value.text("containerPort") == target.scalar());
    if let Some(own) = same_number().next().filter(|_| same_number().all(|own| protocol(own.value) != protocol(port))) {
        let title = format!(
            "Service {name} has protocol {} for port {number}, but {workload} serves {} there",
            protocol(port),
            protocol(own.value)
        );
        return found(title, &[service.cite(port), own.cite()]).filter(|_| is_refused || protocol(port) != "TCP");
    }
    let container = |spec: &Spec| {
        input
            .topology
            .containers_of(pod.name())
            .iter()
            .map(|&at| &input.cluster.containers[at])
            .find(|own| own.name == spec.value.text("name"))
    };
    let served: Vec<_> = containers
        .iter()
        .filter(|own| own.value.text("name") != "istio-proxy")
        .flat_map(|spec| served_ports(input, container(spec), *spec))
        .collect();
    let numbers: Vec<&str> = served.iter().map(|(own, _)| own.as_str()).collect();
    let &(_, line) = served.first()?;
    if target.scalar().parse::<u16>().is_ok() {
        // A container need not declare its ports, so by itself only one that has a single port, and no Service for it, is sure.
        let reaches_one =
            service.root().list("spec.ports").any(|own| numbers.contains(&own.first(&["targetPort", "port"])));
        let title = format!(
            "Service {name} sends port {number} to target port {}, but {workload} serves on {}",
            target.scalar(),
            text::list(&numbers)
        );
        return found(title, &[service.cite(target), line])
            .filter(|_| !numbers.contains(&target.scalar()) && (is_refused || !reaches_one));
    }
    // `describe` leaves the names of ports out, but shows an endpoint without a port.
    let manifest = input
        .cluster
        .objects
        .manifest("Deployment", pod.namespace(), workload)
        .map(|own| spec_of(input, own, "template.spec.containers").value);
    let has_name = declared()
        .map(|own| own.value)
        .chain(manifest.iter().flat_map(|own| own.all("[*].ports[*]")))
        .any(|own| own.text("name") == target.scalar());
    let is_portless = service.root().list("status.endpoints").any(|own| !own.scalar().contains(':'));
    let title = format!(
        "Service {name} sends port {number} to the port named {}, which {workload} does not have; it serves on {}",
        target.scalar(),
        text::list(&numbers)
    );
    found(title, &[service.cite(target), line])
        .filter(|_| !has_name && (!pod.is_printed() || is_portless || manifest.is_some() && is_refused))
}

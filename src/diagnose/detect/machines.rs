//! Machines that got no node, and the certificate requests that a node needs to join.

use crate::diagnose::Input;
use crate::diagnose::episode::Status;
use crate::diagnose::logs::Output;
use crate::diagnose::problem::{Class, Gravity, Kind, Origin, Problem};
use crate::text;

pub fn problems(input: &Input) -> Vec<Problem> {
    let stuck = ["Failed", "Provisioning", "Provisioned"].iter().filter_map(|phase| machines(input, phase));
    stuck.chain(pending_requests(input)).collect()
}

fn machines(input: &Input, phase: &str) -> Option<Problem> {
    let mut problem = Problem::new(input.check("machine-stuck")?, phase, Kind::Object, "");
    let mut names = Vec::new();
    for object in
        input.cluster.objects.of_kind("Machine").iter().filter(|machine| machine.text("status.phase") == phase)
    {
        let (row, created) = (object.root(), object.created());
        if phase != "Failed" && input.is_younger(created, 20) {
            continue;
        }
        let time = row.time("status.lastUpdated").filter(|_| phase == "Failed").or(created);
        problem.saw(time, object.cite_at("status.phase"), None);
        let failed = row
            .list("status.providerStatus.conditions")
            .find(|row| row.text("status") == "False")
            .and_then(|row| row.field("message"));
        if let Some(field) = row.field("status.errorMessage").or(failed) {
            problem.outputs.push(Output::status(object.cite(field), field.scalar(), None, time));
        }
        super::add_warnings(input, &mut problem, object);
        problem.origins.push(Origin::of_object(input.cluster, object));
        names.push(object.name());
    }
    let which = if names.len() == 1 { format!("Machine {}", names[0]) } else { text::count(names.len(), "Machine") };
    problem.title = text::one_line(&match phase {
        "Failed" => format!("{which} failed"),
        "Provisioning" => format!("{which} got no instance"),
        _ => format!("{which} got an instance that never joined"),
    });
    // Where hosts are installed by other means, their Machines are never linked to their nodes.
    let all = |kind| input.cluster.objects.of_kind(kind).iter();
    let is_unlinked = all("Machine").all(|machine| machine.text("status.nodeRef.name").is_empty());
    if phase != "Failed" && is_unlinked && all("Node").count() >= all("Machine").count() {
        problem.episode.status = Status::Transient;
        problem.because("No Machine is linked to a node, and there are as many nodes as Machines.", None);
    }
    problem.gravity = Some(Gravity::Workload);
    (problem.episode.count > 0).then_some(problem)
}

fn pending_requests(input: &Input) -> Option<Problem> {
    let mut problem = Problem::new(input.check("csr-pending")?, "", Kind::Object, "");
    let mut signers = Vec::new();
    for object in input
        .cluster
        .objects
        .of_kind("CertificateSigningRequest")
        .iter()
        .filter(|request| request.root().conditions().next().is_none())
    {
        let node = input.cluster.nodes.find(object.text("spec.username").trim_start_matches("system:node:"));
        problem.saw(object.created(), object.cite_at("spec.username"), node);
        signers.push(object.text("spec.signerName"));
    }
    problem.title = format!("{} waiting for approval", text::count(problem.episode.count, "certificate request"));
    if signers.iter().any(|signer| signer.ends_with("client-kubelet")) {
        problem.because("A node cannot join until its client request is approved.", None);
        (problem.gravity, problem.class) = (Some(Gravity::Operator), Class::Fault);
    }
    if input.is_younger(problem.episode.first, 10) {
        problem.episode.status = Status::Transient;
    }
    // A kubelet that still waits asks again every 15 minutes, and its earlier requests stay pending for a day.
    let approved_later = input.cluster.objects.of_kind("CertificateSigningRequest").iter().find(|request| {
        request.root().condition("Approved").is_some()
            && signers.contains(&request.text("spec.signerName"))
            && request.created() > problem.episode.last
    });
    if let Some(request) = approved_later.filter(|_| !input.is_younger(problem.episode.last, 20)) {
        let cite = request.start();
        problem.resolve("A later request was approved, and no node has asked since.", Some(cite));
    }
    (problem.episode.count > 0).then_some(problem)
}

//! Builds a bundle's [`Profile`], which is all that a comparison reads.

use super::patterns::{self, Counted};
use crate::baseline::names::names;
use crate::baseline::{FindingSummary, Milestone, Profile, Setting, Tally};
use crate::bundle::Bundle;
use crate::diagnose::story::Progress;
use crate::diagnose::{Finding, Role};
use crate::log::Level;
use crate::store::FileId;
use crate::text::one_line;
use std::collections::BTreeSet;

/// Counts one more step of the patterns. Call it again until the profile's progress is 1.
pub fn profile(bundle: &Bundle) -> Profile {
    let Counted { progress, tallies: patterns, dropped } = patterns::count(bundle);
    let cluster = &bundle.cluster;
    Profile {
        progress,
        id: bundle.id(),
        kind: cluster.kind,
        state: bundle.diagnosis.verdict.state,
        is_cut_off: bundle.diagnosis.gaps.iter().any(|gap| gap.is_cut_off),
        span: cluster.span,
        names: names(cluster),
        findings: if progress < 1.0 { Vec::new() } else { findings(bundle) },
        patterns,
        dropped,
        restarts: restarts(bundle),
        versions: versions(bundle),
        images: images(bundle),
        milestones: milestones(bundle),
    }
}

/// What is left out of the ranking is not traced to its cause. The run has that cause all the same, so it is added.
fn findings(bundle: &Bundle) -> Vec<FindingSummary> {
    let summaries = |all: &[Finding]| all.iter().flat_map(|finding| unfolded(bundle, finding)).collect::<Vec<_>>();
    let mut shown = summaries(&bundle.diagnosis.findings);
    if bundle.diagnosis.findings.iter().any(|finding| finding.is_set_aside) {
        let mut untraced = summaries(&bundle.findings_without_exclusions());
        // In a bundle of several clusters, an id may end in `@CLUSTER`.
        let ids: BTreeSet<_> = shown.iter().filter_map(|own| own.id.split('@').next()).collect();
        untraced.retain(|own| !ids.contains(&*own.id));
        shown.extend(untraced.into_iter().map(|own| FindingSummary { shown_in: None, role: Role::Noise, ..own }));
    }
    shown
}

/// Splits a folded finding into its parts, since two runs may fold the same findings differently.
fn unfolded(bundle: &Bundle, finding: &Finding) -> Vec<FindingSummary> {
    let whole = FindingSummary {
        spot: finding.evidence.first().map(|&cite| bundle.spot(cite)),
        ..FindingSummary::of(finding, finding.role)
    };
    let parts = finding.parts.iter().map(|part| FindingSummary {
        id: part.id.clone(),
        title: part.title.clone(),
        status: part.status,
        count: part.count,
        spot: part.cite.map(|cite| bundle.spot(cite)),
        ..whole.clone()
    });
    if finding.parts.is_empty() { vec![whole.clone()] } else { parts.collect() }
}

fn container_name(container: &crate::cluster::container::Container) -> String {
    one_line(format!("{}/{}", container.namespace, container.title()).trim_start_matches('/'))
}

fn restarts(bundle: &Bundle) -> Vec<Tally> {
    let restarted = bundle.cluster.containers.iter().filter(|container| container.restarts > 0);
    let tally = |container: &crate::cluster::container::Container| Tally {
        text: container_name(container),
        source: String::new(),
        level: if container.trouble.is_some() { Level::Error } else { Level::Info },
        count: container.restarts.into(),
        role: None,
        spot: bundle.spot(container.latest().cite),
    };
    restarted.map(tally).collect()
}

fn versions(bundle: &Bundle) -> Vec<Setting> {
    let objects = &bundle.cluster.objects;
    let mut versions = Vec::new();
    let mut add = |name: &str, file: FileId, field: Option<crate::object::Value>| {
        versions.extend(field.map(|field| Setting {
            name: one_line(name),
            value: one_line(field.scalar()),
            spot: bundle.spot(file.cite(field.position())),
        }));
    };
    for version in objects.of_kind("ClusterVersion") {
        add("Cluster", version.file, version.root().field("status.desired.version"));
    }
    for node in objects.of_kind("Node") {
        for (name, field) in [
            ("Kubelet", "kubeletVersion"),
            ("Operating system", "osImage"),
            ("Kernel", "kernelVersion"),
            ("Container runtime", "containerRuntimeVersion"),
        ] {
            add(name, node.file, node.root().field(&format!("status.nodeInfo.{field}")));
        }
    }
    for operator in objects.of_kind("ClusterOperator") {
        let own = operator.root().list("status.versions").find(|row| row.text("name") == "operator");
        add(&format!("{} operator", operator.name()), operator.file, own.and_then(|row| row.field("version")));
    }
    versions
}

fn images(bundle: &Bundle) -> Vec<Setting> {
    let image = |container: &crate::cluster::container::Container| Setting {
        name: container_name(container),
        value: one_line(image_identity(&container.image)),
        spot: bundle.spot(container.latest().cite),
    };
    bundle.cluster.containers.iter().filter(|container| !container.image.is_empty()).map(image).collect()
}

/// The digest, or else the name and tag. Each CI job pulls the same image from a repository of its own.
fn image_identity(image: &str) -> &str {
    image.rsplit(['@', '/']).next().unwrap_or(image)
}

fn milestones(bundle: &Bundle) -> Vec<Milestone> {
    let steps = bundle.diagnosis.story.iter().flat_map(|story| &story.steps);
    let reached = |step: &crate::diagnose::story::Step| step.time.filter(|_| step.progress == Progress::Done);
    let start = steps.clone().filter_map(reached).min();
    let milestone = |step: &crate::diagnose::story::Step| Milestone {
        name: one_line(&step.name),
        progress: step.progress,
        after: reached(step).zip(start).map(|(time, start)| time - start),
        spot: step.cite.map(|cite| bundle.spot(cite)),
    };
    steps.map(milestone).collect()
}

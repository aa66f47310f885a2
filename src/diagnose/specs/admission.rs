//! Which step of admission refuses a workload's pods, or another object that somebody wanted.

use super::{Found, absent, mismatch};
use crate::cluster::objects::{Entry, Lookup};
use crate::diagnose::Input;
use crate::diagnose::logs::Output;
use crate::object::{Name, quantity};
use crate::store::Cite;
use crate::topology::{Dependency, Entity, Relation, references};

/// `refusals` are the conditions and warnings of the workload and its ReplicaSets.
pub fn refusal(input: &Input, workload: &Entry, refusals: &[Output]) -> Option<Found> {
    let said: Vec<(&str, Cite)> =
        refusals.iter().filter_map(|own| Some((own.message.as_deref()?, own.cite(own.lines.start)))).collect();
    let has_none = input.topology.pods_of(workload).is_empty() && workload.root().count("status.replicas") == 0;
    let account = || {
        let needed = references(workload, workload.whole(input.store))
            .into_iter()
            .filter(|own| own.name.namespace.is_empty() || own.name.kind == "ServiceAccount");
        let outcome = format!("{} {} gets no pods", workload.kind(), workload.name());
        needed
            .filter(|_| has_none || !said.is_empty())
            .find_map(|reference| absent::object(input, workload, &reference, &said, &outcome))
    };
    said.iter()
        .find_map(|&(text, cite)| by_quota(input, workload, text, cite))
        .or_else(account)
        .or_else(|| said.iter().find_map(|&(text, cite)| by_policy(input, workload, text, cite)))
}

fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    text.split_once(start).map(|(_, rest)| rest.split_once(end).map_or(rest, |(inner, _)| inner))
}

fn by_quota(input: &Input, workload: &Entry, text: &str, cite: Cite) -> Option<Found> {
    let who = workload.name();
    let (name, title) = match between(text, "exceeded quota: ", ",") {
        Some(name) => {
            let amounts = [("requested: ", ", used"), ("used: ", ", limited"), ("limited: ", "\n")]
                .map(|(start, end)| between(text, start, end));
            let [Some(requested), Some(used), Some(limited)] = amounts else { return None };
            let each = requested.split(',').zip(used.split(',')).zip(limited.split(',')).filter_map(
                |((requested, used), limited)| {
                    let (resource, requested) = requested.split_once('=')?;
                    Some(format!(
                        "{resource} has {} of {} used, and it needs {requested}",
                        used.split_once('=')?.1,
                        limited.split_once('=')?.1
                    ))
                },
            );
            (name, format!("Quota {name} leaves no room for a pod of {who}: {}", each.collect::<Vec<_>>().join("; ")))
        }
        None => {
            let (name, unset) = (between(text, "failed quota: ", ":")?, between(text, "must specify ", "\n")?);
            (name, format!("Quota {name} refuses the pods of {who}, which must specify {unset}"))
        }
    };
    let quota = input.cluster.objects.get("ResourceQuota", workload.namespace(), name);
    let lines: Vec<Cite> = [cite].into_iter().chain(quota.map(|quota| quota.cite_at("status.hard"))).collect();
    let problem = mismatch(input, "quota-exceeded", name, quota.unwrap_or(workload), &title, &lines)?;
    let entity = quota
        .map_or(Entity::Named(Name::of("ResourceQuota", workload.namespace(), name)), |quota| Entity::Object(quota.id));
    Some(Found { problem, via: vec![Dependency::new(Relation::AdmittedBy, entity, cite)] })
}

fn by_policy(input: &Input, workload: &Entry, text: &str, cite: Cite) -> Option<Found> {
    let (step, reason) = match text.split_once("is forbidden: ").map_or(text, |(_, reason)| reason) {
        reason if reason.contains(" usage per ") || reason.contains("limit to request ratio") => {
            ("A LimitRange".to_owned(), reason)
        }
        reason if reason.starts_with("violates PodSecurity") => ("Pod security admission".to_owned(), reason),
        reason if reason.starts_with("ValidatingAdmissionPolicy") => ("An admission policy".to_owned(), reason),
        reason => (
            format!("Webhook {}", between(reason, "admission webhook \"", "\" denied")?),
            between(reason, "denied the request: ", "\n")?,
        ),
    };
    let title = format!("{step} refuses the pods of {}: {reason}", workload.name());
    Some(Found {
        problem: mismatch(input, "admission-refused", workload.name(), workload, &title, &[cite])?,
        via: Vec::new(),
    })
}

/// The quota that has no room for an object that is absent. `needs` gives what it would take of each resource.
pub fn without_room(input: &Input, absent: &Name, needs: &[(&str, f64)], outcome: &str, cite: Cite) -> Option<Found> {
    if matches!(input.cluster.objects.look_up(&absent.kind, &absent.namespace, &absent.name), Lookup::Found(_)) {
        return None;
    }
    input.cluster.objects.within("ResourceQuota", &absent.namespace).iter().find_map(|quota| {
        let (resource, needed, used, hard) = needs.iter().find_map(|&(resource, needed)| {
            let [used, hard] = ["status.used", "status.hard"].map(|path| quota.root().at(path).get(resource));
            (quantity::parse(used.scalar())? + needed > quantity::parse(hard.scalar())?)
                .then_some((resource, needed, used, hard))
        })?;
        let amounts = format!(
            "{resource} has {} of {} used, and it needs {}",
            used.scalar(),
            hard.scalar(),
            quantity::words(resource, needed)
        );
        let title = format!("Quota {} leaves no room for {} {}: {amounts}", quota.name(), absent.kind, absent.name);
        let mut problem = mismatch(input, "quota-exceeded", quota.name(), quota, &title, &[quota.cite(hard), cite])?;
        problem.because(format!("{outcome}, since {} {} does not exist.", absent.kind, absent.name), Some(cite));
        let via = vec![
            Dependency::new(Relation::Refers, Entity::Named(absent.clone()), cite),
            Dependency::new(Relation::AdmittedBy, Entity::Object(quota.id), None),
        ];
        Some(Found { problem, via })
    })
}

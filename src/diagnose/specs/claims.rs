//! Why a claim does not bind, by the tests of Kubernetes' volume controller.

use super::{Found, Spec, absent, admission, mismatch, nearest, spec_of, warnings};
use crate::cluster::objects::{Entry, Lookup};
use crate::diagnose::Input;
use crate::diagnose::problem::Problem;
use crate::object::selector::Selector;
use crate::object::{Value, quantity};
use crate::store::Cite;
use crate::topology::{Dependency, Entity, Reference, Relation, references};

const MOST_ROWS: usize = 12;

pub fn unbound(input: &Input, pod: &Entry, name: &str) -> Option<Found> {
    let scheduled = pod
        .condition_is("PodScheduled", "False")
        .and_then(|own| own.field("message"))
        .map(|own| (own.scalar(), pod.cite(own)));
    let said: Vec<(&str, Cite)> =
        scheduled.into_iter().chain(warnings(input, pod).map(|event| (event.message.as_str(), event.cite))).collect();
    let claims =
        references(pod, pod.whole(input.store)).into_iter().filter(|own| own.name.kind == "PersistentVolumeClaim");
    claims.into_iter().find_map(|reference| {
        match input.cluster.objects.get(&reference.name.kind, pod.namespace(), &reference.name.name) {
            None => missing(input, pod, &reference, &said, name),
            Some(claim) => {
                let mut problem =
                    why_pending(input, claim, name).filter(|_| claim.text("status.phase") == "Pending")?;
                said.iter().take(2).for_each(|(_, cite)| problem.show(*cite));
                input
                    .events_about(claim.kind(), claim.namespace(), claim.name())
                    .rev()
                    .take(1)
                    .for_each(|event| problem.show(event.cite));
                Some(Found {
                    problem,
                    via: vec![Dependency::new(Relation::Mounts, Entity::Object(claim.id), pod.cite(reference.value))],
                })
            }
        }
    })
}

/// Somebody may have asked for the claim, and a quota refused it.
fn missing(input: &Input, pod: &Entry, reference: &Reference, said: &[(&str, Cite)], name: &str) -> Option<Found> {
    let (claim, outcome) = (&reference.name, format!("{name} cannot be scheduled"));
    let absent = absent::object(input, pod, reference, said, &outcome)?;
    let manifest = input.cluster.objects.manifest(&claim.kind, &claim.namespace, &claim.name);
    let size = manifest
        .and_then(|manifest| quantity::parse(manifest.whole(input.store).text("spec.resources.requests.storage")));
    let needs = [
        ("persistentvolumeclaims", 1.0),
        ("count/persistentvolumeclaims", 1.0),
        ("requests.storage", size.unwrap_or(1.0)),
    ];
    let Some(mut refused) = admission::without_room(input, claim, &needs, &outcome, pod.cite(reference.value)) else {
        return Some(absent);
    };
    absent
        .problem
        .evidence
        .iter()
        .copied()
        .chain(manifest.map(Entry::start))
        .for_each(|cite| refused.problem.show(cite));
    Some(refused)
}

fn why_pending(input: &Input, claim: &Entry, name: &str) -> Option<Problem> {
    let (objects, class) = (&input.cluster.objects, spec_of(input, claim, "storageClassName"));
    let start = format!("{name} waits for claim {}", claim.name());
    let volumes = objects.of_kind("PersistentVolume");
    let has_volume = volumes.iter().any(|volume| volume.text("spec.storageClassName") == class.value.scalar());
    let events = input
        .events_about(claim.kind(), claim.namespace(), claim.name())
        .map(|event| (event.message.as_str(), event.cite));
    let is_missed = !absent::complaints(&events.collect::<Vec<_>>(), class.value.scalar()).is_empty();
    match objects.look_up("StorageClass", "", class.value.scalar()) {
        _ if class.value.scalar().is_empty() => {}
        // A class that makes its own volumes says in the claim's events why it does not.
        Lookup::Found(found) if found.text("provisioner") != "kubernetes.io/no-provisioner" => return None,
        Lookup::Found(_) => {}
        // A class needs no object where volumes are made by hand.
        _ if has_volume => {}
        Lookup::NotCollected if !is_missed => return None,
        _ => {
            let near = nearest(class.value.scalar(), objects.of_kind("StorageClass").iter().map(Entry::name));
            let near = near.map(|near| format!("; the nearest is {near}")).unwrap_or_default();
            let title = format!("{start}, whose storage class {} does not exist{near}", class.value.scalar());
            return mismatch(input, "claim-does-not-fit", claim.name(), claim, &title, &[class.cite()]);
        }
    }
    let wanted = spec_of(input, claim, "volumeName").value.scalar();
    let candidates = volumes.iter().filter(|volume| wanted.is_empty() || volume.name() == wanted).take(2000);
    let mut judged: Vec<(&Entry, Vec<Objection>)> =
        candidates.map(|volume| (volume, objections(input, claim, volume))).collect();
    // The volume that was meant for it is free, or has a name like its own.
    judged.sort_by_cached_key(|(volume, against)| {
        (
            against.len(),
            volume.text("status.phase") != "Available",
            -(super::likeness(volume.name(), claim.name()) * 100.0) as i32,
        )
    });
    let Some((volume, against)) = judged.first() else {
        let list = objects.list("PersistentVolume", "")?;
        let title = format!(
            "{start}, which no storage class provisions, and there is no volume{}{wanted}",
            if wanted.is_empty() { "" } else { " called " }
        );
        return mismatch(input, "claim-does-not-fit", claim.name(), claim, &title, &[class.cite(), list]);
    };
    let first = against.first()?;
    let mut problem = mismatch(
        input,
        "claim-does-not-fit",
        claim.name(),
        claim,
        &format!("{start}: volume {} {}", volume.name(), first.words),
        &first.lines,
    )?;
    let row = |(volume, against): &(&Entry, Vec<Objection>)| {
        vec![volume.name().to_owned(), against.iter().map(|own| own.words.as_str()).collect::<Vec<_>>().join("; ")]
    };
    problem.table = [vec!["Volume".to_owned(), "Why it does not fit".to_owned()]]
        .into_iter()
        .chain(judged.iter().take(MOST_ROWS).map(row))
        .collect();
    Some(problem)
}

struct Objection {
    words: String,
    /// The claim's field and the volume's.
    lines: [Cite; 2],
}

fn objections(input: &Input, claim: &Entry, volume: &Entry) -> Vec<Objection> {
    let (asked, offered) = (|path| spec_of(input, claim, path), |path| spec_of(input, volume, path));
    let mut against = Vec::new();
    let mut object = |is_unfit: bool, words: String, asked: Spec, offered: Spec| {
        against.extend(is_unfit.then(|| Objection { words, lines: [asked.cite(), offered.cite()] }))
    };
    let (holder, phase) =
        (Spec { entry: volume, value: volume.root().at("spec.claimRef") }, volume.text("status.phase"));
    let (other, is_own) = (
        holder.value.text("name"),
        holder.value.text("name") == claim.name() && holder.value.text("namespace") == claim.namespace(),
    );
    let held = if phase == "Released" {
        format!("is Released, and still reserved for the deleted claim {other}")
    } else {
        format!("is bound to another claim, {other}")
    };
    object(!other.is_empty() && (!is_own || phase == "Released"), held, asked(""), holder);
    let (wanted, has) = (asked("storageClassName"), offered("storageClassName"));
    let class =
        |spec: Spec| if spec.value.scalar().is_empty() { "none".to_owned() } else { spec.value.scalar().to_owned() };
    object(
        class(wanted) != class(has),
        format!("has storage class {}, and the claim asks for {}", class(has), class(wanted)),
        wanted,
        has,
    );
    let (wanted, has) = (asked("resources.requests.storage"), offered("capacity.storage"));
    let is_small = quantity::parse(has.value.scalar())
        .zip(quantity::parse(wanted.value.scalar()))
        .is_some_and(|(has, wanted)| has < wanted);
    object(
        is_small,
        format!("has a capacity of {}, and the claim asks for {}", has.value.scalar(), wanted.value.scalar()),
        wanted,
        has,
    );
    let (wanted, has) = (asked("accessModes"), offered("accessModes"));
    let offers = |mode: Value| has.value.items().any(|own| own.scalar() == mode.scalar());
    object(
        has.value.exists() && !wanted.value.items().all(offers),
        format!("has access mode {}, and the claim asks for {}", has.value.joined(""), wanted.value.joined("")),
        wanted,
        has,
    );
    let (wanted, labels) = (asked("selector"), Spec { entry: volume, value: volume.labels() });
    let selector = Selector::of(wanted.value);
    let own: Vec<String> = labels.value.pairs().map(|(key, value)| format!("{key}={value}")).collect();
    let own = if own.is_empty() { "no label".to_owned() } else { format!("the label {}", crate::text::list(&own)) };
    object(
        !selector.matches(labels.value),
        format!("has {own}, and the claim's selector asks for {selector}"),
        wanted,
        labels,
    );
    let (wanted, has) = (asked("volumeMode"), offered("volumeMode"));
    let mode = |spec: Spec| if spec.value.scalar() == "Block" { "Block" } else { "Filesystem" };
    object(
        mode(wanted) != mode(has),
        format!("has volume mode {}, and the claim asks for {}", mode(has), mode(wanted)),
        wanted,
        has,
    );
    against
}

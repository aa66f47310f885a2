//! Whether the name of an image, the login or the registry keeps a container from starting.

use super::{Found, container_spec, mismatch, pod_spec_of, warnings};
use crate::cluster::container::Container;
use crate::cluster::objects::Entry;
use crate::diagnose::Input;
use crate::log::dial::{self, Failure};
use crate::rules::Component;
use crate::store::Cite;
use crate::text;
use crate::topology::platform;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Malformed,
    NotOnNode,
    Absent,
    Login,
    Registry(Failure),
}

/// The platform's images come from a release, whose mirrors and pull secret have rules of their own.
pub fn unpulled(input: &Input, pod: &Entry, container: &Container, name: &str) -> Option<Found> {
    let waiting = container.latest();
    if !waiting.reason.contains("Image") || platform::component_of_container(container) != Component::Workload {
        return None;
    }
    let spec = container_spec(input, pod, &container.name)?.at("image");
    let image = Some(spec.value.scalar()).filter(|image| !image.is_empty())?;
    let events = warnings(input, pod).map(|event| (event.message.as_str(), event.cite));
    let said = waiting.message.iter().map(|(text, cite)| (text.as_str(), *cite)).chain(events);
    let faults: Vec<(Fault, Cite)> =
        said.filter(|(text, _)| text.contains(image)).filter_map(|(text, cite)| Some((fault(text)?, cite))).collect();
    let &(fault, _) = faults.first()?;
    let (registry, short) = (registry(image), text::shorten_middle(image.rsplit('/').next()?, 50));
    let secrets = pod_spec_of(input, pod, "imagePullSecrets");
    let reason = match fault {
        Fault::Malformed => "that is no valid image name".to_owned(),
        Fault::NotOnNode => "it is not on the node, and the pull policy is Never".to_owned(),
        Fault::Absent => format!("that name or tag does not exist in {registry}"),
        Fault::Login => match secrets.value.items().next() {
            Some(secret) => format!("{registry} refuses the login in pull secret {}", secret.text("name")),
            None => format!("{registry} denied access; it needs a pull secret, or the name is wrong"),
        },
        Fault::Registry(Failure::Dns) => format!("the name of registry {registry} does not resolve"),
        Fault::Registry(Failure::Refused) => format!("registry {registry} refuses connections"),
        Fault::Registry(_) => format!("registry {registry} cannot be reached"),
    };
    // All that pull from a registry that is down fail for one reason.
    let subject = if matches!(fault, Fault::Registry(_)) { registry } else { image };
    let lines: Vec<Cite> = faults.iter().take(3).map(|(_, cite)| *cite).chain([spec.cite()]).collect();
    let title = format!("{name} cannot pull image {short}: {reason}");
    let mut problem = mismatch(input, "image-cannot-be-pulled", subject, pod, &title, &lines)?;
    problem.because(format!("The `image` of container {} is {image}.", container.name), Some(spec.cite()));
    problem.episode.nodes.extend(container.node);
    Some(Found { problem, via: Vec::new() })
}

/// A first part that is no host name is an account on Docker Hub.
fn registry(image: &str) -> &str {
    let first = image.split_once('/').map(|(first, _)| first);
    first.filter(|first| first.contains(['.', ':']) || *first == "localhost").unwrap_or("docker.io")
}

fn fault(said: &str) -> Option<Fault> {
    let lower = said.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    match dial::parse(said.as_bytes()).map(|dial| dial.failure) {
        _ if says(&["mirrors also failed", "toomanyrequests", "proxyconnect"]) => None,
        Some(Failure::Certificate) => None,
        Some(failure) => Some(Fault::Registry(failure)),
        None if says(&["invalid reference format", "couldn't parse image"]) => Some(Fault::Malformed),
        None if says(&["pull policy of never"]) => Some(Fault::NotOnNode),
        None if says(&[
            "unauthorized",
            "403 forbidden",
            "denied",
            "failed to authorize",
            "authentication required",
            "no basic auth",
        ]) =>
        {
            Some(Fault::Login)
        }
        None if says(&[": not found", "manifest unknown", "name unknown", "code = notfound"]) => Some(Fault::Absent),
        None => None,
    }
}

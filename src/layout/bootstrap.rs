//! The bundle that `openshift-install gather bootstrap` writes.

use super::{ContainerName, Kind, Place, Purpose, is_hex_id, log_named, objects_in, objects_named, stem};

/// Stands for the bootstrap host, whose folder has no address.
pub const BOOTSTRAP_HOST: &str = "bootstrap";

pub fn place(parts: &[&str]) -> Option<Place> {
    let place = |purpose| Place::new(Kind::Bootstrap, purpose);
    Some(match parts {
        ["bootstrap", rest @ ..] => place(host_file(rest)?).on(BOOTSTRAP_HOST),
        ["control-plane", host] if stem(host) == *host => place(Purpose::Unknown).on(host),
        ["control-plane", host, rest @ ..] => place(host_file(rest)?).on(host),
        ["failed-units.txt"] | ["unit-status", _] => place(host_file(parts)?).on(BOOTSTRAP_HOST),
        ["resources", name] if name.ends_with(".json") && objects_named(name) != Purpose::Reference => {
            place(objects_named(name))
        }
        ["resources", name] if is_collected_list(name) => Place { purpose: objects_in(name, name), ..Place::default() },
        ["rendered-assets", _, ..] | ["clusterapi", _] => place(Purpose::Reference),
        ["serial", name] if name.ends_with(".log") => serial(name),
        [name] if name.ends_with("-serial.log") => serial(name),
        _ => return None,
    })
}

fn is_collected_list(name: &str) -> bool {
    name.ends_with(".json")
        || name.ends_with(".list")
        || name.starts_with("secrets-names")
        || matches!(name, "containers" | "api-pods")
}

fn serial(name: &str) -> Place {
    let instance = stem(name).trim_end_matches("-serial");
    Place::new(Kind::Bootstrap, Purpose::Log("serial".to_owned())).on(instance)
}

/// A single-node install keeps the bundle of its bootstrap phase inside the later one.
pub fn is_earlier_bundle(parts: &[&str]) -> bool {
    const EARLIER: &str = "log-bundle-bootstrap";
    parts
        .windows(2)
        .any(|pair| pair[1] == EARLIER && pair[0].starts_with("log-bundle") && !pair[0].starts_with(EARLIER))
}

fn host_file(parts: &[&str]) -> Option<Purpose> {
    Some(match parts {
        ["journals", name] => log_named(name),
        ["unit-status", name] if name.ends_with(".log") => log_named(name),
        ["containers" | "pods", name] if name.ends_with(".inspect") => Purpose::Objects(String::new()),
        ["containers" | "pods", .., name] => Purpose::ContainerLog(container(stem(name))),
        ["failed-units.txt"] | ["network" | "rpm-ostree" | "services" | "unit-status", _] => Purpose::Reference,
        _ => return None,
    })
}

/// Reads `<name>-<id>`. Old releases leave out one or the other.
fn container(stem: &str) -> ContainerName {
    let (name, id) = match stem.rsplit_once('-') {
        Some((name, id)) if is_hex_id(id) => (name, id),
        _ if is_hex_id(stem) => ("", stem),
        _ => (stem, ""),
    };
    ContainerName { name: name.to_owned(), id: id.to_owned(), ..ContainerName::default() }
}

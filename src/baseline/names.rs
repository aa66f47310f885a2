//! The names that belong to one cluster, and how to take them out of a text so that it fits any cluster.

use crate::cluster::Cluster;
use crate::cluster::node::is_address;
use std::collections::BTreeSet;

/// Each name in lower case, after the noun for what it names. Hosts are left out where only their prefix is their own.
pub fn own_names(cluster: &Cluster) -> BTreeSet<(&'static str, String)> {
    let mut names = BTreeSet::new();
    let mut prefixes: Vec<&str> = Vec::new();
    for node in cluster.nodes.all.iter().filter(|node| !is_address(&node.name) && !node.name.starts_with("localhost")) {
        let (host, domain) = node.name.split_once('.').unwrap_or((&node.name, ""));
        names.insert(("domain", domain));
        let is_role = |part: &str| {
            ["bootstrap", "master", "control-plane", "worker", "compute", "infra"]
                .iter()
                .any(|role| part.starts_with(role))
        };
        match host.strip_suffix(node.label.as_str()).filter(|_| is_role(&node.label)) {
            Some(prefix) => prefixes.push(prefix.trim_end_matches('-')),
            None => _ = names.insert(("host", host)),
        }
    }
    let objects = |kind| cluster.objects.of_kind(kind).iter();
    prefixes.extend(objects("Infrastructure").map(|object| object.text("status.infrastructureName")));
    for prefix in prefixes {
        // The installer adds five random characters to the cluster's name.
        let bare = prefix.rsplit_once('-').filter(|(_, suffix)| crate::log::shape::is_generated(suffix.as_bytes()));
        names.extend([("infra", prefix), ("cluster", bare.map_or("", |(name, _)| name))]);
    }
    names.extend(objects("ClusterVersion").map(|object| ("cluster-id", object.text("spec.clusterID"))));
    // A cluster may be called after the software, and then its name tells nothing.
    let is_own = |name: &str| name.len() > 1 && !["openshift", "cluster", "kube", "kubernetes"].contains(&name);
    names.into_iter().filter(|(_, name)| is_own(name)).map(|(noun, name)| (noun, name.to_ascii_lowercase())).collect()
}

/// Every name that would differ in another run: the cluster's own, its nodes' and its VIPs'.
pub fn names(cluster: &Cluster) -> Vec<String> {
    let nodes = cluster.nodes.all.iter().flat_map(|node| [&node.name, &node.label]);
    let nodes = nodes.filter(|name| name.contains(['-', '.']) && !is_address(name));
    let own = own_names(cluster).into_iter().map(|(_, name)| name);
    // keepalived calls its instances after the cluster, whose name a bootstrap bundle may tell nowhere else.
    let instances = cluster.vips.iter().map(|vip| &vip.name).filter(|name| name.contains('_'));
    own.chain(nodes.chain(instances).map(|name| name.to_ascii_lowercase())).collect()
}

/// Replaces whole names, given in lower case, in one pass. Of two that start together the longer wins.
pub fn replace_names<'n>(text: &str, names: impl Iterator<Item = (&'n str, &'n str)>) -> String {
    let lower = text.to_ascii_lowercase();
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| !byte.is_ascii_alphanumeric());
    let mut found = Vec::new();
    for (name, replacement) in names.filter(|(name, _)| !name.is_empty() && lower.contains(name)) {
        for (start, _) in lower.match_indices(name) {
            let (before, end) = (&lower.as_bytes()[..start], start + name.len());
            let follows_escape = matches!(before, [.., b'\\', b'n' | b't'] | [.., b'%', _, _]);
            if (follows_escape || is_edge(before.last())) && is_edge(lower.as_bytes().get(end)) {
                found.push((start, std::cmp::Reverse(end), replacement));
            }
        }
    }
    found.sort_unstable();
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, std::cmp::Reverse(end), replacement) in found {
        if start >= done {
            replaced.extend([&text[done..start], replacement]);
            done = end;
        }
    }
    replaced + &text[done..]
}

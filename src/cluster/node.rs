//! Nodes. One host can appear as a Node object, a folder named by address, and a name in a journal.

use super::objects::Objects;
use super::{Span, pod, renames};
use crate::layout::{BOOTSTRAP_HOST, Kind, Purpose};
use crate::store::{File, FileId, Store};
use crate::text;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

/// A node's rank in the list. It never leaves the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Default)]
pub struct Node {
    pub name: String,
    /// The name without what all names share.
    pub label: String,
    pub role: String,
    pub addresses: Vec<String>,
    aliases: Vec<String>,
    /// What else its journals call it. Another host may have had the same name.
    pub other_names: BTreeSet<String>,
    /// When it wrote the logs that the bundle holds.
    pub span: Option<Span>,
    /// The folder that the collector made for it and could not fill.
    pub empty_folder: Option<String>,
}

#[derive(Default)]
pub struct Nodes {
    pub all: Vec<Node>,
    by_alias: FxHashMap<String, usize>,
    /// For a journal of one host that starts as localhost, the name that it gets.
    named_later: BTreeMap<FileId, String>,
}

const MOST_NODES: usize = 5000;
const MOST_NAMES: usize = 8;

impl std::ops::Index<NodeId> for Nodes {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.all[id.index()]
    }
}

impl Nodes {
    pub fn collect(store: &Store, objects: &Objects) -> Nodes {
        let mut nodes = Nodes::default();
        for object in objects.of_kind("Node") {
            let has_role = |role: &str| {
                object.label(&format!("node-role.kubernetes.io/{role}")).is_some()
                    || object.label("kubernetes.io/role") == Some(role)
            };
            let role = ["master", "control-plane", "infra", "worker"].into_iter().find(|role| has_role(role));
            let index = nodes.add(object.name());
            nodes.all[index].role = role.unwrap_or("worker").replace("control-plane", "master");
            object.root().list("status.addresses").for_each(|row| nodes.alias(index, row.text("address")));
        }
        let has_objects = !nodes.all.is_empty();
        nodes.add_folders(store);
        for object in objects.of_kind("Pod").iter().filter(|pod| !pod.text("spec.nodeName").is_empty()) {
            let index = nodes.find_or_add(object.text("spec.nodeName"));
            nodes.alias(index, object.text("status.hostIP"));
        }
        nodes.add_journal_hosts(store, has_objects);
        let named = objects.of_kind("Pod").iter().map(pod::node_name).filter(|name| !name.is_empty());
        named.take(20 * MOST_NODES).for_each(|name| _ = nodes.find_or_add(name));
        nodes.finish();
        nodes
    }

    /// By any name or address.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let short = || {
            self.by_alias
                .get(name.split('.').next()?)
                .filter(|&&index| !is_address(name) && !self.all[index].name.contains('.'))
        };
        self.by_alias.get(name).or_else(short).map(|&index| NodeId(index as u32))
    }

    /// As [`Nodes::find`], and also by the short name that the screens show.
    pub fn typed(&self, name: &str) -> Option<NodeId> {
        self.find(name).or_else(|| self.ids().find(|&id| self[id].label == name))
    }

    /// The node that a journal calls localhost.
    pub fn unnamed_in(&self, file: FileId) -> Option<NodeId> {
        self.find(self.named_later.get(&file)?)
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.all.len() as u32).map(NodeId)
    }

    pub fn with_role<'a>(&'a self, role: &'a str) -> impl Iterator<Item = NodeId> + 'a {
        self.ids().filter(move |&id| self[id].role == role)
    }

    pub fn labels<'a>(&self, ids: impl IntoIterator<Item = &'a NodeId>) -> Vec<&str> {
        ids.into_iter().map(|&id| self[id].label.as_str()).collect()
    }

    fn add(&mut self, name: &str) -> usize {
        let name = text::one_line(name);
        self.all.push(Node { name: name.clone(), ..Node::default() });
        self.alias(self.all.len() - 1, &name);
        self.all.len() - 1
    }

    fn find_or_add(&mut self, name: &str) -> usize {
        self.find(name).map_or_else(|| self.add(name), NodeId::index)
    }

    fn alias(&mut self, index: usize, alias: &str) {
        let node = &mut self.all[index];
        if alias.is_empty() || alias == "<none>" || node.aliases.iter().any(|known| known == alias) {
            return;
        }
        node.aliases.push(alias.to_owned());
        self.by_alias.entry(alias.to_owned()).or_insert(index);
        if is_address(alias) {
            node.addresses.push(alias.to_owned());
        } else if let Some((short, _)) = alias.split_once('.') {
            self.alias(index, short);
        }
    }

    /// Hosts that have a folder. Each is named by its host name, unless that says nothing or another of its bundle has it too.
    fn add_folders(&mut self, store: &Store) {
        let mut folders: BTreeMap<&str, Vec<&File>> = BTreeMap::new();
        for file in store.files.iter().filter(|file| !file.place.is_history) {
            if let Some(host) = &file.place.host {
                folders.entry(host).or_default().push(file);
            }
        }
        let names: Vec<Option<String>> = folders.values().map(|files| host_name(store, files)).collect();
        for ((&folder, files), name) in folders.iter().zip(&names) {
            // Two collectors may each have a folder for one host.
            let rivals =
                folders.values().zip(&names).filter(|(other, _)| other[0].place.bundle == files[0].place.bundle);
            let name = name.as_deref().filter(|_| rivals.filter(|(_, other)| *other == name).count() == 1);
            let addresses = files.iter().flat_map(|file| own_addresses(store, file)).collect::<Vec<_>>();
            let known = self.find(folder).or_else(|| self.find(name?)).or_else(|| self.find(addresses.first()?));
            let is_serial =
                files.iter().all(|file| matches!(&file.place.purpose, Purpose::Log(name) if name == "serial"));
            let known =
                known.or_else(|| self.find(BOOTSTRAP_HOST).filter(|_| is_serial && folder.ends_with(BOOTSTRAP_HOST)));
            let is_report = matches!(files[0].place.bundle, Some(Kind::Sosreport | Kind::AgentGather));
            let unnamed = addresses.first().filter(|_| is_report).map_or(folder, String::as_str);
            let index = known.map_or_else(|| self.add(name.unwrap_or(unnamed)), NodeId::index);
            [folder]
                .into_iter()
                .chain(name)
                .chain(addresses.first().map(String::as_str))
                .for_each(|alias| self.alias(index, alias));
            let journals = files.iter().filter(|file| matches!(file.place.purpose, Purpose::Log(_)));
            let written: BTreeSet<&str> = journals.flat_map(|file| renames::hosts(file)).collect();
            self.all[index].other_names.extend(written.into_iter().take(MOST_NAMES).map(text::one_line));
            if files[0].place.bundle == Some(Kind::Bootstrap) && !is_serial {
                self.all[index].role = if folder == BOOTSTRAP_HOST { "bootstrap" } else { "master" }.to_owned();
            } else if files.iter().any(|file| runs_bootkube(file)) && self.all[index].role.is_empty() {
                self.all[index].role = "bootstrap".to_owned();
            }
        }
        let filled: BTreeSet<&str> = store.files.iter().filter_map(|file| file.place.host.as_deref()).collect();
        for folder in store.folders.iter().map(|folder| folder.trim_end_matches('/')) {
            let host =
                crate::layout::place(folder).host.filter(|host| folder.ends_with(&format!("control-plane/{host}")));
            if let Some(host) = host.filter(|host| !filled.contains(host.as_str())) {
                let index = self.find_or_add(&host);
                (self.all[index].role, self.all[index].empty_folder) = ("master".to_owned(), Some(folder.to_owned()));
            }
        }
    }

    fn add_journal_hosts(&mut self, store: &Store, has_objects: bool) {
        let journals = store.files.iter().filter(|file| file.place.host.is_none() && !file.place.is_history);
        let journals: Vec<&File> =
            journals.filter(|file| !matches!(file.place.purpose, Purpose::ContainerLog(_))).collect();
        let latest = renames::find(store, &journals, |name| self.find(name).is_some());
        let mut hosts: BTreeSet<(bool, String, bool)> = BTreeSet::new();
        let mut earlier: BTreeSet<(String, String)> = latest.clone().into_iter().collect();
        for file in journals {
            let last_name = |host: &str| {
                let name = latest.get(host).map_or(host, String::as_str);
                self.once_called(name).unwrap_or(name).to_owned()
            };
            let names: BTreeMap<&str, String> =
                renames::named_hosts(file).into_iter().map(|host| (host, last_name(host))).collect();
            let starts_unnamed = renames::hosts(file).next().is_some_and(is_unnamed);
            let is_one = |name: &&String| names.values().all(|other| short_name(other) == short_name(name));
            let owner = names.values().next_back().filter(|name| starts_unnamed && is_one(name));
            let streams = file.blocks.iter().flat_map(|block| &block.streams).filter(|stream| !stream.host.is_empty());
            let written: BTreeSet<(&str, bool)> =
                streams.map(|stream| (stream.host.as_str(), stream.program == "bootkube")).collect();
            for (host, runs_bootkube) in written {
                let name = names.get(host).or(owner).map_or(host, String::as_str);
                earlier.extend((name != host).then(|| (host.to_owned(), name.to_owned())));
                hosts.insert((is_unnamed(name), name.to_owned(), runs_bootkube));
            }
            self.named_later.extend(owner.map(|name| (file.id, name.clone())));
        }
        for (is_unnamed, host, runs_bootkube) in hosts.into_iter().take(MOST_NODES) {
            // Among several hosts, localhost could be any of them.
            let index = match self.all.len() {
                1 if is_unnamed => 0,
                2.. if is_unnamed && (has_objects || !runs_bootkube) => continue,
                _ => self.find_or_add(&host),
            };
            self.alias(index, &host);
            self.all[index].other_names.insert(text::one_line(&host));
            if runs_bootkube {
                self.all[index].role = "bootstrap".to_owned();
            }
        }
        for (old, new) in earlier {
            let Some(index) = self.find(&new).map(NodeId::index) else { continue };
            self.all[index].other_names.insert(text::one_line(&old));
            if !is_unnamed(&old) || self.all.len() == 1 {
                self.alias(index, &old);
            }
        }
    }

    /// The name of the only host whose own journals have called it so, if no host is called so now.
    fn once_called(&self, name: &str) -> Option<&str> {
        let is_free = self.find(name).is_none();
        let mut hosts = self.all.iter().filter(|node| is_free && node.other_names.contains(name));
        hosts.next().filter(|_| hosts.next().is_none()).map(|node| node.name.as_str())
    }

    fn finish(&mut self) {
        for node in &mut self.all {
            let named = role_in_name(&node.name).unwrap_or("unknown");
            node.other_names.remove(&node.name);
            node.role = if node.role.is_empty() { named.to_owned() } else { std::mem::take(&mut node.role) };
        }
        let rank = |node: &Node| ["bootstrap", "master"].iter().position(|role| *role == node.role).unwrap_or(2);
        self.all.sort_by_cached_key(|node| (rank(node), by_number(&node.name), node.name.clone()));
        let labels: Vec<String> = self.all.iter().map(|node| short_name(&node.name).to_owned()).collect();
        self.by_alias.clear();
        for (index, node) in self.all.iter_mut().enumerate() {
            let is_unique = labels.iter().filter(|label| **label == labels[index]).count() == 1;
            node.label = if is_unique { labels[index].clone() } else { node.name.clone() };
            self.by_alias.insert(node.name.clone(), index);
            node.aliases.iter().for_each(|alias| _ = self.by_alias.entry(alias.clone()).or_insert(index));
        }
    }
}

const ROLE_WORDS: [(&str, &str); 6] = [
    ("bootstrap", "bootstrap"),
    ("master", "master"),
    ("control-plane", "master"),
    ("worker", "worker"),
    ("compute-", "worker"),
    ("infra-", "infra"),
];

pub(super) fn role_in_name(name: &str) -> Option<&'static str> {
    ROLE_WORDS.iter().find(|(word, _)| name.contains(word)).map(|(_, role)| *role)
}

/// A key by which worker-9 comes before worker-10.
fn by_number(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}

fn short_name(name: &str) -> &str {
    let name = if is_address(name) { name } else { name.split('.').next().unwrap_or(name) };
    let role = ROLE_WORDS.iter().find_map(|(word, _)| name.rfind(&format!("-{word}")));
    role.map_or(name, |at| &name[at + 1..])
}

pub fn is_address(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok() || text.starts_with("x-ipv")
}

fn runs_bootkube(file: &File) -> bool {
    file.blocks.iter().flat_map(|block| &block.streams).any(|stream| stream.program == "bootkube")
}

pub(super) fn is_unnamed(host: &str) -> bool {
    host.starts_with("localhost")
}

fn host_name(store: &Store, files: &[&File]) -> Option<String> {
    let stated = files.iter().filter(|file| matches!(file.name(), "hostname.txt" | "hostname") && file.size < 300);
    let is_name = |line: &&str| {
        line.starts_with(char::is_alphanumeric) && line.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    let stated = stated.filter_map(|file| store.text(file).lines().map(str::trim).find(is_name).map(str::to_owned));
    let journals = files.iter().filter(|file| !matches!(file.place.purpose, Purpose::ContainerLog(_)));
    let written = journals.filter_map(|file| file.blocks.last()?.streams.iter().max_by_key(|stream| stream.last_line));
    stated.chain(written.map(|stream| stream.host.clone())).find(|name| !name.is_empty() && !is_unnamed(name))
}

/// The global addresses in the output of `ip addr`, as text or JSON, without VIPs and pod networks.
fn own_addresses(store: &Store, file: &File) -> Vec<String> {
    if file.name() == "ipaddr" {
        let text = store.text(file);
        let entries = text.split("\"local\"").skip(1).filter(|entry| {
            entry.split('}').next().is_some_and(|entry| {
                entry.contains("global") && !entry.contains("podman") && !entry.contains("secondary")
            })
        });
        return entries
            .filter_map(|entry| entry.split('"').nth(1))
            .filter(|address| is_address(address))
            .map(str::to_owned)
            .collect();
    }
    if !matches!(file.name(), "ip-addr.txt" | "ip_-o_addr" | "ip_-d_address" | "ip_address") {
        return Vec::new();
    }
    let text = store.text(file);
    let lines = text.lines().filter(|line| {
        line.contains("scope global")
            && !["secondary", "/32", "cni", "podman", "docker"].iter().any(|word| line.contains(word))
    });
    let addresses = lines.filter_map(|line| {
        line.split_whitespace().skip_while(|word| !word.starts_with("inet")).nth(1)?.split('/').next()
    });
    addresses.filter(|address| is_address(address)).map(str::to_owned).collect()
}

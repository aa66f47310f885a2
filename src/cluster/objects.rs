//! The one index of a cluster's objects, of all kinds. A must-gather can hold several copies, fetched at different moments.

use crate::layout::{self, Purpose};
use crate::object::{self, Depth, Fault, Form, Name, Object, Syntax, Tree, Value, interval, kinds, printed};
use crate::scan::{BlockFindings, Content};
use crate::store::{Cite, File, FileFindings, FileId, Store};
use crate::time::Time;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The kind given to the reports of crictl, podman and docker, which name none.
pub const CONTAINER_REPORT: &str = "ContainerReport";

/// Stands for the namespace of a list that covers them all.
const ALL_NAMESPACES: &str = "*";

/// An object's rank in the index. It never leaves the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(u32);

pub struct Entry {
    pub id: ObjectId,
    pub key: Name,
    pub file: FileId,
    /// It says what somebody wanted, and was not read from a cluster.
    pub is_manifest: bool,
    block: Rc<BlockFindings>,
    index: usize,
    whole: OnceCell<Box<Tree>>,
}

/// What the bundle can say of an object that something refers to.
#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    Found(&'a Entry),
    /// The list that would hold it starts at this line, and was collected whole.
    Absent(Cite),
    NotCollected,
}

#[derive(Default)]
pub struct Objects {
    /// The live objects and then the manifests, each in the order of their keys.
    entries: Vec<Entry>,
    live: usize,
    /// The kind and namespace of each list that was read whole, and where it starts.
    lists: BTreeSet<(String, String, Cite)>,
    /// The kinds of the empty lists whose paths do not tell their namespace.
    pub unplaced_lists: BTreeSet<String>,
    /// When the printed objects were printed.
    pub printed_at: Option<printed::Moment>,
}

impl Objects {
    pub fn collect(store: &Store, findings: &FileFindings) -> Objects {
        let mut objects = Objects::default();
        for (file, blocks) in store.files.iter().zip(findings).filter(|(file, _)| !file.place.is_history) {
            objects.add_file(file, blocks);
        }
        // Of two copies this takes the one in a list, as `oc get` would have shown it, and then the newer.
        let rank = |entry: &Entry| {
            let is_listed = layout::stem(&store.file(entry.file).path) != entry.name();
            (entry.object().form, is_listed, entry.root().number::<u64>("metadata.resourceVersion"))
        };
        let entries = &mut objects.entries;
        entries.sort_by(|left, right| {
            (left.is_manifest, &left.key)
                .cmp(&(right.is_manifest, &right.key))
                .then_with(|| rank(right).cmp(&rank(left)))
        });
        entries.dedup_by(|later, kept| {
            !later.name().is_empty() && (later.is_manifest, &later.key) == (kept.is_manifest, &kept.key)
        });
        entries.iter_mut().zip(0..).for_each(|(entry, id)| entry.id = ObjectId(id));
        objects.live = entries.partition_point(|entry| !entry.is_manifest);
        objects
    }

    fn add_file(&mut self, file: &File, blocks: &[Rc<BlockFindings>]) {
        let is_whole =
            file.place.purpose != Purpose::Reference && blocks.iter().all(|block| block.parsed.faults.is_empty());
        let mut lists = BTreeSet::new();
        for (at, block) in blocks.iter().enumerate() {
            // A long list names its kind in another block: JSON before its items, and YAML after them.
            let listed = OnceCell::new();
            let list_kind = || match file.content {
                Content::Objects(Syntax::Json) => blocks[..at].iter().rev().find_map(|block| block.parsed.lists.last()),
                _ => blocks[at..].iter().find_map(|block| block.parsed.lists.first()),
            };
            for (index, object) in block.parsed.objects.iter().enumerate().filter(|(_, own)| own.kind != interval::KIND)
            {
                let (root, listed) = (object.tree.root(), listed.get_or_init(list_kind).filter(|_| object.is_listed));
                let kind = Some(&object.kind).filter(|kind| !kind.is_empty()).or(listed);
                let Some(kind) = kind.map(String::as_str).or_else(|| unstated_kind(root, file)) else { continue };
                let key = Name::of(kind, root.text("metadata.namespace"), root.text("metadata.name"));
                let is_document = object.form == Form::Document;
                let is_manifest = is_document && is_manifest(root, kind, file);
                if object.is_listed
                    && is_document
                    && !is_manifest
                    && lists.iter().all(|(own, namespace)| (own, namespace) != (&key.kind, &key.namespace))
                {
                    lists.insert((key.kind.clone(), key.namespace.clone()));
                }
                if !key.name.is_empty() || matches!(kind, "Event" | CONTAINER_REPORT) {
                    let (id, block, whole) = (ObjectId(0), block.clone(), OnceCell::new());
                    self.entries.push(Entry { id, key, file: file.id, is_manifest, block, index, whole });
                }
            }
            for printed::List { kind, namespace, line } in &block.parsed.printed_lists {
                let namespace = namespace.as_deref().unwrap_or(ALL_NAMESPACES).to_owned();
                self.lists.insert((kind.clone(), namespace, file.cite(*line)));
            }
            self.printed_at = self.printed_at.or(block.parsed.printed_at);
            if is_whole && blocks.len() == 1 && file.place.namespace.is_none() && lists.is_empty() {
                self.unplaced_lists.extend(block.parsed.lists.iter().cloned());
            }
            let namespace = file.place.namespace.iter();
            lists.extend(namespace.flat_map(|own| block.parsed.lists.iter().map(|kind| (kind.clone(), own.clone()))));
        }
        self.lists
            .extend(lists.into_iter().filter(|_| is_whole).map(|(kind, namespace)| (kind, namespace, file.cite(1))));
    }

    /// The live objects.
    pub fn all(&self) -> &[Entry] {
        &self.entries[..self.live]
    }

    pub fn manifests(&self) -> &[Entry] {
        &self.entries[self.live..]
    }

    /// The live objects of a kind. A built-in kind needs no group.
    pub fn of_kind(&self, kind: &str) -> &[Entry] {
        of_kind(self.all(), kind)
    }

    pub fn within(&self, kind: &str, namespace: &str) -> &[Entry] {
        run_of(self.of_kind(kind), |entry| entry.namespace(), namespace)
    }

    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Entry> {
        run_of(self.within(kind, namespace), |entry| entry.name(), name).first()
    }

    /// What somebody wanted this object to be. A manifest may leave its namespace to the command that applies it.
    pub fn manifest(&self, kind: &str, namespace: &str, name: &str) -> Option<&Entry> {
        let within = |namespace| run_of(of_kind(self.manifests(), kind), |entry| entry.namespace(), namespace);
        [namespace, ""].into_iter().find_map(|namespace| run_of(within(namespace), |entry| entry.name(), name).first())
    }

    pub fn look_up(&self, kind: &str, namespace: &str, name: &str) -> Lookup<'_> {
        match (self.get(kind, namespace, name), self.list(kind, namespace)) {
            (Some(entry), _) => Lookup::Found(entry),
            (None, Some(cite)) => Lookup::Absent(cite),
            (None, None) => Lookup::NotCollected,
        }
    }

    /// Where the list of this kind starts, if it was collected whole.
    pub fn list(&self, kind: &str, namespace: &str) -> Option<Cite> {
        [namespace, ALL_NAMESPACES].into_iter().find_map(|namespace| {
            let key = |file| (kinds::key(kind, ""), namespace.to_owned(), FileId(file).cite(0));
            self.lists.range(key(0)..=key(u32::MAX)).next().map(|&(.., cite)| cite)
        })
    }

    /// The kind of each list that was collected whole.
    pub fn kinds_of_lists(&self) -> impl Iterator<Item = &str> {
        self.lists.iter().map(|(kind, ..)| kind.as_str())
    }

    /// The live object or else the manifest that a reference means. Events leave the API group out, and owner
    /// references do not say whether the owner has a namespace.
    pub fn find(&self, name: &Name) -> Option<&Entry> {
        [self.all(), self.manifests()].into_iter().find_map(|entries| {
            let start = entries.partition_point(|entry| entry.key.kind < name.kind);
            let mut rest = &entries[start..];
            while let Some(first) = rest.first().filter(|entry| entry.key.kind.starts_with(&name.kind)) {
                let same = run_of(rest, |entry| &entry.key.kind, &first.key.kind);
                let within = |namespace| {
                    run_of(run_of(same, |entry| entry.namespace(), namespace), |entry| entry.name(), &name.name)
                };
                let found = within(&name.namespace).first().or(within("").first());
                if found.is_some() && (first.key.kind == name.kind || first.kind() == name.kind) {
                    return found;
                }
                rest = &rest[same.len()..];
            }
            None
        })
    }

    /// What the Cluster screen lists: the live objects, and the manifests that have no live counterpart.
    pub fn listed(&self) -> impl Iterator<Item = &Entry> {
        let is_alone = |entry: &&Entry| self.get(&entry.key.kind, entry.namespace(), entry.name()).is_none();
        let named = self.all().iter().filter(|entry| !matches!(&*entry.key.kind, "Event" | CONTAINER_REPORT));
        named.chain(self.manifests().iter().filter(is_alone))
    }
}

impl std::ops::Index<ObjectId> for Objects {
    type Output = Entry;

    fn index(&self, id: ObjectId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

fn of_kind<'a>(entries: &'a [Entry], kind: &str) -> &'a [Entry] {
    match run_of(entries, |entry| &entry.key.kind, kind) {
        [] => run_of(entries, |entry| &entry.key.kind, &kinds::key(kind, "")),
        found => found,
    }
}

/// The entries whose `part` is `wanted`, among entries that are in the order of that part.
fn run_of<'a>(entries: &'a [Entry], part: fn(&Entry) -> &str, wanted: &str) -> &'a [Entry] {
    let rest = &entries[entries.partition_point(|entry| part(entry) < wanted)..];
    &rest[..rest.partition_point(|entry| part(entry) == wanted)]
}

impl Entry {
    fn object(&self) -> &Object {
        &self.block.parsed.objects[self.index]
    }

    /// Its outline: the top three levels, and the status of its parts.
    pub fn root(&self) -> Value<'_> {
        self.object().tree.root()
    }

    /// All of it. It is parsed on first use.
    pub fn whole(&self, store: &Store) -> Value<'_> {
        if self.is_printed() {
            self.root()
        } else {
            self.whole.get_or_init(|| self.read(store, Depth::Brief).0.into()).root()
        }
    }

    /// It is known only from what `oc get` or `oc describe` printed, which leaves much out.
    pub fn is_printed(&self) -> bool {
        self.object().bytes.is_empty()
    }

    /// It is known only from a table, so it may have labels, owners and a spec that do not show.
    pub fn is_row(&self) -> bool {
        self.object().form == Form::Row
    }

    /// What could not be read in its part of its file.
    pub fn faults_nearby(&self) -> &[Fault] {
        &self.block.parsed.faults
    }

    pub fn size(&self) -> usize {
        self.object().bytes.len()
    }

    pub fn bytes(&self, store: &Store) -> Vec<u8> {
        let (file, line, range) = (store.file(self.file), self.root().line(), &self.object().bytes);
        let Some(block) = file.blocks_with(&(line..line.saturating_add(1))).next() else { return Vec::new() };
        store.plain_block(block).get(range.start as usize..range.end as usize).unwrap_or_default().to_vec()
    }

    /// Parses it afresh, and keeps nothing.
    pub fn read(&self, store: &Store, depth: Depth) -> (Tree, Option<Fault>) {
        match store.file(self.file).content {
            Content::Objects(syntax) if !self.is_printed() => {
                object::read(&self.bytes(store), syntax, self.root().position(), depth)
            }
            _ => (self.object().tree.clone(), None),
        }
    }

    /// Without its group.
    pub fn kind(&self) -> &str {
        kinds::bare(&self.key.kind)
    }

    pub fn namespace(&self) -> &str {
        &self.key.namespace
    }

    pub fn name(&self) -> &str {
        &self.key.name
    }

    pub fn text(&self, path: &str) -> &str {
        self.root().text(path)
    }

    pub fn labels(&self) -> Value<'_> {
        self.root().at("metadata.labels")
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels().pairs().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    pub fn created(&self) -> Option<Time> {
        self.root().time("metadata.creationTimestamp")
    }

    pub fn condition_is(&self, kind: &str, status: &str) -> Option<Value<'_>> {
        self.root().condition_is(kind, status)
    }

    /// Each owner, and the reference to it.
    pub fn owners(&self) -> impl Iterator<Item = (Name, Value<'_>)> {
        self.root().list("metadata.ownerReferences").map(|owner| {
            let kind = kinds::key(owner.text("kind"), owner.text("apiVersion"));
            (Name::of(&kind, self.namespace(), owner.text("name")), owner)
        })
    }

    /// The line of one of its values, or else its first.
    pub fn cite(&self, value: Value) -> Cite {
        self.file.cite(if value.line() > 0 { value } else { self.root() }.position())
    }

    pub fn cite_at(&self, path: &str) -> Cite {
        self.cite(self.root().at(path))
    }

    pub fn start(&self) -> Cite {
        self.cite(self.root())
    }
}

fn is_manifest(object: Value, kind: &str, file: &File) -> bool {
    // A cluster makes these itself.
    if matches!(kind, "Node" | "CertificateSigningRequest") {
        return false;
    }
    if matches!(kind, "Event" | CONTAINER_REPORT) {
        return file.place.purpose == Purpose::Reference;
    }
    let has_status =
        object.at("status").entries().any(|entry| !entry.scalar().is_empty() || entry.items().next().is_some());
    let is_stored = !object.first(&["metadata.uid", "metadata.creationTimestamp"]).is_empty();
    match kind {
        _ if file.place.purpose == Purpose::Reference => true,
        // The file of a static pod may have a UID.
        "Pod" => !has_status && object.field("metadata.creationTimestamp").is_none(),
        "ClusterOperator" => !is_stored && object.conditions().next().is_none(),
        _ => !(has_status || is_stored || file.place.bundle.is_some()),
    }
}

/// Some tools leave the kind out, so the path or the fields have to tell.
fn unstated_kind<'a>(object: Value, file: &'a File) -> Option<&'a str> {
    let has = |paths: &[&str]| paths.iter().any(|path| object.at(path).exists());
    Some(match &file.place.purpose {
        _ if has(&["status.id", "State.Status"]) => CONTAINER_REPORT,
        Purpose::Objects(kind) if !kind.is_empty() => kind,
        _ if has(&["involvedObject.kind", "regarding.kind"]) => "Event",
        _ if has(&["spec.containers"]) => "Pod",
        _ if has(&["status.nodeInfo.kubeletVersion"]) => "Node",
        _ => return None,
    })
}

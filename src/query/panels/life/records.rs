//! What the kubelet, the runtime, the kernel and the events say about some containers.

use crate::cluster::Span;
use crate::cluster::container::Container;
use crate::cluster::node::NodeId;
use crate::log::{Level, Record, gist::gist, shape};
use crate::query::panels::section::View;
use crate::query::timeline::{Bar, Tone};
use crate::query::{Bundle, Spot};
use crate::search::{Catalog, Matcher};
use crate::store::Cite;
use crate::text;
use crate::time::{SECOND, Time};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::rc::Rc;

/// Records of one shape about one attempt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mentioned {
    /// The program, or "event".
    pub source: String,
    /// The first one's.
    pub text: String,
    pub spot: Spot,
    pub level: Level,
    pub span: Option<Span>,
    pub count: u64,
}

#[derive(Default)]
pub struct Records {
    /// Indexes into the cluster's containers.
    chosen: Vec<usize>,
    subjects: Vec<Subject>,
    /// The catalog's blocks that are still to read, the next one last.
    unread: Vec<usize>,
}

/// One container, and what was found about it so far.
#[derive(Default)]
struct Subject {
    /// The other containers of its pod.
    siblings: Vec<String>,
    /// Its pod's name with and without the namespace, which a summary need not repeat.
    pod_names: [String; 2],
    has_journal: bool,
    kinds: Vec<Kind>,
    by_shape: FxHashMap<(u32, Option<usize>), usize>,
}

struct Kind {
    source: String,
    text: String,
    level: Level,
    /// Each with the number of records that it stands for.
    sightings: Vec<(Option<Time>, Cite, u32)>,
}

const ID_LENGTH: usize = 12;
const MOST_KINDS: usize = 2000;
/// Past these, a kind's last sighting stands for all later ones.
const MOST_SIGHTINGS: usize = 500;
const BYTES_PER_STEP: u64 = 32 << 20;
/// The kernel names the process that it kills, and not its container.
const KILLED: &str = "Killed process";

impl Records {
    /// After one more step of reading.
    pub fn step(bundle: &Bundle, chosen: &[usize]) -> Rc<RefCell<Records>> {
        let cache = bundle.cache::<Records>();
        if cache.borrow().chosen != chosen {
            cache.replace(Records::new(bundle, chosen));
        }
        cache.borrow_mut().advance(bundle);
        cache
    }

    fn new(bundle: &Bundle, chosen: &[usize]) -> Records {
        let (catalog, containers) = (Catalog::of(bundle), &bundle.cluster.containers);
        let is_journal_of = |writer: usize, node: Option<NodeId>| {
            let writer = &catalog.writers[writer];
            !writer.is_container && !writer.program.is_empty() && writer.node == node
        };
        let subject = |own: &Container| {
            let in_pod = containers
                .iter()
                .filter(|other| (&other.pod, other.node) == (&own.pod, own.node) && other.name != own.name);
            let is_kubelet = |writer: usize| {
                let program = &catalog.writers[writer].program;
                is_journal_of(writer, own.node) && (program.contains("kube") || program.ends_with("-node"))
            };
            let has_journal = (0..catalog.writers.len()).any(is_kubelet);
            let mut subject = Subject {
                siblings: in_pod.map(|other| other.name.clone()).collect(),
                has_journal,
                ..Subject::default()
            };
            subject.pod_names = [format!("{}/{}", own.namespace, own.pod), own.pod.clone()];
            subject.add_events(bundle, own);
            subject
        };
        let is_wanted = |&number: &usize| {
            let block = &catalog.blocks[number];
            let is_own = |&writer: &usize| chosen.iter().any(|&own| is_journal_of(writer, containers[own].node));
            !bundle.store.file(block.file).place.is_history && block.writers.iter().any(is_own)
        };
        Records {
            chosen: chosen.to_vec(),
            subjects: chosen.iter().map(|&own| subject(&containers[own])).collect(),
            unread: (0..catalog.blocks.len()).rev().filter(is_wanted).collect(),
        }
    }

    fn advance(&mut self, bundle: &Bundle) {
        if self.unread.is_empty() {
            return;
        }
        let (catalog, cluster) = (Catalog::of(bundle), &bundle.cluster);
        let containers: Vec<&Container> = self.chosen.iter().map(|&index| &cluster.containers[index]).collect();
        let ids = containers.iter().flat_map(|own| &own.attempts).filter_map(|attempt| attempt.id.get(..ID_LENGTH));
        let names = containers.iter().map(|own| own.pod.as_str()).filter(|pod| !pod.is_empty());
        let words: Vec<String> = ids.chain(names).chain([KILLED]).map(regex::escape).collect();
        let Ok(matcher) = Matcher::new(&words.join("|"), true, false) else { return self.unread.clear() };
        let (mut cost, mut buffer) = (0, Vec::new());
        while let Some(block) = self.unread.pop_if(|_| cost < BYTES_PER_STEP).map(|number| &catalog.blocks[number]) {
            cost += u64::from(block.index.length);
            let (file, first) = (bundle.store.file(block.file), block.index.first_line);
            let hits = matcher.lines(bundle.store.unpack(&block.index, &mut buffer));
            let Some((last, _)) = hits.last() else { continue };
            bundle.store.each_record(file, first..first.saturating_add(last + 1), |number, _, record| {
                if hits.binary_search_by_key(&(number - first), |(rank, _)| *rank).is_err() || record.quoted.is_some() {
                    return;
                }
                let (host, message) = (text::decode(record.host), text::decode(record.message));
                let node = cluster.node_of(file.id, &host);
                let time = record.stamp.and_then(|stamp| cluster.dater(file.id, &host).date(stamp, number));
                for (container, subject) in
                    containers.iter().zip(&mut self.subjects).filter(|(own, _)| own.node == node)
                {
                    if let Some(attempt) = subject.is_meant(container, &message, record, time) {
                        let source = if record.program.is_empty() {
                            cluster.source(file.id).program.as_bytes()
                        } else {
                            record.program
                        };
                        subject.add(source, record.message, record.level, attempt, (time, file.cite(number), 1));
                    }
                }
            });
        }
    }

    pub fn is_partial(&self) -> bool {
        !self.unread.is_empty()
    }

    pub fn has_journal(&self, position: usize) -> bool {
        self.subjects[position].has_journal
    }

    /// Oldest first.
    pub fn folded(&self, bundle: &Bundle, position: usize, view: View) -> Vec<Mentioned> {
        let fold = |kind: &Kind| {
            let seen = || kind.sightings.iter().filter(|(time, ..)| view.holds(*time));
            Some(Mentioned {
                source: kind.source.clone(),
                text: kind.text.clone(),
                spot: bundle.spot(seen().next()?.1),
                level: kind.level,
                span: seen().filter_map(|(time, ..)| time.map(Span::at)).reduce(Span::join),
                count: seen().map(|(.., count)| u64::from(*count)).sum(),
            })
        };
        let mut records: Vec<Mentioned> = self.subjects[position].kinds.iter().filter_map(fold).collect();
        records.sort_by_key(|record| record.span.map(|span| span.from));
        records
    }

    pub fn marks(&self, bundle: &Bundle, position: usize) -> Vec<Bar> {
        let mut marks = Vec::new();
        for kind in &self.subjects[position].kinds {
            let tone = if kind.level >= Level::Warning { Tone::Warning } else { Tone::Plain };
            let label = format!("{}: {}", kind.source, kind.text);
            let mark = |(time, cite, _): &(Option<Time>, Cite, u32)| {
                Some(Bar::new(Span::at((*time)?), tone, &label, bundle.spot(*cite)))
            };
            marks.extend(kind.sightings.iter().filter_map(mark));
        }
        marks
    }
}

impl Subject {
    /// If the line is about this container, the attempt that it names.
    fn is_meant(
        &self,
        container: &Container,
        message: &str,
        record: &Record,
        time: Option<Time>,
    ) -> Option<Option<usize>> {
        let attempts = &container.attempts;
        let named = attempts.iter().position(|own| own.id.get(..ID_LENGTH).is_some_and(|id| message.contains(id)));
        let killed = attempts.iter().position(|own| {
            let is_then = own.finished.zip(time).is_some_and(|(finished, time)| (finished - time).abs() <= 5 * SECOND);
            own.reason == "OOMKilled" && is_then && message.contains(KILLED)
        });
        if named.or(killed).is_some() {
            return Some(named.or(killed));
        }
        let is_inside = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
        let mut places = message.match_indices(&container.pod).filter(|_| !container.pod.is_empty());
        places.find(|(at, pod)| {
            !message[at + pod.len()..].starts_with(is_inside) && !message[..*at].ends_with(is_inside)
        })?;
        let rest = message.replace(&container.pod, " ");
        let names = |name: &str| {
            rest.split(|letter| !is_inside(letter)).any(|word| word == name && *name != container.namespace)
        };
        let names_id = rest.split(|letter: char| !letter.is_ascii_hexdigit()).any(|word| word.len() == 64);
        let is_about_pod = !names_id && !self.siblings.iter().any(|sibling| names(sibling));
        let matters = record.level >= Level::Warning || (message.contains("SyncLoop") && !message.contains("(probe)"));
        ((!container.name.is_empty() && names(&container.name)) || (is_about_pod && matters)).then_some(None)
    }

    fn add_events(&mut self, bundle: &Bundle, container: &Container) {
        for event in &bundle.cluster.events {
            let is_own = event.kind == "Pod"
                && event.name == container.pod
                && (event.namespace == container.namespace || container.namespace.is_empty())
                && (event.container == container.name || event.container.is_empty() || container.name.is_empty());
            let is_node_out_of_memory =
                event.reason == "SystemOOM" && event.node.is_some() && event.node == container.node;
            if is_own || is_node_out_of_memory {
                let level = if event.is_warning { Level::Warning } else { Level::Info };
                let message = format!("{}: {}", event.reason, event.message);
                for (time, count) in
                    [(event.first, 1), (event.last, event.count - 1)].into_iter().filter(|own| own.1 > 0)
                {
                    self.add(b"event", message.as_bytes(), level, None, (time, event.cite, count));
                }
            }
        }
    }

    fn add(
        &mut self,
        source: &[u8],
        message: &[u8],
        level: Level,
        attempt: Option<usize>,
        sighting: (Option<Time>, Cite, u32),
    ) {
        let index = *self.by_shape.entry((shape::id(message, &mut Vec::new()), attempt)).or_insert(self.kinds.len());
        if index == self.kinds.len() && index < MOST_KINDS {
            let long_names = self.pod_names.iter().filter(|name| name.len() > 20);
            let text =
                text::shorten_middle(&long_names.fold(words_of(message), |text, name| text.replace(name, "…")), 260);
            self.kinds.push(Kind { source: text::display(source), text, level, sightings: Vec::new() });
        }
        let Some(Kind { sightings, .. }) = self.kinds.get_mut(index) else { return };
        match sightings.get_mut(MOST_SIGHTINGS - 1) {
            Some(last) => *last = (sighting.0, sighting.1, last.2.saturating_add(sighting.2)),
            None => sightings.push(sighting),
        }
    }
}

/// The gist of a structured line leaves out its keys, which here often are the news. Ids are cut as `crictl` cuts them.
fn words_of(message: &[u8]) -> String {
    let whole = text::one_line(&text::display(message));
    let said = Some(gist(message)).filter(|gist| gist.contains(": ") && !whole.contains("PLEG")).unwrap_or(whole);
    let words = said.split_inclusive(|letter: char| !letter.is_ascii_hexdigit()).map(|word| {
        let digits = word.bytes().take_while(u8::is_ascii_hexdigit).count();
        if digits >= 32 { format!("{}{}", &word[..ID_LENGTH], &word[digits..]) } else { word.to_owned() }
    });
    words.collect()
}

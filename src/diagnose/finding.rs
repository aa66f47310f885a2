//! A finding: one problem, with where and when it was seen, and what it has to do with the others.

use crate::cluster::node::NodeId;
use crate::rules::{Component, Nature, Rule};
use crate::store::{Cite, File, FileId};
use crate::time::Time;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Cause,
    Consequence,
    Notice,
    Noise,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["cause", "consequence", "notice", "noise"][self as usize]
    }
}

/// How a finding stood when the bundle was collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    /// Still going, and for long enough to matter.
    Active,
    /// Still going, but healthy clusters do this for as long.
    Brief,
    /// No longer seen, though nothing shows that it was mended.
    Stopped,
    /// Over, or of no account.
    Cleared,
}

#[derive(Clone, Debug)]
pub struct Reason {
    pub text: String,
    pub cite: Option<Cite>,
}

/// The events of one second on one node.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub time: Option<Time>,
    pub cite: Cite,
    pub count: u32,
    pub node: Option<NodeId>,
}

/// Where a finding was seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub node: Option<NodeId>,
    pub namespace: String,
    pub pod: String,
    /// The container or the unit. For an object other than a pod, its kind and name.
    pub program: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Broken {
    Containers(Vec<usize>),
    Unit,
    Node,
    Operator(String),
    Object,
    Progress,
}

/// Lines that say why something broke: the end of its log, or its own status.
#[derive(Clone, Debug)]
pub struct Words {
    pub file: FileId,
    pub lines: Range<u32>,
    /// In a journal, the program whose lines count.
    pub program: Option<String>,
    pub node: Option<NodeId>,
    /// The text, if these are an object's words and not a log's.
    pub message: Option<String>,
    pub time: Option<Time>,
    /// The text is a condition's, and so may only pass on another program's failure.
    pub is_condition: bool,
}

impl Words {
    /// A Go panic can put thousands of lines of stack after its one useful line.
    const TAIL: u32 = 3000;

    pub fn before(cite: Cite, node: Option<NodeId>, time: Option<Time>) -> Words {
        let lines = cite.line.saturating_sub(Words::TAIL)..cite.line;
        Words { file: cite.file, lines, program: None, node, message: None, time, is_condition: false }
    }

    pub fn log_end(file: &File, node: Option<NodeId>) -> Words {
        Words::before(file.cite(file.lines.saturating_add(1)), node, None)
    }

    pub fn status(cite: Cite, message: &str, node: Option<NodeId>, time: Option<Time>) -> Words {
        let (lines, message) = (cite.line..cite.line.saturating_add(1), Some(message.to_owned()));
        Words { lines, message, ..Words::before(cite, node, time) }
    }

    pub fn condition(cite: Cite, message: &str, node: Option<NodeId>, time: Option<Time>) -> Words {
        Words { is_condition: true, ..Words::status(cite, message, node, time) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// One names the other, or is its last words.
    Direct,
    /// They share a pod, a namespace or a node.
    Near,
    /// One needs the other, and the times fit.
    Inferred,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub cause: usize,
    pub strength: Strength,
    pub is_by_address: bool,
    pub reason: Reason,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: String,
    pub rule: String,
    pub title: String,
    pub nature: Nature,
    pub component: Component,
    pub is_local: bool,
    /// It only reports that something else is wrong.
    pub restates: bool,
    /// It is an order of events, which stays wrong however long ago it was.
    pub is_about_order: bool,
    /// Its lines prove that something does not work, whatever the objects say.
    pub breaks: bool,
    /// An operator or a pool said it, perhaps of a pod that is failing.
    pub is_relayed: bool,
    /// It was seen in an excerpt, which cannot show how long it lasted.
    pub is_in_excerpt: bool,
    /// It never lasted or repeated as much as its rule asks.
    pub is_fleeting: bool,
    /// No rule knows it, but its words name what is wrong.
    pub is_concrete: bool,
    /// If it is still going, only those where it is.
    pub nodes: BTreeSet<NodeId>,
    /// How many other nodes had it earlier.
    pub former_nodes: usize,
    /// Those in which it was still going come first.
    pub origins: Vec<Origin>,
    /// Oldest first, without echoes.
    pub hits: Vec<Hit>,
    /// Every line that it matched, echoes included, in order.
    pub lines: Vec<Cite>,
    pub count: u64,
    pub echoes: u64,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// When its latest unbroken run began.
    pub onset: Option<Time>,
    pub period: Option<i64>,
    pub standing: Standing,
    /// The addresses that it blames, each with the node that dialled.
    pub blames: BTreeSet<(String, Option<NodeId>)>,
    pub broken: Option<Broken>,
    pub words: Vec<Words>,
    pub evidence: Vec<Cite>,
    pub role: Role,
    pub why: Vec<Reason>,
    pub open_question: Option<String>,
    pub caused_by: Vec<Link>,
    /// It takes no part in the ranking, for a reason that is in `why`.
    pub is_excused: bool,
    /// If it stands for several that were folded into one row: each of them, itself included.
    pub parts: Vec<super::fold::Part>,
}

impl Finding {
    /// `subject` tells the findings of one rule apart. The id holds only its hash, so a link leaks no log text.
    pub fn new(rule: &Rule, subject: &str, title: &str) -> Finding {
        let hash = xxhash_rust::xxh3::xxh3_64(subject.as_bytes());
        Finding {
            id: if subject.is_empty() { rule.id.clone() } else { format!("{}-{:08x}", rule.id, hash as u32) },
            rule: rule.id.clone(),
            title: crate::text::one_line(title),
            nature: rule.nature,
            component: rule.component,
            is_local: rule.local,
            restates: rule.restates,
            breaks: rule.breaks,
            is_about_order: !rule.order.is_empty(),
            is_relayed: false,
            is_in_excerpt: false,
            is_fleeting: false,
            is_concrete: false,
            nodes: BTreeSet::new(),
            former_nodes: 0,
            origins: Vec::new(),
            hits: Vec::new(),
            lines: Vec::new(),
            count: 0,
            echoes: 0,
            first: None,
            last: None,
            onset: None,
            period: None,
            standing: Standing::Active,
            blames: BTreeSet::new(),
            broken: None,
            words: Vec::new(),
            evidence: Vec::new(),
            role: Role::Noise,
            why: Vec::new(),
            open_question: None,
            caused_by: Vec::new(),
            is_excused: false,
            parts: Vec::new(),
        }
    }

    /// Adds one event, for findings that a check makes.
    pub fn saw(&mut self, time: Option<Time>, cite: Cite, node: Option<NodeId>) {
        let at = self.hits.partition_point(|hit| hit.time <= time);
        self.hits.insert(at, Hit { time, cite, count: 1, node });
        self.nodes.extend(node);
        self.count += 1;
        self.first = [self.first, time].into_iter().flatten().min();
        (self.last, self.onset) = (self.last.max(time), self.first);
        self.show(cite);
    }

    pub fn show(&mut self, cite: Cite) {
        if self.evidence.len() < 10 && !self.evidence.contains(&cite) {
            self.evidence.push(cite);
        }
    }

    pub fn because(&mut self, text: impl AsRef<str>, cite: Option<Cite>) {
        let text = crate::text::one_line(text.as_ref());
        if !self.why.iter().any(|reason| reason.text == text) {
            self.why.push(Reason { text, cite });
        }
    }

    pub fn clear(&mut self, text: impl AsRef<str>, cite: Option<Cite>) {
        self.standing = Standing::Cleared;
        self.because(text, cite);
    }

    /// The last line that it matched among these.
    pub fn last_line_in(&self, file: FileId, lines: &Range<u32>) -> Option<u32> {
        let end = self.lines.partition_point(|cite| *cite < Cite { file, line: lines.end });
        self.lines[..end].last().filter(|cite| cite.file == file && cite.line >= lines.start).map(|cite| cite.line)
    }

    pub fn matched(&self, cite: Cite) -> bool {
        self.lines.binary_search(&cite).is_ok()
    }

    /// It can explain something, or need explaining.
    pub fn is_in_play(&self) -> bool {
        !self.is_excused && self.standing != Standing::Cleared && self.nature != Nature::Harmless
    }

    pub fn is_active(&self) -> bool {
        self.is_in_play() && self.standing == Standing::Active
    }
}

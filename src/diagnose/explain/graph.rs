//! The problems, and what explains each. It never holds a cycle.

use crate::diagnose::Input;
use crate::diagnose::detect::outlived;
use crate::diagnose::detect::status::StatusMessage;
use crate::diagnose::episode::Status;
use crate::diagnose::logs::{Detail, Line};
use crate::diagnose::problem::{Class, Kind, Origin, Problem};
use crate::diagnose::story::Story;
use crate::rules::Rule;
use crate::store::Cite;
use crate::topology::{Dependency, Entity, Relation};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::rc::Rc;

/// An index into the graph's problems.
pub type Id = usize;

#[derive(Clone, Debug)]
pub struct Explanation {
    pub cause: Id,
    pub basis: Basis,
    /// From where the effect is to where the cause is.
    pub via: Vec<Dependency>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// The cause stands in the effect's last lines or its status.
    OwnOutput(Cite, Detail),
    SameLine(Cite),
    /// The effect depends on where the cause is, and the one would make the other.
    Dependency,
    /// The cause is a lasting error of the program that is responsible for the effect.
    LastingError(Detail),
    /// The same program or pod reports the cause, and the times fit.
    SamePlace,
    /// The declared table or the effect's rule says that it needs what is failing, and the times fit.
    Declared,
}

impl Explanation {
    pub fn is_cited(&self) -> bool {
        matches!(self.basis, Basis::OwnOutput(..) | Basis::SameLine(_) | Basis::Dependency)
            && self.via.iter().all(|hop| hop.cite.is_some())
    }

    pub fn is_call(&self) -> bool {
        self.via.iter().any(|hop| hop.relation == Relation::Calls)
    }
}

struct Vertex<'a> {
    problem: Problem,
    rule: &'a Rule,
    entities: Vec<Entity>,
    causes: Vec<Explanation>,
    set_aside: Option<String>,
    /// It is what a broken thing said last, which still holds however briefly or long ago it was said.
    is_confirmed: bool,
}

pub struct Graph<'a> {
    pub input: &'a Input<'a>,
    pub story: Option<&'a Story>,
    /// The bundle shows what works, so a failure that breaks nothing can be told from one that does.
    pub knows_state: bool,
    vertices: Vec<Vertex<'a>>,
    by_id: FxHashMap<String, Id>,
    by_entity: FxHashMap<Entity, Vec<Id>>,
    messages: FxHashMap<Cite, &'a str>,
    set_aside: &'a dyn Fn(&Problem) -> Option<String>,
    /// Each link that would have closed a cycle, with the problems in that cycle.
    pub cycles: Vec<(Vec<Id>, Explanation)>,
    /// Errors that only stand nearby, each with the unexplained problem that it stands near.
    pub leads: Vec<(Option<Id>, Origin, Vec<Line>)>,
}

const MOST_CAUSES: usize = 4;

impl std::ops::Index<Id> for Graph<'_> {
    type Output = Problem;

    fn index(&self, id: Id) -> &Problem {
        &self.vertices[id].problem
    }
}

impl<'a> Graph<'a> {
    pub fn new(
        input: &'a Input<'a>,
        story: Option<&'a Story>,
        messages: &'a [StatusMessage],
        set_aside: &'a dyn Fn(&Problem) -> Option<String>,
    ) -> Graph<'a> {
        let messages = messages.iter().map(|message| (message.cite, message.text.as_str())).collect();
        let (vertices, by_id, by_entity, cycles, leads) = Default::default();
        let knows_state = crate::diagnose::story::knows_state(input.cluster, story);
        Graph { input, story, knows_state, vertices, by_id, by_entity, messages, set_aside, cycles, leads }
    }

    /// A problem that is known already gains the new one's places and lines.
    pub fn add(&mut self, mut problem: Problem) -> Id {
        let id = *self.by_id.entry(problem.id.clone()).or_insert(self.vertices.len());
        let entities: Vec<Entity> = problem.origins.iter().take(250).map(|origin| self.input.entity(origin)).collect();
        match self.vertices.get_mut(id) {
            Some(known) => merge(&mut known.problem, problem),
            None => {
                if problem.kind != Kind::Stalled {
                    outlived::resolve(self.input, self.story, &mut problem);
                }
                let (rule, set_aside) = (self.input.rule(&problem), (self.set_aside)(&problem));
                self.vertices.push(Vertex {
                    problem,
                    rule,
                    entities: Vec::new(),
                    causes: Vec::new(),
                    set_aside,
                    is_confirmed: false,
                });
            }
        }
        for entity in entities {
            let here = self.by_entity.entry(entity.clone()).or_default();
            if !here.contains(&id) {
                here.push(id);
                self.vertices[id].entities.push(entity);
            }
        }
        id
    }

    /// A failure that is set aside takes all its lines with it, whichever other rule or check saw them too.
    pub fn spread_set_aside(&mut self) {
        let aside: Vec<Id> = self.ids().filter(|&id| self.set_aside(id).is_some()).collect();
        for id in self.ids().filter(|_| !aside.is_empty()) {
            let (problem, lines) = (&self[id], &self[id].evidence);
            let covers = |&&other: &&Id| {
                !problem.is_state() && !lines.is_empty() && lines.iter().all(|cite| self[other].episode.has_line(*cite))
            };
            if let Some(&other) = aside.iter().find(covers).filter(|_| self.set_aside(id).is_none()) {
                self.set_aside_with(id, other);
            }
        }
    }

    pub fn set_aside_with(&mut self, id: Id, other: Id) {
        self.vertices[id].set_aside = self.vertices[other].set_aside.clone();
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.vertices.len()
    }

    /// The problems that can explain something, or need explaining.
    pub fn open(&self) -> Vec<Id> {
        self.ids().filter(|&id| self.is_open(id)).collect()
    }

    pub fn is_open(&self, id: Id) -> bool {
        self[id].is_open() && self.vertices[id].set_aside.is_none()
    }

    pub fn status(&self, id: Id) -> Status {
        if self.vertices[id].is_confirmed { Status::Ongoing } else { self[id].episode.status }
    }

    pub fn is_ongoing(&self, id: Id) -> bool {
        self.is_open(id) && self.status(id) == Status::Ongoing
    }

    /// It was still going at collection, for however short a time.
    pub fn is_current(&self, id: Id) -> bool {
        self.is_open(id) && self.status(id) <= Status::Transient
    }

    pub fn confirm(&mut self, id: Id) {
        self.vertices[id].is_confirmed = self[id].is_open();
    }

    pub fn set_aside(&self, id: Id) -> Option<&str> {
        self.vertices[id].set_aside.as_deref()
    }

    pub fn rule(&self, id: Id) -> &'a Rule {
        self.vertices[id].rule
    }

    pub fn entities(&self, id: Id) -> &[Entity] {
        &self.vertices[id].entities
    }

    /// The open problems of an entity.
    pub fn at(&self, entity: &Entity) -> impl Iterator<Item = Id> + use<'_, 'a> {
        self.by_entity.get(entity).into_iter().flatten().copied().filter(|&id| self.is_open(id))
    }

    pub fn share_entity(&self, one: Id, other: Id) -> bool {
        self.entities(one).iter().take(30).any(|entity| self.by_entity[entity].contains(&other))
    }

    /// Whether a rule or a check has more to say of this line than that something else is wrong.
    pub fn knows_line(&self, cite: Cite) -> bool {
        self.ids().any(|id| {
            (self[id].class != Class::Report || self.set_aside(id).is_some()) && self[id].episode.has_line(cite)
        })
    }

    pub fn is_harmless_line(&self, cite: Cite) -> bool {
        self.ids().any(|id| self[id].class == Class::Harmless && self[id].episode.has_line(cite))
    }

    /// The whole message at a line, without the header of its log.
    pub fn text_at(&self, cite: Cite) -> String {
        let mut text = self.messages.get(&cite).map(|text| crate::text::one_line(text));
        text = text.or_else(|| Some(self.input.store.fragment(cite)?.text));
        if text.is_none() {
            let (store, lines) = (self.input.store, cite.line..cite.line.saturating_add(1));
            store.each_record(store.file(cite.file), lines, |_, _, record| {
                text = Some(crate::log::gist::gist(record.message))
            });
        }
        text.unwrap_or_default()
    }

    pub fn causes(&self, id: Id) -> &[Explanation] {
        &self.vertices[id].causes
    }

    /// Says whether the cause now explains the effect.
    pub fn link(&mut self, effect: Id, cause: Id, basis: Basis, via: Vec<Dependency>) -> bool {
        let explanation = Explanation { cause, basis, via };
        if effect == cause || !self.is_open(cause) || !self.is_open(effect) {
            return false;
        }
        if let Some(cycle) = self.trail(cause, effect, false) {
            self.cycles.push((cycle, explanation));
            return false;
        }
        let is_best = self.causes(effect).iter().all(|link| self[cause].class < self[link.cause].class);
        if self.trail(effect, cause, explanation.is_cited()).is_none()
            && (is_best || self.causes(effect).len() < MOST_CAUSES)
        {
            self.vertices[effect].causes.push(explanation);
        }
        true
    }

    /// All that explain a problem, itself first, each with the one before it.
    fn walk(&self, from: Id, is_cited: bool) -> Vec<(Id, usize)> {
        let (mut found, mut queue) = (vec![(from, 0)], VecDeque::from([0]));
        while let Some(at) = queue.pop_front() {
            for link in self.causes(found[at].0).iter().filter(|link| !is_cited || link.is_cited()) {
                if found.iter().all(|(known, _)| *known != link.cause) {
                    queue.push_back(found.len());
                    found.push((link.cause, at));
                }
            }
        }
        found
    }

    /// The shortest way from an effect along its causes to `to`.
    pub fn trail(&self, from: Id, to: Id, is_cited: bool) -> Option<Vec<Id>> {
        let found = self.walk(from, is_cited);
        let end = found.iter().position(|(id, _)| *id == to)?;
        let mut trail: Vec<Id> =
            std::iter::successors(Some(end), |&at| (at > 0).then(|| found[at].1)).map(|at| found[at].0).collect();
        trail.reverse();
        Some(trail)
    }

    /// A problem, and all that explain it.
    pub fn upstream(&self, from: Id) -> impl Iterator<Item = Id> + use<> {
        self.walk(from, false).into_iter().map(|(id, _)| id)
    }

    /// Where the trails from a problem end.
    pub fn roots(&self, from: Id) -> Vec<Id> {
        self.upstream(from).filter(|&id| self.causes(id).is_empty()).collect()
    }

    /// The most that any of them says.
    pub fn root_class(&self, from: Id) -> Class {
        self.roots(from).into_iter().map(|root| self[root].class).min().unwrap_or(Class::Harmless)
    }

    /// Nothing explains it, or only waits and reports do.
    pub fn is_dead_end(&self, id: Id) -> bool {
        self.roots(id).into_iter().all(|root| root == id || self[root].class >= Class::Wait)
    }
}

fn merge(known: &mut Problem, new: Problem) {
    let onset = [known.episode.onset, new.episode.onset].into_iter().flatten().min();
    let unseen: Vec<_> =
        new.episode.hits.iter().filter(|hit| known.episode.hits.iter().all(|own| own.cite != hit.cite)).collect();
    unseen.into_iter().for_each(|hit| known.saw(hit.time, hit.cite, hit.node));
    Rc::make_mut(&mut known.episode.lines).extend(new.episode.lines.iter());
    Rc::make_mut(&mut known.episode.lines).sort_unstable();
    known.origins.extend(new.origins);
    known.origins.dedup();
    (known.episode.onset, known.episode.status) = (onset, known.episode.status.min(new.episode.status));
    known.class = known.class.min(new.class);
    known.gravity = known.gravity.into_iter().chain(new.gravity).min();
    new.evidence.into_iter().filter(|_| new.kind == Kind::Spec).for_each(|cite| known.show(cite));
}

//! From what is broken to the last thing that it said, whether or not a rule knows that.

use super::{Basis, Graph, Id};
use crate::diagnose::episode::Status;
use crate::diagnose::logs::{self, Detail, FinalError, Line, Output};
use crate::diagnose::problem::{Class, Kind, Origin, Problem};
use crate::log::{Level, shape};
use crate::rules::Component;
use std::rc::Rc;

/// Each log that is read costs a block, so in a flood of failures only the gravest are read on several nodes.
const MOST_READ_WIDELY: usize = 30;
const MOST_LOGS_OF_ONE: usize = 6;

pub fn explain(graph: &mut Graph, broken: Id, rank: usize) {
    let (messages, logs): (Vec<Output>, Vec<Output>) =
        graph[broken].outputs.iter().cloned().partition(|output| output.message.is_some());
    let logs = logs.iter().take(if rank < MOST_READ_WIDELY { MOST_LOGS_OF_ONE } else { 1 });
    let (out_of_memory, messages): (Vec<&Output>, Vec<&Output>) =
        messages.iter().take(40).partition(|output| output.message.as_deref() == Some("OOMKilled"));
    let has_dependency = graph.causes(broken).iter().any(|link| link.is_cited());
    let mut answered = Vec::new();
    for output in out_of_memory.into_iter().chain(logs).chain(messages) {
        let error = logs::final_error(graph.input, output, &|cite| graph.is_harmless_line(cite));
        let Some(error) = error.filter(|error| !output.is_killed || error.line.level == Level::Fatal) else { continue };
        let (known, is_explained) = link_known(graph, broken, output, &error);
        if is_explained {
            // A status such as "Back-off pulling image" leaves the reason to an event beside it.
            if output.message.is_none() || output.is_condition || known.iter().any(|&id| graph[id].is_fault()) {
                answered.push(output.node);
            }
            continue;
        }
        let is_news = graph.causes(broken).is_empty() || error.detail != Detail::Neutral || output.message.is_none();
        if is_news
            && !has_dependency
            && !answered.contains(&output.node)
            && let Some(unknown) = add_unknown(graph, broken, output, &error)
        {
            // What it waited for explains the waiting too.
            for cause in known.into_iter().filter(|_| error.detail == Detail::Wait) {
                graph.link(unknown, cause, Basis::SameLine(error.line.cite), Vec::new());
            }
            graph.link(broken, unknown, Basis::OwnOutput(error.line.cite, error.detail), Vec::new());
            answered.push(output.node);
        }
    }
}

/// Links the known problems that stand in the output. Says whether one of them is its final error.
fn link_known(graph: &mut Graph, broken: Id, output: &Output, error: &FinalError) -> (Vec<Id>, bool) {
    let (mut linked, mut is_explained) = (Vec::new(), false);
    for id in graph.ids().filter(|&id| id != broken) {
        let problem = &graph[id];
        let Some(line) = problem.episode.last_line_in(output.cite(error.context_from), output.lines.end) else {
            continue;
        };
        let (is_final, is_close) = (problem.episode.has_line(error.line.cite), line + 3 >= error.line.cite.line);
        if graph.set_aside(id).is_some() {
            is_explained |= is_final || is_close && problem.is_fault();
            continue;
        }
        if problem.class == Class::Harmless {
            is_explained |= is_final && output.message.is_some() && error.line.text.len() < 200;
            continue;
        }
        // That a node is silent is what its own problem says, and no reason for it.
        // So is a probe's failed connection to a container that does not answer.
        let is_same_news =
            graph[broken].kind == Kind::Node && problem.component == Component::Kubelet && !problem.is_fault()
                || output.is_probe && matches!(problem.kind, Kind::Unreachable(_));
        // One status line can hold a summary that a rule knows and, further on, a reason that none does.
        let has_more = error.detail >= Detail::Error
            && (problem.class == Class::Report || output.is_condition && !problem.is_fault());
        let is_vague = !error.is_decisive || error.detail <= Detail::Wait;
        let bears_on_it = is_final || is_vague || (is_close && problem.is_fault());
        if !problem.is_open()
            || problem.is_state()
            || problem.kind == Kind::Message
            || is_same_news
            || has_more
            || !bears_on_it
        {
            continue;
        }
        is_explained |= is_final || problem.is_fault() || error.detail <= Detail::Wait && is_close;
        let is_reason = problem.class != Class::Report || graph[broken].class == Class::Report;
        let basis =
            if is_final || is_close { Basis::OwnOutput(output.cite(line), error.detail) } else { Basis::SamePlace };
        if (is_final || is_close) && graph.status(broken) == Status::Ongoing {
            graph.confirm(id);
        }
        if is_reason && graph.link(broken, id, basis, Vec::new()) {
            linked.push(id);
        }
    }
    (linked, is_explained)
}

fn add_unknown(graph: &mut Graph, broken: Id, output: &Output, error: &FinalError) -> Option<Id> {
    let owner = &graph[broken];
    let is_container = matches!(owner.kind, Kind::Containers(..));
    // An object that only says what it waits for adds nothing to its own problem.
    let only_waits =
        error.detail <= Detail::Wait && error.detail != Detail::Neutral && output.message.is_some() && !is_container;
    let is_routine = error.detail == Detail::Neutral
        && (matches!(owner.kind, Kind::Hung(_)) || output.message.is_none() && !output.has_exited);
    if error.detail == Detail::Vague
        || only_waits
        || is_routine
        || (owner.kind == Kind::Node && error.detail < Detail::Error)
    {
        return None;
    }
    let origin = owner.origins.iter().find(|origin| origin.node == output.node).or(owner.origins.first())?.clone();
    let speaker = match &owner.kind {
        Kind::Containers(_, members) => graph.input.cluster.containers[*members.first()?].title(),
        _ => origin.program.clone(),
    };
    let mut problem = message(graph, &speaker, origin, std::slice::from_ref(&error.line), owner.component)?;
    (problem.episode.status, problem.episode.onset) =
        (owner.episode.status, [problem.episode.onset, owner.episode.onset].into_iter().flatten().min());
    problem.class = match error.detail {
        Detail::Wait => Class::Wait,
        // An operator's message may only repeat a failure of the pods that it manages.
        detail if output.is_condition && detail < Detail::Specific => Class::Error,
        _ if output.message.is_some() || output.has_exited => Class::Fatal,
        _ => Class::Error,
    };
    if !error.is_decisive && output.has_exited {
        problem.open_question =
            Some("This line is not marked as fatal. Is it really what stopped the program?".to_owned());
    }
    Some(graph.add(problem))
}

/// The problem for lines that no rule knows. One message from one program is one problem.
pub fn message(graph: &Graph, speaker: &str, origin: Origin, lines: &[Line], component: Component) -> Option<Problem> {
    let kind = speaker.split(' ').next().filter(|word| *word == "Machine").unwrap_or(speaker);
    let said = logs::core(&lines.last()?.text);
    let subject = format!("{kind} {}", shape::of(said.as_bytes()));
    let title = if speaker.is_empty() { said.to_owned() } else { format!("{speaker} on {{node}}: {said}") };
    let mut problem = Problem::new(graph.input.check("unknown-failure")?, &subject, Kind::Message, &title);
    lines.iter().rev().for_each(|line| problem.saw(line.time, line.cite, origin.node));
    problem.evidence.truncate(3);
    problem.episode.lines = Rc::new(lines.iter().map(|line| line.cite).collect());
    Some(Problem { component, class: Class::Error, origins: vec![origin], ..problem })
}

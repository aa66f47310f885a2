//! The verdict, and the story of the bootstrap or the upgrade.

use super::beside;
use crate::diagnose::story::Progress;
use crate::query::overview::{BundleInfo, StepView, StoryView};
use crate::share::link::Link;
use crate::text::count;
use crate::time::duration;
use crate::ui::engine::use_engine;
use crate::ui::nav::use_nav;
use crate::ui::{format, widgets};
use yew::prelude::*;

#[component]
pub fn Verdict() -> Html {
    let (engine, nav) = (use_engine(), use_nav());
    let (overview, verdict) = (&engine.overview, &engine.overview.verdict);
    let story = overview
        .story
        .as_ref()
        .map(|story| if story.is_bootstrap { milestones(story, &nav) } else { upgrade(story, &nav) });
    html! {
        <section class="card verdict" data-verdict={verdict.state.name()}>
            <div class="toolbar">
                if !nav.conclusion().is_empty() { <strong>{ "gatherscope's own answer" }</strong> }
                <span class={classes!("badge", "state", verdict.state.name())}>{ &verdict.label }</span>
                <span class="muted facts">{ facts(&overview.bundle, overview.nodes.len()) }</span>
            </div>
            <h2>{ &verdict.summary }</h2>
            <p class="muted">{ &verdict.detail }</p>
            { overview.upgrade.as_ref().map(|upgrade| super::upgrade::summary(upgrade, &nav)).or(story) }
            <super::install::Attempts />
        </section>
    }
}

fn facts(info: &BundleInfo, nodes: usize) -> String {
    let counts = [
        (nodes, "host"),
        (info.pods, "pod"),
        (info.containers, "container"),
        (info.restarts as usize, "restart"),
        (info.operators, "operator"),
    ];
    let mut facts: Vec<String> = info.version.iter().map(|version| crate::text::shorten(version, 24)).collect();
    facts.extend(counts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)));
    facts.extend(
        (info.events > 0)
            .then(|| format!("{} ({})", count(info.events, "event"), count(info.warning_events, "warning"))),
    );
    facts.extend([count(info.files, "file"), count(info.log_lines, "log line")]);
    facts.join(" · ")
}

pub fn progress_class(progress: Progress) -> &'static str {
    ["done", "waiting", "pending", "unknown"][progress as usize]
}

fn milestones(story: &StoryView, link: &Link) -> Html {
    let milestone = |step: &StepView| {
        let note = match (step.progress, step.time) {
            (Progress::Waiting, _) => {
                story.waited.map_or("waiting".to_owned(), |waited| format!("no progress in {}", duration(waited)))
            }
            (_, Some(time)) => format::clock(time),
            (Progress::Done, None) => "implied".to_owned(),
            (Progress::Unknown, None) => "no log".to_owned(),
            (Progress::Pending, None) => "not reached".to_owned(),
        };
        let note = step.spot.as_ref().map_or_else(|| html! { &note }, |spot| widgets::link(&beside(link, spot), &note));
        html! { <li class={progress_class(step.progress)}><span>{ format!("{} {}", step.name, step.detail) }</span><small>{ note }</small></li> }
    };
    html! { <ol class="milestones" aria-label="Milestones">{ for story.steps.iter().map(milestone) }</ol> }
}

fn upgrade(story: &StoryView, link: &Link) -> Html {
    let with = |progress| story.steps.iter().filter(move |step| step.progress == progress);
    let name = |step: &StepView| {
        step.spot.as_ref().map_or_else(|| html! { &step.name }, |spot| widgets::link(&beside(link, spot), &step.name))
    };
    let group = |progress, heading: &str| {
        html! {
            if with(progress).next().is_some() {
                <details>
                    <summary>{ format!("{heading}: {}", with(progress).count()) }</summary>
                    <ul class="inline">{ for with(progress).map(|step| html! { <li>{ name(step) }</li> }) }</ul>
                </details>
            }
        }
    };
    html! {
        <div class="upgrade">
            <h3>{ &story.title }</h3>
            <ol class="milestones" aria-hidden="true">{ for story.steps.iter().map(|step| html! { <li class={progress_class(step.progress)} title={step.name.clone()} /> }) }</ol>
            <ul class="plain">{ for with(Progress::Waiting).take(6).map(|step| html! { <li>{ "Waits on " }{ name(step) }{ ": " }{ &step.detail }</li> }) }</ul>
            { group(Progress::Done, "Done") }
            { group(Progress::Pending, "Not begun") }
        </div>
    }
}

//! Shows YAML, a decoded file or a difference. It can be searched and folded, and secrets stay hidden until clicked.

use super::reading;
use crate::query::resources::{Change, GetText, SaveText, Subject, TextRow};
use crate::search::Matcher;
use crate::text::thousands;
use crate::ui::engine::{use_engine, use_query};
use crate::ui::nav::use_nav;
use crate::ui::widgets::dom::use_keys;
use crate::ui::widgets::{self, filter_box, secret::Secret};
use std::ops::Range;
use web_sys::Element;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub subject: Subject,
    /// What comes first in the toolbar.
    #[prop_or_default]
    pub lead: Html,
}

#[component]
pub fn Reader(props: &Props) -> Html {
    let (engine, nav, view) = (use_engine(), use_nav(), use_node_ref());
    let (find, toggled) = (nav.text("find"), nav.all("fold").filter_map(|row| row.parse().ok()).collect());
    let reply =
        use_query(GetText { subject: props.subject.clone(), find: find.clone(), current: nav.number("row"), toggled });
    let text = reply.as_deref().and_then(|reply| reply.as_ref().ok());
    let (current, neighbours) = text.map_or((None, None), |text| (text.current, text.neighbours));
    use_effect_with((current, view.clone()), |(_, view)| _ = show_marked(view));
    let step = {
        let nav = nav.clone();
        Callback::from(move |is_backward: bool| {
            let row = neighbours.map(|(before, after)| if is_backward { before } else { after });
            row.into_iter().for_each(|row| nav.replace(nav.with("row", row)));
        })
    };
    let rows = text.iter().flat_map(|text| &text.lines).map(|line| line.row);
    let (above, below) =
        (rows.clone().rfind(|row| Some(*row) < current), rows.clone().find(|row| Some(*row) > current));
    use_keys({
        let (nav, step) = (nav.clone(), step.clone());
        move |key| {
            match (key, above, below) {
                ("n" | "N", ..) => step.emit(key == "N"),
                ("k", Some(row), _) | ("j", _, Some(row)) => nav.replace(nav.with("row", row)),
                _ => return false,
            }
            true
        }
    });
    let Some(text) = text else { return reading(reply.as_deref().and_then(|reply| reply.as_ref().err())) };
    let matcher = Matcher::typed(&find);
    let line = |line: &TextRow| {
        let TextRow { row, is_folded, .. } = *line;
        let hits = matcher.as_ref().map(|matcher| matcher.places(&line.text)).unwrap_or_default();
        let change = ["", "", "added", "removed", "heading"][line.change as usize];
        let (own, own_link) = (nav.clone(), nav.toggling("fold", &row.to_string()).with("row", row));
        html! {
            <div key={row} class={classes!("line", change, (current == Some(row)).then_some("marked"))}>
                <a class="number" tabindex="-1" href={nav.with("row", row).to_string()}>if line.source > 0 { { line.source } } else { { "·" } }</a>
                if line.folds > 0 {
                    <button class="fold" aria-label="Fold" aria-expanded={(!is_folded).to_string()} onclick={move |_| own.replace(own_link.clone())} />
                } else {
                    <span class="fold">{ line.change.sign().trim_start_matches("=== ") }</span>
                }
                <span class="text">
                    { painted(line, &hits) }
                    if is_folded { <small>{ format!(" … {}", crate::text::count(line.folds, "line")) }</small> }
                </span>
            </div>
        }
    };
    let left_out =
        |row: Option<usize>, words| html! { { for row.map(|row| widgets::button_link(&nav.with("row", row), words)) } };
    let (own, subject, entered) = (nav.clone(), props.subject.clone(), step.clone());
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            entered.emit(event.shift_key());
        }
    };
    let save = move |_| {
        let (name, extension) = match &subject {
            Subject::Yaml(name) => (name.name.clone(), "yaml"),
            Subject::File(_, path) => (path.clone(), "txt"),
            Subject::Difference(name, other) => (format!("{} against {other}", name.name), "diff"),
        };
        engine.ask(SaveText(subject.clone()), move |reply| {
            reply.into_iter().for_each(|text| super::save(&name, extension, &text))
        });
    };
    html! {
        <>
            <div class="toolbar filters">
                { props.lead.clone() }
                <span {onkeydown}>{ filter_box("Find in this text", find.clone(), Callback::from(move |find: String| own.replace(own.with("find", find).without("row")))) }</span>
                if text.matches > 1 {
                    <button aria-label="Previous match" onclick={step.reform(|_| true)}>{ "↑" }</button>
                    <button aria-label="Next match" onclick={step.reform(|_| false)}>{ "↓" }</button>
                }
                <span class="muted grow" role="status">if !find.is_empty() { { format!("Matching lines: {}", thousands(text.matches as u64)) } }</span>
                <button onclick={save} title="Secrets are left out">{ "Save" }</button>
            </div>
            if !text.summary.is_empty() { <p class="summary">{ &text.summary }</p> }
            <div class="document" ref={view} tabindex="0" role="region" aria-label="Text">
                { left_out(text.left_out[0], "Earlier lines") }
                <div>{ for text.lines.iter().map(line) }</div>
                { left_out(text.left_out[1], "Later lines") }
            </div>
        </>
    }
}

fn show_marked(view: &NodeRef) -> Option<()> {
    let view = view.cast::<Element>()?;
    let (frame, line) =
        (view.get_bounding_client_rect(), view.query_selector(".marked").ok()??.get_bounding_client_rect());
    if line.top() < frame.top() || line.top() + 19.0 > frame.bottom() {
        view.scroll_by_with_x_and_y(0.0, line.top() - frame.top() - frame.height() / 3.0);
    }
    Some(())
}

/// The line cut wherever its key, a match or a secret starts or ends.
fn painted(line: &TextRow, hits: &[Range<usize>]) -> Html {
    let ranges = hits.iter().chain([&line.key]).chain(line.masks.iter().map(|mask| &mask.range));
    let ends = ranges.flat_map(|range| [range.start, range.end]).chain([0, line.key.end + 1, line.text.len()]);
    let cuts: std::collections::BTreeSet<usize> = ends.map(|at| line.text.floor_char_boundary(at)).collect();
    let value = line.text.get(line.key.end + 2..).filter(|_| !line.key.is_empty() && line.change != Change::Heading);
    let is_literal =
        value.is_some_and(|value| matches!(value, "true" | "false" | "null") || value.parse::<i64>().is_ok());
    let piece = |(&start, &end): (&usize, &usize)| {
        let text = &line.text[start..end];
        match line.masks.iter().find(|mask| mask.range.contains(&start)) {
            Some(mask) if mask.range.start == start => html! { <Secret mask={mask.clone()} /> },
            Some(_) => html! {},
            None if hits.iter().any(|hit| hit.contains(&start)) => html! { <mark>{ text }</mark> },
            None if line.key.contains(&start) => html! { <span class="key">{ text }</span> },
            None if is_literal && start > line.key.end => html! { <span class="literal">{ text }</span> },
            None => html! { text },
        }
    };
    cuts.iter().zip(cuts.iter().skip(1)).map(piece).collect()
}

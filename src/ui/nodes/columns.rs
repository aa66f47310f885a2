//! All nodes at this moment: a column of log lines for each, locked to the cursor.

use crate::diagnose::Role;
use crate::query::logs::{Anchor, Filter, GetLog, Key, LogRow, Place, term};
use crate::time::Time;
use crate::ui::engine::{use_answer, use_engine};
use crate::ui::format;
use crate::ui::logs::QueryBox;
use crate::ui::memory::use_remembered;
use crate::ui::nav::use_nav;
use crate::ui::widgets::dom::use_size;
use crate::ui::widgets::scroller::Scroller;
use crate::ui::widgets::{self, line, toggle};
use yew::prelude::*;

/// Narrower columns show too little of a message to read.
const LEAST_WIDTH: f64 = 220.0;
const LEAST_CLIPPED_WIDTH: f64 = 240.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The search of a column to put before the nodes'.
    #[prop_or_default]
    pub first: String,
    /// It shares the screen, so each line gets one row.
    #[prop_or_default]
    pub is_low: bool,
}

#[component]
pub fn Columns(props: &Props) -> Html {
    let (engine, nav, root) = (use_engine(), use_nav(), use_node_ref());
    let is_wrapped = !props.is_low && nav.get("clip").is_none();
    let least_width = if is_wrapped { LEAST_WIDTH } else { LEAST_CLIPPED_WIDTH };
    let fitting = ((use_size(&root).0 / least_width) as usize).max(2) - usize::from(!props.first.is_empty());
    let nodes = &engine.overview.nodes;
    let mut chosen: Vec<&str> = nav.all("node").collect();
    if chosen.is_empty() {
        let troubled = engine.overview.findings.iter().filter(|row| row.role == Role::Cause).flat_map(|row| &row.nodes);
        let mut wanted: Vec<&String> = nodes.iter().filter(|node| node.has_logs).map(|node| &node.label).collect();
        wanted.sort_by_key(|label| !troubled.clone().any(|own| own == *label));
        wanted.truncate(fitting);
        chosen =
            nodes.iter().map(|node| &node.label).filter(|label| wanted.contains(label)).map(String::as_str).collect();
    }
    let choice = |label: &String| {
        let link =
            chosen.iter().fold(nav.without("node"), |link, own| link.toggling("node", own)).toggling("node", label);
        let own = nav.clone();
        html! { <label class="toggle"><input type="checkbox" checked={chosen.contains(&label.as_str())} onchange={move |_| own.replace(link.clone())} />{ label }</label> }
    };
    let (sources, moment) = (nav.text("q"), engine.moment(&nav));
    let mut columns: Vec<(String, String)> =
        chosen.iter().map(|node| (node.to_string(), format!("{} {sources}", term(Key::Node, node)))).collect();
    if columns.is_empty() {
        columns.push(("All logs".to_owned(), sources.clone()));
    }
    if !props.first.is_empty() {
        columns.insert(0, (props.first.rsplit(':').next().unwrap_or_default().to_owned(), props.first.clone()));
    }
    html! {
        <div class="fill" ref={root}>
            <div class="toolbar">
                <QueryBox label="Sources and text: unit:kubelet level:error" />
                { toggle(&nav, "repeats", "Show repeats") }
                if !props.is_low { { toggle(&nav, "clip", "One row each") } }
                if nodes.len() > 1 {
                    <details class="menu">
                        <summary class="button">{ format!("{} of {} nodes", chosen.len(), nodes.len()) }</summary>
                        <div>{ for nodes.iter().map(|node| choice(&node.label)) }</div>
                    </details>
                }
                <span class="muted">{ moment.map(|time| format!("At {}", format::full(time))) }</span>
            </div>
            if let Some(moment) = moment {
                <div class="node-columns">{ for columns.into_iter().map(|(title, query)| html! { <Column key={title.clone()} title={title.clone()} {query} {moment} {is_wrapped} /> }) }</div>
            } else {
                { widgets::empty("No line in this bundle has a time, so nodes cannot be set side by side.") }
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ColumnProps {
    title: String,
    query: String,
    moment: Time,
    is_wrapped: bool,
}

#[component]
fn Column(props: &ColumnProps) -> Html {
    let (engine, nav, fitting) = (use_engine(), use_nav(), use_state_eq(|| 12_u32));
    // Many lines can share a time, so the column that is being scrolled keeps its exact row.
    let scrolled_to = use_remembered(&props.query, None::<Place>);
    let anchor =
        scrolled_to.filter(|place| place.time() == Some(props.moment)).map_or(Anchor::Time(props.moment), Anchor::Row);
    let above = *fitting as usize * 2 / 5;
    let filter = Filter { folds: nav.get("repeats").is_none(), ignores_case: true, ..Filter::of(props.query.trim()) };
    let answer = use_answer(Some(GetLog {
        filter,
        anchor,
        skip: -(above as i64),
        count: *fitting as usize + 1,
        marked: None,
        longest: 400,
    }));
    let log = answer.as_ref().and_then(|answer| answer.1.as_ref().ok());
    let rows: &[LogRow] = log.map_or(&[], |log| &log.rows);
    let rows = &rows[..rows.partition_point(|row| row.place.time().is_some())];
    let split = log.and_then(|log| log.anchored).unwrap_or(rows.len()).min(rows.len());
    let onstep = {
        let (nav, places): (_, Vec<Place>) = (nav.clone(), rows.iter().map(|row| row.place).collect());
        move |step: i64| {
            let place = places.get((split as i64 + step).clamp(0, places.len().max(1) as i64 - 1) as usize);
            if let Some((place, time)) = place.and_then(|place| Some((*place, place.time()?))) {
                scrolled_to.set(Some(place));
                nav.replace(nav.at(time));
            }
        }
    };
    let span = engine.overview.bundle.span.unwrap_or(crate::cluster::Span::at(props.moment));
    let (jump, fit) = (nav.clone(), fitting.setter());
    let row = |row: &LogRow| {
        let open =
            nav.to_view("logs").with("q", props.query.trim()).with("file", &row.path).with("line", row.line.number);
        let tip = format!(
            "{} · {}\n{}",
            line::time_title(&row.line).unwrap_or_default(),
            row.line.program,
            row.line.message()
        );
        html! {
            <div class={line::classes_of(&row.line, row.place.time() == Some(props.moment))} title={tip}>
                <a class="time" href={open.to_string()}>{ row.line.time.map(|time| format::near(time, props.moment)) }{ row.line.written.map(|_| "*") }</a>
                <span class="program">{ &row.line.program }</span>
                { line::text_of(&row.line, row.line.message_start, &row.hits, &nav) }
                { line::repeats(row.repeats) }
            </div>
        }
    };
    let note = match answer.as_ref().map(|answer| &answer.1) {
        Some(Err(message)) => Some(message.as_str()),
        Some(Ok(log)) if log.rows.is_empty() && !log.is_partial => Some("No line fits."),
        _ => None,
    };
    html! {
        <div class="node-column" data-column={props.title.clone()}>
            <strong>{ widgets::link(&nav.at(props.moment).to_view("logs").with("q", props.query.trim()), &props.title) }</strong>
            <Scroller label={format!("Lines of {}", props.title)} class={if props.is_wrapped { "wrapped" } else { "clipped" }} position={(props.moment - span.from) as f64 / span.length().max(1) as f64} {onstep}
                onjump={move |share: f64| jump.replace(jump.at(span.from + (share * span.length() as f64) as i64))} onfit={move |rows| fit.set(rows)}>
                if let Some(note) = note {
                    { widgets::empty(note) }
                } else {
                    <div class="before" style={format!("--rows: {above}")}>{ for rows[..split].iter().map(row) }</div>
                    { for rows[split..].iter().map(row) }
                    if log.is_some() && split == rows.len() { <p class="end">{ "Nothing later" }</p> }
                }
            </Scroller>
        </div>
    }
}

//! The lines of a search, merged by time. Only the rows in view are ever fetched.

use crate::query::Spot;
use crate::query::logs::{Anchor, Filter, GetLog, LogRow};
use crate::share::link::Link;
use crate::ui::engine::{use_answer, use_engine};
use crate::ui::format;
use crate::ui::memory::use_position;
use crate::ui::nav::use_nav;
use crate::ui::widgets::dom::{self, use_keys};
use crate::ui::widgets::scroller::Scroller;
use crate::ui::widgets::{self, line};
use js_sys::Uint8Array;
use yew::platform::spawn_local;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub filter: Filter,
}

fn selecting(link: &Link, row: &LogRow) -> Link {
    let link = link.with("file", &row.path).with("line", row.line.number);
    row.line.time.map_or(link.clone(), |time| link.at(time))
}

#[component]
pub fn List(Props { filter }: &Props) -> Html {
    let (engine, nav, fitting) = (use_engine(), use_nav(), use_state_eq(|| 30_u32));
    let marked = nav.get("file").zip(nav.lines()).map(|(path, (line, _))| Spot { path: path.to_owned(), line });
    let span = engine.overview.bundle.span;
    let is_wrapped = nav.get("wrap").is_some();
    // Wrapped lines are taller, so fewer of them are sure to be in view.
    let sure = (*fitting as usize / if is_wrapped { 4 } else { 1 }).max(2);
    let moment = if filter.query.is_empty() && filter.range.is_none() { engine.moment(&nav) } else { nav.cursor() };
    let wanted = marked.clone().map(Anchor::Line).or(moment.map(Anchor::Time)).unwrap_or(Anchor::Share(0.0));
    let start = (wanted.clone(), -(sure.min(18) as i64 / 3));
    let (position, is_as_left) = use_position("merged lines", start.clone());
    let query = GetLog {
        filter: filter.clone(),
        anchor: position.0.clone(),
        skip: position.1,
        count: *fitting as usize + 1,
        marked: marked.clone(),
        longest: 2000,
    };
    let answer = use_answer(Some(query.clone()));
    let log = answer.as_ref().and_then(|answer| answer.1.as_ref().ok());
    let rows: Vec<LogRow> = log.map(|log| log.rows.clone()).unwrap_or_default();
    let current = rows
        .iter()
        .position(|row| marked.as_ref().is_some_and(|spot| spot.line == row.line.number && spot.path == row.path));
    let (follow, shown_filter) = (position.setter(), use_mut_ref(|| filter.clone()));
    use_effect_with((wanted, filter.clone(), sure), move |(_, filter, sure)| {
        let is_new = shown_filter.replace(filter.clone()) != *filter;
        if !is_as_left && (is_new || current.is_none_or(|index| index + 1 >= *sure)) {
            follow.set(start);
        }
    });
    let is_fresh = answer.as_ref().is_some_and(|answer| answer.0 == query);
    let onstep = {
        let (position, top) = (position.clone(), rows.first().map(|row| row.place).filter(|_| is_fresh));
        Callback::from(move |rows: i64| {
            position.set(top.map_or((position.0.clone(), position.1 + rows), |top| (Anchor::Row(top), rows)))
        })
    };
    use_keys({
        let (nav, rows) = (nav.clone(), rows.clone());
        let here = current
            .or(log.and_then(|log| log.anchored))
            .and_then(|index| rows.get(index))
            .or(rows.first())
            .map(|row| row.place);
        move |key| {
            let Some(here) = here else { return false };
            let (anchor, skip) = match key {
                "j" | "n" => (Anchor::Row(here), i64::from(current.is_some())),
                "k" | "N" => (Anchor::Row(here), -1),
                "e" => (Anchor::ErrorAfter(here), 0),
                "E" => (Anchor::ErrorBefore(here), 0),
                _ => return false,
            };
            let nav = nav.clone();
            engine.ask(GetLog { anchor, skip, count: 1, longest: 1, ..query.clone() }, move |log| {
                log.iter().flat_map(|log| &log.rows).for_each(|row| nav.replace(selecting(&nav, row)));
            });
            true
        }
    });
    let longest = |pick: fn(&LogRow) -> &String, most: usize| {
        rows.iter().map(|row| pick(row).chars().count()).max().unwrap_or(0).min(most)
    };
    let widths = format!(
        "--node: {}ch; --program: {}ch",
        longest(|row| &row.line.node, 16),
        longest(|row| &row.line.program, 22)
    );
    let cursor = log
        .and_then(|log| log.anchored)
        .filter(|_| matches!(answer.as_ref().map(|answer| &answer.0.anchor), Some(Anchor::Time(_))));
    let row = |(index, row): (usize, &LogRow)| {
        let (link, own) = (selecting(&nav, row), nav.clone());
        let href = link.to_string();
        let onclick = move |event: MouseEvent| {
            if !dom::is_on_link(&event) && !dom::has_selection() {
                own.replace(link.clone());
            }
        };
        let is_header_hit = row.hits.first().is_some_and(|hit| hit.start < row.line.message_start);
        let source = if row.line.program.is_empty() {
            row.path.rsplit('/').next().unwrap_or_default()
        } else {
            &row.line.program
        };
        html! {
            <div class={classes!(line::classes_of(&row.line, current == Some(index)), (cursor == Some(index)).then_some("at-cursor"))} {onclick}>
                <a class="time" {href} title={line::time_title(&row.line)}>
                    { row.line.time.map_or(format!("line {}", row.line.number), |time| format::of_line(time, span)) }{ row.line.written.map(|_| "*") }
                </a>
                <span class="node">{ &row.line.node }</span>
                <span class="program" title={crate::text::inert(&row.path).into_owned()}>{ crate::text::inert(source).into_owned() }</span>
                { line::repeats(row.repeats) }
                { line::text_of(&row.line, if is_header_hit { 0 } else { row.line.message_start }, &row.hits, &nav) }
            </div>
        }
    };
    let (seek, fit) = (position.setter(), fitting.setter());
    let onjump = move |share: f64| seek.set((Anchor::Share(share), if share < 1.0 { 0 } else { 1 - sure as i64 }));
    html! {
        <Scroller label="Lines in the order of time" class={classes!("merged", is_wrapped.then_some("wrapped"))} position={log.map_or(0.0, |log| log.share)}
            {onstep} {onjump} onfit={move |rows| fit.set(rows)}>
            <div style={widths}>{ for rows.iter().enumerate().map(row) }</div>
            if log.is_some_and(|log| log.rows.is_empty() && !log.is_partial) {
                { widgets::empty(if filter.range.is_some() { "No line fits in this range of time." } else { "No line fits." }) }
            }
        </Scroller>
    }
}

/// More would not fit in the page's memory beside the bundle.
const MOST_SAVED: usize = 2_000_000;

/// Saves the search's lines as grep would print them.
#[component]
pub fn Save(Props { filter }: &Props) -> Html {
    let (engine, is_busy) = (use_engine(), use_state(|| false));
    let (filter, busy) = (filter.clone(), is_busy.setter());
    let onclick = move |_| {
        let (engine, busy) = (engine.clone(), busy.clone());
        let mut page = GetLog {
            filter: filter.clone(),
            anchor: Anchor::Share(0.0),
            skip: 0,
            count: 5000,
            marked: None,
            longest: 1 << 20,
        };
        busy.set(true);
        spawn_local(async move {
            let (mut parts, mut saved) = (Vec::new(), 0);
            while let Some(Ok(log)) = engine.complete(page.clone()).await {
                let rows = log.after(&page.anchor);
                let Some(last) = rows.last() else { break };
                (page.anchor, saved) = (Anchor::Row(last.place), saved + rows.len());
                let mut text: String = rows.iter().map(|row| row.grep_prefix() + &row.line.text + "\n").collect();
                text.extend(
                    (saved >= MOST_SAVED)
                        .then(|| format!("Only the first {saved} lines were saved. Narrow the search for the rest.\n")),
                );
                parts.push(Uint8Array::from(text.as_bytes()));
                if saved >= MOST_SAVED {
                    break;
                }
            }
            dom::save("lines.txt", &parts);
            busy.set(false);
        });
    };
    html! { <button {onclick} disabled={*is_busy}>{ if *is_busy { "Saving…" } else { "Save" } }</button> }
}

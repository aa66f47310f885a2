//! Shows the file that the link names, at its line. Only the lines in view are ever result.

use super::card::LineCard;
use super::tree::shorten_ids;
use crate::query::Spot;
use crate::query::files::{GetLines, Line};
use crate::query::line::{FindInFile, GetOriginal};
use crate::scan::Content;
use crate::search::Matcher;
use crate::text::{count, inert, size};
use crate::ui::engine::{Engine, use_engine, use_query};
use crate::ui::memory::use_position;
use crate::ui::nav::use_nav;
use crate::ui::widgets::dom::{self, use_keys};
use crate::ui::widgets::scroller::Scroller;
use crate::ui::widgets::{self, filter_box, line, toggle};
use js_sys::Uint8Array;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The way out, where the viewer is part of another screen.
    #[prop_or_default]
    pub back: Html,
    /// Another list on the screen may want the keys.
    #[prop_or(true)]
    pub has_keys: bool,
}

#[component]
pub fn Viewer(props: &Props) -> Html {
    let (engine, nav, fitting) = (use_engine(), use_nav(), use_state_eq(|| 40_u32));
    let (top, is_as_left) = use_position("file", 1_u32);
    let (path, marked, is_wrapped) = (nav.text("file"), nav.lines(), nav.get("nowrap").is_none());
    let (notice, sought) = (use_state_eq(|| ""), nav.text("find"));
    let reply = use_query(GetLines { path: path.clone(), lines: *top..top.saturating_add(*fitting + 1) });
    let (shown_path, jump, rows) = (use_mut_ref(String::new), top.clone(), *fitting);
    // Wrapped lines are taller, so fewer of them are sure to be in view.
    let longest = reply.as_deref().into_iter().flatten().flat_map(|file| &file.lines).map(|line| line.text.len()).max();
    let sure = (if is_wrapped && longest.is_none_or(|length| length > 100) { rows / 4 } else { rows }).max(2);
    let total = reply.as_deref().into_iter().flatten().map(|file| file.total).sum::<u32>();
    // A crash is usually the last line, which then stands at the foot, with all the room for what led to it.
    let last_page = marked.filter(|(first, _)| *first == total).map(|_| total.saturating_sub(rows).max(1));
    use_effect_with((path.clone(), marked, rows, last_page), move |(path, marked, ..)| {
        let line = marked.map_or(1, |(first, _)| first);
        let is_new = shown_path.replace(path.clone()) != *path;
        if !is_as_left && (is_new || last_page.is_some() || !(*jump..jump.saturating_add(sure)).contains(&line)) {
            jump.set(last_page.unwrap_or(line.saturating_sub((sure / 2).min(8)).max(1)));
        }
    });
    let here = Spot { path: path.clone(), line: marked.map_or(*top - 1, |(first, _)| first) };
    let find = {
        let (engine, nav, here, notice) = (engine.clone(), nav.clone(), here.clone(), notice.setter());
        Callback::from(move |(text, is_backward): (Option<String>, bool)| {
            let (nav, notice, none) =
                (nav.clone(), notice.clone(), if text.is_some() { "No more matches" } else { "No more errors" });
            engine.ask(FindInFile { from: here.clone(), text, is_backward }, move |found| {
                notice.set(if found.is_some() { "" } else { none });
                found.into_iter().for_each(|line| nav.replace(nav.with("line", line)));
            });
        })
    };
    use_keys({
        let (nav, find, sought, has_keys) = (nav.clone(), find.clone(), sought.clone(), props.has_keys);
        move |key| {
            match key {
                _ if !has_keys => return false,
                "j" => nav.replace(nav.with("line", (here.line + 1).min(total))),
                "k" => nav.replace(nav.with("line", here.line.max(2) - 1)),
                "n" | "N" if !sought.is_empty() => find.emit((Some(sought.clone()), key == "N")),
                "e" | "E" => find.emit((None, key == "E")),
                _ => return false,
            }
            true
        }
    });
    let file = match reply.as_deref() {
        None => return html! {},
        Some(None) => {
            return html! { <>{ props.back.clone() }{ widgets::empty(format!("This bundle has no file called {}.", inert(&path))) }</> };
        }
        Some(Some(file)) => file,
    };
    let last_top = file.total.saturating_sub(if is_wrapped { 3 } else { *fitting / 2 }).max(1);
    let (step, seek, fit) = (top.clone(), top.clone(), fitting.setter());
    let matcher = Matcher::typed(&sought);
    let row = |shown: &Line| {
        let (own, number) = (nav.clone(), shown.number);
        let onclick = move |event: MouseEvent| match marked.filter(|_| event.shift_key()) {
            Some((first, _)) => {
                event.prevent_default();
                own.replace(own.with("line", format!("{}-{}", first.min(number), first.max(number))));
            }
            None if dom::is_on_link(&event) || dom::has_selection() => {}
            None => own.replace(own.with("line", number)),
        };
        html! {
            <div class={line::classes_of(shown, marked.is_some_and(|(first, last)| (first..=last).contains(&number)))} {onclick}>
                <a class="number" href={nav.with("line", number).to_string()} title={line::time_title(shown)}>{ number }</a>
                { for shown.written.and(shown.time).map(|time| html! { <span class="time" title="The true time">{ crate::ui::format::clock(time) }{ "*" }</span> }) }
                { line::text_of(shown, 0, &matcher.as_ref().map(|matcher| matcher.places(&shown.text)).unwrap_or_default(), &nav) }
            </div>
        }
    };
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !sought.is_empty() {
            find.emit((Some(sought.clone()), event.shift_key()));
        }
    };
    let (shown_name, saved) = (shorten_ids(&inert(&file.path)), file.path.clone());
    html! {
        <>
            <div class="toolbar viewer-bar">
                { props.back.clone() }
                <strong class="path" title={inert(&file.path).into_owned()}><bdi>{ shown_name }</bdi></strong>
                <span class="muted" role="status">{ if notice.is_empty() { format!("{} · {}", count(file.total, "line"), size(file.bytes)) } else { notice.to_string() } }</span>
                <span {onkeydown}>{ filter_box("Find in file", nav.text("find"), nav.setter("find")) }</span>
                { toggle(&nav, "nowrap", "No wrap") }
                if file.bytes > 0 { <button title="The original file, with any secrets that it holds" onclick={move |_| save(engine.clone(), saved.clone())}>{ "Save" }</button> }
            </div>
            if file.content == Content::Binary {
                { widgets::empty(format!("This is {}, which cannot be shown.", file.looks_like)) }
            } else if file.total == 0 {
                { widgets::empty("This file is empty.") }
            } else {
                <div class="viewer"><div>
                    <Scroller label="Lines" class={classes!(is_wrapped.then_some("wrapped"), (last_page == Some(*top)).then_some("last-page"))} position={f64::from(*top - 1) / f64::from(last_top)}
                        onstep={move |rows: i64| step.set((i64::from(*step) + rows).clamp(1, last_top.into()) as u32)}
                        onjump={move |share: f64| seek.set(((share * f64::from(last_top)) as u32).max(1))} onfit={move |rows| fit.set(rows)}>
                        { for file.lines.iter().map(row) }
                    </Scroller>
                    if let Some((line, last)) = marked {
                        <LineCard spot={Spot { path: file.path.clone(), line }} {last} />
                    }
                </div></div>
            }
        </>
    }
}

fn save(engine: Engine, path: String) {
    yew::platform::spawn_local(async move {
        let (mut parts, mut next_line) = (Vec::new(), Some(1));
        while let Some(from_line) = next_line {
            let Some(part) = engine.complete(GetOriginal { path: path.clone(), from_line }).await else { return };
            parts.push(Uint8Array::from(part.bytes.reveal()));
            next_line = part.next_line;
        }
        dom::save(path.rsplit('/').next().unwrap_or_default().trim_end_matches(".gz"), &parts);
    });
}

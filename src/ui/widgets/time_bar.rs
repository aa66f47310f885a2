//! The cursor and the range that all panels share, as fields.

use crate::cluster::Span;
use crate::search::read_time;
use crate::time::SECOND;
use crate::ui::engine::use_engine;
use crate::ui::format;
use crate::ui::nav::use_nav;
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[component]
pub fn TimeBar() -> Html {
    let (engine, nav, is_invalid) = (use_engine(), use_nav(), use_state_eq(|| false));
    let Some(span) = engine.overview.bundle.span else { return html! {} };
    let onchange = {
        let (nav, is_invalid) = (nav.clone(), is_invalid.setter());
        move |event: Event| {
            let shown = Span { from: format::shifted(span.from), to: format::shifted(span.to) };
            let typed = read_time(&event.target_unchecked_into::<HtmlInputElement>().value(), Some(shown));
            is_invalid.set(typed.is_none());
            if let Some(time) = typed.map(|time| time - (format::shifted(time) - time)) {
                let range = nav.range().filter(|range| range.overlaps(Span::at(time)));
                nav.go(nav.during(range).at(time).without("file").without("line"));
            }
        }
    };
    let value = nav
        .cursor()
        .map(format::shifted)
        .map(|time| format!("{} {}", time.date(), time.clock_millis()))
        .unwrap_or_default();
    let range = nav.range().map(|range| {
        let ends = if range.length() < 10 * SECOND { format::precisely(range) } else { format::between(Some(range.from), Some(range.to), Some(span)) };
        html! { <a class="button range" href={nav.during(None).to_string()} title="Show all times">{ format!("{ends} ×") }</a> }
    });
    html! {
        <>
            <input class="time-field" aria-label="Go to a time" placeholder="Go to a time: 06:33:30" spellcheck="false" aria-invalid={is_invalid.to_string()} {value} {onchange} />
            if *is_invalid { <span class="bad-text" role="alert">{ "Write it as 06:33:30 or 2020-07-06 06:33." }</span> }
            { range }
        </>
    }
}

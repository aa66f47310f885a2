//! The odd one out: a matrix of messages, containers and versions against the nodes of one role.

use super::section::{claim, pane};
use crate::query::panels::{Aspect, Claim, GetOdd, OddRow};
use crate::text::count;
use crate::ui::engine::{use_engine, use_query};
use crate::ui::nav::use_nav;
use crate::ui::widgets::{self, filter_box, use_more};
use yew::prelude::*;

/// Each with its `show` in a link, and its name.
const ASPECTS: [(Option<Aspect>, &str, &str); 6] = [
    (None, "", "All"),
    (Some(Aspect::Said), "said", "Only one said"),
    (Some(Aspect::Unsaid), "unsaid", "Only one did not"),
    (Some(Aspect::Together), "together", "Same second"),
    (Some(Aspect::Container), "containers", "Containers"),
    (Some(Aspect::Version), "versions", "Versions"),
];

#[component]
pub fn Odd() -> Html {
    let (engine, nav, (shown, more)) = (use_engine(), use_nav(), use_more());
    let (aspect, show, _) = ASPECTS.into_iter().find(|(_, key, _)| *key == nav.text("show")).unwrap_or(ASPECTS[0]);
    let (filter, whole) = (nav.text("filter"), engine.overview.bundle.span);
    let reply =
        use_query(GetOdd { range: nav.range(), role: nav.text("role"), aspect, filter: filter.clone(), count: shown });
    let Some(odd) = reply.as_deref() else { return pane("Matrix", true, html! {}) };
    if odd.roles.is_empty() {
        return widgets::empty(&odd.verdict.text);
    }
    let tab = |key, value: &str, name: &str, is_current: bool| {
        html! { <a href={nav.with(key, value).to_string()} aria-current={is_current.then_some("true")}>{ name }</a> }
    };
    let cell = |(own, is_odd): &(Claim, bool)| html! { <td class={classes!(is_odd.then_some("odd"))}>{ claim(own, &nav, whole) }</td> };
    let row = |row: &OddRow| {
        let is_message = row.aspect < Aspect::Container;
        html! {
            <tr>
                <th scope="row">
                    <small><b>{ &row.remark }</b>{ format!(" · {}", row.source) }</small>
                    <div class={classes!(is_message.then_some("pattern"))}>{ claim(&row.subject, &nav, whole) }</div>
                </th>
                { for row.cells.iter().map(cell) }
            </tr>
        }
    };
    let missing = match aspect {
        _ if odd.progress < 1.0 => "",
        None | Some(Aspect::Said | Aspect::Unsaid | Aspect::Together) if odd.left_out > 0 => {
            "Nothing among what was compared."
        }
        _ if !filter.is_empty() => "Nothing fits this filter.",
        Some(Aspect::Version) => "The bundle has no two Node objects of this role, and no two images that differ.",
        Some(Aspect::Container) => "The bundle shows no container that runs on two of these nodes.",
        _ => {
            "Nothing of this kind sets them apart. Messages compare only where two nodes have a log of the same program."
        }
    };
    let matrix = html! {
        <>
            <table class="matrix">
                <thead><tr><th scope="col">{ "Most unusual first" }</th>{ for odd.columns.iter().map(|node| html! { <th scope="col">{ node }</th> }) }</tr></thead>
                <tbody>{ for odd.page.rows.iter().map(row) }</tbody>
            </table>
            if odd.page.total == 0 { { widgets::empty(missing) } }
            { more(odd.page.total) }
        </>
    };
    html! {
        <>
            <div class="toolbar">
                <h2 class="odd-verdict" role="status">{ claim(&odd.verdict, &nav, whole) }</h2>
                if odd.progress < 1.0 { <progress aria-label="Lines counted" value={odd.progress.to_string()} /> }
                <span class="grow" />
                <nav class="sub-tabs" aria-label="Roles">{ for odd.roles.iter().map(|role| tab("role", role, &format!("{role} nodes"), *role == odd.role)) }</nav>
            </div>
            <div class="toolbar odd-choices">
                <nav class="sub-tabs" aria-label="Kinds of difference">{ for ASPECTS.iter().map(|(_, key, name)| tab("show", key, name, *key == show)) }</nav>
                <span class="grow" />
                { filter_box("Filter rows", filter, nav.setter("filter")) }
            </div>
            if odd.left_out > 0 {
                <p class="banner notice" role="status">{ format!("There was no room to compare the messages of {}. Choose a shorter stretch of time to take them in.", count(odd.left_out, "line")) }</p>
            }
            { pane("Matrix", odd.progress < 1.0, matrix) }
        </>
    }
}

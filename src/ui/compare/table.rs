//! One topic of a comparison, with this run and the baseline side by side.

use crate::diagnose::Role;
use crate::query::compare::{Change, Row, Section, Side, Topic};
use crate::share::link::Link;
use crate::text::{inert, thousands};
use crate::ui::widgets::{self, role_badge};
use yew::prelude::*;

/// How many rows a topic shows among the others.
const FEW: usize = 6;

pub fn section(section: &Section, is_alone: bool, link: &Link) -> Html {
    let (name, is_whole) = (section.topic.name(), is_alone || section.topic == Topic::Milestones);
    let alone = link.with("topic", name.to_lowercase());
    let only = section.totals.iter().find(|(change, _)| is_alone && change.name() == link.text("change"));
    let fitting: Vec<&Row> = section.rows.iter().filter(|row| only.is_none_or(|only| only.0 == row.change)).collect();
    let shown = &fitting[..if is_whole { fitting.len() } else { fitting.len().min(FEW) }];
    let total: usize = only.map_or_else(|| section.totals.iter().map(|(_, total)| total).sum(), |(_, total)| *total);
    let filter = |&(change, total): &(Change, usize)| {
        let is_on = only.is_some_and(|only| only.0 == change);
        let href = alone.with("change", if is_on { "" } else { change.name() }).to_string();
        html! { <a {href} aria-current={is_on.then_some("true")}>{ format!("{} {}", thousands(total as u64), change.name()) }</a> }
    };
    html! {
        <section class="card" aria-label={name} key={name}>
            <div class="toolbar">
                <h3>{ name }</h3>
                <span class="sub-tabs">{ for section.totals.iter().map(filter) }</span>
                <span class="muted">{ if total == 0 { "No differences, " } else { "" } }{ thousands(section.alike as u64) }{ " alike" }</span>
            </div>
            if !shown.is_empty() {
                <table>
                    <thead><tr>{ for ["Change", "What", "This run", "Baseline"].map(|name| html! { <th scope="col">{ name }</th> }) }</tr></thead>
                    <tbody>{ for shown.iter().map(|own| row(own, section.topic, link)) }</tbody>
                </table>
            }
            if total > shown.len() && is_whole {
                <p class="muted">{ format!("{} that matter less are left out.", thousands((total - shown.len()) as u64)) }</p>
            } else if total > shown.len() {
                <p>{ widgets::link(&alone, "Show more") }</p>
            }
        </section>
    }
}

fn row(row: &Row, topic: Topic, link: &Link) -> Html {
    let tone = match row.change {
        Change::New | Change::Lasts => "bad",
        Change::More | Change::Slower | Change::Changed => "warn",
        Change::Gone | Change::Same => "",
    };
    let none = || html! { <span class="muted">{ "none" }</span> };
    let here = row.here.as_ref().map_or_else(none, |Side { value, spot }| match spot {
        Some(spot) => widgets::link(&link.with("file", &spot.path).with("line", spot.line), value),
        None => html! { value },
    });
    let place = |side: &Side| side.spot.as_ref().map(|spot| format!("{}:{}", inert(&spot.path), spot.line));
    let baseline =
        row.baseline.as_ref().map_or_else(none, |side| html! { <span title={place(side)}>{ &side.value }</span> });
    let role = row.role.filter(|role| topic == Topic::Findings || *role <= Role::Consequence);
    html! {
        <tr>
            <td>if row.change != Change::Same { <span class={classes!("badge", tone)}>{ row.change.name() }</span> }</td>
            <td class="wide">
                { for role.map(|role| html! { <>{ role_badge(role) }{ " " }</> }) }
                if let Some(id) = &row.finding {
                    <a href={link.to_finding(id).to_string()}>{ &row.text }</a>
                } else {
                    <span class={classes!((topic == Topic::Patterns).then_some("pattern"))}>{ &row.text }</span>
                }
                if !row.source.is_empty() { <small>{ &row.source }</small> }
            </td>
            <td>{ here }</td>
            <td>{ baseline }</td>
        </tr>
    }
}

//! How many lines each source gives. A click keeps to a source, or lets go of it.

use super::toggling_term;
use crate::query::logs::{SourceCount, SourceGroup, Summary};
use crate::share::link::Link;
use crate::text::thousands;
use yew::prelude::*;

const SHOWN: usize = 7;

pub fn groups(summary: &Summary, link: &Link) -> Html {
    let query = format!(" {} ", link.text("q"));
    let source = |source: &SourceCount| {
        html! {
            <li>
                <a href={toggling_term(link, &source.term).to_string()} title={source.name.clone()} aria-current={query.contains(&format!(" {} ", source.term)).then_some("true")}>
                    <span>{ &source.name }</span><small>{ thousands(source.count) }</small>
                </a>
            </li>
        }
    };
    let group = |SourceGroup { heading, sources, total }: &SourceGroup| {
        let (first, rest) = sources.split_at(sources.len().min(SHOWN));
        html! {
            <div key={heading.clone()}>
                <h3>{ heading }</h3>
                <ul class="plain">{ for first.iter().map(source) }</ul>
                if !rest.is_empty() {
                    <details>
                        <summary>{ format!("{} more", thousands((total - first.len()) as u64)) }</summary>
                        <ul class="plain">{ for rest.iter().map(source) }</ul>
                        if *total > sources.len() { <p class="muted">{ format!("These are the largest {}. The search box finds the others.", sources.len()) }</p> }
                    </details>
                }
            </div>
        }
    };
    html! { <div class="tree">{ for summary.groups.iter().map(group) }</div> }
}

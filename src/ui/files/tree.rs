//! The tree of folders. Each asks for its entries when it is opened.

use crate::query::files::{FolderEntry, GetFolder};
use crate::text::{inert, size};
use crate::ui::engine::use_query;
use crate::ui::memory::use_remembered;
use crate::ui::nav::use_nav;
use crate::ui::widgets::{self, use_more};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub path: AttrValue,
    #[prop_or_default]
    pub filter: String,
}

#[component]
pub fn Entries(props: &Props) -> Html {
    let (count, more) = use_more();
    let Some(folder) = use_query(GetFolder { path: props.path.to_string(), filter: props.filter.clone(), count })
    else {
        return html! {};
    };
    if folder.entries.is_empty() {
        return widgets::empty("No path fits this filter.");
    }
    let is_only = folder.entries.len() == 1;
    let entry = |entry: &FolderEntry| html! { <Entry key={entry.path.clone()} entry={entry.clone()} parent_length={props.path.len()} {is_only} /> };
    html! { <><ul class="plain">{ for folder.entries.iter().map(entry) }</ul>{ more(folder.entries.len() + folder.left_out) }</> }
}

#[derive(Properties, PartialEq)]
struct EntryProps {
    entry: FolderEntry,
    parent_length: usize,
    is_only: bool,
}

#[component]
fn Entry(props: &EntryProps) -> Html {
    let (nav, chosen, node) = (use_nav(), use_remembered(&props.entry.path, None), use_node_ref());
    let FolderEntry { path, bytes, is_binary } = &props.entry;
    let name = inert(path.get(props.parent_length..).unwrap_or(path)).into_owned();
    let is_current = nav.get("file") == Some(path);
    use_effect_with((is_current, node.clone()), |(is_current, node)| {
        let list = node
            .cast::<web_sys::Element>()
            .filter(|_| *is_current)
            .and_then(|own| Some((own.closest(".tree").ok()??, own)));
        if let Some((list, own)) = list {
            let below_top = own.get_bounding_client_rect().top() - list.get_bounding_client_rect().top();
            if !(0.0..f64::from(list.client_height() - 20)).contains(&below_top) {
                list.set_scroll_top(list.scroll_top() + below_top as i32 - list.client_height() / 2);
            }
        }
    });
    if !path.ends_with('/') {
        return html! {
            <li ref={node}>
                <a class={classes!((*bytes == 0).then_some("muted"))} href={nav.with("file", path).without("line").to_string()} title={name.clone()} aria-current={is_current.then_some("true")}>
                    <span>{ shorten_ids(&name) }</span><small>{ if *is_binary { "binary".to_owned() } else { size(*bytes) } }</small>
                </a>
            </li>
        };
    }
    let is_open = chosen.unwrap_or(props.is_only || nav.text("file").starts_with(path));
    html! {
        <li>
            <button aria-expanded={is_open.to_string()} title={name.clone()} onclick={move |_| chosen.set(Some(!is_open))}><span>{ shorten_ids(&name) }</span><small>{ size(*bytes) }</small></button>
            if is_open {
                <Entries path={path.clone()} />
            }
        </li>
    }
}

/// Cuts container ids and digests to eight digits, so that the ends of names stay in view.
pub fn shorten_ids(name: &str) -> String {
    let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_hexdigit() == right.is_ascii_hexdigit());
    runs.map(|run| {
        if run.len() >= 32 && run[0].is_ascii_hexdigit() {
            format!("{}…", crate::text::decode(&run[..8]))
        } else {
            crate::text::decode(run).into_owned()
        }
    })
    .collect()
}

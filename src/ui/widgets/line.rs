//! One line of a log, as every screen draws it.

use super::secret::Secret;
use crate::bundle::mentions::Mention;
use crate::query::files::Line;
use crate::query::logs::{Key, term};
use crate::share::link::Link;
use crate::ui::format;
use std::ops::Range;
use yew::prelude::*;

pub fn classes_of(line: &Line, is_marked: bool) -> Classes {
    classes!("line", line.level.name(), is_marked.then_some("marked"), line.is_echo.then_some("echo"))
}

/// A line's text from the byte `start` on, with the `hits` marked and a link on each thing that it names.
pub fn text_of(line: &Line, start: usize, hits: &[Range<usize>], link: &Link) -> Html {
    let (mut parts, mut done) = (Vec::new(), start);
    for mask in line.masks.iter().filter(|mask| mask.range.end > start) {
        parts.push(plain_part(line, done..mask.range.start.max(start), hits, link));
        parts.push(html! { <Secret mask={mask.clone()} /> });
        done = mask.range.end;
    }
    html! { <span class="text">{ for parts }{ plain_part(line, done..line.text.len(), hits, link) }</span> }
}

fn plain_part(line: &Line, Range { start, end }: Range<usize>, hits: &[Range<usize>], link: &Link) -> Html {
    let hits = hits.iter().map(|hit| (hit.clone(), None));
    let mut spans: Vec<(Range<usize>, Option<&Mention>)> =
        hits.chain(line.mentions.iter().map(|(place, mention)| (place.clone(), Some(mention)))).collect();
    let is_in_hit = |place: &Range<usize>, spans: &[(Range<usize>, Option<&Mention>)]| {
        spans.iter().any(|(hit, mention)| mention.is_none() && hit.start < place.end && place.start < hit.end)
    };
    let all = spans.clone();
    spans.retain(|(place, mention)| {
        place.start >= start && place.end <= end && (mention.is_none() || !is_in_hit(place, &all))
    });
    spans.sort_by_key(|(place, _)| place.start);
    let (mut parts, mut done) = (Vec::new(), start);
    let piece = |place: Range<usize>| line.text.get(place).unwrap_or_default();
    for (place, mention) in spans {
        parts.push(html! { piece(done..place.start) });
        done = place.end;
        parts.push(match mention {
            Some(mention) => html! { <a class="mention" tabindex="-1" draggable="false" href={destination(mention, link).to_string()}>{ piece(place) }</a> },
            None => html! { <mark>{ piece(place) }</mark> },
        });
    }
    html! { <>{ for parts }{ piece(done..end) }</> }
}

/// The screen that tells most about a thing.
pub fn destination(mention: &Mention, link: &Link) -> Link {
    match mention {
        Mention::Address(address) => link.to_view("nodes").with("panel", "connections").with("address", address),
        _ => link.to_view("logs").with("q", terms(mention)),
    }
}

/// The search that takes a thing's own lines, or for an address the lines that name it.
pub fn terms(mention: &Mention) -> String {
    match mention {
        Mention::Node(node) => term(Key::Node, node),
        Mention::Pod { name, .. } => term(Key::Pod, name),
        Mention::Container { pod, name, node, .. } => {
            let known = [(Key::Node, node), (Key::Pod, pod), (Key::Container, name)]
                .into_iter()
                .filter(|(_, value)| !value.is_empty());
            known.map(|(key, value)| term(key, value)).collect::<Vec<_>>().join(" ")
        }
        Mention::Address(address) => address.clone(),
    }
}

/// The whole time, and the time as written if the clock was wrong.
pub fn time_title(line: &Line) -> Option<String> {
    let written = line.written.map(|written| format!(", written as {} {}", written.date(), written.clock()));
    line.time.map(|time| format!("{}{}", format::full(time), written.unwrap_or_default()))
}

/// Says how many like lines were folded into this one.
pub fn repeats(count: u16) -> Html {
    html! { if count > 0 { <span class="repeats" title="Like lines in the same minute">{ format!("+{}", crate::text::thousands(count.into())) }</span> } }
}

//! Lanes on one time axis, with the shared cursor. The user can hover, click, brush, pan and zoom.

use super::dom::{use_size, use_wheel};
use super::plot::{self, Scale};
use crate::cluster::Span;
use crate::query::timeline::{Bar, Lane};
use crate::share::link::Link;
use crate::text::{count, thousands};
use crate::time::{SECOND, Time, duration};
use crate::ui::engine::use_engine;
use crate::ui::format;
use crate::ui::nav::use_nav;
use web_sys::Element;
use yew::prelude::*;

pub const LANE_HEIGHT: f64 = 24.0;
/// The width of one column of density, in pixels.
pub const BUCKET_WIDTH: f64 = 4.0;
/// The shortest range, in microseconds.
const FINEST: i64 = 2000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub lanes: Vec<Lane>,
    /// All that there is to see. The link's range picks a part of it.
    pub extent: Span,
    /// The range that the lanes' densities were counted for.
    #[prop_or_default]
    pub counted: Option<Span>,
    /// Takes a lane that was clicked, the bar under the pointer, and the link with the cursor moved there.
    /// Without it, a bar opens its line.
    #[prop_or_default]
    pub onpick: Option<Callback<(Lane, Option<Bar>, Link)>>,
    #[prop_or_default]
    pub onfold: Callback<Lane>,
    /// Takes the plot's width in buckets.
    #[prop_or_default]
    pub onwidth: Callback<usize>,
}

#[derive(Clone, Copy, PartialEq)]
struct Drag {
    from: f64,
    scale: Scale,
    /// On the axis, or with Shift, it pans. Else it brushes.
    pans: bool,
}

/// The link with its range `factor` times as long around `pivot`, and then moved by `shift` of its length.
pub fn zoomed(link: &Link, extent: Span, pivot: Option<Time>, factor: f64, shift: f64) -> Link {
    let range = link.range().unwrap_or(extent);
    let pivot = pivot.filter(|time| range.overlaps(Span::at(*time))).unwrap_or(range.from + range.length() / 2);
    let length = ((range.length() as f64 * factor) as i64).max(FINEST);
    if length >= extent.length() {
        return link.during(None);
    }
    let before = (pivot - range.from) as f64 / range.length().max(1) as f64 - shift;
    let from = (pivot - (before * length as f64) as i64).clamp(extent.from, extent.to - length);
    link.during(Some(Span { from, to: from + length }))
}

/// The link that shows what the nodes did during `span`, with the cursor where it ended.
fn selecting(link: &Link, span: Span) -> Link {
    let margin = if span.length() < SECOND { 30 * SECOND } else { 0 };
    let range = Span { from: span.from - margin, to: span.to + margin };
    link.during(Some(range)).at(span.to).without("file").without("line")
}

#[component]
pub fn Lanes(props: &Props) -> Html {
    let (nav, axis, root) = (use_nav(), use_node_ref(), use_node_ref());
    let (pointer, drag) = (use_state_eq(|| None::<(f64, f64)>), use_state_eq(|| None::<Drag>));
    let (width, extent) = (use_size(&axis).0, props.extent);
    let scale = Scale { range: nav.range().unwrap_or(extent), width: width.max(1.0) };
    let (onwidth, moment) = (props.onwidth.clone(), use_engine().moment(&nav));
    use_effect_with((width / BUCKET_WIDTH) as usize, move |&buckets| onwidth.emit(buckets));
    // From the axis's lower left corner.
    let place = {
        let axis = axis.clone();
        move |event: &MouseEvent| {
            let bounds = axis.cast::<Element>().map(|axis| axis.get_bounding_client_rect());
            bounds.map_or((0.0, 0.0), |bounds| {
                (f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.bottom())
            })
        }
    };
    use_wheel(&root, {
        let (nav, place) = (nav.clone(), place.clone());
        move |event| {
            let ((x, y), across, down) = (place(event), event.delta_x(), event.delta_y().clamp(-120.0, 120.0));
            if across.abs() > down.abs() || event.shift_key() {
                nav.replace(zoomed(&nav, extent, None, 1.0, (across + down) / scale.width));
            } else if event.ctrl_key() || event.meta_key() || y < 0.0 {
                nav.replace(zoomed(&nav, extent, Some(scale.time(x)), (down / 200.0).exp(), 0.0));
            } else {
                return;
            }
            event.prevent_default();
            event.stop_propagation();
        }
    });
    let onpointerdown = {
        let (drag, place) = (drag.clone(), place.clone());
        move |event: PointerEvent| {
            let (x, y) = place(&event);
            if x >= 0.0 && event.button() == 0 {
                let _ = event
                    .target_unchecked_into::<Element>()
                    .closest(".lanes")
                    .ok()
                    .flatten()
                    .map(|lanes| lanes.set_pointer_capture(event.pointer_id()));
                drag.set(Some(Drag { from: x, scale, pans: y < 0.0 || event.shift_key() }));
            }
        }
    };
    let onpointermove = {
        let (nav, pointer, drag, place) = (nav.clone(), pointer.clone(), *drag, place.clone());
        move |event: PointerEvent| {
            let (x, y) = place(&event);
            pointer.set((x >= 0.0 || drag.is_some()).then_some((x.clamp(0.0, scale.width), y)));
            if let Some(Drag { from, scale, .. }) = drag.filter(|drag| drag.pans) {
                nav.replace(zoomed(&nav.during(Some(scale.range)), extent, None, 1.0, (from - x) / scale.width));
            }
        }
    };
    let under = pointer.and_then(|(x, y)| {
        let lane = props.lanes.get((y / LANE_HEIGHT) as usize).filter(|_| y >= 0.0)?;
        Some((lane.clone(), plot::bar_at(lane, scale, x).cloned()))
    });
    let onpointerup = {
        let (nav, drag, under, onpick) = (nav.clone(), drag.clone(), under.clone(), props.onpick.clone());
        move |event: PointerEvent| {
            let (x, Some(began)) = (place(&event).0.clamp(0.0, scale.width), *drag) else { return };
            drag.set(None);
            if (x - began.from).abs() > 4.0 {
                let (from, to) = (scale.time(x.min(began.from)), scale.time(x.max(began.from)));
                if !began.pans {
                    nav.go(nav.during(Some(Span { from, to: to.max(from + FINEST) })));
                }
                return;
            }
            let bar = under.as_ref().and_then(|(_, bar)| bar.as_ref());
            // Near a bar's start, the cursor snaps to it.
            let link = nav.at(bar
                .map(|bar| bar.span.from)
                .filter(|from| (scale.x(*from) - x).abs() < 6.0)
                .unwrap_or(scale.time(x)));
            let selects = under.as_ref().is_some_and(|(lane, _)| lane.selects.is_some());
            // Once its time is selected, the next click opens the bar's line.
            let selected = bar.filter(|_| selects).map(|bar| selecting(&nav, bar.span));
            if let Some(link) = selected.filter(|link| link.range() != nav.range()) {
                return nav.go(link);
            }
            match (under.clone(), &onpick) {
                (Some((lane, bar)), Some(onpick)) => onpick.emit((lane, bar, link)),
                (Some((_, Some(Bar { spot: Some(spot), .. }))), None) => nav.go(link.to_line(&spot.path, spot.line)),
                _ => nav.go(link),
            }
        }
    };
    let onkeydown = {
        let nav = nav.clone();
        move |event: KeyboardEvent| {
            let cursor =
                moment.filter(|time| scale.range.overlaps(Span::at(*time))).unwrap_or(scale.time(scale.width / 2.0));
            let step = |sign: i64| match event.shift_key() {
                true => zoomed(&nav, extent, None, 1.0, sign as f64 / 4.0),
                false => nav.at((cursor + sign * scale.range.length() / 100).clamp(scale.range.from, scale.range.to)),
            };
            nav.replace(match event.key().as_str() {
                "ArrowLeft" => step(-1),
                "ArrowRight" => step(1),
                "+" | "=" => zoomed(&nav, extent, Some(cursor), 0.5, 0.0),
                "-" => zoomed(&nav, extent, Some(cursor), 2.0, 0.0),
                _ => return,
            });
            event.prevent_default();
        }
    };
    let counted = props.counted.unwrap_or(scale.range);
    let row = |lane: &Lane| {
        html! {
            <div class={classes!("lane", lane.is_child.then_some("child"))} data-lane={lane.label.clone()}>
                { heading(lane, &nav, &props.onfold) }
                <plot::Plot lane={lane.clone()} {scale} {counted} />
            </div>
        }
    };
    let at = |x: f64| format!("left: {x:.1}px");
    let cursor = moment.filter(|time| scale.range.overlaps(Span::at(*time)));
    let brush = drag
        .filter(|drag| !drag.pans)
        .zip(*pointer)
        .map(|(drag, (x, _))| format!("{}; width: {:.1}px", at(x.min(drag.from)), (x - drag.from).abs()));
    let left = pointer.setter();
    html! {
        <div class="lanes" ref={root} tabindex="0" role="group" aria-label="Lanes. Left and right move the cursor, and plus and minus zoom."
            {onpointerdown} {onpointermove} {onpointerup} {onkeydown} onpointerleave={move |_| left.set(None)}>
            <div class="lane axis">
                <span class="heading muted">{ format!("{} {}", format::shifted(scale.range.from).date(), format::zone()) }</span>
                <div class="plot" ref={axis}>{ for plot::ticks(scale).into_iter().map(|(x, label)| html! { <span style={at(x)}>{ label }</span> }) }</div>
            </div>
            { for props.lanes.iter().map(row) }
            <div class="over" aria-hidden="true">
                { for plot::ticks(scale).into_iter().map(|(x, _)| html! { <i class="grid" style={at(x)} /> }) }
                { for brush.map(|style| html! { <i class="brush" {style} /> }) }
                { for cursor.map(|time| html! { <i class="cursor" style={format!("{}; --share: {:.2}", at(scale.x(time)), scale.x(time) / scale.width)}><b>{ plot::clock(time, scale) }</b></i> }) }
                { for pointer.filter(|_| drag.is_none()).map(|(x, y)| tip(x, y, scale, counted, under)) }
            </div>
        </div>
    }
}

fn heading(lane: &Lane, link: &Link, onfold: &Callback<Lane>) -> Html {
    let name = html! { <><span>{ &lane.label }</span>{ " " }<small>{ &lane.note }</small></> };
    let title = format!("{} {}", lane.label, lane.note);
    if lane.children > 0 {
        let (own, is_whole) = (lane.clone(), lane.hidden == 0);
        return html! {
            <button class="heading" {title} aria-expanded={is_whole.to_string()} onclick={onfold.reform(move |_| own.clone())}>
                <span>{ name }</span>
                if !is_whole { <small class="hidden">{ format!("+{}", crate::text::thousands(lane.hidden as u64)) }</small> }
            </button>
        };
    }
    if let Some(span) = lane.selects {
        return html! { <a class="heading" {title} href={selecting(link, span).to_string()}><span>{ name }</span></a> };
    }
    match lane.query.as_str() {
        "" => html! { <span class="heading" {title}><span>{ name }</span></span> },
        query => {
            html! { <a class="heading" {title} href={link.to_view("logs").with("q", query).to_string()}><span>{ name }</span></a> }
        }
    }
}

fn tip(x: f64, y: f64, scale: Scale, counted: Span, under: Option<(Lane, Option<Bar>)>) -> Html {
    let time = scale.time(x);
    let about = under.map(|(lane, bar)| {
        let bucket = lane.density.get(crate::search::histogram::bucket_of(time, counted, lane.density.len()));
        let lines = bucket.filter(|(lines, _)| *lines > 0).map(|(lines, errors)| format!("About {} here, {} with errors", count(*lines, "line"), thousands((*errors).into())));
        let bar = bar.map(|Bar { span, label, .. }| {
            let length = if span.length() > 0 { format!(", for {}", duration(span.length())) } else { String::new() };
            html! { <><div>{ label }</div><small>{ format!("{}{length}", format::full(span.from)) }</small></> }
        });
        html! { <>{ " · " }<strong>{ format!("{} {}", lane.label, lane.note) }</strong>{ bar }<div class="muted">{ lines }</div></> }
    });
    let side = if x > scale.width / 2.0 {
        format!("right: {:.0}px", scale.width - x + 10.0)
    } else {
        format!("left: {:.0}px", x + 10.0)
    };
    let height = if y > 110.0 {
        format!("top: {:.0}px; translate: 0 -100%", y + LANE_HEIGHT - 8.0)
    } else {
        format!("top: {:.0}px", y + LANE_HEIGHT + 14.0)
    };
    html! { <><i class="hover" style={format!("left: {x:.1}px")} /><div class="tip" style={format!("{side}; {height}")}>{ plot::clock(time, scale) }{ about }</div></> }
}

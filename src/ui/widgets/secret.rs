//! A secret that the gate removed from a line. A click shows it, so that a screenshot or a shared screen does not.

use crate::gate::Mask;
use crate::text;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub mask: Mask,
}

#[component]
pub fn Secret(Props { mask }: &Props) -> Html {
    // Rows are reused as they scroll, so it is the value that is revealed, and not the place.
    let revealed = use_state(|| None);
    if revealed.as_ref() == Some(&mask.value) {
        return html! { <span class="revealed">{ text::display(mask.value.reveal()) }</span> };
    }
    let value = mask.value.clone();
    let onclick = move |event: MouseEvent| {
        event.prevent_default();
        event.stop_propagation();
        revealed.set(Some(value.clone()));
    };
    html! { <button class="secret" title="Click to show it" {onclick}>{ mask.kind.name() }{ " hidden" }</button> }
}

//! What a screen holds beyond its link, kept while the user is on another screen of the same bundle.

use super::nav::use_nav;
use crate::share::link::Link;
use std::any::Any;
use std::collections::HashMap;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// From `www/scroll.js`.
    #[wasm_bindgen(js_name = readScroll)]
    fn read_scroll() -> JsValue;
    #[wasm_bindgen(js_name = restoreScroll)]
    fn restore_scroll(parts: &JsValue);
}

/// Values by screen and name.
#[derive(Default)]
pub struct Memory(HashMap<(String, String), Box<dyn Any>>);

impl Memory {
    fn get<T: Clone + 'static>(&self, screen: &str, name: &str) -> Option<T> {
        self.0.get(&(screen.to_owned(), name.to_owned()))?.downcast_ref().cloned()
    }

    fn set(&mut self, screen: &str, name: &str, value: impl Any) {
        self.0.insert((screen.to_owned(), name.to_owned()), Box::new(value));
    }

    /// To be called before the page is drawn for `next`.
    pub fn switch(&mut self, left: &Link, next: &Link) {
        if left.screen() == next.screen() {
            return;
        }
        self.set(&left.screen(), "scroll", (left.screen_keys(), read_scroll()));
        let kept = self.get::<(Link, JsValue)>(&next.screen(), "scroll");
        if let Some((_, parts)) = kept.filter(|(keys, _)| keys.is_same_place(&next.screen_keys())) {
            restore_scroll(&parts);
        }
    }
}

/// Like `use_state_eq`, for what the user has set and would expect to find again.
#[hook]
pub fn use_remembered<T: Clone + PartialEq + 'static>(name: &str, initial: T) -> UseStateHandle<T> {
    let nav = use_nav();
    let state = use_state_eq(|| nav.memory().get(&nav.screen(), name).unwrap_or(initial));
    let stored = use_mut_ref(|| (*state).clone());
    if stored.replace((*state).clone()) != *state {
        nav.memory().set(&nav.screen(), name, (*state).clone());
    }
    state
}

/// A position in a list that otherwise follows the link. It is restored only for the same link, and the flag is true
/// until that link changes: meanwhile the list must not follow it.
#[hook]
pub fn use_position<T: Clone + PartialEq + 'static>(name: &str, initial: T) -> (UseStateHandle<T>, bool) {
    let nav = use_nav();
    let place = nav.place();
    let left = use_mut_ref(|| nav.memory().get::<(Link, T)>(&nav.screen(), name));
    left.borrow_mut().take_if(|(own, _)| !own.is_same_place(&place));
    let state = use_state_eq(|| left.borrow().as_ref().map_or(initial, |(_, position)| position.clone()));
    nav.memory().set(&nav.screen(), name, (place, (*state).clone()));
    let is_as_left = left.borrow().is_some();
    (state, is_as_left)
}

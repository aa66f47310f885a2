//! Reads made-up input while the user looks for a file. A browser compiles each function when it is first called, and
//! again when it has run for a while, which would otherwise take a quarter of a usual load.

use crate::archive::Input;
use crate::query::overview::GetOverview;
use crate::query::{Bundle, Choices, Request};
use crate::rules::RuleSet;
use crate::sample;
use futures_channel::oneshot;
use gloo_timers::future::TimeoutFuture;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

/// The page draws itself first, and a bundle that is opened at once needs no rehearsal.
const PAUSE_MILLISECONDS: u32 = 100;

/// Dropping it ends the rehearsal.
pub struct Rehearsal {
    _is_wanted: oneshot::Receiver<()>,
}

impl Rehearsal {
    /// Each round reads logs and then objects, in turns that a load can come between.
    pub fn start(rules: Arc<RuleSet>, rounds: usize) -> Rehearsal {
        let (sender, receiver) = oneshot::channel();
        spawn_local(async move {
            for round in 0..2 * rounds {
                TimeoutFuture::new(if round == 0 { PAUSE_MILLISECONDS } else { 0 }).await;
                if sender.is_canceled() {
                    return;
                }
                let input = match round % 2 {
                    0 => Input::from_bytes(sample::NAME, sample::archive()),
                    _ => Input::from_bytes("pods.yaml", sample::pod_list().into_bytes()),
                };
                if let Ok(bundle) = Bundle::read(vec![input], rules.clone(), Choices::default()) {
                    Request::from(GetOverview).answer(&bundle);
                }
            }
        });
        Rehearsal { _is_wanted: receiver }
    }
}

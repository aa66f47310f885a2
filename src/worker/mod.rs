//! The browser's workers. One module serves as the page and as every worker, which learns its part from its first message.
//!
//! The hub unpacks the input, hands batches to the scanners, keeps what they send back, and answers queries. The page
//! holds only the [`Pool`], and never sees a byte of the bundle that it did not ask to show.

mod ahead;
mod hub;
mod packs;
mod pool;
mod protocol;
mod rehearsal;
mod scanner;
mod source;

pub use pool::{Event, Pool};
pub use protocol::{Opening, Progress, Upload};

use crate::gate::Gate;
use protocol::{Envelope, ToPage, ToWorker};
use wasm_bindgen::JsCast;
use web_sys::DedicatedWorkerGlobalScope;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn tell_page(message: &ToPage) {
    Envelope::new(message).post(&scope());
}

pub fn serve() {
    std::panic::set_hook(Box::new(|panic| tell_page(&ToPage::Crashed(Gate::default().clean(&panic.to_string())))));
    let mut hub = None;
    protocol::listen(&scope(), move |message: ToWorker, things| match (message, &hub) {
        (ToWorker::BeScanner, _) => scanner::serve(things.get(0).unchecked_into()),
        (ToWorker::BeHub, _) => hub = Some(hub::Hub::start(things.iter().map(JsCast::unchecked_into).collect())),
        (ToWorker::Hub(message), Some(hub)) => hub.borrow_mut().obey(message, &things),
        (ToWorker::Hub(_), None) => {}
    })
    .forget();
}

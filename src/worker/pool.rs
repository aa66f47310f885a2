//! The page's handle on its workers. Dropping it stops them at once, and frees all that they hold.

use super::protocol::{Envelope, Opening, Progress, ToHub, ToPage, ToWorker, listen};
use crate::query::{Choices, Query};
use futures_channel::oneshot;
use gloo_events::EventListener;
use js_sys::Reflect;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ErrorEvent, MessageChannel, Worker};

pub enum Event {
    Progress(Progress),
    Changed {
        is_whole: bool,
    },
    Refused(String),
    /// Without the hub nothing more can be asked. Without a scanner, the load goes on.
    Died {
        is_hub: bool,
        reason: String,
    },
}

type Waiting = Rc<RefCell<HashMap<u32, oneshot::Sender<Vec<u8>>>>>;

pub struct Pool {
    /// The hub comes first.
    workers: Vec<Worker>,
    waiting: Waiting,
    asked: Cell<u32>,
    _listeners: Vec<EventListener>,
}

/// One hub cannot inflate fast enough for more.
const MOST_SCANNERS: usize = 8;

impl Pool {
    /// The loader leaves the compiled module and the workers' script in `globalThis.gatherscope`.
    pub fn start(tell: impl Fn(Event) + 'static) -> Result<Pool, JsValue> {
        let loaded = |name: &str| Reflect::get(&Reflect::get(&js_sys::global(), &"gatherscope".into())?, &name.into());
        let (module, script) = (loaded("module")?, loaded("workerUrl")?.as_string().unwrap_or_default());
        let cores = web_sys::window().map_or(2, |window| window.navigator().hardware_concurrency() as usize);
        let workers =
            (0..=cores.clamp(1, MOST_SCANNERS)).map(|_| Worker::new(&script)).collect::<Result<Vec<_>, _>>()?;
        let (tell, waiting) = (Rc::new(tell), Waiting::default());
        let (mut introduction, mut listeners) = (Envelope::new(&ToWorker::BeHub), Vec::new());
        for (index, worker) in workers.iter().enumerate() {
            worker.post_message(&module)?;
            listeners.extend(watch(worker, index, workers[0].clone(), waiting.clone(), tell.clone()));
            if index > 0 {
                let channel = MessageChannel::new()?;
                Envelope::new(&ToWorker::BeScanner).moving(&channel.port1()).post(worker);
                introduction = introduction.moving(&channel.port2());
            }
        }
        introduction.post(&workers[0]);
        Ok(Pool { workers, waiting, asked: Cell::new(0), _listeners: listeners })
    }

    pub fn open(&self, opening: &Opening, choices: Choices) {
        let names = opening.files.iter().map(|file| (file.name.clone(), file.modified)).collect();
        let message = Envelope::new(&ToWorker::Hub(ToHub::Open {
            names,
            is_sample: opening.is_sample,
            rules: opening.rules.clone(),
            choices,
        }));
        opening.files.iter().fold(message, |message, file| message.with(&file.blob)).post(&self.workers[0]);
    }

    pub fn choose(&self, choices: Choices) {
        Envelope::new(&ToWorker::Hub(ToHub::Choose(choices))).post(&self.workers[0]);
    }

    /// Gives nothing if no bundle is loaded, or if the pool stops first.
    pub fn ask<Q: Query>(&self, query: Q) -> impl Future<Output = Option<Q::Reply>> + use<Q> {
        let (sender, receiver) = oneshot::channel();
        self.asked.set(self.asked.get().wrapping_add(1));
        self.waiting.borrow_mut().insert(self.asked.get(), sender);
        Envelope::new(&ToWorker::Hub(ToHub::Ask(self.asked.get(), query.into()))).post(&self.workers[0]);
        async move { postcard::from_bytes(&receiver.await.ok()?).ok() }
    }

    /// Stops the workers now, although components may still hold the pool.
    pub fn stop(&self) {
        self.workers.iter().for_each(Worker::terminate);
        self.waiting.borrow_mut().clear();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.stop();
    }
}

fn watch(
    worker: &Worker,
    index: usize,
    hub: Worker,
    waiting: Waiting,
    tell: Rc<impl Fn(Event) + 'static>,
) -> [EventListener; 2] {
    let (dead, tell_death) = (worker.clone(), tell.clone());
    let mourn = Rc::new(move |reason: String| {
        dead.terminate();
        if let Some(scanner) = index.checked_sub(1) {
            Envelope::new(&ToWorker::Hub(ToHub::ScannerDied(scanner))).post(&hub);
        }
        tell_death(Event::Died { is_hub: index == 0, reason });
    });
    let mourn_error = mourn.clone();
    let errors = EventListener::new(worker, "error", move |event| {
        mourn_error(event.dyn_ref().map_or("it could not start".to_owned(), ErrorEvent::message))
    });
    let messages = listen(worker, move |message, _| match message {
        ToPage::Progress(progress) => tell(Event::Progress(progress)),
        ToPage::Changed { is_whole } => tell(Event::Changed { is_whole }),
        ToPage::Refused(message) => tell(Event::Refused(message.to_string())),
        ToPage::Crashed(reason) => mourn(reason.to_string()),
        ToPage::Reply(number, reply) => {
            let sender = waiting.borrow_mut().remove(&number);
            let _ = sender.zip(reply).map(|(sender, reply)| sender.send(reply));
        }
    });
    [errors, messages]
}

//! The worker that reads the input and then holds the bundle. It reads one batch per turn of its event loop.

use super::ahead::ReadAhead;
use super::packs::BrowserPacks;
use super::protocol::{Envelope, FromScanner, Progress, ToHub, ToPage, ToScanner, listen};
use super::rehearsal::Rehearsal;
use super::{source, tell_page};
use crate::archive::{Input, Limits, Problem, ProblemKind, Walker};
use crate::gate::Gate;
use crate::query::{Bundle, Choices};
use crate::rules::{RuleChoice, RuleSet};
use crate::sample;
use crate::scan::Cutter;
use crate::search;
use crate::store::StoreBuilder;
use gloo_timers::callback::Timeout;
use js_sys::{Array, ArrayBuffer, Date, Uint8Array};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::JsCast;
use web_sys::{MessageChannel, MessagePort};

/// Enough that a scanner never idles while the hub inflates, and few enough to bound memory.
const BATCHES_PER_SCANNER: usize = 4;

/// Reading rests this long after a provisional diagnosis, so that the page has a core to draw it with.
const REST_MILLISECONDS: u32 = 300;

pub struct Hub {
    /// Each living scanner, with the number of batches or search tasks that it holds.
    scanners: Vec<Option<(MessagePort, usize)>>,
    /// A message to this port makes the next turn, without the delay that timers have. If true, it ends a rest too.
    next_turn: Option<MessagePort>,
    rules: Arc<RuleSet>,
    choices: Choices,
    packs: Rc<BrowserPacks>,
    spare: SpareBuffers,
    rehearsal: Option<Rehearsal>,
    load: Option<Load>,
    bundle: Option<Bundle>,
}

struct Load {
    name: String,
    cutter: Cutter,
    ahead: Rc<ReadAhead>,
    is_read: bool,
    bytes: Vec<u8>,
    builder: StoreBuilder,
    total: u64,
    /// In milliseconds.
    began: f64,
    reported: f64,
    next_preview: f64,
    is_resting: bool,
}

/// Buffers go to the scanners and come back, since the pages of a new one cost more than filling it.
#[derive(Default)]
struct SpareBuffers(Vec<ArrayBuffer>);

impl SpareBuffers {
    fn holding(&mut self, bytes: &[u8]) -> ArrayBuffer {
        let length = bytes.len() as u32;
        let spare = self.0.pop().filter(|buffer| buffer.byte_length() >= length);
        let buffer = spare.unwrap_or_else(|| ArrayBuffer::new(length + length / 4));
        Uint8Array::new(&buffer).subarray(0, length).copy_from(bytes);
        buffer
    }
}

impl Hub {
    pub fn start(ports: Vec<MessagePort>) -> Rc<RefCell<Hub>> {
        let turns = MessageChannel::new().ok();
        let rules = Arc::new(RuleSet::new(&RuleChoice::default()));
        let hub = Rc::new(RefCell::new(Hub {
            scanners: ports.iter().map(|port| Some((port.clone(), 0))).collect(),
            next_turn: turns.as_ref().map(MessageChannel::port1),
            rehearsal: Some(Rehearsal::start(rules.clone(), 3)),
            rules,
            choices: Choices::default(),
            packs: Rc::default(),
            spare: SpareBuffers::default(),
            load: None,
            bundle: None,
        }));
        for (index, port) in ports.iter().enumerate() {
            let hub = hub.clone();
            listen(port, move |message, things| hub.borrow_mut().collect(index, message, &things)).forget();
        }
        if let Some((turns, hub)) = turns.zip(Some(hub.clone())) {
            listen(&turns.port2(), move |is_rested, _| hub.borrow_mut().wake(is_rested)).forget();
        }
        hub
    }

    pub fn obey(&mut self, message: ToHub, things: &Array) {
        match message {
            ToHub::Open { names, is_sample, rules, choices } => {
                self.rehearsal = None;
                let port = self.next_turn.clone();
                let ahead = ReadAhead::new(move || port.iter().for_each(|port| Envelope::new(&false).post(port)));
                let mut inputs: Vec<Input> = names
                    .into_iter()
                    .zip(things.iter())
                    .map(|((name, modified), blob)| source::input(name, modified, blob.unchecked_into(), ahead.clone()))
                    .collect();
                inputs.extend(is_sample.then(|| Input::from_bytes(sample::NAME, sample::archive())));
                self.scanners
                    .iter()
                    .flatten()
                    .for_each(|(port, _)| Envelope::new(&ToScanner::Rules(rules.clone())).post(port));
                if rules != RuleChoice::default() {
                    self.rules = Arc::new(RuleSet::new(&rules));
                }
                (self.load, self.packs, self.choices) = (Some(Load::new(inputs, ahead)), Rc::default(), choices);
                self.take_turn();
            }
            ToHub::Choose(choices) if choices == self.choices => {}
            ToHub::Choose(choices) => {
                if let Some(bundle) = &mut self.bundle {
                    bundle.choose(choices.clone());
                    tell_page(&ToPage::Changed { is_whole: self.load.is_none() });
                }
                self.choices = choices;
            }
            ToHub::Ask(number, request) => {
                self.bundle.iter().for_each(search::pause_lending);
                tell_page(&ToPage::Reply(number, self.bundle.as_ref().map(|bundle| request.answer(bundle))));
                self.send_search_tasks();
                if self.packs.take_news_of_loss() {
                    tell_page(&ToPage::Changed { is_whole: self.load.is_none() });
                }
            }
            ToHub::ScannerDied(index) => {
                let has_lost_work =
                    self.scanners.get_mut(index).and_then(Option::take).is_some_and(|(_, held)| held > 0);
                if let Some(load) =
                    self.load.as_mut().filter(|_| has_lost_work || self.scanners.iter().all(Option::is_none))
                {
                    let message =
                        "A worker stopped while it was reading, so part of the bundle is missing here.".to_owned();
                    load.builder.add_problem(Problem { path: load.name.clone(), message, kind: ProblemKind::CutOff });
                }
                self.take_turn();
            }
        }
    }

    fn collect(&mut self, index: usize, message: FromScanner, things: &Array) {
        let Some((_, held)) = &mut self.scanners[index] else { return };
        *held -= 1;
        match (message, &mut self.load, &self.bundle) {
            (FromScanner::Scanned(scanned), Some(load), _) => {
                let pack = self.packs.add(Uint8Array::new(&things.get(0)), scanned.is_within_log);
                load.builder.add(scanned, pack);
                self.spare.0.push(things.get(1).unchecked_into());
                self.take_turn();
            }
            (FromScanner::Searched(result), None, Some(bundle)) => {
                self.spare.0.push(things.get(0).unchecked_into());
                search::deliver(bundle, result);
                self.send_search_tasks();
            }
            _ => {}
        }
    }

    /// Once the load is over, the scanners help with the latest search, count of patterns or scan for credentials.
    fn send_search_tasks(&mut self) {
        let Some(bundle) = self.bundle.as_ref().filter(|_| self.load.is_none()) else { return };
        let mut packed = Vec::new();
        // The hub searches too, and so takes the place of one scanner.
        while let Some((port, held)) = self.scanners.iter_mut().skip(1).flatten().min_by_key(|(_, held)| *held)
            && *held < BATCHES_PER_SCANNER
            && let Some(task) = search::lend(bundle, &mut packed)
        {
            *held += 1;
            Envelope::new(&ToScanner::Search(task, packed.len())).moving(&self.spare.holding(&packed)).post(port);
        }
    }

    fn wake(&mut self, is_rested: bool) {
        self.load.iter_mut().for_each(|load| load.is_resting &= !is_rested);
        self.take_turn();
    }

    fn take_turn(&mut self) {
        let Some(load) = self.load.as_mut().filter(|load| !load.is_resting) else { return };
        let idlest = self.scanners.iter_mut().flatten().min_by_key(|(_, held)| *held);
        load.is_read |= idlest.is_none();
        let can_read = !load.is_read && !load.ahead.is_short();
        if let Some((port, held)) = idlest.filter(|(_, held)| can_read && *held < BATCHES_PER_SCANNER) {
            *held += usize::from(load.send_batch(port, &mut self.spare));
            self.next_turn.iter().for_each(|port| Envelope::new(&false).post(port));
        }
        let is_whole = load.is_read && self.scanners.iter().flatten().all(|(_, held)| *held == 0);
        if load.report(is_whole) || is_whole {
            (self.bundle, load.builder.is_unfinished) = (None, !is_whole);
            match Bundle::new(&mut load.builder, self.packs.clone(), self.rules.clone(), self.choices.clone()) {
                Ok(bundle) => {
                    self.bundle = Some(bundle);
                    tell_page(&ToPage::Changed { is_whole });
                    if let Some(port) = self.next_turn.clone().filter(|_| !is_whole) {
                        load.is_resting = true;
                        Timeout::new(REST_MILLISECONDS, move || Envelope::new(&true).post(&port)).forget();
                    }
                }
                Err(message) if is_whole => tell_page(&ToPage::Refused(Gate::default().clean(&message))),
                Err(_) => {}
            }
        }
        if is_whole {
            self.load = None;
        }
    }
}

impl Load {
    fn new(inputs: Vec<Input>, ahead: Rc<ReadAhead>) -> Load {
        let (name, total) = (
            inputs.first().and_then(|input| input.name.split('/').next()).unwrap_or_default().to_owned(),
            inputs.iter().map(|input| input.size).sum(),
        );
        let (cutter, began) = (Cutter::new(Walker::new(inputs, Limits::default())), Date::now());
        Load {
            name,
            cutter,
            ahead,
            is_read: false,
            bytes: Vec::new(),
            builder: StoreBuilder::default(),
            total,
            began,
            reported: 0.0,
            next_preview: 3000.0,
            is_resting: false,
        }
    }

    /// Says whether there was another batch.
    fn send_batch(&mut self, scanner: &MessagePort, spare: &mut SpareBuffers) -> bool {
        let Some((batch, length)) = self.cutter.next_batch(&mut self.bytes) else {
            self.is_read = true;
            return false;
        };
        Envelope::new(&ToScanner::Scan(batch, length)).moving(&spare.holding(&self.bytes[..length])).post(scanner);
        true
    }

    /// Tells the page how far the load is, and says whether a provisional diagnosis is worth its cost now.
    fn report(&mut self, is_whole: bool) -> bool {
        let elapsed = Date::now() - self.began;
        if elapsed - self.reported < 250.0 && !is_whole {
            return false;
        }
        self.reported = elapsed;
        let consumed = self.cutter.consumed().min(self.total);
        let seconds_left = (elapsed > 1000.0 && consumed > 0)
            .then(|| (elapsed * (self.total - consumed) as f64 / consumed as f64 / 1000.0) as u32);
        tell_page(&ToPage::Progress(Progress {
            consumed,
            total: self.total,
            unpacked: self.cutter.unpacked,
            files: self.cutter.files,
            seconds_left,
        }));
        let is_due = elapsed > self.next_preview && seconds_left > Some(8);
        if is_due {
            self.next_preview = elapsed * 3.0;
        }
        is_due
    }
}

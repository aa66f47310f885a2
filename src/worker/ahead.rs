//! Streams a file ahead of its reader. A blocking read waits for another process, and in Chromium takes about four
//! times the processor time of a stream.

use js_sys::{Reflect, Uint8Array};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, ReadableStreamDefaultReader};

/// Enough for a batch, even if the file is not compressed.
const LEAST_AHEAD: u64 = 3 << 20;
const MOST_AHEAD: u64 = 8 << 20;

/// The streams of one load, of which one runs at a time.
pub struct ReadAhead {
    current: RefCell<Weak<Feed>>,
    /// Called when enough has arrived.
    wake: Box<dyn Fn()>,
}

/// The rest of one file. It fills between the hub's turns.
pub struct Feed {
    owner: Rc<ReadAhead>,
    reader: ReadableStreamDefaultReader,
    /// Each with its place in the file.
    chunks: RefCell<VecDeque<(u64, Uint8Array)>>,
    arrived: Cell<u64>,
    position: Cell<u64>,
    is_pumping: Cell<bool>,
    /// After an error too, which the blocking read then reports.
    has_ended: Cell<bool>,
}

impl ReadAhead {
    pub fn new(wake: impl Fn() + 'static) -> Rc<ReadAhead> {
        Rc::new(ReadAhead { current: RefCell::default(), wake: Box::new(wake) })
    }

    /// Whether reading had better wait until it is woken.
    pub fn is_short(&self) -> bool {
        self.current.borrow().upgrade().is_some_and(|feed| feed.has_less_than(LEAST_AHEAD))
    }

    /// Gives nothing if too little is left to be worth a stream.
    pub fn start(self: &Rc<Self>, blob: &Blob, position: u64) -> Option<Rc<Feed>> {
        let rest = blob.slice_with_f64(position as f64).ok().filter(|rest| rest.size() as u64 > LEAST_AHEAD)?;
        let feed = Rc::new(Feed {
            owner: self.clone(),
            reader: ReadableStreamDefaultReader::new(&rest.stream()).ok()?,
            chunks: RefCell::default(),
            arrived: Cell::new(position),
            position: Cell::new(position),
            is_pumping: Cell::new(false),
            has_ended: Cell::new(false),
        });
        self.current.replace(Rc::downgrade(&feed));
        feed.move_to(position);
        Some(feed)
    }
}

impl Feed {
    /// Copies what has arrived from the reader's position on, and gives its length.
    pub fn copy(&self, out: &mut [u8]) -> Option<usize> {
        let (mut chunks, position) = (self.chunks.borrow_mut(), self.position.get());
        while chunks.pop_front_if(|(start, bytes)| *start + u64::from(bytes.length()) <= position).is_some() {}
        let (start, bytes) = chunks.front()?;
        let from = position.checked_sub(*start)? as u32;
        let length = out.len().min((bytes.length() - from) as usize);
        bytes.subarray(from, from + length as u32).copy_to(&mut out[..length]);
        Some(length)
    }

    pub fn position(&self) -> u64 {
        self.position.get()
    }

    /// Forwards only.
    pub fn move_to(self: &Rc<Self>, position: u64) {
        self.position.set(position);
        if self.has_less_than(MOST_AHEAD) && !self.is_pumping.replace(true) {
            spawn_local(pump(Rc::downgrade(self)));
        }
    }

    fn has_less_than(&self, bytes: u64) -> bool {
        !self.has_ended.get() && self.arrived.get() < self.position.get() + bytes
    }
}

async fn pump(feed: Weak<Feed>) {
    while let Some(reading) = feed.upgrade().map(|feed| JsFuture::from(feed.reader.read())) {
        let value = reading.await.and_then(|result| Reflect::get(&result, &"value".into()));
        let Some(feed) = feed.upgrade() else { return };
        let was_short = feed.has_less_than(LEAST_AHEAD);
        match value.and_then(JsCast::dyn_into::<Uint8Array>) {
            Ok(bytes) => {
                let start = feed.arrived.replace(feed.arrived.get() + u64::from(bytes.length()));
                feed.chunks.borrow_mut().push_back((start, bytes));
            }
            Err(_) => feed.has_ended.set(true),
        }
        if was_short && !feed.has_less_than(LEAST_AHEAD) {
            (feed.owner.wake)();
        }
        if !feed.has_less_than(MOST_AHEAD) {
            return feed.is_pumping.set(false);
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        let cancelling = JsFuture::from(self.reader.cancel());
        spawn_local(async move { _ = cancelling.await });
    }
}

//! Reads a file ahead of its reader. A blocking read waits for another process, and the scanners would run dry meanwhile.

use js_sys::Uint8Array;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Blob;

const CHUNK: u64 = 1 << 20;
const CHUNKS_AHEAD: u64 = 4;
/// A reader that outruns the browser gains nothing, and has every chunk read twice.
const PATIENCE: u32 = 16;

pub struct ReadAhead {
    /// In order, each with its start. They are filled between the hub's turns.
    chunks: VecDeque<(u64, Rc<OnceCell<Uint8Array>>)>,
    next_in_order: Option<u64>,
    patience: u32,
}

impl Default for ReadAhead {
    fn default() -> ReadAhead {
        ReadAhead { chunks: VecDeque::new(), next_in_order: None, patience: PATIENCE }
    }
}

impl ReadAhead {
    /// Copies what has arrived from `position` on, and gives its length.
    pub fn take(&mut self, position: u64, out: &mut [u8]) -> Option<usize> {
        self.chunks.retain(|(start, _)| start + CHUNK > position);
        let (start, chunk) = self.chunks.front().filter(|(start, _)| *start <= position)?;
        let Some(bytes) = chunk.get().filter(|bytes| start + u64::from(bytes.length()) > position) else {
            self.patience = self.patience.saturating_sub(1);
            return None;
        };
        self.patience = PATIENCE.min(self.patience + 1);
        let from = (position - start) as u32;
        let length = out.len().min((bytes.length() - from) as usize);
        bytes.subarray(from, from + length as u32).copy_to(&mut out[..length]);
        Some(length)
    }

    /// Notes a read, and asks for what follows it if it followed the one before.
    pub fn note(&mut self, blob: &Blob, from: u64, to: u64) {
        if self.next_in_order.replace(to) != Some(from) || self.patience == 0 {
            return self.chunks.clear();
        }
        let first = self.chunks.back().map_or(to, |(start, _)| start + CHUNK);
        for start in (first..(blob.size() as u64).min(to + CHUNKS_AHEAD * CHUNK)).step_by(CHUNK as usize) {
            let Ok(slice) = blob.slice_with_f64_and_f64(start as f64, (start + CHUNK) as f64) else { return };
            let (reading, chunk) = (JsFuture::from(slice.array_buffer()), Rc::new(OnceCell::new()));
            self.chunks.push_back((start, chunk.clone()));
            // A chunk that fails stays empty, and the blocking read then reports the error.
            spawn_local(async move { _ = reading.await.map(|buffer| chunk.set(Uint8Array::new(&buffer))) });
        }
    }
}

//! Compressed blocks, kept outside the module's memory, which is limited to 4 GB and never shrinks.
//!
//! The first are held in buffers. Later ones go to blobs, which the browser can page out. If it takes no more blobs
//! they are held too, up to a share of the device's memory, and past that their text is given up.

use super::source::{read_blob, slice_of};
use crate::store::Packs;
use js_sys::{Array, Reflect, Uint8Array};
use std::cell::RefCell;
use std::collections::VecDeque;
use web_sys::Blob;

const CACHED_SLABS: usize = 5;
/// After so many reads in a row from one slab, reading all of it is quicker than asking the browser for each block.
const LONG_STREAK: u32 = 4;

/// In bytes.
struct Budget {
    held_at_first: u64,
    held_at_most: u64,
    slab: u64,
}

enum Pack {
    Held(Uint8Array),
    Paged { slab: usize, start: u32 },
    Lost,
}

pub struct BrowserPacks(RefCell<Shelves>);

struct Shelves {
    budget: Budget,
    packs: Vec<Pack>,
    held: u64,
    /// Each is many packs in one blob. One that could not be read is gone.
    slabs: Vec<Option<Blob>>,
    /// The packs of the next slab, and their bytes.
    filling: (Vec<usize>, u64),
    /// The newest slab, whose packs are still held: a browser that has no room for a blob says so only when it is read.
    unproven: Option<(Blob, Vec<usize>)>,
    takes_blobs: bool,
    cached: VecDeque<(usize, Uint8Array)>,
    streak: (usize, u32),
    has_new_loss: bool,
}

impl Budget {
    fn of_this_device() -> Budget {
        let told = Reflect::get(&js_sys::global(), &"navigator".into())
            .and_then(|navigator| Reflect::get(&navigator, &"deviceMemory".into()));
        // Only Chromium tells.
        let gigabytes = told.ok().and_then(|told| told.as_f64()).unwrap_or(8.0).min(8.0);
        let memory = (gigabytes * f64::from(1 << 30)) as u64;
        Budget { held_at_first: memory / 12, held_at_most: memory * 3 / 8, slab: memory / 1024 }
    }
}

impl Default for BrowserPacks {
    fn default() -> BrowserPacks {
        BrowserPacks(RefCell::new(Shelves {
            budget: Budget::of_this_device(),
            packs: Vec::new(),
            held: 0,
            slabs: Vec::new(),
            filling: (Vec::new(), 0),
            unproven: None,
            takes_blobs: true,
            cached: VecDeque::new(),
            streak: (0, 0),
            has_new_loss: false,
        }))
    }
}

impl BrowserPacks {
    /// Keeps a pack if there is room, and gives its number.
    pub fn add(&self, pack: Uint8Array, is_within_log: bool) -> u32 {
        let shelves = &mut *self.0.borrow_mut();
        let (number, length) = (shelves.packs.len(), u64::from(pack.length()));
        // The diagnosis reads small files and the ends of logs, so the last of the room is theirs.
        let room = shelves.budget.held_at_most / 8 * if is_within_log { 7 } else { 8 };
        if shelves.held + length > room {
            shelves.packs.push(Pack::Lost);
            return number as u32;
        }
        shelves.packs.push(Pack::Held(pack));
        shelves.held += length;
        if shelves.takes_blobs && shelves.held > shelves.budget.held_at_first {
            shelves.filling.0.push(number);
            shelves.filling.1 += length;
            if shelves.filling.1 >= shelves.budget.slab {
                shelves.takes_blobs = shelves.release_unproven().and_then(|()| shelves.seal()).is_some();
            }
        }
        number as u32
    }

    /// Whether a blob has turned out to be unreadable since this was last asked.
    pub fn take_news_of_loss(&self) -> bool {
        std::mem::take(&mut self.0.borrow_mut().has_new_loss)
    }
}

impl Shelves {
    fn seal(&mut self) -> Option<()> {
        let (numbers, _) = std::mem::take(&mut self.filling);
        let parts: Array = numbers.iter().filter_map(|&number| self.packs[number].held()).collect();
        self.unproven = Some((Blob::new_with_u8_array_sequence(&parts).ok()?, numbers));
        Some(())
    }

    fn release_unproven(&mut self) -> Option<()> {
        let Some((blob, numbers)) = self.unproven.take() else { return Some(()) };
        slice_of(&blob, (blob.size() as u64).saturating_sub(1), 1)?;
        let mut start = 0;
        for number in numbers {
            let pack = std::mem::replace(&mut self.packs[number], Pack::Paged { slab: self.slabs.len(), start });
            start += pack.held().map_or(0, Uint8Array::length);
        }
        self.held -= u64::from(start);
        self.slabs.push(Some(blob));
        Some(())
    }

    fn read_slab(&mut self, slab: usize, start: u32, out: &mut [u8]) -> Option<()> {
        self.streak = (slab, if self.streak.0 == slab { self.streak.1 + 1 } else { 1 });
        if !self.cached.iter().any(|(known, _)| *known == slab) {
            let blob = self.slabs[slab].as_ref()?;
            if self.streak.1 < LONG_STREAK {
                return read_blob(blob, u64::from(start), out).then_some(());
            }
            self.cached.push_front((slab, slice_of(blob, 0, blob.size() as usize)?));
            self.cached.truncate(CACHED_SLABS);
        }
        self.cached.iter().find(|(known, _)| *known == slab).map(|(_, bytes)| copy(bytes, start, out))
    }
}

impl Pack {
    fn held(&self) -> Option<&Uint8Array> {
        if let Pack::Held(bytes) = self { Some(bytes) } else { None }
    }
}

fn copy(bytes: &Uint8Array, start: u32, out: &mut [u8]) {
    bytes.subarray(start, start + out.len() as u32).copy_to(out);
}

impl Packs for BrowserPacks {
    fn read(&self, pack: u32, offset: u32, out: &mut [u8]) -> bool {
        let shelves = &mut *self.0.borrow_mut();
        match shelves.packs.get(pack as usize) {
            Some(Pack::Held(bytes)) => {
                copy(bytes, offset, out);
                true
            }
            Some(&Pack::Paged { slab, start }) => {
                let is_read = shelves.read_slab(slab, start + offset, out).is_some();
                shelves.has_new_loss |= !is_read && shelves.slabs[slab].take().is_some();
                is_read
            }
            Some(Pack::Lost) | None => false,
        }
    }

    fn has(&self, pack: u32) -> bool {
        let shelves = self.0.borrow();
        match shelves.packs.get(pack as usize) {
            Some(Pack::Held(_)) => true,
            Some(Pack::Paged { slab, .. }) => shelves.slabs[*slab].is_some(),
            Some(Pack::Lost) | None => false,
        }
    }

    fn is_paged(&self) -> bool {
        !self.0.borrow().slabs.is_empty()
    }
}

//! A blocking reader over a file that the user gave.

use super::ahead::{Feed, ReadAhead};
use crate::archive::{Input, Source};
use js_sys::Uint8Array;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;
use web_sys::{Blob, FileReaderSync};

pub fn input(name: String, modified: Option<i64>, blob: Blob, ahead: Rc<ReadAhead>) -> Input {
    let size = blob.size() as u64;
    let reader = BlobReader { blob, size, position: 0, last_end: None, ahead, feed: None };
    Input { name, size, modified, open: Box::new(move || Ok(Box::new(reader) as Box<dyn Source>)) }
}

/// Gives nothing unless the browser could read all of it.
pub fn slice_of(blob: &Blob, start: u64, length: usize) -> Option<Uint8Array> {
    let slice = blob.slice_with_f64_and_f64(start as f64, (start + length as u64) as f64).ok()?;
    let buffer = FileReaderSync::new().ok()?.read_as_array_buffer(&slice).ok()?;
    let bytes = Uint8Array::new(&buffer);
    (bytes.length() as usize == length).then_some(bytes)
}

/// Fills `out` from `start` on, and says whether the browser could read that.
pub fn read_blob(blob: &Blob, start: u64, out: &mut [u8]) -> bool {
    slice_of(blob, start, out.len()).map(|bytes| bytes.copy_to(out)).is_some()
}

struct BlobReader {
    blob: Blob,
    size: u64,
    position: u64,
    /// Where the read before ended.
    last_end: Option<u64>,
    ahead: Rc<ReadAhead>,
    feed: Option<Rc<Feed>>,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.size.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let out = &mut buffer[..length];
        self.feed.take_if(|feed| feed.position() != self.position);
        let length = match self.feed.as_ref().and_then(|feed| feed.copy(out)) {
            Some(length) => length,
            None if length == 0 || read_blob(&self.blob, self.position, out) => length,
            None => return Err(io::Error::other("the browser could not read it; it may have been moved or changed")),
        };
        let is_in_order = self.last_end == Some(self.position);
        self.position += length as u64;
        self.last_end = Some(self.position);
        match &self.feed {
            Some(feed) => feed.move_to(self.position),
            None if is_in_order && self.position < self.size => self.feed = self.ahead.start(&self.blob, self.position),
            None => {}
        }
        Ok(length)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = crate::archive::sought(to, self.position, self.size)?;
        Ok(self.position)
    }
}

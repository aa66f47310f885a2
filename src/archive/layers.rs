//! The stack of byte streams between the input and the file being read.
//!
//! No read returns an error. A layer gives every byte that it can and then ends, cleanly or with a fault, and the
//! layers above inherit that fault when they run dry.

use std::io::{self, Read};
use std::rc::Rc;

use super::decoders::Decoder;
use super::fault::{Fault, bytes};
use super::limits::{Budget, Excess};
use super::{ProblemKind, Source, zip_members};

/// Each read of a source is costly in a browser.
pub(super) const SOURCE_CHUNK: usize = 1 << 20;
const DECODER_CHUNK: usize = 64 << 10;
const MEMBER_CHUNK: usize = 16 << 10;
/// A producer is always offered room for one character of UTF-8.
const LEAST_ROOM: usize = 4;

pub(super) enum Producer {
    Source {
        source: Box<dyn Source>,
        size: u64,
    },
    /// The next so many bytes of the layer below.
    Slice {
        remaining: u64,
    },
    /// The layer below, up to the zip data descriptor that gives this member's size.
    UpToZipDescriptor,
    Decoder(Box<Decoder>),
    /// The layer below, turned into UTF-8.
    Transcoder(encoding_rs::Decoder),
}

/// What a producer did in one step: how many bytes it wrote, and whether it has any more.
pub(super) type Step = (usize, Option<End>);

#[derive(Clone)]
pub(super) enum End {
    Clean,
    Faulty(Rc<Fault>),
}

pub(super) struct Layer {
    producer: Producer,
    /// The path of the file that these bytes belong to.
    file: Rc<str>,
    buffer: Vec<u8>,
    unread: std::ops::Range<usize>,
    chunk: usize,
    produced: u64,
    end: Option<End>,
    /// Kept for zip members, whose format puts the checksum outside the compressed stream.
    pub checksum: Option<flate2::Crc>,
}

impl Layer {
    pub fn new(producer: Producer, file: &Rc<str>) -> Layer {
        let chunk = match producer {
            Producer::Source { size, .. } => size.clamp(4096, SOURCE_CHUNK as u64) as usize,
            Producer::Slice { remaining } => remaining.min(MEMBER_CHUNK as u64) as usize,
            Producer::UpToZipDescriptor | Producer::Transcoder(_) => MEMBER_CHUNK,
            Producer::Decoder(_) => DECODER_CHUNK,
        };
        let file = file.clone();
        Layer { producer, file, buffer: Vec::new(), unread: 0..0, chunk, produced: 0, end: None, checksum: None }
    }

    pub fn position(&self) -> u64 {
        self.produced - self.unread.len() as u64
    }

    /// The checksum, if one is kept and the layer has given all of its bytes.
    pub fn checksum_of_whole(&self) -> Option<u32> {
        self.checksum.as_ref().filter(|_| matches!(self.end, Some(End::Clean))).map(flate2::Crc::sum)
    }

    /// The fault that ended this layer, once everything before it has been read.
    pub fn fault(&self) -> Option<&Rc<Fault>> {
        match &self.end {
            Some(End::Faulty(fault)) if self.unread.is_empty() => Some(fault),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Stack {
    pub layers: Vec<Layer>,
    pub budget: Budget,
    /// The passed limit after which nothing more is read.
    pub halt: Option<Rc<Fault>>,
}

impl Stack {
    pub fn push(&mut self, producer: Producer, file: &Rc<str>) {
        self.layers.push(Layer::new(producer, file));
    }

    /// The top layer. The stack holds at least the input while anything is being read.
    pub fn top(&mut self) -> Stream<'_> {
        Stream { layers: &mut self.layers, budget: &mut self.budget, halt: &mut self.halt }
    }
}

/// One layer, with those below it that feed it.
pub(super) struct Stream<'a> {
    layers: &'a mut [Layer],
    pub budget: &'a mut Budget,
    halt: &'a mut Option<Rc<Fault>>,
}

impl Stream<'_> {
    pub fn layer(&mut self) -> &mut Layer {
        &mut self.layers[self.layers.len() - 1]
    }

    pub fn file(&mut self) -> Rc<str> {
        self.layer().file.clone()
    }

    /// The unread bytes at hand: at least `wanted`, unless the layer ends before.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.layer().unread.len() < wanted && self.layer().end.is_none() {
            let layer = self.layer();
            let mut buffer = std::mem::take(&mut layer.buffer);
            let held = layer.unread.len();
            if layer.unread.start > 0 {
                buffer.copy_within(layer.unread.clone(), 0);
                layer.unread = 0..held;
            }
            if buffer.len() < held + LEAST_ROOM {
                buffer.resize(layer.chunk.max(wanted.min(2 * held)).max(held) + LEAST_ROOM, 0);
            }
            let produced = self.produce(&mut buffer[held..]);
            self.layer().buffer = buffer;
            self.layer().unread.end += produced;
        }
        let layer = self.layer();
        &layer.buffer[layer.unread.clone()]
    }

    /// Passes over bytes that [`Stream::peek`] gave.
    pub fn consume(&mut self, count: usize) {
        let count = count.min(self.layer().unread.len());
        self.layer().unread.start += count;
        self.count_input(count);
    }

    /// Gives 0 only at the end, or for an empty `output`.
    pub fn read_some(&mut self, output: &mut [u8]) -> usize {
        let is_source = self.layers.len() == 1;
        let layer = self.layer();
        let worth_bypassing_the_buffer = if is_source { layer.chunk } else { MEMBER_CHUNK };
        if layer.unread.is_empty() && output.len() >= worth_bypassing_the_buffer {
            let produced = self.produce(output);
            self.count_input(produced);
            return produced;
        }
        let available = self.peek(1);
        let count = available.len().min(output.len());
        output[..count].copy_from_slice(&available[..count]);
        self.consume(count);
        count
    }

    /// Says whether there were that many bytes to skip.
    pub fn skip(&mut self, mut count: u64) -> bool {
        while count > 0 {
            let step = count.min(self.peek(1).len() as u64);
            if step == 0 {
                return false;
            }
            self.consume(step as usize);
            count -= step;
        }
        true
    }

    pub fn skip_to_end(&mut self) {
        self.skip(u64::MAX);
    }

    /// Takes exactly `count` bytes, if there are that many.
    pub fn take_bytes(&mut self, count: usize) -> Option<Vec<u8>> {
        let taken = self.peek(count).get(..count)?.to_vec();
        self.consume(count);
        Some(taken)
    }

    /// How this layer ended, for a reader that needs no more from it.
    pub fn end(&mut self) -> End {
        self.layer().end.clone().unwrap_or(End::Clean)
    }

    /// Why this layer ran dry, for a reader that needed more. A clean end then means that the file is cut off.
    pub fn shortfall(&mut self) -> Rc<Fault> {
        self.skip_to_end();
        let layer = self.layer();
        if let Some(fault) = layer.fault() {
            return fault.clone();
        }
        // The decoder of a zip member gives the file itself. Any other gives what is inside a compressed file.
        let is_inside_file = matches!(layer.producer, Producer::Decoder(_)) && layer.checksum.is_none();
        let unpacked = if is_inside_file { " (unpacked)" } else { "" };
        let predicate = format!("is cut off after {}{unpacked}", bytes(layer.produced));
        let fault = Fault::new(ProblemKind::CutOff, &layer.file, predicate);
        layer.end = Some(End::Faulty(fault.clone()));
        fault
    }

    pub fn exceed(&mut self, file: &Rc<str>, excess: Excess) -> Rc<Fault> {
        let fault = Fault::new(ProblemKind::Limit, file, excess.predicate);
        if excess.ends_the_walk {
            return self.halt.get_or_insert(fault).clone();
        }
        fault
    }

    /// If this layer is the input itself: its source, its size, and the offset at which the source has to be left.
    pub fn source(&mut self) -> Option<(&mut dyn Source, u64, u64)> {
        let layer = self.layer();
        match &mut layer.producer {
            Producer::Source { source, size } => Some((source.as_mut(), *size, layer.produced)),
            _ => None,
        }
    }

    pub fn fail(&mut self, error: &io::Error) {
        let layer = self.layer();
        layer.end = Some(read_failure(&layer.file, layer.produced, error));
    }

    fn count_input(&mut self, count: usize) {
        if self.layers.len() == 1 {
            self.budget.input_bytes += count as u64;
        }
    }

    /// Runs the producer until it writes something or ends.
    fn produce(&mut self, output: &mut [u8]) -> usize {
        let Some((layer, below)) = self.layers.split_last_mut() else { return 0 };
        let mut below = Stream { layers: below, budget: self.budget, halt: self.halt };
        while layer.end.is_none() {
            if let Err(excess) = below.budget.check_size() {
                below.exceed(&layer.file, excess);
            }
            let produced;
            (produced, layer.end) = match &mut layer.producer {
                _ if below.halt.is_some() => (0, below.halt.clone().map(End::Faulty)),
                Producer::Source { source, .. } => match source.read(output) {
                    Ok(count) => (count, (count == 0).then_some(End::Clean)),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => (0, None),
                    Err(error) => (0, Some(read_failure(&layer.file, layer.produced, &error))),
                },
                Producer::Slice { remaining } => read_slice(&mut below, remaining, output),
                Producer::UpToZipDescriptor => zip_members::read_up_to_descriptor(&mut below, layer.produced, output),
                Producer::Decoder(decoder) => decoder.step(&mut below, &layer.file, output),
                Producer::Transcoder(decoder) => transcode(&mut below, decoder, output),
            };
            if produced > 0 {
                layer.produced += produced as u64;
                if let Some(checksum) = &mut layer.checksum {
                    checksum.update(&output[..produced]);
                }
                return produced;
            }
        }
        0
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        Ok(self.read_some(output))
    }
}

fn read_slice(below: &mut Stream, remaining: &mut u64, output: &mut [u8]) -> Step {
    if *remaining == 0 {
        return (0, Some(End::Clean));
    }
    let wanted = (*remaining).min(output.len() as u64) as usize;
    let count = below.read_some(&mut output[..wanted]);
    *remaining -= count as u64;
    (count, (count == 0).then(|| End::Faulty(below.shortfall())))
}

fn transcode(below: &mut Stream, decoder: &mut encoding_rs::Decoder, output: &mut [u8]) -> Step {
    let input = below.peek(1);
    let is_last = input.is_empty();
    let (result, consumed, produced, _) = decoder.decode_to_utf8(input, output, is_last);
    below.consume(consumed);
    (produced, (is_last && result == encoding_rs::CoderResult::InputEmpty).then(|| below.end()))
}

fn read_failure(file: &Rc<str>, offset: u64, error: &io::Error) -> End {
    let predicate = format!("could not be read past {}: {error}", bytes(offset));
    End::Faulty(Fault::new(ProblemKind::Unreadable, file, predicate))
}

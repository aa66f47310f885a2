//! Gives the decompressors one shape: a step that writes what it can, and loses none of that when it then fails.

use std::io::{ErrorKind, Read};
use std::rc::Rc;

use lzma_rust2::XzStream;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::ProblemKind;
use super::fault::{Fault, bytes};
use super::layers::{End, Step, Stream};
use super::limits::{Budget, WindowShare};
use super::sniff;

/// Setting a decoder up takes about as long as making this many bytes, so a flood of empty streams is a bomb too.
const EFFORT_OF_A_NEW_STREAM: u64 = 8 << 10;
const GZIP_WINDOW_BITS: u8 = 15;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compression {
    Gzip,
    Deflate,
    Deflate64,
    Xz,
    Zstd,
    Bzip2,
}

impl Compression {
    fn name(self) -> &'static str {
        match self {
            Compression::Gzip => "gzip",
            Compression::Deflate | Compression::Deflate64 => "deflate",
            Compression::Xz => "xz",
            Compression::Zstd => "zstd",
            Compression::Bzip2 => "bzip2",
        }
    }
}

pub(super) struct Decoder {
    compression: Compression,
    /// Whether streams may follow one another, as they may in a file but not in a zip member of unknown size.
    reads_to_the_end: bool,
    /// Absent between streams.
    codec: Option<Codec>,
    has_finished_a_stream: bool,
}

enum Codec {
    Inflate(flate2::Decompress),
    Inflate64(Box<deflate64::InflaterManaged>),
    Xz(Box<XzStream>, WindowShare),
    Zstd(Box<Zstd>),
    Bzip2(bzip2::Decompress),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Running,
    StreamEnded,
    Starved,
    Damaged,
    WindowTooLarge,
}

impl Decoder {
    pub fn new(compression: Compression, reads_to_the_end: bool) -> Box<Decoder> {
        Box::new(Decoder { compression, reads_to_the_end, codec: None, has_finished_a_stream: false })
    }

    pub fn step(&mut self, input: &mut Stream, file: &Rc<str>, output: &mut [u8]) -> Step {
        let mut effort = 0;
        if self.codec.is_none() {
            if self.has_finished_a_stream
                && let Some(end) = self.find_next_stream(input, file)
            {
                return (0, Some(end));
            }
            effort = EFFORT_OF_A_NEW_STREAM;
        }
        let codec = self.codec.get_or_insert_with(|| Codec::new(self.compression, input.budget));
        let (produced, outcome) = codec.run(input, output);
        let fault = match outcome {
            Outcome::Running => None,
            Outcome::StreamEnded => {
                self.codec = None;
                self.has_finished_a_stream = true;
                None
            }
            Outcome::Starved => Some(input.shortfall()),
            Outcome::Damaged => {
                let predicate = format!("is damaged: its {} data is not valid", self.compression.name());
                Some(Fault::new(ProblemKind::Unreadable, file, predicate))
            }
            Outcome::WindowTooLarge => {
                let limit = bytes(input.budget.limits.decoder_window_bytes);
                let predicate = format!("needs more memory to unpack than the decoder window limit of {limit}");
                Some(Fault::new(ProblemKind::Limit, file, predicate))
            }
        };
        match input.budget.count_unpacked(produced as u64, effort) {
            Ok(()) => (produced, fault.map(End::Faulty)),
            Err(excess) => (produced, Some(End::Faulty(input.exceed(file, excess)))),
        }
    }

    /// Passes over padding, and says how the data ends unless another stream follows.
    fn find_next_stream(&self, input: &mut Stream, file: &Rc<str>) -> Option<End> {
        if !self.reads_to_the_end {
            return Some(End::Clean);
        }
        loop {
            let available = input.peek(1);
            if available.is_empty() {
                return Some(input.end());
            }
            match available.iter().take_while(|byte| matches!(byte, 0 | b'\r' | b'\n' | b' ')).count() {
                0 => break,
                padding => input.consume(padding),
            }
        }
        if sniff::may_start_stream(self.compression, input.peek(sniff::LONGEST_MAGIC)) {
            return None;
        }
        let (name, offset) = (self.compression.name(), bytes(input.layer().position()));
        let predicate = format!("holds something else behind its {offset} of {name} data, which is not read");
        Some(End::Faulty(Fault::new(ProblemKind::Unreadable, file, predicate)))
    }
}

impl Codec {
    fn new(compression: Compression, budget: &Budget) -> Codec {
        match compression {
            Compression::Gzip => Codec::Inflate(flate2::Decompress::new_gzip(GZIP_WINDOW_BITS)),
            Compression::Deflate => Codec::Inflate(flate2::Decompress::new(false)),
            Compression::Deflate64 => Codec::Inflate64(Box::new(deflate64::InflaterManaged::new())),
            Compression::Xz => Codec::Xz(Box::new(XzStream::new(false)), budget.window_share()),
            Compression::Zstd => Codec::Zstd(Box::new(Zstd::new(budget.window_share()))),
            Compression::Bzip2 => Codec::Bzip2(bzip2::Decompress::new(false)),
        }
    }

    fn run(&mut self, input: &mut Stream, output: &mut [u8]) -> (usize, Outcome) {
        let available = input.peek(1);
        let is_dry = available.is_empty();
        // The running totals are used because they also count what a failing call wrote.
        let (consumed, produced, outcome) = match self {
            Codec::Zstd(zstd) => return zstd.run(input, output),
            Codec::Inflate(inflater) => {
                let before = (inflater.total_in(), inflater.total_out());
                let outcome = match inflater.decompress(available, output, flate2::FlushDecompress::None) {
                    Ok(flate2::Status::StreamEnd) => Outcome::StreamEnded,
                    Ok(_) => Outcome::Running,
                    Err(_) => Outcome::Damaged,
                };
                (inflater.total_in() - before.0, inflater.total_out() - before.1, outcome)
            }
            Codec::Inflate64(inflater) => {
                let result = inflater.inflate(available, output);
                let outcome = match (result.data_error, inflater.finished()) {
                    (true, _) => Outcome::Damaged,
                    (false, true) => Outcome::StreamEnded,
                    (false, false) => Outcome::Running,
                };
                (result.bytes_consumed as u64, result.bytes_written as u64, outcome)
            }
            Codec::Xz(stream, window) => {
                stream.set_mem_limit((window.allowance() >> 10).min(u64::from(u32::MAX - 1)) as u32);
                let before = (stream.total_in(), stream.total_out());
                let outcome = match stream.process(available, output, lzma_rust2::Action::Run) {
                    Ok(result) if result.status == lzma_rust2::Status::StreamEnd => Outcome::StreamEnded,
                    Ok(_) => Outcome::Running,
                    Err(error) if error.kind() == ErrorKind::OutOfMemory => Outcome::WindowTooLarge,
                    Err(_) => Outcome::Damaged,
                };
                let needed = u64::from(stream.memory_usage().unwrap_or(0)) << 10;
                window.set(if needed <= window.allowance() { needed } else { 0 });
                (stream.total_in() - before.0, stream.total_out() - before.1, outcome)
            }
            Codec::Bzip2(stream) => {
                let before = (stream.total_in(), stream.total_out());
                let outcome = match stream.decompress(available, output) {
                    Ok(bzip2::Status::StreamEnd) => Outcome::StreamEnded,
                    Ok(_) => Outcome::Running,
                    Err(_) => Outcome::Damaged,
                };
                (stream.total_in() - before.0, stream.total_out() - before.1, outcome)
            }
        };
        input.consume(consumed as usize);
        match (consumed, produced, outcome) {
            (0, 0, Outcome::Running) => (0, if is_dry { Outcome::Starved } else { Outcome::Damaged }),
            _ => (produced as usize, outcome),
        }
    }
}

/// One zstd frame. Its decoder pulls whole blocks, and holds a window's worth of output back until the frame ends.
struct Zstd {
    frame: FrameDecoder,
    has_read_header: bool,
    window: WindowShare,
    failure: Option<Outcome>,
}

impl Zstd {
    fn new(window: WindowShare) -> Zstd {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(window.allowance());
        Zstd { frame, has_read_header: false, window, failure: None }
    }

    fn run(&mut self, input: &mut Stream, output: &mut [u8]) -> (usize, Outcome) {
        if !std::mem::replace(&mut self.has_read_header, true) {
            return (0, self.read_header(input));
        }
        if self.frame.can_collect() > 0 {
            return self.frame.read(output).map_or((0, Outcome::Damaged), |count| (count, Outcome::Running));
        }
        if let Some(failure) = self.failure {
            return (0, failure);
        }
        if self.frame.is_finished() {
            let stored = self.frame.get_checksum_from_data();
            let is_intact = stored.is_none() || stored == self.frame.get_calculated_checksum();
            return (0, if is_intact { Outcome::StreamEnded } else { Outcome::Damaged });
        }
        if self.frame.decode_blocks(&mut *input, BlockDecodingStrategy::UptoBlocks(1)).is_err() {
            let failure = failure_of(input);
            self.failure = Some(failure);
            // An empty last block and a checksum end the frame, which releases the output that was held back.
            let ending: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
            if self.frame.decode_blocks(ending, BlockDecodingStrategy::All).is_err() {
                return (0, failure);
            }
        }
        (0, Outcome::Running)
    }

    fn read_header(&mut self, input: &mut Stream) -> Outcome {
        // The decoder does not tell its window size. A frame of one segment has none but its content size.
        let declared_window = match *input.peek(6) {
            [_, _, _, _, flags, window, ..] if flags & 0x20 == 0 => {
                Some((8 + u64::from(window & 7)) << (7 + (window >> 3)))
            }
            _ => None,
        };
        match self.frame.init(&mut *input) {
            Ok(()) => {
                self.window.set(declared_window.unwrap_or(self.frame.content_size()));
                Outcome::Running
            }
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                if input.skip(length.into()) { Outcome::StreamEnded } else { Outcome::Starved }
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => Outcome::WindowTooLarge,
            Err(_) => failure_of(input),
        }
    }
}

fn failure_of(input: &mut Stream) -> Outcome {
    if input.peek(1).is_empty() { Outcome::Starved } else { Outcome::Damaged }
}

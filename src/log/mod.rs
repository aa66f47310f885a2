//! Bytes to records: when a line was written, by whom, how severe it is, and whether it quotes an older line.
//!
//! A line is peeled from the outside: a journal or container wrapper, then the program's own header. The outermost
//! time places it. A line in no known format is kept, with the time of the line before.

pub mod dial;
pub mod gist;
pub mod journal;
pub mod pretty;
pub mod program;
pub mod quote;
pub mod shape;
#[cfg(test)]
mod tests;

use crate::text;
use crate::time::{SECOND, Stamp, stamp};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Level {
    Debug,
    #[default]
    Info,
    Warning,
    Error,
    Fatal,
}

impl Level {
    pub fn named(name: &[u8]) -> Option<Level> {
        let mut lower = [0; 8];
        let lower = lower.get_mut(..name.len())?;
        lower.iter_mut().zip(name).for_each(|(to, from)| *to = from.to_ascii_lowercase());
        Some(match &*lower {
            b"i" | b"n" | b"info" | b"notice" => Level::Info,
            b"w" | b"warn" | b"warning" => Level::Warning,
            b"e" | b"err" | b"erro" | b"error" | b"alert" | b"dpanic" => Level::Error,
            b"f" | b"c" | b"fata" | b"fatal" | b"pani" | b"panic" | b"emer" | b"emerg" | b"critical" => Level::Fatal,
            b"d" | b"t" | b"dbg" | b"debu" | b"debug" | b"trace" => Level::Debug,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        ["debug", "info", "warning", "error", "fatal"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Record<'a> {
    pub stamp: Option<Stamp>,
    /// The line has a time of its own, and so starts an entry.
    pub is_timed: bool,
    /// The time in the program's header, if a wrapper gave another.
    pub inner: Option<Stamp>,
    pub level: Level,
    /// Host and program are known for journal lines alone.
    pub host: &'a [u8],
    pub program: &'a [u8],
    /// The line without its wrapper.
    pub body: &'a [u8],
    /// The body without the program's header.
    pub message: &'a [u8],
    /// The whole line repeats another program's output, first written at this time.
    pub quoted: Option<Stamp>,
    /// It belongs to the entry above, as the lines of a stack trace do.
    pub continues: bool,
    /// A banner or a field of the journal's own, which no program wrote.
    pub is_framing: bool,
}

impl Record<'_> {
    /// Both are mostly empty, and with AVX-512 the C library is very slow to compare empty slices.
    #[inline(always)]
    pub fn is_from(&self, host: &[u8], program: &[u8]) -> bool {
        let is_same = |left: &[u8], right: &[u8]| left.len() == right.len() && (left.is_empty() || left == right);
        is_same(self.host, host) && is_same(self.program, program)
    }
}

/// What a line inherits from the lines above it. Each block stores it, so that a block can be read alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Carry {
    pub stamp: Option<Stamp>,
    pub host: Vec<u8>,
    pub program: Vec<u8>,
    quoted: Option<Stamp>,
    has_fields: bool,
    message_left: usize,
    fragments: Fragments,
}

/// For stdout and stderr, the time of a line that the container runtime has cut and not finished yet.
type Fragments = [Option<Stamp>; 2];

/// Reads the lines of a block in order.
pub struct Parser<'a> {
    last: Record<'a>,
    /// The lines are fields of the journal's export, verbose or pretty JSON mode.
    has_fields: bool,
    field_level: Option<Level>,
    /// The bytes still to come of a message that the export mode wrote with its length, and of that length itself.
    message_left: usize,
    length_left: usize,
    fragments: Fragments,
}

impl<'a> Parser<'a> {
    pub fn new(carry: &'a Carry) -> Self {
        let Carry { stamp, ref host, ref program, quoted, has_fields, message_left, fragments } = *carry;
        let last = Record { stamp, host, program, quoted, ..Record::default() };
        Parser { last, has_fields, field_level: None, message_left, length_left: 0, fragments }
    }

    pub fn carry(&self) -> Carry {
        let Parser { last: Record { stamp, host, program, quoted, .. }, has_fields, message_left, fragments, .. } =
            *self;
        Carry { stamp, host: host.to_vec(), program: program.to_vec(), quoted, has_fields, message_left, fragments }
    }

    /// `onward` starts with `line` and runs to the end of the block.
    pub fn parse(&mut self, line: &'a [u8], onward: &'a [u8]) -> Record<'a> {
        let record =
            self.journal_fields(line, onward).or_else(|| self.wrapped(line)).unwrap_or_else(|| self.bare(line));
        self.last = record;
        record
    }

    fn inherited(&self, line: &'a [u8]) -> Record<'a> {
        let Record { stamp, host, program, .. } = self.last;
        Record { stamp, host, program, body: line, message: line, ..Record::default() }
    }

    fn bare(&self, line: &'a [u8]) -> Record<'a> {
        let mut record = self.inherited(line);
        if journal::is_banner(line) || (!self.last.host.is_empty() && journal::is_explanation(line)) {
            return Record { is_framing: true, ..record };
        }
        // The journal indents the later lines of a message, so a header there is a quotation.
        if !self.last.host.is_empty() && line.starts_with(b" ") {
            let body = line.trim_ascii_start();
            let quoted = program::header(body).and_then(|header| header.stamp).or(self.last.quoted);
            return Record { body, message: body, quoted, continues: true, ..record };
        }
        peel_header(&mut record);
        if let Some(stamp) = record.inner.take() {
            record = Record { stamp: Some(stamp), is_timed: true, host: b"", program: b"", ..record };
        }
        record
    }

    fn wrapped(&mut self, line: &'a [u8]) -> Option<Record<'a>> {
        let (stamp, rest, may_be_container) = match line.first()? {
            b'0'..=b'9' => match stamp::iso(line) {
                Some((stamp, rest)) => (stamp, rest, line[10] == b'T' && stamp.has_zone()),
                None => stamp::epoch(line).or_else(|| stamp::syslog(line)).map(|(stamp, rest)| (stamp, rest, false))?,
            },
            b'[' => {
                let (stamp, rest) = stamp::uptime(line)?;
                return Some(self.kernel_line(stamp, rest));
            }
            b'{' => return self.json_wrapped(line),
            // East Asian locales pad the month's number.
            b' ' if matches!(line, [_, b'1'..=b'9', 0xe6 | 0xec, ..]) => {
                stamp::syslog(&line[1..]).map(|(stamp, rest)| (stamp, rest, false))?
            }
            b' ' | b'\t' => return None,
            _ => stamp::syslog(line).or_else(|| stamp::weekday_iso(line)).map(|(stamp, rest)| (stamp, rest, false))?,
        };
        // Container runtimes write nine digits or a Z, and journalctl neither.
        let time_length = line.len() - rest.len();
        let is_container = may_be_container && (line[time_length - 1] == b'Z' || time_length > 32);
        if !is_container
            && let Some(prefix) = journal::prefix(rest).filter(|prefix| Level::named(prefix.host).is_none())
        {
            return Some(self.journal_line(stamp, prefix));
        }
        let body = match rest {
            [] if may_be_container => rest,
            [b' ', body @ ..] if may_be_container => return Some(self.container_line(stamp, body)),
            _ if line[0].is_ascii_digit() => return None,
            _ => rest.trim_ascii_start(),
        };
        Some(timed(stamp, body))
    }

    /// The runtime cuts a long line into `P` fragments up to an `F`. They are one entry, at the time of the first.
    fn container_line(&mut self, stamp: Stamp, rest: &'a [u8]) -> Record<'a> {
        let Some((stream, is_partial, body)) = split_stream(rest) else { return timed(stamp, rest) };
        let opened = self.fragments[stream];
        self.fragments[stream] = opened.or(Some(stamp)).filter(|_| is_partial);
        match opened {
            Some(_) => Record { stamp: opened, body, message: body, continues: true, ..Record::default() },
            None => timed(stamp, body),
        }
    }

    /// dmesg, a serial console, or the journal's monotonic mode.
    fn kernel_line(&self, stamp: Stamp, rest: &'a [u8]) -> Record<'a> {
        let is_journal = |prefix: &journal::Prefix| match self.last.host {
            [] => prefix.program == b"kernel" || (!prefix.pid.is_empty() && self.last.stamp.is_none()),
            host => prefix.host == host || !prefix.pid.is_empty(),
        };
        match journal::prefix(rest).filter(is_journal) {
            Some(prefix) => self.journal_line(stamp, prefix),
            None => timed(stamp, rest.trim_ascii_start()),
        }
    }

    fn json_wrapped(&self, line: &'a [u8]) -> Option<Record<'a>> {
        if line.starts_with(b"{\"log\":") {
            let (stamp, _) = stamp::iso(program::json_value(&line[line.len().saturating_sub(60)..], b"\"time\"")?)?;
            let body = program::json_value(line, b"\"log\"")?;
            return Some(timed(stamp, body.strip_suffix(b"\\n").unwrap_or(body)));
        }
        let key = line[1..].trim_ascii_start().get(1).filter(|first| **first == b'_' || first.is_ascii_uppercase());
        let (fields, message) = key.and_then(|_| journal::json_entry(line))?;
        let prefix = journal::Prefix { host: fields.host, program: fields.program, pid: b"", message };
        let record = self.journal_line(fields.stamp?, prefix);
        Some(Record { level: record.level.max(fields.level.unwrap_or_default()), ..record })
    }

    fn journal_fields(&mut self, line: &'a [u8], onward: &'a [u8]) -> Option<Record<'a>> {
        let verbose_start = || stamp::weekday_iso(line).filter(|(_, rest)| rest.starts_with(b" [s="));
        let verbose_stamp =
            if line.trim_ascii_end().ends_with(b"]") { verbose_start().map(|(stamp, _)| stamp) } else { None };
        let fields = match line {
            [b'{'] | [b'{', b'\r'] => journal::pretty_entry(onward),
            _ if verbose_stamp.is_some() || line.starts_with(b"__CURSOR=") => {
                Some(journal::entry_fields(onward, verbose_stamp.is_some()))
            }
            _ => None,
        };
        if let Some(journal::Fields { stamp, host, program, level }) = fields {
            (self.has_fields, self.field_level, self.message_left, self.length_left) = (true, level, 0, 0);
            let stamp = verbose_stamp.or(stamp);
            return Some(Record { stamp, host, program, is_timed: true, is_framing: true, ..self.inherited(line) });
        }
        if !self.has_fields {
            return None;
        }
        let mut record = self.inherited(line);
        // The export mode writes a message that spans lines as its name, a newline, eight bytes of length and the text.
        if self.last.is_framing && self.last.body == b"MESSAGE" {
            let length = onward.first_chunk().map_or(0, |length| u64::from_le_bytes(*length).min(1 << 30));
            (self.message_left, self.length_left) = (8 + length as usize, 8);
        }
        let is_indented_further = line.starts_with(b"            ") && !self.last.is_framing;
        let message = if self.message_left > 0 {
            let taken = line.len() + 1 + usize::from(onward.get(line.len()) == Some(&b'\r'));
            let body = line.get(self.length_left..);
            self.message_left = self.message_left.saturating_sub(taken);
            self.length_left = self.length_left.saturating_sub(taken);
            body
        } else {
            let text = line.trim_ascii_start();
            let pretty = || text.starts_with(b"\"MESSAGE\"").then(|| program::json_value(text, b"\"MESSAGE\""))?;
            text.strip_prefix(b"MESSAGE=").or_else(pretty).or(is_indented_further.then_some(text))
        };
        match message {
            Some(body) => {
                record.body = body;
                peel_header(&mut record);
                record.level = record.level.max(self.field_level.unwrap_or_default());
            }
            None => record.is_framing = true,
        }
        Some(record)
    }

    fn journal_line(&self, stamp: Stamp, prefix: journal::Prefix<'a>) -> Record<'a> {
        let journal::Prefix { host, program, pid, message: body } = prefix;
        let mut record = Record { stamp: Some(stamp), is_timed: true, host, program, body, ..Record::default() };
        let header = peel_header(&mut record);
        let lag = record.inner.map(|inner| stamp.since(inner));
        if program == b"systemd" && text::find(body, b": Failed with result").is_some() {
            record.level = Level::Error;
        }
        if program == b"kubelet" {
            // The kubelet writes klog alone. Anything else is a container's output inside one of its messages.
            let klog_pid = header.and_then(|header| header.pid);
            let is_own = klog_pid.is_some_and(|own| own == pid || (own.len() > 2 && lag.is_some_and(quote::is_prompt)));
            let follows_kubelet = self.last.program == program && self.last.host == host;
            record.quoted = match record.inner {
                _ if is_own => None,
                Some(inner) => Some(inner),
                None if follows_kubelet && self.last.stamp.is_some_and(|last| stamp.since(last) <= SECOND) => {
                    self.last.quoted.or_else(|| quote::opened_by(&self.last))
                }
                None => None,
            };
            record.continues |= record.quoted.is_some();
        }
        if record.quoted.is_some() {
            record.level = record.level.min(Level::Info);
        } else if let (Some(lag), 0) = (lag, stamp.micros() % SECOND)
            && (-SECOND..0).contains(&lag)
        {
            // The header has the fraction that the journal's short mode drops.
            record.stamp = Some(stamp.plus(-lag));
        }
        record
    }
}

fn timed(stamp: Stamp, body: &[u8]) -> Record<'_> {
    let mut record = Record { stamp: Some(stamp), is_timed: true, body, ..Record::default() };
    peel_header(&mut record);
    record
}

fn peel_header<'a>(record: &mut Record<'a>) -> Option<program::Header<'a>> {
    let header = program::header(record.body);
    record.message = header.map_or(record.body, |header| header.message);
    record.inner = header.and_then(|header| header.stamp);
    record.level = header.and_then(|header| header.level).unwrap_or_else(|| program::guess_level(record.message));
    record.continues = header.is_none() && is_trace_line(record.body);
    header
}

fn is_trace_line(body: &[u8]) -> bool {
    matches!(body.first(), None | Some(b' ' | b'\t'))
        || body.starts_with(b"goroutine ")
        || body.starts_with(b"created by ")
        || body.starts_with(b"Trace[")
        || (body.ends_with(b")")
            && body.iter().take_while(|&&byte| byte != b' ').any(|&byte| byte == b'(')
            && body[0].is_ascii_lowercase())
}

/// Reads CRI's `stdout F text`: the stream's number, whether more of the line follows, and the text.
fn split_stream(rest: &[u8]) -> Option<(usize, bool, &[u8])> {
    match rest.strip_prefix(b"stdout ").or_else(|| rest.strip_prefix(b"stderr "))? {
        [tag @ (b'F' | b'P'), b' ', text @ ..] | [tag @ (b'F' | b'P'), text @ ..]
            if rest.len() == 8 || rest[8] == b' ' =>
        {
            Some((usize::from(rest[3] == b'e'), *tag == b'P', text))
        }
        _ => None,
    }
}

/// A block without colour codes and NULs, which would hide headers and phrases. Its lines keep their numbers.
pub fn plain<'a>(block: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    // The export mode's length fields hold NULs that its reader counts on.
    let is_export = || block.starts_with(b"__CURSOR=") || text::find(block, b"\n__CURSOR=").is_some();
    if memchr::memchr2(0x1b, 0, block).is_none() || is_export() {
        return block;
    }
    buffer.clear();
    text::strip_escapes(block, buffer);
    if !block.ends_with(b"\n") {
        buffer.push(b'\n');
    }
    buffer
}

/// Each line of `block`, with its offset and its record.
pub fn records<'a>(block: &'a [u8], parser: &mut Parser<'a>) -> impl Iterator<Item = (usize, &'a [u8], Record<'a>)> {
    text::lines_with_offsets(block).map(move |(offset, line)| (offset, line, parser.parse(line, &block[offset..])))
}

//! The end of a log or a status message, and the line in it that best says what went wrong.

use super::Output;
use super::detail::{Detail, detail};
use crate::diagnose::Input;
use crate::log::{self, Level, Record, gist::gist};
use crate::store::Cite;
use crate::text;
use crate::time::{MINUTE, SECOND, Time};

/// How far before its final error a program's lines still bear on its end.
const CLOSING_LINES: usize = 25;

#[derive(Clone)]
pub struct Line {
    pub cite: Cite,
    pub time: Option<Time>,
    pub level: Level,
    /// The program gave the level, which is otherwise guessed.
    pub is_graded: bool,
    /// The journal's name for the program that wrote it.
    pub program: String,
    pub text: String,
}

pub struct FinalError {
    pub line: Line,
    pub detail: Detail,
    /// The first line that bears on it.
    pub context_from: u32,
    /// It is fatal, or an object's own error, and not just the last thing said.
    pub is_decisive: bool,
}

pub fn final_error(input: &Input, output: &Output, is_harmless: &dyn Fn(Cite) -> bool) -> Option<FinalError> {
    match &output.message {
        Some(message) => of_message(output, message),
        None => {
            let is_ended = output.has_exited && (output.program.is_some() || output.time.is_some());
            let lines = read(input, output, 4 * CLOSING_LINES);
            of_lines(&lines, is_ended, is_harmless).or_else(|| of_helper(input, output, is_harmless))
        }
    }
}

/// A unit's lines stand under the name of the program that it runs, which may be any. That one wrote just before.
fn of_helper(input: &Input, output: &Output, is_harmless: &dyn Fn(Cite) -> bool) -> Option<FinalError> {
    const ALWAYS_WRITING: [&str; 7] = ["systemd", "kernel", "audit", "kubelet", "crio", "NetworkManager", "sshd"];
    let end = output.time.filter(|_| output.program.is_some())?;
    let is_helper = |line: &&Line| {
        !ALWAYS_WRITING.contains(&line.program.as_str())
            && !line.text.contains(" m=+")
            && line.time.is_some_and(|time| (end - time).abs() <= 2 * SECOND)
    };
    let nearby = read(input, &Output { program: None, ..output.clone() }, CLOSING_LINES);
    let program = Some(nearby.iter().rfind(is_helper)?.program.clone());
    let lines = read(input, &Output { program, ..output.clone() }, 4 * CLOSING_LINES);
    of_lines(&lines, true, is_harmless).filter(|error| error.detail >= Detail::Wait)
}

/// A termination message is the end of a log. A condition lists what several controllers say, one to a line.
fn of_message(output: &Output, message: &str) -> Option<FinalError> {
    let carry = log::Carry::default();
    let mut parser = log::Parser::new(&carry);
    let records = log::records(message.as_bytes(), &mut parser).zip(output.lines.start..).take(400);
    let (mut lines, mut is_log) = (Vec::new(), false);
    for ((_, _, record), number) in records {
        is_log |= record.is_timed || record.level == Level::Fatal;
        let cite = output.cite(number.min(output.lines.end.saturating_sub(1)));
        lines.extend(is_own_entry(&record).then(|| line_of(&record, cite, output.time)));
    }
    let of_log = || of_lines(&lines, false, &|_| false).filter(|error| is_log && error.line.level >= Level::Error);
    let line = of_log()
        .map(|error| error.line)
        .or_else(|| lines.iter().rev().max_by_key(|line| detail(&line.text)).cloned())?;
    // The end of a log that holds no error is no reason.
    let is_reason = detail(&line.text) > Detail::Neutral
        || line.level >= Level::Error
        || output.is_condition
        || !is_log && !message.trim().contains('\n');
    is_reason.then(|| FinalError {
        detail: detail(&line.text),
        line,
        context_from: output.lines.start,
        is_decisive: true,
    })
}

/// `is_ended` says that the program is known to have stopped after these lines.
pub fn of_lines(lines: &[Line], is_ended: bool, is_harmless: &dyn Fn(Cite) -> bool) -> Option<FinalError> {
    let details: Vec<Detail> =
        lines.iter().map(|line| if is_harmless(line.cite) { Detail::Vague } else { detail(&line.text) }).collect();
    let last_of = |count: usize, is_wanted: &dyn Fn(usize) -> bool| {
        (lines.len().saturating_sub(count)..lines.len()).rfind(|&at| is_wanted(at))
    };
    let is_error = |at: usize| lines[at].level >= Level::Error && details[at] > Detail::Vague;
    let sounds_bad = |at: usize| details[at] >= Detail::Wait;
    let is_parting = |at: usize| {
        let Line { time, is_graded, level, .. } = lines[at];
        details[at] > Detail::Vague && (time.is_none() || is_ended) && (!is_graded || level >= Level::Warning)
    };
    // A program that logs in a format and ends with a bare line has printed why it exits.
    let bare_end =
        last_of(1, &|at| is_ended && is_parting(at) && !lines[at].is_graded && at > 0 && lines[at - 1].is_graded);
    // A fatal line that gives no reason points back at the error that does.
    let before = |fatal: usize| {
        let earlier = (fatal.saturating_sub(CLOSING_LINES)..fatal).filter(|&at| is_error(at) || sounds_bad(at));
        earlier.max_by_key(|&at| (is_error(at), is_heading(&lines[at]), details[at]))
    };
    let fatal = last_of(usize::MAX, &|at| lines[at].level == Level::Fatal && !is_harmless(lines[at].cite));
    let telling = fatal
        .and_then(|at| if details[at] == Detail::Vague { before(at) } else { Some(at) })
        .or_else(|| last_of(6, &|at| is_error(at) && details[at] == Detail::Specific))
        .or_else(|| last_of(6, &|at| is_error(at) && (bare_end.is_none() || details[at] > Detail::Wait)))
        .or_else(|| last_of(2, &|at| is_ended && details[at] == Detail::Specific));
    let index = (telling.or_else(|| last_of(6, &|at| details[at] == Detail::Specific)))
        .or(bare_end)
        .or_else(|| last_of(6, &sounds_bad))
        .or_else(|| last_of(CLOSING_LINES, &|at| is_error(at) || sounds_bad(at)))
        .or_else(|| last_of(1, &is_parting))?;
    Some(FinalError {
        line: lines[index].clone(),
        detail: details[index],
        context_from: lines[index.saturating_sub(CLOSING_LINES)].cite.line,
        is_decisive: telling.is_some(),
    })
}

/// Terraform and cobra start an error with this, and may fold its details over many lines.
pub fn is_heading(line: &Line) -> bool {
    line.text.trim_start_matches("ERROR ").starts_with("Error: ")
}

/// The line of a Python or Java trace that names the exception, or a later link of a chain of errors.
fn is_exception(text: &str) -> bool {
    let class = text.split_once(": ").map_or("", |(class, _)| class);
    class == "Caused by" || !class.contains(' ') && (class.ends_with("Error") || class.ends_with("Exception"))
}

/// Stack traces, shell traces and usage text say nothing of the reason.
fn is_own_entry(record: &Record) -> bool {
    let is_trace = record.continues && record.quoted.is_none() && (record.stamp.is_some() || is_frame(record.body));
    let is_foreign = record.quoted.is_some() && record.inner.is_some();
    !(record.is_framing
        || is_trace && (record.level < Level::Error || record.body.first().is_none_or(u8::is_ascii_whitespace))
        || is_foreign
        || record.body.trim_ascii().is_empty()
        || record.body.starts_with(b"+ ")
        || record.body.starts_with(b"++"))
}

/// Without times, indented lines may be a pasted status, so only what is plainly a stack frame or a flag is left out.
fn is_frame(body: &[u8]) -> bool {
    let body = body.trim_ascii_start();
    text::find(body, b".go:").is_some()
        || body.starts_with(b"-")
        || body.starts_with(b"goroutine ")
        || body.starts_with(b"created by ")
        || (body.ends_with(b")") && text::find(body, b": ").is_none())
}

fn line_of(record: &Record, cite: Cite, time: Option<Time>) -> Line {
    let text = gist(record.message[..record.message.len().min(4000)].trim_ascii());
    let is_graded = log::program::header(record.body).is_some_and(|header| header.level.is_some())
        || text.split(' ').next().is_some_and(|first| first.len() > 3 && Level::named(first.as_bytes()).is_some());
    let level = record.level.max(match () {
        () if !is_graded && is_exception(&text) => Level::Error,
        // Pasted lines are often indented, which hides their level.
        () if record.continues && record.stamp.is_none() => log::program::guess_level(text.as_bytes()),
        () => Level::Debug,
    });
    Line { cite, time, level, is_graded, program: text::display(record.program), text }
}

/// The last entries, `most` at most, that the program itself wrote.
pub fn read(input: &Input, output: &Output, most: usize) -> Vec<Line> {
    let file = input.store.file(output.file);
    // Reading is costly, so the long range is for when a stack trace or other programs fill the short one.
    let near = output.lines.end.saturating_sub(2 * most as u32).max(output.lines.start);
    let mut lines = Vec::new();
    for start in [near, output.lines.start] {
        lines.clear();
        let mut is_restarted = false;
        input.store.each_record(file, start..output.lines.end, |number, _, record| {
            let host = text::decode(record.host);
            if let Some(program) = &output.program {
                if input.cluster.node_of(file.id, &host) != output.node {
                    return;
                }
                // An earlier failure of the unit starts its story afresh.
                if record.program == b"systemd"
                    && number + 2 < output.lines.end
                    && text::find(record.body, format!("{program}.service: Scheduled restart").as_bytes()).is_some()
                {
                    lines.clear();
                    is_restarted = true;
                }
                if !speaks_for(record, program, &input.cluster.source(file.id).program) {
                    return;
                }
            }
            if is_own_entry(record) {
                let time = record.stamp.and_then(|stamp| input.cluster.dater(file.id, &host).date(stamp, number));
                lines.push(line_of(record, file.cite(number), time));
            }
        });
        if is_restarted || lines.len() >= CLOSING_LINES || start == output.lines.start {
            break;
        }
    }
    if let Some(end) = output.time.filter(|_| output.program.is_some()) {
        lines.retain(|line| line.time.is_none_or(|time| end - time < 30 * MINUTE));
    }
    lines.split_off(lines.len().saturating_sub(most))
}

/// A unit's own journal also holds the tools that it ran, and systemd's word on why it could not be started.
fn speaks_for(record: &Record, program: &str, file_program: &str) -> bool {
    match record.program {
        b"systemd" => text::find(record.body, format!("{program}.service: Failed ").as_bytes())
            .is_some_and(|_| text::find(record.body, b"Failed with result").is_none()),
        own if own == program.as_bytes() => true,
        _ => file_program.starts_with(program) && text::find(record.body, b" m=+").is_none(),
    }
}

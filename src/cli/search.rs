//! `gatherscope search`: the lines that hold a text, in the order of time.

use super::{Outcome, Output, load};
use crate::query::Bundle;
use crate::query::logs::{Anchor, Filter, GetLog, GetSummary};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(override_usage = "gatherscope search [OPTIONS] <PATH>... <TEXT>")]
pub struct Arguments {
    /// Archives, folders or log files, read together as one bundle
    path: PathBuf,
    /// The text to find, just as it is. An empty one takes every log line
    #[arg(allow_hyphen_values = true, value_name = "TEXT")]
    second: OsString,
    // The text is the last word. If clap is left to find it, it can neither follow a flag nor start with a dash.
    #[arg(hide = true)]
    rest: Vec<OsString>,
    /// Print only the number of matching lines
    #[arg(long)]
    count: bool,
    /// Read TEXT as a regular expression
    #[arg(long)]
    regex: bool,
    /// Match upper and lower case alike
    #[arg(long)]
    ignore_case: bool,
    /// Keep to these terms, as in the page: "node:master-0 level:error after:06:33 -probe"
    #[arg(
        long = "where",
        value_name = "TERMS",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true
    )]
    terms: String,
    #[command(flatten)]
    options: load::Options,
}

const PAGE: usize = 50_000;

pub fn run(arguments: &Arguments, out: &mut Output) -> Outcome {
    let Arguments { path, second, rest, count, regex, ignore_case, terms, options } = arguments;
    let mut words: Vec<&OsString> = [second].into_iter().chain(rest).collect();
    let query = words.pop().and_then(|last| last.to_str()).ok_or("the text to find is not valid UTF-8")?;
    let paths: Vec<PathBuf> = [path.clone()].into_iter().chain(words.into_iter().map(PathBuf::from)).collect();
    let stray = Filter::of(terms).parts().1;
    if !stray.is_empty() {
        return Err(format!("--where takes terms such as node:NAME, and words to exclude, but not \"{stray}\""));
    }
    let filter =
        Filter { verbatim: Some(query.to_owned()), is_regex: *regex, ignores_case: *ignore_case, ..Filter::of(terms) };
    let bundle = options.load(&paths, out)?;
    load::warn_of_problems(&bundle.chosen(), out);
    let (mut found, mut refusals) = (0, Vec::new());
    for own in bundle.chosen() {
        let total = || options.complete(&GetSummary(filter.clone()), own).map(|summary| summary.total);
        match if *count { total() } else { print(own, &filter, options, out) } {
            Ok(lines) => found += lines,
            Err(refusal) => refusals.push(refusal),
        }
    }
    // A term may name what only one cluster has.
    if refusals.len() == bundle.chosen().len() {
        return Err(refusals.swap_remove(0));
    }
    if *count {
        out.line(&found.to_string());
    }
    if found == 0 && Filter::of(query).parts().0.iter().any(|term| term.key.is_some()) {
        out.warn("the query was taken as plain text. Give terms such as node:NAME with --where.");
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives the number of lines.
fn print(bundle: &Bundle, filter: &Filter, options: &load::Options, out: &mut Output) -> Result<u64, String> {
    let (filter, mut found) = (filter.clone(), 0);
    let mut page =
        GetLog { filter, anchor: Anchor::Share(0.0), skip: 0, count: PAGE, marked: None, longest: usize::MAX / 8 };
    while !out.is_closed() {
        let rows = options.complete(&page, bundle)?.after(&page.anchor);
        rows.iter().for_each(|row| out.line_after(&row.grep_prefix(), &row.line.text));
        let Some(last) = rows.last() else { break };
        (page.anchor, found) = (Anchor::Row(last.place), found + rows.len() as u64);
    }
    Ok(found)
}

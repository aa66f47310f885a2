//! The command line: the same engine as the page's, on threads.

#![deny(clippy::print_stdout, clippy::print_stderr)]

mod analyze;
mod compare;
mod credentials;
mod helpers;
mod inputs;
mod load;
mod oc;
mod output;
mod packs;
mod publish;
mod report;
mod rules;
mod search;
mod triage;

use clap::{CommandFactory, Parser, Subcommand};
use output::Output;
use std::process::ExitCode;

/// Finds what broke first in an OpenShift must-gather or bootstrap log bundle.
///
/// A PATH is an archive, a folder, a file, or - for standard input. Nothing is unpacked to disk or sent anywhere.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 if the command ran, whatever it found; 1 if a check that you asked for failed; 2 if it could not run."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say what broke first, what followed from it, and what is noise
    Analyze(analyze::Arguments),
    /// Print the lines that hold a text, from all files, in the order of time
    Search(search::Arguments),
    /// List objects, as `oc get` would have at the time of the gather
    Get(oc::get::Arguments),
    /// Show objects in detail, with their events, as `oc describe` does
    Describe(oc::describe::Arguments),
    /// Print a container's log, as `oc logs` does
    Logs(oc::logs::Arguments),
    /// Print a Markdown report for a bug tracker, with secrets removed
    Report(report::Arguments),
    /// Group many runs by why they failed
    Triage(triage::Arguments),
    /// List the files that hold credentials: their kind and place, never their value
    Credentials(credentials::Arguments),
    /// In CI: write the viewer, a summary and JUnit XML beside the bundles in a folder
    Publish(publish::Arguments),
    /// Check your own rule files, or list the rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The exit status, or why the command could not run.
type Outcome = Result<ExitCode, String>;

pub fn main() -> ExitCode {
    let mut out = Output::new();
    let outcome = run(Arguments::parse().command, &mut out);
    out.finish().and(outcome).unwrap_or_else(|message| {
        out.warn(&message);
        ExitCode::from(2)
    })
}

fn run(command: Command, out: &mut Output) -> Outcome {
    match command {
        Command::Analyze(arguments) => analyze::run(&arguments, out),
        Command::Search(arguments) => search::run(&arguments, out),
        Command::Get(arguments) => oc::get::run(&arguments, out),
        Command::Describe(arguments) => oc::describe::run(&arguments, out),
        Command::Logs(arguments) => oc::logs::run(&arguments, out),
        Command::Report(arguments) => report::run(&arguments, out),
        Command::Triage(arguments) => triage::run(&arguments, out),
        Command::Credentials(arguments) => credentials::run(&arguments, out),
        Command::Publish(arguments) => publish::run(&arguments, out),
        Command::Rules(command) => rules::run(&command, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "gatherscope", &mut script);
            out.lines(&String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
    }
}

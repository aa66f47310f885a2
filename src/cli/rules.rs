//! `gatherscope rules`, and reading the user's rule files.

use super::{Outcome, Output, inputs};
use crate::query::samples;
use crate::rules::{BUILT_IN, Rule, RuleChoice, RuleSet};
use crate::text;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the samples of rule files. With no path, check the built-in rules
    Check {
        /// Rule files, or folders of them
        paths: Vec<PathBuf>,
        /// The same as giving a path
        #[arg(long, value_name = "PATH")]
        rules: Vec<PathBuf>,
    },
    /// Print the built-in rules as Markdown
    List,
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<(String, String)>, String> {
    let mut files = Vec::new();
    for found in inputs::find(paths)? {
        if paths.contains(&found.path) && found.path.is_file()
            || found.path.extension().is_some_and(|extension| extension == "toml")
        {
            let bytes =
                std::fs::read(&found.path).map_err(|error| format!("cannot read {}: {error}", found.path.display()))?;
            files.push((found.path.display().to_string(), text::decode_file(&bytes)));
        }
    }
    match paths.first().filter(|_| files.is_empty()) {
        Some(path) => Err(format!("{} holds no .toml rule files", path.display())),
        None => Ok(files),
    }
}

pub fn load(paths: &[PathBuf], without: &[String]) -> Result<Arc<RuleSet>, String> {
    let files = read(paths)?;
    let known = |id: &&String| {
        BUILT_IN
            .iter()
            .map(|(path, _)| *path)
            .chain(files.iter().map(|(path, _)| path.as_str()))
            .any(|path| Rule::id_of(path) == **id)
    };
    if let Some(id) = without.iter().find(|id| !known(id)) {
        return Err(format!("there is no rule called {id}. `gatherscope rules list` shows them all."));
    }
    let rules = RuleSet::new(&RuleChoice { files, without: without.to_vec() });
    if rules.errors.is_empty() {
        Ok(Arc::new(rules))
    } else {
        Err(rules.errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

pub fn run(command: &Command, out: &mut Output) -> Outcome {
    let Command::Check { paths, rules } = command else {
        out.lines(&samples::catalogue(&*load(&[], &[])?));
        return Ok(ExitCode::SUCCESS);
    };
    let paths = [&paths[..], rules].concat();
    let rules = load(&paths, &[])?;
    let checked: Vec<String> = if paths.is_empty() {
        BUILT_IN.iter().map(|(path, _)| path.to_string()).collect()
    } else {
        read(&paths)?.into_iter().map(|(path, _)| path).collect()
    };
    let mut failed = 0;
    for path in &checked {
        let mistakes = rules.rule(&Rule::id_of(path)).map(|rule| samples::check(&rules, rule)).unwrap_or_default();
        failed += usize::from(!mistakes.is_empty());
        for mistake in mistakes {
            out.line(&text::one_line(&format!("{path}: {mistake}")));
        }
    }
    let (all, good) = (text::count(checked.len(), "rule"), checked.len() - failed);
    out.line(&format!("Checked {all}: {good} good, {failed} with mistakes."));
    Ok(ExitCode::from(u8::from(failed > 0)))
}

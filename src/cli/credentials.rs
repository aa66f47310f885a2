//! `gatherscope credentials`.

use super::{Outcome, Output, load};
use crate::query::secrets::GetSecrets;
use crate::text::count;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Archives, folders or log files, read together as one bundle
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Outcome {
    let options = load::Options::default();
    let secrets = options.complete(&GetSecrets, &options.load(&arguments.paths, out)?);
    for place in &secrets.places {
        let (kind, spot) = (place.kind.name(), &place.spot);
        out.line(&format!("{kind:13} {}:{} ({})", spot.path, spot.line, count(place.lines, "line")));
    }
    if secrets.left_out > 0 {
        out.line(&format!("and {} more", secrets.left_out));
    }
    let files = count(secrets.files, "file");
    out.line(&format!("Credentials were recognised in {files}. Those of other shapes are missed."));
    Ok(ExitCode::SUCCESS)
}

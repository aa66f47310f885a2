//! Turns the paths that the user gave into inputs. Links inside a folder are never followed.

use crate::archive::{Input, Source};
use std::fs;
use std::io::{self, Seek};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;
use tempfile::SpooledTempFile;

/// More than this of standard input goes to a temporary file that has no name.
const MOST_PIPED_IN_MEMORY: usize = 64 << 20;

pub struct Found {
    name: String,
    pub path: PathBuf,
    pub size: u64,
    modified: Option<i64>,
    /// What standard input held.
    piped: Option<SpooledTempFile>,
}

impl Found {
    pub fn into_input(self) -> Input {
        let Found { name, path, size, modified, piped } = self;
        let open = move || -> io::Result<Box<dyn Source>> {
            Ok(if let Some(piped) = piped { Box::new(piped) } else { Box::new(fs::File::open(path)?) })
        };
        Input { name, size, modified, open: Box::new(open) }
    }
}

/// As [`find`], and `-` stands for standard input. That is read whole, since a zip is read from its end.
pub fn find_with_stdin(paths: &[PathBuf]) -> Result<Vec<Found>, String> {
    let (dashes, paths): (Vec<PathBuf>, Vec<PathBuf>) = paths.iter().cloned().partition(|path| path.as_os_str() == "-");
    let mut found = find(&paths)?;
    if let Some(path) = dashes.into_iter().next() {
        let mut piped = SpooledTempFile::new(MOST_PIPED_IN_MEMORY);
        let size = io::copy(&mut io::stdin(), &mut piped)
            .and_then(|size| piped.rewind().map(|()| size))
            .map_err(|error| format!("cannot copy standard input to a temporary file in TMPDIR: {error}"))?;
        if size == 0 {
            return Err("standard input is empty".to_owned());
        }
        found.push(Found { name: "stdin".to_owned(), path, size, modified: None, piped: Some(piped) });
    }
    Ok(found)
}

/// Each file's name starts with the last part of the path that was given, as it would in an archive of that folder.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Found>, String> {
    let mut found = Vec::new();
    for path in paths {
        let unreadable = |error: io::Error| format!("cannot read {}: {error}", path.display());
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_dir() && !metadata.is_file() {
            return Err(format!(
                "{} is a pipe or a device. Save it to a file, or pipe it in and give - as the path.",
                path.display()
            ));
        }
        add(path, distinct_name(path, paths), &metadata, &mut found);
    }
    Ok(found)
}

/// What is directly in a folder, by name.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let entries = fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let mut children: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    children.sort();
    if children.is_empty() { Err(format!("{} is empty", folder.display())) } else { Ok(children) }
}

/// Logs of one name, as in `m0/kubelet.log m1/kubelet.log`, keep as many folders as tell them apart.
fn distinct_name(path: &Path, all: &[PathBuf]) -> String {
    let parts = |path: &Path| -> Vec<String> {
        let whole = std::path::absolute(path).unwrap_or_default();
        let names = whole.components().filter(|part| matches!(part, Component::Normal(_)));
        names.rev().map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
    };
    let Some(name) = path.file_name().or_else(|| (path == Path::new(".")).then_some(path.as_os_str())) else {
        return "folder".to_owned();
    };
    let own = parts(path);
    let namesakes = all.iter().filter(|other| other.file_name() == Some(name)).map(|other| parts(other));
    let shared = |other: Vec<String>| own.iter().zip(other).take_while(|(own, other)| *own == other).count();
    let length = namesakes.filter(|other| *other != own).map(shared).max().unwrap_or(0) + 1;
    own.iter().take(length).rev().cloned().collect::<Vec<_>>().join("/")
}

fn add(path: &Path, name: String, metadata: &fs::Metadata, found: &mut Vec<Found>) {
    let modified = metadata
        .modified()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .map(|since| since.as_secs() as i64);
    let entry = |name, size| Found { name, path: path.to_owned(), size, modified, piped: None };
    match metadata.is_dir().then(|| fs::read_dir(path)) {
        Some(Ok(children)) => {
            let mut children: Vec<fs::DirEntry> = children.flatten().collect();
            children.sort_by_key(fs::DirEntry::file_name);
            found.extend(children.is_empty().then(|| entry(format!("{name}/"), 0)));
            for child in children {
                if let Ok(metadata) = child.metadata() {
                    add(&child.path(), format!("{name}/{}", child.file_name().to_string_lossy()), &metadata, found);
                }
            }
        }
        // Opening it fails too, which lists it as a gap.
        Some(Err(_)) => found.push(entry(name, 0)),
        None if metadata.is_file() => found.push(entry(name, metadata.len())),
        None => {}
    }
}

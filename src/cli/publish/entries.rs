//! Lists all that lies below the folder of artifacts. Links are listed, and never followed.

use std::fs;
use std::path::{Path, PathBuf};

/// A file, a link or an empty folder.
pub struct Entry {
    pub path: PathBuf,
    /// The path below the folder of artifacts. That of a folder ends with a slash.
    pub name: String,
    /// A link, a pipe, a socket or a device.
    pub is_special: bool,
    /// Other users cannot read it, by its own mode or by that of a folder on the way.
    pub is_private: bool,
}

pub fn list(folder: &Path) -> Vec<Entry> {
    let mut entries = Vec::new();
    add_children(folder, "", false, &mut entries);
    entries
}

fn add_children(folder: &Path, prefix: &str, is_in_private: bool, entries: &mut Vec<Entry>) {
    let mut children: Vec<fs::DirEntry> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    children.sort_by_key(fs::DirEntry::file_name);
    for child in children {
        let Ok(metadata) = child.metadata() else { continue };
        let slash = if metadata.is_dir() { "/" } else { "" };
        let name = format!("{prefix}{}{slash}", child.file_name().to_string_lossy());
        let (is_private, before) = (is_in_private || is_private(&metadata), entries.len());
        if metadata.is_dir() {
            add_children(&child.path(), &name, is_private, entries);
        }
        if entries.len() == before {
            let is_special = !metadata.is_dir() && !metadata.is_file();
            entries.push(Entry { path: child.path(), name, is_special, is_private });
        }
    }
}

#[cfg(unix)]
pub fn is_private(metadata: &fs::Metadata) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let needed = if metadata.is_dir() { 0o005 } else { 0o004 };
    metadata.permissions().mode() & needed != needed
}

#[cfg(not(unix))]
pub fn is_private(_: &fs::Metadata) -> bool {
    false
}

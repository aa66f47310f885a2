//! The bundle's folders, and windows of lines from its files.

pub use crate::bundle::lines::{LONGEST_READ, LONGEST_SHOWN, Line, read_cited, read_lines};

use super::{Bundle, Query, fits_filter};
use crate::scan::Content;
use crate::store::File;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A folder's entries or, with a filter, the files below it that fit.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetFolder {
    /// Empty, or ending with a slash.
    pub path: String,
    pub filter: String,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub entries: Vec<FolderEntry>,
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderEntry {
    /// A folder's ends with a slash. Folders with one child are joined to it.
    pub path: String,
    pub bytes: u64,
    pub is_binary: bool,
}

impl Query for GetFolder {
    type Reply = Folder;

    fn answer(&self, bundle: &Bundle) -> Folder {
        let files = &bundle.store.files;
        let below = &files[files.partition_point(|file| file.path < self.path)..];
        let below = &below[..below.partition_point(|file| file.path.starts_with(&self.path))];
        let entry = |file: &File| FolderEntry {
            path: file.path.clone(),
            bytes: file.size,
            is_binary: file.content == Content::Binary,
        };
        let child = |file: &File| file.path[self.path.len()..].find('/').map(|slash| self.path.len() + slash + 1);
        let mut entries: Vec<FolderEntry> = if self.filter.is_empty() {
            let groups =
                below.chunk_by(|left, right| child(left).is_some_and(|end| right.path.starts_with(&left.path[..end])));
            let folder = |group: &[File]| {
                let (first, last) = (&group[0].path, &group[group.len() - 1].path);
                let shared = first.bytes().zip(last.bytes()).take_while(|(left, right)| left == right).count();
                let end =
                    first.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
                FolderEntry {
                    path: first[..end].to_owned(),
                    bytes: group.iter().map(|file| file.size).sum(),
                    is_binary: false,
                }
            };
            groups.map(|group| if child(&group[0]).is_some() { folder(group) } else { entry(&group[0]) }).collect()
        } else {
            below.iter().filter(|file| fits_filter(&self.filter, &[&file.path])).map(entry).collect()
        };
        entries.sort_by_key(|entry| !entry.path.ends_with('/'));
        Folder { left_out: entries.split_off(entries.len().min(self.count)).len(), entries }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetLines {
    pub path: String,
    pub lines: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lines {
    /// The file that was found, whose path may differ from the one asked for.
    pub path: String,
    pub total: u32,
    pub bytes: u64,
    pub content: Content,
    pub looks_like: String,
    pub lines: Vec<Line>,
}

impl Query for GetLines {
    type Reply = Option<Lines>;

    fn answer(&self, bundle: &Bundle) -> Option<Lines> {
        let file = bundle.store.find(&self.path)?;
        let lines = read_lines(bundle, file, self.lines.clone(), LONGEST_SHOWN);
        Some(Lines {
            path: file.path.clone(),
            total: file.lines,
            bytes: file.size,
            content: file.content,
            looks_like: file.looks_like.clone(),
            lines,
        })
    }
}

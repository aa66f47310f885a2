//! Turns bytes into named files.
//!
//! A [`Walker`] is pulled one entry and one buffer at a time, so that a browser worker can yield in between. It keeps
//! a stack of layers (`layers`): the input at the bottom, and above it one for each decompressor (`decoders`) and each
//! member being read (`tar_members`, `zip_members`). What a layer holds is decided by its first bytes (`sniff`), never
//! by its name. Nothing here uses threads, a clock or the file system.
//!
//! ```
//! use gatherscope::archive::{Entry, Input, Limits, Walker};
//!
//! let input = Input::from_bytes("kubelet.log", b"started\n".to_vec());
//! let mut walker = Walker::new(vec![input], Limits::default());
//! assert!(matches!(walker.next_entry(), Some(Entry::File { binary: false, .. })));
//! let mut buffer = [0; 64];
//! let length = walker.read(&mut buffer);
//! assert_eq!(&buffer[..length], b"started\n");
//! ```

mod binary;
mod decoders;
mod describe;
mod fault;
mod layers;
mod limits;
mod member;
mod parts;
mod paths;
mod sniff;
mod tar_members;
mod walker;
mod zip_directory;
mod zip_members;

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

pub use describe::{describe, is_failed_download};
pub use limits::Limits;
pub use walker::Walker;

/// Where the bytes of an input come from.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// Where a seek from `position` ends, in a source of `size` bytes.
pub(crate) fn sought(target: SeekFrom, position: u64, size: u64) -> io::Result<u64> {
    let position = match target {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::End(distance) => size.checked_add_signed(distance),
        SeekFrom::Current(distance) => position.checked_add_signed(distance),
    };
    position.ok_or(io::ErrorKind::InvalidInput.into())
}

/// One thing that the user gave. It is opened only when its turn comes.
pub struct Input {
    /// A file name, or a relative path inside a dropped folder. A name that ends in `/` is an empty folder.
    pub name: String,
    pub size: u64,
    /// Seconds since the epoch.
    pub modified: Option<i64>,
    pub open: Box<dyn FnOnce() -> io::Result<Box<dyn Source>>>,
}

impl Input {
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Input {
        Input {
            name: name.to_owned(),
            size: bytes.len() as u64,
            modified: None,
            open: Box::new(move || Ok(Box::new(Cursor::new(bytes)))),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// A file, whose content [`Walker::read`] now gives. No two files have the same path.
    File {
        path: String,
        modified: Option<i64>,
        binary: bool,
    },
    /// A folder that is listed in its own right. Its path has no final slash.
    Folder {
        path: String,
    },
    Problem(Problem),
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// The file that lost content or, when the loss lies between files, the archive.
    pub path: String,
    /// Whole sentences that can be shown without the path.
    pub message: String,
    pub kind: ProblemKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProblemKind {
    CutOff,
    Unreadable,
    Limit,
}

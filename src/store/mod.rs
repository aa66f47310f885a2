//! The bundle's text as compressed blocks, with a small index for each.

mod builder;
mod copies;
mod floods;
mod lost;
mod minified;
mod shortened;
mod split;

pub use builder::{FileFindings, StoreBuilder};

use crate::archive::Problem;
use crate::layout::Place;
use crate::log::{self, Parser, Record};
use crate::object::Position;
use crate::scan::{BlockIndex, Content};
use crate::text;
use serde::{Deserialize, Serialize};
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

/// Where compressed blocks live. In a browser that is outside the module's memory.
pub trait Packs {
    /// Copies part of a pack to `out`, and says whether it could.
    fn read(&self, pack: u32, start: u32, out: &mut [u8]) -> bool;

    /// False once a pack is known to be lost.
    fn has(&self, _pack: u32) -> bool {
        true
    }

    /// Whether reading packs out of their order is slow.
    fn is_paged(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct MemoryPacks(RefCell<Vec<Vec<u8>>>);

impl MemoryPacks {
    /// Keeps a pack, and gives its number.
    pub fn add(&self, pack: Vec<u8>) -> u32 {
        self.0.borrow_mut().push(pack);
        self.0.borrow().len() as u32 - 1
    }
}

impl Packs for MemoryPacks {
    fn read(&self, pack: u32, start: u32, out: &mut [u8]) -> bool {
        let packs = self.0.borrow();
        let bytes = packs.get(pack as usize).and_then(|pack| pack.get(start as usize..start as usize + out.len()));
        bytes.map(|bytes| out.copy_from_slice(bytes)).is_some()
    }
}

/// A file's rank among the bundle's paths. It never leaves the engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

impl FileId {
    pub fn cite(self, position: impl Into<Position>) -> Cite {
        let Position { line, column } = position.into();
        Cite { file: self, line, column }
    }
}

/// One line of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cite {
    pub file: FileId,
    pub line: u32,
    /// As in [`Position`].
    pub column: u32,
}

/// A line, as links and replies name it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    pub path: String,
    pub line: u32,
}

pub struct File {
    pub id: FileId,
    pub path: String,
    pub place: Place,
    pub content: Content,
    pub looks_like: String,
    pub modified: Option<i64>,
    pub size: u64,
    pub lines: u32,
    pub blocks: Vec<Rc<BlockIndex>>,
}

impl File {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn cite(&self, position: impl Into<Position>) -> Cite {
        self.id.cite(position)
    }

    pub fn blocks_with(&self, lines: &Range<u32>) -> impl Iterator<Item = &BlockIndex> {
        let first = self.blocks.partition_point(|block| block.first_line.saturating_add(block.lines) <= lines.start);
        self.blocks[first..].iter().take_while(|block| block.first_line < lines.end).map(Rc::as_ref)
    }
}

pub struct Store {
    /// In the order of their paths.
    pub files: Vec<File>,
    pub folders: Vec<String>,
    pub problems: Vec<Problem>,
    /// What was given twice, and is left out.
    pub repeats: Vec<copies::Repeat>,
    /// More of the bundle is to come, so what is absent means nothing.
    pub is_unfinished: bool,
    packs: Rc<dyn Packs>,
    recent: RefCell<VecDeque<Rc<CachedBlock>>>,
    packed: RefCell<Vec<u8>>,
}

struct CachedBlock {
    /// Its pack, and its start there.
    key: (u32, u32),
    text: Rc<Vec<u8>>,
    plain: OnceCell<Rc<Vec<u8>>>,
}

const CACHED_BLOCKS: usize = 32;

impl Store {
    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    /// The file at `path`, or else the one that shares most of its end. A repacked bundle may have another top folder.
    pub fn find(&self, path: &str) -> Option<&File> {
        if let Ok(index) = self.files.binary_search_by(|file| file.path.as_str().cmp(path)) {
            return Some(&self.files[index]);
        }
        let shared =
            |file: &File| file.path.rsplit('/').zip(path.rsplit('/')).take_while(|(own, wanted)| own == wanted).count();
        self.files.iter().rev().max_by_key(|file| shared(file)).filter(|file| shared(file) > 0)
    }

    /// Unpacks a block into `buffer`, which keeps its length. A block that was lost gives nothing.
    pub fn unpack<'b>(&self, block: &BlockIndex, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let mut packed = self.packed.borrow_mut();
        let (packed_length, length) = (block.packed_length as usize, block.length as usize);
        if packed.len() < packed_length {
            packed.resize(packed_length, 0);
        }
        if buffer.len() < length {
            buffer.resize(length, 0);
        }
        let is_read = self.read_packed(block, &mut packed[..packed_length])
            && lz4_flex::block::decompress_into(&packed[..packed_length], buffer).is_ok();
        &buffer[..if is_read { length } else { 0 }]
    }

    /// Says whether the block could be read.
    pub fn read_packed(&self, block: &BlockIndex, out: &mut [u8]) -> bool {
        self.packs.read(block.pack, block.packed_start, out)
    }

    pub fn is_paged(&self) -> bool {
        self.packs.is_paged()
    }

    /// A block's text, to be shown. Each line of a lost one says that it is lost.
    pub fn block(&self, block: &BlockIndex) -> Rc<Vec<u8>> {
        self.cached(block).text.clone()
    }

    /// The same without colour codes.
    pub fn plain_block(&self, block: &BlockIndex) -> Rc<Vec<u8>> {
        let CachedBlock { text, plain, .. } = &*self.cached(block);
        let strip = || match log::plain(text, &mut Vec::new()) {
            plain if std::ptr::eq(plain, text.as_slice()) => text.clone(),
            plain => Rc::new(plain.to_vec()),
        };
        plain.get_or_init(strip).clone()
    }

    fn cached(&self, block: &BlockIndex) -> Rc<CachedBlock> {
        let key = (block.pack, block.packed_start);
        if let Some(known) = self.recent.borrow().iter().find(|known| known.key == key) {
            return known.clone();
        }
        let mut text = Vec::new();
        let length = self.unpack(block, &mut text).len();
        text.truncate(length);
        if length == 0 {
            text = lost::LOST_LINE.repeat(block.lines as usize).into_bytes();
        }
        let cached = Rc::new(CachedBlock { key, text: Rc::new(text), plain: OnceCell::new() });
        let mut recent = self.recent.borrow_mut();
        recent.truncate(CACHED_BLOCKS);
        recent.push_front(cached.clone());
        cached
    }

    /// The start of a file, up to about `limit` bytes.
    pub fn bytes(&self, file: &File, limit: usize) -> Vec<u8> {
        let (mut bytes, mut buffer) = (Vec::new(), Vec::new());
        for block in &file.blocks {
            if bytes.len() < limit {
                bytes.extend_from_slice(self.unpack(block, &mut buffer));
            }
        }
        bytes
    }

    /// A small file's text, without colour codes.
    pub fn text(&self, file: &File) -> String {
        text::decode(log::plain(&self.bytes(file, 16 << 20), &mut Vec::new())).into_owned()
    }

    /// Calls `each` with the number and the bytes of these lines.
    pub fn each_line(&self, file: &File, lines: Range<u32>, mut each: impl FnMut(u32, &[u8])) {
        for block in file.blocks_with(&lines) {
            let text = self.block(block);
            let numbered = (block.first_line..lines.end).zip(text::lines(&text));
            numbered.filter(|(number, _)| *number >= lines.start).for_each(|(number, line)| each(number, line));
        }
    }

    /// Calls `each` with the number, the text without colour codes, and the record of these lines.
    pub fn each_record(&self, file: &File, lines: Range<u32>, mut each: impl FnMut(u32, &[u8], &Record)) {
        for block in file.blocks_with(&lines) {
            let text = self.plain_block(block);
            let mut parser = Parser::new(&block.carry);
            for (number, (_, line, record)) in (block.first_line..lines.end).zip(log::records(&text, &mut parser)) {
                if number >= lines.start {
                    let is_printed = block.printed.iter().any(|printed| printed.contains(&number));
                    each(number, line, &Record { is_framing: record.is_framing || is_printed, ..record });
                }
            }
        }
    }

    pub fn line(&self, cite: Cite) -> String {
        let mut found = String::new();
        self.each_line(self.file(cite.file), cite.line..cite.line.saturating_add(1), |_, line| {
            found = text::display(line)
        });
        found
    }
}

//! Reads the directory at the end of a zip, which alone knows every member's size and which members are links.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use zip::ZipArchive;

use super::Source;
use super::layers::{SOURCE_CHUNK, Stream};

/// The record that ends a zip has 22 bytes and a comment.
const LONGEST_END_RECORD: u64 = 22 + u16::MAX as u64;

pub(super) struct Listed {
    pub name: String,
    pub header_offset: u64,
    pub packed_size: u64,
    pub size: u64,
    pub checksum: u32,
    pub is_link: bool,
}

/// Lists the members in the order in which they are stored, if the directory is within reach and sound.
pub(super) fn read(stream: &mut Stream) -> Option<Vec<Listed>> {
    let largest_buffer = stream.budget.limits.buffered_zip_bytes;
    let Some((source, size, resume_offset)) = stream.source() else {
        let content = stream.peek(largest_buffer.saturating_add(1));
        return if content.len() <= largest_buffer { list(Cursor::new(content)) } else { None };
    };
    let listed = list(ChunkedSource { source: &mut *source, size, position: 0, chunk_offset: 0, chunk: Vec::new() });
    if let Err(error) = source.seek(SeekFrom::Start(resume_offset)) {
        stream.fail(&error);
    }
    listed
}

fn list(mut reader: impl Read + Seek) -> Option<Vec<Listed>> {
    // Without this look at the end, a cut-off zip would be searched in full, and a zip inside it taken for its end.
    let size = reader.seek(SeekFrom::End(0)).ok()?;
    reader.seek(SeekFrom::Start(size.saturating_sub(LONGEST_END_RECORD))).ok()?;
    let mut tail = Vec::new();
    reader.read_to_end(&mut tail).ok()?;
    memchr::memmem::rfind(&tail, b"PK\x05\x06")?;

    let archive = ZipArchive::new(reader).ok()?;
    // The crate keeps only one member of each name. An offset means that it found the directory of an inner zip.
    if archive.has_duplicate_names() || archive.offset() != 0 {
        return None;
    }
    let mut members = Vec::with_capacity(archive.len());
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).ok()?;
        members.push(Listed {
            // Many writers store UTF-8 without setting the flag that says so.
            name: str::from_utf8(entry.name_raw())
                .map(str::to_owned)
                .or_else(|_| entry.name().map(String::from))
                .ok()?,
            header_offset: entry.header_start(),
            packed_size: entry.compressed_size(),
            size: entry.size(),
            checksum: entry.crc32(),
            is_link: entry.is_symlink(),
        });
    }
    members.sort_by_key(|member| member.header_offset);
    Some(members)
}

/// Serves small reads and seeks from large reads of the source. A `BufReader` would drop its buffer at each seek.
struct ChunkedSource<'a> {
    source: &'a mut dyn Source,
    size: u64,
    position: u64,
    chunk_offset: u64,
    chunk: Vec<u8>,
}

impl Read for ChunkedSource<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        let chunk_offset = self.position - self.position % SOURCE_CHUNK as u64;
        if self.chunk.is_empty() || chunk_offset != self.chunk_offset {
            let mut chunk = std::mem::take(&mut self.chunk);
            chunk.resize((self.size - chunk_offset).min(SOURCE_CHUNK as u64) as usize, 0);
            self.source.seek(SeekFrom::Start(chunk_offset))?;
            self.source.read_exact(&mut chunk)?;
            (self.chunk, self.chunk_offset) = (chunk, chunk_offset);
        }
        let count = (&self.chunk[(self.position - chunk_offset) as usize..]).read(output)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for ChunkedSource<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = super::sought(target, self.position, self.size)?;
        Ok(self.position)
    }
}

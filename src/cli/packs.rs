//! Keeps the first compressed blocks in memory, and the rest in a temporary file that has no name.

use crate::store::Packs;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

const MOST_IN_MEMORY: usize = 32 << 20;

pub struct SpillingPacks {
    packs: Vec<Pack>,
    room: usize,
    file: Option<File>,
}

enum Pack {
    Held(Vec<u8>),
    /// With its place in the file.
    Spilled(u64),
}

impl Default for SpillingPacks {
    fn default() -> SpillingPacks {
        SpillingPacks { packs: Vec::new(), room: MOST_IN_MEMORY, file: None }
    }
}

impl SpillingPacks {
    /// Keeps a pack, and gives its number. One that the disk refuses stays in memory.
    pub fn add(&mut self, pack: Vec<u8>) -> u32 {
        self.room = self.room.saturating_sub(pack.len());
        let spilled = (self.room == 0).then(|| self.spill(&pack).ok()).flatten();
        self.packs.push(spilled.map_or(Pack::Held(pack), Pack::Spilled));
        self.packs.len() as u32 - 1
    }

    fn spill(&mut self, pack: &[u8]) -> io::Result<u64> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let place = file.seek(SeekFrom::End(0))?;
        file.write_all(pack).map(|()| place)
    }
}

impl Packs for SpillingPacks {
    fn read(&self, pack: u32, start: u32, out: &mut [u8]) -> bool {
        match (self.packs.get(pack as usize), self.file.as_ref()) {
            (Some(Pack::Held(bytes)), _) => {
                bytes.get(start as usize..start as usize + out.len()).map(|bytes| out.copy_from_slice(bytes)).is_some()
            }
            (Some(Pack::Spilled(place)), Some(mut file)) => {
                file.seek(SeekFrom::Start(place + u64::from(start))).and_then(|_| file.read_exact(out)).is_ok()
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spilled_pack_reads_like_one_in_memory() {
        let mut packs = SpillingPacks { room: 6, ..SpillingPacks::default() };
        for text in ["first", "second", "third"] {
            let (number, mut read) = (packs.add(text.into()), [0; 3]);
            assert!(packs.read(number, 1, &mut read));
            assert_eq!(read, text.as_bytes()[1..4]);
        }
        assert!(matches!(packs.packs[..], [Pack::Held(_), Pack::Spilled(0), Pack::Spilled(6)]));
        assert!(!packs.read(2, 3, &mut [0; 3]));
    }
}

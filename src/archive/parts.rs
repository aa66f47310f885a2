//! Joins the parts of an archive that `split` has cut up for an upload, such as `a.tar.gz.aa` and `a.tar.gz.ab`.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom};

use super::{Input, Source};

/// Only a run of parts that starts with the first is joined, so a missing part shows as a cut.
pub(super) fn join(inputs: Vec<Input>) -> Vec<Input> {
    let keyed = |(index, input): (usize, &Input)| {
        numbered(&input.name).map(|(whole, number)| ((whole.to_owned(), number), index))
    };
    let parts: HashMap<(String, u64), usize> = inputs.iter().enumerate().filter_map(keyed).collect();
    let mut inputs: Vec<Option<Input>> = inputs.into_iter().map(Some).collect();
    for ((whole, first), &place) in &parts {
        let index_of = |number| parts.get(&(whole.clone(), number)).copied();
        if *first > 1 || (*first == 1 && index_of(0).is_some()) || index_of(first + 1).is_none() {
            continue;
        }
        let run = (*first..).map_while(index_of).filter_map(|index| inputs[index].take()).collect();
        inputs[place] = Some(joined(whole, run));
    }
    inputs.into_iter().flatten().collect()
}

/// The whole archive's name and the part's number. `aa` is 1, since digits may start at 0 or 1.
fn numbered(name: &str) -> Option<(&str, u64)> {
    const ENDINGS: [&str; 7] = [".tar.gz", ".tar.xz", ".tar.zst", ".tar.bz2", ".tgz", ".tar", ".zip"];
    const SEPARATORS: [char; 3] = ['.', '-', '_'];
    let end = ENDINGS.iter().filter_map(|ending| Some(name.rfind(ending)? + ending.len())).max()?;
    let suffix = name[end..].trim_start_matches(SEPARATORS).trim_start_matches("part").trim_start_matches(SEPARATORS);
    let number = match suffix.as_bytes() {
        [high @ b'a'..=b'z', low @ b'a'..=b'z'] => u64::from(high - b'a') * 26 + u64::from(low - b'a') + 1,
        [b'0'..=b'9', b'0'..=b'9', ..] => suffix.parse::<u32>().ok()?.into(),
        _ => return None,
    };
    Some((&name[..end], number))
}

fn joined(name: &str, run: Vec<Input>) -> Input {
    let (size, modified) = (run.iter().map(|part| part.size).sum(), run.iter().filter_map(|part| part.modified).max());
    let open = move || {
        let parts = run.into_iter().map(|part| Ok((part.size, (part.open)()?))).collect::<io::Result<_>>()?;
        Ok(Box::new(Joined { parts, size, position: 0 }) as Box<dyn Source>)
    };
    Input { name: name.to_owned(), size, modified, open: Box::new(open) }
}

struct Joined {
    /// Each with its size.
    parts: Vec<(u64, Box<dyn Source>)>,
    size: u64,
    position: u64,
}

impl Read for Joined {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let mut offset = self.position;
        for (size, source) in &mut self.parts {
            if offset < *size {
                source.seek(SeekFrom::Start(offset))?;
                let count = Read::take(&mut *source, *size - offset).read(output)?;
                self.position += count as u64;
                return Ok(count);
            }
            offset -= *size;
        }
        Ok(0)
    }
}

impl Seek for Joined {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = super::sought(target, self.position, self.size)?;
        Ok(self.position)
    }
}

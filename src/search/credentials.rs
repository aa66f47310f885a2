//! Which files hold credentials: their kind and place, never their value.

use super::STEP;
use super::pass::Pass;
use super::task::{Reader, Work};
use crate::bundle::Bundle;
use crate::secrets::Kind;
use crate::store::Spot;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Secrets {
    /// The share of the bundle that has been read, from 0 to 1.
    pub progress: f32,
    pub files: usize,
    /// The worst kind first.
    pub places: Vec<SecretPlace>,
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SecretPlace {
    pub kind: Kind,
    /// The first line of the file that holds this kind.
    pub spot: Spot,
    pub lines: u32,
}

struct Search {
    pass: Pass,
    /// The file and the first line of each block.
    blocks: Vec<(usize, u32)>,
    /// By kind and file: the first line, the last, and how many there are.
    found: BTreeMap<(Kind, usize), (u32, u32, u32)>,
}

const MOST_PLACES: usize = 500;

/// Reads one more step. Call it again until the progress is 1.
pub fn credentials(bundle: &Bundle) -> Secrets {
    // Whoever shares the bundle shares all its clusters.
    let files: Vec<_> = bundle.clusters().into_iter().flat_map(|own| &own.store.files).collect();
    let cache = bundle.cache::<Option<Search>>();
    let mut cache = cache.borrow_mut();
    let Search { pass, blocks, found } = cache.get_or_insert_with(|| {
        let all = files.iter().enumerate().flat_map(|(at, file)| file.blocks.iter().map(move |block| (at, block)));
        let (blocks, indices) = all.map(|(at, block)| ((at, block.first_line), (block.clone(), false))).unzip();
        Search { pass: Pass::new(Work::Credentials, Reader::Credentials, indices), blocks, found: BTreeMap::new() }
    });
    // The step is short, since whatever the user asks meanwhile waits for it to end.
    pass.step(bundle, STEP / 3, |position, own| {
        let (file, first_line) = blocks[position];
        for (nth, kind) in own.credentials {
            let line = first_line.saturating_add(nth);
            let (_, last, count) = found.entry((kind, file)).or_insert((line, 0, 0));
            (*last, *count) = (line.max(*last), *count + u32::from(line > *last));
        }
    });
    let place = |(&(kind, file), &(line, _, lines)): (&(Kind, usize), &(u32, u32, u32))| SecretPlace {
        kind,
        spot: Spot { path: files[file].path.clone(), line },
        lines,
    };
    Secrets {
        progress: super::progress(pass.used(), blocks.len()),
        files: found.keys().map(|(_, file)| file).collect::<BTreeSet<_>>().len(),
        places: found.iter().take(MOST_PLACES).map(place).collect(),
        left_out: found.len().saturating_sub(MOST_PLACES),
    }
}

//! One pass over a block that finds many literals, without regard to case.
//!
//! It hashes eight bytes at every fourth position, which any literal of eleven bytes must cover, and five bytes for
//! literals of eight. Unlike an automaton's, its cost does not grow with the number of literals.

use crate::bytes;

const STRIDE: usize = 4;
const LONG_GRAM: usize = 8;
const SHORT_GRAM: usize = 5;
const SHORT_MASK: u64 = (1 << (8 * SHORT_GRAM)) - 1;
const CASE_BIT: u8 = 0x20;
const TABLE_BITS: usize = 12;
const RUN: usize = 512;

/// The shortest literal that can be found.
pub const SHORTEST: usize = SHORT_GRAM + STRIDE - 1;

pub struct Triggers {
    literals: Vec<Vec<u8>>,
    /// One bit per hash of a gram.
    filter: Box<[u64; 1 << TABLE_BITS]>,
    /// The grams behind each word of the filter.
    entries: Vec<Vec<Entry>>,
}

#[derive(Clone)]
struct Entry {
    gram: u64,
    mask: u64,
    literal: u32,
    /// Where the gram is in the literal.
    offset: usize,
}

/// The filter's word, and in it the bits for the long and for the short gram. The low bits of a product depend on the
/// low bytes alone, so one product serves both.
#[inline(always)]
fn slots(gram: u64) -> (usize, u64, u64) {
    let hash = gram.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let short = 8 * SHORT_GRAM - 6;
    ((hash >> (short - TABLE_BITS)) as usize % (1 << TABLE_BITS), hash >> 58, (hash >> short) % 64)
}

#[inline(always)]
fn fold(bytes: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*bytes) | u64::from_le_bytes([CASE_BIT; 8])
}

#[inline(always)]
fn load(bytes: &[u8]) -> u64 {
    bytes.first_chunk().map_or_else(|| fold(&std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))), fold)
}

impl Triggers {
    /// Literals shorter than [`SHORTEST`] are never found.
    pub fn new(literals: Vec<Vec<u8>>) -> Triggers {
        let mut filter = Box::new([0; 1 << TABLE_BITS]);
        let mut entries = vec![Vec::new(); 1 << TABLE_BITS];
        for (literal, index) in literals.iter().zip(0..).filter(|(literal, _)| literal.len() >= SHORTEST) {
            let is_long = literal.len() >= LONG_GRAM + STRIDE - 1;
            let start = rarest_window(literal, if is_long { LONG_GRAM } else { SHORT_GRAM } + STRIDE - 1);
            for offset in start..start + STRIDE {
                let (gram, mask) = (load(&literal[offset..]), if is_long { u64::MAX } else { SHORT_MASK });
                let (word, long, short) = slots(gram);
                filter[word] |= 1 << if is_long { long } else { short };
                entries[word].push(Entry { gram: gram & mask, mask, literal: index, offset });
            }
        }
        Triggers { literals, filter, entries }
    }

    /// Fills `found` with the position and index of every literal in `text`, by position. Bytes that differ as
    /// the cases of a letter do count as alike, which the phrases then tell apart.
    pub fn find(&self, text: &[u8], found: &mut Vec<(usize, u32)>) {
        found.clear();
        let mut start = 0;
        // Likely places are first noted without a branch, which the processor would often guess wrong.
        let mut likely = [0_u16; RUN / STRIDE];
        while let Some(run) = text[start..].first_chunk::<{ RUN + STRIDE }>() {
            let mut count = 0;
            for at in (0..RUN).step_by(4 * STRIDE) {
                let Some(words) = run[at..].first_chunk::<{ 5 * STRIDE }>() else { break };
                let mut note = |offset: usize| {
                    likely[count % likely.len()] = (at + offset) as u16;
                    count += self.knows(words[offset..].first_chunk().map_or(0, fold));
                };
                note(0);
                note(STRIDE);
                note(2 * STRIDE);
                note(3 * STRIDE);
            }
            likely[..count].iter().for_each(|&at| self.confirm(text, start + usize::from(at), found));
            start += RUN;
        }
        let rest = (start..text.len()).step_by(STRIDE).filter(|&at| self.knows(load(&text[at..])) == 1);
        rest.for_each(|at| self.confirm(text, at, found));
        found.sort_unstable();
    }

    /// 1 or 0.
    #[inline(always)]
    fn knows(&self, gram: u64) -> usize {
        let (word, long, short) = slots(gram);
        (self.filter[word] >> long | self.filter[word] >> short) as usize & 1
    }

    fn confirm(&self, text: &[u8], at: usize, found: &mut Vec<(usize, u32)>) {
        let gram = load(&text[at..]);
        for entry in &self.entries[slots(gram).0] {
            if gram & entry.mask == entry.gram {
                let literal = &self.literals[entry.literal as usize];
                let candidate = at.checked_sub(entry.offset).and_then(|start| text.get(start..start + literal.len()));
                if candidate.is_some_and(|candidate| bytes::are_alike(candidate, literal, CASE_BIT)) {
                    found.push((at - entry.offset, entry.literal));
                }
            }
        }
    }
}

/// The part of a literal that ordinary lines are least likely to share: rare letters, and no everyday word.
fn rarest_window(literal: &[u8], length: usize) -> usize {
    const BY_FREQUENCY: &[u8] = b"etoranis lcpdumhf-/.g:\"=bkvy";
    const EVERYDAY: &str = "openshift-kubernetes.io/ kube-apiserver container failed to error namespace operator \
        controller-manager certificate cluster service status volume \"level\" network config request resource version";
    let score = |window: &[u8]| {
        let rarity: usize = window.iter().map(|byte| BY_FREQUENCY.iter().position(|b| b == byte).unwrap_or(24)).sum();
        let shared = window.windows(6).filter(|run| bytes::find(EVERYDAY.as_bytes(), run).is_some()).count();
        (rarity + 30 * window[2..length - 2].iter().filter(|&&byte| byte == b' ').count()) / (1 + shared)
    };
    (0..=literal.len() - length).max_by_key(|&start| score(&literal[start..start + length])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_found_at_every_alignment_and_at_the_end() {
        let triggers = Triggers::new(vec![b"dial tcp".to_vec(), b"no space left".to_vec()]);
        let mut found = Vec::new();
        for padding in (0..9).chain(RUN - 40..RUN + 9) {
            triggers.find(format!("{}No Space Left, dial tcx DIAL TCP", "x".repeat(padding)).as_bytes(), &mut found);
            assert_eq!(found, [(padding, 1), (padding + 24, 0)]);
        }
    }
}

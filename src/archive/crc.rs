//! CRC-32. WebAssembly has no instruction for it, and by tables it costs as much as inflating does.
//!
//! The CRC's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, in bits and so in words too. A word can therefore be
//! added to four later ones and dropped, and only the last 300 need the tables.

use wide::u8x16;

const REACH: usize = 300;
const LAGS: [usize; 4] = [REACH - 155, REACH - 117, REACH - 89, REACH];
const WORD: usize = size_of::<u8x16>();
/// It keeps the folded words in the processor's cache.
const LONGEST_RUN: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Crc {
    pub sum: u32,
    /// The dropped words, after `REACH` zeros.
    dropped: Vec<u8x16>,
}

impl Crc {
    pub fn update(&mut self, bytes: &[u8]) {
        if cfg!(target_arch = "wasm32") {
            bytes.chunks(LONGEST_RUN).for_each(|run| self.fold(run));
        } else {
            self.sum = by_crate(self.sum, bytes);
        }
    }

    fn fold(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<WORD>();
        if words.len() < 2 * REACH {
            return self.sum = by_crate(self.sum, bytes);
        }
        let (early, last) = words.split_at(words.len() - REACH);
        self.dropped.resize(self.dropped.len().max(words.len()), u8x16::default());
        let dropped = &mut self.dropped[..words.len()];
        dropped[REACH] = u8x16::from_array(early[0]) ^ u8x16::from_array(u128::from(!self.sum).to_le_bytes());
        for (index, word) in early.iter().enumerate().skip(1) {
            let Some(near) = dropped[index..].first_chunk_mut::<{ REACH + 1 }>() else { break };
            let carried = near[REACH - LAGS[0]] ^ near[REACH - LAGS[1]] ^ near[REACH - LAGS[2]] ^ near[0];
            near[REACH] = u8x16::from_array(*word) ^ carried;
        }
        let mut left = [[0; WORD]; REACH];
        for (index, (left, word)) in left.iter_mut().zip(last).enumerate() {
            let carried = |lag: usize| dropped.get(words.len() + index - lag).copied().unwrap_or_default();
            let carried = carried(LAGS[0]) ^ carried(LAGS[1]) ^ carried(LAGS[2]) ^ carried(LAGS[3]);
            *left = (u8x16::from_array(*word) ^ carried).to_array();
        }
        self.sum = by_crate(by_crate(u32::MAX, left.as_flattened()), rest);
    }
}

fn by_crate(sum: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(sum);
    hasher.update(bytes);
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_gives_the_same_sum_for_runs_of_any_length() {
        let bytes: Vec<u8> = (0..400_000_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        for length in [100, 9599, 9600, 9601, 9616, 65_536, 262_144] {
            let mut crc = Crc::default();
            bytes.chunks(length).for_each(|run| crc.fold(run));
            assert_eq!(crc.sum, crc32fast::hash(&bytes), "{length}");
        }
    }
}

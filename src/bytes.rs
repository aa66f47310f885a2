//! Searches that run on every line, sixteen bytes at a time. In a build that is optimised for size the compiler does
//! not vectorise loops, and `memchr`'s searchers cost more to set up than they save on one line.

use wide::u8x16;

const WIDTH: usize = 16;
const LONGEST_SHORT_TEXT: usize = 2048;

/// A bit for each place at which `bytes` has the wanted byte.
#[inline(always)]
fn places(bytes: &[u8; WIDTH], wanted: u8x16) -> u32 {
    u8x16::from_array(*bytes).simd_eq(wanted).to_bitmask()
}

pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    if haystack.len() > LONGEST_SHORT_TEXT || needle.is_empty() {
        return memchr::memmem::find(haystack, needle);
    }
    // Only those places are tried that have the first and the last byte.
    let (last, count) = (needle.len() - 1, (haystack.len() + 1).checked_sub(needle.len())?);
    let (firsts, lasts) = (&haystack[..count], &haystack[last..]);
    let (first_byte, last_byte) = (u8x16::splat(needle[0]), u8x16::splat(needle[last]));
    let (Some(last_firsts), Some(last_lasts)) = (firsts.last_chunk(), lasts.last_chunk()) else {
        return (0..count)
            .find(|&at| firsts[at] == needle[0] && lasts[at] == needle[last] && is_at(haystack, at, needle));
    };
    for (index, (firsts, lasts)) in firsts.as_chunks().0.iter().zip(lasts.as_chunks().0).enumerate() {
        let likely = places(firsts, first_byte) & places(lasts, last_byte);
        if likely != 0
            && let Some(at) = first_of(likely, haystack, index * WIDTH, needle)
        {
            return Some(at);
        }
    }
    first_of(places(last_firsts, first_byte) & places(last_lasts, last_byte), haystack, count - WIDTH, needle)
}

#[inline(always)]
fn first_of(mut likely: u32, haystack: &[u8], start: usize, needle: &[u8]) -> Option<usize> {
    while likely != 0 {
        let at = start + likely.trailing_zeros() as usize;
        if is_at(haystack, at, needle) {
            return Some(at);
        }
        likely &= likely - 1;
    }
    None
}

#[inline(always)]
fn is_at(haystack: &[u8], at: usize, needle: &[u8]) -> bool {
    haystack.get(at..at + needle.len()).is_some_and(|part| are_alike(part, needle, 0))
}

/// Whether two texts of one length are the same, but for the `ignored` bits of each byte.
#[inline(always)]
pub fn are_alike(left: &[u8], right: &[u8], ignored: u8) -> bool {
    let kept = u64::from_ne_bytes([!ignored; 8]);
    let same = |left: &[u8; 8], right: &[u8; 8]| (u64::from_ne_bytes(*left) ^ u64::from_ne_bytes(*right)) & kept == 0;
    match left.last_chunk().zip(right.last_chunk()) {
        Some((left_end, right_end)) => {
            same(left_end, right_end)
                && left.as_chunks().0.iter().zip(right.as_chunks().0).all(|(left, right)| same(left, right))
        }
        None => left.iter().zip(right).all(|(left, right)| (left ^ right) & !ignored == 0),
    }
}

/// What follows the first `marker`.
pub fn after<'a>(haystack: &'a [u8], marker: &[u8]) -> Option<&'a [u8]> {
    find(haystack, marker).map(|at| &haystack[at + marker.len()..])
}

pub fn count_newlines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// Gives `text` in lower case, at the start of a `buffer` that only ever grows.
pub fn lower_case<'b>(text: &[u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
    if buffer.len() < text.len() {
        buffer.resize(text.len(), 0);
    }
    let lower = &mut buffer[..text.len()];
    for (to, from) in lower.as_chunks_mut().0.iter_mut().zip(text.as_chunks().0) {
        *to = lowered(from);
    }
    match lower.last_chunk_mut().zip(text.last_chunk()) {
        Some((to, from)) => *to = lowered(from),
        None => lower.iter_mut().zip(text).for_each(|(to, from)| *to = from.to_ascii_lowercase()),
    }
    lower
}

#[inline(always)]
fn lowered(bytes: &[u8; WIDTH]) -> [u8; WIDTH] {
    let bytes = u8x16::from_array(*bytes);
    let letters = bytes - u8x16::splat(b'A');
    let capitals = letters.min(u8x16::splat(b'Z' - b'A')).simd_eq(letters);
    (bytes | capitals & u8x16::splat(b'a' - b'A')).to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_search_equals_the_plain_way_at_any_length() {
        let text: Vec<u8> = (0..=255).chain(*b"abab`a\nbb\x01ab, a long needle").collect();
        for start in 0..text.len() {
            let text = &text[start..];
            assert_eq!(lower_case(text, &mut vec![1; 40]), text.to_ascii_lowercase());
            let needles =
                ["a", "ab", "`a\nb", "\x01ab", "abc", "xyz{|}~\x7f", "none", "a long needle", "a lung needle"];
            for needle in needles.map(str::as_bytes) {
                assert_eq!(find(text, needle), memchr::memmem::find(text, needle));
            }
        }
    }
}

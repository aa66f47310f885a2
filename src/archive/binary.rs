//! Tells text from binary data.

use super::describe::binary_format;

/// Whether the content is clearly no text. NULs say nothing, because a crash leaves runs of them in a log.
pub(super) fn is_binary(head: &[u8]) -> bool {
    if binary_format(head).is_some() {
        return true;
    }
    // The journal's export format is text, however many binary fields it holds.
    if head.starts_with(b"__CURSOR=") {
        return false;
    }
    let counted = head.len() - memchr::memchr_iter(0, head).count();
    let controls = head
        .iter()
        .filter(|&&byte| !(32..127).contains(&byte) && matches!(byte, 1..=6 | 14..=26 | 28..=31 | 127))
        .count();
    if controls * 50 <= counted {
        return false;
    }
    // Bytes that are no UTF-8 count only beside control bytes: alone, they are text in an older encoding.
    let invalid: usize = head.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    (controls + invalid) * 10 > counted * 3
}

/// Whether the content starts with eight ASCII characters of two bytes each. It is only reported, never decoded.
pub(super) fn is_unmarked_utf16(head: &[u8]) -> bool {
    let is_ascii = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let Some(pairs) = head.as_chunks::<2>().0.get(..8) else { return false };
    [0, 1].into_iter().any(|side| pairs.iter().all(|pair| pair[side] == 0 && is_ascii(pair[1 - side])))
}

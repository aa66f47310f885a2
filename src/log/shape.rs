//! The shape of a message: what stays when ids, addresses and numbers are masked.

const MASK: u8 = b'*';
pub const LONGEST: usize = 200;

/// What a byte can be part of.
const WORD: u8 = 1;
const DIGIT: u8 = 2;
const HYPHEN: u8 = 4;
const NO_SUFFIX: u8 = 8;

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => WORD | DIGIT,
            b'-' => WORD | HYPHEN,
            b'a' | b'e' | b'i' | b'o' | b'u' | b'y' | b'A'..=b'Z' | b'.' | b'_' | 0x80.. => WORD | NO_SUFFIX,
            b'a'..=b'z' => WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Writes the shape of `message` to `shape`.
pub fn write(message: &[u8], shape: &mut Vec<u8>) {
    shape.clear();
    // What stays is copied a stretch at a time, which begins at `kept`.
    let (mut kept, mut at) = (0, 0);
    while at < message.len() && shape.len() + at - kept < LONGEST {
        let (start, mut seen) = (at, 0);
        while at < message.len() && CLASSES[usize::from(message[at])] != 0 {
            seen |= CLASSES[usize::from(message[at])];
            at += 1;
        }
        let is_word = at > start;
        at += usize::from(!is_word);
        let stays = match message[start] {
            _ if is_word => seen & !WORD == NO_SUFFIX || !varies(&message[start..at], seen),
            b' ' => (if start > kept { message.get(start - 1) } else { shape.last() }) != Some(&b' '),
            byte => byte != b'\\',
        };
        if stays {
            continue;
        }
        shape.extend_from_slice(&message[kept..start]);
        kept = at;
        match shape.as_slice() {
            _ if !is_word => {}
            // An address, a time or a list is one variable, whatever its length.
            [.., MASK, b':' | b'/' | b',' | b'+' | b' '] => _ = shape.pop(),
            _ => shape.push(MASK),
        }
    }
    shape.extend_from_slice(&message[kept..at]);
}

pub fn of(message: &[u8]) -> String {
    let mut shape = Vec::new();
    write(message, &mut shape);
    crate::text::display(&shape)
}

/// The shape's name in links and searches. `buffer` is scratch space.
pub fn id(message: &[u8], buffer: &mut Vec<u8>) -> u32 {
    write(message, buffer);
    xxhash_rust::xxh3::xxh3_64(buffer) as u32
}

/// `seen` has the classes of its bytes.
fn varies(word: &[u8], seen: u8) -> bool {
    const STEADY: [&[u8]; 9] =
        [b"x509", b"k8s.io", b"v1", b"v1beta1", b"v1alpha1", b"sha256", b"http2", b"ipv4", b"ipv6"];
    if seen & DIGIT != 0 {
        let is_steady = |steady: &&[u8]| {
            steady[0] == word[0]
                && word.strip_prefix(*steady).is_some_and(|rest| matches!(rest, [] | [b'.', b'A'..=b'Z', ..]))
        };
        return word[0].is_ascii_digit() || !STEADY.iter().any(is_steady);
    }
    // Names of objects hold hyphens, and so do host names, which differ from one cluster to the next.
    word.iter().filter(|&&byte| byte == b'-').count() > 2
        || word.rsplit(|&byte| byte == b'-').next().is_some_and(is_generated)
}

/// Kubernetes makes name suffixes without vowels.
pub fn is_generated(part: &[u8]) -> bool {
    (part.len() == 5 || (8..=10).contains(&part.len()))
        && part != b"https"
        && part.iter().all(|byte| b"bcdfghjklmnpqrstvwxz2456789".contains(byte))
}

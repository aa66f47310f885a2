//! Where a value ends, and whether it can be a secret.

use super::super::encodings::{decode_base64, looks_random};
use super::{compile, is_among};
use std::ops::Range;

/// No value is read further. The rest of a longer one is still found as encoded data.
const LONGEST: usize = 1 << 14;

/// The value at `start`: what its quotes hold, or else one word. A closing quote may have been cut off.
pub fn read(text: &[u8], start: usize) -> Range<usize> {
    let rest = &text[start..text.len().min(start + LONGEST)];
    match *rest {
        [quote @ (b'"' | b'\'' | b'`'), ..] => start + 1..start + 1 + quoted_length(&rest[1..], quote),
        [b'u' | b'b', quote @ (b'"' | b'\''), ..] => start + 2..start + 2 + quoted_length(&rest[2..], quote),
        _ => {
            // Go structs, query strings and connection strings put no space before the next field.
            let end =
                regex!(r#"[\s"'`]|\\[nrtu"'\\/]|</|,[A-Za-z_][\w.-]*[:=]|&[\w.-]+=|; ?[A-Za-z][\w ]{0,24}=|[}\]],"#);
            start..start + without_closers(&rest[..end.find(rest).map_or(rest.len(), |end| end.start())]).len()
        }
    }
}

pub fn quoted_length(text: &[u8], quote: u8) -> usize {
    let mut at = 0;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != quote && byte != b'\n') {
        at += if byte == b'\\' && quote == b'"' { 2 } else { 1 };
    }
    at.min(text.len())
}

/// A bare word without the punctuation of the text around it.
pub fn without_closers(word: &[u8]) -> &[u8] {
    &word[..word.iter().rposition(|byte| !b",;:)]}\\".contains(byte)).map_or(0, |last| last + 1)]
}

/// It is no placeholder, variable, path or structure, and no word that an error has in a value's place.
pub fn is_value(value: &[u8]) -> bool {
    const WORDS: &str = "true false *true *false null nil none yes no on off to string object bool boolean str any \
        undefined unset empty missing required optional invalid expired unknown unauthorized forbidden denied failed \
        error timeout eof not is are was and or for the a an in of with from must cannot can flag option argument \
        instead requires provided specified enabled disabled token stdin bearer basic n/a";
    let placeholder = regex!(
        r"(?is)^(?:\W{0,3}|x+|[*.#_-]+|(?:•)+|…|map\[.*|%[+#]?[a-z]|%\(\w+\)s|%\w+%|0x[0-9a-f]+|\w+:|[a-z_]+=",
        r"|(?:sha256~)?[\W_]*(?:redacted|masked|hidden|removed|omitted|censored|scrubbed|sanitized|filtered)(?:[\W_].*)?",
        r"|(?-i:[A-Z_]*(?:PASSWORD|TOKEN|SECRET))|data\+omitted|\*{3}.*\*{3}|<[\w |.-]*>?|<set to .*|<.*>|\\?\[+[a-z]+(?: [a-z ]*\\?\]?)?|\[\].*|\{[\W].*|\{\w*\}?|\{\w+:.*",
        r"|\(\*.*|&?[\w.]+\{.*|\w+\((?:nil|\d*)\)?|\$[({].*|\$(?-i:[A-Z_][A-Z_0-9]*|[a-z_]+|\d)|(?:env|file|fd):.*|\[?\d+ bytes(?: long)?",
        r"|(?:/(?:etc|var|run|tmp|opt|usr|home|root|dev|proc|mnt|host|secrets?)|~|\.\.?|\$\w+|(?-i:/[a-z][a-z0-9_.-]+/[a-z0-9_.-]+))/.*|[a-z]:\\.*|.*\$\{\w+\}.*|[*:]+|[a-z]+://.*)$",
    );
    // A must-gather leaves the length in place of each value of a Secret, and a cleaner leaves a word.
    let is_removed =
        || decode_base64(value).is_some_and(|plain| plain.ends_with(b" bytes long") || plain == b"REDACTED");
    !value.is_empty() && !is_among(value, WORDS) && !placeholder.is_match(value) && !is_removed()
}

/// A plain word with another after it.
pub fn starts_sentence(value: &[u8], after: &[u8]) -> bool {
    regex!(r"^[A-Za-z][a-z]{0,13}$").is_match(value) && regex!(r#"^ (?:["\\]|[A-Za-z]+(?:[^=\w]|$))"#).is_match(after)
}

/// The name of an object or a key, such as `openshift-config/pull-secret`.
pub fn is_name(value: &[u8]) -> bool {
    let is_word = |part: &[u8]| {
        part.len() >= 3 && part.iter().all(u8::is_ascii_lowercase) && part.iter().any(|byte| *byte > b'f')
    };
    let is_separator = |byte: &u8| b"-/_:.".contains(byte);
    let is_lower = value.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || is_separator(byte));
    is_lower && value.iter().any(is_separator) && value.split(is_separator).any(is_word)
}

pub fn is_unlike_words(value: &[u8]) -> bool {
    let is_letters = value.iter().all(|byte| byte.is_ascii_alphabetic() || b"./-_".contains(byte));
    let is_words = is_letters && !looks_random(value);
    value.len() >= 8
        && !is_words
        && !value.contains(&b' ')
        && !is_name(value)
        && !is_bookkeeping(value)
        && is_value(value)
}

/// Letters and digits as a person mixes them in a password, and as no name, number or version does.
pub fn is_like_password(value: &[u8]) -> bool {
    value.len() >= 6
        && value.iter().any(u8::is_ascii_digit)
        && value.iter().any(u8::is_ascii_lowercase)
        && !value.iter().any(|byte| b" :([{".contains(byte))
        && !regex!(r"^(?:[\w.-]+=[^=].*|[a-z0-9]+[./_-][a-z0-9./_-]+|(?:sha|md|base|pbkdf|argon)\d+|\d+[a-z]{1,2})$")
            .is_match(value)
        && !is_bookkeeping(value)
        && is_value(value)
}

/// Random in both cases, which no name of an object, digest or UID is.
pub fn is_generated(value: &[u8]) -> bool {
    value.len() >= 10
        && value.iter().any(u8::is_ascii_uppercase)
        && value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(byte))
        && looks_random(value)
        && is_like_password(value)
}

/// A checksum of a Secret, a list's `continueToken`, a time, an address, a path, or the rest of a list of reasons or fields.
pub fn is_bookkeeping(value: &[u8]) -> bool {
    regex!(
        r"^(?:.{6}==(?:\W|$)|eyJ2IjoibWV0YS5rOHMuaW8v|[:,][A-Z]|\d{4}-\d\d-\d\d|\d+(?:\.\d+)+(?:$|:)|/[a-z-]+/[a-z-]+)"
    )
    .is_match(value)
}

//! ConfigMaps, Secrets and service accounts.

use super::heading;
use crate::object::Draft;
use crate::object::printed::line::{self, Field};

pub fn map(all: Field, draft: &mut Draft) {
    let data = heading(all, &["Data"]);
    let binary = data.below.windows(2).position(|pair| pair[0].text == "BinaryData" && pair[1].text == "====");
    let (lines, binary) = data.below.split_at(binary.unwrap_or(data.below.len()));
    let is_key =
        |&at: &usize| lines[at].text.ends_with(':') && lines.get(at + 1).is_some_and(|next| next.text == "----");
    let keys: Vec<usize> = (0..lines.len()).filter(is_key).collect();
    for (&at, end) in keys.iter().zip(keys.iter().copied().skip(1).chain([lines.len()])) {
        let value = line::joined(&lines[at + 2..end]);
        draft.at("data", data.line).entry(lines[at].key(), lines[at].number).put(value.trim_end());
    }
    for line in binary.iter().filter(|line| !line.key().is_empty()) {
        draft.at("binaryData", line.number).entry(line.key(), line.number).put("");
    }
}

/// Only the keys are kept, though a token's value is printed.
pub fn secret(all: Field, draft: &mut Draft) {
    draft.copy(all, &[("Type", "type")]);
    let data = heading(all, &["Data"]);
    for line in data.below.iter().filter(|line| !line.key().is_empty()) {
        draft.at("data", data.line).entry(line.key(), line.number).put("");
    }
}

pub fn account(all: Field, draft: &mut Draft) {
    for (key, path) in [("Image pull secrets", "imagePullSecrets"), ("Mountable secrets", "secrets")] {
        for (line, text) in all.get(key).values() {
            draft.push(path, line).set("name", line, text.trim_end_matches(" (not found)"));
        }
    }
}

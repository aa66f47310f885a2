//! Replaces given names as they are written, to make a text fit any cluster.

/// Replaces whole names, given in lower case, in one pass. Of two that start together the longer wins.
pub fn replace_names<'n>(text: &str, names: impl Iterator<Item = (&'n str, &'n str)>) -> String {
    let lower = text.to_ascii_lowercase();
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| !byte.is_ascii_alphanumeric());
    let mut found = Vec::new();
    for (name, replacement) in names.filter(|(name, _)| !name.is_empty() && lower.contains(name)) {
        for (start, _) in lower.match_indices(name) {
            let (before, end) = (&lower.as_bytes()[..start], start + name.len());
            let follows_escape = matches!(before, [.., b'\\', b'n' | b't'] | [.., b'%', _, _]);
            if (follows_escape || is_edge(before.last())) && is_edge(lower.as_bytes().get(end)) {
                found.push((start, std::cmp::Reverse(end), replacement));
            }
        }
    }
    found.sort_unstable();
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, std::cmp::Reverse(end), replacement) in found {
        if start >= done {
            replaced.extend([&text[done..start], replacement]);
            done = end;
        }
    }
    replaced + &text[done..]
}

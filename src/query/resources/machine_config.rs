//! What a MachineConfig puts on a node: its files decoded, its units, and its other settings.

use super::table::{Cell, Row, Table};
use super::{Name, from_base64, yaml};
use crate::object::Value;
use crate::text;
use std::collections::BTreeMap;
use std::io::Read;

pub const KIND: &str = "MachineConfig";
const SETTINGS: &str = "Kernel, image and users";
const LARGEST_FILE: u64 = 8 << 20;

#[derive(Default, PartialEq)]
pub struct Part {
    /// A file's mode and owner, or whether a unit is enabled.
    pub attributes: String,
    pub text: String,
    pub line: u32,
}

/// By path. As in Ignition's merging, the later of two entries for one path counts.
pub fn parts(config: Value) -> BTreeMap<String, Part> {
    let mut parts = BTreeMap::new();
    for file in config.all("spec.config.storage.files[*]") {
        let mode = file.text("mode").parse::<u32>().map(|mode| format!("mode {mode:04o} ")).unwrap_or_default();
        let attributes = mode + &attributes(file, &["user.name", "user.id", "group.name", "group.id", "overwrite"]);
        let text = file.all("contents").into_iter().chain(file.all("append[*]")).map(decode).collect();
        parts.insert(file.text("path").to_owned(), Part { attributes, text, line: file.line() });
    }
    for unit in config.all("spec.config.systemd.units[*]") {
        let path = format!("/etc/systemd/system/{}", unit.text("name"));
        let part = |tree: Value| Part {
            attributes: attributes(tree, &["enabled", "mask"]),
            text: tree.text("contents").to_owned(),
            line: tree.line(),
        };
        for dropin in unit.all("dropins[*]") {
            parts.insert(format!("{path}.d/{}", dropin.text("name")), part(dropin));
        }
        parts.extend(Some((path, part(unit))).filter(|(_, part)| !part.text.is_empty() || !part.attributes.is_empty()));
    }
    // The files and units have parts of their own.
    let spec = config.get("spec");
    let rest =
        spec.without(&|value| ["config.storage.files", "config.systemd"].iter().any(|path| spec.at(path).is(value)));
    let settings = Part { text: yaml::text(rest.root()), line: spec.line(), ..Part::default() };
    parts.extend(spec.exists().then(|| (SETTINGS.to_owned(), settings)));
    parts
}

fn attributes(tree: Value, paths: &[&str]) -> String {
    let set = paths.iter().filter(|path| !tree.text(path).is_empty());
    set.map(|path| format!("{path}={}", tree.text(path))).collect::<Vec<_>>().join(" ")
}

/// The text behind a data URL, or a line that says why there is none.
fn decode(contents: Value) -> String {
    let source = contents.text("source");
    let Some((form, data)) = source.strip_prefix("data:").and_then(|rest| rest.split_once(',')) else {
        return if source.is_empty() { String::new() } else { format!("(fetched from {source})\n") };
    };
    let mut bytes = Some(percent_encoding::percent_decode_str(data).collect::<Vec<u8>>());
    if form.ends_with("base64") {
        bytes = bytes.and_then(|bytes| from_base64(&text::decode(&bytes)));
    }
    if contents.text("compression") == "gzip" {
        bytes = bytes.and_then(|packed| {
            let mut bytes = Vec::new();
            let length = flate2::read::GzDecoder::new(&packed[..]).take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
            Some(bytes).filter(|_| (length as u64) < LARGEST_FILE)
        });
    }
    // The hash lets a comparison tell two such files apart.
    let hash = xxhash_rust::xxh3::xxh3_64(data.as_bytes());
    match bytes {
        None => format!("(damaged, or too large to decode; hash {hash:016x})\n"),
        Some(bytes) if bytes.contains(&0) => {
            format!("(binary, {}; hash {hash:016x})\n", text::size(bytes.len() as u64))
        }
        Some(bytes) => text::decode(&bytes).into_owned(),
    }
}

pub fn table(name: &Name, config: Value) -> Table {
    let row = |(path, part): (String, Part)| {
        let link = name.link().with("tab", "file").with("part", &path);
        let lines = Cell::number(part.text.lines().count() as i64);
        Row::of(vec![Cell::of(&path).to(link), Cell::of(&part.attributes), lines])
    };
    Table::of("Files and units", "Path|Attributes|Lines", parts(config).into_iter().map(row).collect())
}

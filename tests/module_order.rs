//! Each top-level module imports only from those before it, in the order that `lib.rs` and the architecture page give.

use regex::Regex;
use std::fs;
use std::path::{Path, PathBuf};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn declared_order() -> Vec<String> {
    captures(r"(?m)^(?:pub )?mod (\w+);", &read("src/lib.rs"))
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path that starts at the crate's root, in a file that is `depth` modules below it.
fn imports(source: &str, depth: usize) -> Vec<String> {
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let root = Regex::new(&format!(r"\bcrate::|\b(?:super::){{{depth}}}")).unwrap();
    root.find_iter(&code).flat_map(|found| first_names(&code[found.end()..])).collect()
}

/// `a` of `a::b`, or `a` and `d` of `{a::{b, c}, d}`.
fn first_names(path: &str) -> Vec<String> {
    let name = |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    if !path.starts_with('{') {
        return vec![name(path)];
    }
    let (mut names, mut nesting) = (Vec::new(), 0);
    for (at, character) in path.char_indices() {
        nesting += i32::from(character == '{') - i32::from(character == '}');
        match (nesting, character) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&path[at + 1..])),
            _ => {}
        }
    }
    names
}

#[test]
fn no_module_imports_from_a_later_one() {
    let (order, src) = (declared_order(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let position = |name: &str| order.iter().position(|module| module == name);
    let mut upward = Vec::new();
    for file in files_under(src.clone()).iter().filter(|file| file.extension().is_some_and(|end| end == "rs")) {
        let path = file.strip_prefix(&src).unwrap().with_extension("");
        let modules: Vec<_> = path.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        if matches!(modules[..], ["lib" | "main"]) {
            continue;
        }
        let own = position(modules[0]).unwrap_or_else(|| panic!("lib.rs does not declare {}", modules[0]));
        let later = imports(&read(file), modules.len()).into_iter().filter(|name| position(name) > Some(own));
        upward.extend(later.map(|name| format!("src/{}.rs imports {name}", path.display())));
    }
    assert!(upward.is_empty(), "{}", upward.join("\n"));
}

#[test]
fn the_architecture_page_lists_the_modules_in_the_same_order() {
    assert_eq!(captures(r"(?m)^\| `src/(\w+)", &read("docs/architecture.md")), declared_order());
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    let source = "use crate::{a::{x, y}, b};\nuse super::super::c::Z;\nuse super::near;\n// crate::no\ncrate::d::f();";
    assert_eq!(imports(source, 2), ["a", "b", "c", "d"]);
}

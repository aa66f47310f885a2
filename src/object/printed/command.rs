//! The command that printed something, from the prompt line above it or else from its file's name.

use crate::object::kinds;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The line of its prompt.
    pub line: u32,
    /// As in [`crate::object::Name`].
    pub kind: Option<String>,
    pub namespace: String,
    pub has_all_namespaces: bool,
    /// It names a kind and nothing more.
    pub asks_for_all: bool,
    /// It names objects, selects some, or has its output filtered.
    pub is_narrowed: bool,
    pub prints_log: bool,
}

const CLIENTS: [&str; 5] = ["kubectl", "oc", "k", "omc", "omg"];
const FLAGS_WITH_VALUE: [&str; 10] =
    ["-o", "--output", "--context", "--kubeconfig", "--sort-by", "-L", "--as", "--server", "--cluster", "-c"];

/// What was typed, if this line is a prompt.
pub fn typed(line: &str) -> Option<&str> {
    let is_client = |text: &str| text.starts_with("kubectl ") || text.starts_with("oc ");
    let head = &line[..line.floor_char_boundary(120)];
    let after_mark = head.match_indices(['$', '#', '%', '>', '❯', '➜', '+']).find_map(|(at, mark)| {
        let (before, after) = (&line[..at], &line[at + mark.len()..]);
        let is_shell = before.starts_with("PS ")
            || before.starts_with("sh-")
            || (before.contains('@') && before.split(' ').count() <= 3 && !before.contains(": "));
        let is_prompt = after.starts_with(' ') && (is_shell || (before.is_empty() && mark != "+"));
        (is_prompt || (is_client(after.trim_start()) && !before.contains("  "))).then_some(after.trim_start())
    });
    after_mark.or(Some(line).filter(|line| is_client(line)))
}

/// The kind that a word of a command or a row stands for. A custom one loses the capitals inside its name.
pub fn kind_of(word: &str) -> Option<String> {
    let (name, group) = word.split_once('.').unwrap_or((word, ""));
    let is_meant = |kind: &&kinds::Kind| group.is_empty() || group.ends_with(kind.group) || group == "extensions";
    if let Some(kind) = kinds::find(name).filter(is_meant) {
        return Some(kinds::key(kind.name, ""));
    }
    let (first, rest) = name.split_at_checked(1).filter(|_| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
    let singular = match rest {
        _ if rest.ends_with("ies") => format!("{}y", &rest[..rest.len() - 3]),
        _ if rest.ends_with("sses") => rest[..rest.len() - 2].to_owned(),
        _ if rest.ends_with("ss") => rest.to_owned(),
        _ => rest.strip_suffix('s').unwrap_or(rest).to_owned(),
    };
    Some(format!("{}{singular}{}{group}", first.to_uppercase(), if group.is_empty() { "" } else { "." }))
}

impl Command {
    pub fn parse(typed: &str, line: u32) -> Command {
        let (own, piped) = typed.split_once('|').unwrap_or((typed, ""));
        let is_filtered = piped.split('|').any(|step| {
            !matches!(step.split_whitespace().next(), None | Some("tee" | "cat" | "less" | "more" | "sort" | "column"))
        });
        let mut command = Command { line, is_narrowed: is_filtered, ..Command::default() };
        let words = own.split_whitespace().take_while(|word| !word.contains('>'));
        let mut words = words.skip_while(|word| !CLIENTS.contains(&word.rsplit('/').next().unwrap_or(word))).skip(1);
        let mut plain = Vec::new();
        while let Some(word) = words.next() {
            let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "-n" | "--namespace" => command.namespace = value.or_else(|| words.next()).unwrap_or("").to_owned(),
                "-A" | "--all-namespaces" => command.has_all_namespaces = true,
                "--selector" | "--field-selector" | "-f" | "-k" => command.is_narrowed = true,
                _ if flag.starts_with("-l") => command.is_narrowed = true,
                _ if flag.starts_with("-n") => command.namespace = flag[2..].to_owned(),
                _ if FLAGS_WITH_VALUE.contains(&flag) => _ = value.or_else(|| words.next()),
                _ if flag.starts_with('-') => {}
                _ => plain.push(word),
            }
        }
        // A variable of the shell tells no namespace.
        if !super::values::is_name(&command.namespace) {
            command.namespace.clear();
        }
        if let ["get" | "describe", what, names @ ..] = &plain[..] {
            command.is_narrowed |= what.contains('/') || !names.is_empty();
            command.kind = what.split('/').next().filter(|kind| *kind != "all").and_then(kind_of);
            command.asks_for_all = !command.is_narrowed;
        }
        command.prints_log = plain.first() == Some(&"logs") || own.contains("journalctl");
        command
    }

    /// People name a file for its command: `get-pods.txt`, `describe_nodes`, `pvc.txt`.
    pub fn in_file_name(stem: &str) -> Command {
        let words: Vec<&str> = stem.split(['-', '_', '.', ' ']).collect();
        let named = words.iter().find_map(|word| Some((*word, kinds::find(word).filter(|_| word.len() > 2)?)));
        Command {
            kind: named.map(|(_, kind)| kinds::key(kind.name, "")),
            asks_for_all: named.is_some_and(|(word, kind)| word == kind.plural && words.last() == Some(&word)),
            is_narrowed: words.contains(&"grep"),
            ..Command::default()
        }
    }
}

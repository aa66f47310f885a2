//! The tables that `docker ps`, `podman ps` and `crictl` print.

use super::columns::{Cells, Columns};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableKind {
    Docker,
    Crictl,
    /// `crictl pods`, which names the pods that old `crictl ps` gives by id alone.
    Sandboxes,
}

pub struct TableRow {
    pub kind: TableKind,
    pub line: u32,
    cells: Cells,
}

impl TableRow {
    pub fn cell(&self, column: &str) -> &str {
        self.cells.raw(column).unwrap_or_default()
    }
}

fn is_id(word: &str) -> bool {
    word.len() >= 12 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn header_kind(line: &str) -> Option<TableKind> {
    if !["CONTAINER", "POD ID"].iter().any(|first| line.trim_start().starts_with(first)) {
        return None;
    }
    let has = |columns: &[&str]| columns.iter().all(|column| line.contains(column));
    Some(match () {
        () if has(&["CONTAINER", "STATE", "ATTEMPT"]) => TableKind::Crictl,
        () if has(&["POD ID", "STATE", "NAMESPACE"]) => TableKind::Sandboxes,
        () if has(&["CONTAINER ID", "STATUS", "NAMES"]) => TableKind::Docker,
        () => return None,
    })
}

/// People pipe tables through grep, which drops the header, so docker's rows are known by their shape.
fn headless_row(line: &str) -> Option<Cells> {
    let mut words = line.split_whitespace();
    let (id, name) = (words.next().filter(|id| id.len() == 12 && is_id(id))?, words.next_back()?);
    let status = &line[line.find("Exited (").or_else(|| line.find(" Up ")).or_else(|| line.find("\tUp "))?..];
    Some(Cells::named(&["CONTAINER ID", "STATUS", "NAMES"], &[id, status.trim_end().strip_suffix(name)?.trim(), name]))
}

pub fn has_header(text: &str) -> bool {
    text.lines().any(|line| header_kind(line).is_some())
}

pub fn holds_table(head: &str) -> bool {
    has_header(head) || head.lines().take(12).any(|line| headless_row(line).is_some())
}

/// The rows of every table in `text`.
pub fn parse(text: &str) -> Vec<TableRow> {
    let (mut rows, mut header) = (Vec::new(), None);
    for (text, line) in text.lines().zip(1..) {
        if let Some(kind) = header_kind(text) {
            header = Some((kind, Columns::of(text)));
            continue;
        }
        // Pasted text goes on below a table with anything at all.
        let fits = |cells: &Cells| cells.0.len() >= 3 && is_id(cells.get("CONTAINER ID|CONTAINER|POD ID"));
        let headed = header.as_ref().and_then(|(kind, columns)| {
            let cells =
                if *kind == TableKind::Docker { columns.cut(text).filter(fits) } else { columns.read(text, fits) };
            Some(TableRow { kind: *kind, line, cells: cells? })
        });
        if headed.is_none() && (text.starts_with(['$', '#', '[']) || text.starts_with("NAME")) {
            header = None;
        }
        rows.extend(headed.or_else(|| Some(TableRow { kind: TableKind::Docker, line, cells: headless_row(text)? })));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_cut_at_the_header() {
        let rows = parse(concat!(
            "$ docker ps -a\n",
            "CONTAINER ID   COMMAND      STATUS                     PORTS   NAMES\n",
            "0123456789ab   \"sh -c …\"    Exited (255) 2 hours ago           api\n",
        ));
        assert_eq!(
            (rows[0].line, rows[0].cell("STATUS"), rows[0].cell("NAMES")),
            (3, "Exited (255) 2 hours ago", "api")
        );
    }

    #[test]
    fn rows_are_known_without_a_header() {
        let rows = parse("0123456789ab img 1 hour ago Up 3 minutes k8s_a\nprose 1/2 of it");
        assert_eq!((rows[0].cell("STATUS"), rows.len()), ("Up 3 minutes", 1));
    }
}

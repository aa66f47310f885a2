//! Cuts the rows of a table into cells.

use super::line::given;

#[derive(Clone, Default)]
pub struct Cells(pub Vec<(String, String)>);

impl Cells {
    pub fn named(names: &[&str], values: &[&str]) -> Cells {
        Cells(names.iter().zip(values).map(|(name, value)| (name.to_string(), value.to_string())).collect())
    }

    pub fn raw(&self, column: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == column).map(|(_, value)| value.as_str())
    }

    /// The cell in one of these columns, which `|` separates. It is empty for `<none>` and its like.
    pub fn get(&self, columns: &str) -> &str {
        given(columns.split('|').find_map(|column| self.raw(column)).unwrap_or_default())
    }
}

/// Column names with their offsets in characters.
pub struct Columns(Vec<(String, usize)>);

const LONGEST_HEADER: usize = 2000;
const TWO_WORDS: &str = "CONTAINER ID|POD ID|IMAGE ID|NOMINATED NODE|READINESS GATES|LAST SEEN|FIRST SEEN|ACCESS MODES|\
    RECLAIM POLICY|NODE SELECTOR|LAST SCHEDULE|MIN AVAILABLE|MAX UNAVAILABLE|ALLOWED DISRUPTIONS|CREATED AT";

impl Columns {
    pub fn of(header: &str) -> Columns {
        let header = &header[..header.floor_char_boundary(LONGEST_HEADER)];
        // Headers in capitals keep two spaces between columns, unless pasting has squeezed them.
        let is_spaced = header.matches("  ").count() > 1 && !header.contains('\t');
        let (mut columns, mut offset): (Vec<(String, usize)>, _) = (Vec::new(), 0);
        for word in header.split([' ', '\t']) {
            let joins = |name: &str| {
                let is_known = TWO_WORDS.split('|').any(|pair| pair.split_once(' ') == Some((name, word)));
                is_known || (is_spaced && word.contains(char::is_lowercase))
            };
            match columns.last_mut() {
                _ if word.is_empty() => {}
                Some((name, start)) if *start + name.len() + 1 == offset && joins(name) => name.extend([" ", word]),
                _ => columns.push((word.to_owned(), offset)),
            }
            offset += word.chars().count() + 1;
        }
        Columns(columns)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// Whether it has all of these columns, which commas separate.
    pub fn has(&self, wanted: &str) -> bool {
        wanted.split(',').all(|column| self.names().any(|name| name == column))
    }

    /// Cells hold spaces or are empty, so they are cut at the header's offsets.
    pub fn cut(&self, line: &str) -> Option<Cells> {
        let characters: Vec<char> = line.chars().collect();
        let starts = || self.0.iter().map(|(_, start)| (*start).min(characters.len()));
        let is_aligned = self.0.iter().skip(1).all(|(_, start)| characters.get(start - 1).is_none_or(|c| *c == ' '));
        let cell = |(start, end)| characters[start..end].iter().collect::<String>().trim().to_owned();
        let cells: Vec<String> = starts().zip(starts().skip(1).chain([characters.len()])).map(cell).collect();
        let is_filled = cells.iter().filter(|cell| !cell.is_empty()).count() >= 2;
        (is_aligned && is_filled).then(|| Cells(self.names().map(str::to_owned).zip(cells).collect()))
    }

    /// For a table that lost its alignment in pasting. Only the last cell, times and remarks in brackets hold spaces.
    pub fn by_words(&self, line: &str) -> Cells {
        let mut words = line.split_whitespace().peekable();
        let mut cells = Vec::new();
        for (index, name) in self.names().enumerate() {
            let Some(mut cell) = words.next().map(str::to_owned) else { break };
            let is_last = index + 1 == self.0.len();
            let has_remark = words.peek().is_some_and(|next| next.starts_with('('));
            let is_date = name.ends_with("Time") && cell.ends_with(',');
            let goes_on = |cell: &str| match name {
                _ if is_last => true,
                _ if is_date => cell.matches(' ').count() < 5,
                "CREATED" => !cell.ends_with("ago"),
                _ => has_remark && !cell.ends_with(')'),
            };
            while goes_on(&cell)
                && let Some(word) = words.next()
            {
                cell.extend([" ", word]);
            }
            cells.push((name.to_owned(), cell));
        }
        Cells(cells)
    }

    /// The cells by offsets if they fit, or else by words.
    pub fn read(&self, line: &str, fits: impl Fn(&Cells) -> bool) -> Option<Cells> {
        self.cut(line).filter(&fits).or_else(|| Some(self.by_words(line)).filter(&fits))
    }
}

//! Cutting CSV text into numbered rows.

use csv::{ReaderBuilder, StringRecord};

use super::cell::{clean, is_data, quoted};

/// On a tie the later one wins: where another separator appears, commas are decimal marks.
const SEPARATORS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

/// A row with a cell that is not empty, or else `""`: how a single column saves a missing value.
pub struct Row {
    pub line: usize,
    pub record: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", clean)
    }

    /// The columns and the text of the cells that are not empty.
    pub fn cells(&self) -> impl Iterator<Item = (usize, &str)> {
        self.record.iter().map(clean).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.cells().map(|(column, _)| column)
    }

    pub fn has_data(&self) -> bool {
        self.cells().any(|(_, cell)| is_data(cell))
    }

    /// Whether its cells are 0, 1, 2 and so on.
    pub fn is_numbering(&self) -> bool {
        self.cells().enumerate().all(|(number, (_, cell))| cell == number.to_string())
    }

    pub fn listed(&self) -> String {
        self.cells().take(20).map(|(_, cell)| quoted(cell)).collect::<Vec<_>>().join(", ")
    }
}

/// The parser cannot fail on a string when rows may differ in length.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    // The parser's own count of lines misses empty ones, and lags after CRLF.
    let (mut counted, mut line) = (0, 1);
    let number = move |record: StringRecord| {
        let from = record.position().map_or(0, |position| position.byte() as usize);
        let start =
            from + text.as_bytes()[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += line_ends(&text[counted..start]);
        counted = start;
        let row = Row { line, record };
        let quoted_empty = || row.record.len() == 1 && text[start..].starts_with('"');
        (row.cells().next().is_some() || quoted_empty()).then_some(row)
    };
    reader.into_records().flatten().filter_map(number)
}

/// How many lines end in `text`, by LF, CRLF or CR.
pub fn line_ends(text: &str) -> usize {
    let count = |end| text.bytes().filter(|&byte| byte == end).count();
    count(b'\n').max(count(b'\r'))
}

/// The separator that splits the most rows.
pub fn separator(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let splits = |&separator: &u8| {
        rows(sample, separator).take(SAMPLE_ROWS).filter(|row| row.record.len() > 1).count()
    };
    SEPARATORS.into_iter().max_by_key(splits).unwrap_or(b',')
}

//! CSV as people save it: any usual separator, with titles, a header and empty rows.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};

use super::cell::{clean, integer, is_data, quoted};
use super::{Columns, Numbers, check_range};

/// On a tie the later one wins: where another separator appears, commas are decimal marks.
const SEPARATORS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 1000;
/// Titles and the header together. Anything longer is taken for a file of something else.
const MAX_HEADING_ROWS: usize = 100;

/// A row that has a cell that is not empty.
struct Row {
    line: usize,
    record: StringRecord,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", clean)
    }

    /// The columns and the text of the cells that are not empty.
    fn cells(&self) -> impl Iterator<Item = (usize, &str)> {
        self.record.iter().map(clean).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    fn has_data(&self) -> bool {
        self.cells().any(|(_, cell)| is_data(cell))
    }

    fn listed(&self) -> String {
        self.cells().take(20).map(|(_, cell)| quoted(cell)).collect::<Vec<_>>().join(", ")
    }
}

pub fn read(text: &str, columns: Columns, range: &RangeInclusive<i64>) -> Result<Numbers> {
    ensure!(
        !text.contains('\0'),
        "this is not text: save it as CSV in UTF-8, or name a NumPy array .npy"
    );
    let splits = |&separator: &u8| {
        rows(text, separator).take(SAMPLE_ROWS).filter(|row| row.record.len() > 1).count()
    };
    let separator = SEPARATORS.into_iter().max_by_key(splits).unwrap_or(b',');
    if let Columns::Named(name) = columns {
        return read_column(text, separator, name, range);
    }

    let mut rows = rows(text, separator).peekable();
    let heading: Vec<Row> =
        std::iter::from_fn(|| rows.next_if(|row| !row.has_data())).take(MAX_HEADING_ROWS).collect();
    let Some(first) = rows.next() else {
        if let [_, .., last] = &heading[..] {
            bail!("there are no numbers: line {} holds {}", last.line, last.listed());
        }
        return Ok(Numbers { shape: vec![0], values: Vec::new() });
    };
    let (filled, line): (Vec<usize>, _) =
        (first.cells().map(|(column, _)| column).collect(), first.line);
    let header = heading.last().filter(|header| header.cells().count() > 1);
    let one_row = rows.peek().is_none() && heading.is_empty();
    if columns == Columns::Only && filled.len() > 1 && !one_row {
        let how = header.map_or("name them in a header and ".to_owned(), |header| {
            format!("of {}, ", header.listed())
        });
        bail!(
            "line {line} has {} columns: {how}pick one with --column, or pass --all-columns",
            filled.len()
        );
    }
    let mut values = Vec::new();
    for row in std::iter::once(first).chain(rows) {
        if let Some((_, extra)) =
            row.cells().find(|(column, _)| filled.binary_search(column).is_err())
        {
            bail!(
                "line {}: {} is in a column that is empty on line {line}",
                row.line,
                quoted(extra)
            );
        }
        for &column in &filled {
            values.push(value(&row, column, range)?);
        }
    }
    let matrix = vec![values.len() / filled.len(), filled.len()];
    Ok(Numbers { shape: if columns == Columns::All { matrix } else { vec![values.len()] }, values })
}

fn read_column(
    text: &str,
    separator: u8,
    name: &str,
    range: &RangeInclusive<i64>,
) -> Result<Numbers> {
    let top: Vec<Row> = rows(text, separator).take(MAX_HEADING_ROWS).collect();
    // A number can name a column only in the first row of numbers, where it cannot be a value.
    let first_data = top.iter().position(Row::has_data).unwrap_or(top.len());
    let candidates = &top[..if is_data(name) { top.len().min(first_data + 1) } else { top.len() }];
    let find = |same: &dyn Fn(&str) -> bool| {
        candidates.iter().enumerate().find_map(|(index, row)| {
            let found: Vec<usize> =
                row.cells().filter(|(_, cell)| same(cell)).map(|(column, _)| column).collect();
            // A title may repeat the name; the header is wider, or follows it.
            let titled = row.cells().count() == 1
                && top
                    .get(index + 1)
                    .is_some_and(|next| next.cells().any(|(_, cell)| !is_data(cell) && same(cell)));
            (!found.is_empty() && !titled).then_some((index, found))
        })
    };
    let folded = name.trim().to_lowercase();
    let Some((index, found)) =
        find(&|cell| cell == name).or_else(|| find(&|cell| cell.to_lowercase() == folded))
    else {
        let header =
            top.get(first_data.saturating_sub(1)).map_or("nothing".to_owned(), Row::listed);
        bail!("there is no column {}: the header has {header}", quoted(name));
    };
    let (header, column) = (&top[index], found[0]);
    ensure!(
        found.len() == 1,
        "line {}: {} columns are named {}",
        header.line,
        found.len(),
        quoted(name)
    );
    let read_row = |row: Row| {
        let beyond = row.cells().find(|&(column, _)| column >= header.record.len());
        if let Some((_, extra)) = beyond {
            bail!("line {}: {} is beyond the last column of the header", row.line, quoted(extra));
        }
        value(&row, column, range)
    };
    let values = rows(text, separator).skip(index + 1).map(read_row).collect::<Result<Vec<_>>>()?;
    Ok(Numbers { shape: vec![values.len()], values })
}

fn value(row: &Row, column: usize, range: &RangeInclusive<i64>) -> Result<i64> {
    let value = integer(row.cell(column)).and_then(|value| check_range(value, range));
    value.with_context(|| match row.record.len() {
        1 => format!("line {}", row.line),
        _ => format!("line {}, column {}", row.line, column + 1),
    })
}

/// The parser cannot fail on a string when rows may differ in length.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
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
        let passed = &text[counted..start];
        line += passed.matches('\n').count().max(passed.matches('\r').count());
        counted = start;
        Row { line, record }
    };
    reader.into_records().flatten().map(number).filter(|row| row.cells().next().is_some())
}

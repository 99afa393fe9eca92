//! CSV as people save it: with titles, a header and empty rows. What could be misread is refused.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};

use super::cell::{integer, is_data, quoted};
use super::rows::{Row, rows, separator};
use super::{Columns, Numbers, check_range};

/// Titles and the header together. Anything longer is taken for a file of something else.
const MAX_HEADING_ROWS: usize = 100;

pub struct Csv {
    text: String,
    separator: u8,
}

impl Csv {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        ensure!(
            !text.contains('\0'),
            "this is not text: save it as CSV in UTF-8, or name a NumPy array .npy"
        );
        Ok(Self { separator: separator(&text), text })
    }

    pub fn read(&self, columns: Columns, range: &RangeInclusive<i64>) -> Result<Numbers> {
        match columns {
            Columns::Named(name) => self.read_column(name, range),
            _ => self.read_all(columns == Columns::All, range),
        }
    }

    /// Whether the last row of text above the numbers has a cell of this `name`.
    pub fn has_column(&self, name: &str) -> bool {
        let header = self.rows().take(MAX_HEADING_ROWS).take_while(|row| !row.has_data()).last();
        header.is_some_and(|row| row.cells().any(|(_, cell)| cell.eq_ignore_ascii_case(name)))
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        rows(&self.text, self.separator)
    }

    fn read_all(&self, as_matrix: bool, range: &RangeInclusive<i64>) -> Result<Numbers> {
        let mut rows = self.rows().peekable();
        let heading: Vec<Row> = std::iter::from_fn(|| rows.next_if(|row| !row.has_data()))
            .take(MAX_HEADING_ROWS)
            .collect();
        let header: Vec<String> =
            heading.last().into_iter().flat_map(Row::cells).map(|(_, cell)| quoted(cell)).collect();
        let Some(first) = rows.next() else {
            if let [_, .., last] = &heading[..] {
                bail!("there are no numbers: line {} holds {}", last.line, last.listed());
            }
            return Ok(Numbers { shape: vec![0], values: Vec::new(), header });
        };
        let (filled, line) = (filled_columns(&heading, &first)?, first.line);
        let one_row = rows.peek().is_none() && heading.is_empty();
        if !as_matrix && filled.len() > 1 && !one_row {
            let how = match heading.last().filter(|_| header.len() > 1) {
                Some(header) => format!("of {}, ", header.listed()),
                None => "name them in a header and ".to_owned(),
            };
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
        let shape = if as_matrix {
            vec![values.len() / filled.len(), filled.len()]
        } else {
            vec![values.len()]
        };
        Ok(Numbers { shape, values, header })
    }

    fn read_column(&self, name: &str, range: &RangeInclusive<i64>) -> Result<Numbers> {
        let top: Vec<Row> = self.rows().take(MAX_HEADING_ROWS).collect();
        let (index, column) = find_header(&top, name, range)?;
        let width = top[index].record.len();
        // Every row may end in a separator that the header lacks.
        let widths = [width, top.get(index + 1).map_or(0, |row| row.record.len()).max(width)];
        let read_row = |row: Row| {
            let line = row.line;
            if let Some((_, extra)) = row.cells().find(|&(column, _)| column >= width) {
                bail!("line {line}: {} is beyond the last column of the header", quoted(extra));
            }
            let like_a_row = |line: &str| line.split(char::from(self.separator)).count() >= width;
            let swallows_rows = row.record.iter().any(|cell| cell.lines().skip(1).any(like_a_row));
            ensure!(!swallows_rows, "line {line}: a quote opens a cell that runs over later rows");
            let cells = row.record.len();
            ensure!(
                column == 0 || widths.contains(&cells),
                "line {line} has {cells} cells, and the header {width}"
            );
            value(&row, column, range)
        };
        let values = self.rows().skip(index + 1).map(read_row).collect::<Result<Vec<_>>>()?;
        Ok(Numbers {
            shape: vec![values.len()],
            values,
            header: vec![quoted(top[index].cell(column))],
        })
    }
}

/// The columns of the `first` row of numbers, with any empty ones that have a name.
fn filled_columns(heading: &[Row], first: &Row) -> Result<Vec<usize>> {
    if let [.., above, last] = heading
        && above.line + 1 == last.line
        && above.cells().count() + last.cells().count() == 2
        && last.cells().any(|(_, cell)| cell.split(' ').any(|word| integer(word).is_ok()))
    {
        bail!(
            "line {}: {} is not an integer; if it is the header, name it with --column",
            last.line,
            last.listed()
        );
    }
    let header = heading
        .last()
        .filter(|header| header.cells().count() > 1 && header.record.len() == first.record.len());
    let mut filled: Vec<usize> =
        header.into_iter().chain([first]).flat_map(Row::cells).map(|(column, _)| column).collect();
    filled.sort_unstable();
    filled.dedup();
    ensure!(!filled.is_empty(), "line {}: a value is missing", first.line);
    Ok(filled)
}

/// The row among the `top` ones, and the column, of the header cell `name`.
fn find_header(top: &[Row], name: &str, range: &RangeInclusive<i64>) -> Result<(usize, usize)> {
    // A number is a name only where it cannot be a value: out of range, or in pandas' 0, 1, 2, ...
    let is_value = integer(name).and_then(|number| check_range(number, range)).is_ok();
    let numbered = |index: usize| {
        let mut cells = top[index].cells().enumerate();
        index == 0 && cells.all(|(number, (_, cell))| cell == number.to_string())
    };
    let first_data = top.iter().position(Row::has_data).unwrap_or(top.len());
    let may_head =
        |&index: &usize| !is_data(name) || index <= first_data && (!is_value || numbered(index));
    let find = |same: &dyn Fn(&str) -> bool| {
        (0..top.len()).filter(may_head).find_map(|index| {
            let found: Vec<usize> = top[index]
                .cells()
                .filter(|(_, cell)| same(cell))
                .map(|(column, _)| column)
                .collect();
            // A title may repeat the name; the header then follows it.
            let repeated = |next: &Row| next.cells().any(|(_, cell)| !is_data(cell) && same(cell));
            let is_title =
                top[index].cells().count() == 1 && top.get(index + 1).is_some_and(repeated);
            (!found.is_empty() && !is_title).then_some((index, found))
        })
    };
    let folded = name.trim().to_lowercase();
    match find(&|cell| cell == name).or_else(|| find(&|cell| cell.to_lowercase() == folded)) {
        Some((index, found)) if found.len() == 1 => Ok((index, found[0])),
        Some((index, found)) => {
            bail!("line {}: {} columns are named {}", top[index].line, found.len(), quoted(name))
        }
        None => {
            let header =
                top.get(first_data.saturating_sub(1)).map_or("nothing".to_owned(), Row::listed);
            bail!("there is no column {}: the header has {header}", quoted(name))
        }
    }
}

fn value(row: &Row, column: usize, range: &RangeInclusive<i64>) -> Result<i64> {
    let value = integer(row.cell(column)).and_then(|value| check_range(value, range));
    value.with_context(|| match row.record.len() {
        1 => format!("line {}", row.line),
        _ => format!("line {}, column {}", row.line, column + 1),
    })
}

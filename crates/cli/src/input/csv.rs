//! CSV as people save it: with titles, a header and empty rows. What could be misread is refused.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};

use super::cell::{integer, is_total, quoted};
use super::heading::{
    MAX_HEADING_ROWS, check_heading, check_lone_header, filled_columns, find_header,
};
use super::rows::{Row, line_ends, rows, separator};
use super::{Columns, Numbers, check_range, room_for};

/// The parser holds a row whole, with each cell's place, and a file may be a single row.
const MEMORY_PER_BYTE_OF_A_ROW: usize = 20;

pub struct Csv {
    text: String,
    separator: u8,
}

impl Csv {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        // Valid UTF-8 is not copied.
        let mut text = String::from_utf8(bytes)
            .unwrap_or_else(|other| encoding_rs::UTF_8.decode(other.as_bytes()).0.into_owned());
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if let Some(at) = text.find('\0') {
            let line = 1 + line_ends(&text[..at]);
            bail!("line {line} is not text: save it as CSV in UTF-8, or name a NumPy array .npy");
        }
        let longest = text.split(['\n', '\r']).map(str::len).max().unwrap_or(0);
        manyboot::unstable::check_memory(longest * MEMORY_PER_BYTE_OF_A_ROW)?;
        Ok(Self { separator: separator(&text), text })
    }

    pub fn read(&self, columns: Columns, range: &RangeInclusive<i64>) -> Result<Numbers> {
        self.check_commas()?;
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

    /// Refuses a first row of 0, 1, 2 and so on, with which pandas heads columns that have no names.
    pub fn check_not_numbered(&self) -> Result<()> {
        let top: Vec<Row> = self.rows().take(2).collect();
        if let [first, _] = &top[..]
            && first.cells().count() > 1
            && first.is_numbering()
        {
            bail!(
                "line {} could number the columns: delete it or, if it holds values, put a header above it",
                first.line
            );
        }
        Ok(())
    }

    /// Refuses what could be two columns, or one that holds `3,0` and `4,0`.
    fn check_commas(&self) -> Result<()> {
        let (mut rows, mut header) = (self.rows().peekable(), None);
        while let Some(row) = rows.next_if(|row| !row.has_data()) {
            header = Some(row);
        }
        let is_decimal = |row: &Row| {
            row.record.len() == 2
                && !row.record[1].is_empty()
                && row.record[1].bytes().all(|digit| digit == b'0')
        };
        let two_names = header.as_ref().is_some_and(|row| row.cells().count() > 1);
        let Some(first) = rows.next().filter(|_| self.separator == b',' && !two_names) else {
            return Ok(());
        };
        let lone_row = header.is_none() && rows.peek().is_none();
        ensure!(
            lone_row || !is_decimal(&first) || !rows.all(|row| is_decimal(&row)),
            "line {}: its commas could be decimal marks: leave out the decimals or, if there are two columns, name both in a header",
            first.line
        );
        Ok(())
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        rows(&self.text, self.separator)
    }

    fn read_all(&self, as_matrix: bool, range: &RangeInclusive<i64>) -> Result<Numbers> {
        let mut rows = self.rows().peekable();
        let heading: Vec<Row> = std::iter::from_fn(|| rows.next_if(|row| !row.has_data()))
            .take(MAX_HEADING_ROWS)
            .collect();
        let header = heading.last();
        let names: Vec<String> =
            header.into_iter().flat_map(Row::cells).map(|(_, cell)| quoted(cell)).collect();
        let Some(first) = rows.next() else {
            if let [_, .., last] = &heading[..] {
                bail!("there are no numbers: line {} holds {}", last.line, last.listed());
            }
            return Ok(Numbers { shape: vec![0], header: names, ..Numbers::default() });
        };
        check_heading(&heading)?;
        let (only_row, line) = (rows.peek().is_none(), first.line);
        let filled = filled_columns(header, &first, only_row)?;
        ensure!(!filled.is_empty(), "line {line}: a value is missing");
        if !(as_matrix || filled.len() == 1 || only_row && heading.is_empty()) {
            let how = match header.filter(|_| names.len() > 1) {
                Some(header) => format!("of {}, ", header.listed()),
                None => "name them in a header and ".to_owned(),
            };
            bail!(
                "line {line} has {} columns: {how}pick one with --column, or pass --all-columns",
                filled.len()
            );
        }
        if let Some(header) = header.filter(|_| !as_matrix) {
            check_lone_header(header, range)?;
        }
        let separators = self.text.bytes().filter(|&byte| byte == self.separator).count();
        let mut values = room_for(line_ends(&self.text) + separators + 1)?;
        let mut gap = Gap::below(header);
        for row in std::iter::once(first).chain(rows) {
            let is_extra = |(column, _): &(usize, &str)| filled.binary_search(column).is_err();
            if let Some((_, extra)) = row.cells().find(is_extra) {
                let extra = quoted(extra);
                bail!("line {}: {extra} is in a column that is empty on line {line}", row.line);
            }
            for &column in &filled {
                values.push(value(&row, column, range)?);
            }
            gap.pass(&row);
        }
        let shape = match as_matrix {
            true => vec![values.len() / filled.len(), filled.len()],
            false => vec![values.len()],
        };
        let empty_line = gap.first.filter(|_| filled.len() == 1);
        Ok(Numbers { shape, values, header: names, empty_line })
    }

    fn read_column(&self, name: &str, range: &RangeInclusive<i64>) -> Result<Numbers> {
        let top: Vec<Row> = self.rows().take(MAX_HEADING_ROWS).collect();
        let (index, column) = find_header(&top, name, range)?;
        let (header, width) = (&top[index], top[index].record.len());
        // Every row may end in a separator that the header lacks.
        let widths = [width, top.get(index + 1).map_or(0, |row| row.record.len()).max(width)];
        let mut values = room_for(line_ends(&self.text))?;
        let (mut gap, mut sum) = (Gap::below(Some(header)), 0);
        for row in self.rows().skip(index + 1) {
            let (line, cells) = (row.line, row.record.len());
            if let Some((_, extra)) = row.cells().find(|&(column, _)| column >= width) {
                bail!("line {line}: {} is beyond the last column of the header", quoted(extra));
            }
            let like_a_row = |line: &str| line.split(char::from(self.separator)).count() >= width;
            let swallows_rows =
                row.record.iter().any(|cell| cell.split(['\n', '\r']).skip(1).any(like_a_row));
            ensure!(!swallows_rows, "line {line}: a quote opens a cell that runs over later rows");
            ensure!(
                column == 0 || widths.contains(&cells),
                "line {line} has {cells} cells, and the header {width}"
            );
            let value = value(&row, column, range)?;
            let sums_up = values.len() > 1 && sum == i128::from(value);
            ensure!(
                !(sums_up && row.cells().any(|(_, cell)| is_total(cell))),
                "line {line} is the total of the rows above it: delete it"
            );
            sum += i128::from(value);
            values.push(value);
            gap.pass(&row);
        }
        let empty_line = gap.first.filter(|_| header.cells().count() == 1);
        let header = vec![quoted(header.cell(column))];
        Ok(Numbers { shape: vec![values.len()], values, header, empty_line })
    }
}

/// Watches for the first empty line among rows.
struct Gap {
    next_line: usize,
    first: Option<usize>,
}

impl Gap {
    fn below(header: Option<&Row>) -> Self {
        Self { next_line: header.map_or(1, |header| header.line + 1), first: None }
    }

    fn pass(&mut self, row: &Row) {
        self.first = self.first.or((row.line > self.next_line).then_some(self.next_line));
        self.next_line = row.line + 1;
    }
}

fn value(row: &Row, column: usize, range: &RangeInclusive<i64>) -> Result<i64> {
    let value = integer(row.cell(column)).and_then(|value| check_range(value, range));
    value.with_context(|| match row.record.len() {
        1 => format!("line {}", row.line),
        _ => format!("line {}, column {}", row.line, column + 1),
    })
}

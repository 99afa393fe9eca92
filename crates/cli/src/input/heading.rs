//! Telling a CSV file's titles and header from its values, so that no value is skipped as one.

use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};

use super::cell::{integer, is_data, quoted};
use super::check_range;
use super::rows::Row;

/// Titles and the header together. Anything longer is taken for a file of something else.
pub const MAX_HEADING_ROWS: usize = 100;

/// Refuses a `heading` whose last row could as well be a first value that is missing or mistyped.
pub fn check_heading(heading: &[Row]) -> Result<()> {
    let Some((last, rest)) = heading.split_last() else { return Ok(()) };
    ensure!(last.cells().next().is_some(), "line {}: a value is missing", last.line);
    let is_remark = |row: &Row| row.cell(0).starts_with('#') || row.cell(0).starts_with("sep=");
    let heads_it = |above: &Row| {
        above.line + 1 == last.line && !is_remark(above) && above.columns().eq(last.columns())
    };
    ensure!(
        !rest.last().is_some_and(heads_it),
        "line {}: {} is not an integer; if it is the header, put an empty line above it",
        last.line,
        last.listed()
    );
    Ok(())
}

/// Refuses the `header` of a single column if it could be a value with a word: `3 kg`, `about 3`.
pub fn check_lone_header(header: &Row, range: &RangeInclusive<i64>) -> Result<()> {
    let words = Vec::from_iter(header.cells().flat_map(|(_, cell)| cell.split_whitespace()));
    ensure!(
        words.len() > 2 || !words.iter().any(|word| is_value(word, range)),
        "line {}: {} is not an integer; if it is the header, name it with --column",
        header.line,
        header.listed()
    );
    Ok(())
}

/// The columns of the `first` row of numbers, with any empty ones that should have held a value.
pub fn filled_columns(header: Option<&Row>, first: &Row, only_row: bool) -> Result<Vec<usize>> {
    let fits = |row: &&Row| row.cells().count() > 1 && row.record.len() == first.record.len();
    let Some(header) = header.filter(fits) else {
        // Only other rows can show that an empty cell is a spacer.
        return Ok(match first.columns().last() {
            Some(last) if only_row => (0..=last).collect(),
            _ => first.columns().collect(),
        });
    };
    if let Some(column) = first.columns().find(|&column| header.cell(column).is_empty()) {
        bail!(
            "line {}: column {} has no name, and could be row numbers: name it, or delete it",
            header.line,
            column + 1
        );
    }
    Ok(header.columns().collect())
}

/// The row among the `top` ones, and the column, of the header cell `name`.
pub fn find_header(top: &[Row], name: &str, range: &RangeInclusive<i64>) -> Result<(usize, usize)> {
    let numbered = |index: usize| index == 0 && top[index].is_numbering();
    let first_data = top.iter().position(Row::has_data).unwrap_or(top.len());
    // A number is a name only where it cannot be a value: out of range, or in pandas' 0, 1, 2, ...
    let may_head = |&index: &usize| {
        !is_data(name) || index <= first_data && (!is_value(name, range) || numbered(index))
    };
    let find = |same: &dyn Fn(&str) -> bool| {
        (0..top.len()).filter(may_head).find_map(|index| {
            let named = top[index].cells().filter(|(_, cell)| same(cell));
            let found: Vec<usize> = named.map(|(column, _)| column).collect();
            // A title may repeat the name; the header then follows it.
            let repeated = |next: &Row| next.cells().any(|(_, cell)| !is_data(cell) && same(cell));
            let is_title =
                top[index].cells().count() == 1 && top.get(index + 1).is_some_and(repeated);
            (!found.is_empty() && !is_title).then_some((index, found))
        })
    };
    let folded = name.trim().to_lowercase();
    let found = find(&|cell| cell == name).or_else(|| find(&|cell| cell.to_lowercase() == folded));
    let Some((index, columns)) = found else {
        let Some(header) = top.get(first_data.saturating_sub(1)) else {
            bail!("there is no column {}: the file is empty", quoted(name))
        };
        let (listed, line) = (header.listed(), header.line);
        bail!("there is no column {}: the header has {listed}, on line {line}", quoted(name))
    };
    let (header, column) = (&top[index], columns[0]);
    let (line, count) = (header.line, columns.len());
    ensure!(count == 1, "line {line}: {count} columns are named {}", quoted(name));
    // Sorting a sheet can move its header down among the rows.
    if let Some(above) = top[..index].last()
        && above.line + 1 == line
        && above.record.len() == header.record.len()
        && is_value(above.cell(column), range)
    {
        bail!("line {}: {} is above the header", above.line, quoted(above.cell(column)));
    }
    Ok((index, column))
}

fn is_value(cell: &str, range: &RangeInclusive<i64>) -> bool {
    integer(cell).and_then(|number| check_range(number, range)).is_ok()
}

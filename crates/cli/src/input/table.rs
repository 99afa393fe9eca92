//! The ways in which a file can lay out a table.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use manyboot::Table;

use super::{ANY, Columns, Csv, Numbers, is_npy, npy, read_bytes};

/// Reads a table for `inputs`, and for an `array` of this shape if that is known.
pub fn read_table(
    path: &Path,
    inputs: &RangeInclusive<i64>,
    array: Option<&[usize]>,
) -> Result<Table> {
    let span = i128::from(*inputs.end()) - i128::from(*inputs.start()) + 1;
    let read = || {
        ensure!(
            manyboot::inspect(path).is_err(),
            "it is no clear table: an encrypted one goes with --encrypted-table"
        );
        if is_npy(path) {
            return by_shape(npy::read(&read_bytes(path)?, &ANY)?, span, array);
        }
        let csv = Csv::new(read_bytes(path)?)?;
        if !csv.has_column("input") {
            return by_shape(csv.read(Columns::All, &ANY)?, span, array);
        }
        let column = |name| csv.read(Columns::Named(name), &ANY).map(|numbers| numbers.values);
        let mut pairs: Vec<_> = column("input")?.into_iter().zip(column("output")?).collect();
        pairs.sort_unstable();
        from_pairs(&pairs)
    };
    read().with_context(|| format!("{path:?}"))
}

/// For inputs that `span` so many values.
fn by_shape(
    Numbers { shape, values: cells, .. }: Numbers,
    span: i128,
    array: Option<&[usize]>,
) -> Result<Table> {
    let values = array.map(|array| array.iter().product::<usize>());
    let long_axes = |shape: &[usize]| Vec::from_iter(shape.iter().copied().filter(|&len| len != 1));
    let tables = long_axes(&shape[..shape.len().saturating_sub(1)]);
    ensure!(
        tables.len() <= 1 || array.is_some_and(|array| long_axes(array) == tables),
        "its shape {shape:?} does not fit the array's: give one row for each value, in row-major order"
    );
    let columns = shape.last().copied().unwrap_or(1);
    let one_for_each =
        span == columns as i128 && values.is_none_or(|count| count * columns == cells.len());
    if shape.len() < 2 || cells.len() <= columns || (columns == 1 && !one_for_each) {
        return Ok(Table::new(cells));
    }
    if columns != 2 || shape.len() > 2 {
        return Ok(Table::per_value(cells, columns)?);
    }
    let pairs: Vec<(i64, i64)> = cells.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    let hint = "for inputs and outputs, head the columns input and output";
    match (from_pairs(&pairs), one_for_each) {
        (Err(_), true) => Ok(Table::per_value(cells, 2)?),
        (Ok(_), true) => bail!(
            "its two columns could be read in two ways: {hint}, and for a table for each value, give \
             a .npy array of shape (values, 1, 2)"
        ),
        (table, false) => table.context(format!("it has two columns ({hint})")),
    }
}

fn from_pairs(pairs: &[(i64, i64)]) -> Result<Table> {
    if let Some(two) = pairs.windows(2).find(|two| two[0].0.checked_add(1) != Some(two[1].0)) {
        bail!("the inputs are not consecutive: {} is followed by {}", two[0].0, two[1].0);
    }
    let outputs: Vec<i64> = pairs.iter().map(|pair| pair.1).collect();
    Ok(Table::new(outputs).starting_at(pairs.first().context("the table has no rows")?.0))
}

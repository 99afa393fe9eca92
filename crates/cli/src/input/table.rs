//! The ways in which a file can lay out a table.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, bail};
use manyboot::Table;

use super::{Columns, Numbers, read_numbers};

/// Reads a table for `inputs`, and for so many `values` if that is known.
pub fn read_table(
    path: &Path,
    inputs: &RangeInclusive<i64>,
    values: Option<usize>,
) -> Result<Table> {
    let Numbers { shape, values: cells } = read_numbers(path, Columns::All, i64::MIN..=i64::MAX)?;
    let span = i128::from(*inputs.end()) - i128::from(*inputs.start()) + 1;
    let columns = shape.last().copied().unwrap_or(1);
    if shape.len() < 2
        || cells.len() <= columns
        || (columns == 1 && (span != 1 || values != Some(cells.len())))
    {
        return Ok(Table::new(cells));
    }
    if columns != 2 || shape.len() > 2 {
        return Ok(Table::per_value(cells, columns)?);
    }
    let mut pairs: Vec<(i64, i64)> = cells.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    pairs.sort_unstable();
    let gap = pairs.windows(2).find(|two| two[0].0.checked_add(1) != Some(two[1].0));
    let one_for_each = span == 2 && values.is_none_or(|count| count == pairs.len());
    match (gap, one_for_each) {
        (None, false) => {
            Ok(Table::new(pairs.iter().map(|pair| pair.1).collect::<Vec<_>>())
                .starting_at(pairs[0].0))
        }
        (Some(_), true) => Ok(Table::per_value(cells, 2)?),
        (None, true) => bail!(
            "{path:?} could hold inputs and outputs, or a table for each value: give the outputs alone \
             for the first, or a .npy array of shape (values, 1, 2) for the second"
        ),
        (Some(two), false) => bail!(
            "{path:?} has two columns, but the first does not list each input once: {} is followed by {}",
            two[0].0,
            two[1].0
        ),
    }
}

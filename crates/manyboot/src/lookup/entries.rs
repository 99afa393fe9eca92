//! Tables as an engine takes them: points of the torus, at their inputs' residues.

use std::ops::Range;

use manyboot_engines::Layout;

use crate::encoding::{NARROW, Span, encode};
use crate::preset::engine;
use crate::table::{Clear, Encrypted};
use crate::{Error, Result};

/// A table that suits the range `inputs`.
pub struct Fitted<'a> {
    table: &'a Clear,
    inputs: Span,
    /// The outputs before the one for the least input.
    skip: usize,
}

/// The entries, as an engine takes them, of each of the tables in `table`, for the range `inputs`.
pub fn points_of(table: &Clear, inputs: Span, layout: &Layout) -> Result<Vec<Vec<u32>>> {
    let fitted = [Fitted::new(table, inputs, None, layout)?];
    Ok((0..table.count()).map(|i| points(&fitted, i..i + 1, layout)).collect())
}

/// The entries of a rotation for the `values`: one table if they share it, or else one for each.
///
/// Entries stand at their input's residue. With a padding bit, the upper half of the residues reads
/// the lower half's entries negated.
pub fn points(group: &[Fitted], values: Range<usize>, layout: &Layout) -> Vec<u32> {
    let (len, modulus) = (layout.table_len, layout.plaintext_modulus);
    let count = if group.iter().any(|fitted| fitted.table.per_value) { values.len() } else { 1 };
    let mut points = vec![0; count * len];
    for (value, points) in values.zip(points.chunks_mut(len)) {
        for (fitted, offset) in group.iter().zip(offsets(group)) {
            let middle = fitted.middle(value, layout);
            for (i, &output) in fitted.outputs(value).iter().enumerate().take(len) {
                let residue =
                    (fitted.inputs.min.rem_euclid(modulus as i64) as usize + i + offset) % modulus;
                let point = encode(output.into(), modulus).wrapping_sub(middle);
                points[residue % len] = if residue < len { point } else { point.wrapping_neg() };
            }
        }
    }
    points
}

/// How far each table of a rotation is shifted.
pub fn offsets(group: &[Fitted]) -> Vec<usize> {
    group.iter().enumerate().map(|(k, fitted)| k * fitted.inputs.len()).collect()
}

impl<'a> Fitted<'a> {
    pub fn new(
        table: &'a Clear,
        inputs: Span,
        from_zero: Option<usize>,
        layout: &Layout,
    ) -> Result<Self> {
        let widest = if table.negacyclic { layout.plaintext_modulus } else { layout.table_len };
        inputs.check_len("the array's range", widest, NARROW).map_err(Error::Range)?;
        let start = match table.start {
            Some(start) => start,
            None if table.len == inputs.len() => inputs.min,
            None if Some(table.len) == from_zero => 0,
            None => {
                let (len, needed) = (table.len, inputs.len());
                return Err(Error::Table(format!(
                    "the table has {len} entries, but the range {inputs} needs {needed}"
                )));
            }
        };
        let last = i128::from(start) + table.len as i128 - 1;
        if start > inputs.min || last < inputs.max.into() {
            return Err(Error::Table(format!(
                "the table is for {start} to {last}, which does not cover the range {inputs}"
            )));
        }
        let fitted = Self { table, inputs, skip: inputs.min.abs_diff(start) as usize };
        fitted
            .output_range()
            .check_len(
                "the range of the table's outputs",
                widest,
                "split the table, or take a larger preset",
            )
            .map_err(Error::Table)?;
        (0..table.count()).try_for_each(|value| fitted.check_negacyclic(value, layout))?;
        Ok(fitted)
    }

    /// The point about which a negacyclic table is symmetric: (f(v) + f(v + T)) / 2. It is taken off
    /// the entries, and added to the result.
    pub fn middle(&self, value: usize, layout: &Layout) -> u32 {
        let sum = self.opposite_sums(value, layout).next();
        encode(sum.unwrap_or(0), 2 * layout.plaintext_modulus)
    }

    fn opposite_sums(&self, value: usize, layout: &Layout) -> impl Iterator<Item = i128> {
        let outputs = self.outputs(value);
        let pairs = outputs.iter().zip(outputs.iter().skip(layout.table_len));
        pairs.map(|(&low, &high)| i128::from(low) + i128::from(high))
    }

    fn check_negacyclic(&self, value: usize, layout: &Layout) -> Result<()> {
        let sums = self
            .opposite_sums(value, layout)
            .map(|sum| sum.rem_euclid(layout.plaintext_modulus as i128));
        let sums: Vec<i128> = sums.collect();
        let Some(odd) = sums.iter().position(|&sum| sum != sums[0]) else { return Ok(()) };
        Err(Error::Table(format!(
            "the table is not negacyclic: f(v) + f(v + {}) is {} at v = {} but {} at v = {}",
            layout.table_len,
            sums[0],
            self.inputs.min,
            sums[odd],
            self.inputs.min + odd as i64
        )))
    }

    /// The outputs of the table of `value`, for the range of the inputs.
    fn outputs(&self, value: usize) -> &'a [i64] {
        let first = if self.table.per_value { value * self.table.len } else { 0 };
        &self.table.outputs[first + self.skip..][..self.inputs.len()]
    }

    pub fn output_range(&self) -> Span {
        // A table from 0 counts whole, so that its result's range can be told from the table alone.
        if self.table.start.is_none() {
            return Span::covering(self.table.outputs.iter().copied());
        }
        Span::covering((0..self.table.count()).flat_map(|value| self.outputs(value)).copied())
    }
}

impl Encrypted {
    /// The tables of the `values`: one if they share it, or else one for each.
    pub fn of(&self, values: Range<usize>) -> &[u8] {
        let len = engine(&self.owner.preset).encrypted_table_len().unwrap_or(0);
        self.facts
            .per_value
            .map_or(&self.bytes, |_| &self.bytes[values.start * len..values.end * len])
    }
}

//! Lookups on two arrays at once.

use crate::{EncryptedArray, Error, Options, Result, ServerKey, Table};

impl ServerKey {
    /// Applies `function` to two arrays at once, in one lookup, which gives products, comparisons,
    /// minima and the like. The spans of their ranges may multiply to at most
    /// [`Preset::table_len`](crate::Preset::table_len).
    pub fn apply_pair(
        &self,
        function: impl Fn(i64, i64) -> i64,
        x: &EncryptedArray,
        y: &EncryptedArray,
        options: &Options,
    ) -> Result<EncryptedArray> {
        let (a, b, widest) = (x.facts.range, y.facts.range, self.preset().table_len());
        if a.len().saturating_mul(b.len()) > widest {
            return Err(Error::Range(format!(
                "the ranges {a} and {b} make {} times {} pairs, but the most allowed is {widest}: narrow them, look up their difference, or take a larger preset",
                a.len(),
                b.len()
            )));
        }
        // The narrower range is the low digit, which keeps the other's weight, and its noise, small.
        let (m, n) = (a.len() as i64, b.len() as i64);
        let (u, v) = if m < n { (1, m) } else { (n, 1) };
        let start = i128::from(u) * i128::from(a.min) + i128::from(v) * i128::from(b.min);
        let offset = i64::try_from(-start)
            .map_err(|_| Error::Range("the ranges are too far from 0".into()))?;
        let table =
            Table::from_fn(0..=m * n - 1, |z| function(a.min + z / u % m, b.min + z / v % n))?;
        Ok(self.apply_many(&[(&table, &x.weighted_sum(u, y, v, offset)?)], options)?.remove(0))
    }
}

//! Clear operands.

use crate::Result;
use crate::array::check_shape;

/// Public integers with a shape. A single `i64`, a vector and an array of rows convert into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClearArray {
    pub(super) shape: Vec<usize>,
    pub(super) values: Vec<i64>,
}

impl ClearArray {
    /// `values` in row-major order.
    pub fn new(values: impl Into<Vec<i64>>, shape: &[usize]) -> Result<Self> {
        let values = values.into();
        check_shape(shape, values.len())?;
        Ok(Self { shape: shape.to_vec(), values })
    }
}

impl From<i64> for ClearArray {
    fn from(value: i64) -> Self {
        Self { shape: Vec::new(), values: vec![value] }
    }
}

impl From<Vec<i64>> for ClearArray {
    fn from(values: Vec<i64>) -> Self {
        Self { shape: vec![values.len()], values }
    }
}

impl<const ROWS: usize, const COLUMNS: usize> From<[[i64; COLUMNS]; ROWS]> for ClearArray {
    fn from(rows: [[i64; COLUMNS]; ROWS]) -> Self {
        Self { shape: vec![ROWS, COLUMNS], values: rows.concat() }
    }
}

//! The arithmetic operations, each as the terms of one value of its result.

use super::ClearArray;
use super::combine::combine;
use super::shapes::{along, broadcast, source};
use crate::encoding::Span;
use crate::{EncryptedArray, Error, Result};

/// Arithmetic, with NumPy's broadcasting. Results are in the full form.
///
/// Each value's range and noise are tracked. They may grow freely, but a lookup or a decryption that
/// could then be wrong is refused.
impl EncryptedArray {
    /// `self + other`.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.weighted_sum(1, other, 1, 0)
    }

    /// `self - other`.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.weighted_sum(1, other, -1, 0)
    }

    /// `self + other`.
    pub fn add_clear(&self, other: impl Into<ClearArray>) -> Result<Self> {
        self.with_clear(other.into(), |clear| (1, clear))
    }

    /// `self * other`, place by place.
    pub fn mul_clear(&self, other: impl Into<ClearArray>) -> Result<Self> {
        self.with_clear(other.into(), |clear| (clear, 0))
    }

    /// The product of the last axis by a vector or a matrix: NumPy's `self @ weights`.
    pub fn matmul(&self, weights: impl Into<ClearArray>) -> Result<Self> {
        let ClearArray { shape, values } = weights.into();
        let (outer, inner, columns) = match (self.shape(), &shape[..]) {
            ([outer @ .., inner], [rows, columns @ ..]) if inner == rows && columns.len() <= 1 => {
                (outer, *inner, columns)
            }
            (own, _) => {
                return Err(Error::Array(format!(
                    "the shapes {own:?} and {shape:?} have no matrix product"
                )));
            }
        };
        let width: usize = columns.iter().product();
        combine(&[self], [outer, columns].concat(), |index, terms| {
            terms.extend(
                (0..inner).map(|k| (index / width * inner + k, values[k * width + index % width])),
            );
            0
        })
    }

    /// The sums along `axis`, or the one sum of all values.
    pub fn sum(&self, axis: Option<usize>) -> Result<Self> {
        let (shape, (len, stride)) = match axis {
            Some(axis) => {
                let along = along(self.shape(), axis)?;
                ([&self.shape()[..axis], &self.shape()[axis + 1..]].concat(), along)
            }
            None => (Vec::new(), (self.len(), 1)),
        };
        combine(&[self], shape, |index, terms| {
            terms.extend(
                (0..len).map(|k| ((index / stride * len + k) * stride + index % stride, 1)),
            );
            0
        })
    }

    /// Slides `kernel` over the last two axes, as neural networks do: unflipped, and with no padding.
    pub fn conv2d(&self, kernel: impl Into<ClearArray>) -> Result<Self> {
        let ClearArray { shape, values } = kernel.into();
        let (outer, height, width, rows, columns) = match (self.shape(), &shape[..]) {
            (&[ref outer @ .., height, width], &[rows, columns])
                if (1..=height).contains(&rows) && (1..=width).contains(&columns) =>
            {
                (outer, height, width, rows, columns)
            }
            (own, _) => {
                return Err(Error::Array(format!(
                    "a kernel of shape {shape:?} does not fit in the shape {own:?}"
                )));
            }
        };
        let (down, across) = (height - rows + 1, width - columns + 1);
        combine(&[self], [outer, &[down, across]].concat(), |index, terms| {
            let corner =
                (index / across / down * height + index / across % down) * width + index % across;
            terms.extend(
                values
                    .iter()
                    .enumerate()
                    .map(|(k, &weight)| (corner + k / columns * width + k % columns, weight)),
            );
            0
        })
    }

    /// Narrows the range, where more is known than intervals show.
    pub(crate) fn known_within(mut self, range: Span) -> Self {
        self.info.facts.range = range;
        self.bounds.iter_mut().for_each(|bounds| bounds.range = range);
        self
    }

    pub(crate) fn weighted_sum(
        &self,
        weight: i64,
        other: &Self,
        other_weight: i64,
        constant: i64,
    ) -> Result<Self> {
        let shape = broadcast(self.shape(), other.shape())?;
        combine(&[self, other], shape.clone(), |index, terms| {
            terms.push((source(self.shape(), &shape, index), weight));
            terms.push((self.len() + source(other.shape(), &shape, index), other_weight));
            constant
        })
    }

    /// `affine` turns each clear value into a weight and a constant.
    fn with_clear(&self, other: ClearArray, affine: fn(i64) -> (i64, i64)) -> Result<Self> {
        let shape = broadcast(self.shape(), &other.shape)?;
        combine(&[self], shape.clone(), |index, terms| {
            let (weight, constant) = affine(other.values[source(&other.shape, &shape, index)]);
            terms.push((source(self.shape(), &shape, index), weight));
            constant
        })
    }
}

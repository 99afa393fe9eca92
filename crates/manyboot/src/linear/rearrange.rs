//! Operations that only move values.

use super::combine::combine;
use super::shapes::along;
use crate::array::check_shape;
use crate::{EncryptedArray, Error, Result};

/// Rearrangement. Results are copies in the full form, and keep each value's range and noise.
impl EncryptedArray {
    /// The places `indices` of `axis`, such as `2..5`: NumPy's `take` with an axis.
    pub fn select(&self, axis: usize, indices: impl IntoIterator<Item = usize>) -> Result<Self> {
        let (len, stride) = along(self.shape(), axis)?;
        let within = |index| match index < len {
            true => Ok(index),
            false => Err(Error::Array(format!("there is no index {index} in an axis of {len}"))),
        };
        let indices = indices.into_iter().map(within).collect::<Result<Vec<_>>>()?;
        let mut shape = self.shape().to_vec();
        shape[axis] = indices.len();
        combine(&[self], shape, |index, terms| {
            let (outer, place) = (index / stride / indices.len(), index / stride % indices.len());
            terms.push(((outer * len + indices[place]) * stride + index % stride, 1));
            0
        })
    }

    /// The array whose axis k is axis `axes[k]` of this one.
    pub fn transpose(&self, axes: &[usize]) -> Result<Self> {
        let own = self.shape();
        if axes.len() != own.len() || !(0..own.len()).all(|axis| axes.contains(&axis)) {
            return Err(Error::Array(format!(
                "{axes:?} is no order of the axes of the shape {own:?}"
            )));
        }
        let steps = axes.iter().map(|&axis| along(own, axis)).collect::<Result<Vec<_>>>()?;
        combine(&[self], axes.iter().map(|&axis| own[axis]).collect(), |index, terms| {
            let step = |(rest, place), &(len, stride)| (rest / len, place + rest % len * stride);
            terms.push((steps.iter().rev().fold((index, 0), step).1, 1));
            0
        })
    }

    /// The values at `indices`, counted in row-major order, as an array of `shape`.
    pub fn take(&self, indices: &[usize], shape: &[usize]) -> Result<Self> {
        check_shape(shape, indices.len())?;
        if let Some(index) = indices.iter().find(|&&index| index >= self.len()) {
            return Err(Error::Array(format!(
                "there is no index {index} among {} values",
                self.len()
            )));
        }
        combine(&[self], shape.to_vec(), |index, terms| {
            terms.push((indices[index], 1));
            0
        })
    }

    /// Joins `arrays` along `axis`. Their other axes must agree.
    pub fn concatenate(arrays: &[&Self], axis: usize) -> Result<Self> {
        let first = arrays
            .first()
            .ok_or_else(|| Error::Array("there are no arrays to join".into()))?
            .shape();
        let (mut shape, stride) = (first.to_vec(), along(first, axis)?.1);
        // For each array: where it starts in a run of the result, where among all values, and its run.
        let (mut pieces, mut run, mut values) = (Vec::new(), 0, 0);
        for array in arrays {
            shape[axis] = along(array.shape(), axis)?.0;
            if shape != array.shape() {
                return Err(Error::Array(format!(
                    "the shapes {first:?} and {:?} differ off axis {axis}",
                    array.shape()
                )));
            }
            pieces.push((run, values, shape[axis] * stride));
            (run, values) = (run + shape[axis] * stride, values + array.len());
        }
        shape[axis] = arrays.iter().map(|array| array.shape()[axis]).sum();
        combine(arrays, shape, |index, terms| {
            let (start, before, own_run) =
                pieces[pieces.partition_point(|piece| piece.0 <= index % run) - 1];
            terms.push((before + index / run * own_run + index % run - start, 1));
            0
        })
    }
}

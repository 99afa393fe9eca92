//! NumPy's rules for shapes.

use crate::{Error, Result};

/// The shape to which both broadcast.
pub fn broadcast(a: &[usize], b: &[usize]) -> Result<Vec<usize>> {
    let from_end =
        |shape: &[usize], axis: usize| shape.iter().rev().nth(axis).copied().unwrap_or(1);
    let axis = |axis| match (from_end(a, axis), from_end(b, axis)) {
        (len, 1) | (1, len) => Ok(len),
        (x, y) if x == y => Ok(x),
        _ => Err(Error::Array(format!("the shapes {a:?} and {b:?} do not broadcast"))),
    };
    (0..a.len().max(b.len())).rev().map(axis).collect()
}

/// The place in an array of `shape` that supplies place `index` of its broadcast to `whole`.
pub fn source(shape: &[usize], whole: &[usize], mut index: usize) -> usize {
    let (mut place, mut stride) = (0, 1);
    for (&len, &whole_len) in shape.iter().rev().zip(whole.iter().rev()) {
        place += index % whole_len % len * stride;
        (index, stride) = (index / whole_len, stride * len);
    }
    place
}

/// The length of `axis`, and the distance between its neighbours.
pub fn along(shape: &[usize], axis: usize) -> Result<(usize, usize)> {
    let len = shape
        .get(axis)
        .ok_or_else(|| Error::Array(format!("the shape {shape:?} has no axis {axis}")))?;
    Ok((*len, shape[axis + 1..].iter().product()))
}

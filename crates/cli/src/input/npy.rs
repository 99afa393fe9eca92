//! NumPy's `.npy` arrays, of any numeric type and either order.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use super::cell::quoted;
use super::{Numbers, check_range, whole};

/// NumPy's own limit on a header.
const MAX_HEADER_BYTES: usize = 10_000;
/// A plain array has a dictionary and a shape. The parser's time doubles with each nested bracket.
const MAX_BRACKETS: usize = 6;

/// Whether the header can be handed to the parser, which trusts its length and its depth.
fn has_plain_header(bytes: &[u8]) -> bool {
    let header = match bytes.get(6..) {
        Some([1, _, a, b, rest @ ..]) => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        Some([_, _, a, b, 0, 0, rest @ ..]) => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        _ => None,
    };
    let brackets = |header: &[u8]| header.iter().filter(|byte| b"([{".contains(byte)).count();
    header
        .is_some_and(|header| header.len() <= MAX_HEADER_BYTES && brackets(header) <= MAX_BRACKETS)
}

pub fn read(bytes: &[u8], range: &RangeInclusive<i64>) -> Result<Numbers> {
    let file = has_plain_header(bytes)
        .then(|| NpyFile::new(bytes).ok())
        .flatten()
        .context("this is not a .npy array of numbers, or its header is damaged")?;
    let count = file.shape().iter().try_fold(1u64, |count, &len| count.checked_mul(len));
    ensure!(count.is_some_and(|count| count <= bytes.len() as u64), "the array is truncated");
    let DType::Plain(kind) = file.dtype() else { bail!("the array holds records, not integers") };
    let shape: Vec<usize> = file.shape().iter().map(|&len| len as usize).collect();
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, _) => convert(file, range, |x: bool| Some(x.into())),
        (TypeChar::Int, 1) => convert(file, range, |x: i8| Some(x.into())),
        (TypeChar::Int, 2) => convert(file, range, |x: i16| Some(x.into())),
        (TypeChar::Int, 4) => convert(file, range, |x: i32| Some(x.into())),
        (TypeChar::Int, 8) => convert(file, range, |x: i64| Some(x.into())),
        (TypeChar::Uint, 1) => convert(file, range, |x: u8| Some(x.into())),
        (TypeChar::Uint, 2) => convert(file, range, |x: u16| Some(x.into())),
        (TypeChar::Uint, 4) => convert(file, range, |x: u32| Some(x.into())),
        (TypeChar::Uint, 8) => convert(file, range, |x: u64| Some(x.into())),
        (TypeChar::Float, 4) => convert(file, range, |x: f32| whole(x.into())),
        (TypeChar::Float, 8) => convert(file, range, whole),
        _ => bail!("the array has the type {}, not an integer type", quoted(&kind.to_string())),
    }?;
    Ok(Numbers { shape, values, header: Vec::new() })
}

/// The elements in row-major order.
fn convert<T: Deserialize + Copy + std::fmt::Display>(
    file: NpyFile<&[u8]>,
    range: &RangeInclusive<i64>,
    integer: impl Fn(T) -> Option<i128>,
) -> Result<Vec<i64>> {
    let (shape, order) = (file.shape().to_vec(), file.order());
    let stored: Vec<T> = file.into_vec().ok().context("the array is truncated")?;
    let element = |index: usize| {
        // The last axis is the fastest in `index`, and the slowest in Fortran's order.
        let transpose = |(rest, at), &len: &u64| (rest / len, at * len + rest % len);
        let transposed = || shape.iter().rev().fold((index as u64, 0), transpose).1 as usize;
        let x = stored[if order == Order::Fortran { transposed() } else { index }];
        let value = integer(x).with_context(|| format!("{x} is not an integer"));
        value.and_then(|value| check_range(value, range)).with_context(|| format!("index {index}"))
    };
    (0..stored.len()).map(element).collect()
}

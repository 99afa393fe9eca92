//! NumPy's `.npy` arrays, of any numeric type and either order.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use super::cell::quoted;
use super::{Numbers, check_range, room_for, whole};

/// NumPy's own limit on a header.
const MAX_HEADER_BYTES: usize = 10_000;
/// A plain array has a dictionary and a shape. The parser's time doubles with each nested bracket.
const MAX_BRACKETS: usize = 6;

/// The bytes after a header that can be handed to the parser, which trusts its length and depth.
fn after_plain_header(bytes: &[u8]) -> Option<&[u8]> {
    let ([1, _, a, b, rest @ ..] | [_, _, a, b, 0, 0, rest @ ..]) = bytes.get(6..)? else {
        return None;
    };
    let (header, data) = rest.split_at_checked(u16::from_le_bytes([*a, *b]).into())?;
    let brackets = header.iter().filter(|byte| b"([{".contains(byte)).count();
    (header.len() <= MAX_HEADER_BYTES && brackets <= MAX_BRACKETS).then_some(data)
}

pub fn read(bytes: &[u8], range: &RangeInclusive<i64>) -> Result<Numbers> {
    let (data, file) = after_plain_header(bytes)
        .and_then(|data| Some((data, NpyFile::new(bytes).ok()?)))
        .context("this is not a .npy array of numbers, or its header is damaged")?;
    let DType::Plain(kind) = file.dtype() else { bail!("the array holds records, not integers") };
    let shape: Vec<usize> = file.shape().iter().map(|&len| len as usize).collect();
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, _) => convert(file, data, range, |x: bool| Some(x.into())),
        (TypeChar::Int, 1) => convert(file, data, range, |x: i8| Some(x.into())),
        (TypeChar::Int, 2) => convert(file, data, range, |x: i16| Some(x.into())),
        (TypeChar::Int, 4) => convert(file, data, range, |x: i32| Some(x.into())),
        (TypeChar::Int, 8) => convert(file, data, range, |x: i64| Some(x.into())),
        (TypeChar::Uint, 1) => convert(file, data, range, |x: u8| Some(x.into())),
        (TypeChar::Uint, 2) => convert(file, data, range, |x: u16| Some(x.into())),
        (TypeChar::Uint, 4) => convert(file, data, range, |x: u32| Some(x.into())),
        (TypeChar::Uint, 8) => convert(file, data, range, |x: u64| Some(x.into())),
        (TypeChar::Float, 4) => convert(file, data, range, |x: f32| whole(x.into())),
        (TypeChar::Float, 8) => convert(file, data, range, whole),
        _ => bail!("the array has the type {}, not an integer type", quoted(&kind.to_string())),
    }?;
    Ok(Numbers { shape, values, ..Numbers::default() })
}

/// The elements of `file`, whose bytes are `data`, in row-major order.
fn convert<T: Deserialize + Copy + std::fmt::Display>(
    file: NpyFile<&[u8]>,
    data: &[u8],
    range: &RangeInclusive<i64>,
    integer: impl Fn(T) -> Option<i128>,
) -> Result<Vec<i64>> {
    let (shape, order) = (file.shape().to_vec(), file.order());
    let needed = shape.iter().fold(size_of::<T>() as u64, |bytes, &len| bytes.saturating_mul(len));
    ensure!(data.len() as u64 >= needed, "the array is truncated");
    ensure!(data.len() as u64 == needed, "more follows the array: save one array in a file");
    let mut values = room_for(data.len() / size_of::<T>())?;
    let stored: Vec<T> = file.into_vec()?;
    for index in 0..stored.len() {
        // The last axis is the fastest in `index`, and the slowest in Fortran's order.
        let transpose = |(rest, at), &len: &u64| (rest / len, at * len + rest % len);
        let transposed = || shape.iter().rev().fold((index as u64, 0), transpose).1 as usize;
        let x = stored[if order == Order::Fortran { transposed() } else { index }];
        let value = integer(x).with_context(|| format!("{x} is not an integer"));
        let value = value.and_then(|value| check_range(value, range));
        values.push(value.with_context(|| format!("index {index}"))?);
    }
    Ok(values)
}

//! Weighted sums of ciphertexts, with their bounds.

use manyboot_lattice::LweBatch;
use manyboot_ring::dispatch;
use rayon::prelude::*;

use super::Bounds;
use super::operand::Operand;
use crate::array::{Facts, count_values};
use crate::batch::Batch;
use crate::encoding::{Span, encode};
use crate::machine::{check_memory, isa};
use crate::{ArrayInfo, EncryptedArray, Form, Result};

/// An index into the values of all operands, one array after another, and its weight.
pub type Term = (usize, i64);

/// An array of `shape`, whose value i is the constant that `sum(i, terms)` returns plus the terms
/// that it pushes. There is at least one operand.
pub fn combine(
    operands: &[&EncryptedArray],
    shape: Vec<usize>,
    sum: impl Fn(usize, &mut Vec<Term>) -> i64 + Sync,
) -> Result<EncryptedArray> {
    let (owner, len) = (&operands[0].owner, count_values(&shape)?);
    let (layout, isa) = (owner.preset.layout(), isa()?);
    operands.iter().try_for_each(|operand| owner.check("an operand", &operand.owner))?;
    check_memory(Batch::byte_len(&layout, Form::Full, len))?;
    let (mut inputs, mut start) = (Vec::new(), 0);
    for operand in operands {
        inputs.push((start, Operand::new(operand)?));
        start += operand.len();
    }
    let input = |&(index, weight): &Term| {
        let (start, operand) = &inputs[inputs.partition_point(|input| input.0 <= index) - 1];
        Ok((operand.value(index - start)?, weight))
    };

    // A constant's point is exact only if the plaintext modulus divides 2^32.
    let error = if layout.plaintext_modulus.is_power_of_two() { 0.0 } else { 2f64.powi(-33) };
    let rounding = error / owner.preset.output_variance().sqrt();
    let dimension = layout.user_key.dimension();
    let zeroed = |first| LweBatch::zeroed(dimension, layout.slots.min(len - first));
    let mut batches: Vec<_> = (0..len).step_by(layout.slots).map(zeroed).collect();
    let rows: Vec<_> = batches.iter_mut().flat_map(LweBatch::rows_mut).collect();
    let value = |terms: &mut Vec<Term>, (index, row): (usize, &mut [u32])| {
        terms.clear();
        let constant = sum(index, terms);
        let terms = terms.iter().filter(|&&(_, weight)| weight != 0).map(input);
        let terms = terms.collect::<Result<Vec<_>>>()?;
        row[dimension] = encode(constant.into(), layout.plaintext_modulus);
        dispatch!(isa, |_simd| {
            for &((input, _), weight) in &terms {
                for (word, term) in row.iter_mut().zip(input) {
                    *word = word.wrapping_add(term.wrapping_mul(weight as u32));
                }
            }
        });
        Bounds::of_sum(
            constant,
            rounding,
            terms.iter().map(|&((_, bounds), weight)| (bounds, weight)),
        )
    };
    let bounds =
        rows.into_par_iter().enumerate().map_init(Vec::new, value).collect::<Result<Vec<_>>>()?;

    let range =
        Span::covering(bounds.iter().flat_map(|bounds| [bounds.range.min, bounds.range.max]));
    let first = &operands[0].facts;
    let agree = operands.iter().all(|operand| operand.facts.from_zero == first.from_zero);
    let facts = Facts {
        shape,
        form: Form::Full,
        range,
        from_zero: first.passed_on(range).filter(|_| agree),
        noise: bounds.iter().map(Bounds::noise).fold(0.0, f64::max),
        direct: false,
    };
    let batches = batches.into_iter().map(Batch::Full).collect();
    Ok(EncryptedArray { info: ArrayInfo { owner: owner.clone(), facts }, batches, bounds })
}

//! Weighted sums of ciphertexts, with their bounds.

use std::borrow::Cow;

use manyboot_lattice::LweBatch;
use manyboot_ring::dispatch;
use rayon::prelude::*;

use super::Bounds;
use crate::array::{Facts, count_values};
use crate::batch::Batch;
use crate::encoding::{Span, encode};
use crate::keygen::isa;
use crate::server::check_memory;
use crate::{ArrayInfo, EncryptedArray, Error, Form, Result};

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
    let fresh = operands.iter().filter(|operand| operand.form() == Form::Fresh);
    check_memory(Batch::byte_len(
        &layout,
        Form::Full,
        len + fresh.map(|operand| operand.len()).sum::<usize>(),
    ))?;

    let unpacked = operands.iter().map(|operand| operand.unpacked()).collect::<Result<Vec<_>>>()?;
    let mut inputs: Vec<(&[u32], Cow<Bounds>)> = Vec::new();
    for (operand, batches) in operands.iter().zip(&unpacked) {
        let bounds = |(index, row)| match operand.bounds.get(index) {
            Some(bounds) => (row, Cow::Borrowed(bounds)),
            None => (row, Cow::Owned(Bounds::of(&operand.facts, row))),
        };
        inputs.extend(batches.iter().flat_map(|batch| batch.rows()).enumerate().map(bounds));
    }

    let dimension = layout.user_key.dimension();
    let zeroed = |first| LweBatch::zeroed(dimension, layout.slots.min(len - first));
    let mut batches: Vec<_> = (0..len).step_by(layout.slots).map(zeroed).collect();
    let rows: Vec<_> = batches.iter_mut().flat_map(LweBatch::rows_mut).collect();
    let value = |terms: &mut Vec<Term>, (index, row): (usize, &mut [u32])| {
        terms.clear();
        let constant = sum(index, terms);
        terms.retain(|&(_, weight)| weight != 0);
        row[dimension] = encode(constant.into(), layout.plaintext_modulus);
        dispatch!(isa, |_simd| {
            for &(input, weight) in terms.iter() {
                for (word, term) in row.iter_mut().zip(inputs[input].0) {
                    *word = word.wrapping_add(term.wrapping_mul(weight as u32));
                }
            }
        });
        Bounds::of_sum(constant, terms.iter().map(|&(input, weight)| (&*inputs[input].1, weight)))
    };
    let bounds =
        rows.into_par_iter().enumerate().map_init(Vec::new, value).collect::<Result<Vec<_>>>()?;

    let facts = Facts {
        shape,
        form: Form::Full,
        range: Span::covering(
            bounds.iter().flat_map(|bounds| [bounds.range.min, bounds.range.max]),
        ),
        from_zero: None,
        noise: bounds.iter().map(Bounds::noise).fold(0.0, f64::max),
        direct: false,
    };
    let batches = batches.into_iter().map(Batch::Full).collect();
    Ok(EncryptedArray { info: ArrayInfo { owner: owner.clone(), facts }, batches, bounds })
}

impl EncryptedArray {
    /// One LWE ciphertext for each value, batch by batch.
    pub(crate) fn unpacked(&self) -> Result<Vec<Cow<'_, LweBatch>>> {
        if self.form() == Form::Compact {
            return Err(Error::Noise(
                "the compact form has spent its noise budget, and allows only lookups and decryption: \
                 ask the lookup before for the full form"
                    .into(),
            ));
        }
        let layout = self.preset().layout();
        Ok(self.batches.iter().flat_map(|batch| batch.unpacked(&layout)).collect())
    }
}

//! What encryption under either key has in common.

use manyboot_lattice::SecretRng;

use crate::array::{Facts, count_values};
use crate::batch::Batch;
use crate::encoding::{Span, encode};
use crate::keygen::Owner;
use crate::machine::system_rng;
use crate::{ArrayInfo, EncryptedArray, Error, Form, Result};

/// Checks `values`, and has `batch` encrypt their points in `form`, with noise of `variance`.
pub fn encrypt(
    owner: &Owner,
    values: &[i64],
    range: Span,
    (form, variance): (Form, f64),
    batch: impl Fn(&[u32], &mut SecretRng) -> Batch,
) -> Result<EncryptedArray> {
    if let Some(index) = values.iter().position(|value| !range.range().contains(value)) {
        let value = values[index];
        return Err(Error::Range(format!(
            "the value {value} at index {index} is outside the range {range}"
        )));
    }
    let (layout, mut rng) = (owner.preset.layout(), system_rng()?);
    let facts = Facts {
        shape: vec![count_values(&[values.len()])?],
        form,
        range,
        from_zero: (range.min == 0).then_some(range.len()),
        noise: (variance / owner.preset.output_variance()).sqrt(),
        // The noise of a public key is in all that it encrypts, whatever the masks.
        direct: form != Form::Public,
    };
    let batches = values.chunks(layout.slots).map(|values| {
        let points: Vec<u32> =
            values.iter().map(|&v| encode(v.into(), layout.plaintext_modulus)).collect();
        batch(&points, &mut rng)
    });
    Ok(EncryptedArray::new(ArrayInfo { owner: owner.clone(), facts }, batches.collect()))
}

//! From LWE ciphertexts to the compact form.

use manyboot_engines::sparse::Params;
use manyboot_lattice::{LweBatch, Packed};

use super::Scratch;
use super::keys::Keys;
use super::plan::COLUMNS_A_SHARE;
use crate::{Result, Stream};

/// Packs at most a batch of `inputs` of the key's dimension, and switches the key and the modulus.
pub fn pack(
    stream: &mut Stream,
    params: &Params,
    keys: &Keys,
    scratch: &Scratch,
    inputs: &LweBatch,
) -> Result<Packed> {
    let (slots, shares) = (params.slots(), inputs.dimension() / COLUMNS_A_SHARE);
    stream.upload(inputs.words(), &scratch.ciphertexts, 0)?;
    let (words, count) = (scratch.ciphertexts.at(0), inputs.count().into());
    let (sums, packed) = (scratch.sums.at(0), scratch.lists.at(0));
    // SAFETY: the kernels read the ciphertexts just uploaded and whole sections of the key. The
    // shares take an eighth of `dimension` doubles a slot, and the result two lists.
    unsafe {
        keys.pack.run(stream, [shares, 1], &[words, count, keys.packing.at(0), sums])?;
        keys.switch_key.run(stream, [1, 1], &[words, count, sums, keys.switch.at(0), packed])?;
    }
    let mut mask = vec![0; slots + inputs.count()];
    stream.download(&scratch.lists, 0, &mut mask)?;
    Ok(Packed { modulus: params.modulus() as u32, body: mask.split_off(slots), mask })
}

//! The powers of X with which the accumulators of a batch start.

use bytemuck::cast_slice;
use manyboot_lattice::{MaskStream, Packed};

use super::Params;
use crate::Tables;

/// Every accumulator wraps once, so it starts inverted: (table(1/X) + zero X^`zero`) X^`whole`.
///
/// The key's encryption of zero makes the first digits uniform; without it, the noise would depend
/// on the table. Those digits decide the noise of the first shift.
pub struct Start {
    /// For each slot, a hash of the whole lookup. A shift mixes neighbours, so lookups that differ
    /// anywhere must differ everywhere to get unrelated noise.
    pub zero: Vec<u32>,
    /// For each slot, its body and half a box.
    pub whole: Vec<u32>,
}

impl Start {
    /// The exponents for looking `inputs` up in `tables`, modulo the order of X.
    pub fn new(params: &Params, inputs: &Packed, tables: Tables) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(cast_slice(&inputs.mask)).update(cast_slice(&inputs.body));
        hasher.update(match tables {
            Tables::Clear(all) => cast_slice(all),
            Tables::Encrypted(all) => all,
        });
        let mut words = vec![0; params.slots()];
        MaskStream::new(hasher.finalize().as_bytes(), 0).fill(&mut words);
        let reduce = |exponent: u64| (exponent % params.modulus() as u64) as u32;
        let half_box = (params.parts * params.box_in_part() / 2) as u64;
        let body = |slot| inputs.body.get(slot).map_or(0, |&body| u64::from(body));
        Self {
            zero: words.into_iter().map(reduce).collect(),
            whole: (0..params.slots()).map(|slot| reduce(body(slot) + half_box)).collect(),
        }
    }
}

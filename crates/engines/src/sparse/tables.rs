//! Tables as polynomials: entry m fills box m of the coefficients.

use manyboot_lattice::{Encryptor, Glwe, GlweSecret, SecretRng, torus};
use manyboot_ring::simd::Isa;

use super::Params;
use crate::Tables;

/// Encrypts the polynomial of `table`. Its parts are alike, but each gets its own mask.
pub fn encrypt(
    params: &Params,
    isa: Isa,
    secret: &GlweSecret,
    table: &[u32],
    rng: &mut SecretRng,
) -> Vec<u8> {
    Encryptor::new(isa, params.format(), secret).encrypt(params.parts, rng, |_, out| {
        for (words, &entry) in out.chunks_mut(params.box_in_part()).zip(table) {
            words.fill(u64::from(entry) << 32);
        }
    })
}

/// Writes the polynomial of the table of `slot` to `out`. Slots past the last table reuse others.
pub fn load(params: &Params, tables: Tables, slot: usize, out: &mut Glwe) {
    fn nth<T>(all: &[T], len: usize, slot: usize) -> &[T] {
        &all[slot % (all.len() / len) * len..][..len]
    }
    match tables {
        Tables::Encrypted(all) => {
            out.read(&params.format(), nth(all, params.format().len(params.parts), slot));
        }
        Tables::Clear(all) => {
            out.clear();
            for part in 0..params.parts {
                let boxes =
                    out.part_mut(params.accumulator.rank, part).chunks_mut(params.box_in_part());
                for (coefficients, &entry) in boxes.zip(nth(all, 1 << params.bits, slot)) {
                    coefficients.fill(torus::from_u32(entry));
                }
            }
        }
    }
}

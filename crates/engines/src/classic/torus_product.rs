//! The gadget product over the torus, by FFT, with lanes across the coefficients.
//!
//! One step is a CMux by X^a. A ternary secret takes a second, by X^-a.

use manyboot_lattice::{Decomposition, Glwe, KeySpec, SecretRng, torus};
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Isa;
use manyboot_ring::{Buffer, dispatch};
use rayon::prelude::*;

use super::Params;
use super::cmux::Cmux;
use super::keygen::Keyring;
use super::rotation::{Accumulators, Counts, RotationKey};
use super::torus_rows::{self, Reader};

/// The bytes of a group's accumulators, which share the second-level cache with two keys.
const GROUP_BYTES: usize = 512 << 10;

/// The rows of a GGSW ciphertext: the digits of each mask polynomial, then of each body.
pub fn rows(params: &Params, gadgets: Decomposition) -> usize {
    gadgets.mask_rows() + params.bodies * gadgets.body.levels
}

fn all_rows(params: &Params, gadgets: Decomposition) -> usize {
    params.input.rank * params.signs() * rows(params, gadgets)
}

pub fn stored_len(params: &Params, gadgets: Decomposition) -> usize {
    params.bodies * params.format().len(all_rows(params, gadgets))
}

/// Doubles in a [`Key`].
pub fn expanded_len(params: &Params, gadgets: Decomposition) -> usize {
    all_rows(params, gadgets) * params.polys() * params.accumulator.degree
}

/// The rotation key. A mask row has a message in every body, and a body's row only in that body.
pub fn encrypt(
    params: &Params,
    gadgets: Decomposition,
    isa: Isa,
    keyring: &Keyring,
    rng: &mut SecretRng,
) -> Vec<u8> {
    let (rows, secrets) = (rows(params, gadgets), &keyring.accumulators);
    let message = |row: usize, body: usize, out: &mut [u64]| {
        let (selector, row) = (keyring.selector(params, row / rows, body), row % rows);
        let earlier = body * gadgets.body.levels;
        if row < gadgets.mask_rows() {
            gadgets.message(row, selector, &secrets[body], out);
        } else if (row - gadgets.mask_rows()) / gadgets.body.levels == body {
            gadgets.message(row - earlier, selector, &secrets[body], out);
        }
    };
    torus_rows::encrypt(isa, params.format(), secrets, all_rows(params, gadgets), rng, message)
}

/// Spectra in the order in which they are read: \[GGSW]\[polynomial]\[vector]\[row].
pub struct Key {
    params: Params,
    gadgets: Decomposition,
    fft: Fft,
    spectra: Buffer,
}

impl Key {
    pub fn expand(params: &Params, gadgets: Decomposition, isa: Isa, stored: &[u8]) -> Self {
        let (fft, rows) = (Fft::new(isa, params.accumulator.degree), rows(params, gadgets));
        let (row_len, width) = (params.polys() * fft.degree(), 2 * isa.lanes());
        let mut spectra = Buffer::zeroed(expanded_len(params, gadgets));
        spectra.par_chunks_mut(rows * row_len).enumerate().for_each_init(
            || (Reader::new(&fft, params.format(), params.bodies, stored), Buffer::zeroed(row_len)),
            |(reader, scratch), (index, ggsw)| {
                for row in 0..rows {
                    reader.read(index * rows + row, scratch);
                    let places = ggsw.chunks_exact_mut(width).skip(row).step_by(rows);
                    places
                        .zip(scratch.chunks(width))
                        .for_each(|(to, from)| to.copy_from_slice(from));
                }
            },
        );
        Self { params: params.clone(), gadgets, fft, spectra }
    }
}

impl RotationKey for Key {
    fn group(&self) -> usize {
        (GROUP_BYTES / (self.params.polys() * self.fft.degree() * size_of::<f64>())).clamp(1, 16)
    }

    fn accumulators(&self, count: usize) -> Box<dyn Accumulators + '_> {
        let shape = KeySpec { rank: self.params.polys() - 1, ..self.params.accumulator };
        let rows = rows(&self.params, self.gadgets);
        Box::new(Group {
            key: self,
            accumulators: (0..count).map(|_| Glwe::zeroed(&shape, 1)).collect(),
            cmux: Cmux::new(&self.fft, self.gadgets, rows),
        })
    }
}

struct Group<'a> {
    key: &'a Key,
    accumulators: Vec<Glwe>,
    cmux: Cmux<'a>,
}

impl Accumulators for Group<'_> {
    fn modulus(&self) -> u64 {
        torus_rows::MODULUS
    }

    fn write(&mut self, accumulator: usize, poly: usize, points: &[u32]) {
        let coefficients = self.accumulators[accumulator].part_mut(poly, 0);
        coefficients.iter_mut().zip(points).for_each(|(x, &point)| *x = torus::from_u32(point));
    }

    fn step(&mut self, index: usize, exponents: &[usize], counts: &mut Counts) {
        let Key { params, gadgets, fft, spectra } = self.key;
        let len = rows(params, *gadgets) * params.polys() * fft.degree();
        for sign in 0..params.signs() {
            let (ggsw, later) = spectra[(index * params.signs() + sign) * len..].split_at(len);
            let (mut next, mut each) = (Some(later), Counts::default());
            for (accumulator, &a) in self.accumulators.iter_mut().zip(exponents) {
                let (exponent, next) = ([a, a.wrapping_neg()][sign], next.take());
                each =
                    dispatch!(fft.isa(), |s| self.cmux.run(s, ggsw, next, exponent, accumulator));
            }
            counts.transforms += each.transforms;
            counts.products += each.products;
        }
    }

    fn read(&self, accumulator: usize, poly: usize) -> Vec<i64> {
        torus_rows::integers(self.accumulators[accumulator].part(poly, 0))
    }
}

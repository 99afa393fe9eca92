//! The rows of a stored server key, for back ends that arrange them in their own way.

use manyboot_lattice::{MaskStream, Seeded};

use super::rotation::Method;
use super::{Params, prime_keys, torus_product};
use crate::check::require;
use crate::{Engine, Error};

/// The sections of a server key, which may hold any bytes.
///
/// A row of the rotation key is named by its GGSW ciphertext, its level and the polynomial whose
/// digits it multiplies. GGSW ciphertexts run by input coefficient, and then by sign.
#[derive(Clone, Copy)]
pub struct StoredKey<'a> {
    params: &'a Params,
    sections: &'a [Vec<u8>],
}

impl<'a> StoredKey<'a> {
    /// Checks the lengths of the `sections`.
    pub fn new(params: &'a Params, sections: &'a [Vec<u8>]) -> Result<Self, Error> {
        let fits = sections.iter().map(Vec::len).eq(params.sections().iter().map(|&(_, len)| len));
        require(fits, "the server key is not of these parameters")?;
        Ok(Self { params, sections })
    }

    /// Writes the k + r spectra of a row of a rotation key modulo a prime.
    pub fn prime_row(self, row: [usize; 3], residues: &mut [u64]) {
        if let Method::Prime(shape) = Method::of(self.params) {
            prime_keys::read_row(self.params, shape, &self.sections[0], row, residues);
        }
    }

    /// Writes the k + r polynomials of a row of a rotation key on the torus, if `poly` has that level.
    pub fn torus_row(self, [index, level, poly]: [usize; 3], points: &mut [f64]) {
        let Method::Torus(gadgets) = Method::of(self.params) else { return };
        if level < gadgets.gadget(poly).levels {
            let before: usize = (0..poly).map(|poly| gadgets.gadget(poly).levels).sum();
            let row = index * torus_product::rows(self.params, gadgets) + before + level;
            self.common_row(&self.sections[0], self.params.bodies, row, points);
        }
    }

    /// Writes the k + r polynomials of a row of the key that packs. Rows run by body, polynomial
    /// and level.
    pub fn pack_row(self, row: usize, points: &mut [f64]) {
        self.common_row(&self.sections[2], self.params.bodies, row, points);
    }

    /// The same for the k + 1 polynomials of the key that unpacks.
    pub fn unpack_row(self, row: usize, points: &mut [f64]) {
        self.common_row(&self.sections[3], 1, row, points);
    }

    /// Writes the n + r little-endian words of a row of the key switch. What follows means nothing.
    pub fn switch_row(self, row: usize, words: &mut [u64]) {
        let (params, width) = (self.params, self.params.key_switch.width());
        let (seed, bodies) = Seeded::split(&self.sections[1]);
        MaskStream::new(seed, row as u64).fill(words);
        let len = params.bodies * width;
        bytemuck::cast_slice_mut(words)[params.input.rank * width..][..len]
            .copy_from_slice(&bodies[row * len..][..len]);
    }

    /// Each body has a run of its own, with the same masks.
    fn common_row(self, stored: &[u8], bodies: usize, row: usize, points: &mut [f64]) {
        let (format, spec) = (self.params.format(), self.params.accumulator);
        for (body, run) in stored.chunks(stored.len() / bodies).enumerate().rev() {
            format.read(run, row, points);
            let read = spec.dimension()..spec.dimension() + spec.degree;
            points.copy_within(read, spec.dimension() + body * spec.degree);
        }
    }
}

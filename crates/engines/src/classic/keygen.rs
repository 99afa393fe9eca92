//! The secrets, and the sections of the server key.

use manyboot_lattice::{GlweSecret, KeySpec, SecretRng};
use manyboot_ring::simd::Isa;

use super::rotation::Method;
use super::{Params, packing, prime_keys, switch, torus_product};
use crate::Secrets;

/// The secrets of all bodies. Sharing one across a common mask would give away differences of
/// messages.
pub struct Keyring {
    /// The first is the user's.
    pub accumulators: Vec<GlweSecret>,
    /// One polynomial of n coefficients for each body.
    pub inputs: GlweSecret,
}

impl Keyring {
    /// Draws all but the `user`'s secret.
    pub fn around(params: &Params, user: &GlweSecret, rng: &mut SecretRng) -> Self {
        let mut first = vec![0; params.accumulator.dimension()];
        for (index, &coefficient) in user.coefficients().iter().enumerate() {
            first[params.place(index)] = coefficient;
        }
        let mut accumulators =
            vec![GlweSecret::from_coefficients(params.accumulator.degree, first)];
        accumulators.resize_with(params.bodies, || GlweSecret::sample(&params.accumulator, rng));
        let inputs = KeySpec { rank: params.bodies, degree: params.input.rank, ..params.input };
        Self { accumulators, inputs: GlweSecret::sample(&inputs, rng) }
    }

    /// The input secret of one body.
    pub fn input(&self, body: usize) -> &[i8] {
        &self.inputs.coefficients()[body * self.inputs.degree()..][..self.inputs.degree()]
    }

    /// What GGSW ciphertext `index` holds for `body`: whether a coefficient is 1, or -1.
    pub fn selector(&self, params: &Params, index: usize, body: usize) -> i64 {
        (self.input(body)[index / params.signs()] == [1, -1][index % params.signs()]).into()
    }

    /// The sections of the server key, in the order of [`sections`].
    pub fn encrypt(&self, params: &Params, isa: Isa, rng: &mut SecretRng) -> Vec<Vec<u8>> {
        let rotation = match Method::of(params) {
            Method::Torus(rows) => torus_product::encrypt(params, rows, isa, self, rng),
            Method::Prime(shape) => prime_keys::encrypt(params, shape, self, rng),
        };
        let mut stored = vec![rotation, switch::encrypt(params, isa, self, rng)];
        if params.bodies > 1 {
            stored.extend(packing::encrypt(params, isa, self, rng));
        }
        stored
    }
}

/// The name and the length of each section.
pub fn sections(params: &Params) -> Vec<(&'static str, usize)> {
    let rotation = match Method::of(params) {
        Method::Torus(rows) => torus_product::stored_len(params, rows),
        Method::Prime(shape) => prime_keys::stored_len(params, shape),
    };
    let mut sections = vec![("rotation", rotation), ("switch", switch::stored_len(params))];
    if params.bodies > 1 {
        sections.extend(["pack", "unpack"].into_iter().zip(packing::stored_lens(params)));
    }
    sections
}

/// The secrets that decrypt, and the [`sections`].
pub fn generate(params: &Params, isa: Isa, rng: &mut SecretRng) -> (Secrets, Vec<Vec<u8>>) {
    let user = GlweSecret::sample(&params.user_key(), rng);
    let keyring = Keyring::around(params, &user, rng);
    let stored = keyring.encrypt(params, isa, rng);
    (Secrets { user, packed: keyring.inputs }, stored)
}

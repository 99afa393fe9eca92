//! Both sides of a lookup under throwaway keys, for measurements and tests.

use std::sync::Arc;

use manyboot_lattice::torus::to_u32;
use manyboot_lattice::{LweBatch, SecretRng};
use manyboot_ring::simd::Isa;

use super::gsw::Secret;
use super::{Bootstrapper, Params, keygen, words};
use crate::Secrets;

/// A server, with all the secrets.
pub struct Trial {
    /// The server's side.
    pub server: Bootstrapper,
    /// The secrets that a client would hold.
    pub secrets: Secrets,
    /// The accumulators' secret, which key generation otherwise forgets.
    pub accumulator: Secret,
}

impl Params {
    /// The point of the 32-bit torus for a value.
    pub fn encode(&self, value: usize) -> u32 {
        to_u32(value as f64 / self.plaintext_modulus as f64)
    }

    /// The value nearest to each phase.
    pub fn decode(&self, phases: &[u32]) -> Vec<usize> {
        phases.iter().map(|&x| words::switch_modulus(x, self.plaintext_modulus)).collect()
    }
}

impl Trial {
    /// Makes the keys.
    pub fn new(params: Params, isa: Isa, rng: &mut SecretRng) -> Self {
        let (secrets, accumulator, sections) = keygen::generate(&params, isa, rng);
        Self { server: Bootstrapper::new(&params, isa, Arc::new(sections)), secrets, accumulator }
    }

    /// Fresh ciphertexts of some values.
    pub fn encrypt(&self, values: &[usize], rng: &mut SecretRng) -> LweBatch {
        let params = &self.server.params;
        let messages: Vec<_> = values.iter().map(|&value| params.encode(value)).collect();
        words::encrypt((&params.user_key(), &self.secrets.user), &messages, (&rng.seed(), 0), rng)
    }

    /// The values of some ciphertexts.
    pub fn decrypt(&self, ciphertexts: &LweBatch) -> Vec<usize> {
        self.server.params.decode(&ciphertexts.phases(&self.secrets.user))
    }
}

//! Both sides of a lookup under throwaway keys, for measurements and tests.

use std::sync::Arc;

use manyboot_lattice::torus::{from_u32, to_u32};
use manyboot_lattice::{LweBatch, SecretRng};
use manyboot_ring::simd::Isa;

use super::gsw::Secret;
use super::{Params, Server, noise, words};
use crate::{Amortized, Error, Progress, Secrets, Stage};

/// A server, with all the secrets.
pub struct Trial {
    /// The server's side.
    pub server: Server,
    /// The secrets that a client would hold.
    pub secrets: Secrets,
    /// The accumulators' secret, which key generation otherwise forgets.
    pub accumulator: Secret,
}

impl Params {
    /// The point of the 32-bit torus for a value.
    pub fn encode(&self, value: usize) -> u32 {
        to_u32(value as f64 / self.literal().plaintext_modulus as f64)
    }

    /// The value nearest to each phase.
    pub fn decode(&self, phases: &[u32]) -> Vec<usize> {
        phases.iter().map(|&x| words::switch_modulus(x, self.literal().plaintext_modulus)).collect()
    }
}

impl Trial {
    /// Makes the keys.
    pub fn new(params: Params, isa: Isa, rng: &mut SecretRng) -> Self {
        let (secrets, accumulator, sections) = params.generate_keys(isa, rng);
        Self { server: Server::new(params, isa, Arc::new(sections)), secrets, accumulator }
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

    /// Looks up a full batch of random values in a random table, and measures each stage's noise.
    pub fn measure(&self, rng: &mut SecretRng, progress: Progress) -> Result<Vec<Stage>, Error> {
        let (server, params) = (&self.server, &self.server.params);
        let t = params.literal().plaintext_modulus;
        let mut draw = |count| Vec::from_iter((0..count).map(|_| rng.below(t as u64) as usize));
        let (table, values) = (draw(t), draw(params.literal().slots));
        let table: Vec<_> = table.into_iter().map(|value| params.encode(value)).collect();
        let inputs = self.encrypt(&values, rng);
        let packed = server.pack(&inputs)?;
        let mut extracted = Vec::new();
        server.accumulate(&packed, &table, &[0], progress, |results| extracted = results)?;
        let packed = packed.phases(&self.secrets.packed);
        // Each stage is held to what it was given, so that a failure upstream does not count twice.
        let looked_up: Vec<_> = params.decode(&packed).into_iter().map(|m| table[m]).collect();
        let accumulated: Vec<_> = extracted.iter().map(|row| self.phase(row)).collect();
        let switched = server.switch_back(&extracted).phases(&self.secrets.user);
        let stage = |name, predicted, found: &[u32], expected: &[u32]| {
            let error = |(x, y): (&u32, &u32)| from_u32(x.wrapping_sub(*y));
            Stage { name, predicted, errors: found.iter().zip(expected).map(error).collect() }
        };
        let fresh = inputs.phases(&self.secrets.user);
        Ok(vec![
            stage("packing", noise::packing_variance(params), &packed, &fresh),
            stage("inverse NTT", noise::extracted_variance(params), &accumulated, &looked_up),
            stage("key switching", noise::switch_variance(params), &switched, &accumulated),
        ])
    }

    fn phase(&self, extracted: &[u32]) -> u32 {
        let terms = extracted.iter().zip(self.accumulator.coefficients());
        let body = extracted[extracted.len() - 1];
        terms.fold(body, |b, (a, &s)| b.wrapping_sub(a.wrapping_mul(s as i32 as u32)))
    }
}

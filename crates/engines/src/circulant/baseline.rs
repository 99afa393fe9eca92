//! Bootstrapping one value at a time with the same accumulator: what amortizing is measured against.

use manyboot_lattice::{Distribution, GlweSecret, KeySpec, LweBatch, SecretRng};
use manyboot_ring::simd::Isa;
use rayon::prelude::*;

use super::extract::{extract, test_polynomial};
use super::gsw::{Bank, DotKeys, Message, Scheme, Secret};
use super::switch::LweSwitch;
use super::{Literal, Params, words};

/// Throwaway keys for lookups that are each one scalar product in the exponent, over the whole
/// LWE mask, modulo two primes. It is for benchmarks: its security has not been estimated.
pub struct Baseline {
    isa: Isa,
    scheme: Scheme,
    secret: GlweSecret,
    /// X to the power of minus each coefficient of the secret.
    powers: Bank,
    keys: DotKeys,
    /// Primes in the accumulator's modulus.
    primes: usize,
    switch: LweSwitch,
    switch_key: Vec<u8>,
}

impl Baseline {
    /// Makes keys for a uniform ternary LWE secret of a `dimension` from 1 up, with the p, p* and
    /// shrinking of `params`.
    pub fn new(params: &Params, dimension: usize, isa: Isa, rng: &mut SecretRng) -> Self {
        let (p, scheme) = (params.p, Scheme::new(isa, params.field(), 2));
        let spec =
            KeySpec { degree: dimension, secret: Distribution::Ternary, ..params.user_key() };
        // Eight times the mean step, so that second key switches are rare.
        let window = 8 * p.div_ceil(dimension).min(128);
        let part = &Literal { depth: 1, primes: 2, window, ..**params }.parts()[0];
        let (secret, accumulator) =
            (GlweSecret::sample(&spec, rng), Secret::sample(&scheme, 2, rng));
        let exponent =
            |i: usize| params.field().reduce(-i64::from(secret.coefficients()[i])) as usize;
        let stored = part.stored(p, dimension);
        let bytes = stored.write(&scheme, &accumulator, |i| Message::Power(exponent(i)), rng);
        let powers = stored.load(&scheme, &bytes);
        let keys = part.load_keys(&scheme, &part.generate_keys(&scheme, &accumulator, rng));
        let switch = LweSwitch { to: spec, ..params.lwe_switch() };
        let switch_key = switch.generate(&accumulator, &secret, rng);
        Self { isa, scheme, secret, powers, keys, primes: part.gadget.covered, switch, switch_key }
    }

    /// Fresh ciphertexts of points of the 32-bit torus.
    pub fn encrypt(&self, messages: &[u32], rng: &mut SecretRng) -> LweBatch {
        words::encrypt((&self.switch.to, &self.secret), messages, (&rng.seed(), 0), rng)
    }

    /// The message plus the noise of each ciphertext.
    pub fn phases(&self, ciphertexts: &LweBatch) -> Vec<u32> {
        ciphertexts.phases(&self.secret)
    }

    /// Looks up each of its own ciphertexts in a table of points of the 32-bit torus.
    pub fn lookup(&self, inputs: &LweBatch, table: &[u32]) -> LweBatch {
        let (scheme, dimension) = (&self.scheme, self.switch.to.dimension());
        assert_eq!(inputs.dimension(), dimension);
        let terms: Vec<_> = (0..dimension).map(|index| self.powers.get(index)).collect();
        let extracted = inputs.words().par_chunks(dimension + 1).map(|input| {
            let round = |word| words::switch_modulus(word, self.switch.from);
            let mask: Vec<_> = input[..dimension].iter().map(|&word| round(word) as u64).collect();
            let start = test_polynomial(scheme, table, 0, round(input[dimension]), self.primes);
            extract(scheme, scheme.dot_constant(&start, &terms, &mask, &self.keys))
        });
        self.switch.apply(self.isa, &self.switch_key, &extracted.collect::<Vec<_>>())
    }
}

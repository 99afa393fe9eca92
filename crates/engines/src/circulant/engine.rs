//! The circulant engine behind the common interface.

use std::sync::Arc;

use manyboot_lattice::{Distribution, KeySpec, SecretRng};
use manyboot_ring::modular::PRIME_BITS;
use manyboot_ring::simd::Isa;

use super::part::Part;
use super::{Bootstrapper, Literal, Params, Trial, keygen, noise};
use crate::{Engine, Error, Evaluator, KeyUse, Layout, Progress, Secrets, Stage};

impl Engine for Params {
    fn name(&self) -> &'static str {
        "circulant"
    }

    fn layout(&self) -> Layout {
        let Literal { slots, p, plaintext_modulus, norm, .. } = **self;
        let (user_key, table_len) = (self.user_key(), plaintext_modulus);
        Layout {
            slots,
            user_key,
            table_len,
            plaintext_modulus,
            packed_modulus: Some(p as u32),
            norm,
        }
    }

    fn keys(&self) -> Vec<KeyUse> {
        let Literal { p, primes, .. } = **self;
        let log2_sigma = -f64::from(PRIME_BITS) * primes as f64;
        // Circulant LWE is as hard as ring LWE modulo the cyclotomic polynomial of degree p - 1.
        let accumulator =
            KeySpec { rank: 1, degree: p - 1, secret: Distribution::Gaussian, log2_sigma };
        let specs = [
            ("user", self.user_key()),
            ("packed", self.packed_key()),
            ("accumulator", accumulator),
        ];
        let key = |(role, spec): (_, KeySpec)| KeyUse {
            role,
            spec,
            log2_modulus: -spec.log2_sigma,
            rejection_bits: 0.0,
        };
        specs.map(key).into()
    }

    fn output_variance(&self) -> f64 {
        noise::extracted_variance(self) + noise::switch_variance(self)
    }

    fn masks_show_shared_noise(&self) -> bool {
        // The last key switch makes new masks for old noise.
        false
    }

    fn packing_variance(&self) -> f64 {
        noise::packing_variance(self)
    }

    fn sections(&self) -> Vec<(&'static str, usize)> {
        keygen::sections(self)
    }

    fn memory(&self) -> (usize, usize) {
        let (Literal { slots, p, .. }, parts) = (**self, self.parts());
        let gsw = |part: &Part| part.stored(p, 1).transformed_bytes_each();
        let keys = |part: &Part| {
            let automorphisms = part.automorphisms(p);
            automorphisms.count * automorphisms.transformed_bytes_each() + gsw(part)
        };
        // Coefficients take half the room of their transform.
        let registers: usize = parts[1..].iter().map(|part| slots * gsw(part) / 2).sum();
        let blocks = parts.iter().map(|part| part.blocks_at_once(slots) * part.terms * gsw(part));
        let ciphertexts = 4 * slots * (p + 2 * self.user_key().degree);
        let thread = 4 * gsw(&parts[0]) + self.lwe_switch().thread_bytes(slots);
        let batch = registers + blocks.max().unwrap_or(0) + ciphertexts;
        (parts.iter().map(keys).sum(), batch + rayon::current_num_threads() * thread)
    }

    fn seconds(&self, _count: usize) -> f64 {
        (self.slots * self.p) as f64 * 11e-6
    }

    fn generate(&self, isa: Isa, rng: &mut SecretRng) -> (Secrets, Vec<Vec<u8>>) {
        let (secrets, _, sections) = keygen::generate(self, isa, rng);
        (secrets, sections)
    }

    fn evaluator(&self, isa: Isa, sections: Arc<Vec<Vec<u8>>>) -> Box<dyn Evaluator> {
        Box::new(Bootstrapper::new(self, isa, sections))
    }

    fn measure(
        &self,
        isa: Isa,
        rng: &mut SecretRng,
        progress: Progress,
    ) -> Result<Vec<Stage>, Error> {
        Trial::new(*self, isa, rng).measure(rng, progress)
    }
}

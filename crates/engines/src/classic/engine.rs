//! The classic engine behind the common interface.

use std::sync::Arc;

use manyboot_lattice::{GlweSecret, SecretRng};
use manyboot_ring::simd::Isa;

use super::rotation::Method;
use super::{
    Bootstrapper, Params, keygen, measure, noise, packing, prime_keys, switch, torus_product,
};
use crate::check::require;
use crate::{Engine, Error, Evaluator, KeyUse, Layout, Progress, Secrets, Stage};

/// Values that are streamed at a time: enough for the groups of many threads.
const SLOTS: usize = 1024;

impl Params {
    /// The variance of a result of [`Bootstrapper::bootstrap`], on the torus.
    pub fn bootstrap_variance(&self) -> f64 {
        noise::rotation(self) + noise::key_switch(self) + noise::modulus_switch(self)
    }
}

impl Engine for Params {
    fn name(&self) -> &'static str {
        "classic"
    }

    fn layout(&self) -> Layout {
        Layout {
            slots: SLOTS,
            user_key: self.user_key(),
            table_len: 1 << self.bits,
            plaintext_modulus: 2 << self.bits,
            packed_modulus: None,
            norm: self.norm,
        }
    }

    fn keys(&self) -> Vec<KeyUse> {
        let key =
            |role, spec, log2_modulus| KeyUse { role, spec, log2_modulus, rejection_bits: 0.0 };
        vec![
            key("accumulator", self.accumulator, self.log2_key_modulus()),
            key("input", self.input, self.key_switch.log2_modulus as f64),
        ]
    }

    fn output_variance(&self) -> f64 {
        noise::rotation(self) + noise::unpack(self)
    }

    fn masks_show_shared_noise(&self) -> bool {
        // Leaving a common mask takes a key switch, which makes new masks for old noise.
        self.bodies == 1
    }

    fn packing_variance(&self) -> f64 {
        noise::pack(self) + noise::key_switch(self) + noise::modulus_switch(self)
    }

    fn sections(&self) -> Vec<(&'static str, usize)> {
        keygen::sections(self)
    }

    fn memory(&self) -> (usize, usize) {
        let rotation = match Method::of(self) {
            Method::Torus(rows) => torus_product::expanded_len(self, rows),
            Method::Prime(shape) => prime_keys::expanded_len(self, shape),
        };
        let packing = if self.bodies > 1 { packing::expanded_len(self) } else { 0 };
        let words = rotation + switch::expanded_lens(self).iter().sum::<usize>() + packing;
        (words * size_of::<u64>(), 2 * SLOTS * self.accumulator.dimension() * size_of::<u32>())
    }

    fn seconds(&self, count: usize) -> f64 {
        let (rows, each) = match Method::of(self) {
            Method::Torus(rows) => (rows.rows() + self.bodies - 1, 1.35e-9 * self.signs() as f64),
            Method::Prime(shape) => (shape.digits.levels() * self.polys(), 4e-9),
        };
        let words = self.input.rank * (rows + self.polys()) * self.accumulator.degree;
        (count.div_ceil(self.bodies) * words) as f64 * each
    }

    fn generate(&self, isa: Isa, rng: &mut SecretRng) -> (Secrets, Vec<Vec<u8>>) {
        keygen::generate(self, isa, rng)
    }

    fn generate_for(
        &self,
        isa: Isa,
        user: &GlweSecret,
        rng: &mut SecretRng,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let key = self.user_key();
        let fits = (user.degree(), user.coefficients().len()) == (key.degree, key.dimension());
        require(fits, "the secret has another rank or degree than these parameters")?;
        Ok(keygen::Keyring::around(self, user, rng).encrypt(self, isa, rng))
    }

    fn evaluator(&self, isa: Isa, sections: Arc<Vec<Vec<u8>>>) -> Box<dyn Evaluator> {
        Box::new(Bootstrapper::new(self, isa, &sections))
    }

    fn measure(
        &self,
        isa: Isa,
        rng: &mut SecretRng,
        progress: Progress,
    ) -> Result<Vec<Stage>, Error> {
        measure::stages(self, isa, rng, progress)
    }
}

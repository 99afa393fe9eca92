//! The sparse engine, after Guimarães and Pereira, *Fast amortized bootstrapping with small keys and
//! polynomial noise overhead*. `docs/sparse.md` has the mathematics.
//!
//! A batch is packed into one RLWE ciphertext under a secret with few nonzero coefficients. One
//! accumulator for each slot holds that slot's table. For each nonzero coefficient, all
//! accumulators move across the slots by a secret gap and are rotated by their slot's mask.

mod evaluator;
mod gaps;
mod grid;
mod keygen;
mod measure;
mod noise;
mod params;
mod presets;
mod ring_pass;
mod rotation;
mod shift;
mod steps;
mod switch;
mod tables;

pub use params::{Literal, Params};
pub use presets::presets;

use std::sync::Arc;

use manyboot_lattice::{GlweSecret, SecretRng};
use manyboot_ring::simd::Isa;

use crate::{Engine, Error, Evaluator, KeyUse, Layout, Progress, Secrets, Stage};

impl Engine for Params {
    fn name(&self) -> &'static str {
        "sparse"
    }

    fn layout(&self) -> Layout {
        Layout {
            slots: self.slots(),
            user_key: self.accumulator,
            table_len: 1 << self.bits,
            plaintext_modulus: 2 << self.bits,
            packed_modulus: Some(self.modulus() as u32),
            norm: self.norm,
        }
    }

    fn keys(&self) -> Vec<KeyUse> {
        let key =
            |role, spec, rejection_bits| KeyUse { role, spec, log2_modulus: 64.0, rejection_bits };
        vec![
            key("accumulator", self.accumulator, self.selection_rejection_bits()),
            key("packing", self.packing.key, 0.0),
            key("input", self.input, self.gap_rejection_bits()),
        ]
    }

    fn output_variance(&self) -> f64 {
        noise::rotation(self)
    }

    fn packing_variance(&self) -> f64 {
        self.packing.variance(&self.accumulator)
            + noise::key_switch(self)
            + noise::modulus_switch(self)
    }

    fn sections(&self) -> Vec<(&'static str, usize)> {
        keygen::sections(self).map(|(name, format, rows)| (name, format.len(rows))).to_vec()
    }

    fn memory(&self) -> (usize, usize) {
        let expanded = keygen::sections(self).map(|(_, format, rows)| {
            rows * (format.spec.dimension() + format.spec.degree) * size_of::<f64>()
        });
        let ciphertexts = 2 * self.slots() * self.accumulator.dimension() * size_of::<u32>();
        (expanded.iter().sum(), grid::Grid::len(self) * size_of::<f64>() + ciphertexts)
    }

    fn generate(&self, isa: Isa, rng: &mut SecretRng) -> (Secrets, Vec<Vec<u8>>) {
        let (secrets, _packing_secret, sections) =
            keygen::generate(self, isa, keygen::user_secret(self, rng), rng);
        (secrets, sections)
    }

    fn generate_for(
        &self,
        isa: Isa,
        user: &GlweSecret,
        rng: &mut SecretRng,
    ) -> Result<Vec<Vec<u8>>, Error> {
        crate::check::require(
            self.packing.selection.is_none(),
            "sparse packing draws its own secret",
        )?;
        let user = GlweSecret::from_coefficients(user.degree(), user.coefficients().to_vec());
        Ok(keygen::generate(self, isa, user, rng).2)
    }

    fn evaluator(&self, isa: Isa, sections: Arc<Vec<Vec<u8>>>) -> Box<dyn Evaluator> {
        Box::new(evaluator::Keys::expand(self, isa, sections))
    }

    fn encrypted_table_len(&self) -> Option<usize> {
        Some(self.format().len(self.parts))
    }

    fn encrypt_table(
        &self,
        isa: Isa,
        secrets: &Secrets,
        table: &[u32],
        rng: &mut SecretRng,
    ) -> Result<Vec<u8>, Error> {
        Ok(tables::encrypt(self, isa, &secrets.user, table, rng))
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

//! The sparse engine behind the common interface.

use std::sync::Arc;

use manyboot_lattice::{GlweSecret, SecretRng};
use manyboot_ring::simd::Isa;

use super::{Params, evaluator, grid, keygen, measure, noise, tables};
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

    fn masks_show_shared_noise(&self) -> bool {
        true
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

    fn seconds(&self, _count: usize) -> f64 {
        let polys = self.rows().rows() + self.accumulator.rank + 1;
        let words = (self.slots() * self.parts * polys * self.accumulator.degree) as f64;
        let pass = |&taps: &usize| words * (1.75e-9 + 0.165e-9 * (taps as f64).log2());
        (self.weight() + 1) as f64 * self.taps.iter().map(pass).sum::<f64>()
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
        Box::new(evaluator::Bootstrapper::new(self, isa, sections))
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

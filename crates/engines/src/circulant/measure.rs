//! Measuring what each stage adds to the noise.

use manyboot_lattice::SecretRng;

use super::{Trial, noise};
use crate::measure::doubles;
use crate::{Amortized, Error, Progress, Stage};

impl Trial {
    /// Looks up a full batch of random values in a random table, and measures each stage's noise.
    pub fn measure(&self, rng: &mut SecretRng, progress: Progress) -> Result<Vec<Stage>, Error> {
        let (server, params) = (&self.server, &self.server.params);
        let t = params.plaintext_modulus;
        let mut draw = |count| Vec::from_iter((0..count).map(|_| rng.below(t as u64) as usize));
        let (table, values) = (draw(t), draw(params.slots));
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
        let stage = |name, predicted, from: &[u32], to: &[u32]| {
            Stage::between(name, predicted, &doubles(from), &doubles(to))
        };
        let fresh = inputs.phases(&self.secrets.user);
        Ok(vec![
            stage("packing", noise::packing_variance(params), &fresh, &packed),
            stage("inverse NTT", noise::extracted_variance(params), &looked_up, &accumulated),
            stage("key switching", noise::switch_variance(params), &accumulated, &switched),
        ])
    }

    fn phase(&self, extracted: &[u32]) -> u32 {
        let terms = extracted.iter().zip(self.accumulator.coefficients());
        let body = extracted[extracted.len() - 1];
        terms.fold(body, |b, (a, &s)| b.wrapping_sub(a.wrapping_mul(s as i32 as u32)))
    }
}

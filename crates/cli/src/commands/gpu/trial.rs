//! Random lookups under one throwaway key.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use manyboot::unstable::check_memory;
use manyboot_cuda::Gpus;
use manyboot_engines::{Engine, Evaluator, Layout, Secrets, Tables};
use manyboot_lattice::{LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;
use rayon::prelude::*;

/// The values that the paper times together.
const PAPER_BATCH: usize = 16384;

pub struct Trial {
    layout: Layout,
    variance: f64,
    pub secrets: Secrets,
    pub sections: Arc<Vec<Vec<u8>>>,
    pub rng: SecretRng,
}

/// Ciphertexts, a table for each, and the points that they should give.
pub struct Batch {
    pub inputs: LweBatch,
    pub tables: Vec<u32>,
    expected: Vec<u32>,
}

/// What [`Trial::time`] found.
pub struct Timed {
    pub count: usize,
    pub wrong: usize,
    pub per_second: f64,
    /// The variance of the results over the model's.
    pub noise: f64,
}

impl Timed {
    /// Whether all decrypt, with no more noise than a right kernel and a small sample explain.
    pub fn is_right(&self) -> bool {
        self.wrong == 0 && self.noise < 2.0 + 40.0 / self.count as f64
    }
}

impl Trial {
    pub fn new(engine: &dyn Engine) -> Result<Self> {
        let stored: usize = engine.sections().iter().map(|&(_, len)| len).sum();
        check_memory(stored + engine.memory().0 + engine.memory().1)?;
        let mut rng = SecretRng::from_os()?;
        let (secrets, sections) = engine.generate(Isa::chosen()?, &mut rng);
        let (layout, variance) = (engine.layout(), engine.output_variance());
        Ok(Self { layout, variance, secrets, sections: Arc::new(sections), rng })
    }

    /// `count` values without noise, in as few batches as hold them.
    pub fn batches(&mut self, count: usize) -> Vec<Batch> {
        let (Layout { slots, table_len, user_key, .. }, rngs) = (self.layout, self.rng.fork());
        let batch = |index: usize| {
            let (count, mut rng) = (slots.min(count - index * slots), rngs(index));
            let mut draw =
                |len| Vec::from_iter((0..len).map(|_| rng.below(table_len as u64) as u32));
            let (values, entries) = (draw(count), draw(count * table_len));
            let tables: Vec<_> = entries.into_iter().map(|entry| entry * self.step()).collect();
            let mut inputs = LweBatch::uniform(user_key.dimension(), count, &mut rng);
            inputs.set_phases(&self.secrets.user, values.iter().map(|value| value * self.step()));
            let entries = tables.chunks(table_len).zip(values).map(|(table, v)| table[v as usize]);
            Batch { inputs, expected: entries.collect(), tables }
        };
        (0..count.div_ceil(slots)).into_par_iter().map(batch).collect()
    }

    /// The values that `results` hold.
    pub fn decrypt(&self, results: &LweBatch) -> Vec<u32> {
        let round = |phase: u32| phase.wrapping_add(self.step() / 2) / self.step();
        results.phases(&self.secrets.user).into_iter().map(round).collect()
    }

    /// Times lookups from the host's memory to the host's memory, with every lane busy. Inputs are
    /// made, and results decrypted, between rounds and off the clock.
    pub fn time(
        &mut self,
        gpus: &Gpus,
        gpu: &dyn Evaluator,
        count: Option<usize>,
    ) -> Result<Timed> {
        let round = (PAPER_BATCH * gpus.cards().len()).max(4 * gpus.lanes() * self.layout.slots);
        let count = count.unwrap_or(round);
        check_memory(2 * count.min(round) * self.layout.user_key.dimension() * size_of::<u32>())?;
        let lanes = rayon::ThreadPoolBuilder::new().num_threads(gpus.lanes()).build()?;
        let (mut seconds, mut wrong, mut squares) = (0.0, 0, 0.0);
        for done in (0..count).step_by(round) {
            let (batches, start) = (self.batches(round.min(count - done)), Instant::now());
            let results: Vec<_> = lanes.install(|| {
                let batches = batches.par_iter().with_max_len(1);
                batches.map(|batch| batch.look_up(gpu, &[0])).collect::<Result<_>>()
            })?;
            seconds += start.elapsed().as_secs_f64();
            for (batch, results) in batches.iter().zip(results) {
                for (phase, &point) in
                    results[0].phases(&self.secrets.user).iter().zip(&batch.expected)
                {
                    let error = torus::from_u32(phase.wrapping_sub(point));
                    wrong += usize::from(error.abs() >= torus::from_u32(self.step() / 2));
                    squares += error * error;
                }
            }
        }
        let noise = squares / count as f64 / self.variance;
        Ok(Timed { count, wrong, per_second: count as f64 / seconds, noise })
    }

    /// The point of the value 1.
    fn step(&self) -> u32 {
        ((1u64 << 32) / self.layout.plaintext_modulus as u64) as u32
    }
}

impl Batch {
    pub fn look_up(&self, on: &dyn Evaluator, offsets: &[usize]) -> Result<Vec<LweBatch>> {
        Ok(on.lookup(&self.inputs, Tables::Clear(&self.tables), offsets, &|_| true)?)
    }
}

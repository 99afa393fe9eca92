//! The blind rotation of a batch, and the extraction of its results.

use manyboot_lattice::{Glwe, LweBatch, Packed, extract_mask, torus};
use manyboot_ring::simd::Lanes;
use manyboot_ring::{Pool, Vector};
use rayon::prelude::*;

use super::evaluator::Bootstrapper;
use super::grid::{Block, Grid};
use super::ring_pass::Transforms;
use super::steps::{INVERSION, Steps};
use super::{Params, Start};
use crate::{Error, Progress, Tables};

/// Slots that a ring pass takes together.
const GROUP: usize = 8;

/// [`crate::Amortized::bootstrap`].
pub fn bootstrap<S: Lanes>(
    s: S,
    keys: &Bootstrapper,
    inputs: &Packed,
    tables: Tables,
    offsets: &[usize],
    progress: Progress,
) -> Result<Vec<LweBatch>, Error> {
    let (params, workers) = (&keys.params, Pool::default());
    let new_worker = || Worker::new(s, keys, inputs);
    let mut grid = Grid::new(params);
    let start = Start::new(params, inputs, tables);
    let shifts = keys.shifts();
    let passes = (params.weight() + 1) * shifts.len();
    for pass in 0..passes {
        let (gap, digit) = (pass / shifts.len(), pass % shifts.len());
        let shift = &shifts[digit];
        let step = match (gap, digit) {
            (0, 0) => Step::Start(tables, &start),
            (_, 0) => Step::Coefficient(gap - 1),
            _ => Step::Nothing,
        };
        grid.blocks().into_par_iter().for_each(|block| {
            workers.with(new_worker, |worker| worker.ring_pass(block, step, shift.history()));
        });
        // Extraction reads the first part alone.
        shift.apply(s, params, gap, if pass + 1 == passes { 1 } else { params.parts }, &mut grid);
        if !progress((pass + 1) as f64 / passes as f64) {
            return Err(Error::Cancelled);
        }
    }
    let extract = |&offset: &usize| {
        let mut results = LweBatch::zeroed(params.accumulator.dimension(), inputs.body.len());
        let blocks = grid.blocks();
        let words = blocks[0].slots.len() * (results.dimension() + 1);
        blocks.into_par_iter().zip(results.words_mut().par_chunks_mut(words)).for_each(
            |(block, out)| workers.with(new_worker, |worker| worker.extract(block, offset, out)),
        );
        results
    };
    Ok(offsets.iter().map(extract).collect())
}

/// What happens to each accumulator before a shift.
#[derive(Clone, Copy)]
enum Step<'a> {
    Start(Tables<'a>, &'a Start),
    /// Times X to the power of the slot's mask times this nonzero coefficient of the secret.
    Coefficient(usize),
    /// Between the digits of a gap.
    Nothing,
}

/// One thread's work on a few neighbouring slots at a time.
struct Worker<'a, S> {
    params: &'a Params,
    inputs: &'a Packed,
    transforms: Transforms<'a, S>,
    steps: Steps<'a>,
    accumulators: Vec<Glwe>,
}

impl<'a, S: Lanes> Worker<'a, S> {
    fn new(s: S, keys: &'a Bootstrapper, inputs: &'a Packed) -> Self {
        let params = &keys.params;
        Self {
            params,
            inputs,
            transforms: Transforms::new(s, &keys.fft, params.rows(), params.parts),
            steps: Steps::new(keys),
            accumulators: (0..GROUP)
                .map(|_| Glwe::zeroed(&params.accumulator, params.parts))
                .collect(),
        }
    }

    /// Takes `step` in each slot of `block`, and decomposes the results for a shift that can wrap
    /// the last `history` slots.
    fn ring_pass(&mut self, mut block: Block<Vector<S>>, step: Step, history: usize) {
        let Self { params, inputs, transforms, steps, accumulators } = self;
        let mut exponents = [0; GROUP];
        for (column, first) in block.slots.enumerate().step_by(GROUP) {
            if !matches!(step, Step::Start(..)) {
                transforms.read((&mut block.columns, column), params.parts, accumulators);
            }
            for ((slot, accumulator), exponent) in
                (first..).zip(&mut *accumulators).zip(&mut exponents)
            {
                *exponent = match step {
                    Step::Start(tables, start) => steps.start(accumulator, tables, start, slot),
                    Step::Coefficient(index) => {
                        steps.multiply(accumulator, index, inputs.mask[slot] as usize)
                    }
                    Step::Nothing => 0,
                };
            }
            transforms.write(accumulators, &exponents, (&mut block.columns, column));
            if let Some(wrapped) = &mut block.wrapped
                && first + GROUP + history > params.slots()
            {
                for (accumulator, exponent) in accumulators.iter_mut().zip(&mut exponents) {
                    steps.automorphism(
                        accumulator,
                        INVERSION,
                        std::mem::take(exponent).wrapping_neg(),
                    );
                }
                transforms.write(accumulators, &exponents, (wrapped, column));
            }
        }
    }

    /// Writes one LWE ciphertext for each slot that `out` has room for: the box at `offset`.
    fn extract(&mut self, mut block: Block<Vector<S>>, offset: usize, out: &mut [u32]) {
        let (key, index) = (self.params.accumulator, offset * self.params.box_in_part());
        let mut words = vec![0; key.degree];
        for (column, lwe) in out.chunks_exact_mut(key.dimension() + 1).enumerate() {
            if column % GROUP == 0 {
                self.transforms.read((&mut block.columns, column), 1, &mut self.accumulators);
            }
            let accumulator = &self.accumulators[column % GROUP];
            for (poly, mask) in lwe.chunks_exact_mut(key.degree).enumerate() {
                words
                    .iter_mut()
                    .zip(accumulator.part(poly, 0))
                    .for_each(|(word, &x)| *word = torus::to_u32(x));
                extract_mask(&words, index, mask);
            }
            lwe[key.dimension()] = torus::to_u32(accumulator.part(key.rank, 0)[index]);
        }
    }
}

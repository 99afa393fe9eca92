//! The blind rotation of a batch, and the extraction of its results.

use manyboot_lattice::{Distribution, Glwe, LweBatch, Multiplier, Packed, extract_mask, torus};
use manyboot_ring::simd::Lanes;
use manyboot_ring::{Pool, Vector};
use rayon::prelude::*;

use super::evaluator::Keys;
use super::grid::{Block, Grid};
use super::ring_pass::Transforms;
use super::tables;
use crate::{Error, Progress, Tables};

/// Slots fetched together, while as many before them are computed.
const AHEAD: usize = 8;
/// X -> 1/X.
const INVERSION: usize = 1usize.wrapping_neg();

/// [`crate::Amortized::bootstrap`].
pub fn bootstrap<S: Lanes>(
    s: S,
    keys: &Keys,
    inputs: &Packed,
    tables: Tables,
    offsets: &[usize],
    progress: Progress,
) -> Result<Vec<LweBatch>, Error> {
    let (params, workers) = (&keys.params, Pool::default());
    let new_worker = || Worker::new(s, keys, inputs);
    let mut grid = Grid::new(params);
    let passes = (params.weight() + 1) * keys.shifts.len();
    for pass in 0..passes {
        let (gap, digit) = (pass / keys.shifts.len(), pass % keys.shifts.len());
        let shift = &keys.shifts[digit];
        let step = match (gap, digit) {
            (0, 0) => Step::Start(tables),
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
    Start(Tables<'a>),
    /// Times X to the power of the slot's mask times this nonzero coefficient of the secret.
    Coefficient(usize),
    /// Between the digits of a gap.
    Nothing,
}

/// One thread's work on single accumulators.
struct Worker<'a, S> {
    keys: &'a Keys,
    inputs: &'a Packed,
    transforms: Transforms<'a, S>,
    multiplier: Multiplier<'a>,
    accumulator: Glwe,
    spare: Glwe,
    other: Glwe,
}

impl<'a, S: Lanes> Worker<'a, S> {
    fn new(s: S, keys: &'a Keys, inputs: &'a Packed) -> Self {
        let params = &keys.params;
        let glwe = || Glwe::zeroed(&params.accumulator, params.parts);
        Self {
            keys,
            inputs,
            transforms: Transforms::new(s, &keys.fft, params.rows(), params.parts),
            multiplier: Multiplier::new(&keys.fft, params.accumulator.rank),
            accumulator: glwe(),
            spare: glwe(),
            other: glwe(),
        }
    }

    /// Takes `step` in each slot of `block`, and decomposes the results for a shift that can wrap
    /// the last `history` slots.
    fn ring_pass(&mut self, mut block: Block<Vector<S>>, step: Step, history: usize) {
        let params = &self.keys.params;
        for (column, slot) in block.slots.enumerate() {
            if column % AHEAD == 0 {
                self.transforms.ahead = block.columns.prefetch(column + AHEAD, AHEAD);
            }
            if !matches!(step, Step::Start(_)) {
                self.transforms.read(
                    (&mut block.columns, column),
                    params.parts,
                    &mut self.accumulator,
                );
            }
            // A rotation that is still to be done: `write` does it for free.
            let exponent = match step {
                Step::Start(tables) => self.start(tables, slot),
                Step::Coefficient(index) => self.multiply(index, self.inputs.mask[slot] as usize),
                Step::Nothing => 0,
            };
            self.transforms.write(&mut self.accumulator, exponent, (&mut block.columns, column));
            if let Some(wrapped) = &mut block.wrapped
                && slot + history >= params.slots()
            {
                self.automorphism(INVERSION, exponent.wrapping_neg());
                self.transforms.write(&mut self.accumulator, 0, (wrapped, column));
            }
        }
    }

    /// Every accumulator wraps once, so it starts inverted: table(1/X) X^(body + half a box).
    ///
    /// An encryption of zero makes the first digits uniform; without it, the noise would depend on
    /// the table. Each slot rotates it differently, so that equal inputs get unrelated noise.
    fn start(&mut self, tables: Tables, slot: usize) -> usize {
        const SCRAMBLER: usize = 40503;
        let params = &self.keys.params;
        tables::load(params, tables, slot, &mut self.accumulator);
        if let Tables::Encrypted(_) = tables {
            self.automorphism(INVERSION, 0);
        } else {
            self.spare.substitute(&self.accumulator, INVERSION, 0);
            std::mem::swap(&mut self.accumulator, &mut self.spare);
        }
        self.spare.substitute(&self.keys.zero, 1, slot * SCRAMBLER);
        self.accumulator.add(&self.spare, 1.0);
        let body = self.inputs.body.get(slot).map_or(0, |&body| body as usize);
        body + params.parts * params.box_in_part() / 2
    }

    /// Multiplies by X^(`mask` * s), where s is nonzero coefficient `index`: Algorithms 2 to 4.
    fn multiply(&mut self, index: usize, mask: usize) -> usize {
        let (params, rows) = (&self.keys.params, self.keys.params.rows());
        let key = || self.keys.coefficients.key(index, rows.rows());
        match params.input.secret {
            Distribution::SparseTernary { .. } => {
                // X^-mask (c + [s = 1] (X^(2 mask) c - c))
                self.spare.substitute(&self.accumulator, 1, 2 * mask);
                self.spare.add(&self.accumulator, -1.0);
                self.multiplier.add_product(&rows, key(), &self.spare, &mut self.accumulator);
                params.modulus() - mask
            }
            Distribution::SparseGeneral { .. } => {
                // Newton's iteration for 1/mask modulo a power of two doubles the right bits.
                let newton =
                    |x: usize, _| x.wrapping_mul(2usize.wrapping_sub(mask.wrapping_mul(x)));
                let key = key();
                self.automorphism((0..3).fold(mask, newton), 0);
                self.other.clear();
                self.multiplier.add_product(&rows, key, &self.accumulator, &mut self.other);
                std::mem::swap(&mut self.accumulator, &mut self.other);
                self.automorphism(mask, 0);
                0
            }
            _ => mask,
        }
    }

    /// Turns the message m(X) into X^`exponent` m(X^`power`), under the same secret.
    fn automorphism(&mut self, power: usize, exponent: usize) {
        let (degree, rows) = (self.keys.fft.degree(), self.keys.params.rows());
        let key = self.keys.automorphisms.key(power.wrapping_neg() / 2 % degree, rows.mask_rows());
        self.spare.substitute(&self.accumulator, power, exponent);
        self.multiplier.switch_key(&rows, key, &self.spare, &mut self.accumulator);
    }

    /// Writes one LWE ciphertext for each slot that `out` has room for: the box at `offset`.
    fn extract(&mut self, mut block: Block<Vector<S>>, offset: usize, out: &mut [u32]) {
        let key = self.keys.params.accumulator;
        let index = offset * self.keys.params.box_in_part();
        let mut words = vec![0; key.degree];
        for (column, lwe) in out.chunks_exact_mut(key.dimension() + 1).enumerate() {
            self.transforms.read((&mut block.columns, column), 1, &mut self.accumulator);
            for (poly, mask) in lwe.chunks_exact_mut(key.degree).enumerate() {
                let coefficients = self.accumulator.part(poly, 0);
                words.iter_mut().zip(coefficients).for_each(|(word, &x)| *word = torus::to_u32(x));
                extract_mask(&words, index, mask);
            }
            lwe[key.dimension()] = torus::to_u32(self.accumulator.part(key.rank, 0)[index]);
        }
    }
}

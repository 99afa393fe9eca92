//! Packing key switches: many LWE ciphertexts into one RLWE ciphertext.
//!
//! Column i of the LWE masks is a polynomial a_i, and the bodies are a polynomial b. Packing
//! subtracts from (0, b) an encryption of each a_i times coefficient i of the LWE secret.

use manyboot_ring::Pool;
use manyboot_ring::fft::Fft;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{
    Decomposition, Gadget, Glwe, GlweSecret, KeyRows, KeySpec, LweBatch, Multiplier, Seeded,
    float_variance, torus,
};

/// Columns transposed at once: one cache line of each ciphertext.
const COLUMNS: usize = 16;

/// A packing key switch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Packing {
    /// The key of the result: rank 1, and a coefficient for each value.
    pub key: KeySpec,
    /// The gadget of its products.
    pub gadget: Gadget,
    /// For a sparse LWE secret: select its columns in place of multiplying them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
}

/// Sparse packing, Algorithms 5 and 7 of Guimarães and Pereira, *Fast amortized bootstrapping with
/// small keys and polynomial noise overhead*: trees of encrypted choices pick the few columns of
/// each block that meet a nonzero coefficient of the secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// Columns in a block: a power of two, at least 2.
    pub block: usize,
    /// The most nonzero coefficients that a block may have.
    pub picks: usize,
}

impl Selection {
    /// Whether no block of `secret` has too many nonzero coefficients.
    pub fn admits(&self, secret: &GlweSecret) -> bool {
        let weight = |block: &[i8]| block.iter().filter(|&&s| s != 0).count();
        secret.coefficients().chunks(self.block).all(|block| weight(block) <= self.picks)
    }

    /// GGSW ciphertexts a pick: the bits of its column, lowest first, and minus the coefficient.
    fn keys_per_pick(&self) -> usize {
        self.block.ilog2() as usize + 1
    }

    fn factors(&self, secret: &GlweSecret) -> Zeroizing<Vec<i8>> {
        let (per_pick, blocks) = (self.keys_per_pick(), secret.coefficients().chunks(self.block));
        let mut factors = Zeroizing::new(vec![0; blocks.len() * self.picks * per_pick]);
        for (block, picks) in blocks.zip(factors.chunks_mut(self.picks * per_pick)) {
            let nonzero = block.iter().enumerate().filter(|&(_, &s)| s != 0);
            for ((column, &s), pick) in nonzero.zip(picks.chunks_mut(per_pick)) {
                pick.iter_mut().enumerate().for_each(|(bit, x)| *x = (column >> bit & 1) as i8);
                pick[per_pick - 1] = -s;
            }
        }
        factors
    }
}

impl Packing {
    /// Rows in the key, for ciphertexts of `dimension`.
    pub fn rows(&self, dimension: usize) -> usize {
        let picked = |s: Selection| dimension / s.block * s.picks * s.keys_per_pick();
        self.selection.map_or(dimension, |selection| 2 * picked(selection)) * self.gadget.levels
    }

    /// What each row encrypts under `to`, for ciphertexts under `from`.
    pub fn messages<'a>(
        &self,
        from: &'a GlweSecret,
        to: &'a GlweSecret,
    ) -> impl Fn(usize, &mut [u64]) + Sync + use<'a> {
        let (rows, factors) = (self.decomposition(), self.selection.map(|s| s.factors(from)));
        move |row, out| match &factors {
            Some(factors) => {
                rows.message(row % rows.rows(), factors[row / rows.rows()].into(), to, out);
            }
            None => {
                let factor = -i64::from(from.coefficients()[row / rows.mask.levels]);
                out[0] = rows.mask.weight(row % rows.mask.levels).wrapping_mul(factor as u64);
            }
        }
    }

    /// The variance added to a full batch of ciphertexts under `from`.
    pub fn variance(&self, from: &KeySpec) -> f64 {
        let degree = self.key.degree;
        let noise = Seeded::for_keys(self.key).variance() + float_variance(&self.key, degree / 2);
        let per_poly = degree as f64 * self.gadget.digit_energy() * noise;
        let Some(Selection { block, picks }) = self.selection else {
            let rounding = from.square_norm() * self.gadget.rounding_variance();
            return from.dimension() as f64 * per_poly + rounding;
        };
        // A tree's first level has no masks, and a choice rounds only where its bit is 1.
        let depth = f64::from(block.ilog2());
        let rounding = self.decomposition().rounding_variance(&self.key);
        let pick = (2.0 * depth - 1.0) * per_poly + (depth + 1.0) / 2.0 * rounding;
        from.square_norm() * pick + (from.dimension() / block * picks) as f64 * 2.0 * per_poly
    }

    /// Packs at most one input for each coefficient.
    pub fn pack(&self, fft: &Fft, key: &KeyRows, inputs: &LweBatch) -> Glwe {
        let (degree, dimension) = (self.key.degree, inputs.dimension());
        let width = self.selection.map_or(COLUMNS, |selection| selection.block);
        let pool = Pool::default();
        let new = || (Multiplier::new(fft, 1), vec![0.0; width * (degree + Glwe::MARGIN)]);
        let block_sum = |block: usize| {
            pool.with(new, |(multiplier, columns)| {
                for (j, row) in inputs.rows().enumerate() {
                    for (i, &word) in row[block * width..][..width].iter().enumerate() {
                        columns[i * (degree + Glwe::MARGIN) + j] = torus::from_u32(word);
                    }
                }
                let columns = columns.chunks(degree + Glwe::MARGIN).map(|column| &column[..degree]);
                let mut sum = Glwe::zeroed(&self.key, 1);
                if let Some(selection) = self.selection {
                    for pick in block * selection.picks..(block + 1) * selection.picks {
                        let first_key = pick * selection.keys_per_pick();
                        self.add_pick(multiplier, key, first_key, columns.clone(), &mut sum);
                    }
                } else {
                    for (i, column) in columns.enumerate() {
                        let rows = key.key(block * width + i, self.gadget.levels);
                        multiplier.add_decomposed(column, self.gadget, rows);
                    }
                    multiplier.drain_into(&mut sum, 0);
                }
                sum
            })
        };
        // Summed in order, so that the result does not depend on the number of threads.
        let sums: Vec<Glwe> = (0..dimension / width).into_par_iter().map(block_sum).collect();
        let mut packed = Glwe::zeroed(&self.key, 1);
        for (body, row) in packed.part_mut(1, 0).iter_mut().zip(inputs.rows()) {
            *body = torus::from_u32(row[dimension]);
        }
        sums.iter().for_each(|sum| packed.add(sum, 1.0));
        packed
    }

    /// Chooses one of the `columns` by encrypted bits, and adds it times an encrypted factor.
    fn add_pick<'a>(
        &self,
        multiplier: &mut Multiplier,
        key: &KeyRows,
        first_key: usize,
        columns: impl ExactSizeIterator<Item = &'a [f64]>,
        sum: &mut Glwe,
    ) {
        let (rows, depth) = (self.decomposition(), columns.len().ilog2() as usize);
        let ggsw = |index| key.key(first_key + index, rows.rows());
        let mut winners: Vec<Glwe> = Vec::new();
        for (index, column) in columns.enumerate() {
            let mut right = Glwe::zeroed(&self.key, 1);
            right.part_mut(1, 0).copy_from_slice(column);
            let finished = winners.split_off(winners.len() - index.trailing_ones() as usize);
            for (bit, mut left) in finished.into_iter().rev().enumerate() {
                right.add(&left, -1.0);
                multiplier.add_product(&rows, ggsw(bit), &right, &mut left);
                right = left;
            }
            winners.push(right);
        }
        multiplier.add_product(&rows, ggsw(depth), &winners[0], sum);
    }

    fn decomposition(&self) -> Decomposition {
        Decomposition { rank: 1, mask: self.gadget, body: self.gadget }
    }
}

//! The LWE key switch from the accumulators' secret back to the users'.
//!
//! Only the bodies of the key are stored. A few rows are expanded at a time, and applied to the
//! whole batch while they are in the cache.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use manyboot_lattice::{GlweSecret, KeySpec, LweBatch, SecretRng};
use manyboot_ring::simd::Isa;
use manyboot_ring::{Buffer, dispatch};
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::gsw::Secret;
use super::words;

/// As many words as stay in registers. Rows are padded to a multiple.
type Tile = [u32; 64];

/// The words of an input mask whose rows are expanded together.
const GROUP: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct LweSwitch {
    /// The dimension of its inputs.
    pub from: usize,
    pub to: KeySpec,
    pub bits: u32,
}

impl LweSwitch {
    pub fn key_len(&self) -> usize {
        words::section_len(self.from * self.bits as usize)
    }

    fn tiles(&self) -> usize {
        (self.to.dimension() + 1).div_ceil(size_of::<Tile>() / 4)
    }

    /// The bytes that each thread takes for `count` ciphertexts.
    pub fn thread_bytes(&self, count: usize) -> usize {
        (count + GROUP * self.bits as usize) * self.tiles() * size_of::<Tile>()
    }

    pub fn generate(&self, from: &Secret, to: &GlweSecret, rng: &mut SecretRng) -> Vec<u8> {
        let levels = self.bits as usize;
        words::section(self.from, levels, rng, |seed, input, rng| {
            let message =
                |level| words::scaled(from.coefficients()[input] as i32, self.bits, level);
            let messages = Zeroizing::new(Vec::from_iter((0..levels).map(message)));
            let rows = words::encrypt((&self.to, to), &messages, (seed, input * levels), rng);
            rows.rows().map(|row| row[rows.dimension()]).collect()
        })
    }

    /// Switches ciphertexts, each its mask and then its body.
    pub fn apply(&self, isa: Isa, key: &[u8], inputs: &[Vec<u32>]) -> LweBatch {
        let dimension = self.to.dimension();
        let mut outputs = LweBatch::zeroed(dimension, inputs.len());
        outputs.rows_mut().zip(inputs).for_each(|(out, input)| out[dimension] = input[self.from]);
        let share = self.from.div_ceil(rayon::current_num_threads());
        let starts = (0..self.from).into_par_iter().step_by(share);
        let sum = |start| self.sum(isa, key, inputs, start..self.from.min(start + share));
        for sums in starts.map(sum).collect::<Vec<_>>() {
            for (out, sum) in outputs.rows_mut().zip(sums.vectors::<Tile>().chunks(self.tiles())) {
                let words = out.iter_mut().zip(cast_slice::<_, u32>(sum));
                words.for_each(|(out, &word)| *out = out.wrapping_sub(word));
            }
        }
        outputs
    }

    /// For each input, the digits of some words of its mask times their rows.
    fn sum(&self, isa: Isa, key: &[u8], inputs: &[Vec<u32>], words: Range<usize>) -> Buffer {
        let ((seed, bodies), levels) = (words::parse(key), self.bits as usize);
        let (dimension, tiles) = (self.to.dimension(), self.tiles());
        let buffer = |rows: usize| Buffer::zeroed(rows.max(1) * tiles * size_of::<Tile>() / 8);
        let (mut sums, mut rows) = (buffer(inputs.len()), buffer(GROUP * levels));
        let mut chosen = [Vec::new(), Vec::new()];
        for start in words.clone().step_by(GROUP) {
            let group = start..words.end.min(start + GROUP);
            let expanded = rows.vectors_mut::<Tile>().chunks_exact_mut(tiles);
            for (row, index) in expanded.zip(group.start * levels..group.end * levels) {
                let row: &mut [u32] = cast_slice_mut(row);
                words::mask(seed, index, &mut row[..dimension]);
                row[dimension] = u32::from_le_bytes(bodies[index]);
            }
            for (input, sum) in inputs.iter().zip(sums.vectors_mut().chunks_exact_mut(tiles)) {
                chosen.iter_mut().for_each(Vec::clear);
                for (k, &word) in input[group.clone()].iter().enumerate() {
                    let (plus, minus) = words::digits(word, self.bits);
                    for (list, mut places) in chosen.iter_mut().zip([plus, minus]) {
                        while places != 0 {
                            list.push((k * levels + places.trailing_zeros() as usize) * tiles);
                            places &= places - 1;
                        }
                    }
                }
                dispatch!(isa, |_simd| add_rows(sum, rows.vectors(), &chosen));
            }
        }
        sums
    }
}

/// Adds to `sum` the rows that start at `plus`, and takes away those at `minus`.
#[inline(always)]
fn add_rows(sum: &mut [Tile], rows: &[Tile], [plus, minus]: &[Vec<usize>; 2]) {
    for (tile, sum) in sum.iter_mut().enumerate() {
        let mut total = *sum;
        for start in plus {
            for (total, word) in total.iter_mut().zip(&rows[start + tile]) {
                *total = total.wrapping_add(*word);
            }
        }
        for start in minus {
            for (total, word) in total.iter_mut().zip(&rows[start + tile]) {
                *total = total.wrapping_sub(*word);
            }
        }
        *sum = total;
    }
}

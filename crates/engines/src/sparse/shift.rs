//! Moving the accumulators across the slots by one secret digit of a gap.
//!
//! The digit is encrypted one-hot, key\[d] = GGSW(digit = d), so that out\[j] is the sum over d of
//! the external products of in\[j - d * step] by key\[d]. At each frequency of X that is a matrix
//! filter along the slots.

use manyboot_ring::fft::{Fft, Filter, FilterScratch};
use manyboot_ring::simd::Lanes;
use manyboot_ring::{Buffer, Pool, Vector};
use rayon::prelude::*;

use super::Params;
use super::grid::Grid;

/// One digit of every gap.
pub struct Shift {
    filter: Filter,
    /// For each gap, its key as `[tile][column][row][tap]`.
    keys: Vec<Buffer>,
    scratch: Pool<FilterScratch>,
}

impl Shift {
    /// Expands the section `stored`, which runs `[gap][digit][tap][row]`, into one shift a digit.
    pub fn expand(params: &Params, fft: &Fft, stored: &[u8]) -> Vec<Self> {
        let (rows, columns) = (params.rows().rows(), params.accumulator.rank + 1);
        let taps_per_gap: usize = params.taps.iter().sum();
        let shift = |(digit, (taps, step)): (usize, (usize, usize))| {
            let taps_below: usize = params.taps[..digit].iter().sum();
            let key = |gap| expand_key(params, fft, stored, gap * taps_per_gap + taps_below, taps);
            let keys = (0..params.weight() + 1).into_par_iter().map(key).collect();
            Self { filter: Filter::new(taps, step, rows, columns), keys, scratch: Pool::default() }
        };
        params.digits().enumerate().map(shift).collect()
    }

    /// The last slots, which this shift can wrap.
    pub fn history(&self) -> usize {
        self.filter.history()
    }

    /// Shifts the first `parts` parts by this digit of `gap`.
    pub fn apply<S: Lanes>(
        &self,
        s: S,
        params: &Params,
        gap: usize,
        parts: usize,
        grid: &mut Grid,
    ) {
        let (stride, slots, rows) = (grid.stride, grid.slots.clone(), params.rows().rows());
        let key_len = (params.accumulator.rank + 1) * rows * self.filter.taps();
        let keys = self.keys[gap].vectors::<Vector<S>>().par_chunks_exact(key_len);
        let tiles = grid.lines().par_chunks_exact_mut(params.parts * rows * stride);
        tiles.zip(keys).for_each(|(tile, key)| {
            let lines = &mut tile[..parts * rows * stride];
            self.scratch.with(
                || self.filter.scratch(S::LANES),
                |scratch| self.filter.apply(s, key, lines, stride, slots.clone(), scratch),
            );
        });
    }
}

fn expand_key(params: &Params, fft: &Fft, stored: &[u8], first_tap: usize, taps: usize) -> Buffer {
    let (degree, width) = (fft.degree(), 2 * fft.isa().lanes());
    let (rows, columns) = (params.rows().rows(), params.accumulator.rank + 1);
    let scale = fft.normaliser() / Filter::window_for(taps) as f64;
    let mut key = Buffer::zeroed(taps * rows * columns * degree);
    let (mut spectrum, mut work) = (Buffer::zeroed(degree), Buffer::zeroed(degree));
    let mut polys = vec![0.0; columns * degree];
    for (row, tap) in (0..rows).flat_map(|row| (0..taps).map(move |tap| (row, tap))) {
        params.format().read(stored, (first_tap + tap) * rows + row, &mut polys);
        for (column, poly) in polys.chunks(degree).enumerate() {
            fft.forward(poly, &mut spectrum, &mut work);
            let tiles = key.chunks_exact_mut(columns * rows * taps * width);
            for (tile, vector) in tiles.zip(spectrum.chunks_exact(width)) {
                let entry = &mut tile[((column * rows + row) * taps + tap) * width..];
                entry.iter_mut().zip(vector).for_each(|(to, x)| *to = x * scale);
            }
        }
    }
    key
}

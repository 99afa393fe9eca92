//! A matrix filter along lines of complex vectors, each lane on its own.

#![allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]

use std::ops::Range;

use bytemuck::Zeroable;

use super::tree::Tree;
use super::windows::{Windows, padded};
use crate::simd::Lanes;
use crate::{Buffer, Prefetch, Vector, enter};

/// Up to this many taps, the plain sum takes fewer operations than transforms.
const MAX_DIRECT_TAPS: usize = 2;
const MIN_WINDOW: usize = 16;

/// out\[c]\[j] = gain * the sum over r and d of in\[r]\[j - d * step] * key\[c]\[r]\[d], in place.
///
/// Long filters run by overlap-save: each window of the line is transformed, multiplied by the
/// transformed key and transformed back, and the outputs that wrapped around are dropped.
pub struct Filter {
    pub(super) taps: usize,
    pub(super) step: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) tree: Tree,
}

/// One thread's memory for a [`Filter`].
pub struct FilterScratch {
    pub(super) kernel: Buffer,
    pub(super) work: Buffer,
}

impl Filter {
    /// A filter from `rows` lines to the first `columns` of them.
    pub fn new(taps: usize, step: usize, rows: usize, columns: usize) -> Self {
        assert!(taps >= 1 && step >= 1 && columns <= rows);
        Self { taps, step, rows, columns, tree: Tree::new(0.0, Self::window_for(taps) / 4 + 2) }
    }

    /// The length of the transforms for so many taps; 1 for a plain sum. It is also the gain.
    pub fn window_for(taps: usize) -> usize {
        if taps <= MAX_DIRECT_TAPS { 1 } else { (3 * taps).next_power_of_two() }
    }

    /// The number of taps.
    pub fn taps(&self) -> usize {
        self.taps
    }

    /// The entries read before the first output.
    pub fn history(&self) -> usize {
        (self.taps - 1) * self.step
    }

    /// Memory for vectors of `lanes` lanes.
    pub fn scratch(&self, lanes: usize) -> FilterScratch {
        let window = Self::window_for(self.taps);
        FilterScratch {
            kernel: Buffer::zeroed(window * self.columns * self.rows * 2 * lanes),
            work: Buffer::zeroed((padded(window) + 8) * self.rows * 2 * lanes),
        }
    }

    /// Filters the `outputs`, a multiple of 8 entries, of each group of `rows` lines of `stride`.
    /// It runs fastest when the next call's `key` and `lines` follow these in memory.
    pub fn apply<S: Lanes>(
        &self,
        s: S,
        key: &[Vector<S>],
        lines: &mut [Vector<S>],
        stride: usize,
        outputs: Range<usize>,
        scratch: &mut FilterScratch,
    ) {
        let groups = lines.chunks_exact_mut(self.rows * stride);
        let window = Self::window_for(self.taps);
        if window == 1 {
            for group in groups {
                enter!(s, self.sum_directly(s, key, group, &outputs, scratch.work.vectors_mut()));
            }
            return;
        }
        let mut windows = Windows::new(s, self, key, scratch);
        let hop = (window - self.taps + 1) * self.step;
        for group in groups {
            // From the top down, so that no window reads an output.
            let mut end = outputs.end;
            while end > outputs.start {
                let start = end.saturating_sub(hop).max(outputs.start);
                let next_end =
                    if start > outputs.start { start } else { group.len() + outputs.end };
                let next = group.as_ptr().wrapping_add(next_end).wrapping_sub(hop);
                let needed = (end - start).div_ceil(self.step) + self.taps - 1;
                windows.len = needed.next_power_of_two().max(MIN_WINDOW);
                windows.ahead = Prefetch::new(next, hop, stride, self.rows);
                for first in start..end.min(start + self.step) {
                    windows.filter(group, stride, first..end);
                }
                end = start;
            }
        }
    }

    #[inline(always)]
    fn sum_directly<S: Lanes>(
        &self,
        s: S,
        key: &[Vector<S>],
        group: &mut [Vector<S>],
        outputs: &Range<usize>,
        sums: &mut [Vector<S>],
    ) {
        let (stride, sums) = (group.len() / self.rows, sums.as_chunks_mut::<8>().0);
        for at in outputs.clone().step_by(8).rev() {
            for (sum, key) in sums.iter_mut().zip(key.chunks_exact(self.rows * self.taps)) {
                let mut x = [Vector::<S>::zeroed(); 8];
                for row in 0..self.rows {
                    for tap in 0..self.taps {
                        let inputs = &group[row * stride + at - tap * self.step..][..8];
                        for k in 0..8 {
                            x[k] = x[k].plus_product(s, inputs[k], key[row * self.taps + tap]);
                        }
                    }
                }
                *sum = x;
            }
            for column in 0..self.columns {
                group[column * stride + at..][..8].copy_from_slice(&sums[column]);
            }
        }
    }
}

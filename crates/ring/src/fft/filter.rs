//! A matrix filter along lines of complex vectors, each lane on its own.

#![allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]

use std::ops::Range;

use bytemuck::Zeroable;

use super::butterfly::{merge_plain, split_plain};
use super::tree::{Tree, top_radix, with_radix};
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
    taps: usize,
    step: usize,
    rows: usize,
    columns: usize,
    tree: Tree,
}

/// One thread's memory for a [`Filter`].
pub struct FilterScratch {
    kernel: Buffer,
    work: Buffer,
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
        let (leaf, work) = scratch.work.vectors_mut::<Vector<S>>().split_at_mut(8 * self.rows);
        let mut windows = Windows {
            filter: self,
            s,
            len: window,
            pitch: padded(window),
            kernel: scratch.kernel.vectors_mut(),
            work,
            leaf: leaf.as_chunks_mut().0,
            column: 0,
            ahead: Prefetch::default(),
            next_key: Prefetch::new(key.as_ptr_range().end, key.len(), 0, 1),
        };
        windows.transform_key(key);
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

/// Where entry `index` of a window is kept. A gap after every 64 keeps strides off one cache set.
#[inline(always)]
fn padded(index: usize) -> usize {
    index + index / 64
}

/// Overlap-save on one window after another.
struct Windows<'a, S: Lanes> {
    filter: &'a Filter,
    s: S,
    /// This window's length. The spectrum for a short window is the start of that for a full one.
    len: usize,
    /// From one row of `work` to the next.
    pitch: usize,
    /// The transformed key, as [leaf][column][row][8].
    kernel: &'a mut [Vector<S>],
    work: &'a mut [Vector<S>],
    leaf: &'a mut [[Vector<S>; 8]],
    /// The column of the key that is being transformed.
    column: usize,
    ahead: Prefetch,
    next_key: Prefetch,
}

impl<S: Lanes> Windows<'_, S> {
    fn transform_key(&mut self, key: &[Vector<S>]) {
        let (&Filter { taps, rows, .. }, radix) = (self.filter, top_radix(self.len));
        for (column, key) in key.chunks_exact(rows * taps).enumerate() {
            for (row, taps) in key.chunks_exact(taps).enumerate() {
                with_radix!(radix, self.split_top(row, taps, 1));
            }
            self.column = column;
            self.descend::<true>(radix..2 * radix, self.len / radix, 0);
        }
    }

    /// Computes every `step`-th of the `outputs`.
    fn filter(&mut self, group: &mut [Vector<S>], stride: usize, outputs: Range<usize>) {
        let (filter, radix) = (self.filter, top_radix(self.len));
        for (row, line) in group.chunks_exact(stride).enumerate() {
            let inputs = &line[outputs.start - filter.history()..outputs.end];
            with_radix!(radix, self.split_top(row, inputs, filter.step));
        }
        self.descend::<false>(radix..2 * radix, self.len / radix, 0);
        for (column, line) in group.chunks_exact_mut(stride).take(filter.columns).enumerate() {
            with_radix!(radix, self.merge_top(column, &mut line[outputs.clone()]));
        }
    }

    /// The first step, from every `step`-th of the `inputs` and then zeros.
    fn split_top<const R: usize>(&mut self, row: usize, inputs: &[Vector<S>], step: usize) {
        let (s, run, work) = (self.s, self.len / R, &mut self.work[row * self.pitch..]);
        enter!(s, {
            for i in 0..run {
                let mut x = [Vector::<S>::zeroed(); R];
                for k in 0..R {
                    if let Some(&input) = inputs.get((i + k * run) * step) {
                        x[k] = input;
                    }
                }
                split_plain::<S, R>(s, &mut x);
                for k in 0..R {
                    work[padded(i) + k * padded(run)] = x[k];
                }
            }
        });
    }

    /// The last step, into every `step`-th of the `outputs`.
    fn merge_top<const R: usize>(&mut self, column: usize, outputs: &mut [Vector<S>]) {
        let (s, run, &Filter { taps, step, .. }) = (self.s, self.len / R, self.filter);
        let work = &mut self.work[column * self.pitch..][..padded(self.len)];
        let shortfall = Filter::window_for(taps) / self.len;
        enter!(s, {
            if shortfall > 1 {
                for x in work.iter_mut() {
                    *x = x.scaled(s, s.splat_f64s(shortfall as f64));
                }
            }
            for i in 0..run {
                let mut x = [Vector::<S>::zeroed(); R];
                for k in 0..R {
                    x[k] = work[padded(i) + k * padded(run)];
                }
                merge_plain::<S, R>(s, &mut x);
                for k in 0..R {
                    // The first taps - 1 results wrapped around; their index falls out of range.
                    let at = ((i + k * run) * step).wrapping_sub((taps - 1) * step);
                    if let Some(output) = outputs.get_mut(at) {
                        *output = x[k];
                    }
                }
            }
        });
    }

    /// Takes sibling `nodes` of `size` entries, from `at` on, down to the leaves and, unless they
    /// are the `KEY`, back up. Depth first, so that a node stays in cache.
    fn descend<const KEY: bool>(&mut self, nodes: Range<usize>, size: usize, mut at: usize) {
        let (s, pitch, Filter { rows, columns, tree, .. }) = (self.s, self.pitch, self.filter);
        let span = 8 * padded(size / 8);
        enter!(s, {
            for node in nodes {
                if size == 8 {
                    self.leaf::<KEY>(node, at);
                } else {
                    for row in 0..*rows {
                        tree.step::<S, false>(s, node, &mut self.work[row * pitch + at..][..span]);
                    }
                    self.descend::<KEY>(8 * node..8 * node + 8, size / 8, at);
                    for row in 0..if KEY { 0 } else { *columns } {
                        tree.step::<S, true>(s, node, &mut self.work[row * pitch + at..][..span]);
                    }
                }
                at += padded(size);
            }
        });
    }

    /// The last step down, the product by the key and the first step up.
    #[inline(always)]
    fn leaf<const KEY: bool>(&mut self, node: usize, at: usize) {
        let (s, &Filter { rows, columns, ref tree, .. }) = (self.s, self.filter);
        let kernel =
            &mut self.kernel.as_chunks_mut::<8>().0[(node - self.len / 8) * columns * rows..];
        let spectra = if KEY { &mut kernel[self.column * rows..] } else { &mut *self.leaf };
        for (row, spectrum) in spectra[..rows].iter_mut().enumerate() {
            let mut x = [Vector::<S>::zeroed(); 8];
            x.copy_from_slice(&self.work[row * self.pitch + at..][..8]);
            tree.butterfly::<S, 8, false>(s, node, &mut x);
            *spectrum = x;
            if !KEY {
                self.ahead.step(s, 3);
            }
        }
        if KEY {
            return;
        }
        for column in 0..columns {
            let mut x = [Vector::<S>::zeroed(); 8];
            for (spectrum, kernel) in self.leaf.iter().zip(&kernel[column * rows..]) {
                for k in 0..8 {
                    x[k] = x[k].plus_product(s, spectrum[k], kernel[k]);
                }
            }
            self.ahead.step(s, 4);
            self.next_key.step(s, 1);
            tree.butterfly::<S, 8, true>(s, node, &mut x);
            self.work[column * self.pitch + at..][..8].copy_from_slice(&x);
        }
    }
}

//! The transforms and products of one window of a [`Filter`].

#![allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]

use std::ops::Range;

use bytemuck::Zeroable;

use super::butterfly::{merge_plain, split_plain};
use super::tree::{top_radix, with_radix};
use super::{Filter, FilterScratch};
use crate::simd::Lanes;
use crate::{Prefetch, Vector, enter};

/// Where entry `index` of a window is kept. A gap after every 64 keeps strides off one cache set.
#[inline(always)]
pub fn padded(index: usize) -> usize {
    index + index / 64
}

/// Overlap-save on one window after another.
pub struct Windows<'a, S: Lanes> {
    filter: &'a Filter,
    s: S,
    /// This window's length. The spectrum for a short window is the start of that for a full one.
    pub len: usize,
    /// From one row of `work` to the next.
    pitch: usize,
    /// The transformed key, as `[leaf][column][row][8]`.
    kernel: &'a mut [Vector<S>],
    work: &'a mut [Vector<S>],
    leaf: &'a mut [[Vector<S>; 8]],
    /// The column of the key that is being transformed.
    column: usize,
    /// The window to come.
    pub ahead: Prefetch,
    next_key: Prefetch,
}

impl<'a, S: Lanes> Windows<'a, S> {
    /// Transforms `key`.
    pub fn new(
        s: S,
        filter: &'a Filter,
        key: &[Vector<S>],
        scratch: &'a mut FilterScratch,
    ) -> Self {
        let len = Filter::window_for(filter.taps);
        let (leaf, work) = scratch.work.vectors_mut::<Vector<S>>().split_at_mut(8 * filter.rows);
        let mut windows = Self {
            filter,
            s,
            len,
            pitch: padded(len),
            kernel: scratch.kernel.vectors_mut(),
            work,
            leaf: leaf.as_chunks_mut().0,
            column: 0,
            ahead: Prefetch::default(),
            next_key: Prefetch::new(key.as_ptr_range().end, key.len(), 0, 1),
        };
        windows.transform_key(key);
        windows
    }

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
    pub fn filter(&mut self, group: &mut [Vector<S>], stride: usize, outputs: Range<usize>) {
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

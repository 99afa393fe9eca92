//! Fetching the next piece of work while this one is computed.

use crate::simd::Lanes;

const CACHE_LINE: usize = 64;

/// Equal runs of memory at a fixed stride, fetched a little at each step. It holds no borrow, since
/// a prefetch of any address is harmless.
#[derive(Clone, Copy)]
pub struct Prefetch {
    next: *const u8,
    stride: usize,
    runs: usize,
    lines_left: usize,
    lines_per_step: usize,
}

impl Prefetch {
    /// Spreads `runs` runs of `len` items, `stride` items apart, over `steps` steps.
    pub fn new<T>(first: *const T, len: usize, stride: usize, runs: usize, steps: usize) -> Self {
        let lines_left = (len * size_of::<T>()).div_ceil(CACHE_LINE);
        let (stride, lines_per_step) = (stride * size_of::<T>(), lines_left.div_ceil(steps));
        Self { next: first.cast(), stride, runs, lines_left, lines_per_step }
    }

    /// Fetches this step's share.
    #[inline(always)]
    pub fn step<S: Lanes>(&mut self, s: S) {
        let lines = self.lines_per_step.min(self.lines_left);
        for line in 0..lines {
            for run in 0..self.runs {
                s.prefetch(self.next.wrapping_add(run * self.stride + line * CACHE_LINE));
            }
        }
        self.next = self.next.wrapping_add(lines * CACHE_LINE);
        self.lines_left -= lines;
    }
}

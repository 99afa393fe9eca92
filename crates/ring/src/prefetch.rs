//! Fetching the next piece of work while this one is computed.

use crate::simd::Lanes;

const CACHE_LINE: usize = 64;

/// Equal runs of memory at a fixed stride, fetched in order, a few cache lines at a time: a burst
/// would stall the arithmetic. It holds no borrow, since a prefetch of any address is harmless.
#[derive(Clone, Copy, Default)]
pub struct Prefetch {
    next: usize,
    end: usize,
    len: usize,
    stride: usize,
    runs_left: usize,
}

impl Prefetch {
    /// `runs` runs of `len` items, `stride` items apart.
    pub fn new<T>(first: *const T, len: usize, stride: usize, runs: usize) -> Self {
        let (next, len, stride) = (first.addr(), len * size_of::<T>(), stride * size_of::<T>());
        Self { next, end: next.wrapping_add(len), len, stride, runs_left: runs }
    }

    /// Fetches the next `vectors` complex vectors, if any are left.
    #[inline(always)]
    pub fn step<S: Lanes>(&mut self, s: S, vectors: usize) {
        if self.runs_left == 0 {
            return;
        }
        let bytes = (vectors * size_of::<crate::Vector<S>>()).next_multiple_of(CACHE_LINE);
        for line in 0..bytes / CACHE_LINE {
            s.prefetch(std::ptr::without_provenance(self.next.wrapping_add(line * CACHE_LINE)));
        }
        self.next = self.next.wrapping_add(bytes);
        if self.next >= self.end {
            self.end = self.end.wrapping_add(self.stride);
            (self.next, self.runs_left) = (self.end.wrapping_sub(self.len), self.runs_left - 1);
        }
    }
}

//! Columns of a row-major matrix, lent to different threads.

use std::marker::PhantomData;

use crate::Prefetch;

/// Sole access to neighbouring columns of a matrix.
pub struct Columns<'a, T> {
    first: *mut T,
    width: usize,
    rows: usize,
    stride: usize,
    matrix: PhantomData<&'a mut [T]>,
}

// SAFETY: like a `&mut [T]`, it is the only way to its entries: `split` borrows the matrix mutably,
// and its bands do not overlap.
unsafe impl<T: Send> Send for Columns<'_, T> {}

impl<'a, T> Columns<'a, T> {
    /// Cuts a matrix with rows of `stride` into as many bands of `width` columns as fit.
    pub fn split(matrix: &'a mut [T], stride: usize, width: usize) -> Vec<Self> {
        let (start, rows) = (matrix.as_mut_ptr(), matrix.len() / stride);
        let band = |index| Self {
            first: start.wrapping_add(index * width),
            width,
            rows,
            stride,
            matrix: PhantomData,
        };
        (0..stride / width).map(band).collect()
    }

    /// `len` entries of one `column`, in every `step`-th row from `row` on.
    #[inline(always)]
    pub fn entries(
        &mut self,
        column: usize,
        row: usize,
        step: usize,
        len: usize,
    ) -> Entries<'_, T> {
        let last = len.checked_sub(1).and_then(|steps| steps.checked_mul(step)?.checked_add(row));
        assert!(column < self.width && last.is_some_and(|last| last < self.rows));
        let first = self.first.wrapping_add(row * self.stride + column);
        Entries { first, stride: step.wrapping_mul(self.stride), len, columns: PhantomData }
    }

    /// A prefetch of `width` columns, which may lie past this band, in every `step`-th row.
    pub fn prefetch(&self, column: usize, width: usize, row: usize, step: usize) -> Prefetch {
        let first = self.first.wrapping_add(row * self.stride + column);
        Prefetch::new(first, width, step * self.stride, self.rows / step)
    }
}

/// Evenly spaced entries of one column.
pub struct Entries<'a, T> {
    first: *mut T,
    stride: usize,
    len: usize,
    columns: PhantomData<&'a mut [T]>,
}

impl<T> Entries<'_, T> {
    /// Entry number `index`.
    #[inline(always)]
    pub fn at(&mut self, index: usize) -> &mut T {
        assert!(index < self.len);
        // SAFETY: `Columns::entries` checked that all `len` entries lie in its own band of the
        // matrix, which it borrows mutably, as this borrows it.
        unsafe { &mut *self.first.add(index * self.stride) }
    }
}

//! The complete NTT modulo one 49-bit prime, fused with a product of a vector by a matrix.
//!
//! Polynomials of n coefficients are multiplied modulo X^2n - 1, so nothing wraps. The first layer
//! of that transform only copies, which leaves two *halves*, modulo X^n - 1 and X^n + 1. One pass
//! cuts a half into *blocks* that fit the first-level cache. Each block is then transformed,
//! multiplied and transformed back before the next is touched.

use bytemuck::{cast_slice, cast_slice_mut};
use zeroize::Zeroize;

use super::Modulus;
use super::butterfly::{Ahead, Direction, Pass, descendant, leaves};
use super::poly::Aligned;
use super::reducer::{MAX_FACTOR, Reducer, product_bound};
use crate::simd::Lanes;

/// The least n: a block must hold a square of the widest vectors.
pub(super) const MIN_SIZE: usize = 128;

/// Working memory for products. It grows to fit.
#[derive(Default)]
pub struct Scratch {
    inputs: Aligned,
    pub(super) outputs: Aligned,
}

impl Zeroize for Scratch {
    fn zeroize(&mut self) {
        self.inputs.zeroize();
        self.outputs.zeroize();
    }
}

/// The twiddles of one direction.
struct Twiddles {
    tree: Vec<f64>,
    /// The last layers' again, in the order of [`leaves`].
    leaves: Aligned,
}

impl Twiddles {
    fn new(modulus: Modulus, root: u64, size: usize, lanes: usize) -> Self {
        let tree = modulus.twiddle_tree(root, size).into_iter();
        let tree: Vec<f64> = tree.map(|w| modulus.centre(w) as f64).collect();
        let mut leaves = Aligned::zeroed(2 * size / lanes * (lanes - 1));
        for (index, vector) in leaves.chunks_exact_mut(lanes).enumerate() {
            let (square, k) = (index / (lanes - 1), 1 + index % (lanes - 1));
            for (lane, twiddle) in vector.iter_mut().enumerate() {
                *twiddle = tree[descendant(square * lanes + lane, k)];
            }
        }
        Self { tree, leaves }
    }
}

/// The plan for one prime, size and vector width.
pub(super) struct Ntt {
    pub modulus: Modulus,
    size: usize,
    /// The pass that cuts a half into blocks, and those inside a block.
    top: Pass,
    inner: Vec<Pass>,
    last: Direction,
    forward: Twiddles,
    inverse: Twiddles,
}

impl Ntt {
    /// `None` unless the prime is 1 modulo 2 `size`, a power of two from [`MIN_SIZE`].
    pub fn new(modulus: Modulus, size: usize, lanes: usize) -> Option<Self> {
        let root = modulus.root_of_unity(2 * size as u64)?;
        // Inputs are within q. A pass reduces only if its results would otherwise be too large.
        let mut bound = 1.0;
        let mut direction = |layers: u32| {
            let grow = |from: f64, layers| (0..layers).fold(from, |b, _| b + product_bound(b));
            let reduces = grow(bound, layers) > MAX_FACTOR;
            let first = product_bound(bound) + if reduces { 0.51 } else { bound };
            bound = grow(first, layers - 1);
            if reduces { Direction::ForwardReducing } else { Direction::Forward }
        };
        let mut span = size;
        let mut pass = |layers: u32| {
            span >>= layers;
            Pass { radix: 1 << layers, span: span << layers, direction: direction(layers) }
        };
        let top_layers = (size.ilog2() - 6).min(3);
        let top = pass(top_layers);
        let layers = (size / lanes).ilog2() - top_layers;
        let count = layers.div_ceil(3);
        let inner = (0..count).rev().map(|k| pass((layers + k) / count)).collect();
        let last = direction(lanes.ilog2());
        let twiddles = |root| Twiddles::new(modulus, root, size, lanes);
        let (forward, inverse) = (twiddles(root), twiddles(modulus.inverse(root)));
        Some(Self { modulus, size, top, inner, last, forward, inverse })
    }

    #[inline(always)]
    pub fn reducer<S: Lanes>(&self, simd: S) -> Reducer<S> {
        Reducer::new(simd, self.modulus.get() as f64)
    }

    /// Writes the transform of `poly`, over 2n, as entry `index` of `matrix`. A matrix is stored in
    /// the order in which [`Self::multiply`] reads it: by block, then by row, then by column.
    #[inline(always)]
    pub fn prepare<S: Lanes>(
        &self,
        simd: S,
        poly: &[f64],
        matrix: &mut [f64],
        index: usize,
        scratch: &mut Scratch,
    ) {
        let (m, len) = (self.reducer(simd), self.size / self.top.radix);
        let scale = self.modulus.centre(self.modulus.inverse(2 * self.size as u64));
        let scale = simd.splat_f64s(scale as f64);
        let entries = matrix.len() / (2 * self.size);
        let work = scratch.inputs.at_least(self.size);
        for half in 0..2 {
            self.split(simd, half, poly, work);
            for (block, values) in (half * self.top.radix..).zip(work.chunks_exact_mut(len)) {
                self.forward_block(simd, block, values, &mut Ahead(&[]));
                let entry = &mut matrix[(block * entries + index) * len..][..len];
                for (out, &x) in cast_slice_mut(entry).iter_mut().zip(cast_slice(values)) {
                    *out = m.reduce(m.mul(x, scale));
                }
            }
        }
    }

    /// Leaves in `scratch.outputs` the two halves of each column of `inputs` times `matrix`, each
    /// within q.
    #[inline(always)]
    pub fn multiply<S: Lanes>(
        &self,
        simd: S,
        inputs: &[&[f64]],
        matrix: &[f64],
        scratch: &mut Scratch,
    ) {
        let (n, len) = (self.size, self.size / self.top.radix);
        let (rows, columns) = (inputs.len(), matrix.len() / (2 * n * inputs.len()));
        let work = scratch.inputs.at_least(rows * n);
        let sums = scratch.outputs.at_least(columns * 2 * n);
        let mut ahead = Ahead(matrix);
        for half in 0..2 {
            for (input, work) in inputs.iter().zip(work.chunks_exact_mut(n)) {
                self.split(simd, half, input, work);
            }
            for block in half * self.top.radix..(half + 1) * self.top.radix {
                for (row, work) in work.chunks_exact_mut(n).enumerate() {
                    let values = &mut work[block * len % n..][..len];
                    let start = (block * rows + row) * columns * len;
                    // Stay ahead of the reads, but not so far that the cache drops what came.
                    let fetched = (matrix.len() - ahead.0.len()).clamp(start, start + 8 * len);
                    ahead = Ahead(&matrix[fetched.min(matrix.len())..]);
                    self.forward_block(simd, block, values, &mut ahead);
                    let entries = matrix[start..].chunks_exact(len);
                    for (sum, entry) in sums.chunks_exact_mut(2 * n).zip(entries) {
                        let sum = &mut sum[block * len..][..len];
                        accumulate(self.reducer(simd), row, rows, values, entry, sum);
                    }
                }
                for sum in sums.chunks_exact_mut(2 * n) {
                    self.inverse_block(simd, block, &mut sum[block * len..][..len], &mut ahead);
                }
            }
            for sum in sums.chunks_exact_mut(2 * n) {
                self.undo(simd, self.top, half, &mut sum[half * n..][..n], &mut Ahead(&[]));
            }
        }
    }

    fn split<S: Lanes>(&self, simd: S, half: usize, poly: &[f64], out: &mut [f64]) {
        let (source, out) = (Some(cast_slice(poly)), cast_slice_mut(out));
        let tree = &self.forward.tree;
        crate::enter!(simd, {
            let top = Pass { direction: Direction::Forward, ..self.top };
            top.run(self.reducer(simd), tree, half, source, out, &mut Ahead(&[]));
        });
    }

    fn forward_block<S: Lanes>(
        &self,
        simd: S,
        block: usize,
        values: &mut [f64],
        ahead: &mut Ahead,
    ) {
        let (len, Twiddles { tree, leaves: twiddles }) = (values.len(), &self.forward);
        let twiddles = cast_slice(&twiddles[block * (len - len / S::LANES)..]);
        crate::enter!(simd, {
            let (m, values, mut own) = (self.reducer(simd), cast_slice_mut(values), Ahead(ahead.0));
            for pass in &self.inner {
                pass.run(m, tree, block * (len / pass.span), None, values, &mut own);
            }
            leaves(m, self.last, twiddles, values, &mut own);
            *ahead = own;
        });
    }

    fn inverse_block<S: Lanes>(
        &self,
        simd: S,
        block: usize,
        values: &mut [f64],
        ahead: &mut Ahead,
    ) {
        let len = values.len();
        let twiddles = cast_slice(&self.inverse.leaves[block * (len - len / S::LANES)..]);
        crate::enter!(simd, {
            let (m, mut own) = (self.reducer(simd), Ahead(ahead.0));
            leaves(m, Direction::Inverse, twiddles, cast_slice_mut(values), &mut own);
            *ahead = own;
        });
        for &pass in self.inner.iter().rev() {
            self.undo(simd, pass, block * (len / pass.span), values, ahead);
        }
    }

    fn undo<S: Lanes>(
        &self,
        simd: S,
        pass: Pass,
        node: usize,
        data: &mut [f64],
        ahead: &mut Ahead,
    ) {
        crate::enter!(simd, {
            let (pass, mut own) = (Pass { direction: Direction::Inverse, ..pass }, Ahead(ahead.0));
            let tree = &self.inverse.tree;
            pass.run(self.reducer(simd), tree, node, None, cast_slice_mut(data), &mut own);
            *ahead = own;
        });
    }
}

/// Adds term `row` of `rows` to `sum`. A term is within q, so every eighth sum is reduced.
#[inline(always)]
fn accumulate<S: Lanes>(
    m: Reducer<S>,
    row: usize,
    rows: usize,
    values: &[f64],
    entry: &[f64],
    sum: &mut [f64],
) {
    let terms = cast_slice(values).iter().zip(cast_slice(entry));
    let reduces = row + 1 == rows || row % 8 == 7;
    for (sum, (&x, &w)) in cast_slice_mut(sum).iter_mut().zip(terms) {
        let product = m.mul(x, w);
        let total = if row == 0 { product } else { m.simd.add_f64s(*sum, product) };
        *sum = if reduces { m.reduce(total) } else { total };
    }
}

//! One pass of the NTT over memory: up to three layers of butterflies held in registers.

use super::reducer::Reducer;
use crate::simd::Lanes;

/// The vectors of one radix-8 butterfly, or its twiddles. Smaller radices use the first few.
/// Layer l has its twiddles from index 2^l, as in the twiddle tree.
type Eight<S> = [<S as pulp::Simd>::f64s; 8];

/// What a pass does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    /// (x, y) to (x + wy, x - wy). Each layer adds a product's bound to the values' bound.
    Forward,
    /// The same, but reducing x in the first layer, which resets the bound.
    ForwardReducing,
    /// (x, y) to (x + y, (x - y) / w), from values within q to values within q.
    Inverse,
}

/// Fetches memory into the cache a little at a time, while the arithmetic goes on.
pub(super) struct Ahead<'a>(pub &'a [f64]);

impl Ahead<'_> {
    /// Fetches half as many doubles as `vectors` hold.
    #[inline(always)]
    fn advance<S: Lanes>(&mut self, simd: S, vectors: usize) {
        const LINE: usize = 8;
        if let Some((now, later)) = self.0.split_at_checked((vectors * S::LANES / 2).max(LINE)) {
            for line in now.chunks_exact(LINE) {
                simd.prefetch(line.as_ptr().cast());
            }
            self.0 = later;
        }
    }
}

#[inline(always)]
fn layer<S: Lanes>(
    m: Reducer<S>,
    inverse: bool,
    x: &mut Eight<S>,
    twiddles: &Eight<S>,
    radix: usize,
    blocks: usize,
) {
    if blocks >= radix {
        return;
    }
    let (s, half) = (m.simd, radix / blocks / 2);
    for k in 0..radix / 2 {
        let (i, w) = (k / half * 2 * half + k % half, twiddles[blocks + k / half]);
        let (a, b) = (x[i], x[i + half]);
        (x[i], x[i + half]) = if inverse {
            (s.add_f64s(a, b), m.mul(s.sub_f64s(a, b), w))
        } else {
            let product = m.mul(b, w);
            (s.add_f64s(a, product), s.sub_f64s(a, product))
        };
    }
}

#[inline(always)]
fn butterfly<S: Lanes>(
    m: Reducer<S>,
    direction: Direction,
    x: &mut Eight<S>,
    twiddles: &Eight<S>,
    radix: usize,
) {
    if direction == Direction::Inverse {
        layer(m, true, x, twiddles, radix, 4);
        layer(m, true, x, twiddles, radix, 2);
        layer(m, true, x, twiddles, radix, 1);
    }
    if direction != Direction::Forward {
        for x in &mut x[..radix / 2] {
            *x = m.reduce(*x);
        }
    }
    if direction != Direction::Inverse {
        layer(m, false, x, twiddles, radix, 1);
        layer(m, false, x, twiddles, radix, 2);
        layer(m, false, x, twiddles, radix, 4);
    }
}

/// A pass whose butterflies span whole vectors, so that all lanes share their twiddles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    /// 2, 4 or 8.
    pub radix: usize,
    /// Coefficients in each block that it splits.
    pub span: usize,
    pub direction: Direction,
}

impl Pass {
    /// Runs over `data`, whose first block is `node` of the twiddle `tree`. With a `source`, it
    /// reads that and only writes `data`.
    #[inline(always)]
    pub fn run<S: Lanes>(
        self,
        m: Reducer<S>,
        tree: &[f64],
        node: usize,
        source: Option<&[S::f64s]>,
        data: &mut [S::f64s],
        ahead: &mut Ahead,
    ) {
        match self.radix {
            2 => self.run_radix::<S, 2>(m, tree, node, source, data, ahead),
            4 => self.run_radix::<S, 4>(m, tree, node, source, data, ahead),
            _ => self.run_radix::<S, 8>(m, tree, node, source, data, ahead),
        }
    }

    #[inline(always)]
    fn run_radix<S: Lanes, const RADIX: usize>(
        self,
        m: Reducer<S>,
        tree: &[f64],
        node: usize,
        source: Option<&[S::f64s]>,
        data: &mut [S::f64s],
        ahead: &mut Ahead,
    ) {
        let stride = self.span / S::LANES / RADIX;
        let zero = m.simd.splat_f64s(0.0);
        for (index, block) in data.chunks_exact_mut(stride * RADIX).enumerate() {
            let mut twiddles = [zero; 8];
            for (k, twiddle) in twiddles.iter_mut().enumerate().take(RADIX).skip(1) {
                *twiddle = m.simd.splat_f64s(tree[descendant(node + index, k)]);
            }
            let to = block.as_mut_ptr();
            let from = match source {
                Some(source) => source[index * block.len()..][..block.len()].as_ptr(),
                None => to.cast_const(),
            };
            for i in 0..stride {
                let mut x = [zero; 8];
                for (k, x) in x[..RADIX].iter_mut().enumerate() {
                    // SAFETY: `from` has RADIX * stride vectors, k < RADIX and i < stride.
                    *x = unsafe { *from.add(k * stride + i) };
                }
                butterfly(m, self.direction, &mut x, &twiddles, RADIX);
                for (k, x) in x[..RADIX].iter().enumerate() {
                    // SAFETY: `to` has as many. They are `block`, which is borrowed mutably, and
                    // is reached only through `to` and its copy until the loop ends.
                    unsafe { *to.add(k * stride + i) = *x };
                }
                ahead.advance(m.simd, RADIX);
            }
        }
    }
}

/// The node that is to `node` as node `k` is to node 1.
#[inline(always)]
pub(super) fn descendant(node: usize, k: usize) -> usize {
    (node << k.ilog2()) + k - (1 << k.ilog2())
}

/// The last layers, whose butterflies lie inside a vector. Squares of vectors are transposed, so
/// that each lane has a block of its own, and the transform keeps them that way. `twiddles` has
/// one vector fewer than the data for each square.
#[inline(always)]
pub(super) fn leaves<S: Lanes>(
    m: Reducer<S>,
    direction: Direction,
    twiddles: &[S::f64s],
    data: &mut [S::f64s],
    ahead: &mut Ahead,
) {
    let zero = m.simd.splat_f64s(0.0);
    for (square, own) in data.chunks_exact_mut(S::LANES).zip(twiddles.chunks_exact(S::LANES - 1)) {
        let (mut x, mut twiddles) = ([zero; 8], [zero; 8]);
        x[..S::LANES].copy_from_slice(square);
        twiddles[1..S::LANES].copy_from_slice(own);
        if direction != Direction::Inverse {
            m.simd.transpose(&mut x[..S::LANES]);
        }
        butterfly(m, direction, &mut x, &twiddles, S::LANES);
        if direction == Direction::Inverse {
            m.simd.transpose(&mut x[..S::LANES]);
        }
        square.copy_from_slice(&x[..S::LANES]);
        ahead.advance(m.simd, S::LANES);
    }
}

//! The twiddles of a splitting tree, and the radix-8 step that both transforms share.

#![allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]

use super::butterfly::{merge, split};
use crate::simd::Lanes;
use crate::{Complex, Vector};

/// Node 1 is the root, and node i has the children 2i and 2i + 1.
pub struct Tree {
    root_turns: f64,
    /// Powers 0 to 7 of the eighth root of each node's constant.
    powers: Vec<[Complex<f64>; 8]>,
}

impl Tree {
    /// The first `nodes` nodes for x^n - exp(2 pi i `root_turns`).
    pub fn new(root_turns: f64, nodes: usize) -> Self {
        let mut tree = Self { root_turns, powers: Vec::new() };
        let powers = |node: usize| std::array::from_fn(|k| tree.twiddle(node.max(1), 8, k));
        tree.powers = (0..nodes).map(powers).collect();
        tree
    }

    /// Power `k` of the `radix`-th root of a node's constant.
    pub fn twiddle(&self, node: usize, radix: usize, k: usize) -> Complex<f64> {
        let width = 1 << node.ilog2();
        let reversed = (node - width).reverse_bits() as f64 / 2f64.powi(usize::BITS as i32);
        Complex::unit((self.root_turns / width as f64 + reversed) * k as f64 / radix as f64)
    }

    /// Splits `node` in registers, or merges it if `INVERSE`.
    #[inline(always)]
    pub fn butterfly<S: Lanes, const R: usize, const INVERSE: bool>(
        &self,
        s: S,
        node: usize,
        x: &mut [Vector<S>; R],
    ) {
        let powers = &self.powers[node];
        butterfly::<S, R, INVERSE>(
            s,
            x,
            #[inline(always)]
            |k| powers[k * (8 / R)].splat(s),
        );
    }

    /// The radix-8 step of `node` in place, on `data` as eight equal runs.
    #[inline(always)]
    pub fn step<S: Lanes, const INVERSE: bool>(&self, s: S, node: usize, data: &mut [Vector<S>]) {
        let run = data.len() / 8;
        for i in 0..run {
            let mut x = [data[i]; 8];
            for k in 0..8 {
                x[k] = data[i + k * run];
            }
            self.butterfly::<S, 8, INVERSE>(s, node, &mut x);
            for k in 0..8 {
                data[i + k * run] = x[k];
            }
        }
    }
}

/// [`split`], or [`merge`] if `INVERSE`.
#[inline(always)]
pub fn butterfly<S: Lanes, const R: usize, const INVERSE: bool>(
    s: S,
    x: &mut [Vector<S>],
    power: impl Fn(usize) -> Vector<S>,
) {
    if INVERSE { merge::<S, R>(s, x, power) } else { split::<S, R>(s, x, power) }
}

/// The radix of the first step on `len` points, which leaves a power of 8.
pub fn top_radix(len: usize) -> usize {
    [8, 2, 4][len.ilog2() as usize % 3]
}

/// Calls a method with its last generic argument equal to `$radix`.
macro_rules! with_radix {
    ($radix:expr, $this:ident.$method:ident $(::<$simd:ty>)? ($($argument:expr),*)) => {
        match $radix {
            2 => $this.$method::<$($simd,)? 2>($($argument),*),
            4 => $this.$method::<$($simd,)? 4>($($argument),*),
            _ => $this.$method::<$($simd,)? 8>($($argument),*),
        }
    };
}
pub(super) use with_radix;

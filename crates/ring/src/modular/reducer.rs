//! Vectors of residues modulo a prime q below 2^49, held as signed integers in doubles.
//!
//! Doubles hold integers up to 16 q exactly, so sums need not be reduced at once. A prime of 50
//! bits halves that room: [`Field`](crate::lanewise::Field) has its bounds.

use crate::simd::{Lanes, ROUNDER};

/// The largest multiple of q that [`Reducer::mul`] takes.
pub(super) const MAX_FACTOR: f64 = 8.0;

/// The bound on a product, in units of q, whose first factor is within `bound`.
pub(super) fn product_bound(bound: f64) -> f64 {
    0.5 + bound / 16.0
}

/// The constants of one prime in every lane.
#[derive(Clone, Copy)]
pub struct Reducer<S: Lanes> {
    /// The instruction set.
    pub simd: S,
    q: S::f64s,
    reciprocal: S::f64s,
    rounder: S::f64s,
}

impl<S: Lanes> Reducer<S> {
    /// The constants of the prime `q`.
    #[inline(always)]
    pub fn new(simd: S, q: f64) -> Self {
        let (reciprocal, rounder) = (simd.splat_f64s(1.0 / q), simd.splat_f64s(ROUNDER));
        Self { simd, q: simd.splat_f64s(q), reciprocal, rounder }
    }

    /// x - round(x / q) q, which is exact and within a hair of q / 2.
    #[inline(always)]
    pub fn reduce(self, x: S::f64s) -> S::f64s {
        let s = self.simd;
        let quotient = s.sub_f64s(s.mul_add_f64s(x, self.reciprocal, self.rounder), self.rounder);
        s.negate_mul_add_f64s(quotient, self.q, x)
    }

    /// x w modulo q, for |x| <= 8 q and a reduced w.
    ///
    /// The product is its rounded value plus an error that a fused multiply-add gives exactly. The
    /// quotient is below 2^51, and its two roundings cost at most |x| / 16q, so the result
    /// is within q / 2 + |x| / 16.
    #[inline(always)]
    pub fn mul(self, x: S::f64s, w: S::f64s) -> S::f64s {
        let s = self.simd;
        let rounded = s.mul_f64s(x, w);
        s.sub_f64s(self.reduce(rounded), s.negate_mul_add_f64s(x, w, rounded))
    }
}

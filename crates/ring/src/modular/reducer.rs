//! Vectors of residues modulo a prime q below 2^50, held as signed integers in doubles.
//!
//! Doubles hold integers up to 2^53 exactly, so sums need not be reduced at once. This module's
//! transforms keep q below 2^49, and [`Field`](crate::lanewise::Field) has the bounds for 50 bits.

use crate::simd::{Lanes, ROUNDER};

/// The largest multiple of q that [`Reducer::mul`] takes, for q below 2^49.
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

    /// x w modulo q, for |x| <= 2^52 and a reduced w. The result is within q / 2 + q |x| / 2^53:
    /// q / 2 + |x| / 16 for q below 2^49, and q / 2 + |x| / 8 below 2^50.
    ///
    /// The product is its rounded value plus an error that a fused multiply-add gives exactly. The
    /// quotient is below |x| / 2 <= 2^51, so [`ROUNDER`] rounds it. The product and 1 / q are each off
    /// by at most one part in 2^53, which moves the quotient by at most |x| / 2^53.
    #[inline(always)]
    pub fn mul(self, x: S::f64s, w: S::f64s) -> S::f64s {
        let s = self.simd;
        let rounded = s.mul_f64s(x, w);
        s.sub_f64s(self.reduce(rounded), s.negate_mul_add_f64s(x, w, rounded))
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::cast_slice;
    use pulp::Simd;

    use super::*;
    use crate::dispatch;
    use crate::modular::Modulus;
    use crate::simd::Isa;

    #[test]
    fn products_are_exact_and_bounded_at_the_largest_operands() {
        // The portable path may lack a fused multiply-add, and so does not use this.
        let fused = Isa::available().into_iter().filter(|isa| !matches!(isa, Isa::Portable(_)));
        for (isa, top) in fused.flat_map(|isa| [1 << 49, 3 << 48, 1 << 50].map(|top| (isa, top))) {
            let modulus = (0..top).rev().find_map(Modulus::new).unwrap();
            let q = i128::from(modulus.get());
            for (at, noise) in modulus.powers(123_456_789).take(100_000).enumerate() {
                // From the very corner, by ever wider steps, to anywhere.
                let (noise, sign) = (i128::from(noise - 1) >> (at % 50), [1, -1][at / 50 % 2]);
                let (x, w) = (sign * ((1 << 52) - 3 * noise), q / 2 - noise);
                let product = dispatch!(isa, |s| {
                    let (x, w) = (s.splat_f64s(x as f64), s.splat_f64s(w as f64));
                    cast_slice::<_, f64>(&[Reducer::new(s, q as f64).mul(x, w)])[0]
                });
                assert_eq!((product.fract(), (x * w - product as i128) % q), (0.0, 0), "{x} {w}");
                assert!(product.abs() as i128 <= q / 2 + ((q * x.abs()) >> 53) + 1, "{x} {w}");
            }
        }
    }
}

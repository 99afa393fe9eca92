//! Approximate decomposition into small signed digits.

use manyboot_ring::simd::Lanes;
use serde::{Deserialize, Serialize};

use crate::{GlweSecret, KeySpec, torus};

/// x is about the sum of digit\[l] / B^(l + 1) over the levels l, with digits from -B/2 to B/2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gadget {
    /// log2 of the base B.
    pub base_log: usize,
    /// The number of digits.
    pub levels: usize,
}

impl Gadget {
    /// The weight of a level's digit, as a 64-bit word.
    pub fn weight(self, level: usize) -> u64 {
        1 << (64 - self.base_log * (level + 1))
    }

    /// The inverse of [`Self::weight`].
    #[inline(always)]
    pub fn scale(self, level: usize) -> f64 {
        (1u64 << (self.base_log * (level + 1))) as f64
    }

    /// A digit of `x` in [-1/2, 1/2], or of `-x` if the level's `scale` is given negated.
    #[inline(always)]
    pub fn digit<S: Lanes>(self, s: S, x: S::f64s, scale: f64, top_level: bool) -> S::f64s {
        let rounded = s.round_product(x, s.splat_f64s(scale));
        if top_level {
            return rounded;
        }
        let above = s.round_product(x, s.splat_f64s(scale * self.scale(0).recip()));
        s.sub_product(rounded, above, s.splat_f64s(self.scale(0)))
    }

    /// The expected sum of the squares of a uniform point's digits.
    pub fn digit_energy(self) -> f64 {
        self.levels as f64 * (self.scale(0).powi(2) + 2.0) / 12.0
    }

    /// The variance of what the digits leave out.
    pub fn rounding_variance(self) -> f64 {
        torus::rounding_variance(self.base_log * self.levels)
    }
}

/// The rows of a GGSW ciphertext: the digits of each mask polynomial, then those of the body.
///
/// The body has its own gadget, because its rounding error is not multiplied by the secret: it can
/// do with smaller or fewer digits.
#[derive(Clone, Copy, Debug)]
pub struct Decomposition {
    /// Polynomials in the mask.
    pub rank: usize,
    /// The mask's gadget.
    pub mask: Gadget,
    /// The body's gadget.
    pub body: Gadget,
}

impl Decomposition {
    /// The rows for the mask alone: those of a key-switching key.
    pub fn mask_rows(&self) -> usize {
        self.rank * self.mask.levels
    }

    /// All the rows.
    pub fn rows(&self) -> usize {
        self.mask_rows() + self.body.levels
    }

    /// The gadget of a polynomial. Its rows start at `poly * mask.levels`.
    #[inline(always)]
    pub fn gadget(&self, poly: usize) -> Gadget {
        if poly < self.rank { self.mask } else { self.body }
    }

    /// The polynomial and the level whose digits are in `row`.
    pub fn locate(&self, row: usize) -> (usize, usize) {
        let poly = (row / self.mask.levels).min(self.rank);
        (poly, row - poly * self.mask.levels)
    }

    /// Writes what `row` encrypts for a product by `factor`, given the secret of the other operand:
    /// its weight times `factor`, and for a mask row, times minus that polynomial of the secret.
    pub fn message(&self, row: usize, factor: i64, secret: &GlweSecret, out: &mut [u64]) {
        let (poly, level) = self.locate(row);
        let weight = self.gadget(poly).weight(level).wrapping_mul(factor as u64);
        match secret.coefficients().chunks(secret.degree()).nth(poly) {
            Some(poly) => out.iter_mut().zip(poly).for_each(|(word, &s)| {
                *word = weight.wrapping_mul(-i64::from(s) as u64);
            }),
            None => out[0] = weight,
        }
    }

    /// The expected sum of the squares of all digits of a ciphertext of `degree`.
    pub fn digit_energy(&self, degree: usize) -> f64 {
        degree as f64 * (self.rank as f64 * self.mask.digit_energy() + self.body.digit_energy())
    }

    /// The variance that rounding adds to the phase of a ciphertext under `key`.
    pub fn rounding_variance(&self, key: &KeySpec) -> f64 {
        key.square_norm() * self.mask.rounding_variance() + self.body.rounding_variance()
    }
}

//! The numbers that a transform works in.

use manyboot_engines::classic::{Params, Product};
use manyboot_ring::lanewise::Montgomery;
use manyboot_ring::modular::Modulus;

use crate::Limits;

/// Each has a file in `kernels/classic`, and all exact ones give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Montgomery's, in 32 bits, for primes below 2^29.
    Integers32,
    /// Montgomery's, in 64 bits, as in the paper.
    Integers64,
    /// Exact integers in doubles, for primes below 2^50. A product is 6 instructions.
    Doubles,
    /// Pairs of points of the torus.
    Complex,
}

impl Arithmetic {
    const ALL: [Self; 4] = [Self::Integers32, Self::Doubles, Self::Integers64, Self::Complex];

    /// Those that are worth trying for the rotation of `params` on a card, the likeliest first.
    pub(super) fn candidates(params: &Params, limits: &Limits) -> Vec<Self> {
        let slow = |this: Self| this == Self::Doubles && !limits.fast_doubles;
        let mut all: Vec<_> =
            Self::ALL.into_iter().filter(|a| a.serves(params) && !slow(*a)).collect();
        if all[0] == Self::Integers32 {
            all.truncate(1);
        }
        all
    }

    /// Whether it can do the rotation of `params`. The kernels need room for 4 primes in a word.
    pub(super) fn serves(self, params: &Params) -> bool {
        match (self, prime(params)) {
            (Self::Integers32, Some(prime)) => prime.get() < 1 << 29,
            (Self::Doubles, Some(prime)) => prime.get() < 1 << 50,
            (Self::Integers64, Some(_)) | (Self::Complex, None) => true,
            _ => false,
        }
    }

    /// Its name in a [`Tiling`](super::Tiling).
    pub fn name(self) -> &'static str {
        match self {
            Self::Integers32 => "int32",
            Self::Integers64 => "int64",
            Self::Doubles => "double",
            Self::Complex => "complex",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|arithmetic| arithmetic.name() == name)
    }

    /// Bytes in a value.
    pub(super) fn size(self) -> usize {
        match self {
            Self::Integers32 => 4,
            Self::Integers64 | Self::Doubles => 8,
            Self::Complex => 16,
        }
    }

    /// Coefficients in a value.
    pub(super) fn coefficients(self) -> usize {
        if self == Self::Complex { 2 } else { 1 }
    }

    /// Gives the bits of the factor by which the kernels multiply by a residue.
    pub(super) fn factors(self, prime: Modulus) -> impl Fn(u64) -> u64 + Sync {
        let (wide, q) = (Montgomery::new(prime), prime.get());
        move |residue| match self {
            Self::Integers32 => prime.centre((residue << 32) % q) as u64,
            Self::Integers64 => {
                let factor = wide.factor(residue as i64);
                (factor + (factor >> 63 & q as i64)) as u64
            }
            Self::Doubles | Self::Complex => (prime.centre(residue) as f64).to_bits(),
        }
    }
}

/// The prime of the rotation, unless that is on the torus.
pub fn prime(params: &Params) -> Option<Modulus> {
    match params.product {
        Product::Torus { .. } => None,
        Product::Gadget { prime, .. } | Product::Raised { prime, .. } => Modulus::new(prime),
    }
}

/// The stages of one external product.
pub fn levels(params: &Params) -> usize {
    match params.product {
        Product::Torus { mask, body } => mask.levels.max(body.levels),
        Product::Gadget { prime, base_log } => (prime.ilog2() as usize + 1).div_ceil(base_log),
        Product::Raised { .. } => 1,
    }
}

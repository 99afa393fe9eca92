//! Vectors of signed residues modulo a prime q, reduced lazily.

use bytemuck::Pod;

use crate::modular::{Modulus, Reducer};
use crate::simd::{Lanes, ROUNDER};

/// A vector is [`Field::LANES`] words. Sums are exact while they stay within 8q.
pub trait Field: Copy {
    /// One residue in each lane.
    type Vector: Pod;

    /// Residues in a vector.
    const LANES: usize = size_of::<Self::Vector>() / size_of::<u64>();

    /// The word of an integer within q.
    fn word(integer: i64) -> u64;

    /// The integer of a word within 2q.
    fn integer(word: u64) -> i64;

    /// A word in every lane.
    fn splat(self, word: u64) -> Self::Vector;

    /// x + y.
    fn add(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;

    /// x - y.
    fn sub(self, x: Self::Vector, y: Self::Vector) -> Self::Vector;

    /// x times results of [`Ntt::factor`](super::Ntt::factor). For |x| below 4q, the product is
    /// within q/2 + |x|/8.
    fn mul(self, x: Self::Vector, factors: Self::Vector) -> Self::Vector;

    /// From within 8q to within 0.57q.
    fn reduce(self, x: Self::Vector) -> Self::Vector;

    /// Calls an inlined closure with this field's instruction set enabled.
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;
}

/// Doubles, for primes below 2^50: 8q is then below 2^53, and a product's quotient below 2^51. The
/// quotient's two roundings cost at most |x| / 8q.
impl<S: Lanes> Field for Reducer<S> {
    type Vector = S::f64s;

    #[inline(always)]
    fn word(integer: i64) -> u64 {
        (f64::from_bits(ROUNDER.to_bits().wrapping_add_signed(integer)) - ROUNDER).to_bits()
    }

    #[inline(always)]
    fn integer(word: u64) -> i64 {
        (f64::from_bits(word) + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
    }

    #[inline(always)]
    fn splat(self, word: u64) -> S::f64s {
        self.simd.splat_f64s(f64::from_bits(word))
    }

    #[inline(always)]
    fn add(self, x: S::f64s, y: S::f64s) -> S::f64s {
        self.simd.add_f64s(x, y)
    }

    #[inline(always)]
    fn sub(self, x: S::f64s, y: S::f64s) -> S::f64s {
        self.simd.sub_f64s(x, y)
    }

    #[inline(always)]
    fn mul(self, x: S::f64s, factors: S::f64s) -> S::f64s {
        Reducer::mul(self, x, factors)
    }

    #[inline(always)]
    fn reduce(self, x: S::f64s) -> S::f64s {
        Reducer::reduce(self, x)
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.simd.enter(kernel)
    }
}

/// One lane of 64-bit integers, for odd primes below 2^58. Factors carry a 2^64 that each product
/// divides out, after Montgomery.
#[derive(Clone, Copy, Debug)]
pub struct Montgomery {
    q: i64,
    /// 1 / q modulo 2^64.
    inverse: i64,
    /// The factors of 1 and of 2^64.
    one: i64,
    radix: i64,
}

impl Montgomery {
    /// The bits of the largest prime.
    pub const MAX_BITS: u32 = 58;

    /// The constants of `modulus`.
    pub fn new(modulus: Modulus) -> Self {
        let q = modulus.get() as i64;
        assert!(q % 2 == 1 && q >> Self::MAX_BITS == 0);
        // Newton's iteration doubles the right bits, of which q itself has three.
        let newton = |x: i64, _| x.wrapping_mul(2i64.wrapping_sub(q.wrapping_mul(x)));
        let power = |exponent| modulus.centre(modulus.pow(2, exponent));
        Self { q, inverse: (0..5).fold(q, newton), one: power(64), radix: power(128) }
    }

    /// The factor of `x`, which is within 8q.
    #[inline(always)]
    pub fn factor(self, x: i64) -> i64 {
        self.mul(x, self.radix)
    }
}

impl Field for Montgomery {
    type Vector = i64;

    #[inline(always)]
    fn word(integer: i64) -> u64 {
        integer as u64
    }

    #[inline(always)]
    fn integer(word: u64) -> i64 {
        word as i64
    }

    #[inline(always)]
    fn splat(self, word: u64) -> i64 {
        word as i64
    }

    #[inline(always)]
    fn add(self, x: i64, y: i64) -> i64 {
        x + y
    }

    #[inline(always)]
    fn sub(self, x: i64, y: i64) -> i64 {
        x - y
    }

    #[inline(always)]
    fn mul(self, x: i64, factor: i64) -> i64 {
        let product = i128::from(x) * i128::from(factor);
        let multiple = i128::from((product as i64).wrapping_mul(self.inverse)) * i128::from(self.q);
        (product >> 64) as i64 - (multiple >> 64) as i64
    }

    #[inline(always)]
    fn reduce(self, x: i64) -> i64 {
        self.mul(x, self.one)
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
}

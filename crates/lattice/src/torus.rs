//! Points of the torus R/Z as words and as doubles.

use manyboot_ring::simd::ROUNDER;

const TWO_32: f64 = (1u64 << 32) as f64;

/// `x` modulo 1, in [-1/2, 1/2]. `x` must be below 2^51.
#[inline(always)]
pub fn fraction(x: f64) -> f64 {
    x - ((x + ROUNDER) - ROUNDER)
}

/// A 64-bit word as a double in [-1/2, 1/2].
#[inline(always)]
pub fn from_u64(word: u64) -> f64 {
    word as i64 as f64 / (TWO_32 * TWO_32)
}

/// A 32-bit word as a double in [-1/2, 1/2).
#[inline(always)]
pub fn from_u32(word: u32) -> f64 {
    f64::from(word as i32) / TWO_32
}

/// The 32-bit word nearest to `x`, which must be below 2^19.
#[inline(always)]
pub fn to_u32(x: f64) -> u32 {
    (x * TWO_32 + ROUNDER).to_bits() as u32
}

/// The variance of rounding a uniform point to `bits` bits.
pub fn rounding_variance(bits: usize) -> f64 {
    4f64.powi(-(bits as i32)) / 12.0
}

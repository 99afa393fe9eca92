//! The choice of instruction set, and the few operations that differ between them.
//!
//! A kernel is written once, as an `#[inline(always)]` function generic over [`Lanes`], and entered
//! through [`dispatch!`](crate::dispatch). Everything it calls must be inlined too, closures
//! included, or it is compiled without the instruction set.

mod isa;
mod lanes;

pub use isa::{Isa, SETTING, UnknownIsa};
pub use lanes::Lanes;

/// Adding this and taking it away rounds a double below 2^51 to the nearest integer.
pub const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Evaluates an expression with the [`Lanes`] of an [`Isa`]: `dispatch!(isa, |simd| f(simd, x))`.
#[macro_export]
macro_rules! dispatch {
    ($isa:expr, |$simd:ident| $body:expr) => {
        match $isa {
            $crate::simd::Isa::Portable($simd) => $crate::enter!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Isa::Avx2($simd) => $crate::enter!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Isa::Avx512($simd) => $crate::enter!($simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Isa::Neon($simd) => $crate::enter!($simd, $body),
        }
    };
}

/// Evaluates an expression in a function compiled for the instruction set of a [`Lanes`].
#[macro_export]
macro_rules! enter {
    ($simd:expr, $body:expr) => {
        $crate::simd::Lanes::enter(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

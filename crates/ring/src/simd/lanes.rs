//! The operations on vectors that differ between instruction sets.

use bytemuck::cast;
use pulp::{Scalar128b, Simd, WithSimd};

use super::ROUNDER;

/// Vectors of doubles. [`pulp::Simd`] has the plain arithmetic.
pub trait Lanes: Simd {
    /// Doubles in a vector: 2, 4 or 8.
    const LANES: usize = Self::F64_LANES;

    /// Transposes [`Self::LANES`] vectors as the rows of a square.
    fn transpose(self, rows: &mut [Self::f64s]);

    /// [`Self::LANES`], where the type has no name.
    #[inline(always)]
    fn lanes(self) -> usize {
        Self::LANES
    }

    /// Calls an inlined closure with this instruction set enabled.
    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        struct Kernel<F>(F);
        impl<R, F: FnOnce() -> R> WithSimd for Kernel<F> {
            type Output = R;
            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) -> R {
                self.0()
            }
        }
        self.vectorize(Kernel(kernel))
    }

    /// `c + a * b`, fused where the hardware can.
    #[inline(always)]
    fn add_product(self, c: Self::f64s, a: Self::f64s, b: Self::f64s) -> Self::f64s {
        self.mul_add_f64s(a, b, c)
    }

    /// `c - a * b`, fused where the hardware can.
    #[inline(always)]
    fn sub_product(self, c: Self::f64s, a: Self::f64s, b: Self::f64s) -> Self::f64s {
        self.negate_mul_add_f64s(a, b, c)
    }

    /// The integer nearest to `a * b`, which must be below 2^51.
    #[inline(always)]
    fn round_product(self, a: Self::f64s, b: Self::f64s) -> Self::f64s {
        let rounder = self.splat_f64s(ROUNDER);
        self.sub_f64s(self.add_product(rounder, a, b), rounder)
    }

    /// `x` modulo 1, in [-1/2, 1/2]. `x` must be below 2^51.
    #[inline(always)]
    fn fraction(self, x: Self::f64s) -> Self::f64s {
        let rounder = self.splat_f64s(ROUNDER);
        self.sub_f64s(x, self.sub_f64s(self.add_f64s(x, rounder), rounder))
    }

    /// The vector at the start of `values`, at any alignment.
    #[inline(always)]
    fn load(self, values: &[f64]) -> Self::f64s {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::LANES]))
    }

    /// Writes a vector to the start of `values`, at any alignment.
    #[inline(always)]
    fn store(self, values: &mut [f64], vector: Self::f64s) {
        values[..Self::LANES].copy_from_slice(bytemuck::cast_slice(&[vector]));
    }

    /// Hints that the cache line at `address` is needed soon. Any address is harmless.
    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: SSE is part of x86-64, and a prefetch neither reads nor faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
        }
        let _ = address;
    }
}

#[inline(always)]
fn transpose_pair<V: bytemuck::Pod>(rows: &mut [V]) {
    let ([a, b], [c, d]): ([f64; 2], [f64; 2]) = (cast(rows[0]), cast(rows[1]));
    (rows[0], rows[1]) = (cast([a, c]), cast([b, d]));
}

impl Lanes for Scalar128b {
    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f64s]) {
        transpose_pair(rows);
    }

    #[inline(always)]
    fn add_product(self, c: Self::f64s, a: Self::f64s, b: Self::f64s) -> Self::f64s {
        self.add_f64s(c, self.mul_f64s(a, b))
    }

    #[inline(always)]
    fn sub_product(self, c: Self::f64s, a: Self::f64s, b: Self::f64s) -> Self::f64s {
        self.sub_f64s(c, self.mul_f64s(a, b))
    }
}

#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {
    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f64s]) {
        transpose_pair(rows);
    }
}

#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V3 {
    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f64s]) {
        for i in [0, 2] {
            let (a, b) = (cast(rows[i]), cast(rows[i + 1]));
            rows[i] = cast(self.avx._mm256_unpacklo_pd(a, b));
            rows[i + 1] = cast(self.avx._mm256_unpackhi_pd(a, b));
        }
        for i in [0, 1] {
            let (a, b) = (cast(rows[i]), cast(rows[i + 2]));
            rows[i] = cast(self.avx._mm256_permute2f128_pd::<0x20>(a, b));
            rows[i + 2] = cast(self.avx._mm256_permute2f128_pd::<0x31>(a, b));
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V4 {
    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f64s]) {
        for i in [0, 2, 4, 6] {
            let (a, b) = (cast(rows[i]), cast(rows[i + 1]));
            rows[i] = cast(self.avx512f._mm512_unpacklo_pd(a, b));
            rows[i + 1] = cast(self.avx512f._mm512_unpackhi_pd(a, b));
        }
        for (distance, firsts) in [(2, [0, 1, 4, 5]), (4, [0, 1, 2, 3])] {
            for i in firsts {
                let (a, b) = (cast(rows[i]), cast(rows[i + distance]));
                rows[i] = cast(self.avx512f._mm512_shuffle_f64x2::<0x88>(a, b));
                rows[i + distance] = cast(self.avx512f._mm512_shuffle_f64x2::<0xdd>(a, b));
            }
        }
    }

    #[inline(always)]
    fn fraction(self, x: Self::f64s) -> Self::f64s {
        // SAFETY: a V4 exists only on a processor with AVX-512DQ.
        cast(unsafe { std::arch::x86_64::_mm512_reduce_pd::<8>(cast(x)) })
    }
}

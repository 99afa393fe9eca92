//! Complex numbers, one in each lane.

use bytemuck::{Pod, Zeroable};

use crate::simd::Lanes;

/// A complex number, or a vector of them with the real and imaginary parts apart.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Complex<V> {
    /// The real part.
    pub re: V,
    /// The imaginary part.
    pub im: V,
}

// SAFETY: both fields are zeroable.
unsafe impl<V: Zeroable> Zeroable for Complex<V> {}
// SAFETY: `repr(C)` with two fields of one plain type leaves no padding.
unsafe impl<V: Pod> Pod for Complex<V> {}

/// A vector of complex numbers in the instruction set `S`.
pub type Vector<S> = Complex<<S as pulp::Simd>::f64s>;

impl Complex<f64> {
    /// exp(2 pi i `turns`), for `turns` from 0 up. Exact quarter turns come off first, so the error
    /// is that of a small angle.
    pub fn unit(turns: f64) -> Self {
        let quarters = (4.0 * turns).round();
        let (sin, cos) = (std::f64::consts::TAU * (turns - quarters / 4.0)).sin_cos();
        let (re, im) = [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][quarters as usize % 4];
        Self { re, im }
    }

    /// This number in every lane.
    #[inline(always)]
    pub fn splat<S: Lanes>(self, s: S) -> Vector<S> {
        Complex { re: s.splat_f64s(self.re), im: s.splat_f64s(self.im) }
    }
}

impl<V: Copy> Complex<V> {
    /// i times the conjugate.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { re: self.im, im: self.re }
    }

    /// `self + x`.
    #[inline(always)]
    pub fn plus<S: Lanes<f64s = V>>(self, s: S, x: Self) -> Self {
        Self { re: s.add_f64s(self.re, x.re), im: s.add_f64s(self.im, x.im) }
    }

    /// `self - x`.
    #[inline(always)]
    pub fn minus<S: Lanes<f64s = V>>(self, s: S, x: Self) -> Self {
        Self { re: s.sub_f64s(self.re, x.re), im: s.sub_f64s(self.im, x.im) }
    }

    /// `self` times a real number.
    #[inline(always)]
    pub fn scaled<S: Lanes<f64s = V>>(self, s: S, factor: V) -> Self {
        Self { re: s.mul_f64s(self.re, factor), im: s.mul_f64s(self.im, factor) }
    }

    /// `self * x`.
    #[inline(always)]
    pub fn times<S: Lanes<f64s = V>>(self, s: S, x: Self) -> Self {
        Self {
            re: s.sub_product(s.mul_f64s(self.re, x.re), self.im, x.im),
            im: s.add_product(s.mul_f64s(self.re, x.im), self.im, x.re),
        }
    }

    /// `self + x * y`.
    #[inline(always)]
    pub fn plus_product<S: Lanes<f64s = V>>(self, s: S, x: Self, y: Self) -> Self {
        Self {
            re: s.sub_product(s.add_product(self.re, x.re, y.re), x.im, y.im),
            im: s.add_product(s.add_product(self.im, x.re, y.im), x.im, y.re),
        }
    }
}

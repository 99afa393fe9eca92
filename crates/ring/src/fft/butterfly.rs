//! One node of the splitting tree, in registers, for radix `R` of 2, 4 or 8.
//!
//! With w the node's twiddle and r = exp(2 pi i / R), output j is the sum over k of
//! x_k w^k r^(jk), and stands at the bit reversal of j.

#![allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]

use crate::simd::Lanes;
use crate::{Complex, Vector};

/// Splits a node whose twiddle powers w^1 to w^(R-1) are `power(k)`.
#[inline(always)]
pub fn split<S: Lanes, const R: usize>(
    s: S,
    x: &mut [Vector<S>],
    power: impl Fn(usize) -> Vector<S>,
) {
    let minus_two = s.splat_f64s(-2.0);
    for k in 0..R / 2 {
        let a = if k == 0 { x[0] } else { x[k].times(s, power(k)) };
        let sum = a.plus_product(s, x[k + R / 2], power(k + R / 2));
        // a - b = 2a - (a + b) takes two operations in place of four.
        let re = s.neg_f64s(s.add_product(sum.re, minus_two, a.re));
        let im = s.neg_f64s(s.add_product(sum.im, minus_two, a.im));
        (x[k], x[k + R / 2]) = (sum, Complex { re, im });
    }
    lower_levels::<S, R>(s, x);
}

/// Undoes [`split`], times `R`.
#[inline(always)]
pub fn merge<S: Lanes, const R: usize>(
    s: S,
    x: &mut [Vector<S>],
    power: impl Fn(usize) -> Vector<S>,
) {
    merge_plain::<S, R>(s, x);
    for k in 1..R {
        x[k] = x[k].swapped().times(s, power(k)).swapped();
    }
}

/// [`split`] where w = 1.
#[inline(always)]
pub fn split_plain<S: Lanes, const R: usize>(s: S, x: &mut [Vector<S>]) {
    for k in 0..R / 2 {
        by_one(s, x, k, k + R / 2);
    }
    lower_levels::<S, R>(s, x);
}

/// [`merge`] where w = 1. Swapping real and imaginary parts turns a transform into its inverse.
#[inline(always)]
pub fn merge_plain<S: Lanes, const R: usize>(s: S, x: &mut [Vector<S>]) {
    let reversed = const { [0, R / 2, R / 4, 3 * R / 4, 1, 5, 3, 7] };
    let mut y = [x[0]; R];
    for k in 0..R {
        y[k] = x[reversed[k]].swapped();
    }
    split_plain::<S, R>(s, &mut y);
    for k in 0..R {
        x[k] = y[reversed[k]].swapped();
    }
}

#[inline(always)]
fn lower_levels<S: Lanes, const R: usize>(s: S, x: &mut [Vector<S>]) {
    for k in 0..R / 4 {
        by_one(s, x, k, k + R / 4);
        by_i(s, x, k + R / 2, k + 3 * R / 4);
    }
    if R == 8 {
        by_one(s, x, 0, 1);
        by_i(s, x, 2, 3);
        // The last twiddles are (1 + i) / sqrt 2 and i times that.
        let (u, v) = (x[5], x[7]);
        let u = Complex { re: s.sub_f64s(u.re, u.im), im: s.add_f64s(u.re, u.im) };
        let v = Complex { re: s.add_f64s(v.re, v.im), im: s.sub_f64s(v.re, v.im) };
        let (a, b, h) = (x[4], x[6], s.splat_f64s(std::f64::consts::FRAC_1_SQRT_2));
        x[4] = Complex { re: s.add_product(a.re, h, u.re), im: s.add_product(a.im, h, u.im) };
        x[5] = Complex { re: s.sub_product(a.re, h, u.re), im: s.sub_product(a.im, h, u.im) };
        x[6] = Complex { re: s.sub_product(b.re, h, v.re), im: s.add_product(b.im, h, v.im) };
        x[7] = Complex { re: s.add_product(b.re, h, v.re), im: s.sub_product(b.im, h, v.im) };
    }
}

#[inline(always)]
fn by_one<S: Lanes>(s: S, x: &mut [Vector<S>], a: usize, b: usize) {
    (x[a], x[b]) = (x[a].plus(s, x[b]), x[a].minus(s, x[b]));
}

#[inline(always)]
fn by_i<S: Lanes>(s: S, x: &mut [Vector<S>], a: usize, b: usize) {
    let (u, v) = (x[a], x[b]);
    x[a] = Complex { re: s.sub_f64s(u.re, v.im), im: s.add_f64s(u.im, v.re) };
    x[b] = Complex { re: s.add_f64s(u.re, v.im), im: s.sub_f64s(u.im, v.re) };
}

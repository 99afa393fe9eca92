//! The transform of one real polynomial modulo X^N + 1.

#![allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::tree::{Tree, butterfly, top_radix, with_radix};
use crate::simd::{Isa, Lanes};
use crate::{Buffer, Complex, Vector, dispatch};

/// Takes N real coefficients to N/2 complex values, in an order that depends on the [`Isa`].
///
/// Coefficients i and i + N/2 make one complex number modulo X^(N/2) - i. The upper levels work on
/// whole vectors, and one transposition turns the last levels into the same kind of work. Input and
/// output go through closures, so rounding, rotation and products need no pass of their own.
pub struct Fft {
    isa: Isa,
    degree: usize,
    tree: Tree,
    /// For each square of vectors, the twiddle powers of the nodes in its lanes.
    lane_powers: Buffer,
}

impl Fft {
    /// The least degree: two steps of the widest vectors.
    pub const MIN_DEGREE: usize = 256;

    /// A plan for `degree`, a power of two of at least [`Self::MIN_DEGREE`].
    pub fn new(isa: Isa, degree: usize) -> Self {
        assert!(degree.is_power_of_two() && degree >= Self::MIN_DEGREE);
        let lanes = isa.lanes();
        let vectors = degree / 2 / lanes;
        let tree = Tree::new(0.25, vectors / 4);
        let mut lane_powers = Buffer::zeroed(degree);
        for (index, vector) in lane_powers.chunks_exact_mut(2 * lanes).enumerate() {
            let k = index % lanes;
            for lane in 0..lanes {
                let power = tree.twiddle(vectors + index - k + lane, lanes, k);
                (vector[lane], vector[lanes + lane]) = (power.re, power.im);
            }
        }
        Self { isa, degree, tree, lane_powers }
    }

    /// The instruction set that spectra are laid out for.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// N.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The factor that makes [`Self::inverse`] undo [`Self::forward`].
    pub fn normaliser(&self) -> f64 {
        2.0 / self.degree as f64
    }

    /// Transforms `coefficients` into `spectrum`. That and `work` are N doubles of a [`Buffer`].
    pub fn forward(&self, coefficients: &[f64], spectrum: &mut [f64], work: &mut [f64]) {
        dispatch!(self.isa, |s| {
            let spectrum = cast_slice_mut(spectrum);
            self.forward_with(
                s,
                cast_slice_mut(work),
                #[inline(always)]
                |at| s.load(&coefficients[at..]),
                #[inline(always)]
                |index, value| spectrum[index] = value,
            );
        });
    }

    /// Transforms `spectrum` back into N/2 times its `coefficients`.
    pub fn inverse(&self, spectrum: &[f64], coefficients: &mut [f64], work: &mut [f64]) {
        dispatch!(self.isa, |s| {
            let spectrum = cast_slice(spectrum);
            self.inverse_with(
                s,
                cast_slice_mut(work),
                #[inline(always)]
                |index| spectrum[index],
                #[inline(always)]
                |at, value| s.store(&mut coefficients[at..], value),
            );
        });
    }

    /// Adds the product of the spectra `x` and `y` to `sum`.
    pub fn add_product(&self, sum: &mut [f64], x: &[f64], y: &[f64]) {
        #[inline(always)]
        fn kernel<S: Lanes>(s: S, sum: &mut [Vector<S>], x: &[Vector<S>], y: &[Vector<S>]) {
            for ((sum, &x), &y) in sum.iter_mut().zip(x).zip(y) {
                *sum = sum.plus_product(s, x, y);
            }
        }
        dispatch!(self.isa, |s| kernel(s, cast_slice_mut(sum), cast_slice(x), cast_slice(y)));
    }

    /// [`Self::forward`] from `load(at)`, the coefficients from `at` on, to `store(index, vector)`.
    /// `work` is N doubles; where its length is a constant, so are all the offsets.
    #[inline(always)]
    pub fn forward_with<S: Lanes>(
        &self,
        s: S,
        work: &mut [Vector<S>],
        load: impl FnMut(usize) -> S::f64s,
        mut store: impl FnMut(usize, Vector<S>),
    ) {
        let len = work.len();
        assert_eq!(2 * len * S::LANES, self.degree);
        with_radix!(top_radix(len), self.split_top::<S>(s, work, load));
        let mut size = len / top_radix(len);
        while size > 8 {
            self.level::<S, false>(s, work, size);
            size /= 8;
        }
        for (leaf, &vectors) in work.as_chunks::<8>().0.iter().enumerate() {
            let mut x = vectors;
            self.tree.butterfly::<S, 8, false>(s, len / 8 + leaf, &mut x);
            transpose(s, &mut x);
            self.lane_butterflies::<S, false>(s, leaf, &mut x);
            for k in 0..8 {
                store(8 * leaf + k, x[k]);
            }
        }
    }

    /// [`Self::inverse`] from `load(index)` to `store(at, coefficients)`.
    #[inline(always)]
    pub fn inverse_with<S: Lanes>(
        &self,
        s: S,
        work: &mut [Vector<S>],
        mut load: impl FnMut(usize) -> Vector<S>,
        store: impl FnMut(usize, S::f64s),
    ) {
        let len = work.len();
        assert_eq!(2 * len * S::LANES, self.degree);
        for (leaf, vectors) in work.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let mut x = [Vector::<S>::zeroed(); 8];
            for k in 0..8 {
                x[k] = load(8 * leaf + k);
            }
            self.lane_butterflies::<S, true>(s, leaf, &mut x);
            transpose(s, &mut x);
            self.tree.butterfly::<S, 8, true>(s, len / 8 + leaf, &mut x);
            *vectors = x;
        }
        let mut size = 64;
        while size < len {
            self.level::<S, true>(s, work, size);
            size *= 8;
        }
        with_radix!(top_radix(len), self.merge_top::<S>(s, work, store));
    }

    #[inline(always)]
    fn split_top<S: Lanes, const R: usize>(
        &self,
        s: S,
        work: &mut [Vector<S>],
        mut load: impl FnMut(usize) -> S::f64s,
    ) {
        let run = work.len() / R;
        for i in 0..run {
            let mut x = [Vector::<S>::zeroed(); R];
            for k in 0..R {
                let at = (i + k * run) * S::LANES;
                x[k] = Complex { re: load(at), im: load(at + work.len() * S::LANES) };
            }
            self.tree.butterfly::<S, R, false>(s, 1, &mut x);
            for k in 0..R {
                work[i + k * run] = x[k];
            }
        }
    }

    #[inline(always)]
    fn merge_top<S: Lanes, const R: usize>(
        &self,
        s: S,
        work: &[Vector<S>],
        mut store: impl FnMut(usize, S::f64s),
    ) {
        let run = work.len() / R;
        for i in 0..run {
            let mut x = [Vector::<S>::zeroed(); R];
            for k in 0..R {
                x[k] = work[i + k * run];
            }
            self.tree.butterfly::<S, R, true>(s, 1, &mut x);
            for k in 0..R {
                let at = (i + k * run) * S::LANES;
                store(at, x[k].re);
                store(at + work.len() * S::LANES, x[k].im);
            }
        }
    }

    /// The radix-8 step of every node of `size` vectors.
    #[inline(always)]
    fn level<S: Lanes, const INVERSE: bool>(&self, s: S, work: &mut [Vector<S>], size: usize) {
        let first = work.len() / size;
        for (node, data) in work.chunks_exact_mut(size).enumerate() {
            self.tree.step::<S, INVERSE>(s, first + node, data);
        }
    }

    /// The last levels, on a transposed leaf: each lane is a node of its own.
    #[inline(always)]
    fn lane_butterflies<S: Lanes, const INVERSE: bool>(
        &self,
        s: S,
        leaf: usize,
        x: &mut [Vector<S>; 8],
    ) {
        let powers = &self.lane_powers.vectors::<Vector<S>>()[8 * leaf..][..8];
        for square in 0..8 / S::LANES {
            let (x, powers) = (&mut x[square * S::LANES..], &powers[square * S::LANES..]);
            let power = |k: usize| powers[k];
            match S::LANES {
                2 => butterfly::<S, 2, INVERSE>(s, x, power),
                4 => butterfly::<S, 4, INVERSE>(s, x, power),
                _ => butterfly::<S, 8, INVERSE>(s, x, power),
            }
        }
    }
}

#[inline(always)]
fn transpose<S: Lanes>(s: S, x: &mut [Vector<S>; 8]) {
    let (mut re, mut im) = ([x[0].re; 8], [x[0].im; 8]);
    for k in 0..8 {
        (re[k], im[k]) = (x[k].re, x[k].im);
    }
    for square in 0..8 / S::LANES {
        s.transpose(&mut re[square * S::LANES..]);
        s.transpose(&mut im[square * S::LANES..]);
    }
    for k in 0..8 {
        x[k] = Complex { re: re[k], im: im[k] };
    }
}

//! Polynomials modulo X^n - 1 or X^n + 1 and a product of primes, one residue at a time.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;

use super::ntt::{MIN_SIZE, Ntt};
use super::reducer::Reducer;
use super::{Modulus, RnsPoly, Scratch};
use crate::dispatch;
use crate::simd::{Isa, Lanes};

/// Every prime is just below 2 to this power.
pub const PRIME_BITS: u32 = 49;

/// The largest degree of a ring.
pub const MAX_DEGREE: usize = 1 << 17;

/// What X^n equals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// 1.
    Cyclic,
    /// -1.
    Negacyclic,
}

/// A ring, with its chain of primes: the largest below 2^49 that are 1 modulo 2^18, in descending
/// order. A polynomial's modulus is the product of the first few.
pub struct RnsRing {
    isa: Isa,
    degree: usize,
    wrap: Wrap,
    plans: Vec<Ntt>,
}

impl RnsRing {
    /// The ring of a degree from 1 to [`MAX_DEGREE`].
    pub fn new(isa: Isa, degree: usize, wrap: Wrap, primes: usize) -> Self {
        assert!((1..=MAX_DEGREE).contains(&degree), "no ring has degree {degree}");
        let step = 2 * MAX_DEGREE as u64;
        let chain = (1..(1 << PRIME_BITS) / step).rev().filter_map(|k| Modulus::new(k * step + 1));
        let plans = chain.filter_map(|q| Ntt::new(q, Self::padded_len(degree), isa.lanes()));
        Self { isa, degree, wrap, plans: plans.take(primes).collect() }
    }

    /// Doubles in each residue of a polynomial. A transformed one has twice as many.
    pub fn padded_len(degree: usize) -> usize {
        degree.next_power_of_two().max(MIN_SIZE)
    }

    /// Coefficients in a polynomial.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// One prime of the chain.
    pub fn modulus(&self, prime: usize) -> Modulus {
        self.plans[prime].modulus
    }

    /// The product of some primes of the chain, modulo another.
    pub fn product_of(&self, factors: impl IntoIterator<Item = usize>, prime: usize) -> u64 {
        let q = self.modulus(prime);
        factors.into_iter().fold(1, |product, factor| q.mul(product, self.modulus(factor).get()))
    }

    /// Zero, modulo the first `primes`.
    pub fn zero(&self, primes: usize) -> RnsPoly {
        RnsPoly::zero(self.degree, Self::padded_len(self.degree), primes)
    }

    /// The polynomial with these first coefficients, each an integer below 2^47.
    pub fn embed(&self, coefficients: impl IntoIterator<Item = f64>, primes: usize) -> RnsPoly {
        let mut poly = self.zero(primes);
        poly.residues_mut(primes - 1).iter_mut().zip(coefficients).for_each(|(out, x)| *out = x);
        for prime in 0..primes - 1 {
            let (residues, last) = poly.with_last(prime);
            residues.copy_from_slice(last);
        }
        poly
    }

    /// The coefficients as integers of least magnitude, rounded to doubles, by Garner's algorithm.
    pub fn lift(&self, poly: &RnsPoly) -> Vec<f64> {
        let (mut rest, mut weight) = (poly.clone(), 1.0);
        let mut values = vec![0.0; self.degree];
        for prime in (0..poly.primes()).rev() {
            values.iter_mut().zip(rest.residues(prime)).for_each(|(sum, x)| *sum += x * weight);
            weight *= self.modulus(prime).get() as f64;
            self.rescale(&mut rest, prime);
        }
        values
    }

    /// Adds `factor` times `term` to `sum`, modulo one prime.
    pub fn add_multiple(&self, prime: usize, sum: &mut RnsPoly, factor: u64, term: &RnsPoly) {
        self.combine(prime, sum.padded_mut(prime), Combine::AddTimes, factor, term.padded(prime));
    }

    /// Adds `term` to `sum`.
    pub fn add(&self, sum: &mut RnsPoly, term: &RnsPoly) {
        (0..sum.primes()).for_each(|prime| self.add_multiple(prime, sum, 1, term));
    }

    /// Takes `term` from `sum`.
    pub fn subtract(&self, sum: &mut RnsPoly, term: &RnsPoly) {
        for prime in 0..sum.primes() {
            self.add_multiple(prime, sum, self.modulus(prime).get() - 1, term);
        }
    }

    /// `poly` times the integer whose residues are `factors`.
    pub fn scaled(&self, poly: &RnsPoly, factors: &[u64]) -> RnsPoly {
        let mut out = self.zero(factors.len());
        for (prime, &factor) in factors.iter().enumerate() {
            self.add_multiple(prime, &mut out, factor, poly);
        }
        out
    }

    /// Modulus switching: divides by the primes past the first `primes`, and rounds.
    pub fn rescale(&self, poly: &mut RnsPoly, primes: usize) {
        for last in (primes..poly.primes()).rev() {
            for prime in 0..last {
                let factor = self.modulus(prime).inverse(self.modulus(last).get());
                let (residues, remainder) = poly.with_last(prime);
                self.combine(prime, residues, Combine::SubtractThenTimes, factor, remainder);
            }
            poly.set_primes(last);
        }
    }

    /// Fast base extension. With D the product of the primes `from`, it gives `poly` modulo D, plus
    /// a multiple of D, modulo the first `primes`. The result is within D / 2 for each prime of D.
    pub fn extend(&self, poly: &RnsPoly, from: Range<usize>, primes: usize) -> RnsPoly {
        let mut out = self.zero(primes);
        for source in from.clone() {
            let others = from.clone().filter(|&other| other != source);
            let inverse = self.modulus(source).inverse(self.product_of(others.clone(), source));
            let mut share = self.zero(source + 1);
            self.add_multiple(source, &mut share, inverse, poly);
            for prime in 0..primes {
                let (sum, factor) = (out.padded_mut(prime), self.product_of(others.clone(), prime));
                self.combine(prime, sum, Combine::AddTimes, factor, share.padded(source));
            }
        }
        out
    }

    /// Doubles in each entry of a matrix.
    pub fn entry_len(&self) -> usize {
        2 * Self::padded_len(self.degree)
    }

    /// Transforms `poly` modulo one prime into entry `index`, counted by rows, of an aligned
    /// `matrix`. The order of its values depends on the instruction set, so it is not for files.
    pub fn prepare(
        &self,
        prime: usize,
        poly: &RnsPoly,
        matrix: &mut [f64],
        index: usize,
        scratch: &mut Scratch,
    ) {
        let (plan, poly) = (&self.plans[prime], poly.padded(prime));
        dispatch!(self.isa, |simd| plan.prepare(simd, poly, matrix, index, scratch));
    }

    /// The row vector `inputs` times `matrix`, modulo one prime: one output for each column.
    /// The inputs are [padded](RnsPoly::padded) residues modulo any prime of the chain.
    pub fn multiply(
        &self,
        prime: usize,
        inputs: &[&[f64]],
        matrix: &[f64],
        outputs: &mut [&mut RnsPoly],
        scratch: &mut Scratch,
    ) {
        assert_eq!(matrix.len(), inputs.len() * outputs.len() * self.entry_len());
        let plan = &self.plans[prime];
        dispatch!(self.isa, |simd| {
            plan.multiply(simd, inputs, matrix, scratch);
            let products = scratch.outputs.chunks_exact_mut(self.entry_len());
            for (out, halves) in outputs.iter_mut().zip(products) {
                self.fold(plan.reducer(simd), halves, out.padded_mut(prime));
            }
        });
    }

    /// Joins the halves of a product, and reduces it modulo X^n - 1 or X^n + 1.
    #[inline(always)]
    fn fold<S: Lanes>(&self, m: Reducer<S>, halves: &mut [f64], out: &mut [f64]) {
        let s = m.simd;
        let (low, high) = halves.split_at_mut(out.len());
        for (x, y) in cast_slice_mut(low).iter_mut().zip(cast_slice_mut(high)) {
            (*x, *y) = (s.add_f64s(*x, *y), s.sub_f64s(*x, *y));
        }
        let sign = s.splat_f64s(if self.wrap == Wrap::Cyclic { 1.0 } else { -1.0 });
        let used = self.degree.next_multiple_of(S::LANES);
        let terms = cast_slice(halves).iter().zip(halves[self.degree..].chunks_exact(S::LANES));
        for (out, (&x, wrapped)) in cast_slice_mut(&mut out[..used]).iter_mut().zip(terms) {
            *out = m.reduce(s.mul_add_f64s(s.load(wrapped), sign, x));
        }
        out[self.degree..used].fill(0.0);
    }

    fn combine(&self, prime: usize, xs: &mut [f64], how: Combine, factor: u64, ys: &[f64]) {
        let plan = &self.plans[prime];
        let (factor, used) = (plan.modulus.centre(factor) as f64, self.degree.next_multiple_of(8));
        dispatch!(self.isa, |s| {
            let (m, w) = (plan.reducer(s), s.splat_f64s(factor));
            for (x, &y) in cast_slice_mut(&mut xs[..used]).iter_mut().zip(cast_slice(ys)) {
                *x = m.reduce(match how {
                    Combine::AddTimes => s.add_f64s(*x, m.mul(y, w)),
                    Combine::SubtractThenTimes => m.mul(s.sub_f64s(*x, y), w),
                });
            }
        });
    }
}

#[derive(Clone, Copy)]
enum Combine {
    /// x + y w.
    AddTimes,
    /// (x - y) w.
    SubtractThenTimes,
}

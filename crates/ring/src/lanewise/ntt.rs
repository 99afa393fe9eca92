//! The negacyclic NTT, two layers a pass.

use super::{Field, Montgomery};
use crate::modular::Modulus;
use crate::simd::Isa;

/// The bits of the largest prime that doubles can hold with room for lazy sums.
const DOUBLE_BITS: u32 = 50;

/// Vectors that are finished together, in the first-level cache. A power of 4.
const BLOCK: usize = 256;

/// The [`Field`] that a plan's factors are made for.
#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    /// A [`Reducer`](crate::modular::Reducer) of this instruction set.
    Doubles(Isa),
    /// Where the prime is too wide for doubles, or multiply-add is not fused.
    Integers(Montgomery),
}

impl Arithmetic {
    /// The fastest for `modulus`.
    pub fn choose(isa: Isa, modulus: Modulus) -> Self {
        if matches!(isa, Isa::Portable(_)) || modulus.get() >> DOUBLE_BITS != 0 {
            Self::Integers(Montgomery::new(modulus))
        } else {
            Self::Doubles(isa)
        }
    }

    /// [`Field::LANES`].
    pub fn lanes(self) -> usize {
        match self {
            Self::Doubles(isa) => isa.lanes(),
            Self::Integers(_) => 1,
        }
    }
}

/// Value t of a spectrum is the polynomial at [`Self::root`] to the power [`Self::exponent`]`(t)`.
pub struct Ntt {
    arithmetic: Arithmetic,
    modulus: Modulus,
    root: u64,
    forward: Vec<u64>,
    inverse: Vec<u64>,
}

impl Ntt {
    /// A plan for `degree`, a power of two of at least 256. The prime must be 1 modulo twice that.
    pub fn new(arithmetic: Arithmetic, modulus: Modulus, degree: usize) -> Self {
        assert!(degree.is_power_of_two() && degree >= BLOCK);
        let root = modulus.root_of_unity(2 * degree as u64).expect("the prime is 1 modulo 2N");
        let mut plan = Self { arithmetic, modulus, root, forward: vec![], inverse: vec![] };
        [plan.forward, plan.inverse] = [root, modulus.inverse(root)].map(|root| {
            modulus.twiddle_tree(root, degree).into_iter().map(|w| plan.factor(w)).collect()
        });
        plan
    }

    /// The field to run it in.
    pub fn arithmetic(&self) -> Arithmetic {
        self.arithmetic
    }

    /// The root of unity of order 2N that [`Modulus::root_of_unity`] chooses.
    pub fn root(&self) -> u64 {
        self.root
    }

    /// One more than twice the bit reversal of `index`.
    #[inline(always)]
    pub fn exponent(&self, index: usize) -> usize {
        index.reverse_bits() >> (usize::BITS - 1 - self.forward.len().ilog2()) | 1
    }

    /// The word by which [`Field::mul`] multiplies by `residue`.
    #[inline(always)]
    pub fn factor(&self, residue: u64) -> u64 {
        match self.arithmetic {
            Arithmetic::Doubles(_) => (self.modulus.centre(residue) as f64).to_bits(),
            Arithmetic::Integers(field) => field.factor(residue as i64) as u64,
        }
    }

    /// From N coefficients within q to their spectrum, within 2.2q.
    pub fn forward<F: Field>(&self, field: F, data: &mut [F::Vector]) {
        let degree = self.forward.len();
        assert_eq!(data.len(), degree);
        if degree.ilog2() % 2 == 1 {
            halves::<F, false>(field, self.forward[1], data);
        }
        for (index, span) in self.passes() {
            let data = &mut data[index * span.max(BLOCK)..][..span.max(BLOCK)];
            let node = (degree + index * span.max(BLOCK)) / span;
            quarters::<F, false>(field, &self.forward, node, span, data);
        }
    }

    /// From a spectrum within 0.57q to N times its coefficients, within 2q.
    pub fn inverse<F: Field>(&self, field: F, data: &mut [F::Vector]) {
        let degree = self.inverse.len();
        assert_eq!(data.len(), degree);
        for (index, span) in self.passes().rev() {
            let data = &mut data[index * span.max(BLOCK)..][..span.max(BLOCK)];
            let node = (degree + index * span.max(BLOCK)) / span;
            quarters::<F, true>(field, &self.inverse, node, span, data);
        }
        if degree.ilog2() % 2 == 1 {
            halves::<F, true>(field, self.inverse[1], data);
        }
    }

    /// The forward passes, depth first: the size of the nodes that each splits, and which run of
    /// that size or of [`BLOCK`] it covers.
    fn passes(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let degree = self.forward.len();
        (0..degree / BLOCK).flat_map(move |block| {
            let spans = (1..=degree.ilog2() / 2).rev().map(|k| 1usize << (2 * k));
            let begun = spans.filter(move |&span| (block * BLOCK).is_multiple_of(span));
            begun.map(move |span| (block * BLOCK / span.max(BLOCK), span))
        })
    }
}

#[inline(always)]
fn butterfly<F: Field, const INVERSE: bool>(
    f: F,
    x: F::Vector,
    y: F::Vector,
    twiddle: F::Vector,
) -> (F::Vector, F::Vector) {
    if INVERSE {
        (f.add(x, y), f.mul(f.sub(x, y), twiddle))
    } else {
        let product = f.mul(y, twiddle);
        (f.add(x, product), f.sub(x, product))
    }
}

/// The top layer, where the number of layers is odd.
fn halves<F: Field, const INVERSE: bool>(f: F, twiddle: u64, data: &mut [F::Vector]) {
    f.enter(
        #[inline(always)]
        move || {
            let (low, high) = data.split_at_mut(data.len() / 2);
            for (x, y) in low.iter_mut().zip(high) {
                (*x, *y) = butterfly::<F, INVERSE>(f, *x, *y, f.splat(twiddle));
            }
        },
    );
}

/// Two layers of each node of `span` vectors, from node `first` on. Two reductions in each keep
/// forward values within 2.2q and inverse values below q.
fn quarters<F: Field, const INVERSE: bool>(
    f: F,
    tree: &[u64],
    first: usize,
    span: usize,
    data: &mut [F::Vector],
) {
    f.enter(
        #[inline(always)]
        move || {
            let twiddles = tree[first..].iter().zip(tree[2 * first..].as_chunks::<2>().0);
            for (node, (&top, &[left, right])) in data.chunks_exact_mut(span).zip(twiddles) {
                let (top, left, right) = (f.splat(top), f.splat(left), f.splat(right));
                let (low, high) = node.split_at_mut(span / 2);
                let ((a, b), (c, d)) = (low.split_at_mut(span / 4), high.split_at_mut(span / 4));
                for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
                    if INVERSE {
                        let (w, x) = butterfly::<F, true>(f, *a, *b, left);
                        let (y, z) = butterfly::<F, true>(f, *c, *d, right);
                        let (w, y) = butterfly::<F, true>(f, w, y, top);
                        let (x, z) = butterfly::<F, true>(f, x, z, top);
                        (*a, *b, *c, *d) = (f.reduce(w), f.reduce(x), y, z);
                    } else {
                        let (w, y) = butterfly::<F, false>(f, f.reduce(*a), *c, top);
                        let (x, z) = butterfly::<F, false>(f, f.reduce(*b), *d, top);
                        (*a, *b) = butterfly::<F, false>(f, w, x, left);
                        (*c, *d) = butterfly::<F, false>(f, y, z, right);
                    }
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

    use super::*;
    use crate::dispatch;
    use crate::modular::Reducer;

    /// Holds the lanes to Horner's rule. Two of them have the largest inputs allowed.
    fn check<F: Field>(f: F, ntt: &Ntt) {
        let (q, degree) = (ntt.modulus, ntt.forward.len());
        let largest = q.get() as i64 - 1;
        let input = |at: usize| match at % F::LANES {
            1 => largest,
            2 => largest * [1, -1][(at / F::LANES).count_ones() as usize % 2],
            _ => q.centre(q.pow(3, at as u64 * at as u64)),
        };
        let mut data = vec![F::Vector::zeroed(); degree];
        let words = cast_slice_mut::<_, u64>(&mut data).iter_mut();
        words.enumerate().for_each(|(at, word)| *word = F::word(input(at)));
        let residues = |data: &mut [F::Vector]| -> Vec<u64> {
            data.iter_mut().for_each(|x| *x = f.reduce(*x));
            cast_slice(data).iter().map(|&word| q.reduce(F::integer(word))).collect()
        };
        let coefficients = residues(&mut data.clone());

        ntt.forward(f, &mut data);
        for (at, value) in residues(&mut data).into_iter().enumerate().step_by(37) {
            let point = q.pow(ntt.root(), ntt.exponent(at / F::LANES) as u64);
            let lane = coefficients[at % F::LANES..].iter().step_by(F::LANES).rev();
            assert_eq!(value, lane.fold(0, |sum, &c| q.add(q.mul(sum, point), c)));
        }
        ntt.inverse(f, &mut data);
        let scaled: Vec<_> = coefficients.iter().map(|&c| q.mul(c, degree as u64)).collect();
        assert_eq!(residues(&mut data), scaled);
    }

    #[test]
    fn spectra_are_evaluations_at_the_widest_primes() {
        for (bits, degree) in [(17, 256), (50, 512), (50, 1024), (50, 16384), (58, 2048)] {
            let step = 2 * degree as u64;
            let q = (1..(1 << bits) / step).rev().find_map(|k| Modulus::new(k * step + 1)).unwrap();
            for isa in Isa::available() {
                let ntt = Ntt::new(Arithmetic::choose(isa, q), q, degree);
                match ntt.arithmetic() {
                    Arithmetic::Integers(field) => check(field, &ntt),
                    Arithmetic::Doubles(isa) => {
                        dispatch!(isa, |s| check(Reducer::new(s, q.get() as f64), &ntt));
                    }
                }
            }
        }
    }
}

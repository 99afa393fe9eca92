//! The gadget product modulo a prime and modulus raising, by NTT, with one accumulator in each lane.
//!
//! One step is c += (X^a - 1) c C + (X^-a - 1) c C', where C' is there only for a ternary secret.
//! The digits of c go through one buffer, a level at a time. Both products share them and the
//! inverse transform, since the monomials multiply spectra. Every step is exact.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use manyboot_ring::lanewise::{Arithmetic, Field, Ntt};
use manyboot_ring::modular::Reducer;
use manyboot_ring::simd::{Isa, ROUNDER};
use manyboot_ring::{Buffer, dispatch};

use super::rotation::{Accumulators, Counts, PrimeShape, RotationKey};
use super::{Params, prime_keys};

/// Products that are added before a reduction. Each is within 0.8q.
const TERMS: usize = 8;

/// The rotation key, as factors of one [`Arithmetic`].
pub struct Key {
    params: Params,
    shape: PrimeShape,
    ntt: Ntt,
    factors: Buffer,
    /// (root^e - 1) / N for each e below 2N.
    monomials: Vec<u64>,
}

impl Key {
    pub fn expand(params: &Params, shape: PrimeShape, isa: Isa, stored: &[u8]) -> Self {
        let (q, degree) = (shape.field(), params.accumulator.degree);
        let ntt = Ntt::new(Arithmetic::choose(isa, q), q, degree);
        let normaliser = q.inverse(degree as u64);
        let monomial = |power| ntt.factor(q.mul(q.sub(power, 1), normaliser));
        let monomials = q.powers(ntt.root()).take(2 * degree).map(monomial).collect();
        let factors = prime_keys::expand(params, shape, &ntt, stored);
        Self { params: params.clone(), shape, ntt, factors, monomials }
    }

    fn group_in<'a, F: Field + 'a>(&'a self, field: F) -> Box<dyn Accumulators + 'a> {
        let (degree, polys) = (self.params.accumulator.degree, self.params.polys());
        let vectors = |count| Buffer::zeroed(count * F::LANES);
        Box::new(Group {
            key: self,
            field,
            coefficients: vectors(polys * degree),
            digits: vectors(polys * (degree + 1)),
            sums: vectors(degree * polys * self.params.signs()),
            point: vec![Zeroable::zeroed(); polys],
        })
    }
}

impl RotationKey for Key {
    fn group(&self) -> usize {
        self.ntt.arithmetic().lanes()
    }

    fn accumulators(&self, _count: usize) -> Box<dyn Accumulators + '_> {
        match self.ntt.arithmetic() {
            Arithmetic::Integers(field) => self.group_in(field),
            Arithmetic::Doubles(isa) => {
                dispatch!(isa, |s| self.group_in(Reducer::new(s, self.shape.prime as f64)))
            }
        }
    }
}

struct Group<'a, F: Field> {
    key: &'a Key,
    field: F,
    /// Integers from -Q/2 and below Q/2, as \[polynomial]\[coefficient]\[lane].
    coefficients: Buffer,
    /// One level's spectra, and at last the products'. A spare vector after each keeps equal
    /// points out of the same cache set.
    digits: Buffer,
    /// The products of earlier levels, as \[point]\[column]\[sign].
    sums: Buffer,
    /// One point of each digit.
    point: Vec<F::Vector>,
}

impl<F: Field> Accumulators for Group<'_, F> {
    fn modulus(&self) -> u64 {
        self.key.shape.digits.modulus
    }

    fn write(&mut self, accumulator: usize, poly: usize, points: &[u32]) {
        let modulus = self.modulus() as i64;
        let coefficients =
            &mut self.coefficients.vectors_mut::<i64>()[poly * points.len() * F::LANES..];
        for (x, &point) in coefficients[accumulator..].iter_mut().step_by(F::LANES).zip(points) {
            let scaled = i128::from(point as i32) * i128::from(modulus);
            *x = centre(((scaled + (1 << 31)) >> 32) as i64, modulus);
        }
    }

    fn step(&mut self, index: usize, exponents: &[usize], counts: &mut Counts) {
        let Key { params, shape, factors, .. } = self.key;
        let (levels, polys) = (shape.digits.levels(), params.polys());
        let len = params.accumulator.degree * polys * params.signs() * polys;
        let stages = factors.vectors::<u64>()[index * levels * len..].chunks(len);
        for (level, stage) in stages.take(levels).enumerate() {
            self.transform_digits(level, counts);
            let (first, exponents) = (level == 0, (level + 1 == levels).then_some(exponents));
            counts.products += match (params.signs(), polys) {
                (1, _) => self.multiply::<1, 0>(stage, first, exponents),
                (_, 2) => self.multiply::<2, 2>(stage, first, exponents),
                _ => self.multiply::<2, 0>(stage, first, exponents),
            };
        }
        self.add_products(counts);
    }

    fn read(&self, accumulator: usize, poly: usize) -> Vec<i64> {
        let len = self.key.params.accumulator.degree * F::LANES;
        let coefficients = &self.coefficients.vectors::<i64>()[poly * len..][accumulator..len];
        coefficients.iter().step_by(F::LANES).copied().collect()
    }
}

impl<F: Field> Group<'_, F> {
    /// Each polynomial of the accumulators, with its buffer of N vectors.
    fn pairs(&mut self) -> impl Iterator<Item = (&mut [i64], &mut [F::Vector])> {
        let degree = self.key.params.accumulator.degree;
        let buffers =
            self.digits.vectors_mut().chunks_mut(degree + 1).map(move |x| &mut x[..degree]);
        self.coefficients.vectors_mut().chunks_mut(degree * F::LANES).zip(buffers)
    }

    fn transform_digits(&mut self, level: usize, counts: &mut Counts) {
        let (f, key) = (self.field, self.key);
        let digit = key.shape.digits.at(level);
        for (poly, buffer) in self.pairs() {
            let words = cast_slice_mut::<_, u64>(buffer);
            f.enter(
                #[inline(always)]
                move || {
                    for (word, &x) in words.iter_mut().zip(&*poly) {
                        *word = F::word(digit(x));
                    }
                },
            );
            key.ntt.forward(f, buffer);
            counts.transforms += 1;
        }
    }

    /// Adds the digits times one `stage` of the key to the sums. The last level has `exponents`, and
    /// leaves the sums times their monomials in place of the digits. Returns the products made.
    /// `POLYS` is k + r, where short loops are worth unrolling, and else 0.
    fn multiply<const SIGNS: usize, const POLYS: usize>(
        &mut self,
        stage: &[u64],
        first: bool,
        exponents: Option<&[usize]>,
    ) -> usize {
        let (f, key, point) = (self.field, self.key, &mut self.point[..]);
        let pitch = key.params.accumulator.degree + 1;
        let (digits, sums) = (self.digits.vectors_mut(), self.sums.vectors_mut::<F::Vector>());
        let mut lanes = [0; 8];
        lanes.iter_mut().zip(exponents.unwrap_or_default()).for_each(|(lane, &a)| *lane = a);
        f.enter(
            #[inline(always)]
            move || {
                let (zero, mut products) = (F::Vector::zeroed(), 0);
                let point = if POLYS == 0 { point } else { &mut [zero; POLYS] };
                let polys = point.len();
                let matrices = stage.chunks_exact(polys * SIGNS * polys);
                let sums = sums.as_chunks_mut::<SIGNS>().0.chunks_exact_mut(polys);
                for (at, (matrix, sums)) in matrices.zip(sums).enumerate() {
                    for (poly, digit) in point.iter_mut().enumerate() {
                        *digit = digits[poly * pitch + at];
                    }
                    let monomials = match exponents {
                        Some(_) => monomials::<F, SIGNS>(key, at, &lanes),
                        None => [zero; SIGNS],
                    };
                    for (poly, (column, kept)) in
                        matrix.chunks_exact(SIGNS * polys).zip(sums).enumerate()
                    {
                        let mut sum = if first { [zero; SIGNS] } else { *kept };
                        for (row, &digit) in point.iter().enumerate() {
                            for sign in 0..SIGNS {
                                let factor = f.splat(column[sign * polys + row]);
                                sum[sign] = f.add(sum[sign], f.mul(digit, factor));
                                if row % TERMS == TERMS - 1 || row + 1 == polys {
                                    sum[sign] = f.reduce(sum[sign]);
                                }
                                products += 1;
                            }
                        }
                        if exponents.is_none() {
                            *kept = sum;
                            continue;
                        }
                        let mut total = f.mul(sum[0], monomials[0]);
                        for sign in 1..SIGNS {
                            total = f.add(total, f.mul(sum[sign], monomials[sign]));
                        }
                        digits[poly * pitch + at] = f.reduce(total);
                    }
                }
                products
            },
        )
    }

    /// Transforms the products back, scales them from the prime to Q, and adds them.
    fn add_products(&mut self, counts: &mut Counts) {
        let (f, key) = (self.field, self.key);
        let (prime, modulus) = (key.shape.prime as i64, self.modulus() as i64);
        for (poly, buffer) in self.pairs() {
            key.ntt.inverse(f, buffer);
            counts.transforms += 1;
            f.enter(
                #[inline(always)]
                move || {
                    for product in buffer.iter_mut() {
                        *product = f.reduce(*product);
                    }
                    let pairs = poly.iter_mut().zip(cast_slice::<_, u64>(buffer));
                    if modulus == prime {
                        for (x, &y) in pairs {
                            *x = centre(*x + F::integer(y), prime);
                        }
                    } else {
                        for (x, &y) in pairs {
                            let sum = *x + rescale(F::integer(y), prime, modulus);
                            *x = ((sum + modulus / 2) & (modulus - 1)) - modulus / 2;
                        }
                    }
                },
            );
        }
    }
}

/// Point `at` of the spectra of (X^a - 1) / N and (X^-a - 1) / N, with each lane's own a.
#[inline(always)]
fn monomials<F: Field, const SIGNS: usize>(
    key: &Key,
    at: usize,
    lanes: &[usize; 8],
) -> [F::Vector; SIGNS] {
    let (mut vectors, mut odd) = ([F::Vector::zeroed(); SIGNS], key.ntt.exponent(at));
    for vector in &mut vectors {
        for (word, a) in
            cast_slice_mut::<_, u64>(std::slice::from_mut(vector)).iter_mut().zip(lanes)
        {
            *word = key.monomials[a.wrapping_mul(odd) & (key.monomials.len() - 1)];
        }
        odd = odd.wrapping_neg();
    }
    vectors
}

/// From within 3/2 of `modulus` to at least -1/2 of it and below 1/2.
#[inline(always)]
fn centre(x: i64, modulus: i64) -> i64 {
    x - if 2 * x >= modulus { modulus } else { 0 } + if 2 * x < -modulus { modulus } else { 0 }
}

/// round(`x` Q / T), exactly. Doubles guess it to within 1, and the remainder mends the guess.
#[inline(always)]
fn rescale(x: i64, prime: i64, modulus: i64) -> i64 {
    let guess = x as f64 * (modulus as f64 / prime as f64) + ROUNDER;
    let guess = guess.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
    let remainder = (x << modulus.trailing_zeros()).wrapping_sub(guess.wrapping_mul(prime));
    guess + i64::from(remainder > prime / 2) - i64::from(remainder < -(prime / 2))
}

//! The blind rotation and the sample extraction, for any external product: Algorithms 2 and 3.

use manyboot_lattice::Decomposition;

use super::digits::Digits;
use super::{CommonLwe, Params, Product};

/// The work of one blind rotation, counted where it is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Forward and inverse transforms of one polynomial.
    pub transforms: usize,
    /// Products of a digit's spectrum by a key's, at N for each pair of polynomials.
    pub products: usize,
}

/// A [`Product`] in the terms of the code that does it.
pub enum Method {
    Torus(Decomposition),
    Prime(PrimeShape),
}

/// Modulus raising is the gadget product with one digit, and a modulus that is not the prime.
#[derive(Clone, Copy)]
pub struct PrimeShape {
    pub prime: u64,
    /// The digits of an accumulator, with its modulus Q.
    pub digits: Digits,
}

impl Method {
    pub fn of(params: &Params) -> Self {
        let (prime, base_log, modulus) = match params.product {
            Product::Torus { mask, body } => {
                return Self::Torus(Decomposition { rank: params.accumulator.rank, mask, body });
            }
            Product::Gadget { prime, base_log } => (prime, base_log, prime),
            Product::Raised { prime, log2_modulus } => (prime, log2_modulus, 1 << log2_modulus),
        };
        Self::Prime(PrimeShape { prime, digits: Digits { base_log, modulus } })
    }
}

impl PrimeShape {
    /// What a key multiplies a level's digit by: B^level, or round(T / Q).
    pub fn weight(self, level: usize) -> u64 {
        let scale = (self.prime + self.digits.modulus / 2) / self.digits.modulus;
        scale << (level * self.digits.base_log)
    }
}

/// A rotation key, ready for products.
pub trait RotationKey: Send + Sync {
    /// The most accumulators that are best rotated together.
    fn group(&self) -> usize;

    /// From 1 to [`Self::group`] accumulators, all zero.
    fn accumulators(&self, count: usize) -> Box<dyn Accumulators + '_>;
}

/// GLWE ciphertexts with k + r polynomials that go through the key together, which is then read
/// once for all of them.
pub trait Accumulators {
    /// Q.
    fn modulus(&self) -> u64;

    /// Sets one polynomial to points of the 32-bit torus.
    fn write(&mut self, accumulator: usize, poly: usize, points: &[u32]);

    /// Multiplies the message of each body by X^(a s). Each accumulator has its own a in
    /// `exponents`, and s is coefficient `index` of the body's input secret.
    fn step(&mut self, index: usize, exponents: &[usize], counts: &mut Counts);

    /// One polynomial, as integers within Q / 2.
    fn read(&self, accumulator: usize, poly: usize) -> Vec<i64>;
}

/// Rotates `table(value)` by the phase of each body of `inputs`, a group of ciphertexts modulo q.
/// The results are by offset, then by input, and are modulo Q under the accumulator's secrets.
pub fn rotate<'t>(
    params: &Params,
    key: &dyn RotationKey,
    inputs: &[CommonLwe],
    table: impl Fn(usize) -> &'t [u32],
    offsets: &[usize],
) -> (Vec<Vec<CommonLwe>>, Counts) {
    let (degree, box_len) = (params.accumulator.degree, params.box_len());
    let stride = (2 * degree) >> params.log2_modulus;
    let mut accumulators = key.accumulators(inputs.len());
    for (accumulator, input) in inputs.iter().enumerate() {
        for (body, &b) in input.bodies.iter().enumerate() {
            // X^-(b + half a box) times the polynomial whose box m holds entry m.
            let (table, first) = (table(accumulator * params.bodies + body), b as usize * stride);
            let point = |at: usize| match table[at % degree / box_len] {
                entry if at & degree == 0 => entry,
                entry => entry.wrapping_neg(),
            };
            let points: Vec<u32> = (first + box_len / 2..).take(degree).map(point).collect();
            accumulators.write(accumulator, params.accumulator.rank + body, &points);
        }
    }
    let (mut exponents, mut counts) = (Vec::new(), Counts::default());
    for index in 0..params.input.rank {
        exponents.clear();
        exponents.extend(inputs.iter().map(|input| input.mask[index] as usize * stride));
        accumulators.step(index, &exponents, &mut counts);
    }
    let mut results = vec![Vec::new(); offsets.len()];
    for accumulator in 0..inputs.len() {
        let polys: Vec<_> =
            (0..params.polys()).map(|p| accumulators.read(accumulator, p)).collect();
        for (results, offset) in results.iter_mut().zip(offsets) {
            results.push(extract(
                &polys,
                params.accumulator.rank,
                offset * box_len,
                accumulators.modulus(),
            ));
        }
    }
    (results, counts)
}

/// The ciphertext of coefficient `index` of each body. Coefficients are within `modulus` / 2.
pub fn extract(polys: &[Vec<i64>], rank: usize, index: usize, modulus: u64) -> CommonLwe {
    let word = |x: i64| if x < 0 { modulus.wrapping_add_signed(x) } else { x as u64 };
    let (masks, bodies) = polys.split_at(rank);
    let mut mask = Vec::with_capacity(rank * polys[0].len());
    for (low, high) in masks.iter().map(|poly| poly.split_at(index + 1)) {
        mask.extend(low.iter().rev().map(|&x| word(x)));
        mask.extend(high.iter().rev().map(|&x| word(-x)));
    }
    CommonLwe { modulus, mask, bodies: bodies.iter().map(|poly| word(poly[index])).collect() }
}

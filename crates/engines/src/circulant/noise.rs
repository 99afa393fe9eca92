//! The noise model. Variances of accumulators are in units of 1, and all others are on the torus.

use manyboot_lattice::KeySpec;
use manyboot_lattice::torus::rounding_variance;
use manyboot_ring::modular::PRIME_BITS;

use super::gsw::{Gadget, NOISE_SIGMA, SECRET_SIGMA};
use super::part::Part;
use super::{Literal, Params};
use crate::statistics::log2_failure;

/// The variance of a fresh ciphertext's noise. Rounding adds 1/12, and 1 - X doubles the sum.
pub const FRESH: f64 = 2.0 * (NOISE_SIGMA * NOISE_SIGMA + 1.0 / 12.0);

/// The variance of a coefficient of the accumulators' secret s.
const SECRET: f64 = 2.0 * (SECRET_SIGMA * SECRET_SIGMA + 1.0 / 12.0);

/// By how much more s magnifies noise that is a multiple of s already: the fourth moment of its
/// spectrum over the square of the second, 2 for a Gaussian times 3/2 for 1 - X.
const SAME_SECRET: f64 = 3.0;

fn square_of_primes(count: usize) -> f64 {
    (2.0 * f64::from(PRIME_BITS) * count as f64).exp2()
}

/// By how much a product by the secret multiplies the variance of white noise.
pub fn secret_gain(p: usize) -> f64 {
    p as f64 * SECRET
}

/// The variance after modulus switching drops some primes: the rest of it, and the rounding.
pub fn rescaled(p: usize, variance: f64, dropped: usize) -> f64 {
    let rounding = if dropped == 0 { 0.0 } else { (1.0 + secret_gain(p)) / 12.0 };
    variance / square_of_primes(dropped) + rounding
}

/// The variance that an external product or a key switch adds. `rows` is the sum, over the halves
/// of the key, of the variance of a row.
pub fn product(p: usize, gadget: Gadget, rows: f64) -> f64 {
    let digit = |index| {
        let primes = gadget.digit(index).len();
        primes as f64 * square_of_primes(primes) / 12.0
    };
    let digits: f64 = (0..gadget.digits()).map(digit).sum();
    rescaled(p, p as f64 * digits * rows, gadget.primes - gadget.covered)
}

/// The key switches in a scalar product, on average.
fn switches(p: usize, part: &Part) -> f64 {
    // A step reaches a digit's place if no term falls in so long a stretch of the logarithms.
    let reaches = |place| (1.0 - place as f64 / (p - 1) as f64).powi(part.terms as i32);
    let digits: f64 = part.steps.places(p).map(reaches).sum();
    part.terms as f64 * if part.index == 0 { digits } else { 1.0 }
}

/// The variance, on the torus, of the last accumulator. For depth 3 it is that of the worst slot.
pub fn accumulator_variance(literal: &Literal) -> f64 {
    let (p, mut rows, mut variance) = (literal.p, 2.0 * FRESH, 0.0);
    for part in literal.parts() {
        let switch = product(p, part.gadget, FRESH);
        let sum = part.terms as f64 * product(p, part.gadget, rows) + switches(p, &part) * switch;
        variance = sum / square_of_primes(part.gadget.covered);
        // Automorphisms scatter the spectrum, but none follows the last key switch, and in later
        // parts some slots have none at all.
        let unscattered = if part.index == 0 { switch } else { sum };
        let magnified = secret_gain(p) * (sum + (SAME_SECRET - 1.0) * unscattered);
        let other_row = magnified + product(p, part.gadget, 2.0 * FRESH);
        let dropped = part.gadget.covered - literal.gadget_after(part.index + 1).primes;
        rows = rescaled(p, sum, dropped) + rescaled(p, other_row, dropped);
    }
    variance
}

/// The variance that a switch adds for each word of the input mask, and for each unit of the input
/// secret's square norm. A word has about bits / 3 + 1/9 nonzero digits, and is rounded first.
fn switching(to: &KeySpec, words: f64, square_norm: f64) -> f64 {
    let key_noise = to.variance() + rounding_variance(32);
    words * (-to.log2_sigma / 3.0 + 1.0 / 9.0) * key_noise + square_norm * to.variance() / 12.0
}

/// The variance that the switch back to the users' key adds.
pub fn switch_variance(params: &Params) -> f64 {
    let p = params.p;
    switching(&params.user_key(), p as f64, secret_gain(p))
}

/// The variance that packing a full batch adds, with the rounding to the modulus p.
pub fn packing_variance(params: &Params) -> f64 {
    let (user, packed) = (params.user_key(), params.packed_key());
    let rounding = (packed.square_norm() + 1.0) / 12.0 / (params.p as f64).powi(2);
    switching(&packed, (user.degree * packed.degree) as f64, user.square_norm()) + rounding
}

/// log2 of the failure rate by Equation 1 of Paiva et al.: that of Gaussian noise modulo p, of
/// variance (p + N^2 / 2) log2(p*) (p / p*)^2 + w / 12.
pub fn paper_log2_failure(literal: &Literal) -> f64 {
    let (p, slots, bits) = (literal.p as f64, literal.slots as f64, f64::from(literal.switch_bits));
    let switching = (p + slots * slots / 2.0) * bits * (p / bits.exp2()).powi(2);
    log2_failure((switching + literal.weight as f64 / 12.0) / (p * p), literal.plaintext_modulus)
}

/// The variance of the last accumulator once it is rounded to the 32-bit torus.
pub fn extracted_variance(params: &Params) -> f64 {
    let rounding = (1.0 + secret_gain(params.p)) * rounding_variance(32);
    accumulator_variance(params) + rounding
}

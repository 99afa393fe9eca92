//! From a table to the first accumulator, and from the last accumulator to an LWE ciphertext.

use manyboot_lattice::torus::{from_u32, to_u32};
use manyboot_ring::modular::RnsPoly;

use super::gsw::{Clwe, Scheme};

/// The polynomial T for which the constant coefficient of T X^y is entry m + `offset` of `table`,
/// where m is the nearest integer to (y + `shift`) t / p. Entries are scaled to the modulus.
pub(super) fn test_polynomial(
    scheme: &Scheme,
    table: &[u32],
    offset: usize,
    shift: usize,
    primes: usize,
) -> RnsPoly {
    let (ring, t) = (scheme.ring(), table.len());
    let (p, q) = (ring.degree(), ring.modulus(0).get() as f64);
    let entries: Vec<_> = table.iter().map(|&x| from_u32(x) * q).collect();
    let mut poly = ring.zero(primes);
    for (index, coefficient) in poly.residues_mut(0).iter_mut().enumerate() {
        let nearest = (2 * (shift + p - index) * t + p) / (2 * p);
        *coefficient = entries[(nearest + offset % t) % t].round_ties_even();
    }
    // Times the other primes, which makes it zero modulo each of them.
    let factors: Vec<_> = (0..primes).map(|prime| ring.product_of(1..primes, prime)).collect();
    ring.scaled(&poly, &factors)
}

/// The mask and then the body, on the 32-bit torus, that decrypt to the constant coefficient.
pub(super) fn extract(scheme: &Scheme, mut accumulator: Clwe) -> Vec<u32> {
    scheme.rescale(&mut accumulator, 1);
    let (mask, body) = (accumulator.mask.residues(0), accumulator.body.residues(0));
    let unit = 1.0 / scheme.ring().modulus(0).get() as f64;
    let coefficients = mask[..1].iter().chain(mask[1..].iter().rev()).chain(&body[..1]);
    coefficients.map(|x| to_u32(x * unit)).collect()
}

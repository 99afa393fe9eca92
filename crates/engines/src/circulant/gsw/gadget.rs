//! Gadgets whose digits are residues.

use std::ops::Range;

use manyboot_ring::modular::RnsRing;

/// The shape of a GSW ciphertext.
///
/// It multiplies ciphertexts modulo the first `covered` primes, whose residues are the digits. Its
/// own rows have the further primes too. With P their product, row i encrypts the message times P
/// modulo the primes of digit i, and zero modulo the others. Each product is divided by P, which
/// takes the noise of the digits with it. With P = 1 this is the exact CRT gadget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gadget {
    /// Primes in the modulus of the rows.
    pub primes: usize,
    /// Primes in the modulus of the operand and the result: from 1 to `primes`.
    pub covered: usize,
    /// Primes in each digit. The last digit may have fewer.
    pub width: usize,
}

impl Gadget {
    /// One prime in each digit, and no division.
    pub fn exact(primes: usize) -> Self {
        Self { primes, covered: primes, width: 1 }
    }

    /// One prime in each digit, and a division by the last prime.
    pub fn dividing(primes: usize) -> Self {
        Self { primes, covered: primes - 1, width: 1 }
    }

    /// The number of digits.
    pub fn digits(self) -> usize {
        self.covered.div_ceil(self.width)
    }

    /// The primes of one digit.
    pub fn digit(self, index: usize) -> Range<usize> {
        index * self.width..self.covered.min((index + 1) * self.width)
    }

    /// The residues of the gadget's entry for one digit.
    pub fn factors(self, ring: &RnsRing, digit: usize) -> Vec<u64> {
        let factor = |prime| ring.product_of(self.covered..self.primes, prime);
        (0..self.primes)
            .map(|i| if self.digit(digit).contains(&i) { factor(i) } else { 0 })
            .collect()
    }
}

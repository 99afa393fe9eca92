//! Scalar products in the exponent: from ciphertexts of X^(m_i) and clear u_i, X^(sum u_i m_i).
//!
//! The accumulator holds its message as a polynomial in X^(1 / u_i), so that a product by X^(m_i)
//! adds u_i m_i. An automorphism by u_i / u_(i+1) leads to the next term. The terms are sorted by
//! the discrete logarithm of u_i, which makes those ratios small powers of the generator.

use std::cmp::Reverse;

use manyboot_ring::modular::RnsPoly;

use super::{Bank, Clwe, Gadget, Gsw, Prepared, Scheme};

/// Which automorphisms have keys. A step is the discrete logarithm of one. It is written as
/// `unit` times a number in base `radix`, and each nonzero digit costs a key switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    /// What divides every step, and p - 1.
    pub unit: usize,
    /// At least 2.
    pub radix: usize,
}

impl Steps {
    /// The step of each key, for the degree `p`.
    pub fn keyed(self, p: usize) -> impl Iterator<Item = usize> {
        let multiples = move |place| (1..self.radix).map(move |digit| digit * place);
        self.places(p).flat_map(multiples).take_while(move |&step| step < p - 1)
    }

    /// The step that a 1 stands for in each digit.
    pub fn places(self, p: usize) -> impl Iterator<Item = usize> {
        let places = std::iter::successors(Some(self.unit), move |place| Some(place * self.radix));
        places.take_while(move |&place| place < p - 1)
    }
}

/// The keys of scalar products.
pub struct DotKeys {
    /// Which automorphisms it has.
    pub steps: Steps,
    /// A [`Message::Automorphism`](super::Message::Automorphism) for each keyed step.
    pub automorphisms: Bank,
    /// One [`Message::MinusSecret`](super::Message::MinusSecret), for GSW results.
    pub minus_secret: Bank,
}

impl Scheme {
    /// The unit u of the automorphism X to X^u that makes a step.
    pub fn unit_of(&self, step: usize) -> usize {
        self.powers[step]
    }

    /// A ciphertext whose constant coefficient is that of `start` X^(sum u_i m_i). The others are
    /// permuted, as the last automorphism would not move that one.
    pub fn dot_constant(
        &self,
        start: &RnsPoly,
        terms: &[Prepared],
        coefficients: &[u64],
        keys: &DotKeys,
    ) -> Clwe {
        self.accumulate(start, terms, coefficients, keys).0
    }

    /// A GSW ciphertext of X^(`shift` + sum u_i m_i), of the shape `target`. That has at most the
    /// primes that the terms cover, and only its rows are computed.
    pub fn dot_gsw(
        &self,
        shift: usize,
        terms: &[Prepared],
        coefficients: &[u64],
        keys: &DotKeys,
        target: Gadget,
    ) -> Gsw {
        let minus_secret = keys.minus_secret.get(0);
        let gadget = Gadget { primes: minus_secret.gadget.covered, ..target };
        let monomial = self.monomial(shift, gadget.primes);
        let rows = (0..gadget.digits()).map(|digit| {
            let start = self.ring.scaled(&monomial, &gadget.factors(&self.ring, digit));
            let (mut row, log) = self.accumulate(&start, terms, coefficients, keys);
            self.step(&mut row, log, keys);
            row
        });
        let mut gsw = Gsw::new(gadget, rows.collect());
        self.complete(&mut gsw, minus_secret);
        self.shrink(&gsw, target.primes)
    }

    /// The product as a polynomial in X^(1 / u), and the logarithm of u.
    fn accumulate(
        &self,
        start: &RnsPoly,
        terms: &[Prepared],
        coefficients: &[u64],
        keys: &DotKeys,
    ) -> (Clwe, usize) {
        assert_eq!(terms.len(), coefficients.len());
        let nonzero = coefficients.iter().zip(terms).filter(|&(&u, _)| u != 0);
        let mut sorted: Vec<_> = nonzero.map(|(&u, t)| (self.logarithms[u as usize], t)).collect();
        sorted.sort_by_key(|&(log, _)| Reverse(log));
        let mut at = sorted.first().map_or(0, |&(log, _)| log);
        let first = self.p.inverse(self.powers[at] as u64) as usize;
        let mut accumulator = self.trivial(self.permuted(start, first));
        for (log, &term) in sorted {
            self.step(&mut accumulator, at - log, keys);
            self.external_product(&mut accumulator, term);
            at = log;
        }
        (accumulator, at)
    }

    fn step(&self, accumulator: &mut Clwe, step: usize, keys: &DotKeys) {
        let Steps { unit, radix } = keys.steps;
        assert!(step.is_multiple_of(unit), "no keys lead to this coefficient");
        for (position, place) in keys.steps.places(self.ring.degree()).enumerate() {
            let digit = step / place % radix;
            if digit != 0 {
                let key = keys.automorphisms.get(position * (radix - 1) + digit - 1);
                self.automorphism(accumulator, self.powers[digit * place], key);
            }
        }
    }
}

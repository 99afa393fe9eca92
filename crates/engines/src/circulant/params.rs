//! Parameters, and the conditions that they must meet.

use manyboot_lattice::{Distribution, KeySpec};
use manyboot_ring::modular::{IncompleteNtt, MAX_DEGREE, Modulus};
use serde::{Deserialize, Serialize};

use super::noise::accumulator_variance;
use super::primes::{least_level, nearest_primes};
use crate::Error;
use crate::check::{power_of_two, require, within};

const MAX_SLOTS: usize = 1 << 15;
const MAX_PRIMES: usize = 8;

/// When ciphertexts give up a prime of their modulus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shrinking {
    /// Never: the slowest.
    Never,
    /// After each part of the transform, as in the papers.
    EachPart,
    /// Inside each product too: the fastest.
    EachProduct,
}

/// Parameters as written down. The papers' symbols are in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Literal {
    /// Values in a batch (N): a power of two.
    pub slots: usize,
    /// The degree of the accumulators and the modulus of a packed batch: a prime.
    pub p: usize,
    /// Entries in a table, and the modulus of the values (t).
    pub plaintext_modulus: usize,
    /// Layers that the NTT leaves out (l): p must be 1 modulo 2N / 2^level.
    pub level: u32,
    /// Parts of the inverse NTT (rho): 1, 2 or 3.
    pub depth: u32,
    /// Layers in each part after the first.
    pub alpha: u32,
    /// 49-bit primes in the accumulators' modulus Q.
    pub primes: usize,
    /// The keys of users and of packed batches have noise 1 modulo 2 to this power (p*).
    pub switch_bits: u32,
    /// The number of nonzero coefficients in those ternary keys (w).
    pub weight: usize,
    /// The first part has automorphism keys for the steps below this, and for its multiples.
    pub window: usize,
    /// When ciphertexts shrink.
    pub shrinking: Shrinking,
    /// The largest 2-norm of the integer weights applied between two lookups.
    pub norm: f64,
}

/// A [`Literal`] that has been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Params {
    literal: Literal,
    field: Modulus,
}

impl std::ops::Deref for Params {
    type Target = Literal;
    fn deref(&self) -> &Literal {
        &self.literal
    }
}

impl Literal {
    pub(super) fn check_sizes(&self) -> Result<(), Error> {
        power_of_two("N", self.slots, 2..=MAX_SLOTS)?;
        within(&format!("with N = {}, the level", self.slots), self.level, 0..=self.slots.ilog2())?;
        within("the number of bits of p*", self.switch_bits, 8..=32)?;
        within("the weight", self.weight, 2..=self.slots)?;
        require(self.weight.is_multiple_of(2), "the weight must be even, for as many of 1 as of -1")
    }

    fn check_p(&self) -> Result<Modulus, Error> {
        let Self { slots, p, level, .. } = *self;
        let complaint = match Modulus::new(p as u64).filter(|_| p > 2) {
            _ if p >= MAX_DEGREE => format!("p = {p} is not below {MAX_DEGREE}"),
            None => format!("p = {p} is not an odd prime"),
            Some(modulus) if least_level(slots, p) <= level => return Ok(modulus),
            Some(_) => format!(
                "p = {p} has no root of unity of order {}; level {} works for this p",
                (2 * slots) >> level,
                least_level(slots, p)
            ),
        };
        Err(Error::Parameters(format!("{complaint}; {}", nearest_primes(slots, level, p))))
    }

    fn check_transform(&self) -> Result<(), Error> {
        let Self { slots, level, depth, .. } = *self;
        within("the length of a table", self.plaintext_modulus, 2..=self.p)?;
        within("the depth", depth, 1..=3)?;
        let most = (slots.ilog2() - level).checked_div(depth - 1).unwrap_or(0);
        let name = format!("with N = {slots}, level {level} and depth {depth}, alpha");
        within(&name, self.alpha, 0..=most)?;
        within("the window", self.window, 2..=MAX_DEGREE)?;
        within("the norm", self.norm, 1.0..=1e6)
    }

    fn check_primes(&self) -> Result<(), Error> {
        let Self { primes, depth, .. } = *self;
        // Eight standard deviations of the accumulator's noise must fit in half a box.
        let limit = (16.0 * self.plaintext_modulus as f64).powi(-2);
        let enough = |&primes: &usize| accumulator_variance(&Self { primes, ..*self }) <= limit;
        let least = (depth as usize + 1..MAX_PRIMES).find(enough).unwrap_or(MAX_PRIMES);
        let complaint = format!(
            "too few primes: with {primes}, the noise of depth {depth} drowns the values; {least} work"
        );
        require(primes >= least, &complaint)?;
        within("the number of primes", primes, least..=MAX_PRIMES)
    }
}

impl Params {
    /// Checks a literal. The error names the first condition broken, and values that work.
    pub fn new(literal: Literal) -> Result<Self, Error> {
        literal.check_sizes()?;
        let field = literal.check_p()?;
        literal.check_transform()?;
        literal.check_primes()?;
        Ok(Self { literal, field })
    }

    /// Arithmetic modulo p.
    pub fn field(&self) -> Modulus {
        self.field
    }

    /// The key of packed batches.
    pub fn packed_key(&self) -> KeySpec {
        let Literal { slots, weight, switch_bits, .. } = self.literal;
        let secret = Distribution::SparseTernary { weight };
        KeySpec { rank: 1, degree: slots, secret, log2_sigma: -f64::from(switch_bits) }
    }

    /// The key of users' ciphertexts: another of the same shape, but of degree at least 256.
    pub fn user_key(&self) -> KeySpec {
        KeySpec { degree: self.slots.max(256), ..self.packed_key() }
    }

    pub(super) fn ntt(&self) -> IncompleteNtt {
        IncompleteNtt::new(self.field, self.slots, self.level).expect("p was checked")
    }
}

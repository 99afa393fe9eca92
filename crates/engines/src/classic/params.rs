//! Parameters, and the conditions that they must meet.

use manyboot_lattice::{Distribution, Gadget, KeySpec, Seeded};
use manyboot_ring::fft::Fft;
use manyboot_ring::lanewise::Montgomery;
use manyboot_ring::modular::Modulus;
use serde::{Deserialize, Serialize};

use super::switch;
use crate::check::{MAX_MEMORY, check_gadget, power_of_two, require, within};
use crate::{Engine, Error};

const MAX_DEGREE: usize = 16384;

/// Parameters as written down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Literal {
    /// The precision of a table.
    pub bits: usize,
    /// The largest 2-norm of the integer weights applied between two lookups.
    pub norm: f64,
    /// r: the values that share one mask and one rotation. Each has secrets of its own.
    pub bodies: usize,
    /// Users see each polynomial of the accumulator's secret as this many of a smaller degree:
    /// part p holds every `parts`-th coefficient from p on.
    pub parts: usize,
    /// log2 of q, the modulus of the ciphertexts that are decrypted in the exponent.
    pub log2_modulus: usize,
    /// The external product.
    pub product: Product,
    /// The key of the accumulators and, in `parts`, of users' ciphertexts.
    pub accumulator: KeySpec,
    /// The LWE key that is decrypted in the exponent. Its rank is n, and its degree 1.
    pub input: KeySpec,
    /// The switch from the accumulator's key to the input key.
    pub key_switch: KeySwitch,
    /// The gadget that moves users' ciphertexts to and from a common mask, where `bodies` > 1.
    pub common_gadget: Gadget,
}

/// How an accumulator is multiplied by an encrypted bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Product {
    /// Approximate digits of the torus, by FFT.
    Torus {
        /// The gadget for the mask.
        mask: Gadget,
        /// The gadget for the bodies.
        body: Gadget,
    },
    /// Exact digits modulo a prime, by NTT.
    Gadget {
        /// Q, which is 1 modulo 2N.
        prime: u64,
        /// log2 of the base.
        base_log: usize,
    },
    /// Modulus raising: one product modulo a prime, scaled back down to a power of two.
    Raised {
        /// T, which is 1 modulo 2N.
        prime: u64,
        /// log2 of Q, the accumulator's modulus.
        log2_modulus: usize,
    },
}

/// An LWE key switch with signed digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeySwitch {
    /// log2 of the modulus of its key.
    pub log2_modulus: usize,
    /// The top bits of each mask word that the digits cover.
    pub precision: usize,
    /// log2 of the base.
    pub base_log: usize,
    /// Whether the key has a row for each magnitude of a digit, so that no noise is multiplied.
    pub tabulated: bool,
}

/// A [`Literal`] that has been checked.
#[derive(Clone, Debug)]
pub struct Params(Literal);

impl std::ops::Deref for Params {
    type Target = Literal;
    fn deref(&self) -> &Literal {
        &self.0
    }
}

impl Params {
    /// Checks `literal`. The error names the first condition that it breaks.
    pub fn new(literal: Literal) -> Result<Self, Error> {
        let params = Self(literal);
        params.check_keys()?;
        params.check_product()?;
        params.check_shape()?;
        let stored: usize = params.sections().iter().map(|&(_, len)| len).sum();
        let (keys, batch) = params.memory();
        let fits = stored + keys + batch <= MAX_MEMORY;
        require(fits, "a lookup would take more than 64 GiB of memory")?;
        let quick = switch::mask_bytes(&params) <= MAX_MEMORY;
        require(quick, "the key switch's masks would pass 64 GiB: lower key_switch.base_log")?;
        Ok(params)
    }

    /// k + r: the polynomials of an accumulator.
    pub fn polys(&self) -> usize {
        self.accumulator.rank + self.bodies
    }

    /// The nonzero values of an input coefficient: 1, and perhaps -1. Each has a GGSW ciphertext.
    pub fn signs(&self) -> usize {
        if self.input.secret == Distribution::Binary { 1 } else { 2 }
    }

    /// The coefficients that hold one entry of a table.
    pub(super) fn box_len(&self) -> usize {
        self.accumulator.degree >> self.bits
    }

    /// How keys on the torus under an accumulator secret are stored.
    pub(super) fn format(&self) -> Seeded {
        Seeded::for_keys(self.accumulator)
    }

    /// The accumulator's key as users see it.
    pub(super) fn user_key(&self) -> KeySpec {
        let KeySpec { rank, degree, .. } = self.accumulator;
        KeySpec { rank: rank * self.parts, degree: degree / self.parts, ..self.accumulator }
    }

    /// Where coefficient `index` of the user's secret stands in the accumulator's.
    pub(super) fn place(&self, index: usize) -> usize {
        let degree = self.accumulator.degree;
        let (within, len) = (index & (degree - 1), degree >> self.parts.ilog2());
        index - within + (within & (len - 1)) * self.parts + (within >> len.ilog2())
    }

    /// log2 of the modulus of the keys under an accumulator secret.
    pub(super) fn log2_key_modulus(&self) -> f64 {
        match self.product {
            Product::Torus { .. } => 64.0,
            Product::Gadget { prime, .. } | Product::Raised { prime, .. } => (prime as f64).log2(),
        }
    }

    fn check_keys(&self) -> Result<(), Error> {
        within("accumulator.rank", self.accumulator.rank, 1..=8)?;
        power_of_two("accumulator.degree", self.accumulator.degree, Fft::MIN_DEGREE..=MAX_DEGREE)?;
        within("input.rank", self.input.rank, 1..=4096)?;
        require(self.input.degree == 1, "input.degree must be 1: input.rank is the dimension")?;
        for (name, key) in [("accumulator", self.accumulator), ("input", self.input)] {
            let uniform = matches!(key.secret, Distribution::Binary | Distribution::Ternary);
            require(uniform, &format!("{name}.secret must be binary or ternary"))?;
            within(&format!("{name}.log2_sigma"), key.log2_sigma, -62.0..=-6.0)?;
        }
        within("bodies", self.bodies, 1..=32)?;
        power_of_two("parts", self.parts, 1..=self.accumulator.degree / Fft::MIN_DEGREE)
    }

    fn check_product(&self) -> Result<(), Error> {
        check_gadget("common_gadget", self.common_gadget)?;
        let (prime, name, digit_bits) = match self.product {
            Product::Torus { mask, body } => {
                check_gadget("product.mask", mask)?;
                return check_gadget("product.body", body);
            }
            Product::Gadget { prime, base_log } => (prime, "product.base_log", base_log),
            Product::Raised { prime, log2_modulus } => {
                (prime, "product.log2_modulus", log2_modulus)
            }
        };
        within("product.prime", prime, 1 << 16..=1 << Montgomery::MAX_BITS)?;
        require(Modulus::new(prime).is_some(), &format!("product.prime is {prime}, not a prime"))?;
        let order = 2 * self.accumulator.degree as u64;
        require(prime % order == 1, &format!("product.prime is {prime}, not 1 modulo {order}"))?;
        within(name, digit_bits, 2..=(prime.ilog2() as usize).div_ceil(2))?;
        require(
            self.accumulator.log2_sigma + self.log2_key_modulus() >= 0.0,
            "accumulator.log2_sigma is so low that the noise would round to zero",
        )
    }

    fn check_shape(&self) -> Result<(), Error> {
        within(
            "log2_modulus",
            self.log2_modulus,
            3..=self.accumulator.degree.ilog2() as usize + 1,
        )?;
        within("bits", self.bits, 1..=self.log2_modulus - 2)?;
        within("norm", self.norm, 1.0..=1e6)?;
        let KeySwitch { log2_modulus, precision, base_log, .. } = self.key_switch;
        within("key_switch.log2_modulus", log2_modulus, self.log2_modulus..=48)?;
        within("key_switch.precision", precision, 2..=log2_modulus)?;
        within("key_switch.base_log", base_log, 1..=precision.min(12))?;
        require(
            self.input.log2_sigma + log2_modulus as f64 >= 0.0,
            "input.log2_sigma is so low that the noise would round to zero",
        )
    }
}

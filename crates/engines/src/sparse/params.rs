//! Parameters, and the conditions that they must meet.

use manyboot_lattice::packing::{Packing, Selection};
use manyboot_lattice::{Decomposition, Distribution, Gadget, KeySpec, Seeded};
use manyboot_ring::fft::Fft;
use serde::{Deserialize, Serialize};

use super::gaps;
use crate::check::{MAX_MEMORY, check_gadget, power_of_two, require, within};
use crate::{Engine, Error};

const MAX_DEGREE: usize = 16384;
const MAX_WEIGHT: usize = 256;
/// Key generation draws about 2^this many secrets at the most.
const MAX_REJECTION_BITS: f64 = 12.0;

/// Parameters as written down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Literal {
    /// The precision of a table.
    pub bits: usize,
    /// The largest 2-norm of the integer weights applied between two lookups.
    pub norm: f64,
    /// The radices in which a gap is written, lowest first. Each costs one pass for each gap.
    pub taps: Vec<usize>,
    /// An accumulator has this many times the degree of its key.
    pub parts: usize,
    /// Signed binary digits in the switch to the input key.
    pub switch_levels: usize,
    /// The gadget for an accumulator's mask.
    pub mask_gadget: Gadget,
    /// The gadget for an accumulator's body.
    pub body_gadget: Gadget,
    /// The key of the accumulators and of users' ciphertexts.
    pub accumulator: KeySpec,
    /// The sparse key that is decrypted in the exponent. Its degree is the batch size.
    pub input: KeySpec,
    /// The first step of a lookup.
    pub packing: Packing,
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
        params.check_shape()?;
        params.check_secrets_exist()?;
        let (keys, batch) = params.memory();
        require(keys + batch <= MAX_MEMORY, "a lookup would take more than 64 GiB of memory")?;
        Ok(params)
    }

    /// Values in a full batch.
    pub fn slots(&self) -> usize {
        self.input.degree
    }

    /// The nonzero coefficients of the input secret.
    pub fn weight(&self) -> usize {
        self.input.secret.weight().unwrap_or(0)
    }

    /// The order of X.
    pub fn modulus(&self) -> usize {
        2 * self.parts * self.accumulator.degree
    }

    /// The coefficients of one part that hold one entry of a table.
    pub fn box_in_part(&self) -> usize {
        self.accumulator.degree >> self.bits
    }

    /// Every gap of the input secret is less than this.
    pub(super) fn gap_bound(&self) -> usize {
        self.taps.iter().product()
    }

    /// The taps of each digit of a gap, and the slots that one of them moves.
    pub fn digits(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.taps.iter().scan(1, |step, &taps| Some((taps, std::mem::replace(step, *step * taps))))
    }

    /// The rows of a GGSW ciphertext under the accumulator secret.
    pub fn rows(&self) -> Decomposition {
        Decomposition {
            rank: self.accumulator.rank,
            mask: self.mask_gadget,
            body: self.body_gadget,
        }
    }

    /// How keys under the accumulator secret are stored.
    pub fn format(&self) -> Seeded {
        Seeded::for_keys(self.accumulator)
    }

    pub(super) fn gap_rejection_bits(&self) -> f64 {
        gaps::gap_rejection_bits(self.slots(), self.weight(), self.gap_bound())
    }

    pub(super) fn selection_rejection_bits(&self) -> f64 {
        let weight = self.accumulator.secret.weight().unwrap_or(0);
        let bits = |s| gaps::block_rejection_bits(self.accumulator.dimension(), weight, s);
        self.packing.selection.map_or(0.0, bits)
    }

    fn check_keys(&self) -> Result<(), Error> {
        let keys = [("accumulator", self.accumulator, 8), ("packing.key", self.packing.key, 1)];
        for (name, key, max_rank) in keys.into_iter().chain([("input", self.input, 1)]) {
            within(&format!("{name}.rank"), key.rank, 1..=max_rank)?;
            power_of_two(&format!("{name}.degree"), key.degree, Fft::MIN_DEGREE..=MAX_DEGREE)?;
            within(&format!("{name}.log2_sigma"), key.log2_sigma, -62.0..=-6.0)?;
            let weight = key.secret.weight().unwrap_or(1);
            within(&format!("{name}.secret.weight"), weight, 1..=key.dimension())?;
            require(
                key.secret != Distribution::Gaussian,
                &format!("{name}.secret may not be Gaussian"),
            )?;
            if let Distribution::SparseGeneral { bound, .. } = key.secret {
                require(name == "input", "only the input secret may be sparse-general")?;
                within("input.secret.bound", bound, 1..=16)?;
                require(self.parts == 1, "a sparse-general input secret needs parts = 1")?;
            }
        }
        require(self.input.secret.weight().is_some(), "the input secret must be sparse")?;
        within("input.secret.weight", self.weight(), 1..=MAX_WEIGHT)?;
        require(
            self.packing.key.degree == self.slots(),
            "packing.key.degree must equal input.degree",
        )
    }

    fn check_shape(&self) -> Result<(), Error> {
        check_gadget("mask_gadget", self.mask_gadget)?;
        check_gadget("body_gadget", self.body_gadget)?;
        check_gadget("packing.gadget", self.packing.gadget)?;
        within("bits", self.bits, 1..=self.accumulator.degree.ilog2() as usize - 1)?;
        within("norm", self.norm, 1.0..=1e6)?;
        power_of_two("parts", self.parts, 1..=64)?;
        within("switch_levels", self.switch_levels, 4..=30)?;
        within("the number of taps entries", self.taps.len(), 1..=14)?;
        let mut step = 1;
        for &taps in &self.taps {
            // One pass may wrap a slot at most once.
            within("an entry of taps", taps, 2..=(self.slots() / step + 1).min(1024))?;
            step *= taps;
        }
        if let Some(Selection { block, picks }) = self.packing.selection {
            power_of_two("packing.selection.block", block, 2..=Fft::MIN_DEGREE)?;
            within("packing.selection.picks", picks, 1..=block)?;
            let sparse = self.accumulator.secret.weight().is_some_and(|weight| weight <= 1024);
            require(sparse, "packing.selection needs an accumulator secret of weight up to 1024")?;
        }
        Ok(())
    }

    fn check_secrets_exist(&self) -> Result<(), Error> {
        require(
            self.gap_rejection_bits() <= MAX_REJECTION_BITS,
            "almost no input secret has all its gaps below the product of taps: raise taps",
        )?;
        require(
            self.selection_rejection_bits() <= MAX_REJECTION_BITS,
            "almost no accumulator secret fits packing.selection: raise picks",
        )
    }
}

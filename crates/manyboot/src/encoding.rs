//! Integers as points of the torus, and the ranges that tell them apart.
//!
//! The integer v is the point v / t, where t is the plaintext modulus. A range of at most t values
//! picks v out of its residue, so negative and offset ranges cost nothing.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What to do about an array whose range has grown too wide.
pub const NARROW: &str =
    "declare tighter ranges, narrow partial results by a lookup first, or take a larger preset";

/// The point `value` / `modulus` as a 32-bit word.
pub fn encode(value: i128, modulus: usize) -> u32 {
    let (residue, modulus) = (value.rem_euclid(modulus as i128) as u64, modulus as u64);
    (((residue << 32) + modulus / 2) / modulus) as u32
}

/// The integer from `least` up whose point is nearest to `phase`; ties go up, as in a lookup.
pub fn decode(phase: u32, modulus: usize, least: i64) -> i128 {
    let residue = (i128::from(phase) * modulus as i128 + (1 << 31)) >> 32;
    i128::from(least) + (residue - i128::from(least)).rem_euclid(modulus as i128)
}

/// The integers from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub min: i64,
    pub max: i64,
}

impl Span {
    /// Refuses an empty range, and one of more than `limit` values.
    pub fn new(range: RangeInclusive<i64>, limit: usize) -> Result<Self> {
        let span = Self { min: *range.start(), max: *range.end() };
        if span.min > span.max {
            return Err(Error::Range(format!(
                "the range {span} is empty: its least value comes first"
            )));
        }
        span.check_len("the range", limit, "narrow it, or take a larger preset")
            .map_err(Error::Range)
    }

    /// The least span that holds all `values`; 0 to 0 if there are none.
    pub fn covering(values: impl IntoIterator<Item = i64>) -> Self {
        let spans = values.into_iter().map(|value| Self { min: value, max: value });
        spans.reduce(Self::union).unwrap_or(Self { min: 0, max: 0 })
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The number of values, if a `usize` can hold it.
    pub fn len(self) -> usize {
        usize::try_from(self.max.abs_diff(self.min)).map_or(usize::MAX, |len| len.saturating_add(1))
    }

    pub fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn range(self) -> RangeInclusive<i64> {
        self.min..=self.max
    }

    /// Itself, or a complaint that `what` spans more than `limit` values.
    pub fn check_len(
        self,
        what: &str,
        limit: usize,
        way_out: &str,
    ) -> std::result::Result<Self, String> {
        if self.len() <= limit {
            return Ok(self);
        }
        Err(format!(
            "{what}, {self}, spans {} values, but the widest allowed is {limit}: {way_out}",
            self.len()
        ))
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}

//! The primes that a batch size and a level allow.

use std::ops::Range;

use manyboot_ring::modular::{MAX_DEGREE, Modulus};

use super::Literal;
use super::noise::paper_log2_failure;
use crate::Error;
use crate::check::within;

/// A prime that works, and what it gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The prime.
    pub p: usize,
    /// The least level that allows it.
    pub level: u32,
    /// [`paper_log2_failure`] with it.
    pub log2_failure: f64,
}

/// The least level for which an odd p has the root of unity.
pub(super) fn least_level(slots: usize, p: usize) -> u32 {
    (2 * slots).ilog2().saturating_sub((p - 1).trailing_zeros())
}

/// The allowed primes in `range`.
fn allowed(
    slots: usize,
    level: u32,
    range: Range<usize>,
) -> impl DoubleEndedIterator<Item = usize> {
    let candidates = (1..MAX_DEGREE).step_by((2 * slots) >> level);
    candidates.filter(move |p| range.contains(p) && Modulus::new(*p as u64).is_some())
}

/// Names the allowed primes on each side of `p`, for an error.
pub(super) fn nearest_primes(slots: usize, level: u32, p: usize) -> String {
    let below = allowed(slots, level, 0..p).next_back();
    let above = allowed(slots, level, p.saturating_add(1)..MAX_DEGREE).next();
    let nearest: Vec<_> = below.iter().chain(&above).map(|prime| prime.to_string()).collect();
    format!(
        "the nearest primes that N = {slots} allows at level {level}: {}",
        nearest.join(" and ")
    )
}

/// Every prime below 2^17 that could stand for p in `literal`, in ascending order.
pub fn search_primes(literal: &Literal) -> Result<Vec<Candidate>, Error> {
    literal.check_sizes()?;
    within("the length of a table", literal.plaintext_modulus, 2..=MAX_DEGREE)?;
    let candidate = |p: usize| Candidate {
        p,
        level: least_level(literal.slots, p),
        log2_failure: paper_log2_failure(&Literal { p, ..*literal }),
    };
    let primes = allowed(literal.slots, literal.level, literal.plaintext_modulus..MAX_DEGREE);
    Ok(primes.map(candidate).collect())
}

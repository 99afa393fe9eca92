//! The primes that a batch size and a level allow.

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

fn allowed(slots: usize, level: u32) -> impl Iterator<Item = usize> {
    (1..MAX_DEGREE).step_by((2 * slots) >> level).filter(|&p| Modulus::new(p as u64).is_some())
}

/// Names the allowed primes on each side of `p`, for an error.
pub(super) fn nearest_primes(slots: usize, level: u32, p: usize) -> String {
    let below = allowed(slots, level).take_while(|&prime| prime < p).last();
    let nearest = below.into_iter().chain(allowed(slots, level).find(|&prime| prime > p));
    let nearest: Vec<_> = nearest.map(|prime| prime.to_string()).collect();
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
    let primes = allowed(literal.slots, literal.level);
    Ok(primes.filter(|&p| p >= literal.plaintext_modulus).map(candidate).collect())
}

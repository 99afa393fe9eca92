//! What the tests of the three engines share.

#![allow(dead_code, unused_imports, reason = "each engine's tests use a part of it")]

mod extremes;
mod rig;

pub use extremes::{NOT_FINITE, check_extremes};
use manyboot_engines::Engine;
use manyboot_engines::statistics::log2_failure;
use manyboot_lattice::SecretRng;
use manyboot_ring::simd::Isa;
pub use rig::Rig;

/// The fastest path, or the one that `MANYBOOT_SIMD` names.
pub fn isa() -> Isa {
    Isa::chosen().unwrap()
}

pub fn random(count: usize, bound: usize, rng: &mut SecretRng) -> Vec<u32> {
    (0..count).map(|_| rng.below(bound as u64) as u32).collect()
}

/// log2 of the chance that a lookup fails at the largest norm, for terms of `variance`.
pub fn failure(engine: &dyn Engine, variance: f64) -> f64 {
    let layout = engine.layout();
    log2_failure(
        layout.norm.powi(2) * variance + engine.packing_variance(),
        layout.plaintext_modulus,
    )
}

pub fn key_bytes(engine: &dyn Engine) -> usize {
    engine.sections().iter().map(|&(_, len)| len).sum()
}

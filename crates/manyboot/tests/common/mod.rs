#![allow(dead_code, reason = "each test file uses its own share")]

use manyboot::{ClientKey, Preset, ServerKey};
use manyboot_lattice::SecretRng;

pub fn keys(preset: &str) -> (ClientKey, ServerKey) {
    manyboot::keygen(&Preset::named(preset).unwrap().allow_weak()).unwrap()
}

pub fn random(seed: u64, count: usize, bound: u64) -> Vec<i64> {
    let mut rng = SecretRng::insecure(seed);
    (0..count).map(|_| rng.below(bound) as i64).collect()
}

/// The message of an error, which must be one line.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: manyboot::Result<T>) -> String {
    let message = result.unwrap_err().to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
    message
}

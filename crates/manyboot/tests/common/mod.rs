#![allow(dead_code, reason = "each test file uses its own share")]

use std::path::{Path, PathBuf};

pub mod forgery;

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

/// The folder of each set of stored files, in every format version.
pub fn corpus_sets() -> Vec<PathBuf> {
    let folders = |parent: PathBuf| {
        let entries = parent.read_dir().unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|path| path.is_dir())
    };
    // The fuzzer is another package.
    let places = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let corpus = places
        .map(|root| root.join("crates/manyboot/tests/corpus"))
        .find(|it| it.is_dir())
        .unwrap();
    let mut sets: Vec<_> = folders(corpus).flat_map(folders).collect();
    sets.sort();
    sets
}

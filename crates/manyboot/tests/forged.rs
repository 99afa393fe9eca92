//! Headers and parameters with any numbers in them. The fuzzer runs the same checks for longer.

#![allow(clippy::unwrap_used)]

mod common;

use std::fs;

use common::corpus_sets;
use common::forgery::{generate_and_use, load_and_use, split};
use manyboot_lattice::SecretRng;

const NUMBERS: &str = "0 1 2 3 4 5 8 16 31 32 48 64 256 512 4096 65536 4294967295 4294967296 \
    9223372036854775807 9223372036854775808 18446744073709551615 1e308";

/// `text` with one or two of its runs of digits replaced.
fn altered(text: &str, rng: &mut SecretRng) -> String {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let (mut runs, numbers): (Vec<_>, Vec<_>) = (runs.collect(), NUMBERS.split(' ').collect());
    for _ in 0..=rng.below(2) {
        let place = 1 + 2 * rng.below(runs.len() as u64 / 2) as usize;
        runs[place] = numbers[rng.below(numbers.len() as u64) as usize].as_bytes();
    }
    String::from_utf8(runs.concat()).unwrap()
}

#[test]
fn altered_headers_are_refused_or_safe_to_use() {
    let (mut rng, mut outcomes) = (SecretRng::insecure(1), [0, 0]);
    for entry in corpus_sets().iter().flat_map(|set| set.read_dir().unwrap()) {
        let path = entry.unwrap().path();
        if path.extension().is_none() {
            let header = String::from_utf8(split(&fs::read(&path).unwrap()).0.to_vec()).unwrap();
            assert!(load_and_use(header.as_bytes(), &[]), "{path:?}");
            for _ in 0..40 {
                outcomes[usize::from(load_and_use(
                    altered(&header, &mut rng).as_bytes(),
                    &rng.seed(),
                ))] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn altered_parameters_are_refused_or_safe_to_use() {
    let (mut rng, mut outcomes) = (SecretRng::insecure(2), [0, 0]);
    for text in corpus_sets().iter().flat_map(|set| fs::read_to_string(set.join("parameters.toml")))
    {
        for _ in 0..120 {
            outcomes[usize::from(generate_and_use(&altered(&text, &mut rng), &rng.seed()))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

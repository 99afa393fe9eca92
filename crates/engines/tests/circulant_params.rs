//! The circulant engine's presets, failure rates, prime search and refusals.

use manyboot_engines::Engine;
use manyboot_engines::circulant::noise::paper_log2_failure;
use manyboot_engines::circulant::{Literal, Params, presets, search_primes};
use manyboot_engines::statistics::log2_failure;

fn preset(name: &str) -> Literal {
    presets().into_iter().find(|preset| preset.0 == name).expect("a preset").1
}

fn failure(literal: Literal) -> f64 {
    let params = Params::new(literal).expect("valid");
    let variance = literal.norm.powi(2) * params.output_variance() + params.packing_variance();
    log2_failure(variance, literal.plaintext_modulus)
}

/// Table 2 of Paiva et al.: N, p, the least level, and log2 of the failure rate at 7, 8 and 9 bits.
const TABLE_2: [(usize, usize, u32, [&str; 3]); 8] = [
    (1024, 12289, 0, ["-62.4", "-17.3", "-5.4"]),
    (1024, 7681, 2, ["-30.0", "-8.8", "-3.0"]),
    (1024, 7937, 3, ["-31.7", "-9.3", "-3.1"]),
    (1024, 16001, 4, ["-88.8", "-24.1", "-7.2"]),
    (2048, 7681, 3, ["-147.8", "-39.1", "-11.2"]),
    (2048, 7937, 4, ["-157.2", "-41.5", "-11.8"]),
    (2048, 12289, 0, ["-350.3", "-90.2", "-24.4"]),
    (2048, 15361, 2, ["-516.3", "-131.9", "-35.0"]),
];

#[test]
fn equation_1_gives_all_of_table_2() {
    for (slots, p, level, rates) in TABLE_2 {
        let literal = preset(&format!("paper-ntt-{slots}-{p}"));
        assert_eq!((literal.slots, literal.p, literal.level), (slots, p, level));
        for (plaintext_modulus, rate) in [128, 256, 512].into_iter().zip(rates) {
            let literal = Literal { plaintext_modulus, ..literal };
            assert_eq!(format!("{:.1}", paper_log2_failure(&literal)), rate);
            // Our digits add less noise than the paper's, and the body's rounding a little more.
            let ratio = failure(literal) / paper_log2_failure(&literal);
            assert!((0.98..1.13).contains(&ratio), "{literal:?}: {ratio}");
        }
    }
}

#[test]
fn the_secure_preset_fails_less_than_once_in_2_to_the_128() {
    let literal = preset("circulant7");
    assert_eq!(literal.plaintext_modulus, 128);
    assert!(failure(literal) < -128.0, "{}", failure(literal));
}

#[test]
fn the_search_finds_the_primes_of_figure_3() {
    let search = |level| {
        let found = search_primes(&Literal { level, ..preset("paper-ntt-1024-7937") }).unwrap();
        Vec::from_iter(found.into_iter().filter(|found| (1 << 12..1 << 15).contains(&found.p)))
    };
    assert_eq!(Vec::from_iter(search(0).iter().map(|found| found.p)), [12289, 18433]);
    let found = search(4);
    let prime = |p: &usize| (2..*p).all(|d| !p.is_multiple_of(d));
    assert!(found.iter().map(|found| found.p).eq((4097..1 << 15).step_by(128).filter(prime)));
    let largest_below = |bound| found.iter().rfind(|found| found.p < bound).unwrap().p;
    assert_eq!([1 << 13, 1 << 14, 1 << 15].map(largest_below), [7937, 16001, 32257]);
    for (_, p, level, rates) in &TABLE_2[..4] {
        let found = found.iter().find(|found| found.p == *p).unwrap();
        assert_eq!((found.level, &*format!("{:.1}", found.log2_failure)), (*level, rates[1]));
    }
}

#[test]
fn refusals_name_the_condition_and_values_that_work() {
    let good = preset("paper-ntt-1024-7937");
    let cases: [(Literal, &[&str]); 21] = [
        (Literal { p: 7936, ..good }, &["not an odd prime", "7681 and 7937"]),
        (Literal { p: 0, ..good }, &["not an odd prime", "257"]),
        (Literal { p: usize::MAX, ..good }, &["not below 131072", "nearest"]),
        (Literal { level: 0, ..good }, &["root of unity of order 2048", "level 3 works", "12289"]),
        (Literal { p: 7933, ..good }, &["order 256", "level 9 works", "7681 and 7937"]),
        (Literal { level: 11, ..good }, &["level is 11", "0 to 10"]),
        (Literal { level: u32::MAX, ..good }, &["0 to 10"]),
        (Literal { alpha: 8, ..good }, &["alpha is 8", "0 to 7"]),
        (Literal { depth: 3, ..good }, &["alpha is 6", "0 to 3"]),
        (Literal { depth: 0, ..good }, &["depth is 0", "1 to 3"]),
        (Literal { primes: 2, ..good }, &["too few primes", "3 work"]),
        (Literal { primes: 4, depth: 3, alpha: 3, ..good }, &["too few primes", "5 work"]),
        (Literal { primes: usize::MAX, ..good }, &["3 to 8"]),
        (Literal { slots: 1000, ..good }, &["N is 1000", "power of two"]),
        (Literal { slots: 1 << 40, ..good }, &["2 to 32768"]),
        (Literal { weight: 1025, ..good }, &["weight is 1025", "2 to 1024"]),
        (Literal { weight: 255, ..good }, &["even"]),
        (Literal { switch_bits: 33, ..good }, &["8 to 32"]),
        (Literal { plaintext_modulus: 8192, ..good }, &["table is 8192", "7937"]),
        (Literal { window: 1, ..good }, &["window is 1"]),
        (Literal { norm: f64::NAN, ..good }, &["norm is NaN"]),
    ];
    for (literal, words) in cases {
        let refusal = Params::new(literal).unwrap_err().to_string();
        assert!(words.iter().all(|word| refusal.contains(word)), "{refusal}");
    }
}

#[test]
fn the_largest_sizes_have_an_estimate_and_every_preset_fits_in_16_gb() {
    let bytes = |literal| {
        let params = Params::new(literal).unwrap();
        let (held, batch) = params.memory();
        params.sections().iter().map(|section| section.1).sum::<usize>() + held + batch
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    pool.install(|| {
        assert!(presets().into_iter().all(|(_, literal)| bytes(literal) < 16_000_000_000));
        assert!(bytes(preset("paper-ntt-1024-7937")) < 8_000_000_000);
        assert!(bytes(Literal::two_part(65537, 256, 1 << 15, 0, 0, 8, 32, 64)) > 1 << 41);
    });
}

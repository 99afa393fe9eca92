//! Bad parameters, keys and arguments.

use std::sync::Arc;

use manyboot_engines::circulant::{Literal, Params, Shrinking, preset, presets};
use manyboot_engines::{Engine, Error, Tables};
use manyboot_lattice::{LweBatch, Packed, SecretRng};

use crate::common::{NOT_FINITE, check_extremes, isa, key_bytes};
use crate::rig::small;

#[test]
fn refusals_name_the_condition_and_values_that_work() {
    let good = preset("paper-ntt-1024-7937").unwrap();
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
fn extreme_numbers_are_refused_or_work() {
    let two = Literal { slots: 8, p: 97, alpha: 1, weight: 2, switch_bits: 8, ..small() };
    let three = Literal { depth: 3, primes: 5, shrinking: Shrinking::EachPart, ..two };
    for literal in [two, three, Literal { depth: 1, alpha: 0, shrinking: Shrinking::Never, ..two }]
    {
        check_extremes(&literal, Params::new);
    }
    assert!(NOT_FINITE.iter().all(|&norm| Params::new(Literal { norm, ..two }).is_err()));
}

#[test]
fn the_largest_sizes_have_an_estimate_and_every_preset_fits_in_16_gb() {
    let bytes = |literal| {
        let params = Params::new(literal).unwrap();
        let (held, batch) = params.memory();
        key_bytes(&params) + held + batch
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    pool.install(|| {
        assert!(presets().into_iter().all(|(_, literal)| bytes(literal) < 16_000_000_000));
        assert!(bytes(preset("paper-ntt-1024-7937").unwrap()) < 8_000_000_000);
        assert!(bytes(Literal::two_part(65537, 256, 1 << 15, 0, 0, 8, 32, 64)) > 1 << 41);
    });
}

#[test]
fn damaged_keys_and_misshapen_inputs_never_panic() {
    let (params, isa) = (Params::new(small()).unwrap(), isa());
    let (_, sections) = params.generate(isa, &mut SecretRng::insecure(3));
    assert!(sections.iter().map(Vec::len).eq(params.sections().into_iter().map(|(_, len)| len)));
    let server =
        params.evaluator(isa, Arc::new(sections.iter().map(|s| vec![0xff; s.len()]).collect()));
    let server = server.amortized().unwrap();
    let mut packed = server.pack(&LweBatch::zeroed(256, 3)).unwrap();
    packed.mask.fill(u32::MAX);
    packed.body.fill(u32::MAX);
    let bootstrap =
        |packed: &Packed, tables| server.bootstrap(packed, tables, &[usize::MAX], &|_| true);
    assert_eq!(bootstrap(&packed, Tables::Clear(&[1 << 31; 7])).unwrap()[0].count(), 3);
    assert!(matches!(bootstrap(&packed, Tables::Clear(&[0; 8])), Err(Error::Parameters(_))));
    assert!(matches!(bootstrap(&packed, Tables::Encrypted(&[])), Err(Error::Unsupported(_))));
    packed.modulus = 256;
    assert!(matches!(bootstrap(&packed, Tables::Clear(&[0; 7])), Err(Error::Parameters(_))));
}

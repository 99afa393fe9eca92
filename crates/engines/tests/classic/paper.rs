//! The tables of Chen et al., *BOLT-FHE*.

use std::f64::consts::TAU;

use manyboot_engines::classic::{Bootstrapper, Counts, Literal, Params, Product, preset, presets};
use manyboot_engines::statistics::mean_square;
use manyboot_engines::{Engine, Secrets};
use manyboot_lattice::{Distribution, SecretRng, torus};
use manyboot_ring::modular::Modulus;

use crate::common::{Rig, isa, random};
use crate::rig::{encrypt_common, paper, shapes, shrunk};

/// The best r of Table 9, with its failure probability.
const TABLE_9: [(&str, &str); 6] = [
    ("m1-r3", "-25.47"),
    ("m2-r2", "-102.66"),
    ("m3-r5", "-37.89"),
    ("m4-r4", "-33.40"),
    ("m5-r5", "-53.88"),
    ("m6-r2", "-42.65"),
];

#[test]
fn the_bound_gives_tables_7_and_9_to_the_printed_digit() {
    let table_7 = [
        (
            "m1",
            "1 18.2935 26.74, 2 18.5107 26.09, 4 18.9375 24.88, 8 19.7636 22.76, 16 21.3199 19.42",
        ),
        (
            "m2",
            "1 18.9254 102.66, 2 18.9255 102.66, 4 18.9256 102.66, 8 18.9258 102.66, 16 18.9262 102.65",
        ),
        (
            "m3",
            "1 30.8836 37.93, 2 30.8876 37.92, 4 30.8957 37.90, 8 30.9119 37.86, 16 30.9442 37.78",
        ),
        ("m4", "1 65.6569 33.45, 2 65.6721 33.44, 4 65.7026 33.40, 16 65.8848 33.21"),
        ("m5", "1 52.0111 53.90, 2 52.0136 53.90, 4 52.0187 53.89, 16 52.0493 53.82"),
        ("m6", "1 26.8835 50.37, 2 29.1650 42.65, 4 33.2619 32.56, 16 51.3894 13.06"),
    ];
    let bound = |name: &str| Params::new(paper(name)).unwrap().paper_bound();
    for (name, rows) in table_7 {
        for row in rows.split(", ") {
            let r = row.split(' ').next().unwrap();
            let bound = bound(&format!("{name}-r{r}")).unwrap();
            assert_eq!(format!("{r} {:.4} {:.2}", bound.sigma, -bound.log2_failure), row, "{name}");
        }
    }
    for (name, failure) in TABLE_9 {
        assert_eq!(format!("{:.2}", bound(name).unwrap().log2_failure), failure);
    }
    assert_eq!(bound("g1"), None);
}

#[test]
fn the_model_is_within_the_bound() {
    for name in ["m1", "m2", "m3", "m4", "m5", "m6"] {
        for r in [1, 2, 5, 16] {
            let params = Params::new(paper(&format!("{name}-r{r}"))).unwrap();
            assert!(params.bootstrap_variance() <= bound_variance(&params).unwrap(), "{name}, {r}");
        }
    }
}

fn bound_variance(params: &Params) -> Option<f64> {
    params
        .paper_bound()
        .map(|bound| (bound.sigma / f64::from(1 << params.log2_modulus)).powi(2) / TAU)
}

/// Table 4 counts one GGSW ciphertext a step. A ternary secret has two, which share their
/// transforms modulo a prime.
#[test]
fn counted_work_is_that_of_table_4() {
    let sets = [("g1", 4), ("g2", 2), ("g5-r2", 6), ("m1", 1), ("m3-r5", 1), ("m4-r9", 1)];
    let torus = ("gate", shapes().remove(1).1, 1);
    let sets = sets.map(|(name, levels)| (name, shrunk(paper(name)), levels));
    for (name, mut literal, levels) in sets.into_iter().chain([torus]) {
        for (secret, keys) in [(Distribution::Binary, 1), (Distribution::Ternary, 2)] {
            (literal.input.rank, literal.input.secret) = (5, secret);
            let (params, mut rng) = (Params::new(literal.clone()).unwrap(), SecretRng::insecure(1));
            let (secrets, sections) = params.generate(isa(), &mut rng);
            let input = encrypt_common(&params, &secrets, &vec![0; params.bodies], &mut rng);
            let bootstrapper = Bootstrapper::new(&params, isa(), &sections);
            let (_, counts) = bootstrapper.bootstrap(&[input], &vec![0; 1 << params.bits]).unwrap();

            let (n, polys) = (5, params.accumulator.rank + params.bodies);
            let passes = if matches!(params.product, Product::Torus { .. }) { keys } else { 1 };
            let transforms = passes * n * polys * (levels + 1);
            let products = keys * n * polys * polys * levels * params.accumulator.degree;
            assert_eq!(counts, Counts { transforms, products }, "{name}, {secret}");
        }
    }
}

#[test]
fn names_select_r_and_primes_are_the_largest_of_their_size() {
    assert_eq!(presets().len(), 12);
    assert_eq!(paper("m3-r16"), Literal { bodies: 16, ..paper("m3") });
    for name in ["paper-bolt-m3-r0", "paper-bolt-m3-r33", "paper-bolt-m3-r+2", "gate-r2", "-r2"] {
        assert_eq!(preset(name), None);
    }
    let sizes = [27, 50, 27, 54, 27, 36, 50, 41, 41, 44, 37];
    for ((name, literal), bits) in presets().into_iter().skip(1).zip(sizes) {
        let step = 2 * literal.accumulator.degree as u64;
        let largest = (1..(1 << bits) / step).rev().find_map(|k| Modulus::new(k * step + 1));
        let (Product::Gadget { prime, .. } | Product::Raised { prime, .. }) = literal.product
        else {
            panic!("{name} has no prime");
        };
        assert_eq!(Modulus::new(prime), largest, "{name}");
    }
}

/// The errors of Algorithm 1 on at least `count` random values, each with its own table.
fn errors(
    params: &Params,
    keys: &Bootstrapper,
    secrets: &Secrets,
    count: usize,
    rng: &mut SecretRng,
) -> Vec<f64> {
    let (len, count) = (1 << params.bits, count.next_multiple_of(params.bodies));
    let values = random(count, len, rng);
    let tables: Vec<u32> = (0..count * len).map(|_| rng.word() as u32).collect();
    let encrypt = |values| encrypt_common(params, secrets, values, rng);
    let inputs: Vec<_> = values.chunks(params.bodies).map(encrypt).collect();
    let (results, _) = keys.bootstrap(&inputs, &tables).unwrap();
    let error = |index: usize| {
        let (result, body) = (&results[index / params.bodies], index % params.bodies);
        let secret = &secrets.packed.coefficients()[body * params.input.rank..];
        let entry = tables[index * len + values[index] as usize];
        torus::fraction(result.phase(body, secret) - torus::from_u32(entry))
    };
    (0..count).map(error).collect()
}

/// The bound is nearly tight, so a sample may pass it by its own deviation, sqrt(2 / count).
fn check_set(name: &str, literal: Literal, count: usize) {
    let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(7));
    let (secrets, sections) = params.generate(isa(), &mut rng);
    let keys = Bootstrapper::new(&params, isa(), &sections);
    let measured = mean_square(&errors(&params, &keys, &secrets, count, &mut rng));
    let (of_model, of_bound) =
        (measured / params.bootstrap_variance(), bound_variance(&params).map(|v| measured / v));
    println!("{name}: {count} values, {of_model:.2} of the model, {of_bound:.2?} of the bound");
    let slack = 3.0 * (2.0 / count as f64).sqrt();
    assert!((of_model - 1.0).abs() < slack && of_bound.is_none_or(|ratio| ratio < 1.0 + slack));

    let mut rig = Rig { layout: params.layout(), secrets, evaluator: Box::new(keys), rng };
    rig.check_lookups(rig.layout.table_len.max(params.bodies), name);
    rig.check_gates([0.0; 2], name);
}

fn all_sets() -> impl Iterator<Item = &'static str> {
    let plain = ["g1", "g2", "g3", "g4", "g5", "m1", "m2", "m3", "m4", "m5", "m6"];
    plain.into_iter().chain(TABLE_9.map(|(name, _)| name))
}

#[test]
fn every_set_is_right_and_within_its_bound_when_shrunk() {
    all_sets().for_each(|name| check_set(name, shrunk(paper(name)), 128));
}

#[test]
#[ignore = "takes minutes and 1.5 GB"]
fn every_set_is_right_and_within_its_bound_at_full_size() {
    for name in all_sets() {
        check_set(name, paper(name), if name.starts_with('m') { 640 } else { 128 });
    }
}

#[test]
#[ignore = "takes over a minute"]
fn the_bound_holds_on_a_larger_sample() {
    ["m3", "m4-r4"].into_iter().for_each(|name| check_set(name, paper(name), 6400));
}

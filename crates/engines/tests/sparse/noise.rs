//! The noise model, against measurements.

use manyboot_engines::Engine;
use manyboot_engines::sparse::{Literal, Params};
use manyboot_engines::statistics::mean_square;
use manyboot_lattice::{Distribution, LweBatch, SecretRng};
use manyboot_ring::simd::Isa;

use crate::common::{Rig, failure, isa};
use crate::rig::{shapes, shrunk, toy, variants};

#[track_caller]
fn assert_near(what: &str, errors: &[f64], predicted: f64) {
    let ratio = mean_square(errors) / predicted;
    assert!((0.8..1.2).contains(&ratio), "{what}: {ratio:.3} times the predicted variance");
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(mean.abs() < 4.5 * (predicted / errors.len() as f64).sqrt(), "{what}: mean {mean:e}");
}

#[test]
fn each_stage_adds_the_predicted_noise() {
    for (name, literal) in shapes() {
        let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(2));
        let runs: Vec<_> =
            (0..8).map(|_| params.measure(isa(), &mut rng, &|_| true).unwrap()).collect();
        for (index, stage) in runs[0].iter().enumerate() {
            let errors: Vec<f64> = runs.iter().flat_map(|run| run[index].errors.clone()).collect();
            assert_near(&format!("{name}, {}", stage.name), &errors, stage.predicted);
        }
    }
}

#[test]
fn every_vector_path_agrees_with_the_portable_one() {
    for literal in [toy(), shrunk("lut6-compact"), variants().remove(0).1] {
        let run = |isa: Isa| {
            let (params, mut rng) = (Params::new(literal.clone()).unwrap(), SecretRng::insecure(3));
            let key = params.generate(isa, &mut rng).1;
            let mut rig = Rig::new(&params, isa, 3);
            let (mut errors, mut decrypted) = (Vec::new(), Vec::new());
            for _ in 0..6 {
                let (values, table) = (rig.random(256), rig.random(1 << literal.bits));
                let inputs = rig.encrypt(&values);
                let results = rig.lookup(&inputs, &table);
                let expected: Vec<u32> = values.iter().map(|&v| table[v as usize]).collect();
                errors.extend(rig.errors(&results, &expected));
                let round =
                    |p: &u32| p.wrapping_add(1 << (30 - literal.bits)) >> (31 - literal.bits);
                decrypted.extend(results.phases(&rig.secrets.user).iter().map(round));
            }
            // Allowing for this key's own weight.
            let weight = rig.secrets.user.coefficients().iter().filter(|&&s| s != 0).count();
            let share = weight as f64 / literal.accumulator.square_norm();
            assert_near(isa.name(), &errors, params.output_variance() * share);
            (key, decrypted)
        };
        let mut paths = Isa::available();
        let portable = run(paths.pop().unwrap());
        for isa in paths {
            assert!(run(isa) == portable, "{} differs", isa.name());
        }
    }
}

/// With a binary key, digits that are not uniform give noise that depends on the table and is shared
/// between slots. Trivial inputs are the hardest case: no rotation tells their slots apart.
#[test]
fn step_tables_on_equal_inputs_give_independent_noise() {
    let step: Vec<u32> = (0..16).map(|v| 15 * (v / 8)).collect();
    let predicted = Params::new(toy()).unwrap().output_variance();
    for trivial in [false, true] {
        let mut errors = Vec::new();
        for seed in 0..32 {
            let mut rig = Rig::new(&Params::new(toy()).unwrap(), isa(), seed);
            let inputs = if trivial { LweBatch::zeroed(256, 256) } else { rig.encrypt(&[3; 256]) };
            errors.extend(rig.errors(&rig.lookup(&inputs, &step), &[0; 256]));
        }
        assert_near("one slot", &errors, predicted);
        let sums: Vec<f64> = errors.chunks(16).map(|slots| slots.iter().sum()).collect();
        assert_near("sums of 16 slots", &sums, 16.0 * predicted);
    }
}

/// Array arithmetic tells shared noise by equal masks, so lookups that differ at all must share none.
#[test]
fn lookups_of_the_same_inputs_in_other_tables_give_independent_noise() {
    let (mut first, mut other, mut nearly) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..16 {
        let mut rig = Rig::new(&Params::new(toy()).unwrap(), isa(), seed);
        let inputs = rig.encrypt(&[3; 256]);
        let (mut tables, unrelated) = (rig.random(256 * 16), rig.random(256 * 16));
        let errors = |tables: &[u32]| {
            let expected: Vec<u32> = tables.chunks(16).map(|table| table[3]).collect();
            rig.errors(&rig.lookup(&inputs, tables), &expected)
        };
        first.extend(errors(&tables));
        assert!(first.ends_with(&errors(&tables)), "a lookup is repeatable");
        other.extend(errors(&unrelated));
        tables[0] ^= 1;
        nearly.extend(errors(&tables));
    }
    let correlations = [other, nearly].map(|second| {
        let products = first.iter().zip(&second).map(|(x, y)| x * y);
        products.sum::<f64>() / first.len() as f64 / mean_square(&first)
    });
    println!("other tables, and one other entry: {correlations:.3?}");
    // Three standard deviations.
    assert!(correlations.iter().all(|c| c.abs() < 3.0 / 64.0), "{correlations:.3?}");
}

#[test]
fn failures_come_at_the_predicted_rate() {
    let mut literal = Literal { bits: 6, parts: 1, taps: vec![24], ..toy() };
    literal.input.secret = Distribution::SparseBinary { weight: 36 };
    let params = Params::new(literal).unwrap();
    let mut rig = Rig::new(&params, isa(), 4);
    let identity: Vec<u32> = (0..64).collect();
    let mut wrong = 0;
    for _ in 0..16 {
        let values = rig.random(256);
        let inputs = rig.encrypt(&values);
        wrong += rig.wrong(&rig.lookup(&inputs, &identity), &values);
    }
    let rate = failure(&params, 0.0).exp2();
    let (mean, deviation) = (4096.0 * rate, (4096.0 * rate * (1.0 - rate)).sqrt());
    assert!((wrong as f64 - mean).abs() < 3.3 * deviation, "{wrong} failures for {mean:.0}");
}

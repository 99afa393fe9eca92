//! The noise model, against measurements and against the rule for secure presets.

use manyboot_engines::Engine;
use manyboot_engines::circulant::noise::paper_log2_failure;
use manyboot_engines::circulant::{Literal, Params, Shrinking, Trial, preset};
use manyboot_engines::statistics::mean_square;
use manyboot_lattice::SecretRng;

use crate::common::{failure, isa};
use crate::rig::{Rig, small};

/// The measured variance of each stage over that of the model, pooled over keys and batches.
fn noise_ratios(literal: Literal, keys: u64, batches: usize) -> [f64; 3] {
    let mut ratios = [0.0; 3];
    for seed in 0..keys {
        let rng = &mut SecretRng::insecure(seed);
        let trial = Trial::new(Params::new(literal).expect("valid"), isa(), rng);
        for _ in 0..batches {
            for (ratio, stage) in
                ratios.iter_mut().zip(trial.measure(rng, &|_| true).expect("runs"))
            {
                *ratio +=
                    mean_square(&stage.errors) / stage.predicted / (keys as usize * batches) as f64;
            }
        }
    }
    ratios
}

#[test]
fn each_stage_has_the_noise_of_its_formula() {
    // With p* = 2^16 the packing key adds about as much noise as the rounding does.
    let literal = Literal { p: 257, slots: 64, alpha: 3, switch_bits: 16, weight: 16, ..small() };
    let ratios = noise_ratios(literal, 8, 4);
    assert!(ratios.iter().all(|ratio| (0.85..1.18).contains(ratio)), "{ratios:?}");
}

#[test]
fn the_accumulator_has_the_noise_of_its_formula_where_that_shows() {
    // Only at these sizes does it rise above the rounding to 32 bits.
    let two = Literal { p: 7937, slots: 64, alpha: 3, switch_bits: 8, window: 16, ..small() };
    for shrinking in [Shrinking::EachPart, Shrinking::EachProduct] {
        let ratio = noise_ratios(Literal { shrinking, ..two }, 1, 1)[1];
        assert!((0.6..1.6).contains(&ratio), "{shrinking:?}: {ratio}");
    }
    // At depth 3 the formula is for the worst slot, which has up to three times the mean.
    let ratio = noise_ratios(Literal { slots: 32, depth: 3, primes: 4, ..small() }, 4, 1)[1];
    assert!((0.25..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn failures_are_as_frequent_as_predicted() {
    let literal =
        Literal { plaintext_modulus: 32, slots: 128, weight: 64, switch_bits: 22, ..small() };
    let (mut rig, identity, mut wrong) =
        (Rig::new(Literal { alpha: 4, ..literal }), Vec::from_iter(0..32), 0);
    for _ in 0..16 {
        let values = rig.random(128);
        let packed = rig.pack(&values);
        let found = rig.trial.decrypt(&rig.bootstrap(&packed, &identity, &[0])[0]);
        wrong += found.iter().zip(values).filter(|(found, value)| *found != value).count();
    }
    let model = failure(&rig.params, 0.0);
    for log2_rate in [model, paper_log2_failure(&literal)] {
        let expected = 2048.0 * log2_rate.exp2();
        assert!(
            expected > 150.0 && (wrong as f64 - expected).abs() < 3.0 * expected.sqrt(),
            "{wrong}, not {expected}"
        );
    }
}

#[test]
fn the_secure_preset_fails_less_than_once_in_2_to_the_128() {
    let params = Params::new(preset("circulant7").unwrap()).unwrap();
    assert_eq!(params.plaintext_modulus, 128);
    let failure = failure(&params, params.output_variance());
    assert!(failure < -128.0, "{failure}");
}

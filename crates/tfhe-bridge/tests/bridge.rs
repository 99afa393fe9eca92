//! The bridge against TFHE-rs itself, at full size.

#![allow(clippy::unwrap_used)]

use manyboot::Preset;
use manyboot::unstable::engine;
use manyboot_engines::statistics::{log2_failure, mean_square};
use manyboot_lattice::torus;
use manyboot_tfhe_bridge::Bridge;
use rayon::prelude::*;
use tfhe::core_crypto::commons::noise_formulas::lwe_programmable_bootstrap::{
    pbs_variance_132_bits_security_gaussian_fft_mul as gaussian_variance,
    pbs_variance_132_bits_security_tuniform_fft_mul as tuniform_variance,
};
use tfhe::shortint::parameters::{
    ClassicPBSParameters, Degree, MaxNoiseLevel, NoiseLevel,
    PARAM_MESSAGE_2_CARRY_2_KS_PBS_GAUSSIAN_2M128 as GAUSSIAN,
    PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128 as TUNIFORM, v1_8,
};
use tfhe::shortint::{Ciphertext, ClientKey};

/// What TFHE-rs assumes of its own results, by its own formula.
fn their_variance(p: ClassicPBSParameters) -> f64 {
    let formula = if p == GAUSSIAN { gaussian_variance } else { tuniform_variance };
    formula(
        p.lwe_dimension,
        p.glwe_dimension,
        p.polynomial_size,
        p.pbs_base_log,
        p.pbs_level,
        53.0,
        2f64.powi(64),
    )
    .0
}

/// TFHE-rs adds pairs, we look them up, and TFHE-rs looks up every `step`-th result.
fn round_trip(parameters: ClassicPBSParameters, step: usize) {
    let (client, server) = tfhe::shortint::gen_keys(parameters);
    let directory = tempfile::tempdir().unwrap();
    Bridge::new(&client).unwrap().save(directory.path().join("b.key")).unwrap();
    let bridge = Bridge::load(directory.path().join("b.key")).unwrap();

    let pairs: Vec<(u64, u64)> = (0..2048).map(|i| (i % 4, i / 4 % 4)).collect();
    let add = |&(a, b): &(u64, u64)| server.unchecked_add(&client.encrypt(a), &client.encrypt(b));
    let (ours, theirs) = (|v: u64| (v * v + 3) % 16, |v: u64| 15 - v);
    let results = bridge.apply(&pairs.iter().map(add).collect::<Vec<_>>(), ours).unwrap();

    let mut errors = Vec::new();
    for (result, (a, b)) in results.iter().zip(&pairs) {
        assert_eq!(client.decrypt_message_and_carry(result), ours(a + b));
        assert_eq!((result.degree.get(), result.noise_level()), (12, NoiseLevel::NOMINAL));
        errors.push(torus::from_u64(
            client.decrypt_no_decode(result).0.wrapping_sub(ours(a + b) << 59),
        ));
    }
    let (measured, assumed) = (mean_square(&errors), their_variance(parameters));
    let predicted = engine(&Preset::named("tfhe-bridge").unwrap()).output_variance();
    println!(
        "noise 2^{:.2}, where TFHE-rs assumes 2^{:.2}",
        measured.log2() / 2.0,
        assumed.log2() / 2.0
    );
    assert!(measured < assumed && (0.8..1.2).contains(&(measured / predicted)));

    let table = server.generate_lookup_table(theirs);
    results.par_iter().zip(&pairs).step_by(step).for_each(|(result, (a, b))| {
        let last = server.apply_lookup_table(result, &table);
        assert_eq!(client.decrypt_message_and_carry(&last), theirs(ours(a + b)));
    });

    // The largest noise level, a trivial ciphertext, and a degree of its own for each.
    let bit = server.generate_lookup_table(|v| v % 4);
    let noisy = server.unchecked_scalar_mul(&server.apply_lookup_table(&results[0], &bit), 5);
    assert_eq!((noisy.degree.get(), noisy.noise_level().get()), (15, 5));
    let last = bridge.apply(&[noisy, server.create_trivial(2)], |v| v).unwrap();
    let read =
        |result: &Ciphertext| (client.decrypt_message_and_carry(result), result.degree.get());
    assert_eq!(last.iter().map(read).collect::<Vec<_>>(), [(15, 15), (2, 2)]);
}

#[test]
fn gaussian_ciphertexts_go_there_and_back() {
    round_trip(GAUSSIAN, 1);
}

#[test]
fn tuniform_ciphertexts_go_there_and_back() {
    round_trip(TUNIFORM, 31);
}

#[test]
fn the_noisiest_inputs_fail_less_often_than_two_to_the_minus_128() {
    let preset = Preset::named("tfhe-bridge").unwrap();
    assert!(!preset.is_weak());
    for parameters in [GAUSSIAN, TUNIFORM] {
        assert!(engine(&preset).output_variance() < their_variance(parameters));
        let input = (parameters.max_noise_level.get() as f64).powi(2) * their_variance(parameters);
        assert!(log2_failure(input + engine(&preset).packing_variance(), 32) < -128.0);
    }
}

#[test]
fn what_could_be_wrong_is_refused() {
    let other = ClientKey::new(v1_8::V1_8_PARAM_MESSAGE_1_CARRY_1_KS_PBS_GAUSSIAN_2M128);
    assert!(Bridge::new(&other).unwrap_err().to_string().contains("not MESSAGE_1_CARRY_1 with"));

    let client = ClientKey::new(TUNIFORM);
    let bridge = Bridge::new(&client).unwrap();
    let refusal = |input, function: fn(u64) -> u64| {
        bridge.apply(&[client.encrypt(0), input], function).unwrap_err().to_string()
    };
    let (mut overflowed, mut noisy) = (client.encrypt(1), client.encrypt(1));
    overflowed.degree = Degree::new(16);
    noisy.set_noise_level(NoiseLevel::NOMINAL * 6, MaxNoiseLevel::new(6));
    assert!(refusal(overflowed, |v| v).contains("ciphertext 1 has the degree 16"));
    assert!(refusal(noisy, |v| v).contains("ciphertext 1 has the noise level 6"));
    assert!(refusal(other.encrypt(1), |v| v).contains("ciphertext 1 is not of"));
    assert!(refusal(client.encrypt(1), |v| 8 * v).contains("gives 16 for 2"));
    assert!(bridge.apply(&[], |v| v).unwrap().is_empty());
}

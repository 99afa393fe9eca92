//! Measuring what each stage adds to the noise.

use manyboot_lattice::{Encryptor, LweBatch, SecretRng, Seeded, torus};
use manyboot_ring::simd::Isa;

use super::evaluator::Keys;
use super::{Params, keygen, noise, switch};
use crate::{Amortized, Engine, Error, Progress, Stage, Tables};

/// [`Engine::measure`], on one full batch of random values with a random table.
pub fn stages(
    params: &Params,
    isa: Isa,
    rng: &mut SecretRng,
    progress: Progress,
) -> Result<Vec<Stage>, Error> {
    let (secrets, packing_secret, stored) =
        keygen::generate(params, isa, keygen::user_secret(params, rng), rng);
    let keys = Keys::expand(params, isa, stored.into());

    // Uniform words are ciphertexts of uniform phases.
    let mut inputs = LweBatch::zeroed(params.accumulator.dimension(), params.slots());
    inputs.words_mut().fill_with(|| rng.word() as u32);
    let table: Vec<u32> = (0..params.layout().table_len).map(|_| rng.word() as u32).collect();

    let packed = params.packing.pack(&keys.slot_fft, &keys.packing, &inputs);
    let sparse = switch::switch_key(params, &keys.slot_fft, &keys.switch, &packed);
    let small = switch::switch_modulus(params, &sparse, params.slots());
    let results = keys.bootstrap(&small, Tables::Clear(&table), &[0], progress)?;

    let doubles = |words: Vec<u32>| words.into_iter().map(torus::from_u32).collect::<Vec<_>>();
    let before = doubles(inputs.phases(&secrets.user));
    let packed =
        Encryptor::new(isa, Seeded::for_keys(params.packing.key), &packing_secret).phase(&packed);
    let sparse =
        Encryptor::new(isa, Seeded::for_keys(params.input), &secrets.packed).phase(&sparse);
    let half_step = 0.5 / params.modulus() as f64;
    let small: Vec<f64> =
        doubles(small.phases(&secrets.packed)).iter().map(|x| x + half_step).collect();
    let entry = |phase: &f64| {
        let index = ((phase + 1.0) * (2 * table.len()) as f64).round() as usize;
        torus::from_u32(table[index % table.len()]) * [1.0, -1.0][index / table.len() % 2]
    };
    let expected: Vec<f64> = small.iter().map(entry).collect();
    let after = doubles(results[0].phases(&secrets.user));

    let stage = |name, predicted, from: &[f64], to: &[f64]| {
        let errors = from.iter().zip(to).map(|(from, to)| torus::fraction(to - from)).collect();
        Stage { name, predicted, errors }
    };
    Ok(vec![
        stage("packing", params.packing.variance(&params.accumulator), &before, &packed),
        stage("key switch", noise::key_switch(params), &packed, &sparse),
        stage("modulus switch", noise::modulus_switch(params), &sparse, &small),
        stage("rotation", noise::rotation(params), &expected, &after),
    ])
}

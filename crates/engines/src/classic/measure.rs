//! Measuring what each stage adds to the noise.

use std::sync::atomic::{AtomicUsize, Ordering};

use manyboot_lattice::{GlweSecret, LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;
use rayon::prelude::*;

use super::keygen::Keyring;
use super::{Bootstrapper, CommonLwe, Params, noise, rotation};
use crate::{Engine, Error, Progress, Stage};

/// The least number of values that are measured.
const SAMPLES: usize = 256;

/// [`Engine::measure`], on random values with a random table.
pub fn stages(
    params: &Params,
    isa: Isa,
    rng: &mut SecretRng,
    progress: Progress,
) -> Result<Vec<Stage>, Error> {
    let user = GlweSecret::sample(&params.user_key(), rng);
    let keyring = Keyring::around(params, &user, rng);
    let keys = Bootstrapper::new(params, isa, &keyring.encrypt(params, isa, rng));

    // Uniform words are ciphertexts of uniform phases.
    let (dimension, rotations) = (params.accumulator.dimension(), SAMPLES.div_ceil(params.bodies));
    let mut inputs = LweBatch::zeroed(dimension, rotations * params.bodies);
    inputs.words_mut().fill_with(|| rng.word() as u32);
    let table: Vec<u32> = (0..params.layout().table_len).map(|_| rng.word() as u32).collect();

    let common_len = params.bodies * (dimension + 1);
    let packed: Vec<_> =
        inputs.words().par_chunks(common_len).map(|words| keys.pack(words)).collect();
    let switched: Vec<_> =
        packed.par_chunks(8).flat_map(|group| keys.switch.switch(group)).collect();
    let small: Vec<_> = switched.iter().map(|x| keys.switch_modulus(x)).collect();
    let (mut results, group, done) = (inputs.clone(), keys.group(rotations), AtomicUsize::new(0));
    let outs = results.words_mut().par_chunks_mut(group * common_len);
    small.par_chunks(group).zip(outs).try_for_each(|(small, out)| {
        let (rotated, _) = rotation::rotate(params, &*keys.rotation, small, |_| &table, &[0]);
        rotated[0].iter().zip(out.chunks_mut(common_len)).for_each(|(x, out)| keys.unpack(x, out));
        let done = done.fetch_add(small.len(), Ordering::Relaxed) + small.len();
        if progress(done as f64 / rotations as f64) { Ok(()) } else { Err(Error::Cancelled) }
    })?;

    let half_step = 0.5 / f64::from(1 << params.log2_modulus);
    let phases = |ciphertexts: &[CommonLwe], secrets: &[&[i8]]| -> Vec<f64> {
        let places = ciphertexts.iter().flat_map(|x| (0..params.bodies).map(move |body| (x, body)));
        places.map(|(x, body)| x.phase(body, secrets[body]) + half_step).collect()
    };
    let doubles =
        |batch: &LweBatch| batch.phases(&user).into_iter().map(torus::from_u32).collect::<Vec<_>>();
    let large: Vec<_> = keyring.accumulators.iter().map(GlweSecret::coefficients).collect();
    let secrets: Vec<_> = (0..params.bodies).map(|body| keyring.input(body)).collect();
    let (packed, switched, small) =
        (phases(&packed, &large), phases(&switched, &secrets), phases(&small, &secrets));
    let expected: Vec<f64> = small.iter().map(|&phase| entry(&table, phase)).collect();

    let stage = |name, predicted, from: &[f64], to: &[f64]| {
        let errors = from.iter().zip(to).map(|(from, to)| torus::fraction(to - from)).collect();
        Stage { name, predicted, errors }
    };
    let packing = (params.bodies > 1)
        .then(|| stage("packing", noise::pack(params), &doubles(&inputs), &packed));
    let others = [
        stage("key switch", noise::key_switch(params), &packed, &switched),
        stage("modulus switch", noise::modulus_switch(params), &switched, &small),
        stage("rotation", params.output_variance(), &expected, &doubles(&results)),
    ];
    Ok(packing.into_iter().chain(others).collect())
}

/// What a negacyclic table gives for a positive `phase`.
fn entry(table: &[u32], phase: f64) -> f64 {
    let index = (phase * (2 * table.len()) as f64).round() as usize;
    torus::from_u32(table[index % table.len()]) * [1.0, -1.0][index / table.len() % 2]
}

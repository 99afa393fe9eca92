//! Measuring what each stage adds to the noise.

use std::sync::atomic::{AtomicUsize, Ordering};

use manyboot_lattice::{GlweSecret, LweBatch, SecretRng};
use manyboot_ring::simd::Isa;
use rayon::prelude::*;

use super::keygen::Keyring;
use super::{Bootstrapper, CommonLwe, Params, noise, rotation};
use crate::measure::{doubles, negacyclic_entries};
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

    let (dimension, rotations) = (params.accumulator.dimension(), SAMPLES.div_ceil(params.bodies));
    let inputs = LweBatch::uniform(dimension, rotations * params.bodies, rng);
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
    let large: Vec<_> = keyring.accumulators.iter().map(GlweSecret::coefficients).collect();
    let secrets: Vec<_> = (0..params.bodies).map(|body| keyring.input(body)).collect();
    let (packed, switched, small) =
        (phases(&packed, &large), phases(&switched, &secrets), phases(&small, &secrets));
    let expected = negacyclic_entries(&table, &small);
    let [before, after] = [inputs, results].map(|batch| doubles(&batch.phases(&user)));

    let packing = (params.bodies > 1)
        .then(|| Stage::between("packing", noise::pack(params), &before, &packed));
    let others = [
        Stage::between("key switch", noise::key_switch(params), &packed, &switched),
        Stage::between("modulus switch", noise::modulus_switch(params), &switched, &small),
        Stage::between("rotation", params.output_variance(), &expected, &after),
    ];
    Ok(packing.into_iter().chain(others).collect())
}

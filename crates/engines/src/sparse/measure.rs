//! Measuring what each stage adds to the noise.

use manyboot_lattice::{Encryptor, LweBatch, SecretRng, Seeded};
use manyboot_ring::simd::Isa;

use super::evaluator::Bootstrapper;
use super::{Params, keygen, noise, switch};
use crate::measure::{doubles, negacyclic_entries};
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
    let keys = Bootstrapper::new(params, isa, stored.into());

    let inputs = LweBatch::uniform(params.accumulator.dimension(), params.slots(), rng);
    let table: Vec<u32> = (0..params.layout().table_len).map(|_| rng.word() as u32).collect();

    let packed = params.packing.pack(&keys.slot_fft, &keys.packing, &inputs);
    let sparse = switch::switch_key(params, &keys.slot_fft, &keys.switch, &packed);
    let small = switch::switch_modulus(params, &sparse, params.slots());
    let results = keys.bootstrap(&small, Tables::Clear(&table), &[0], progress)?;

    let before = doubles(&inputs.phases(&secrets.user));
    let packed =
        Encryptor::new(isa, Seeded::for_keys(params.packing.key), &packing_secret).phase(&packed);
    let sparse =
        Encryptor::new(isa, Seeded::for_keys(params.input), &secrets.packed).phase(&sparse);
    let half_step = 0.5 / params.modulus() as f64;
    let small: Vec<f64> =
        doubles(&small.phases(&secrets.packed)).iter().map(|x| x + half_step).collect();
    let expected = negacyclic_entries(&table, &small);
    let after = doubles(&results[0].phases(&secrets.user));

    Ok(vec![
        Stage::between("packing", params.packing.variance(&params.accumulator), &before, &packed),
        Stage::between("key switch", noise::key_switch(params), &packed, &sparse),
        Stage::between("modulus switch", noise::modulus_switch(params), &sparse, &small),
        Stage::between("rotation", noise::rotation(params), &expected, &after),
    ])
}

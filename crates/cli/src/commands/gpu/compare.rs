//! The same work on the GPU and on the CPU, through every kernel of an engine.

use anyhow::{Context, Result};
use manyboot_cuda::Gpus;
use manyboot_cuda::classic::{Bootstrapper, Tiling};
use manyboot_engines::classic::{self, CommonLwe, Product};
use manyboot_engines::{Engine, Evaluator, Tables, sparse};
use manyboot_lattice::LweBatch;
use manyboot_ring::simd::Isa;

use super::trial::Trial;

/// The rotations of the classic engine that the CPU repeats.
const ROTATIONS: usize = 64;

const OFFSETS: [usize; 2] = [0, 1];

/// How closely the two agree, unless they do not, and the key on the GPU.
type Outcome = (Option<&'static str>, Box<dyn Evaluator>);

/// Compares up to `most` values. The GPU packs, and takes its table both clear and encrypted.
pub fn sparse(
    gpus: &Gpus,
    params: &sparse::Params,
    trial: &mut Trial,
    most: usize,
) -> Result<Outcome> {
    let (isa, layout) = (Isa::chosen()?, params.layout());
    let gpu = gpus.sparse(params, isa, trial.sections.clone())?;
    let cpu = params.evaluator(isa, trial.sections.clone());
    let (ours, theirs) =
        gpu.amortized().zip(cpu.amortized()).context("the engine does not pack")?;
    let batch = trial.batches(layout.slots.min(most)).remove(0);
    let (packed, table) = (ours.pack(&batch.inputs)?, &batch.tables[..layout.table_len]);
    let hidden = params.encrypt_table(isa, &trial.secrets, table, &mut trial.rng)?;
    let expected = theirs.bootstrap(&packed, Tables::Clear(table), &OFFSETS, &|_| true)?;
    let mut same = true;
    for tables in [Tables::Clear(table), Tables::Encrypted(&hidden)] {
        same &=
            same_values(trial, &ours.bootstrap(&packed, tables, &OFFSETS, &|_| true)?, &expected);
    }
    Ok((same.then_some("same values"), gpu))
}

/// Compares lookups of up to `most` values, and modulo a prime also the paper's Algorithm 1.
pub fn classic(
    gpus: &Gpus,
    params: &classic::Params,
    trial: &mut Trial,
    most: usize,
) -> Result<Outcome> {
    let gpu = Bootstrapper::new(gpus, params, &trial.sections, Tiling::chosen()?)?;
    let cpu = classic::Bootstrapper::new(params, Isa::chosen()?, &trial.sections);
    let exact = !matches!(params.product, Product::Torus { .. });
    let (values, mut same) = ((ROTATIONS * params.bodies).min(most), true);
    for batch in trial.batches(values) {
        let (ours, theirs) = (batch.look_up(&gpu, &OFFSETS)?, batch.look_up(&cpu, &OFFSETS)?);
        // The way to a common mask is not exact.
        same &= if exact && params.bodies == 1 {
            ours == theirs
        } else {
            same_values(trial, &ours, &theirs)
        };
    }
    if exact {
        let (rng, modulus) = (&mut trial.rng, 1 << params.log2_modulus);
        let count = values.div_ceil(params.bodies);
        let tables =
            Vec::from_iter((0..(count * params.bodies) << params.bits).map(|_| rng.word() as u32));
        let mut words = |len| (0..len).map(|_| rng.below(modulus)).collect();
        let input =
            |_| CommonLwe { modulus, mask: words(params.input.rank), bodies: words(params.bodies) };
        let inputs = Vec::from_iter((0..count).map(input));
        same &= gpu.bootstrap(&inputs, &tables)? == cpu.bootstrap(&inputs, &tables)?.0;
    }
    Ok((same.then_some(if exact { "same words" } else { "same values" }), Box::new(gpu)))
}

fn same_values(trial: &Trial, ours: &[LweBatch], theirs: &[LweBatch]) -> bool {
    let decrypt = |results| trial.decrypt(results);
    ours.iter().map(decrypt).eq(theirs.iter().map(decrypt))
}

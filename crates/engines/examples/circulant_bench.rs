//! The measurements of `docs/circulant.md`. Each decrypts what it timed.

use std::error::Error;
use std::time::Instant;

use cpu_time::ProcessTime;
use manyboot_engines::circulant::noise::paper_log2_failure;
use manyboot_engines::circulant::{Baseline, Literal, Params, Shrinking, Trial, preset};
use manyboot_engines::statistics::{log2_failure, mean_square};
use manyboot_engines::{Amortized, Engine, Tables};
use manyboot_lattice::SecretRng;
use manyboot_ring::simd::Isa;

const USAGE: &str = "usage: circulant_bench lookup|gsw|baseline PRESET [NAME=VALUE]...
  lookup    a full batch, each value in a random table of its own
  gsw       a full batch with GSW output
  baseline  32 values, one at a time, with an LWE key of dimension 852
NAME is slots, level, alpha, primes, window or shrinking (never, each-part, each-product)";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [task, name, changes @ ..] = &arguments[..] else { return usage() };
    let mut literal = preset(name).ok_or("no such preset")?;
    for change in changes {
        match change.split_once('=') {
            Some(("slots", value)) => literal.slots = value.parse()?,
            Some(("level", value)) => literal.level = value.parse()?,
            Some(("alpha", value)) => literal.alpha = value.parse()?,
            Some(("primes", value)) => literal.primes = value.parse()?,
            Some(("window", value)) => literal.window = value.parse()?,
            Some(("shrinking", "never")) => literal.shrinking = Shrinking::Never,
            Some(("shrinking", "each-part")) => literal.shrinking = Shrinking::EachPart,
            Some(("shrinking", "each-product")) => literal.shrinking = Shrinking::EachProduct,
            _ => return usage(),
        }
    }
    let (isa, rng) = (Isa::chosen()?, &mut SecretRng::from_os()?);
    println!("{}: {}, {} threads", arguments.join(" "), isa.name(), rayon::current_num_threads());
    match task.as_str() {
        "lookup" => lookup(Params::new(literal)?, isa, rng),
        "gsw" => gsw(Params::new(literal)?, isa, rng),
        "baseline" => baseline(Params::new(literal)?, isa, rng),
        _ => usage(),
    }
}

fn usage() -> Outcome {
    eprintln!("{USAGE}");
    std::process::exit(2)
}

/// Runs `task`, and prints its time in all and for each of `count` values.
fn timed<T>(name: &str, count: usize, task: impl FnOnce() -> T) -> T {
    let (start, cpu_start) = (Instant::now(), ProcessTime::now());
    let result = task();
    let (wall, cpu) = (start.elapsed().as_secs_f64(), cpu_start.elapsed().as_secs_f64());
    let each = 1e3 * cpu / count as f64;
    println!("{name}: {wall:.1} s, {cpu:.1} s of CPU, {each:.1} ms of CPU a value");
    result
}

fn random_values(params: &Params, count: usize, rng: &mut SecretRng) -> Vec<usize> {
    (0..count).map(|_| rng.below(params.plaintext_modulus as u64) as usize).collect()
}

/// The variance, in units of 1 / p, of phases about the values that they should hold.
fn variance(params: &Params, phases: &[u32], values: &[usize]) -> f64 {
    let scale = params.p as f64 / 2f64.powi(32);
    let error =
        |(x, &m): (&u32, &usize)| f64::from(x.wrapping_sub(params.encode(m)) as i32) * scale;
    mean_square(&Vec::from_iter(phases.iter().zip(values).map(error)))
}

fn wrong(params: &Params, phases: &[u32], values: &[usize]) -> usize {
    params.decode(phases).iter().zip(values).filter(|(found, value)| found != value).count()
}

fn lookup(params: Params, isa: Isa, rng: &mut SecretRng) -> Outcome {
    let Literal { slots, p, plaintext_modulus: t, .. } = *params;
    let key: usize = params.sections().iter().map(|section| section.1).sum();
    let (held, batch) = params.memory();
    let gigabytes = |bytes: usize| bytes as f64 / 1e9;
    println!(
        "key {:.2} GB, memory estimate {:.2} GB",
        gigabytes(key),
        gigabytes(key + held + batch)
    );
    let trial = timed("keys", slots, || Trial::new(params, isa, rng));
    let (values, entries) =
        (random_values(&params, slots, rng), random_values(&params, slots * t, rng));
    let tables: Vec<_> = entries.iter().map(|&entry| params.encode(entry)).collect();
    let inputs = trial.encrypt(&values, rng);
    let (packed, outputs) = timed("pack and bootstrap", slots, || {
        let packed = trial.server.pack(&inputs)?;
        trial
            .server
            .bootstrap(&packed, Tables::Clear(&tables), &[0], &|_| true)
            .map(|y| (packed, y))
    })?;
    println!("{:?}", trial.server.scheme().counts());

    let (packed, outputs) =
        (packed.phases(&trial.secrets.packed), outputs[0].phases(&trial.secrets.user));
    let look_up =
        |values: &[usize]| Vec::from_iter(entries.chunks(t).zip(values).map(|(f, &m)| f[m]));
    let as_packed = look_up(&params.decode(&packed));
    println!(
        "wrong: {} of {slots} ({} after packing, {} since); expected {:.3e}, by Equation 1 {:.3e}",
        wrong(&params, &outputs, &look_up(&values)),
        wrong(&params, &packed, &values),
        wrong(&params, &outputs, &as_packed),
        slots as f64 * log2_failure(params.packing_variance(), t).exp2(),
        slots as f64 * paper_log2_failure(&params).exp2(),
    );
    println!(
        "variance modulo p: packed {:.2} (model {:.2}), output {:.2e} (model {:.2e})",
        variance(&params, &packed, &values),
        params.packing_variance() * (p * p) as f64,
        variance(&params, &outputs, &as_packed),
        params.output_variance() * (p * p) as f64,
    );
    Ok(())
}

fn gsw(params: Params, isa: Isa, rng: &mut SecretRng) -> Outcome {
    let Literal { slots, p, .. } = *params;
    let trial = timed("keys", slots, || Trial::new(params, isa, rng));
    let packed = trial.server.pack(&trial.encrypt(&random_values(&params, slots, rng), rng))?;
    let outputs =
        timed("inverse NTT", slots, || trial.server.bootstrap_to_gsw(&packed, &|_| true))?;
    let phases = packed.phases(&trial.secrets.packed);
    let exponents =
        phases.iter().map(|&x| (f64::from(x) / 2f64.powi(32) * p as f64).round() as usize);
    let found = outputs.iter().map(|gsw| trial.accumulator.exponent(trial.server.scheme(), gsw));
    println!("wrong: {} of {slots}", exponents.zip(found).filter(|(x, y)| x % p != *y).count());
    Ok(())
}

fn baseline(params: Params, isa: Isa, rng: &mut SecretRng) -> Outcome {
    const COUNT: usize = 32;
    let baseline = timed("keys", COUNT, || Baseline::new(&params, 852, isa, rng));
    let entries = random_values(&params, params.plaintext_modulus, rng);
    let values = random_values(&params, COUNT, rng);
    let encode = |values: &[usize]| Vec::from_iter(values.iter().map(|&m| params.encode(m)));
    let inputs = baseline.encrypt(&encode(&values), rng);
    let outputs = timed("lookups", COUNT, || baseline.lookup(&inputs, &encode(&entries)));
    let expected: Vec<_> = values.iter().map(|&m| entries[m]).collect();
    println!("wrong: {} of {COUNT}", wrong(&params, &baseline.phases(&outputs), &expected));
    Ok(())
}

//! manyboot against TFHE-rs, interleaved in one run, with every result decrypted and checked.
//!
//! Each round times one whole lookup of ours, from LWE ciphertexts to LWE ciphertexts, and before it
//! TFHE-rs's `apply_lookup_table` for about as long. It prints one line of JSON for each measurement.

mod ours;
mod theirs;

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use manyboot::Preset;
use manyboot_lattice::SecretRng;
use serde_json::json;

use crate::ours::Ours;
use crate::theirs::Theirs;

/// TFHE-rs runs for as long as our last round took, within these bounds.
const THEIR_TURN: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(4)];

#[derive(Parser)]
struct Args {
    /// Presets of one precision; `tfhe-bridge` runs on TFHE-rs's own ciphertexts
    #[arg(default_value = "lut4")]
    presets: Vec<String>,
    /// Values in each of our lookups [default: one batch]
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    counts: Vec<u32>,
    /// Our threads. TFHE-rs always has one
    #[arg(long, value_delimiter = ',', default_value = "1")]
    threads: Vec<usize>,
    /// Rounds, of which the medians are reported
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let presets =
        args.presets.iter().map(|name| Preset::named(name)).collect::<Result<Vec<_>, _>>()?;
    anyhow::ensure!(
        presets.iter().all(|preset| preset.bits() == presets[0].bits()),
        "the precisions differ"
    );
    let theirs = Theirs::new(presets[0].bits())?;
    for preset in &presets {
        let ours = Ours::new(preset, &theirs)?;
        let batch = [preset.batch_size() as u32];
        for &count in if args.counts.is_empty() { &batch[..] } else { &args.counts } {
            compare(&args, preset, &ours, &theirs, count as usize)?;
        }
    }
    Ok(())
}

fn compare(args: &Args, preset: &Preset, ours: &Ours, theirs: &Theirs, count: usize) -> Result<()> {
    let pool = |&threads: &usize| rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let (single, pools) =
        (pool(&1)?, args.threads.iter().map(pool).collect::<Result<Vec<_>, _>>()?);
    let (mut rounds, mut turn) = (vec![Vec::new(); pools.len()], THEIR_TURN[1] / 2);
    for _ in 0..args.rounds {
        for (pool, rounds) in pools.iter().zip(&mut rounds) {
            let table = random(preset.table_len(), preset.table_len())?;
            let their_ms = single.install(|| theirs.ms_per_value(&table, turn))?;
            let took = ours.time(pool, &random(count, table.len())?, &table)?;
            turn = took.clamp(THEIR_TURN[0], THEIR_TURN[1]);
            rounds.push((1e3 * took.as_secs_f64() / count as f64, their_ms));
        }
    }
    for (threads, rounds) in args.threads.iter().zip(rounds) {
        let sorted = |figure: fn(&(f64, f64)) -> f64| {
            let mut figures: Vec<f64> =
                rounds.iter().map(|round| (figure(round) * 1e3).round() / 1e3).collect();
            figures.sort_by(f64::total_cmp);
            figures
        };
        let (ratios, middle) = (sorted(|(ours, theirs)| theirs / ours), rounds.len() / 2);
        let line = json!({
            "preset": preset.name(),
            "count": count,
            "threads": threads,
            "ms_per_value": sorted(|round| round.0)[middle],
            "tfhe_ms_per_value": sorted(|round| round.1)[middle],
            "speedup": ratios[middle],
            "speedups": ratios,
            "server_key_bytes": preset.server_key_bytes(),
            "tfhe_seeded_key_bytes": theirs.seeded_key_bytes(),
            "tfhe_random_keys": theirs.client.is_none(),
        });
        println!("{line}");
    }
    Ok(())
}

fn random(count: usize, bound: usize) -> Result<Vec<u64>> {
    let mut rng = SecretRng::from_os()?;
    Ok((0..count).map(|_| rng.below(bound as u64)).collect())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

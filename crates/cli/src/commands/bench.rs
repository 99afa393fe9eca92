use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::options::{LookupChoice, PresetChoice, Threads};
use crate::output::{print_object, rounded};
use crate::trial::{Trial, random_values};

/// Time a lookup of random values in a random table, and decrypt what was timed
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    preset: PresetChoice,
    /// Values to look up [default: one batch]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    lookup: LookupChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    args.threads.install()?;
    let (device, preset) = (args.lookup.device().describe()?, args.preset.get()?);
    let count = args.count.map_or(preset.batch_size(), |count| count as usize);
    let table = random_values(preset.table_len(), preset.table_len())?;
    let trial = Trial::run(&preset, count, &table, args.lookup.options())?;
    let report = json!({
        "preset": preset.name(),
        "device": device,
        "engines": Value::from_iter(trial.engines.clone()),
        "count": count,
        "wrong": trial.wrong,
        "ms_per_value": rounded(trial.ms_per_value(), 4),
        "lookup_s": rounded(trial.lookup_s, 4),
        "lookup_cpu_s": rounded(trial.lookup_cpu_s, 4),
        "keygen_s": rounded(trial.keygen_s, 3),
        "prepare_s": rounded(trial.prepare_s, 3),
        "server_key_bytes": preset.server_key_bytes(),
    });
    print_object(&report, args.json)?;
    // A weak preset may be chosen for its failures to be counted.
    ensure!(trial.wrong == 0 || preset.is_weak(), "{} results are wrong", trial.wrong);
    Ok(())
}

use anyhow::{Result, ensure};
use manyboot::{Device, Options};

use crate::options::{PresetChoice, Threads};
use crate::output::print;
use crate::trial::Trial;

/// Make keys, look up a full batch of encrypted values, and check the results
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    preset: PresetChoice,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: Args) -> Result<()> {
    args.threads.install()?;
    let (preset, device) = (args.preset.get()?, Device::Auto.describe()?);
    let (count, len) = (preset.batch_size(), preset.table_len() as i64);
    let squares: Vec<i64> = (0..len).map(|v| v * v % len).collect();
    let trial = Trial::run(&preset, count, &squares, Options::new())?;
    print(format_args!("Made {} keys in {:.1} s.", preset.name(), trial.keygen_s))?;
    print(format_args!(
        "Encrypted {count} random values:  {:?} ...",
        &trial.values[..count.min(8)]
    ))?;
    print(format_args!(
        "Applied v -> v * v mod {len} to the ciphertexts in {:.2} s on {device}.",
        trial.lookup_s
    ))?;
    print(format_args!("Decrypted the results:         {:?} ...", &trial.results[..count.min(8)]))?;
    print(format_args!(
        "{} of {count} are right, at {:.3} ms per value.",
        count - trial.wrong,
        trial.ms_per_value()
    ))?;
    ensure!(trial.wrong == 0, "{} results are wrong", trial.wrong);
    Ok(())
}

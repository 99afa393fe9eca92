use anyhow::Result;
use manyboot::unstable::{check_memory, check_strength, engine};
use manyboot_engines::Stage;
use manyboot_engines::statistics::mean_square;
use manyboot_lattice::SecretRng;
use manyboot_ring::simd::Isa;
use serde_json::{Value, json};

use crate::options::{PresetChoice, Threads};
use crate::output::{print, print_table, rounded};
use crate::progress::Progress;

/// Measure the noise that each stage of a lookup adds, beside the model's prediction
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    preset: PresetChoice,
    /// Batches to measure, each under new keys
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    batches: u16,
    #[command(flatten)]
    threads: Threads,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    args.threads.install()?;
    let preset = args.preset.get()?;
    check_strength(&preset)?;
    check_memory(preset.memory_bytes())?;
    let (isa, mut rng, progress) =
        (Isa::chosen()?, SecretRng::from_os()?, Progress::new("Measuring"));
    let mut measure = |batch: u16| {
        let report = |share| progress.report((f64::from(batch) + share) / f64::from(args.batches));
        engine(&preset).measure(isa, &mut rng, &report)
    };
    let mut stages = measure(0)?;
    for batch in 1..args.batches {
        stages
            .iter_mut()
            .zip(measure(batch)?)
            .for_each(|(all, stage)| all.errors.extend(stage.errors));
    }
    drop(progress);

    let stages: Vec<Value> = stages.iter().map(entry).collect();
    if args.json {
        let report = json!({ "preset": preset.name(), "log2_failure": rounded(preset.log2_failure(), 2), "stages": stages });
        return Ok(print(format_args!("{report:#}"))?);
    }
    let fields = [
        "stage",
        "samples",
        "log2_sigma_predicted",
        "log2_sigma_measured",
        "variance_ratio",
        "mean_over_sigma",
    ];
    let row = |stage: &Value| fields.map(|field| stage[field].to_string().replace('"', ""));
    let titles = fields.map(|field| field.replace('_', " "));
    Ok(print_table(&[vec![titles], stages.iter().map(row).collect()].concat())?)
}

fn entry(stage: &Stage) -> Value {
    let (measured, samples) = (mean_square(&stage.errors), stage.errors.len());
    let mean = stage.errors.iter().sum::<f64>() / samples as f64;
    json!({
        "stage": stage.name,
        "samples": samples,
        "log2_sigma_predicted": rounded(stage.predicted.log2() / 2.0, 2),
        "log2_sigma_measured": rounded(measured.log2() / 2.0, 2),
        "variance_ratio": rounded(measured / stage.predicted, 3),
        "mean_over_sigma": rounded(mean / stage.predicted.sqrt(), 3),
    })
}

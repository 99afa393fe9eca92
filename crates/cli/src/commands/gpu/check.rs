use anyhow::{Result, ensure};
use manyboot::Preset;
use manyboot::unstable::find_preset;
use manyboot_cuda::Gpus;

use super::subject::Subject;
use super::trial::{Timed, Trial};
use super::{Timing, compare};

use crate::output::print;
use crate::progress::Progress;

/// M1 to M6 at the r of BOLT-FHE's Table 9, and two sparse sets whose secrets take other kernels.
const EXTRA: [&str; 8] = [
    "bolt-m1-r3",
    "bolt-m2-r2",
    "bolt-m3-r5",
    "bolt-m4-r4",
    "bolt-m5-r5",
    "bolt-m6-r2",
    "sparse-t4",
    "sparse-a4",
];

/// Check every kernel against the CPU, and then print its throughput, transfers included
#[derive(clap::Args)]
pub struct Args {
    /// A name or a .toml file; may be repeated [default: the secure presets, and the papers' sets]
    #[arg(long)]
    preset: Vec<String>,
    #[command(flatten)]
    timing: Timing,
}

pub fn run(args: Args) -> Result<()> {
    let presets = match &args.preset[..] {
        [] => shipped()?,
        names => names.iter().map(find_preset).collect::<Result<_, _>>()?,
    };
    let subjects = presets.iter().map(Subject::all).collect::<Result<Vec<_>>>()?;
    let (gpus, mut failures) = (args.timing.start()?, 0);
    print(gpus.describe())?;
    print_row(["preset", "engine", "against the CPU", "lookups", "wrong", "noise", "lookups/s"])?;
    for (preset, subjects) in presets.iter().zip(subjects) {
        for subject in subjects {
            let progress = Progress::waiting(&format!("Checking {}", preset.name()));
            let (name, engine) = (preset.name(), subject.engine().name());
            let outcome = check(&gpus, &subject, args.timing.count());
            drop(progress);
            // One preset may be too large for a card that serves the others.
            let (agreement, timed) = match outcome {
                Ok(outcome) => outcome,
                Err(error) => {
                    print(format!("{name:<18}{engine:<9}error: {error:#}"))?;
                    failures += 1;
                    continue;
                }
            };
            failures += usize::from(agreement.is_none() || !timed.is_right());
            let [count, wrong] = [timed.count, timed.wrong].map(|number| number.to_string());
            let (noise, rate) = (format!("{:.2}", timed.noise), format!("{:.0}", timed.per_second));
            print_row([
                name,
                engine,
                agreement.unwrap_or("DIFFERENT"),
                &count,
                &wrong,
                &noise,
                &rate,
            ])?;
        }
    }
    ensure!(failures == 0, "{failures} of the checks failed: do not use --device cuda for those");
    Ok(print("All right. Noise is the measured variance over the model's.")?)
}

fn print_row([name, engine, cpu, count, wrong, noise, rate]: [&str; 7]) -> Result<()> {
    Ok(print(format!("{name:<18}{engine:<9}{cpu:<16}{count:>9}{wrong:>7}{noise:>7}{rate:>11}"))?)
}

fn shipped() -> Result<Vec<Preset>> {
    let mut presets = Preset::all()?;
    presets.retain(|preset| {
        preset.engine() != "circulant" && !preset.is_weak()
            || preset.name().starts_with("paper-bolt")
    });
    for name in EXTRA {
        presets.push(Preset::named(&format!("paper-{name}"))?);
    }
    Ok(presets)
}

/// How closely the GPU agrees with the CPU, unless it does not, and then its timing.
fn check(
    gpus: &Gpus,
    subject: &Subject,
    count: Option<usize>,
) -> Result<(Option<&'static str>, Timed)> {
    let (mut trial, most) = (Trial::new(subject.engine())?, count.unwrap_or(usize::MAX));
    let (agreement, gpu) = match subject {
        Subject::Sparse(params) => compare::sparse(gpus, params, &mut trial, most)?,
        Subject::Classic(params) => compare::classic(gpus, params, &mut trial, most)?,
    };
    Ok((agreement, trial.time(gpus, &*gpu, count)?))
}

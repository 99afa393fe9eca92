use anyhow::{Context, Result, bail};
use manyboot::unstable::find_preset;
use manyboot_cuda::classic::{Bootstrapper, Plan, TILING_VARIABLE};
use manyboot_engines::classic::{Literal, Params, Product};

use super::Timing;
use super::subject::Subject;
use super::trial::Trial;

use crate::output::print;

/// Time each tiling of the classic engine's megakernel, and each size of a common mask
#[derive(clap::Args)]
pub struct Args {
    /// A name from `manyboot presets`, or a .toml file, that has a classic key
    #[arg(long)]
    preset: String,
    /// The most values under one mask (r) [default: 8 modulo a prime, else the preset's own]
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=32))]
    max_bodies: Option<u8>,
    #[command(flatten)]
    timing: Timing,
}

pub fn run(args: Args) -> Result<()> {
    let preset = find_preset(&args.preset)?;
    let Some(Subject::Classic(own)) = Subject::all(&preset)?.pop() else {
        bail!("{} has no classic key, and only that engine's kernels are tuned", preset.name());
    };
    let all_bodies = match (args.max_bodies, own.product) {
        (Some(most), _) => 1..=usize::from(most),
        (None, Product::Torus { .. }) => own.bodies..=own.bodies,
        (None, _) => 1..=own.bodies.max(8),
    };
    let gpus = args.timing.start()?;
    let limits = gpus.cards()[0].limits();
    let with_bodies = |bodies| Params::new(Literal { bodies, ..(*own).clone() });
    // If the least does not fit, this says why.
    Plan::new(&with_bodies(*all_bodies.start())?, limits, None)?;
    print(gpus.describe())?;
    print(format!("{:>2}  {:<14}{:>10}", "r", "WPP x IPT", "lookups/s"))?;

    let mut rates = Vec::new();
    for params in all_bodies.map_while(|bodies| with_bodies(bodies).ok()) {
        let mut plans = Plan::all(&params, limits);
        let fits_all = |plan: &Plan| {
            gpus.cards()
                .iter()
                .all(|card| Plan::new(&params, card.limits(), Some(plan.tiling())).is_ok())
        };
        plans.retain(fits_all);
        if plans.is_empty() {
            break;
        }
        let (mut trial, r) = (Trial::new(&params)?, params.bodies);
        for tiling in plans.iter().map(Plan::tiling) {
            let gpu = Bootstrapper::new(&gpus, &params, &trial.sections, Some(tiling))?;
            // A kernel's first launch also loads it.
            trial.time(&gpus, &gpu, Some(1))?;
            let timed = trial.time(&gpus, &gpu, args.timing.count())?;
            // A large r can itself make lookups fail.
            let verdict = if timed.is_right() { "" } else { "  wrong results" };
            print(format!("{r:>2}  {tiling:<14}{:>10.0}{verdict}", timed.per_second))?;
            rates.extend(timed.is_right().then_some((timed.per_second, r, tiling)));
        }
    }
    let fastest = rates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, r, tiling) = fastest.context("no tiling fits every card and gives right results")?;
    let keys = match preset.name().strip_prefix("paper-bolt-").and_then(|set| set.get(..2)) {
        _ if r == own.bodies => String::new(),
        Some(set) => format!(", with keys of --preset paper-bolt-{set}-r{r}"),
        None => format!(", with keys of a .toml file that has bodies = {r}"),
    };
    Ok(print(format!("Fastest: {TILING_VARIABLE}={tiling}{keys}"))?)
}

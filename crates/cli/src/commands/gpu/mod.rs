//! Commands for a machine with a GPU. They need no files, and use throwaway keys.

mod check;
mod compare;
mod subject;
mod trial;
mod tune;

use anyhow::Result;
use manyboot_cuda::Gpus;

use crate::options::Threads;

/// Check, time and tune the CUDA back end
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Check(check::Args),
    Tune(tune::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Check(args) => check::run(args),
        Command::Tune(args) => tune::run(args),
    }
}

/// The flags of both commands.
#[derive(clap::Args)]
struct Timing {
    /// Lookups to time and decrypt for each line [default: 16384 for each card, or 12 batches]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    #[command(flatten)]
    threads: Threads,
}

impl Timing {
    fn start(&self) -> Result<Gpus> {
        self.threads.install()?;
        Ok(Gpus::open()?)
    }

    fn count(&self) -> Option<usize> {
        self.count.map(|count| count as usize)
    }
}

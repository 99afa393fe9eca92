//! Flags that several commands share.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use manyboot::unstable::find_preset;
use manyboot::{Device, EngineChoice, Options, Preset};

#[derive(clap::Args)]
pub struct PresetChoice {
    /// A name from `manyboot presets`, or a .toml file of custom parameters
    #[arg(long, default_value = "lut4")]
    preset: String,
    /// Accept less than 128 bits of security, or more failures than 2^-128
    #[arg(long)]
    allow_weak: bool,
}

impl PresetChoice {
    pub fn get(&self) -> Result<Preset> {
        let preset = find_preset(&self.preset)?;
        Ok(if self.allow_weak { preset.allow_weak() } else { preset })
    }
}

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use [default: all cores]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub fn install(&self) -> Result<()> {
        install_pool(self.threads.map(usize::from))
    }
}

/// Sets the size of the global pool, by default to all cores. Call it once, before any work.
pub fn install_pool(threads: Option<usize>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    pool.build_global().context("the threads could not be started")
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DeviceName {
    Auto,
    Cpu,
    Cuda,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    Auto,
    Sparse,
    Classic,
}

#[derive(clap::Args)]
pub struct LookupChoice {
    /// Where lookups run; auto takes the processor, since cuda has not yet run on a GPU
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    device: DeviceName,
    /// Which engine of a key that has two does the work; auto takes the faster for each batch
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    engine: EngineName,
}

impl LookupChoice {
    pub fn device(&self) -> Device {
        match self.device {
            DeviceName::Auto => Device::Auto,
            DeviceName::Cpu => Device::Cpu,
            DeviceName::Cuda => Device::Cuda,
        }
    }

    pub fn options<'a>(&self) -> Options<'a> {
        Options::new().device(self.device()).engine(match self.engine {
            EngineName::Auto => EngineChoice::Auto,
            EngineName::Sparse => EngineChoice::Sparse,
            EngineName::Classic => EngineChoice::Classic,
        })
    }
}

#[derive(clap::Args)]
pub struct Bounds {
    /// The least value allowed; it is public [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    pub min: Option<i64>,
    /// The greatest value allowed; it is public [default: as far above --min as the preset allows]
    #[arg(long, allow_negative_numbers = true)]
    pub max: Option<i64>,
}

impl Bounds {
    /// The declared range, which by default spans `len` values.
    pub fn range(&self, len: usize) -> RangeInclusive<i64> {
        let min = self.min.unwrap_or(0);
        min..=self.max.unwrap_or(min.saturating_add(len as i64 - 1))
    }
}

//! Flags that several commands share.

use std::io::Read;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use manyboot::{Device, EngineChoice, Options, Preset};

const MAX_TOML_BYTES: u64 = 1 << 20;

/// The preset of this name, or the custom one in this `.toml` file.
pub fn find_preset(name: &str) -> Result<Preset> {
    if !name.to_ascii_lowercase().ends_with(".toml") {
        return Ok(Preset::named(name)?);
    }
    let read = || -> Result<Preset> {
        let text = std::io::read_to_string(std::fs::File::open(name)?.take(MAX_TOML_BYTES))?;
        anyhow::ensure!((text.len() as u64) < MAX_TOML_BYTES, "the file is larger than 1 MiB");
        Ok(Preset::from_toml(&text)?)
    };
    read().with_context(|| format!("{name:?}"))
}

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

/// Each engine and its share of the values, in words.
pub fn describe_engines(shares: &[(&str, usize)]) -> String {
    let shares: Vec<String> =
        shares.iter().map(|(engine, count)| format!("{count} {engine}")).collect();
    if shares.is_empty() { "none".to_owned() } else { shares.join(", ") }
}

#[derive(clap::Args)]
pub struct Bounds {
    /// The least value allowed; it is public [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    min: Option<i64>,
    /// The greatest value allowed; it is public [default: as far above --min as the preset allows]
    #[arg(long, allow_negative_numbers = true)]
    max: Option<i64>,
}

impl Bounds {
    /// The declared range, which by default spans `len` values.
    pub fn range(&self, len: usize) -> RangeInclusive<i64> {
        let min = self.min.unwrap_or(0);
        min..=self.max.unwrap_or(min.saturating_add(len as i64 - 1))
    }
}

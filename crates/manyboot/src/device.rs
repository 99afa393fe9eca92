//! Where lookups run.

use std::sync::OnceLock;

use manyboot_cuda::Gpus;

use crate::machine::isa;
use crate::{Error, Result};

/// Where lookups run. Keys, arrays and files are the same on every device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The best that is known to work. That is the processor: the CUDA back end has not yet run on
    /// a GPU.
    #[default]
    Auto,
    /// The processor, on the threads of the current rayon pool.
    Cpu,
    /// Every visible NVIDIA GPU. Without one a lookup fails: it never falls back to the processor.
    Cuda,
}

impl Device {
    /// What would be used, in words, or why it cannot be.
    pub fn describe(self) -> Result<String> {
        if let Some(gpus) = self.gpus()? {
            return Ok(gpus.describe());
        }
        let (isa, threads) = (isa()?.name(), rayon::current_num_threads());
        Ok(format!("cpu ({isa}, {threads} thread{})", if threads == 1 { "" } else { "s" }))
    }

    /// The GPUs, if they are chosen. They are opened once.
    pub(crate) fn gpus(self) -> Result<Option<&'static Gpus>> {
        static GPUS: OnceLock<Gpus> = OnceLock::new();
        if self != Self::Cuda {
            return Ok(None);
        }
        if let Some(gpus) = GPUS.get() {
            return Ok(Some(gpus));
        }
        let gpus = Gpus::open().map_err(Error::engine)?;
        Ok(Some(GPUS.get_or_init(|| gpus)))
    }
}

//! The choices of a caller about a lookup.

use manyboot_engines::Progress;

use crate::lookup::Cluster;
use crate::{Device, Error, Preset, Result};

/// Which engine of a server key that has two does the work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineChoice {
    /// For each batch, the one that is faster at its size.
    #[default]
    Auto,
    /// The sparse engine, which takes as long for one value as for a full batch.
    Sparse,
    /// The classic engine, which takes a fixed time for each value.
    Classic,
}

impl EngineChoice {
    /// The number of the engine of `preset` that it forces.
    pub(crate) fn forced(self, preset: &Preset) -> Result<Option<usize>> {
        let name = match self {
            Self::Auto => return Ok(None),
            Self::Sparse => "sparse",
            Self::Classic => "classic",
        };
        let lacking = || Error::Preset(format!("keys of {} have no {name} engine", preset.name()));
        preset
            .engines()
            .iter()
            .position(|engine| engine.name() == name)
            .map(Some)
            .ok_or_else(lacking)
    }
}

/// How a lookup is run.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub(crate) compact: bool,
    pub(crate) engine: EngineChoice,
    pub(crate) device: Device,
    pub(crate) cluster: Option<&'a dyn Cluster>,
    pub(crate) progress: Option<Progress<'a>>,
}

impl<'a> Options<'a> {
    /// Results in the full form, the faster engine, [`Device::Auto`] and no reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether results are in the [compact form](crate::Form::Compact), where the engine has one.
    #[must_use]
    pub fn compact(self, compact: bool) -> Self {
        Self { compact, ..self }
    }

    /// Forces an engine. One that the key lacks, or that cannot do the job, is refused.
    #[must_use]
    pub fn engine(self, engine: EngineChoice) -> Self {
        Self { engine, ..self }
    }

    /// Where the lookup runs.
    #[must_use]
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Calls `report` often with the share of the work done, from 0 to 1. If it returns false, the
    /// lookup stops with [`crate::Error::Cancelled`].
    #[must_use]
    pub fn progress(self, report: &'a (dyn Fn(f64) -> bool + Sync)) -> Self {
        Self { progress: Some(report), ..self }
    }
}

impl std::fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Options");
        fields.field("compact", &self.compact).field("engine", &self.engine);
        fields.field("device", &self.device).finish_non_exhaustive()
    }
}

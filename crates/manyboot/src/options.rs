//! The choices of a caller about a lookup.

use manyboot_engines::Progress;

use crate::Device;
use crate::lookup::Cluster;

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
    /// The name of the engine that it forces.
    pub(crate) fn name(self) -> Option<&'static str> {
        match self {
            Self::Auto => None,
            Self::Sparse => Some("sparse"),
            Self::Classic => Some("classic"),
        }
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

//! The engines of a preset that run on a GPU.

use anyhow::{Result, ensure};
use manyboot::Preset;
use manyboot_engines::{Engine, classic, sparse};

/// One engine of a preset.
pub enum Subject {
    Sparse(sparse::Params),
    Classic(classic::Params),
}

impl Subject {
    pub fn all(preset: &Preset) -> Result<Vec<Self>> {
        let (mut tables, mut all) = (preset.to_toml()?.parse::<toml::Table>()?, Vec::new());
        if let Some(table) = tables.remove("sparse") {
            all.push(Self::Sparse(sparse::Params::new(table.try_into()?)?));
        }
        if let Some(table) = tables.remove("classic") {
            all.push(Self::Classic(classic::Params::new(table.try_into()?)?));
        }
        ensure!(!all.is_empty(), "the {} engine does not run on a GPU", preset.engine());
        Ok(all)
    }

    pub fn engine(&self) -> &dyn Engine {
        match self {
            Self::Sparse(params) => params,
            Self::Classic(params) => params,
        }
    }
}

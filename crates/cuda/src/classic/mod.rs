//! The classic engine on a GPU, after Chen et al., *BOLT-FHE*. Its kernels are in `kernels/classic`.

mod arithmetic;
mod bootstrapper;
mod keys;
mod launches;
mod plan;
mod sources;
mod tiling;
mod twiddles;

use std::sync::Arc;

use manyboot_engines::classic::Params;
use manyboot_engines::{Error, Evaluator};
use manyboot_ring::simd::Isa;

pub use arithmetic::Arithmetic;
pub use bootstrapper::Bootstrapper;
pub use plan::Plan;
pub use sources::Program;
pub use tiling::Tiling;

use crate::{Gpus, Result};

/// The variable that overrides the planner's [`Tiling`].
pub const TILING_VARIABLE: &str = "MANYBOOT_TILING";

impl Tiling {
    /// The tiling that [`TILING_VARIABLE`] names, if it is set.
    pub fn chosen() -> Result<Option<Self>> {
        let text = std::env::var_os(TILING_VARIABLE).filter(|text| !text.is_empty());
        let tiling = text.map(|text| text.to_string_lossy().parse()).transpose();
        tiling.map_err(|error| Error::Device(format!("{TILING_VARIABLE}: {error}")))
    }
}

impl Gpus {
    /// Puts a server key of the classic engine on every card.
    pub fn classic(
        &self,
        params: &Params,
        _isa: Isa,
        sections: Arc<Vec<Vec<u8>>>,
    ) -> Result<Box<dyn Evaluator>> {
        Ok(Box::new(Bootstrapper::new(self, params, &sections, Tiling::chosen()?)?))
    }
}

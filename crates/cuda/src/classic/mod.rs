//! The classic engine on a GPU.

use std::sync::Arc;

use manyboot_engines::classic::Params;
use manyboot_engines::{Error, Evaluator};
use manyboot_ring::simd::Isa;

use crate::{Gpus, Result};

impl Gpus {
    /// Puts a server key of the classic engine on every card.
    pub fn classic(&self, _: &Params, _: Isa, _: Arc<Vec<Vec<u8>>>) -> Result<Box<dyn Evaluator>> {
        Err(Error::Unsupported("lookups on a GPU"))
    }
}

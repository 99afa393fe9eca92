//! The CUDA back end of manyboot. `docs/gpu.md` describes it.
//!
//! It needs no CUDA toolkit to build. The driver and NVRTC are loaded by [`Gpus::open`], and each
//! kernel is compiled for its parameters and its card.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

pub mod classic;
mod runtime;
pub mod sparse;

pub use runtime::*;

/// A result whose error is usually [`Error::Device`](manyboot_engines::Error::Device).
pub type Result<T> = std::result::Result<T, manyboot_engines::Error>;

//! The bootstrapping engines of manyboot.
//!
//! Each has the same files for the same jobs:
//!
//! | File | Job |
//! | --- | --- |
//! | `params.rs`, `presets.rs` | A `Literal` as written, the `Params` that checking it gives, and the named ones |
//! | `engine.rs` | [`Engine`] for its `Params` |
//! | `keygen.rs` | The secrets, and the sections of the server key |
//! | `evaluator.rs` | Its `Bootstrapper`: the server key as an [`Evaluator`] |
//! | `switch.rs` | The key switch |
//! | `noise.rs`, `measure.rs` | The noise model, and the measurement of each of its stages |
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

mod check;
pub mod circulant;
pub mod classic;
mod engine;
mod error;
mod evaluator;
mod measure;
pub mod sparse;
pub mod statistics;

pub use engine::{Engine, KeyUse, Layout, Secrets};
pub use error::Error;
pub use evaluator::{Amortized, Evaluator, Progress, Tables};
pub use measure::Stage;

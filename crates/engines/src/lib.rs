//! The bootstrapping engines of manyboot.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

pub mod circulant;
mod engine;
pub mod statistics;

pub use engine::{Engine, Error, Evaluator, KeyUse, Layout, Progress, Secrets, Stage, Tables};

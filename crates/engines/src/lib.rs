//! The bootstrapping engines of manyboot.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

mod check;
pub mod circulant;
pub mod classic;
mod engine;
pub mod gates;
pub mod sparse;
pub mod statistics;

pub use engine::{
    Amortized, Engine, Error, Evaluator, KeyUse, Layout, Progress, Secrets, Stage, Tables,
};

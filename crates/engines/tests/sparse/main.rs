//! The sparse engine at small sizes, against decryption and against its noise model.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod lookups;
mod noise;
mod refusals;
mod rig;

//! The circulant engine at small sizes, against decryption, its noise model and the papers.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod gsw;
mod lookups;
mod noise;
mod paper;
mod refusals;
mod rig;

//! The classic engine, against decryption, schoolbook arithmetic, its noise model and the paper.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod lookups;
mod noise;
mod paper;
mod refusals;
mod rig;
mod schoolbook;

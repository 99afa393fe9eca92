//! The classic engine, against decryption, schoolbook arithmetic, its noise model and the paper.

#![allow(clippy::unwrap_used)]

mod gates;
mod lookups;
mod noise;
mod paper;
mod refusals;
mod rig;
mod schoolbook;

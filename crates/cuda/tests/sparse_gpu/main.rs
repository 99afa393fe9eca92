//! The sparse engine's kernels and host code: under the harness, and through the real NVRTC.

#![allow(clippy::unwrap_used)]

mod faults;
mod lookups;
mod noise;
mod resources;
mod rig;

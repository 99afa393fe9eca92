//! The classic engine's kernels: under the harness against the CPU, and compiled by NVRTC.
#![allow(clippy::unwrap_used)]

mod barriers;
mod compiled;
mod exact;
mod refusals;
mod rig;
mod torus;

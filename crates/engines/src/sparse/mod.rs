//! The sparse engine, after Guimarães and Pereira, *Fast amortized bootstrapping with small keys and
//! polynomial noise overhead*. `docs/sparse.md` has the mathematics.
//!
//! A batch is packed into one RLWE ciphertext under a secret with few nonzero coefficients. One
//! accumulator for each slot holds that slot's table. For each nonzero coefficient, all
//! accumulators move across the slots by a secret gap and are rotated by their slot's mask.

mod engine;
mod evaluator;
mod gaps;
mod grid;
mod keygen;
mod measure;
mod noise;
mod params;
mod presets;
mod ring_pass;
mod rotation;
mod shift;
mod start;
mod steps;
mod switch;
mod tables;

pub use keygen::sections;
pub use params::{Literal, Params};
pub use presets::{preset, presets};
pub use start::Start;

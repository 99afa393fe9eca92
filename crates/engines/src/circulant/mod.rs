//! The circulant engine: a batch is decrypted by an inverse NTT in the exponent of X, modulo X^p - 1.
//!
//! It follows Guimarães, Pereira and van Leeuwen, *Amortized bootstrapping revisited*, and Paiva,
//! De Micheli, Hafiz, Simplicio and Yildiz, *Faster amortized bootstrapping using the incomplete NTT
//! for free*. `docs/circulant.md` has the mathematics.

mod baseline;
mod engine;
mod evaluator;
mod extract;
pub mod gsw;
mod keygen;
mod lwe_switch;
mod measure;
pub mod noise;
mod packing;
mod params;
mod part;
mod presets;
mod primes;
mod transform;
mod words;

pub use baseline::Baseline;
pub use evaluator::Server;
pub use measure::Trial;
pub use params::{Literal, Params, Shrinking};
pub use presets::presets;
pub use primes::{Candidate, search_primes};

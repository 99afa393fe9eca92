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
mod measure;
pub mod noise;
mod packing;
mod params;
mod part;
mod presets;
mod primes;
mod switch;
mod transform;
mod trial;
mod words;

pub use baseline::Baseline;
pub use evaluator::Bootstrapper;
pub use params::{Literal, Params, Shrinking};
pub use presets::{preset, presets};
pub use primes::{Candidate, search_primes};
pub use trial::Trial;

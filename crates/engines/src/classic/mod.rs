//! The classic engine: one blind rotation for each value, as in TFHE and FHEW, in the unified form of
//! Chen et al., *BOLT-FHE*. `docs/classic.md` has the mathematics.
//!
//! A value is switched to a small LWE key, whose decryption is then done in the exponent of a table.
//! One loop serves three external products, and up to 32 values may share a mask and a rotation.

mod arguments;
mod bound;
mod cmux;
mod common_lwe;
mod digits;
mod engine;
mod evaluator;
mod keygen;
mod measure;
mod noise;
mod packing;
mod params;
mod presets;
mod prime_keys;
mod prime_product;
mod rotation;
mod stored;
mod switch;
mod torus_product;
mod torus_rows;

pub use bound::Bound;
pub use common_lwe::CommonLwe;
pub use evaluator::Bootstrapper;
pub use params::{KeySwitch, Literal, Params, Product};
pub use presets::{companion, preset, presets};
pub use rotation::Counts;
pub use stored::StoredKey;

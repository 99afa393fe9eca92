//! LWE and GLWE encryption, gadgets and key switching for manyboot.
//!
//! Ciphertexts live on the torus R/Z, as 64-bit words, 32-bit words or doubles. The phase of one is
//! its body minus its mask times the secret. Variances are on the torus too.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

mod encrypt;
mod gadget;
mod glwe;
mod lwe;
mod packed;
pub mod packing;
mod product;
mod public;
mod random;
mod secret;
mod seeded;
pub mod torus;

pub use encrypt::Encryptor;
pub use gadget::{Decomposition, Gadget};
pub use glwe::{Glwe, substitute};
pub use lwe::{LweBatch, extract_mask};
pub use packed::Packed;
pub use product::{KeyRows, Multiplier, float_variance};
pub use public::PublicEncryptor;
pub use random::{MaskStream, SecretRng, Seed};
pub use secret::{Distribution, GlweSecret, KeySpec};
pub use seeded::Seeded;

//! Lookup tables on thousands of encrypted integers at once.
//!
//! A [`ClientKey`] encrypts and decrypts. A [`ServerKey`] holds no secret, and applies a [`Table`] to
//! an [`EncryptedArray`]. Work runs on the threads of the current rayon pool.
//! `docs/rust.md` has examples.

mod array;
mod batch;
mod client;
mod definition;
mod device;
mod encoding;
mod encrypt;
mod error;
mod file;
mod gate;
mod keygen;
mod linear;
mod lookup;
mod machine;
mod options;
mod preset;
mod public;
mod security;
mod server;
mod table;

pub use array::{ArrayInfo, EncryptedArray, Form};
pub use client::ClientKey;
pub use device::Device;
pub use error::{Error, Result};
pub use file::{Contents, FileInfo, inspect};
pub use gate::Gate;
pub use keygen::{KeyId, keygen};
pub use linear::ClearArray;
pub use lookup::Estimate;
pub use options::{EngineChoice, Options};
pub use preset::Preset;
pub use public::PublicKey;
pub use security::KeySecurity;
pub use server::ServerKey;
pub use table::Table;

/// For this project's own command line and bindings. Any release may change it.
#[doc(hidden)]
pub mod unstable {
    pub use crate::file::{Object, Output, Overwrite, save_keys};
    pub use crate::keygen::server_key_for;
    pub use crate::lookup::{Cluster, on_cluster, run_task};
    pub use crate::machine::check_memory;
    pub use crate::preset::{check_strength, engine, find_preset};
    pub use crate::security::describe_security;
    pub use crate::server::evaluator;
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;

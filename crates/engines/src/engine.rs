//! What every engine offers to the API, the commands and the files.
//!
//! A value m is the point m / [`Layout::plaintext_modulus`] of the torus.

use std::sync::Arc;

use manyboot_lattice::{GlweSecret, KeySpec, SecretRng};
#[cfg(doc)]
use manyboot_lattice::{LweBatch, Packed};
use manyboot_ring::simd::Isa;

#[cfg(doc)]
use crate::Amortized;
use crate::{Error, Evaluator, Progress, Stage};

/// The shapes of an engine's ciphertexts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// Values in a full batch, and the degree of a [`Packed`] ciphertext.
    pub slots: usize,
    /// The key of users' ciphertexts, with the noise of fresh ones. Its degree is a power of two
    /// from 256 up, and divides `slots` or is a multiple of it.
    pub user_key: KeySpec,
    /// Entries in a table.
    pub table_len: usize,
    /// `table_len`, or twice that where a padding bit makes tables negacyclic.
    pub plaintext_modulus: usize,
    /// The modulus of a [`Packed`] ciphertext, if the engine is [`Amortized`].
    pub packed_modulus: Option<u32>,
    /// The largest 2-norm of the integer weights applied between two lookups.
    pub norm: f64,
}

/// The secrets that decrypt.
#[derive(Debug)]
pub struct Secrets {
    /// The key of [`LweBatch`]es.
    pub user: GlweSecret,
    /// The key that is decrypted in the exponent: that of [`Packed`] ciphertexts.
    pub packed: GlweSecret,
}

/// One secret of an engine, as an attacker faces it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyUse {
    /// What it is for, such as "accumulator".
    pub role: &'static str,
    /// The lattice problem.
    pub spec: KeySpec,
    /// The modulus of the samples, as a power of two.
    pub log2_modulus: f64,
    /// -log2 of the share of secrets that rejection sampling keeps.
    pub rejection_bits: f64,
}

/// A checked set of parameters. Variances are on the torus.
pub trait Engine: Send + Sync {
    /// The engine's name, such as "sparse".
    fn name(&self) -> &'static str;

    /// The shapes of its ciphertexts.
    fn layout(&self) -> Layout;

    /// Every secret that the server key or a ciphertext is encrypted under.
    fn keys(&self) -> Vec<KeyUse>;

    /// The variance of a lookup's result.
    fn output_variance(&self) -> f64;

    /// Whether two results have correlated noise only if their masks hold the same words, up to order
    /// and sign. If not, any two must be taken to share their noise.
    fn masks_show_shared_noise(&self) -> bool;

    /// The variance added to an input before its entry is chosen, as by [`Amortized::pack`].
    fn packing_variance(&self) -> f64;

    /// The name and the length in bytes of each section of the server key.
    fn sections(&self) -> Vec<(&'static str, usize)>;

    /// The bytes that an [`Evaluator`] holds beside the sections, and those that each batch takes.
    fn memory(&self) -> (usize, usize);

    /// About the seconds that a batch of `count` values takes on one thread of the machine of
    /// `docs/benchmarks.md`. The constants are fitted to the presets.
    fn seconds(&self, count: usize) -> f64;

    /// Draws the secrets, and makes the sections of the server key.
    fn generate(&self, isa: Isa, rng: &mut SecretRng) -> (Secrets, Vec<Vec<u8>>);

    /// Makes the sections for an existing secret, which must fit [`Layout::user_key`].
    fn generate_for(
        &self,
        _isa: Isa,
        _user: &GlweSecret,
        _rng: &mut SecretRng,
    ) -> Result<Vec<Vec<u8>>, Error> {
        Err(Error::Unsupported("keys for an existing secret"))
    }

    /// Prepares for lookups. The sections have the right lengths, but may hold any bytes.
    fn evaluator(&self, isa: Isa, sections: Arc<Vec<Vec<u8>>>) -> Box<dyn Evaluator>;

    /// The length of an encrypted table in bytes, if the engine takes them.
    fn encrypted_table_len(&self) -> Option<usize> {
        None
    }

    /// Encrypts one table of points of the 32-bit torus, so that the server does not learn it.
    fn encrypt_table(
        &self,
        _isa: Isa,
        _secrets: &Secrets,
        _table: &[u32],
        _rng: &mut SecretRng,
    ) -> Result<Vec<u8>, Error> {
        Err(Error::Unsupported("encrypted tables"))
    }

    /// Runs lookups under throwaway keys, and measures each stage's noise.
    fn measure(
        &self,
        isa: Isa,
        rng: &mut SecretRng,
        progress: Progress,
    ) -> Result<Vec<Stage>, Error>;
}

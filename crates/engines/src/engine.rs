//! What every engine offers to the API, the commands and the files.
//!
//! A value m is the point m / [`Layout::plaintext_modulus`] of the torus.

use manyboot_lattice::{GlweSecret, KeySpec, LweBatch, Packed, SecretRng};
use manyboot_ring::simd::Isa;

/// Why an engine refused or stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The text names the condition that the parameters break.
    #[error("{0}")]
    Parameters(String),
    /// The text names a feature that this engine lacks, in the plural.
    #[error("this preset's engine does not offer {0}")]
    Unsupported(&'static str),
    /// The text names what a device or its driver refused, and the remedy.
    #[error("{0}")]
    Device(String),
    /// [`Progress`] asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// Takes the share of the work done so far, from 0 to 1, and returns whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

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

/// The tables of a batch: one for all values, or one for each.
#[derive(Clone, Copy, Debug)]
pub enum Tables<'a> {
    /// [`Layout::table_len`] points of the 32-bit torus for each table.
    Clear(&'a [u32]),
    /// Results of [`Engine::encrypt_table`], one after another.
    Encrypted(&'a [u8]),
}

/// The noise that one stage of a lookup adds.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The stage.
    pub name: &'static str,
    /// The variance by the noise model.
    pub predicted: f64,
    /// The errors measured, on the torus.
    pub errors: Vec<f64>,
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
    fn evaluator(&self, isa: Isa, sections: std::sync::Arc<Vec<Vec<u8>>>) -> Box<dyn Evaluator>;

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

/// A server key ready for lookups. It uses the threads of the current rayon pool.
pub trait Evaluator: Send + Sync {
    /// Looks up from 1 to [`Layout::slots`] values. For a value m, result k holds entry
    /// m + `offsets[k]` of its table, so tables for a narrow range can share one bootstrap. A plain
    /// lookup has the offsets `[0]`.
    fn lookup(
        &self,
        inputs: &LweBatch,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>, Error>;

    /// Finishes any part of the expansion that was put off until the first lookup.
    fn prepare(&self) {}

    /// The two halves of a lookup, if it passes through a [`Packed`] ciphertext.
    fn amortized(&self) -> Option<&dyn Amortized> {
        None
    }
}

/// An [`Evaluator`] that bootstraps a batch as one ciphertext.
pub trait Amortized: Send + Sync {
    /// [`Evaluator::prepare`].
    fn prepare(&self) {}

    /// Packs from 1 to [`Layout::slots`] ciphertexts.
    fn pack(&self, inputs: &LweBatch) -> Result<Packed, Error>;

    /// The rest of [`Evaluator::lookup`].
    fn bootstrap(
        &self,
        inputs: &Packed,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>, Error>;
}

impl<T: Amortized> Evaluator for T {
    fn lookup(
        &self,
        inputs: &LweBatch,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>, Error> {
        self.bootstrap(&self.pack(inputs)?, tables, offsets, progress)
    }

    fn prepare(&self) {
        Amortized::prepare(self);
    }

    fn amortized(&self) -> Option<&dyn Amortized> {
        Some(self)
    }
}

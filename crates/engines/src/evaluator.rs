//! What the server key of every engine offers.

use manyboot_lattice::{LweBatch, Packed};

use crate::Error;
#[cfg(doc)]
use crate::{Engine, Layout};

/// Takes the share of the work done so far, from 0 to 1, and returns whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// The tables of a batch: one for all values, or one for each.
#[derive(Clone, Copy, Debug)]
pub enum Tables<'a> {
    /// [`Layout::table_len`] points of the 32-bit torus for each table.
    Clear(&'a [u32]),
    /// Results of [`Engine::encrypt_table`], one after another.
    Encrypted(&'a [u8]),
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

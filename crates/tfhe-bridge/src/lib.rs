//! Batched lookups on TFHE-rs ciphertexts.
//!
//! A [`Bridge`] stands in for a loop over `apply_lookup_table`. It takes shortint ciphertexts of the
//! default parameters, with 2 bits of message and 2 of carry, and returns ones on which TFHE-rs goes
//! on computing. `examples/one-loop.rs` shows it in a program.

mod convert;
mod error;

use std::path::Path;

pub use error::Error;
use manyboot::unstable::{evaluator, server_key_for};
use manyboot::{Preset, ServerKey};
use manyboot_engines::Tables;
use tfhe::shortint::{Ciphertext, ClientKey};

const PRESET: &str = "tfhe-bridge";

/// A manyboot server key for the ciphertexts of one TFHE-rs client key. It holds no secret.
#[derive(Debug)]
pub struct Bridge(ServerKey);

impl Bridge {
    /// Makes the key. `client` must have the parameters `PARAM_MESSAGE_2_CARRY_2_KS_PBS`, with
    /// Gaussian or TUniform noise.
    pub fn new(client: &ClientKey) -> Result<Self, Error> {
        Ok(Self(server_key_for(&Preset::named(PRESET)?, &convert::secret(client)?)?))
    }

    /// Writes the key, to send it to a server.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(self.0.save(path)?)
    }

    /// Reads what [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let key = ServerKey::load(path)?;
        match key.preset().name() {
            PRESET => Ok(Self(key)),
            other => Err(Error::Parameters(format!("the manyboot preset {other}"))),
        }
    }

    /// Applies `function`, from and to 0 to 15, to the message and carry of each of `inputs`.
    ///
    /// TFHE-rs ciphertexts do not name their key, so ones of another key give noise and no error.
    pub fn apply(
        &self,
        inputs: &[Ciphertext],
        function: impl Fn(u64) -> u64,
    ) -> Result<Vec<Ciphertext>, Error> {
        inputs.iter().enumerate().try_for_each(|(index, input)| convert::check(index, input))?;
        let Some(degree) = inputs.iter().map(|input| input.degree.get()).max() else {
            return Ok(Vec::new());
        };
        let outputs: Vec<u64> = (0..=degree).map(function).collect();
        let (table, mut results) = (convert::table(&outputs)?, Vec::with_capacity(inputs.len()));
        for inputs in inputs.chunks(self.0.preset().batch_size()) {
            let batches = evaluator(&self.0)?.lookup(
                &convert::batch(inputs),
                Tables::Clear(&table),
                &[0],
                &|_| true,
            );
            let batches = batches.map_err(|error| manyboot::Error::Preset(error.to_string()))?;
            results.extend(
                batches[0]
                    .rows()
                    .zip(inputs)
                    .map(|(row, input)| convert::result(row, input, &outputs)),
            );
        }
        Ok(results)
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tfhe-rs.md")]
struct Manual;

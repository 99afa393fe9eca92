//! What every evaluator of this engine asks of its arguments.

use manyboot_lattice::LweBatch;

use super::{CommonLwe, Params};
use crate::check::require;
use crate::{Error, Tables};

impl Params {
    /// Checks the arguments of [`Bootstrapper::bootstrap`](super::Bootstrapper::bootstrap).
    pub fn check_bootstrap(&self, inputs: &[CommonLwe], tables: &[u32]) -> Result<(), Error> {
        let fits = |input: &CommonLwe| {
            (input.modulus, input.mask.len(), input.bodies.len())
                == (1 << self.log2_modulus, self.input.rank, self.bodies)
                && input.mask.iter().chain(&input.bodies).all(|&word| word < input.modulus)
        };
        require(inputs.iter().all(fits), "a ciphertext's modulus or shape is not the input key's")?;
        self.check_tables(tables, inputs.len() * self.bodies)
    }

    /// Checks the arguments of [`Evaluator::lookup`](crate::Evaluator::lookup), and returns the
    /// points of the tables.
    pub fn check_lookup<'t>(
        &self,
        inputs: &LweBatch,
        tables: Tables<'t>,
        offsets: &[usize],
    ) -> Result<&'t [u32], Error> {
        let Tables::Clear(tables) = tables else {
            return Err(Error::Unsupported("encrypted tables"));
        };
        let fits = inputs.dimension() == self.accumulator.dimension();
        require(fits, "the inputs are of another dimension")?;
        let within = offsets.iter().all(|offset| offset >> self.bits == 0);
        require(within, "an offset is past the table")?;
        self.check_tables(tables, inputs.count())?;
        Ok(tables)
    }

    fn check_tables(&self, tables: &[u32], count: usize) -> Result<(), Error> {
        let len = 1 << self.bits;
        let complaint = format!("the tables are not 1 or {count} of {len} entries");
        require(tables.len() == len || tables.len() == count * len, &complaint)
    }
}

//! Lookups. Tables are checked into rotations (`plan`), rotations are cut into batches (`schedule`),
//! each batch gets an engine (`route`) and becomes a `task`, and `run` streams the tasks through the
//! processor, the GPUs or a `cluster`.

mod cluster;
mod entries;
mod estimate;
mod pair;
mod pipeline;
mod plan;
mod route;
mod run;
mod schedule;
mod tally;
mod task;

use std::borrow::Cow;
use std::path::Path;

pub use cluster::{Cluster, on_cluster, run_task};
pub(crate) use entries::points_of;
pub use estimate::Estimate;

use self::run::Lookup;
use crate::file::{ArrayReader, ArrayWriter};
use crate::machine::check_memory;
use crate::{EncryptedArray, Error, Form, Options, Result, ServerKey, Table};

impl ServerKey {
    /// Looks up every value of `array` in `table`. The result has the noise of one lookup, whatever
    /// went before, so lookups chain without limit.
    pub fn apply(&self, table: &Table, array: &EncryptedArray) -> Result<EncryptedArray> {
        Ok(self.apply_many(&[(table, array)], &Options::new())?.remove(0))
    }

    /// Applies each table to its array, and gives the results in order.
    ///
    /// Arrays that would leave batches part empty share them, unless they are compact or their table
    /// is encrypted. Where an array's range spans at most 1/k of
    /// [`Preset::table_len`](crate::Preset::table_len), k tables on it cost as much as one.
    pub fn apply_many(
        &self,
        jobs: &[(&Table, &EncryptedArray)],
        options: &Options,
    ) -> Result<Vec<EncryptedArray>> {
        let infos: Vec<_> = jobs.iter().map(|&(table, array)| (table, &array.info)).collect();
        let lookup = Lookup::new(self, &infos, options)?;
        check_memory(lookup.result_bytes())?;
        let mut results: Vec<_> = lookup
            .results
            .iter()
            .map(|info| EncryptedArray::new(info.clone(), Vec::new()))
            .collect();
        lookup.run(
            |job, index| Ok(Cow::Borrowed(&jobs[job].1.batches[index])),
            |job, batch| {
                results[job].batches.push(batch);
                Ok(())
            },
        )?;
        Ok(results)
    }

    /// Applies `table` from file to file, a few batches at a time. `output` appears only when it is
    /// complete.
    pub fn apply_file(
        &self,
        table: &Table,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: &Options,
    ) -> Result<()> {
        let (info, mut reader) = ArrayReader::open(input.as_ref())?;
        let lookup = Lookup::new(self, &[(table, &info)], options)?;
        let mut writer = ArrayWriter::create(output.as_ref(), &lookup.results[0])?;
        // A lone job asks for each of its batches once, in order.
        lookup.run(|_, _| reader.read().map(Cow::Owned), |_, batch| writer.write(&batch))?;
        writer.finish()
    }

    /// `array` in the [compact form](Form::Compact), for sending or storing. Under a preset that has
    /// none, it stays as it is.
    pub fn compact(&self, array: &EncryptedArray) -> Result<EncryptedArray> {
        self.owner.check("the array", &array.owner)?;
        let layout = self.preset().layout();
        if layout.packed_modulus.is_none() || array.form() == Form::Compact {
            return Ok(array.clone());
        }
        array.check_noise()?;
        let (mut info, evaluator) = (array.info.clone(), self.evaluator(0, None)?);
        info.facts.form = Form::Compact;
        let batches = array.batches.iter().map(|batch| batch.packed(&layout, evaluator));
        let batches = batches.collect::<std::result::Result<_, _>>().map_err(Error::engine)?;
        Ok(EncryptedArray::new(info, batches))
    }
}

//! The public key that applies tables.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use manyboot_engines::Evaluator;

use crate::file::{ArrayReader, ArrayWriter};
use crate::keygen::{Owner, isa};
use crate::lookup::Lookup;

use crate::{EncryptedArray, Error, KeyId, Options, Preset, Result, Table};

/// The key that applies tables. It holds no secret, and cannot decrypt.
pub struct ServerKey {
    pub(crate) owner: Owner,
    parts: Vec<Part>,
}

/// The key of one of the preset's engines.
struct Part {
    sections: Arc<Vec<Vec<u8>>>,
    evaluator: OnceLock<Box<dyn Evaluator>>,
    prepared: AtomicBool,
}

impl ServerKey {
    pub(crate) fn new(owner: Owner, sections: Vec<Vec<u8>>) -> Self {
        let mut sections = sections.into_iter();
        let parts = owner.preset.engines().iter().map(|engine| Part {
            sections: Arc::new(sections.by_ref().take(engine.sections().len()).collect()),
            evaluator: OnceLock::new(),
            prepared: AtomicBool::new(false),
        });
        Self { parts: parts.collect(), owner }
    }

    /// The preset that it was made for.
    pub fn preset(&self) -> &Preset {
        &self.owner.preset
    }

    /// The name that it shares with its client key.
    pub fn key_id(&self) -> KeyId {
        self.owner.id
    }

    /// Expands the key in memory now. Otherwise the first lookup does.
    pub fn prepare(&self) -> Result<()> {
        (0..self.parts.len()).try_for_each(|index| self.prepared(index).map(drop))
    }

    /// Looks up every value of `array` in `table`. The result has the noise of one lookup, whatever
    /// went before, so lookups chain without limit.
    pub fn apply(&self, table: &Table, array: &EncryptedArray) -> Result<EncryptedArray> {
        Ok(self.apply_many(std::slice::from_ref(table), array, &Options::new())?.remove(0))
    }

    /// Looks up every value in each of `tables`. Where the array's range spans at most 1/k of
    /// [`Preset::table_len`], k tables cost as much as one.
    pub fn apply_many(
        &self,
        tables: &[Table],
        array: &EncryptedArray,
        options: &Options,
    ) -> Result<Vec<EncryptedArray>> {
        let (lookup, results) = Lookup::new(self, tables, array, options)?;
        check_memory(
            results.iter().map(|result| result.facts.byte_len(&self.preset().layout())).sum(),
        )?;
        let mut results: Vec<_> =
            results.into_iter().map(|info| EncryptedArray::new(info, Vec::new())).collect();
        lookup.run(array.batches.iter().map(Ok), |table, batch| {
            results[table].batches.push(batch);
            Ok(())
        })?;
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
        let (info, batches) = ArrayReader::open(input.as_ref())?;
        let (lookup, results) = Lookup::new(self, std::slice::from_ref(table), &info, options)?;
        let mut writer = ArrayWriter::create(output.as_ref(), &results[0])?;
        lookup.run(batches, |_, batch| writer.write(&batch))?;
        writer.finish()
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.parts.iter().flat_map(|part| part.sections.iter())
    }

    /// Whether the key of engine number `index` is ready for lookups.
    pub(crate) fn is_prepared(&self, index: usize) -> bool {
        self.parts[index].prepared.load(Ordering::Relaxed)
    }

    /// The key of engine number `index`, ready for lookups.
    pub(crate) fn prepared(&self, index: usize) -> Result<&dyn Evaluator> {
        let evaluator = self.evaluator(index)?;
        evaluator.prepare();
        self.parts[index].prepared.store(true, Ordering::Relaxed);
        Ok(evaluator)
    }

    /// The key of engine number `index`, expanded as far as packing needs.
    pub(crate) fn evaluator(&self, index: usize) -> Result<&dyn Evaluator> {
        let (part, engine) = (&self.parts[index], &self.preset().engines()[index]);
        if let Some(evaluator) = part.evaluator.get() {
            return Ok(&**evaluator);
        }
        let (expanded, batch) = engine.memory();
        check_memory(expanded + batch)?;
        // Not inside the cell's lock: a rayon thread that waits may take up a task that needs it too.
        let evaluator = engine.evaluator(isa()?, Arc::clone(&part.sections));
        Ok(&**part.evaluator.get_or_init(|| evaluator))
    }
}

/// The key of the main engine, ready for lookups.
pub fn evaluator(server: &ServerKey) -> Result<&dyn Evaluator> {
    server.prepared(0)
}

/// Refuses work that needs more `bytes` than this machine, or this container, has free.
pub fn check_memory(bytes: usize) -> Result<()> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let free = limit.min(system.available_memory() + system.free_swap());
    if !sysinfo::IS_SUPPORTED_SYSTEM || bytes as u64 <= free {
        return Ok(());
    }
    let (needed, free) = (bytes as f64 / 1e9, free as f64 / 1e9);
    Err(Error::Machine(format!(
        "this needs {needed:.1} GB of memory, but only {free:.1} GB is free"
    )))
}

impl std::fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ServerKey").field(&self.owner).finish()
    }
}

//! The key that applies tables, and its expansion on each device.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use manyboot_cuda::Gpus;
use manyboot_engines::Evaluator;

use crate::keygen::Owner;
use crate::machine::{check_memory, isa};
use crate::{Error, KeyId, Options, Preset, Result};

/// The key that applies tables. It holds no secret, and cannot decrypt.
pub struct ServerKey {
    pub(crate) owner: Owner,
    parts: Vec<Part>,
    /// The bits of a double: the time of the last long lookup over that of the model.
    pace: AtomicU64,
}

/// The key of one of the preset's engines.
struct Part {
    sections: Arc<Vec<Vec<u8>>>,
    on_cpu: OnceLock<Box<dyn Evaluator>>,
    on_gpus: OnceLock<Box<dyn Evaluator>>,
    uploading: Mutex<()>,
    prepared: AtomicBool,
}

impl ServerKey {
    pub(crate) fn new(owner: Owner, sections: Vec<Vec<u8>>) -> Self {
        let mut sections = sections.into_iter();
        let parts = owner.preset.engines().iter().map(|engine| Part {
            sections: Arc::new(sections.by_ref().take(engine.sections().len()).collect()),
            on_cpu: OnceLock::new(),
            on_gpus: OnceLock::new(),
            uploading: Mutex::new(()),
            prepared: AtomicBool::new(false),
        });
        Self { parts: parts.collect(), owner, pace: 1f64.to_bits().into() }
    }

    /// The preset that it was made for.
    pub fn preset(&self) -> &Preset {
        &self.owner.preset
    }

    /// The name that it shares with its client key.
    pub fn key_id(&self) -> KeyId {
        self.owner.id
    }

    /// Expands the key now, for the device and the engine of `options`. Otherwise the first lookup
    /// does.
    pub fn prepare(&self, options: &Options) -> Result<()> {
        let gpus = options.device.gpus()?;
        let mut engines = match options.engine.forced(self.preset())? {
            Some(index) => index..index + 1,
            None if gpus.is_some() => 0..1,
            None => 0..self.parts.len(),
        };
        engines.try_for_each(|index| self.prepared(index, gpus).map(drop))
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.parts.iter().flat_map(|part| part.sections.iter())
    }

    pub(crate) fn pace(&self) -> f64 {
        f64::from_bits(self.pace.load(Ordering::Relaxed))
    }

    pub(crate) fn set_pace(&self, pace: f64) {
        self.pace.store(pace.to_bits(), Ordering::Relaxed);
    }

    /// Whether the key of engine number `index` is ready for lookups on the processor.
    pub(crate) fn is_prepared(&self, index: usize) -> bool {
        self.parts[index].prepared.load(Ordering::Relaxed)
    }

    /// The key of engine number `index`, ready for lookups.
    pub(crate) fn prepared(&self, index: usize, gpus: Option<&Gpus>) -> Result<&dyn Evaluator> {
        let evaluator = self.evaluator(index, gpus)?;
        evaluator.prepare();
        self.parts[index].prepared.fetch_or(gpus.is_none(), Ordering::Relaxed);
        Ok(evaluator)
    }

    /// The key of engine number `index`, expanded as far as packing needs.
    pub(crate) fn evaluator(&self, index: usize, gpus: Option<&Gpus>) -> Result<&dyn Evaluator> {
        let (part, engine) = (&self.parts[index], &self.preset().engines()[index]);
        let cell = if gpus.is_some() { &part.on_gpus } else { &part.on_cpu };
        if let Some(evaluator) = cell.get() {
            return Ok(&**evaluator);
        }
        let ((expanded, batch), sections) = (engine.memory(), Arc::clone(&part.sections));
        let Some(gpus) = gpus else {
            check_memory(expanded + batch)?;
            // Not inside the cell's lock: a rayon thread that waits may take up a task that needs it too.
            let evaluator = engine.evaluator(isa()?, sections);
            return Ok(&**cell.get_or_init(|| evaluator));
        };
        // A card may have no room for a second copy, so here the other callers do wait.
        let _turn = part.uploading.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(evaluator) = cell.get() {
            return Ok(&**evaluator);
        }
        check_memory(expanded)?;
        let evaluator =
            apart(|| self.preset().definition().on_gpus(engine.name(), gpus, sections))?;
        Ok(&**cell.get_or_init(|| evaluator))
    }
}

/// Runs `work` on a pool of its own, while this thread takes up no other task of its pool.
fn apart<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = pool.build().map_err(Error::machine)?;
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The key of the main engine, ready for lookups on the processor.
pub fn evaluator(server: &ServerKey) -> Result<&dyn Evaluator> {
    server.prepared(0, None)
}

impl std::fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ServerKey").field(&self.owner).finish()
    }
}

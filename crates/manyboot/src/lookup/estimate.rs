//! What lookups will cost, before they run.

use std::time::Duration;

use super::run::Lookup;
use crate::batch::Batch;
use crate::{ArrayInfo, Form, Options, Result, ServerKey, Table};

/// A shorter run says more about overheads than about the machine's pace.
const TELLING_SECONDS: f64 = 0.2;

/// What [`ServerKey::estimate`] foresees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The values to bootstrap. Tables that share a rotation count once.
    pub lookups: usize,
    /// The batches that they fill.
    pub batches: usize,
    /// The name of each engine used, with its share of the lookups.
    pub engines: Vec<(&'static str, usize)>,
    /// Where they run, in words.
    pub device: String,
    /// About how long they take on the current threads, once the key is prepared; unknown on a GPU
    /// or a cluster. A key that has done lookups goes by its last pace, and a new one by that of a
    /// 2.6 GHz Xeon with AVX-512.
    pub seconds: Option<f64>,
    /// About the memory that the key, the work and the results take on this machine.
    pub memory_bytes: usize,
    /// The part of that which holds the results. [`ServerKey::apply_file`] does without it.
    pub result_bytes: usize,
}

impl ServerKey {
    /// Makes every check of [`Self::apply_many`] and says what it would cost, but does no work. For
    /// a file, [`ArrayInfo::load`] is enough.
    pub fn estimate(&self, jobs: &[(&Table, &ArrayInfo)], options: &Options) -> Result<Estimate> {
        let lookup = Lookup::new(self, jobs, options)?;
        let (mut engines, mut expanded, mut per_batch) = (Vec::new(), 0, 0);
        for (index, engine) in self.preset().engines().iter().enumerate() {
            let bins = lookup.bins.iter().zip(&lookup.engines).filter(|(_, own)| **own == index);
            let count: usize = bins.map(|(bin, _)| bin.len()).sum();
            if count > 0 {
                engines.push((engine.name(), count));
                (expanded, per_batch) =
                    (expanded + engine.memory().0, per_batch.max(engine.memory().1));
            }
        }
        let in_flight = 2 * Batch::byte_len(&lookup.layout, Form::Full, lookup.layout.slots);
        let (work, seconds) = match lookup.width_elsewhere() {
            Some(width) => (width.min(lookup.bins.len()) * in_flight, None),
            None => (
                expanded + lookup.width_here() * per_batch,
                Some(self.pace() * lookup.model_seconds()),
            ),
        };
        Ok(Estimate {
            lookups: engines.iter().map(|(_, count)| count).sum(),
            batches: lookup.bins.len(),
            engines,
            device: if options.cluster.is_some() {
                "a cluster".to_owned()
            } else {
                options.device.describe()?
            },
            seconds,
            memory_bytes: self.preset().server_key_bytes() + work + lookup.result_bytes(),
            result_bytes: lookup.result_bytes(),
        })
    }
}

impl Lookup<'_> {
    /// Takes note that the processor `took` so long over all bins.
    pub(super) fn note_pace(&self, took: Duration) {
        if self.model_seconds() >= TELLING_SECONDS {
            self.server.set_pace(took.as_secs_f64() / self.model_seconds());
        }
    }

    fn model_seconds(&self) -> f64 {
        let (engines, bins) = (self.server.preset().engines(), self.bins.iter().zip(&self.engines));
        let total =
            bins.fold(0.0, |total, (bin, &engine)| total + engines[engine].seconds(bin.len()));
        total / rayon::current_num_threads() as f64
    }
}

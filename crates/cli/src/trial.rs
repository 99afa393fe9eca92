//! A timed lookup of random values under throwaway keys.

use std::time::Instant;

use anyhow::Result;
use manyboot::{Options, Preset, Table};
use manyboot_lattice::SecretRng;

use crate::progress::Progress;

pub struct Trial {
    pub values: Vec<i64>,
    pub results: Vec<i64>,
    pub wrong: usize,
    /// Each engine and its share of the values.
    pub engines: Vec<(&'static str, usize)>,
    pub keygen_s: f64,
    /// Expanding the server key in memory, which a server does once.
    pub prepare_s: f64,
    /// The whole lookup, packing included.
    pub lookup_s: f64,
    /// The processor time of that, over all threads, which other programs disturb less.
    pub lookup_cpu_s: f64,
}

impl Trial {
    /// Looks up `count` values in `table`, which has an entry for each value of the preset.
    pub fn run(preset: &Preset, count: usize, table: &[i64], options: Options) -> Result<Self> {
        // The values and the results, in the clear and encrypted.
        let bytes_per_value =
            4 * (6 + manyboot::unstable::engine(preset).layout().user_key.dimension());
        manyboot::unstable::check_memory(preset.memory_bytes() + count * bytes_per_value)?;
        let progress = Progress::waiting("Making keys");
        let (keys, keygen_s) = timed(|| manyboot::keygen(preset));
        let (client, server) = keys?;
        let (prepared, prepare_s) = timed(|| server.prepare(&options));
        prepared?;
        drop(progress);

        let values = random_values(count, table.len())?;
        let array = client.encrypt(&values, 0..=table.len() as i64 - 1)?;
        let applied = Table::new(table);
        let engines = server.estimate(&[(&applied, &array)], &options)?.engines;
        let progress = Progress::new("Looking up");
        let report = |share| progress.report(share);
        let cpu = cpu_time::ProcessTime::try_now()?;
        let (results, lookup_s) =
            timed(|| server.apply_many(&[(&applied, &array)], &options.progress(&report)));
        let lookup_cpu_s = cpu.try_elapsed()?.as_secs_f64();
        let results = client.decrypt(&results?[0])?;
        let wrong = values.iter().zip(&results).filter(|&(&v, &r)| table[v as usize] != r).count();
        Ok(Self { values, results, wrong, engines, keygen_s, prepare_s, lookup_s, lookup_cpu_s })
    }

    pub fn ms_per_value(&self) -> f64 {
        1e3 * self.lookup_s / self.values.len() as f64
    }
}

/// `count` integers from 0 up to `bound`.
pub fn random_values(count: usize, bound: usize) -> Result<Vec<i64>> {
    let mut rng = SecretRng::from_os()?;
    Ok((0..count).map(|_| rng.below(bound as u64) as i64).collect())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

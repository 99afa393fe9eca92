//! manyboot's side.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use manyboot::{ClientKey, Device, Options, Preset, ServerKey, Table};
use manyboot_tfhe_bridge::Bridge;
use rayon::ThreadPool;

use crate::theirs::Theirs;
use crate::timed;

pub enum Ours<'a> {
    Native(ClientKey, ServerKey),
    Bridged(&'a tfhe::shortint::ClientKey, Bridge),
}

/// The comparison is between processors, also on a machine with a GPU.
fn on_cpu() -> Options<'static> {
    Options::new().device(Device::Cpu)
}

impl<'a> Ours<'a> {
    /// Makes keys, and expands them.
    pub fn new(preset: &Preset, theirs: &'a Theirs) -> Result<Self> {
        if preset.name() == "tfhe-bridge" {
            let client = theirs.client.as_ref().context("there is no TFHE-rs client key")?;
            let bridge = Bridge::new(client)?;
            bridge.apply(&[client.encrypt(0)], |v| v)?;
            return Ok(Self::Bridged(client, bridge));
        }
        let (client, server) = manyboot::keygen(&preset.clone().allow_weak())?;
        server.prepare(&on_cpu())?;
        Ok(Self::Native(client, server))
    }

    /// The time of one lookup of all `values`.
    pub fn time(&self, pool: &ThreadPool, values: &[u64], table: &[u64]) -> Result<Duration> {
        let (results, took): (Vec<u64>, _) = match self {
            Self::Native(client, server) => {
                let signed = |values: &[u64]| values.iter().map(|&v| v as i64).collect::<Vec<_>>();
                let inputs = client.encrypt(&signed(values), 0..=table.len() as i64 - 1)?;
                let jobs = [(&Table::new(signed(table)), &inputs)];
                let (results, took) =
                    timed(|| pool.install(|| server.apply_many(&jobs, &on_cpu())));
                (client.decrypt(&results?[0])?.into_iter().map(|v| v as u64).collect(), took)
            }
            Self::Bridged(client, bridge) => {
                let inputs: Vec<_> = values.iter().map(|&v| client.unchecked_encrypt(v)).collect();
                let (results, took) =
                    timed(|| pool.install(|| bridge.apply(&inputs, |v| table[v as usize])));
                (
                    results?
                        .iter()
                        .map(|result| client.decrypt_message_and_carry(result))
                        .collect(),
                    took,
                )
            }
        };
        ensure!(
            results.into_iter().eq(values.iter().map(|&v| table[v as usize])),
            "manyboot was wrong"
        );
        Ok(took)
    }
}

//! Which engine takes which batch.

use super::plan::Rotation;
use super::schedule::Bin;
use crate::{EngineChoice, Error, Result, ServerKey};

/// What a sparse batch costs if its key must be expanded first, over its usual cost. Measured.
const COLD_START: f64 = 1.4;

/// The number of the engine for each of `bins`. The engine for small batches is chosen unasked only
/// `on_cpu`: a GPU is as quick with a whole batch, and a cluster takes the compact form.
pub fn route(
    server: &ServerKey,
    (rotations, bins): (&[Rotation], &[Bin]),
    choice: EngineChoice,
    on_cpu: bool,
) -> Result<Vec<usize>> {
    let (preset, engines) = (server.preset(), server.preset().engines());
    let Some(forced) = choice.forced(preset)? else {
        let cost = if bins.len() > 1 || server.is_prepared(0) { 1.0 } else { COLD_START };
        let small = |bin: &Bin| match engines {
            [main, small] if on_cpu && rotations[bin.0[0].rotation].obstacle().is_none() => {
                small.seconds(bin.len()) < cost * main.seconds(bin.len())
            }
            _ => false,
        };
        return Ok(bins.iter().map(|bin| small(bin).into()).collect());
    };
    match rotations.iter().find_map(Rotation::obstacle) {
        Some(what) if forced > 0 => {
            Err(Error::Array(format!("the {} engine cannot take {what}", engines[forced].name())))
        }
        _ => Ok(vec![forced; bins.len()]),
    }
}

//! Putting a server key on a card, in the order in which the kernels read it.

use bytemuck::{Pod, cast_slice};
use manyboot_engines::classic::StoredKey;
use manyboot_ring::modular::Modulus;
use rayon::prelude::*;

use super::arithmetic::{levels, prime};
use super::plan::Block;
use super::sources::switch_row_bytes;
use super::twiddles::{self, KeyTransform};
use super::{Arithmetic, Plan};
use crate::{Buffer, Result, Stream};

/// The bytes of a key that the host expands at a time.
const CHUNK: usize = 32 << 20;

/// A key for `add_stage`, and the twiddles of its transform.
pub struct StagedKey {
    pub stages: Buffer<u8>,
    pub twiddles: Buffer<u8>,
}

/// A server key on one card.
pub struct Keys {
    pub rotation: StagedKey,
    pub switch: Buffer<u8>,
    /// The keys that pack and unpack, where there is a common mask.
    pub common: Option<[StagedKey; 2]>,
}

impl Keys {
    pub fn upload(plan: &Plan, stored: StoredKey, stream: &mut Stream) -> Result<Self> {
        let params = &plan.params;
        let rotation = match (prime(params), plan.tiling().arithmetic) {
            (Some(q), Arithmetic::Integers32) => {
                modular(plan, q, stored, stream, |bits| bits as u32)
            }
            (Some(q), _) => modular(plan, q, stored, stream, |bits| bits),
            (None, _) => {
                let (polys, levels) = (params.polys(), levels(params));
                let rows = params.input.rank * params.signs() * levels * polys;
                torus(plan.rotate, rows, stream, |row, points| {
                    let place = [row / polys / levels, row / polys % levels, row % polys];
                    stored.torus_row(place, points);
                })
            }
        }?;
        let rows = params.accumulator.dimension() * params.key_switch.row_count();
        let len = switch_row_bytes(params) / size_of::<u64>();
        let switch = upload_rows(stream, rows, len, |row, words| stored.switch_row(row, words))?;
        let common = plan.common.map(|blocks| common(plan, blocks, stored, stream)).transpose()?;
        Ok(Self { rotation, switch, common })
    }
}

/// The reordered key of Figure 2: by input coefficient, level, polynomial and sign.
fn modular<T: Pod + Send>(
    plan: &Plan,
    q: Modulus,
    stored: StoredKey,
    stream: &mut Stream,
    word: impl Fn(u64) -> T + Sync,
) -> Result<StagedKey> {
    let (params, factor) = (&plan.params, plan.tiling().arithmetic.factors(q));
    let (polys, levels, signs) = (params.polys(), levels(params), params.signs());
    let (rows, degree) = (params.input.rank * levels * polys * signs, params.accumulator.degree);
    let stages = upload_rows(stream, rows, polys * degree, |row, out| {
        let (stage, mut residues) = (row / signs / polys, vec![0; out.len()]);
        let place = [stage / levels * signs + row % signs, stage % levels, row / signs % polys];
        stored.prime_row(place, &mut residues);
        for (spectrum, out) in residues.chunks(degree).zip(out.chunks_mut(degree)) {
            arrange(plan.rotate, |at| word(factor(spectrum[at])), out);
        }
    })?;
    let twiddles = twiddles::modular(plan.rotate.tile, q);
    let twiddles: Vec<_> = twiddles.into_iter().map(|residue| word(factor(residue))).collect();
    Ok(StagedKey { stages, twiddles: stream.resident(cast_slice(&twiddles))? })
}

/// `read(row, zeros)` writes the polynomials of a row, unless it is only padding.
fn torus(
    block: Block,
    rows: usize,
    stream: &mut Stream,
    read: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<StagedKey> {
    let points = block.tile.tiling.points();
    let transform = KeyTransform::new(2 * points);
    let stages = upload_rows(stream, rows, block.polys * points, |row, out| {
        let mut polys = vec![0.0; 2 * out.len()];
        read(row, &mut polys);
        for (poly, out) in polys.chunks(2 * points).zip(out.chunks_mut(points)) {
            let spectrum = transform.spectrum(poly);
            arrange(block, |at| spectrum[at], out);
        }
    })?;
    Ok(StagedKey { stages, twiddles: stream.resident(cast_slice(&twiddles::complex(block.tile)))? })
}

/// Rows are padded to whole stages: all together for packing, and each body's for unpacking.
fn common(
    plan: &Plan,
    [pack, unpack]: [Block; 2],
    stored: StoredKey,
    stream: &mut Stream,
) -> Result<[StagedKey; 2]> {
    let params = &plan.params;
    let each = params.accumulator.rank * params.common_gadget.levels;
    let (all, padded) = (params.bodies * each, each.next_multiple_of(unpack.polys));
    Ok([
        torus(pack, all.next_multiple_of(pack.polys), stream, |row, points| {
            if row < all {
                stored.pack_row(row, points);
            }
        })?,
        torus(unpack, params.bodies * padded, stream, |row, points| {
            if row % padded < each {
                stored.unpack_row(row / padded * each + row % padded, points);
            }
        })?,
    ])
}

/// Writes a `spectrum` as \[load]\[thread]\[16 bytes], where each thread holds adjacent values.
fn arrange<T>(block: Block, spectrum: impl Fn(usize) -> T, out: &mut [T]) {
    let (held, run) = (block.tile.tiling.held(), 16 / size_of::<T>());
    for (load, out) in out.chunks_mut(out.len() / held * run).enumerate() {
        for (thread, out) in out.chunks_mut(run).enumerate() {
            out.iter_mut().zip(thread * held + load * run..).for_each(|(x, at)| *x = spectrum(at));
        }
    }
}

/// `rows` rows of `len` items, which never stand all at once in the host's memory.
fn upload_rows<T: Pod + Send>(
    stream: &mut Stream,
    rows: usize,
    len: usize,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Result<Buffer<u8>> {
    let row_bytes = len * size_of::<T>();
    let buffer = stream.card().alloc(rows * row_bytes)?;
    let at_a_time = CHUNK.div_ceil(row_bytes).min(rows);
    let mut chunk = vec![T::zeroed(); at_a_time * len];
    for first in (0..rows).step_by(at_a_time) {
        chunk.truncate((rows - first) * len);
        chunk.par_chunks_mut(len).enumerate().for_each(|(row, out)| fill(first + row, out));
        stream.upload(cast_slice(&chunk), &buffer, first * row_bytes)?;
    }
    Ok(buffer)
}

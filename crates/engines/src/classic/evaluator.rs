//! The server key, expanded for lookups.

use std::sync::atomic::{AtomicUsize, Ordering};

use manyboot_lattice::LweBatch;
use manyboot_ring::simd::Isa;
use rayon::prelude::*;

use super::rotation::{self, Counts, Method, RotationKey};
use super::{CommonLwe, Params, packing, prime_product, switch, torus_product};
use crate::{Error, Evaluator, Progress, Tables};

/// A server key ready for use. It is an [`Evaluator`], and also runs the paper's own pipeline.
pub struct Bootstrapper {
    params: Params,
    pub(super) rotation: Box<dyn RotationKey>,
    pub(super) switch: switch::Key,
    packing: Option<packing::Key>,
}

impl Bootstrapper {
    /// The sections must have the lengths of [`Engine::sections`](crate::Engine::sections), but may
    /// hold any bytes.
    pub fn new(params: &Params, isa: Isa, stored: &[Vec<u8>]) -> Self {
        let rotation: Box<dyn RotationKey> = match Method::of(params) {
            Method::Torus(rows) => {
                Box::new(torus_product::Key::expand(params, rows, isa, &stored[0]))
            }
            Method::Prime(shape) => {
                Box::new(prime_product::Key::expand(params, shape, isa, &stored[0]))
            }
        };
        let packing = || packing::Key::expand(params, isa, &stored[2], &stored[3]);
        Self {
            params: params.clone(),
            rotation,
            switch: switch::Key::expand(params, isa, &stored[1]),
            packing: (params.bodies > 1).then(packing),
        }
    }

    /// Algorithm 1, from and to ciphertexts modulo q under the input secrets. `tables` has points of
    /// the 32-bit torus: one table for all bodies, or one for each. Modulo a prime, the results are
    /// the same on every instruction set. It also returns the work of each rotation.
    pub fn bootstrap(
        &self,
        inputs: &[CommonLwe],
        tables: &[u32],
    ) -> Result<(Vec<CommonLwe>, Counts), Error> {
        let params = &self.params;
        params.check_bootstrap(inputs, tables)?;
        let group = self.group(inputs.len());
        let run = |(index, inputs)| {
            let table = self.tables_from(tables, index * group * params.bodies);
            let (rotated, counts) = rotation::rotate(params, &*self.rotation, inputs, table, &[0]);
            (self.to_input(&rotated[0]), counts)
        };
        let (results, counts): (Vec<_>, Vec<_>) =
            inputs.par_chunks(group).enumerate().map(run).unzip();
        Ok((results.concat(), counts.first().copied().unwrap_or_default()))
    }

    /// Steps 3 to 5 of Algorithm 1: from the accumulator's secrets to the input secrets, modulo q.
    fn to_input(&self, ciphertexts: &[CommonLwe]) -> Vec<CommonLwe> {
        self.switch.switch(ciphertexts).iter().map(|x| self.switch_modulus(x)).collect()
    }

    pub(super) fn switch_modulus(&self, ciphertext: &CommonLwe) -> CommonLwe {
        let bits = self.params.log2_modulus;
        ciphertext.rounded(bits, bits, self.params.input.secret)
    }

    /// Up to r of users' ciphertexts as one, under the accumulator's secrets.
    ///
    /// A box holds the integers from -w to w - 1 around its value. Half a step comes off each body,
    /// so that they stand for the errors from -w to w.
    pub(super) fn pack(&self, words: &[u32]) -> CommonLwe {
        let (params, dimension) = (&self.params, self.params.accumulator.dimension());
        let single = |row: &[u32]| {
            let mut mask = vec![0; dimension];
            row[..dimension]
                .iter()
                .enumerate()
                .for_each(|(i, &a)| mask[params.place(i)] = a.into());
            let body = row[dimension].wrapping_sub(1 << (31 - params.log2_modulus));
            CommonLwe { modulus: 1 << 32, mask, bodies: vec![body.into()] }
        };
        match &self.packing {
            None => single(words),
            Some(key) => key.pack(&words.chunks(dimension + 1).map(single).collect::<Vec<_>>()),
        }
    }

    /// Writes a user's ciphertext for each body that `words` has room for.
    pub(super) fn unpack(&self, ciphertext: &CommonLwe, words: &mut [u32]) {
        let (params, dimension) = (&self.params, self.params.accumulator.dimension());
        for (body, row) in words.chunks_mut(dimension + 1).enumerate() {
            let unpacked = self.packing.as_ref().map(|key| key.unpack(ciphertext, body));
            let single =
                unpacked.as_ref().unwrap_or(ciphertext).rounded(32, 32, params.accumulator.secret);
            row[..dimension]
                .iter_mut()
                .enumerate()
                .for_each(|(i, a)| *a = single.mask[params.place(i)] as u32);
            row[dimension] = single.bodies[0] as u32;
        }
    }

    /// The size of a group, so that `count` rotations fall evenly on the threads.
    pub(super) fn group(&self, count: usize) -> usize {
        let groups =
            count.div_ceil(self.rotation.group()).next_multiple_of(rayon::current_num_threads());
        count.div_ceil(groups.max(1)).max(1)
    }

    /// Gives the table of each value from `first` on. Spare bodies reuse others.
    fn tables_from<'t>(
        &self,
        tables: &'t [u32],
        first: usize,
    ) -> impl Fn(usize) -> &'t [u32] + use<'t> {
        let len = 1 << self.params.bits;
        move |value| &tables[(first + value) * len % tables.len()..][..len]
    }
}

impl Evaluator for Bootstrapper {
    fn lookup(
        &self,
        inputs: &LweBatch,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>, Error> {
        let (params, count, dimension) = (&self.params, inputs.count(), inputs.dimension());
        let tables = params.check_lookup(inputs, tables, offsets)?;
        let values = self.group(count.div_ceil(params.bodies)) * params.bodies;
        let (common_len, group_len) = (params.bodies * (dimension + 1), values * (dimension + 1));
        let mut results = vec![LweBatch::zeroed(dimension, count); offsets.len()];
        let mut groups: Vec<_> =
            inputs.words().chunks(group_len).map(|words| (words, Vec::new())).collect();
        for result in &mut results {
            let shares = result.words_mut().chunks_mut(group_len);
            groups.iter_mut().zip(shares).for_each(|((_, outs), out)| outs.push(out));
        }
        let (total, done) = (groups.len() as f64, AtomicUsize::new(0));
        groups.into_par_iter().enumerate().with_max_len(1).try_for_each(
            |(index, (words, outs))| {
                let packed: Vec<_> =
                    words.chunks(common_len).map(|words| self.pack(words)).collect();
                let (small, table) =
                    (self.to_input(&packed), self.tables_from(tables, index * values));
                let (rotated, _) =
                    rotation::rotate(params, &*self.rotation, &small, table, offsets);
                for (rotated, out) in rotated.iter().zip(outs) {
                    rotated
                        .iter()
                        .zip(out.chunks_mut(common_len))
                        .for_each(|(x, out)| self.unpack(x, out));
                }
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                if progress(done as f64 / total) { Ok(()) } else { Err(Error::Cancelled) }
            },
        )?;
        Ok(results)
    }
}

//! Lookups and the paper's Algorithm 1, from the host's ciphertexts to the host's ciphertexts.

use manyboot_engines::classic::{CommonLwe, Params, StoredKey};
use manyboot_engines::{Engine, Error, Evaluator, Progress, Tables};
use manyboot_lattice::LweBatch;

use super::launches::{Destination, Resident, Scratch};
use super::{Plan, Tiling};
use crate::{Gpus, Pool, Result};

/// A server key on every card. Each call takes one lane, so call it from [`Gpus::lanes`] threads.
pub struct Bootstrapper {
    params: Params,
    /// The ciphertexts of one launch.
    capacity: usize,
    pool: Pool<Resident, Scratch>,
}

impl Bootstrapper {
    /// Compiles the kernels, and uploads the key. Without a `tiling`, each card's [`Plan`] chooses.
    pub fn new(
        gpus: &Gpus,
        params: &Params,
        sections: &[Vec<u8>],
        tiling: Option<Tiling>,
    ) -> Result<Self> {
        let stored = StoredKey::new(params, sections)?;
        let capacity = params.layout().slots.div_ceil(params.bodies);
        let pool = gpus.pool(
            |card, stream| {
                Resident::new(&Plan::new(params, card.limits(), tiling)?, stored, stream)
            },
            |card| Scratch::new(card, params, capacity, 1),
        )?;
        Ok(Self { params: params.clone(), capacity, pool })
    }

    /// The CPU's [`bootstrap`](manyboot_engines::classic::Bootstrapper::bootstrap). Modulo a prime,
    /// it gives the same words.
    pub fn bootstrap(&self, inputs: &[CommonLwe], tables: &[u32]) -> Result<Vec<CommonLwe>> {
        let (params, n) = (&self.params, self.params.input.rank);
        params.check_bootstrap(inputs, tables)?;
        let mut results = Vec::with_capacity(inputs.len());
        for inputs in inputs.chunks(self.capacity) {
            let (count, first) = (inputs.len(), results.len() * params.bodies);
            let tables = self.tables_of(tables, first, count * params.bodies);
            let words = inputs.iter().flat_map(|input| input.mask.iter().chain(&input.bodies));
            let mut words: Vec<_> = words.map(|&word| word as u32).collect();
            self.pool.run(|stream, card, scratch| {
                stream.upload(&words, &scratch.small, 0)?;
                card.rotate(stream, scratch, count, tables, &[0], Destination::Switch)?;
                card.switch(stream, scratch, count)?;
                stream.download(&scratch.small, 0, &mut words)
            })?;
            let widen = |words: &[u32]| words.iter().map(|&word| word.into()).collect();
            results.extend(words.chunks(n + params.bodies).map(|words| CommonLwe {
                modulus: 1 << params.log2_modulus,
                mask: widen(&words[..n]),
                bodies: widen(&words[n..]),
            }));
        }
        Ok(results)
    }

    /// The one table of all values, or those of `count` values from `first` on.
    fn tables_of<'t>(&self, tables: &'t [u32], first: usize, count: usize) -> &'t [u32] {
        let len = 1 << self.params.bits;
        if tables.len() == len { tables } else { &tables[first * len..][..count * len] }
    }
}

impl Evaluator for Bootstrapper {
    fn lookup(
        &self,
        inputs: &LweBatch,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>> {
        let (params, width) = (&self.params, inputs.dimension() + 1);
        let tables = params.check_lookup(inputs, tables, offsets)?;
        let offsets: Vec<_> = offsets.iter().map(|&offset| offset as u32).collect();
        let zeroed = |_| LweBatch::zeroed(inputs.dimension(), inputs.count());
        let (mut results, mut done) = (offsets.iter().map(zeroed).collect::<Vec<_>>(), 0);
        for words in inputs.words().chunks(self.capacity * params.bodies * width) {
            let values = words.len() / width;
            let (count, tables) =
                (values.div_ceil(params.bodies), self.tables_of(tables, done, values));
            self.pool.run(|stream, card, scratch| {
                scratch.reserve(stream.card(), params, offsets.len())?;
                stream.upload(words, &scratch.users, 0)?;
                card.enter(stream, scratch, values)?;
                card.switch(stream, scratch, count)?;
                card.rotate(stream, scratch, count, tables, &offsets, Destination::User)?;
                card.leave(stream, scratch, values, offsets.len())?;
                results.iter_mut().enumerate().try_for_each(|(offset, result)| {
                    let out = &mut result.words_mut()[done * width..][..words.len()];
                    stream.download(&scratch.users, offset * words.len(), out)
                })
            })?;
            done += values;
            if !progress(done as f64 / inputs.count() as f64) {
                return Err(Error::Cancelled);
            }
        }
        Ok(results)
    }
}

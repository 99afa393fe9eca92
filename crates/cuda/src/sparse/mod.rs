//! The sparse engine on a GPU. `docs/gpu-sparse.md` describes its kernels.

mod keys;
mod pack;
mod plan;
mod rotation;

pub use plan::{Plan, Program};

use std::sync::Arc;

use manyboot_engines::sparse::{self, Params};
use manyboot_engines::{Amortized, Engine, Error, Evaluator, Progress, Tables};
use manyboot_lattice::{LweBatch, Packed};
use manyboot_ring::simd::Isa;

use crate::{Buffer, Card, Gpus, Pool, Result};
use keys::Keys;
use rotation::Rotation;

impl Gpus {
    /// Puts a server key of the sparse engine on every card.
    pub fn sparse(
        &self,
        params: &Params,
        _: Isa,
        sections: Arc<Vec<Vec<u8>>>,
    ) -> Result<Box<dyn Evaluator>> {
        let plan = Plan::new(params)?;
        let lengths = sparse::sections(params).map(|(_, format, rows)| format.len(rows));
        require(sections.iter().map(Vec::len).eq(lengths), "the key's sections")?;
        for card in self.cards() {
            plan.check(card, self.lanes() / self.cards().len())?;
        }
        let pool = self.pool(
            |_, stream| Keys::expand(stream, &plan, &sections),
            |card| Scratch::new(card, &plan),
        )?;
        Ok(Box::new(Resident { plan, pool }))
    }
}

/// A server key on the cards.
struct Resident {
    plan: Plan,
    pool: Pool<Keys, Scratch>,
}

/// The memory of one lane. [`Plan`] gives the lengths.
struct Scratch {
    sums: Buffer<f64>,
    digits: Buffer<f64>,
    /// Like `sums`, for the steps of a secret that is not binary.
    spare: Buffer<f64>,
    /// The LWE ciphertexts that come or go.
    ciphertexts: Buffer<u32>,
    /// Lists of one word for each slot.
    lists: Buffer<u32>,
    tables: Buffer<u32>,
}

impl Scratch {
    fn new(card: &Card, plan: &Plan) -> Result<Self> {
        let ([sums, digits, spare], [ciphertexts, lists, tables]) = plan.scratch();
        Ok(Self {
            sums: card.alloc(sums)?,
            digits: card.alloc(digits)?,
            spare: card.alloc(spare)?,
            ciphertexts: card.alloc(ciphertexts)?,
            lists: card.alloc(lists)?,
            tables: card.alloc(tables)?,
        })
    }
}

impl Amortized for Resident {
    fn pack(&self, inputs: &LweBatch) -> Result<Packed> {
        let params = &self.plan.params;
        let fit = inputs.dimension() == params.accumulator.dimension();
        require(fit && inputs.count() <= params.slots(), "the ciphertexts")?;
        self.pool.run(|stream, keys, scratch| pack::pack(stream, params, keys, scratch, inputs))
    }

    fn bootstrap(
        &self,
        inputs: &Packed,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>> {
        let params = &self.plan.params;
        let (slots, table_len) = (params.slots(), params.layout().table_len);
        require(inputs.mask.len() == slots && inputs.body.len() <= slots, "the ciphertexts")?;
        require(offsets.iter().all(|&offset| offset < table_len), "the offsets")?;
        require(rotation::table_count(params, tables) > 0, "the tables")?;
        let lists = rotation::lists(params, inputs, tables);
        self.pool.run(|stream, keys, scratch| {
            let mut rotation = Rotation { plan: &self.plan, stream, keys, scratch };
            rotation.start(&lists, tables)?;
            rotation.rotate(progress)?;
            offsets.iter().map(|&offset| rotation.extract(offset, inputs.body.len())).collect()
        })
    }
}

/// The kernels trust the shapes of what they are given.
fn require(fit: bool, what: &str) -> Result<()> {
    if fit { Ok(()) } else { Err(Error::Parameters(format!("{what} do not fit the parameters"))) }
}

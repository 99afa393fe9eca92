//! One batch with its tables: all that an engine needs.

use std::borrow::Cow;

use manyboot_engines::{Evaluator, Layout, Progress, Tables};
use manyboot_lattice::LweBatch;

use super::entries::points;
use super::plan::{Rotation, Served};
use super::schedule::{Bin, Piece};
use crate::batch::{Batch, amortized};
use crate::{Error, Result};

pub struct Task<'a> {
    pub inputs: Cow<'a, Batch>,
    pub count: usize,
    pub entries: Entries<'a>,
    pub offsets: Vec<usize>,
}

/// What [`Tables`] borrows.
pub enum Entries<'a> {
    Clear(Vec<u32>),
    Encrypted(&'a [u8]),
}

impl<'a> Task<'a> {
    /// `source` gives a batch of a job's array by its number.
    pub fn new(
        bin: &Bin,
        rotations: &[Rotation<'a>],
        layout: &Layout,
        mut source: impl FnMut(usize, usize) -> Result<Cow<'a, Batch>>,
    ) -> Result<Self> {
        let (count, offsets) = (bin.len(), bin.offsets(rotations));
        let mut batch_of = |piece: &Piece| {
            source(rotations[piece.rotation].jobs[0], piece.values.start / layout.slots)
        };
        let entries_of = |piece: &Piece| match &rotations[piece.rotation].tables {
            Served::Clear(group) => Entries::Clear(points(group, piece.values.clone(), layout)),
            Served::Encrypted(table) => Entries::Encrypted(table.of(piece.values.clone())),
        };
        if let [piece] = &bin.0[..]
            && piece.values.start.is_multiple_of(layout.slots)
        {
            return Ok(Self {
                inputs: batch_of(piece)?,
                count,
                entries: entries_of(piece),
                offsets,
            });
        }

        let mut inputs = LweBatch::zeroed(layout.user_key.dimension(), count);
        let (mut rows, mut all) = (inputs.rows_mut(), Vec::new());
        for piece in &bin.0 {
            let (batch, len) = (batch_of(piece)?, piece.values.len());
            let (Ok(batch), Entries::Clear(points)) = (batch.unpacked(layout), entries_of(piece))
            else {
                unreachable!("a rotation with an obstacle is never cut");
            };
            let own = batch.rows().skip(piece.values.start % layout.slots).take(len);
            own.zip(rows.by_ref()).for_each(|(row, out)| out.copy_from_slice(row));
            all.extend(points.iter().cycle().take(len * layout.table_len));
        }
        let (inputs, entries) = (Cow::Owned(Batch::Full(inputs)), Entries::Clear(all));
        Ok(Self { inputs, count, entries, offsets })
    }

    /// The results at each offset.
    pub fn run(
        &self,
        evaluator: &dyn Evaluator,
        layout: &Layout,
        progress: Progress,
    ) -> Result<Vec<LweBatch>> {
        let tables = match &self.entries {
            Entries::Clear(points) => Tables::Clear(points),
            Entries::Encrypted(bytes) => Tables::Encrypted(bytes),
        };
        let results = match self.inputs.unpacked(layout) {
            Ok(inputs) => evaluator.lookup(&inputs, tables, &self.offsets, progress),
            Err(packed) => amortized(evaluator)
                .and_then(|evaluator| evaluator.bootstrap(packed, tables, &self.offsets, progress)),
        };
        results.map_err(Error::engine)
    }
}

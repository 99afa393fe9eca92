//! Running checked lookups, batch by batch.

use std::borrow::Cow;
use std::time::Instant;

use manyboot_cuda::Gpus;
use manyboot_engines::Layout;
use manyboot_lattice::LweBatch;

use super::cluster::Parcel;
use super::pipeline::{in_groups, overlapped};
use super::plan::{Rotation, Served, plan};
use super::route::route;
use super::schedule::{Bin, schedule};
use super::tally::Tally;
use super::task::Task;
use crate::batch::Batch;
use crate::machine::check_memory;
use crate::preset::engine;
use crate::{ArrayInfo, Error, Form, Options, Result, ServerKey, Table};

/// One batch keeps this many threads busy. More threads take several batches at once.
const THREADS_PER_BATCH: usize = 8;

/// Jobs that have passed every check.
pub struct Lookup<'a> {
    pub server: &'a ServerKey,
    pub layout: Layout,
    pub options: Options<'a>,
    /// This machine's GPUs, if they do the work.
    pub gpus: Option<&'static Gpus>,
    pub rotations: Vec<Rotation<'a>>,
    pub bins: Vec<Bin>,
    /// The number of the engine for each bin.
    pub engines: Vec<usize>,
    /// What each job's result will be.
    pub results: Vec<ArrayInfo>,
}

impl<'a> Lookup<'a> {
    pub fn new(
        server: &'a ServerKey,
        jobs: &[(&'a Table, &'a ArrayInfo)],
        options: &Options<'a>,
    ) -> Result<Self> {
        jobs.iter().try_for_each(|(_, array)| server.owner.check("the array", &array.owner))?;
        let ((rotations, mut results), layout) = (plan(jobs)?, server.preset().layout());
        let options = options.compact(options.compact && layout.packed_modulus.is_some());
        if options.compact {
            results.iter_mut().for_each(|result| result.facts.form = Form::Compact);
        }
        let gpus = if options.cluster.is_none() { options.device.gpus()? } else { None };
        let (bins, on_cpu) =
            (schedule(&rotations, layout.slots), options.cluster.is_none() && gpus.is_none());
        let engines = route(server, (&rotations, &bins), options.engine, on_cpu)?;
        Ok(Self { server, layout, options, gpus, rotations, bins, engines, results })
    }

    /// The memory that holds all results.
    pub fn result_bytes(&self) -> usize {
        self.results.iter().map(|result| result.facts.byte_len(&self.layout)).sum()
    }

    /// The batches in flight, if they are not on this machine's processor.
    pub fn width_elsewhere(&self) -> Option<usize> {
        self.options.cluster.map(|cluster| cluster.width().max(1)).or(self.gpus.map(Gpus::lanes))
    }

    /// The batches that the processor takes at once.
    pub fn width_here(&self) -> usize {
        let (expanded, per_batch) = engine(self.server.preset()).memory();
        let wanted = rayon::current_num_threads().div_ceil(THREADS_PER_BATCH).min(self.bins.len());
        let fits = |&count: &usize| check_memory(expanded + count * per_batch).is_ok();
        (2..=wanted).rev().find(fits).unwrap_or(1)
    }

    /// Takes each job's batches by number from `source`, and hands its results in order to `sink`.
    pub fn run(
        &self,
        mut source: impl FnMut(usize, usize) -> Result<Cow<'a, Batch>>,
        mut sink: impl FnMut(usize, Batch) -> Result<()>,
    ) -> Result<()> {
        let (server, layout) = (self.server, &self.layout);
        let tally = Tally::new(self.options.progress, self.bins.len());
        let mut unfinished = vec![Vec::new(); self.results.len()];
        let deliver = |(index, results): (usize, Vec<LweBatch>)| {
            self.deliver(&self.bins[index], results, &mut unfinished, &mut sink)
        };
        let tasks =
            self.bins.iter().enumerate().map(|(index, bin)| {
                Ok((index, Task::new(bin, &self.rotations, layout, &mut source)?))
            });

        if let Some(cluster) = self.options.cluster {
            let tasks = tasks.map(|task: Result<_>| {
                let (index, task) = task?;
                Ok((index, Parcel::new(server, task, self.engines[index], self.options.device)?))
            });
            let send = |(index, parcel): (usize, Parcel)| {
                Ok((index, parcel.send(cluster, layout, &tally.batch())?))
            };
            return overlapped(cluster.width().max(1), tasks, send, deliver, &tally.ended);
        }
        for &engine in &self.engines {
            server.prepared(engine, self.gpus)?;
        }
        let work = |(index, task): (usize, Task)| {
            let evaluator = server.evaluator(self.engines[index], self.gpus)?;
            Ok((index, task.run(evaluator, layout, &tally.batch())?))
        };
        if let Some(gpus) = self.gpus {
            return overlapped(gpus.lanes(), tasks, work, deliver, &tally.ended);
        }
        let start = Instant::now();
        in_groups(self.width_here(), tasks, work, deliver)?;
        self.note_pace(start.elapsed());
        Ok(())
    }

    /// Gives each job its share of the `results` of `bin`. A batch that is cut between two bins waits
    /// in `unfinished`.
    fn deliver(
        &self,
        bin: &Bin,
        mut results: Vec<LweBatch>,
        unfinished: &mut [Vec<LweBatch>],
        sink: &mut impl FnMut(usize, Batch) -> Result<()>,
    ) -> Result<()> {
        let (layout, offsets, mut first) = (&self.layout, bin.offsets(&self.rotations), 0);
        let dimension = layout.user_key.dimension();
        for piece in &bin.0 {
            let (rotation, values) = (&self.rotations[piece.rotation], &piece.values);
            for (table, (&job, offset)) in rotation.jobs.iter().zip(rotation.offsets()).enumerate()
            {
                let all = &mut results[offsets.partition_point(|&other| other < offset)];
                let mut own = match bin.0.len() {
                    1 => std::mem::replace(all, LweBatch::zeroed(dimension, 0)),
                    _ => LweBatch::from_rows(dimension, all.rows().skip(first).take(values.len())),
                };
                if let Served::Clear(group) = &rotation.tables {
                    own.add_to_bodies(
                        values.clone().map(|value| group[table].middle(value, layout)),
                    );
                }
                if values.end < rotation.array.len() && !values.end.is_multiple_of(layout.slots) {
                    unfinished[job].push(own);
                    continue;
                }
                if let Some(start) = unfinished[job].pop() {
                    own = LweBatch::from_rows(dimension, start.rows().chain(own.rows()));
                }
                sink(job, self.finish(Batch::Full(own))?)?;
            }
            first += values.len();
        }
        Ok(())
    }

    fn finish(&self, batch: Batch) -> Result<Batch> {
        if !self.options.compact {
            return Ok(batch);
        }
        batch.packed(&self.layout, self.server.evaluator(0, self.gpus)?).map_err(Error::engine)
    }
}

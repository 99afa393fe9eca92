//! Running a checked lookup, batch by batch.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use manyboot_engines::{Amortized, Evaluator, Layout, Tables};
use manyboot_lattice::LweBatch;
use rayon::prelude::*;

use crate::batch::Batch;
use crate::plan::{Rotation, offsets, plan, points};
use crate::preset::engine;
use crate::route::Route;
use crate::server::check_memory;
use crate::{ArrayInfo, Error, Form, Options, Result, ServerKey, Table};

/// One batch keeps this many threads busy. More threads take several batches at once.
const THREADS_PER_BATCH: usize = 8;

/// Tables that suit an array.
pub(crate) struct Lookup<'a> {
    server: &'a ServerKey,
    layout: Layout,
    rotations: Vec<Rotation<'a>>,
    route: Route,
    len: usize,
    options: Options<'a>,
    /// The rotations done, summed over the batches.
    done: Mutex<f64>,
}

impl<'a> Lookup<'a> {
    /// Makes every check, and says what each table's result will be.
    pub fn new(
        server: &'a ServerKey,
        tables: &'a [Table],
        array: &ArrayInfo,
        options: &Options<'a>,
    ) -> Result<(Self, Vec<ArrayInfo>)> {
        server.owner.check("the array", &array.owner)?;
        let ((rotations, mut results), layout) = (plan(tables, array)?, server.preset().layout());
        let route = Route::for_tables(server, tables, array, options)?;
        let options = options.compact(options.compact && layout.packed_modulus.is_some());
        if options.compact {
            results.iter_mut().for_each(|result| result.facts.form = Form::Compact);
        }
        Ok((
            Self {
                server,
                layout,
                rotations,
                route,
                len: array.len(),
                options,
                done: Mutex::new(0.0),
            },
            results,
        ))
    }

    /// Hands each table's index and each of its resulting batches, in order, to `sink`.
    pub fn run<B: Borrow<Batch> + Sync>(
        &self,
        mut batches: impl Iterator<Item = Result<B>>,
        mut sink: impl FnMut(usize, Batch) -> Result<()>,
    ) -> Result<()> {
        let (expanded, per_batch) = engine(self.server.preset()).memory();
        let wanted = 2..=rayon::current_num_threads().div_ceil(THREADS_PER_BATCH);
        let fits = |&count: &usize| check_memory(expanded + count * per_batch).is_ok();
        let at_once = wanted.rev().find(fits).unwrap_or(1);
        for first in (0..).step_by(at_once * self.layout.slots) {
            let group: Vec<B> = batches.by_ref().take(at_once).collect::<Result<_>>()?;
            if group.is_empty() {
                break;
            }
            let starts = (first..).step_by(self.layout.slots).take(group.len());
            let jobs =
                starts.map(|start| Ok((start, self.server.prepared(self.route.engine(start))?)));
            let jobs: Vec<_> = jobs.collect::<Result<_>>()?;
            let results = group.par_iter().zip(jobs).map(|(batch, (start, evaluator))| {
                self.look_up(
                    evaluator,
                    batch.borrow(),
                    start..self.len.min(start + self.layout.slots),
                )
            });
            for results in results.collect::<Result<Vec<_>>>()? {
                results
                    .into_iter()
                    .enumerate()
                    .try_for_each(|(table, batch)| sink(table, batch))?;
            }
        }
        Ok(())
    }

    /// Each table's result for the batch that holds the `values`.
    fn look_up(
        &self,
        evaluator: &dyn Evaluator,
        batch: &Batch,
        values: Range<usize>,
    ) -> Result<Vec<Batch>> {
        let inputs = batch.unpacked(&self.layout);
        let bootstrap = |tables: Tables, offsets: &[usize]| {
            let progress = self.reporter();
            let results = match &inputs {
                Ok(inputs) => evaluator.lookup(inputs, tables, offsets, &progress),
                Err(packed) => amortized(evaluator)?.bootstrap(packed, tables, offsets, &progress),
            };
            results.map_err(Error::engine)
        };
        let mut results = Vec::new();
        for rotation in &self.rotations {
            match rotation {
                Rotation::Encrypted(table) => {
                    results.extend(bootstrap(Tables::Encrypted(table.of(values.clone())), &[0])?)
                }
                Rotation::Clear(group) => {
                    let points = points(group, values.clone(), &self.layout);
                    for (mut result, table) in
                        bootstrap(Tables::Clear(&points), &offsets(group))?.into_iter().zip(group)
                    {
                        result.add_to_bodies(
                            values.clone().map(|value| table.middle(value, &self.layout)),
                        );
                        results.push(result);
                    }
                }
            }
        }
        let finish = |result: LweBatch| match self.options.compact {
            true => Ok(Batch::Compact(
                amortized(self.server.evaluator(0)?)?.pack(&result).map_err(Error::engine)?,
            )),
            false => Ok(Batch::Full(result)),
        };
        results.into_iter().map(finish).collect()
    }

    /// Turns the progress of one rotation into that of the whole.
    fn reporter(&self) -> impl Fn(f64) -> bool + Sync {
        let total = (self.len.div_ceil(self.layout.slots) * self.rotations.len()) as f64;
        let reported = Mutex::new(0.0f64);
        move |share| {
            let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
            let mut reported = reported.lock().unwrap_or_else(PoisonError::into_inner);
            *done += (share - *reported).max(0.0);
            *reported = reported.max(share);
            self.options.progress.is_none_or(|report| report((*done / total).min(1.0)))
        }
    }
}

fn amortized(evaluator: &dyn Evaluator) -> Result<&dyn Amortized> {
    evaluator.amortized().ok_or_else(|| Error::Array("this engine has no compact form".into()))
}

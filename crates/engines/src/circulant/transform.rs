//! The homomorphic inverse NTT of one batch, a block at a time.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use manyboot_lattice::Packed;
use rayon::prelude::*;

use super::Bootstrapper;
use super::gsw::{Bank, Gsw, Prepared};
use super::keygen::BOOTSTRAP;
use super::part::Part;
use crate::{Error, Progress};

/// A batch on its way through the parts.
pub(super) struct Transform<'a> {
    server: &'a Bootstrapper,
    count: usize,
    /// The NTT of the packed mask.
    mask: Vec<u64>,
    /// The outputs of the last part done, where the batch needs them.
    registers: Vec<Option<Gsw>>,
    progress: Progress<'a>,
    /// The work done and the work in all, in units of [`Part::cost`].
    done: AtomicUsize,
    total: usize,
}

impl<'a> Transform<'a> {
    /// Runs every part but the last. That will compute `last_rows` accumulators for each value.
    pub fn start(
        server: &'a Bootstrapper,
        inputs: &Packed,
        last_rows: usize,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let (params, count) = (&server.params, inputs.body.len());
        let (slots, p) = (params.slots, params.p);
        if inputs.modulus as usize != p || inputs.mask.len() != slots || count > slots {
            let shape = format!("a packed batch must have degree {slots} and modulus {p}");
            return Err(Error::Parameters(shape));
        }
        let mut mask: Vec<_> = inputs.mask.iter().map(|&a| u64::from(a) % p as u64).collect();
        server.ntt.forward(&mut mask);
        let (early, last) = (&server.parts[..server.parts.len() - 1], server.last_part());
        let target = |part: &Part| params.gadget_after(part.index + 1);
        let work = |part: &Part| {
            let outputs = (0..slots).filter(|&output| part.needs(slots, count, output)).count();
            outputs * target(part).digits() * part.cost()
        };
        let total = early.iter().map(work).sum::<usize>() + count * last_rows * last.cost();
        let (registers, done) = (Vec::new(), AtomicUsize::new(0));
        let mut transform = Self { server, count, mask, registers, progress, done, total };
        for part in early {
            let (keys, target) = (&server.keys[part.index], target(part));
            transform.registers = transform.run(part, target.digits(), |_, terms, row| {
                server.scheme.dot_gsw(0, terms, row, keys, target)
            })?;
        }
        Ok(transform)
    }

    /// Runs the last part: `dot` of each value's index, the terms and their coefficients.
    pub fn finish<T: Send>(
        &self,
        rows: usize,
        dot: impl Fn(usize, &[Prepared], &[u64]) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        Ok(self.run(self.server.last_part(), rows, dot)?.into_iter().flatten().collect())
    }

    fn run<T: Send>(
        &self,
        part: &Part,
        rows: usize,
        dot: impl Fn(usize, &[Prepared], &[u64]) -> T + Sync,
    ) -> Result<Vec<Option<T>>, Error> {
        let (Bootstrapper { scheme, ntt, .. }, slots) = (self.server, self.mask.len());
        let needed = |output: usize| part.needs(slots, self.count, output);
        let mut blocks = ntt.blocks(&part.layers, part.index == 0);
        blocks.retain(|block| needed(block[0]));
        let at_once = part.blocks_at_once(slots);
        let mut bank =
            Bank::new(scheme, part.gadget, 2 * part.gadget.digits(), at_once * part.terms);
        let mut outputs: Vec<_> = (0..slots).map(|_| None).collect();
        for positions in blocks.chunks(at_once).map(<[_]>::concat) {
            bank.fill(scheme, positions.len(), |k| self.input(part, positions[k]));
            let terms: Vec<_> = (0..positions.len()).map(|k| bank.get(k)).collect();
            let wanted = positions.par_iter().enumerate().filter(|&(_, &output)| needed(output));
            let results = wanted.map(|(k, &output)| {
                let row = match part.index {
                    0 => ntt.product_row(part.layers.start, &self.mask, output),
                    _ => ntt.row(&part.layers, output),
                };
                let result = dot(output, &terms[k / part.terms * part.terms..][..part.terms], &row);
                self.advance(rows * part.cost()).map(|()| (output, result))
            });
            for (output, result) in results.collect::<Result<Vec<_>, _>>()? {
                outputs[output] = Some(result);
            }
        }
        Ok(outputs)
    }

    fn input(&self, part: &Part, position: usize) -> Cow<'_, Gsw> {
        let Bootstrapper { scheme, sections, .. } = self.server;
        if part.index == 0 {
            let key = part.stored(scheme.ring().degree(), self.mask.len());
            return Cow::Owned(key.read(scheme, &sections[BOOTSTRAP], position));
        }
        Cow::Borrowed(self.registers[position].as_ref().expect("a needed output has its inputs"))
    }

    fn advance(&self, work: usize) -> Result<(), Error> {
        let done = self.done.fetch_add(work, Relaxed) + work;
        if (self.progress)(done as f64 / self.total as f64) {
            Ok(())
        } else {
            Err(Error::Cancelled)
        }
    }
}

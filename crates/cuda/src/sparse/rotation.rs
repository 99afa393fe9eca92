//! The blind rotation of a batch on one lane, and the extraction of its results.

use manyboot_engines::sparse::{Params, Start};
use manyboot_engines::{Error, Progress, Tables};
use manyboot_lattice::{Distribution, LweBatch, Packed};

use super::Scratch;
use super::keys::{Entry, Keys};
use super::plan::Plan;
use crate::{Argument, Result, Stream};

/// Progress is reported about this often. Each report waits for the lane to run dry.
const REPORTS: usize = 8;

/// What the kernels need to know of each slot, in the order of [`lists`].
#[derive(Clone, Copy)]
pub enum List {
    /// [`Start::zero`].
    Zero,
    /// [`Start::whole`].
    Whole,
    /// The exponent that a coefficient of the secret leaves to the ring pass.
    Turn,
    /// The exponent 0, between the digits of a gap.
    Nothing,
    Mask,
    InverseMask,
    /// The power -1.
    Inversion,
}

impl List {
    pub const COUNT: usize = Self::Inversion as usize + 1;
}

/// Every [`List`], one after another.
pub fn lists(params: &Params, inputs: &Packed, tables: Tables) -> Vec<u32> {
    let Start { zero, whole } = Start::new(params, inputs, tables);
    let each = |f: fn(u32) -> u32| inputs.mask.iter().map(|&mask| f(mask)).collect::<Vec<_>>();
    let (turn, mask) = match params.input.secret {
        Distribution::SparseTernary { .. } => (each(u32::wrapping_neg), each(|mask| mask)),
        // A power must be odd, even in a damaged file.
        Distribution::SparseGeneral { .. } => (each(|_| 0), each(|mask| mask | 1)),
        _ => (each(|mask| mask), each(|mask| mask)),
    };
    // Odd numbers modulo 2^32 have an order that divides 2^30.
    let inverse = each(|mask| (mask | 1).wrapping_pow((1 << 30) - 1));
    [zero, whole, turn, each(|_| 0), mask, inverse, each(|_| u32::MAX)].concat()
}

/// The tables that the slots use.
pub fn table_count(params: &Params, tables: Tables) -> usize {
    params.slots().min(match tables {
        Tables::Clear(all) => all.len() >> params.bits,
        Tables::Encrypted(all) => all.len() / params.format().len(params.parts),
    })
}

/// One batch on one lane. The keys and the scratch memory are those of the plan.
pub struct Rotation<'a> {
    pub plan: &'a Plan,
    pub stream: &'a mut Stream,
    pub keys: &'a Keys,
    pub scratch: &'a mut Scratch,
}

impl Rotation<'_> {
    /// Writes the first accumulators, from one table or more.
    pub fn start(&mut self, lists: &[u32], tables: Tables) -> Result<()> {
        let (params, count) = (&self.plan.params, table_count(&self.plan.params, tables));
        self.stream.upload(lists, &self.scratch.lists, 0)?;
        let (clear, encrypted) = match tables {
            Tables::Clear(all) => {
                self.stream.upload(&all[..count << params.bits], &self.scratch.tables, 0)?;
                (count, 0)
            }
            Tables::Encrypted(all) => {
                self.invert_tables(all, count)?;
                (0, count)
            }
        };
        let arguments = [
            self.keys.zero.at(0),
            self.list(List::Zero),
            self.scratch.tables.at(0),
            clear.into(),
            self.scratch.digits.at(0),
            encrypted.into(),
            self.scratch.sums.at(0),
        ];
        let grid = [params.slots(), params.parts * (params.accumulator.rank + 1)];
        // SAFETY: the grid is the slots' polynomials, and so many tables have just been written.
        unsafe { self.keys.start.run(self.stream, grid, &arguments) }
    }

    /// Shifts by every digit of every gap.
    pub fn rotate(&mut self, progress: Progress) -> Result<()> {
        let (params, digits) = (&self.plan.params, self.plan.digits.len());
        let passes = (params.weight() + 1) * digits;
        for pass in 0..passes {
            let (gap, digit, last) = (pass / digits, pass % digits, pass + 1 == passes);
            let exponents = match (gap, digit) {
                (0, 0) => List::Whole,
                (_, 0) => self.multiply(gap - 1).map(|()| List::Turn)?,
                _ => List::Nothing,
            };
            // Extraction reads the first part alone.
            self.shift(gap, digit, exponents, if last { 1 } else { params.parts })?;
            if last || pass % passes.div_ceil(REPORTS) == 0 {
                self.stream.wait()?;
                if !progress((pass + 1) as f64 / passes as f64) {
                    return Err(Error::Cancelled);
                }
            }
        }
        Ok(())
    }

    /// The first `count` slots' boxes at `offset`, which is within a table.
    pub fn extract(&mut self, offset: usize, count: usize) -> Result<LweBatch> {
        let (key, index) = (self.plan.params.accumulator, offset * self.plan.params.box_in_part());
        let arguments = [self.scratch.sums.at(0), index.into(), self.scratch.ciphertexts.at(0)];
        // SAFETY: there is room for a ciphertext from each slot.
        unsafe { self.keys.extract.run(self.stream, [count, key.rank + 1], &arguments) }?;
        let mut results = LweBatch::zeroed(key.dimension(), count);
        self.stream.download(&self.scratch.ciphertexts, 0, results.words_mut())?;
        Ok(results)
    }

    /// Leaves encrypted tables of 1/X among the digits, laid out like the sums.
    fn invert_tables(&mut self, all: &[u8], count: usize) -> Result<()> {
        let (params, glwe) = (&self.plan.params, self.plan.glwe());
        let (format, mut row) = (params.format(), vec![0.0; glwe]);
        for part in 0..params.parts {
            let first = part * self.plan.positions() * glwe;
            for (index, table) in all.chunks(format.len(params.parts)).take(count).enumerate() {
                format.read(table, part, &mut row);
                self.stream.upload(&row, &self.scratch.sums, first + index * glwe)?;
            }
            let grid = [count * (params.accumulator.rank + 1), 1];
            // SAFETY: these polynomials have just been uploaded.
            unsafe { self.keys.spectra.run(self.stream, grid, &[self.scratch.sums.at(first)]) }?;
        }
        let (from, to) = (self.scratch.sums.at(0), self.scratch.digits.at(0));
        // SAFETY: a slot has at least as many digits as sums.
        unsafe { self.invert(count, from, to) }
    }

    /// Multiplies by X^(mask s), where s is nonzero coefficient `index`, but for [`List::Turn`].
    fn multiply(&mut self, index: usize) -> Result<()> {
        let keys = self.keys;
        let Some(coefficient) = &keys.coefficient else { return Ok(()) };
        let (key, switching) =
            (keys.coefficients.at(index * self.plan.ggsw()), keys.automorphisms.at(0));
        if matches!(self.plan.params.input.secret, Distribution::SparseTernary { .. }) {
            // SAFETY: the section has a GGSW ciphertext for each nonzero coefficient.
            return unsafe { self.step(coefficient, List::Mask, key) };
        }
        // SAFETY: as above, and a general secret has a key for every automorphism.
        unsafe {
            self.step(&keys.automorphism, List::InverseMask, switching)?;
            self.step(coefficient, List::Mask, key)?;
            self.step(&keys.automorphism, List::Mask, switching)
        }
    }

    /// Takes every accumulator through a kernel of `steps.cu`.
    ///
    /// # Safety
    ///
    /// The secret must not be binary, so that there are spare sums, and `key` must be the kernel's.
    unsafe fn step(&mut self, kernel: &Entry, list: List, key: Argument) -> Result<()> {
        let (params, first) = (&self.plan.params, self.plan.history * self.plan.glwe());
        let (from, to) = (self.scratch.sums.at(first), self.scratch.spare.at(first));
        let arguments = [from, self.list(list), key, to];
        std::mem::swap(&mut self.scratch.sums, &mut self.scratch.spare);
        // SAFETY: both buffers have every part of every slot after their history.
        unsafe { kernel.run(self.stream, [params.slots(), params.parts], &arguments) }
    }

    /// Takes at most a batch of accumulators through X -> 1/X.
    ///
    /// # Safety
    ///
    /// `from` and `to` must each begin `count` positions laid out like the sums, apart.
    unsafe fn invert(&mut self, count: usize, from: Argument, to: Argument) -> Result<()> {
        let arguments = [from, self.list(List::Inversion), self.keys.automorphisms.at(0), to];
        let grid = [count, self.plan.params.parts];
        // SAFETY: every key has the automorphism of the power -1.
        unsafe { self.keys.automorphism.run(self.stream, grid, &arguments) }
    }

    /// The wrap, the ring pass and the slot pass, which give the first `parts` parts.
    fn shift(&mut self, gap: usize, digit: usize, exponents: List, parts: usize) -> Result<()> {
        let (plan, params) = (self.plan, &self.plan.params);
        let (shift, digit) = (&self.keys.shifts[digit], &plan.digits[digit]);
        let (slots, history, key) = (params.slots(), digit.history(), params.accumulator);
        let first = plan.history - history;
        let [from, to] = [first + slots, first].map(|at| self.scratch.sums.at(at * plan.glwe()));
        // SAFETY: the history is at most the slots, so the last slots lie past their copies.
        unsafe { self.invert(history, from, to) }?;

        let (sums, digits) = (self.scratch.sums.at(0), self.scratch.digits.at(0));
        let arguments =
            [sums, first.into(), self.list(exponents), digit.lanes.ilog2().into(), digits];
        let grid = [history + slots, parts * (key.rank + 1)];
        // SAFETY: the grid is the polynomials from `first` to the last position.
        unsafe { self.keys.ring_pass.run(self.stream, grid, &arguments) }?;

        let gap_key = shift.keys.at(gap * digit.key_points() * plan.ggsw());
        let grid = [parts * digit.grid[0], digit.grid[1]];
        // SAFETY: the grid is the digit's, and windows read from `first` to the last position.
        unsafe { shift.slot_pass.run(self.stream, grid, &[digits, gap_key, sums]) }
    }

    fn list(&self, list: List) -> Argument {
        self.scratch.lists.at(list as usize * self.plan.params.slots())
    }
}

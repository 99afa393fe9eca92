//! The kernels and the server key of one card.

use std::ops::Range;

use manyboot_engines::sparse;
use manyboot_lattice::Seeded;
use manyboot_ring::fft::Tree;
use rayon::prelude::*;

use super::plan::{Digit, Plan, Program};
use crate::{Argument, Buffer, Kernel, Module, Result, Stream};

/// The doubles that the host expands at a time.
const CHUNK: usize = 1 << 21;

/// A kernel whose first parameter is the table of twiddles.
pub struct Entry {
    kernel: Kernel,
    program: Program,
    twiddles: Buffer<f64>,
}

impl Entry {
    /// Queues `grid` blocks, with the `arguments` after the twiddles.
    ///
    /// # Safety
    ///
    /// As for [`Stream::launch`].
    pub unsafe fn run(
        &self,
        stream: &mut Stream,
        grid: [usize; 2],
        arguments: &[Argument],
    ) -> Result<()> {
        let arguments = [&[self.twiddles.at(0)], arguments].concat();
        // SAFETY: the block and the twiddles are the program's. The caller vouches for the rest.
        unsafe { stream.launch(&self.kernel, self.program.shape(grid), &arguments) }
    }
}

/// A program on a card.
struct Loaded<'a> {
    program: &'a Program,
    module: Module,
    twiddles: Vec<f64>,
}

impl<'a> Loaded<'a> {
    /// Its transforms are modulo x^`length` - exp(2 pi i `root_turns`).
    fn new(stream: &Stream, program: &'a Program, length: usize, root_turns: f64) -> Result<Self> {
        let tree = &Tree::new(root_turns, 0);
        let powers = |k| (0..length / 4).map(move |node| tree.twiddle(node.max(1), 8, k));
        let twiddles = (0..8).flat_map(powers).flat_map(|w| [w.re, w.im]).collect();
        Ok(Self { program, module: stream.card().load(&program.source)?, twiddles })
    }

    fn entry(&self, stream: &mut Stream, name: &str) -> Result<Entry> {
        let (kernel, twiddles) = (self.module.kernel(name)?, stream.resident(&self.twiddles)?);
        Ok(Entry { kernel, program: self.program.clone(), twiddles })
    }
}

/// One digit of every gap.
pub struct Shift {
    pub slot_pass: Entry,
    /// For each gap, the key as the slot pass reads it.
    pub keys: Buffer<f64>,
}

/// The kernels, and each section of the server key. All but `zero` are spectra.
pub struct Keys {
    pub pack: Entry,
    pub switch_key: Entry,
    pub spectra: Entry,
    pub start: Entry,
    pub automorphism: Entry,
    /// A binary secret has none.
    pub coefficient: Option<Entry>,
    pub ring_pass: Entry,
    pub extract: Entry,
    pub packing: Buffer<f64>,
    pub switch: Buffer<f64>,
    pub zero: Buffer<f64>,
    pub automorphisms: Buffer<f64>,
    pub coefficients: Buffer<f64>,
    pub shifts: Vec<Shift>,
}

impl Keys {
    /// The host expands the masks of the `stored` sections, and the card transforms them.
    pub fn expand(stream: &mut Stream, plan: &Plan, stored: &[Vec<u8>]) -> Result<Self> {
        let sections = sparse::sections(&plan.params);
        let [packing, switch, zero, automorphisms, coefficients, shifts] =
            std::array::from_fn(|i| Section {
                format: sections[i].1,
                rows: sections[i].2,
                stored: &stored[i],
            });
        let packer = Loaded::new(stream, &plan.packing, plan.params.slots() / 2, 0.25)?;
        let ring = Loaded::new(stream, &plan.ring, plan.params.accumulator.degree / 2, 0.25)?;
        let (long_spectra, spectra) =
            (packer.entry(stream, "spectra")?, ring.entry(stream, "spectra")?);
        let shift = |digit| expand_shift(stream, plan, digit, &shifts, &spectra);
        Ok(Self {
            shifts: (0..plan.digits.len()).map(shift).collect::<Result<_>>()?,
            packing: packing.resident(stream, &long_spectra)?,
            switch: switch.resident(stream, &long_spectra)?,
            zero: stream.resident(&zero.read(0..zero.rows))?,
            automorphisms: automorphisms.resident(stream, &spectra)?,
            coefficients: coefficients.resident(stream, &spectra)?,
            pack: packer.entry(stream, "pack")?,
            switch_key: packer.entry(stream, "switch_key")?,
            start: ring.entry(stream, "start")?,
            automorphism: ring.entry(stream, "automorphism")?,
            coefficient: (coefficients.rows > 0)
                .then(|| ring.entry(stream, "coefficient"))
                .transpose()?,
            ring_pass: ring.entry(stream, "ring_pass")?,
            extract: ring.entry(stream, "extract")?,
            spectra,
        })
    }
}

/// The section `shifts` runs `[gap][digit][tap][row]`.
fn expand_shift(
    stream: &mut Stream,
    plan: &Plan,
    digit: usize,
    shifts: &Section,
    spectra: &Entry,
) -> Result<Shift> {
    let Digit { ref program, taps, window, lanes, .. } = plan.digits[digit];
    let (params, key, rows) = (&plan.params, plan.params.accumulator, plan.params.rows().rows());
    let (gaps, key_len) = (params.weight() + 1, plan.digits[digit].key_points() * plan.ggsw());
    let rows_of = |gap: usize| {
        let first = gap * shifts.rows / gaps + params.taps[..digit].iter().sum::<usize>() * rows;
        first..first + taps * rows
    };
    let loaded = Loaded::new(stream, program, window, 0.0)?;
    let keys = stream.card().alloc(gaps * key_len)?;
    if window == 1 {
        for gap in 0..gaps {
            shifts.transform(stream, spectra, rows_of(gap), &keys, gap * key_len)?;
        }
    } else {
        let window_key = loaded.entry(stream, "window_key")?;
        let by_tap = stream.card().alloc(taps * plan.ggsw())?;
        for gap in 0..gaps {
            shifts.transform(stream, spectra, rows_of(gap), &by_tap, 0)?;
            let grid = [key.degree / 2 / lanes, rows * (key.rank + 1)];
            let arguments = [by_tap.at(0), keys.at(gap * key_len)];
            // SAFETY: it reads `taps` GGSW ciphertexts, and writes `window` times as much as one.
            unsafe { window_key.run(stream, grid, &arguments) }?;
        }
        stream.wait()?;
    }
    Ok(Shift { slot_pass: loaded.entry(stream, "slot_pass")?, keys })
}

/// Seeded rows.
struct Section<'a> {
    format: Seeded,
    rows: usize,
    stored: &'a [u8],
}

impl Section<'_> {
    fn row_len(&self) -> usize {
        self.format.spec.dimension() + self.format.spec.degree
    }

    /// The coefficients of `rows`.
    fn read(&self, rows: Range<usize>) -> Vec<f64> {
        let mut all = vec![0.0; rows.len() * self.row_len()];
        let outputs = all.par_chunks_mut(self.row_len());
        outputs.zip(rows).for_each(|(out, row)| self.format.read(self.stored, row, out));
        all
    }

    /// A buffer with the spectra of all rows.
    fn resident(&self, stream: &mut Stream, spectra: &Entry) -> Result<Buffer<f64>> {
        let buffer = stream.card().alloc(self.rows * self.row_len())?;
        self.transform(stream, spectra, 0..self.rows, &buffer, 0)?;
        Ok(buffer)
    }

    /// Puts the spectra of `rows` in `buffer`, from `at` on. `spectra` is for their degree.
    fn transform(
        &self,
        stream: &mut Stream,
        spectra: &Entry,
        rows: Range<usize>,
        buffer: &Buffer<f64>,
        at: usize,
    ) -> Result<()> {
        let chunk = CHUNK.div_ceil(self.row_len());
        for first in rows.clone().step_by(chunk) {
            let coefficients = self.read(first..rows.end.min(first + chunk));
            stream.upload(&coefficients, buffer, at + (first - rows.start) * self.row_len())?;
        }
        let polynomials = rows.len() * (self.format.spec.rank + 1);
        // SAFETY: these polynomials have just been uploaded, which checks their place.
        unsafe { spectra.run(stream, [polynomials, 1], &[buffer.at(at)]) }
    }
}

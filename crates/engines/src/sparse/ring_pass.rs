//! Moving one slot's accumulator between the grid and coefficients.

use manyboot_lattice::{Decomposition, Gadget, Glwe};
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Lanes;
use manyboot_ring::{Buffer, Columns, Prefetch, Vector, enter};

/// Evaluates `$body` with `$degree` as a constant if a secure preset has it, so that the transforms'
/// offsets and bounds checks fold away.
macro_rules! specialise {
    ($s:expr, $degree:ident, $body:expr) => {
        match $degree {
            1024 => enter!($s, {
                let $degree = 1024;
                $body
            }),
            2048 => enter!($s, {
                let $degree = 2048;
                $body
            }),
            _ => enter!($s, $body),
        }
    };
}

/// The transforms of one thread.
///
/// They take a few neighbouring slots at a time, row by row, so that memory is fetched in runs and
/// each page is looked up once for all of them.
pub struct Transforms<'a, S> {
    s: S,
    fft: &'a Fft,
    rows: Decomposition,
    parts: usize,
    work: Buffer,
    ahead: Prefetch,
}

/// A place in the grid: a band and a column in it.
pub type Slot<'a, 'b, S> = (&'a mut Columns<'b, Vector<S>>, usize);

impl<'a, S: Lanes> Transforms<'a, S> {
    pub fn new(s: S, fft: &'a Fft, rows: Decomposition, parts: usize) -> Self {
        Self { s, fft, rows, parts, work: Buffer::zeroed(fft.degree()), ahead: Prefetch::default() }
    }

    /// Reads the first `parts` parts of the accumulators that a shift left from a slot on.
    pub fn read(&mut self, (band, first): Slot<S>, parts: usize, out: &mut [Glwe]) {
        let (rows, columns) = (self.rows.rows(), self.rows.rank + 1);
        let line = |index: usize| index / columns * rows + index % columns;
        for index in 0..parts * columns {
            self.fetch((band, first), out.len(), line(index + 1));
            for (column, out) in (first..).zip(&mut *out) {
                self.read_poly(
                    (band, column),
                    line(index),
                    out.part_mut(index % columns, index / columns),
                );
            }
        }
    }

    /// Writes the spectra of the digits of each accumulator, times X to its exponent, from a slot on.
    pub fn write(
        &mut self,
        accumulators: &mut [Glwe],
        exponents: &[usize],
        (band, first): Slot<S>,
    ) {
        let (parts, rows) = (self.parts, self.rows);
        accumulators.iter_mut().for_each(Glwe::fill_margins);
        for line in 0..parts * rows.rows() {
            let (to, (poly, level)) = (line / rows.rows(), rows.locate(line % rows.rows()));
            self.fetch((band, first), accumulators.len(), line + 1);
            for ((column, accumulator), &exponent) in (first..).zip(&*accumulators).zip(exponents) {
                let part = to.wrapping_sub(exponent) % parts;
                let (source, shift) = (accumulator.padded(poly, part), (part + exponent) / parts);
                let (gadget, slot) = (rows.gadget(poly), (&mut *band, column));
                if level == 0 {
                    self.write_digits::<true>(source, shift, gadget, level, slot, line);
                } else {
                    self.write_digits::<false>(source, shift, gadget, level, slot, line);
                }
            }
        }
    }

    /// Starts on `line` of each tile for `count` slots; past the last line, on the next slots.
    fn fetch(&mut self, (band, first): Slot<S>, count: usize, line: usize) {
        let lines = self.parts * self.rows.rows();
        self.ahead = band.prefetch(first + line / lines * count, count, line % lines, lines);
    }

    fn read_poly(&mut self, (band, column): Slot<S>, line: usize, out: &mut [f64]) {
        let (s, fft, degree, step) =
            (self.s, self.fft, self.fft.degree(), self.parts * self.rows.rows());
        specialise!(s, degree, {
            let (tiles, out, mut ahead) = (degree / 2 / S::LANES, &mut out[..degree], self.ahead);
            let mut entries = band.entries(column, line, step, tiles);
            fft.inverse_with(
                s,
                &mut self.work.vectors_mut()[..tiles],
                #[inline(always)]
                |tile| {
                    if tile % 8 == 7 {
                        ahead.step(s, 8);
                    }
                    *entries.at(tile)
                },
                #[inline(always)]
                |at, x| s.store(&mut out[at..], s.fraction(x)),
            );
            self.ahead = ahead;
        });
    }

    /// The rotation is only an offset and a sign in the transform's first loads.
    fn write_digits<const TOP_LEVEL: bool>(
        &mut self,
        source: &[f64],
        shift: usize,
        gadget: Gadget,
        level: usize,
        (band, column): Slot<S>,
        line: usize,
    ) {
        let (s, fft, degree, step) =
            (self.s, self.fft, self.fft.degree(), self.parts * self.rows.rows());
        specialise!(s, degree, {
            let (tiles, source) = (degree / 2 / S::LANES, &source[..degree + Glwe::MARGIN]);
            let (mut entries, mut ahead) = (band.entries(column, line, step, tiles), self.ahead);
            let (gadget, shift, scales) =
                (gadget, shift, [gadget.scale(level), -gadget.scale(level)]);
            fft.forward_with(
                s,
                &mut self.work.vectors_mut()[..tiles],
                #[inline(always)]
                |at| {
                    let from = at.wrapping_sub(shift);
                    let scale = scales[usize::from(from & degree != 0)];
                    gadget.digit(s, s.load(&source[from & (degree - 1)..]), scale, TOP_LEVEL)
                },
                #[inline(always)]
                |tile, x| {
                    *entries.at(tile) = x;
                    if tile % 8 == 7 {
                        ahead.step(s, 8);
                    }
                },
            );
            self.ahead = ahead;
        });
    }
}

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
pub struct Transforms<'a, S> {
    s: S,
    fft: &'a Fft,
    rows: Decomposition,
    parts: usize,
    work: Buffer,
    /// The slots to come.
    pub ahead: Prefetch,
}

/// One slot of the grid: a band and a column in it.
pub type Slot<'a, 'b, S> = (&'a mut Columns<'b, Vector<S>>, usize);

impl<'a, S: Lanes> Transforms<'a, S> {
    pub fn new(s: S, fft: &'a Fft, rows: Decomposition, parts: usize) -> Self {
        Self { s, fft, rows, parts, work: Buffer::zeroed(fft.degree()), ahead: Prefetch::default() }
    }

    /// Reads the first `parts` parts of the accumulator that a shift left in a slot.
    pub fn read(&mut self, (band, column): Slot<S>, parts: usize, out: &mut Glwe) {
        for part in 0..parts {
            for poly in 0..=self.rows.rank {
                self.read_poly(
                    (band, column),
                    part * self.rows.rows() + poly,
                    out.part_mut(poly, part),
                );
            }
        }
    }

    /// Writes the spectra of the digits of X^`exponent` * `accumulator` to a slot.
    pub fn write(&mut self, accumulator: &mut Glwe, exponent: usize, (band, column): Slot<S>) {
        let (parts, rows) = (self.parts, self.rows);
        accumulator.fill_margins();
        for poly in (0..=rows.rank).rev() {
            for part in 0..parts {
                let (to, shift) = ((part + exponent) % parts, (part + exponent) / parts);
                let (source, gadget) = (accumulator.padded(poly, part), rows.gadget(poly));
                let line = to * rows.rows() + poly * rows.mask.levels;
                self.write_digits::<true>(source, shift, gadget, 0, (band, column), line);
                for level in 1..gadget.levels {
                    self.write_digits::<false>(
                        source,
                        shift,
                        gadget,
                        level,
                        (band, column),
                        line + level,
                    );
                }
            }
        }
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
                        ahead.step(s, 4);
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
                        ahead.step(s, 4);
                    }
                },
            );
            self.ahead = ahead;
        });
    }
}

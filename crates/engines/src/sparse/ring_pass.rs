//! Moving one slot's accumulator between the grid and coefficients.

use manyboot_lattice::{Decomposition, Gadget, Glwe};
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Lanes;
use manyboot_ring::{Buffer, Vector, enter};

/// How many slots ahead the grid is fetched.
const AHEAD: usize = 2;

/// The transforms of one thread.
pub struct Transforms<'a, S> {
    s: S,
    fft: &'a Fft,
    rows: Decomposition,
    work: Buffer,
}

/// The entries of one slot in one row of one part: one for each tile.
struct Cells<'a, 'b, S: Lanes> {
    lines: &'a mut [&'b mut [Vector<S>]],
    lines_per_tile: usize,
    slot: usize,
}

impl<S: Lanes> Cells<'_, '_, S> {
    #[inline(always)]
    fn at(&mut self, tile: usize) -> &mut Vector<S> {
        &mut self.lines[tile * self.lines_per_tile][self.slot]
    }
}

impl<'a, S: Lanes> Transforms<'a, S> {
    pub fn new(s: S, fft: &'a Fft, rows: Decomposition) -> Self {
        Self { s, fft, rows, work: Buffer::zeroed(fft.degree()) }
    }

    /// Reads the first `parts` parts of the accumulator that a shift left in `slot` of `lines`.
    pub fn read(
        &mut self,
        lines: &mut [&mut [Vector<S>]],
        slot: usize,
        parts: usize,
        out: &mut Glwe,
    ) {
        let (s, rows) = (self.s, self.rows.rows());
        let lines_per_tile = out.parts() * rows;
        for part in 0..parts {
            for poly in 0..=self.rows.rank {
                let lines = &mut lines[part * rows + poly..];
                let mut cells = Cells::<S> { lines, lines_per_tile, slot };
                let coefficients = out.part_mut(poly, part);
                enter!(s, {
                    self.fft.inverse_with(
                        s,
                        self.work.vectors_mut(),
                        #[inline(always)]
                        |tile| *cells.at(tile),
                        #[inline(always)]
                        |at, x| s.store(&mut coefficients[at..], s.fraction(x)),
                    );
                });
            }
        }
    }

    /// Writes the spectra of the digits of X^`exponent` * `accumulator` to `slot` of `lines`.
    pub fn write(
        &mut self,
        accumulator: &mut Glwe,
        exponent: usize,
        lines: &mut [&mut [Vector<S>]],
        slot: usize,
    ) {
        let (parts, rows) = (accumulator.parts(), self.rows);
        let lines_per_tile = parts * rows.rows();
        accumulator.fill_margins();
        for poly in (0..=rows.rank).rev() {
            for part in 0..parts {
                let (to, shift) = ((part + exponent) % parts, (part + exponent) / parts);
                let (source, gadget) = (accumulator.padded(poly, part), rows.gadget(poly));
                for level in 0..gadget.levels {
                    let lines = &mut lines[to * rows.rows() + poly * rows.mask.levels + level..];
                    let cells = Cells { lines, lines_per_tile, slot };
                    if level == 0 {
                        self.write_digits::<true>(source, shift, gadget, level, cells);
                    } else {
                        self.write_digits::<false>(source, shift, gadget, level, cells);
                    }
                }
            }
        }
    }

    /// The rotation is only an offset and a sign in the transform's first loads.
    fn write_digits<const TOP_LEVEL: bool>(
        &mut self,
        source: &[f64],
        shift: usize,
        gadget: Gadget,
        level: usize,
        mut cells: Cells<S>,
    ) {
        let (s, degree) = (self.s, self.fft.degree());
        let scales = [gadget.scale(level), -gadget.scale(level)];
        enter!(s, {
            self.fft.forward_with(
                s,
                self.work.vectors_mut(),
                #[inline(always)]
                |at| {
                    let from = at.wrapping_sub(shift);
                    let scale = scales[usize::from(from & degree != 0)];
                    gadget.digit(s, s.load(&source[from & (degree - 1)..]), scale, TOP_LEVEL)
                },
                #[inline(always)]
                |tile, x| {
                    let cell = cells.at(tile);
                    *cell = x;
                    let ahead = std::ptr::from_ref(cell).wrapping_add(AHEAD).cast::<u8>();
                    for line in (0..size_of::<Vector<S>>()).step_by(64) {
                        s.prefetch(ahead.wrapping_add(line));
                    }
                },
            );
        });
    }
}

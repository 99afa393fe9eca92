//! The CMux over the torus: c += C (X^a c - c). Rotating before the product, not after, halves its
//! noise.
//!
//! The rotation, the digits and the products all happen in the first loads of a transform. Those
//! closures must stay short, or the transform's butterflies leave the registers.

use bytemuck::cast_slice;
use manyboot_lattice::{Decomposition, Gadget, Glwe};
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Lanes;
use manyboot_ring::{Buffer, Vector, enter};

use super::rotation::Counts;

/// The working memory of one thread.
pub struct Cmux<'a> {
    fft: &'a Fft,
    gadgets: Decomposition,
    rows: usize,
    /// Spectra, as \[vector]\[row].
    digits: Buffer,
    work: Buffer,
}

/// One digit of (X^`exponent` - 1) `source`, a polynomial with its margin.
struct Digit<'a> {
    source: &'a [f64],
    exponent: usize,
    gadget: Gadget,
    level: usize,
}

/// N doubles that one transform fetches into the cache: half at each of its ends.
#[derive(Clone, Copy)]
struct Ahead([*const f64; 2]);

impl Ahead {
    #[inline(always)]
    fn at_coefficient<S: Lanes>(self, s: S, at: usize) {
        s.prefetch(self.0[0].wrapping_add(at / 2).cast());
    }

    #[inline(always)]
    fn at_spectrum<S: Lanes>(self, s: S, index: usize) {
        s.prefetch(self.0[1].wrapping_add(index * S::LANES).cast());
    }
}

impl<'a> Cmux<'a> {
    /// For GGSW ciphertexts of `rows` rows.
    pub fn new(fft: &'a Fft, gadgets: Decomposition, rows: usize) -> Self {
        let polys = |count| Buffer::zeroed(count * fft.degree());
        Self { fft, gadgets, rows, digits: polys(rows), work: polys(1) }
    }

    /// `ggsw` is \[polynomial]\[vector]\[row]. Meanwhile it fetches the start of the `next`.
    pub fn run<S: Lanes>(
        &mut self,
        s: S,
        ggsw: &[f64],
        next: Option<&[f64]>,
        exponent: usize,
        accumulator: &mut Glwe,
    ) -> Counts {
        let (degree, cached) = (self.fft.degree(), self.work.as_ptr());
        let ahead = |done: Counts| {
            let first = next.map_or(cached, |x| x.as_ptr().wrapping_add(done.transforms * degree));
            Ahead([first, first.wrapping_add(degree / 2)])
        };
        let (columns, mut counts) = (ggsw.chunks(self.rows * degree), Counts::default());
        accumulator.fill_margins();
        for poly in 0..columns.len() {
            let (source, gadget) = (accumulator.padded(poly, 0), self.gadgets.gadget(poly));
            for level in 0..gadget.levels {
                let (digit, row) = (Digit { source, exponent, gadget, level }, counts.transforms);
                match level {
                    0 => self.transform::<S, true>(s, digit, row, ahead(counts)),
                    _ => self.transform::<S, false>(s, digit, row, ahead(counts)),
                }
                counts.transforms += 1;
            }
        }
        for (poly, column) in columns.enumerate() {
            let (poly, ahead) = (accumulator.part_mut(poly, 0), ahead(counts));
            match self.rows {
                2 => self.add_product::<S, 2>(s, column, poly, ahead),
                3 => self.add_product::<S, 3>(s, column, poly, ahead),
                _ => self.add_product::<S, 0>(s, column, poly, ahead),
            }
            counts.transforms += 1;
            counts.products += column.len();
        }
        counts
    }

    fn transform<S: Lanes, const TOP_LEVEL: bool>(
        &mut self,
        s: S,
        Digit { source, exponent, gadget, level }: Digit,
        row: usize,
        ahead: Ahead,
    ) {
        let (fft, rows, scale) = (self.fft, self.rows, -gadget.scale(level));
        let (work, spectra) = (self.work.vectors_mut(), &mut self.digits.vectors_mut()[row..]);
        let degree = fft.degree();
        assert!(degree > 0 && source.len() >= degree + S::LANES);
        enter!(s, {
            fft.forward_with(
                s,
                work,
                #[inline(always)]
                move |at| {
                    ahead.at_coefficient(s, at);
                    let from = at.wrapping_sub(exponent);
                    let (own, rotated) = (at & (degree - 1), from & (degree - 1));
                    // SAFETY: both starts are below the degree, and `source` has a vector more.
                    let (own, rotated) = unsafe {
                        let own = source.get_unchecked(own..own + S::LANES);
                        (own, source.get_unchecked(rotated..rotated + S::LANES))
                    };
                    let sign = s.splat_f64s([1.0, -1.0][usize::from(from & degree != 0)]);
                    let negated = s.sub_product(s.load(own), s.load(rotated), sign);
                    gadget.digit(s, s.fraction(negated), scale, TOP_LEVEL)
                },
                #[inline(always)]
                move |index, value| {
                    ahead.at_spectrum(s, index);
                    spectra[index * rows] = value;
                },
            );
        });
    }

    /// Adds the digits times one `column` of the key to `poly`. `ROWS` is the number of rows, where
    /// their loop is worth unrolling, and else 0.
    fn add_product<S: Lanes, const ROWS: usize>(
        &mut self,
        s: S,
        column: &[f64],
        poly: &mut [f64],
        ahead: Ahead,
    ) {
        let (fft, rows, work) = (self.fft, self.rows, self.work.vectors_mut());
        let spectra = self.digits.vectors::<Vector<S>>();
        let column = &cast_slice::<_, Vector<S>>(column)[..spectra.len()];
        enter!(s, {
            fft.inverse_with(
                s,
                work,
                #[inline(always)]
                move |index| {
                    ahead.at_spectrum(s, index);
                    let rows = if ROWS == 0 { rows } else { ROWS };
                    let range = index * rows..(index + 1) * rows;
                    let (digits, keys) = (&spectra[range.clone()], &column[range]);
                    let mut sum = digits[0].times(s, keys[0]);
                    for row in 1..rows {
                        sum = sum.plus_product(s, digits[row], keys[row]);
                    }
                    sum
                },
                #[inline(always)]
                move |at, product| {
                    ahead.at_coefficient(s, at);
                    let coefficients = &mut poly[at..at + S::LANES];
                    let sum = s.add_f64s(s.load(coefficients), s.fraction(product));
                    s.store(coefficients, s.fraction(sum));
                },
            );
        });
    }
}

//! Products of digits by key rows: external products and key switches.

use std::ops::Range;

use manyboot_ring::fft::Fft;
use manyboot_ring::{Buffer, dispatch, simd::Lanes};
use rayon::prelude::*;

use crate::{Decomposition, Gadget, Glwe, KeySpec, Seeded, torus};

/// The variance that one level of the transforms adds to a product, over that of the product.
/// Fitted to measurements; the noise tests hold it from both sides.
const ERROR_PER_LEVEL: f64 = 1.35 * f64::EPSILON * f64::EPSILON / 4.0;

/// The error of doubles in a product by key rows under `key`, as the noise in those rows that would
/// do the same. `points` is the size of the transform, over all its axes.
pub fn float_variance(key: &KeySpec, points: usize) -> f64 {
    (1.0 + key.square_norm()) / 12.0 * (points as f64).log2() * ERROR_PER_LEVEL
}

/// GLWE ciphertexts transformed for products, as \[row]\[polynomial]\[N].
pub struct KeyRows {
    row_len: usize,
    spectra: Buffer,
}

impl KeyRows {
    /// Expands the masks of all `stored` rows and transforms them.
    pub fn expand(fft: &Fft, format: &Seeded, stored: &[u8]) -> Self {
        let degree = format.spec.degree;
        let rows = (stored.len() - Seeded::SEED_LEN) / (degree * format.width);
        let row_len = format.spec.dimension() + degree;
        let mut spectra = Buffer::zeroed(rows * row_len);
        let scratch = || (vec![0.0; row_len], Buffer::zeroed(degree));
        spectra.par_chunks_mut(row_len).enumerate().for_each_init(
            scratch,
            |(polys, work), (row, spectra)| {
                format.read(stored, row, polys);
                polys.iter_mut().for_each(|x| *x *= fft.normaliser());
                for (poly, spectrum) in polys.chunks(degree).zip(spectra.chunks_mut(degree)) {
                    fft.forward(poly, spectrum, work);
                }
            },
        );
        Self { row_len, spectra }
    }

    /// Key number `index`, where each has `rows` rows.
    pub fn key(&self, index: usize, rows: usize) -> &[f64] {
        &self.spectra[index * rows * self.row_len..][..rows * self.row_len]
    }
}

/// A running sum of polynomials of digits times key rows.
pub struct Multiplier<'a> {
    fft: &'a Fft,
    sum: Buffer,
    digits: Buffer,
    work: Buffer,
}

impl<'a> Multiplier<'a> {
    /// An empty sum, for key rows of `rank`.
    pub fn new(fft: &'a Fft, rank: usize) -> Self {
        let polys = |count| Buffer::zeroed(count * fft.degree());
        Self { fft, sum: polys(rank + 1), digits: polys(1), work: polys(1) }
    }

    /// Adds the integer polynomial `digits` times one key `row`.
    pub fn add_digits(&mut self, digits: &[f64], row: &[f64]) {
        self.fft.forward(digits, &mut self.digits, &mut self.work);
        self.accumulate(row);
    }

    /// Adds each level's digits of `poly` times that level's row.
    pub fn add_decomposed(&mut self, poly: &[f64], gadget: Gadget, rows: &[f64]) {
        for (level, row) in rows.chunks(self.sum.len()).take(gadget.levels).enumerate() {
            dispatch!(self.fft.isa(), |s| {
                let spectrum = self.digits.vectors_mut();
                self.fft.forward_with(
                    s,
                    self.work.vectors_mut(),
                    #[inline(always)]
                    |at| gadget.digit(s, s.load(&poly[at..]), gadget.scale(level), level == 0),
                    #[inline(always)]
                    |index, value| spectrum[index] = value,
                );
            });
            self.accumulate(row);
        }
    }

    /// Adds the sum to one `part` of `out`, and empties it.
    pub fn drain_into(&mut self, out: &mut Glwe, part: usize) {
        for (poly, spectrum) in self.sum.chunks(self.fft.degree()).enumerate() {
            self.fft.inverse(spectrum, &mut self.digits, &mut self.work);
            for (x, &term) in out.part_mut(poly, part).iter_mut().zip(self.digits.iter()) {
                *x = torus::fraction(*x + torus::fraction(term));
            }
        }
        self.sum.fill(0.0);
    }

    /// Adds the external product of `input` by the GGSW ciphertext `key` to `out`.
    pub fn add_product(&mut self, rows: &Decomposition, key: &[f64], input: &Glwe, out: &mut Glwe) {
        self.add_polys(rows, 0..rows.rank + 1, key, input, out);
    }

    /// Writes `input` under another secret to `out`, by a `key` of [`Decomposition::mask_rows`].
    pub fn switch_key(&mut self, rows: &Decomposition, key: &[f64], input: &Glwe, out: &mut Glwe) {
        out.clear();
        for part in 0..input.parts() {
            out.part_mut(rows.rank, part).copy_from_slice(input.part(rows.rank, part));
        }
        self.add_polys(rows, 0..rows.rank, key, input, out);
    }

    fn add_polys(
        &mut self,
        rows: &Decomposition,
        polys: Range<usize>,
        key: &[f64],
        input: &Glwe,
        out: &mut Glwe,
    ) {
        for part in 0..input.parts() {
            for poly in polys.clone() {
                let key = &key[poly * rows.mask.levels * self.sum.len()..];
                self.add_decomposed(input.part(poly, part), rows.gadget(poly), key);
            }
            self.drain_into(out, part);
        }
    }

    fn accumulate(&mut self, row: &[f64]) {
        let degree = self.fft.degree();
        for (sum, key) in self.sum.chunks_mut(degree).zip(row.chunks(degree)) {
            self.fft.add_product(sum, &self.digits, key);
        }
    }
}

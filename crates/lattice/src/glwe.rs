//! GLWE ciphertexts in doubles.

use std::ops::Neg;

use manyboot_ring::Buffer;

use crate::{KeySpec, Seeded, torus};

/// A ciphertext of a polynomial modulo X^(parts * N) + 1, under a secret of degree N in X^parts.
///
/// Part p holds every `parts`-th coefficient from p on, and is a ciphertext of degree N of its own.
/// Coefficients are in [-1/2, 1/2].
pub struct Glwe {
    degree: usize,
    parts: usize,
    data: Buffer,
}

impl Glwe {
    /// Room after each polynomial, where its negacyclic continuation can be kept.
    pub const MARGIN: usize = 8;

    /// The trivial encryption of zero.
    pub fn zeroed(spec: &KeySpec, parts: usize) -> Self {
        let data = Buffer::zeroed((spec.rank + 1) * parts * (spec.degree + Self::MARGIN));
        Self { degree: spec.degree, parts, data }
    }

    /// Reads one stored row for each part.
    pub fn read(&mut self, format: &Seeded, stored: &[u8]) {
        let mut row = vec![0.0; format.spec.dimension() + self.degree];
        for part in 0..self.parts {
            format.read(stored, part, &mut row);
            for (poly, coefficients) in row.chunks(self.degree).enumerate() {
                self.part_mut(poly, part).copy_from_slice(coefficients);
            }
        }
    }

    /// The number of parts.
    pub fn parts(&self) -> usize {
        self.parts
    }

    /// One part of one polynomial, with its margin.
    #[inline(always)]
    pub fn padded(&self, poly: usize, part: usize) -> &[f64] {
        let pitch = self.degree + Self::MARGIN;
        &self.data[(poly * self.parts + part) * pitch..][..pitch]
    }

    /// One part of one polynomial.
    #[inline(always)]
    pub fn part(&self, poly: usize, part: usize) -> &[f64] {
        &self.padded(poly, part)[..self.degree]
    }

    /// One part of one polynomial.
    #[inline(always)]
    pub fn part_mut(&mut self, poly: usize, part: usize) -> &mut [f64] {
        &mut self.data[(poly * self.parts + part) * (self.degree + Self::MARGIN)..][..self.degree]
    }

    /// Fills the margins, so that a vector can be loaded across the end of a polynomial.
    #[inline(always)]
    pub fn fill_margins(&mut self) {
        for poly in self.data.chunks_exact_mut(self.degree + Self::MARGIN) {
            let (start, margin) = poly.split_at_mut(self.degree);
            for k in 0..Self::MARGIN {
                margin[k] = -start[k];
            }
        }
    }

    /// Becomes the trivial encryption of zero.
    pub fn clear(&mut self) {
        self.data.fill(0.0);
    }

    /// Adds `factor` times `other`.
    pub fn add(&mut self, other: &Self, factor: f64) {
        let pairs = self.data.iter_mut().zip(other.data.iter());
        pairs.for_each(|(x, y)| *x = torus::fraction(*x + factor * y));
    }

    /// Becomes X^`exponent` * `source`(X^`power`), for an odd `power`. Both wrap, so they may be
    /// negated. Unless `power` is 1, the secret changes to secret(X^`power`).
    pub fn substitute(&mut self, source: &Self, power: usize, exponent: usize) {
        for poly in 0..self.data.len() / self.parts / (self.degree + Self::MARGIN) {
            for part in 0..self.parts {
                let first = part.wrapping_mul(power).wrapping_add(exponent);
                let (to, shift) = (first % self.parts, first / self.parts);
                substitute(source.part(poly, part), power, shift, self.part_mut(poly, to));
            }
        }
    }
}

/// Writes X^`exponent` * `source`(X^`power`) modulo X^N + 1.
pub fn substitute<T: Copy + Neg<Output = T>>(
    source: &[T],
    power: usize,
    exponent: usize,
    out: &mut [T],
) {
    let (degree, mut to) = (out.len(), exponent);
    for &x in source {
        out[to & (degree - 1)] = [x, -x][usize::from(to & degree != 0)];
        to = to.wrapping_add(power);
    }
}

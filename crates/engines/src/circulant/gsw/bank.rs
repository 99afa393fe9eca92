//! GSW ciphertexts in double-CRT form, ready to multiply by.

use std::borrow::Borrow;

use manyboot_ring::Buffer;
use manyboot_ring::modular::RnsRing;
use rayon::prelude::*;

use super::{Gadget, Gsw, Scheme};

/// Room for transformed ciphertexts of one shape, in one allocation so that it gets huge pages.
pub struct Bank {
    gadget: Gadget,
    /// Doubles in each ciphertext.
    len: usize,
    corrections: Vec<Vec<u64>>,
    data: Buffer,
}

/// One transformed ciphertext.
#[derive(Clone, Copy)]
pub struct Prepared<'a> {
    pub(super) gadget: Gadget,
    pub(super) correction: &'a [u64],
    /// A matrix of two columns for each prime.
    pub(super) data: &'a [f64],
}

impl Bank {
    /// The bytes of one transformed ciphertext of `rows` rows.
    pub fn bytes(degree: usize, gadget: Gadget, rows: usize) -> usize {
        gadget.primes * rows * 2 * 2 * RnsRing::padded_len(degree) * size_of::<f64>()
    }

    /// Room for `count` ciphertexts of `rows` rows.
    pub fn new(scheme: &Scheme, gadget: Gadget, rows: usize, count: usize) -> Self {
        let len = Self::bytes(scheme.ring.degree(), gadget, rows) / size_of::<f64>();
        let data = Buffer::zeroed(len * count.max(1));
        Self { gadget, len, corrections: vec![Vec::new(); count], data }
    }

    /// Transforms ciphertexts of one shape: at least one.
    pub fn of(scheme: &Scheme, ciphertexts: &[Gsw]) -> Self {
        let (first, count) = (&ciphertexts[0], ciphertexts.len());
        let mut bank = Self::new(scheme, first.gadget, first.rows.len(), count);
        bank.fill(scheme, count, |index| &ciphertexts[index]);
        bank
    }

    /// Transforms `source` of each index below `count`, in parallel.
    pub fn fill<G: Borrow<Gsw>>(
        &mut self,
        scheme: &Scheme,
        count: usize,
        source: impl Fn(usize) -> G + Sync,
    ) {
        let places = self.data.par_chunks_mut(self.len).zip(&mut self.corrections[..count]);
        places.enumerate().for_each(|(index, (data, correction))| {
            let gsw = source(index);
            let gsw: &Gsw = gsw.borrow();
            let matrix_len = 2 * gsw.rows.len() * scheme.ring.entry_len();
            assert_eq!((gsw.gadget, matrix_len * gsw.gadget.primes), (self.gadget, self.len));
            correction.clone_from(&gsw.correction);
            scheme.with_workspace(|workspace| {
                for (prime, matrix) in data.chunks_exact_mut(matrix_len).enumerate() {
                    let polys = gsw.rows.iter().flat_map(|row| [&row.mask, &row.body]);
                    for (entry, poly) in polys.enumerate() {
                        scheme.ring.prepare(prime, poly, matrix, entry, &mut workspace.scratch);
                    }
                }
            });
        });
    }

    /// One of its ciphertexts.
    pub fn get(&self, index: usize) -> Prepared<'_> {
        let data = &self.data[index * self.len..][..self.len];
        Prepared { gadget: self.gadget, correction: &self.corrections[index], data }
    }
}

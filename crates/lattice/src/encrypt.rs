//! Secret-key GLWE encryption.

use manyboot_ring::fft::Fft;
use manyboot_ring::simd::{Isa, ROUNDER};
use manyboot_ring::{Buffer, Pool};
use rayon::prelude::*;
use zeroize::Zeroizing;

use crate::{Glwe, GlweSecret, MaskStream, SecretRng, Seed, Seeded, torus};

/// A secret, transformed for products. It and all that is computed from it are wiped on drop.
pub struct Encryptor {
    format: Seeded,
    fft: Fft,
    spectra: Zeroizing<Buffer>,
    scratch: Pool<Zeroizing<Buffer>>,
}

impl Encryptor {
    /// Encrypts under `secret`, with the noise and the width of `format`.
    pub fn new(isa: Isa, format: Seeded, secret: &GlweSecret) -> Self {
        let (degree, fft) = (format.spec.degree, Fft::new(isa, format.spec.degree));
        let mut spectra = Zeroizing::new(Buffer::zeroed(format.spec.dimension()));
        let mut scratch = Zeroizing::new(Buffer::zeroed(2 * degree));
        let (scaled, work) = scratch.split_at_mut(degree);
        for (poly, spectrum) in secret.coefficients().chunks(degree).zip(spectra.chunks_mut(degree))
        {
            scaled.iter_mut().zip(poly).for_each(|(x, &s)| *x = f64::from(s) * fft.normaliser());
            fft.forward(scaled, spectrum, work);
        }
        Self { format, fft, spectra, scratch: Pool::default() }
    }

    /// Encrypts `rows` polynomials of 64-bit words, which `message(row, zeros)` writes.
    pub fn encrypt(
        &self,
        rows: usize,
        rng: &mut SecretRng,
        message: impl Fn(usize, &mut [u64]) + Sync,
    ) -> Vec<u8> {
        self.encrypt_with_seed(&rng.seed(), rows, rng, message)
    }

    /// [`Self::encrypt`] with the masks of `seed`. Independent secrets may share a seed, but one
    /// secret must never use a seed twice.
    pub fn encrypt_with_seed(
        &self,
        seed: &Seed,
        rows: usize,
        rng: &mut SecretRng,
        message: impl Fn(usize, &mut [u64]) + Sync,
    ) -> Vec<u8> {
        let (Seeded { spec, width }, generators) = (self.format, rng.fork());
        let mut stored = vec![0; self.format.len(rows)];
        let (head, bodies) = stored.split_at_mut(Seeded::SEED_LEN);
        head.copy_from_slice(seed);
        bodies.par_chunks_mut(spec.degree * width).enumerate().for_each(|(row, out)| {
            let (mut mask, mut rng) = (vec![0; spec.dimension()], generators(row));
            let mut body = Zeroizing::new(vec![0u64; spec.degree]);
            message(row, &mut body);
            MaskStream::new(seed, row as u64).fill(&mut mask);
            self.add_sample(&mask, &mut body, &mut rng);
            self.format.write(&body, out);
        });
        stored
    }

    /// Message plus noise of the first part of `glwe`.
    pub fn phase(&self, glwe: &Glwe) -> Vec<f64> {
        let rank = self.format.spec.rank;
        let word = |&x: &f64| ((torus::fraction(x) * 2f64.powi(63)) as i64 as u64) << 1;
        let mask: Vec<u64> = (0..rank).flat_map(|poly| glwe.part(poly, 0)).map(word).collect();
        let mut product = Zeroizing::new(vec![0; self.format.spec.degree]);
        self.add_product(&mask, &mut product);
        let pairs = glwe.part(rank, 0).iter().zip(product.iter());
        pairs.map(|(body, &product)| torus::fraction(body - torus::from_u64(product))).collect()
    }

    /// Adds new noise, and `mask` times the secret, to `body`.
    pub(crate) fn add_sample(&self, mask: &[u64], body: &mut [u64], rng: &mut SecretRng) {
        let sigma = (self.format.spec.log2_sigma + 64.0).exp2();
        for pair in body.chunks_exact_mut(2) {
            for (word, noise) in pair.iter_mut().zip(rng.normal_pair()) {
                *word = word.wrapping_add((noise * sigma).round() as i64 as u64);
            }
        }
        self.add_product(mask, body);
    }

    /// Adds `mask` times the secret to `sum`, exactly, in two limbs of 32 bits. With a secret of
    /// norm up to 2^8 a limb's product is near 2^38, which the transform misses by about 2^-12.
    fn add_product(&self, mask: &[u64], sum: &mut [u64]) {
        let degree = self.format.spec.degree;
        let new = || Zeroizing::new(Buffer::zeroed(4 * degree));
        self.scratch.with(new, |scratch| {
            let (limb, rest) = scratch.split_at_mut(degree);
            let (spectrum, rest) = rest.split_at_mut(degree);
            let (product, work) = rest.split_at_mut(degree);
            for shift in [0, 32] {
                // The low limb is signed, so it borrows from the high one.
                let carry = if shift == 0 { 0 } else { 1 << 31 };
                product.fill(0.0);
                for (poly, secret) in mask.chunks(degree).zip(self.spectra.chunks(degree)) {
                    for (x, word) in limb.iter_mut().zip(poly) {
                        *x = f64::from((word.wrapping_add(carry) >> shift) as i32);
                    }
                    self.fft.forward(limb, spectrum, work);
                    self.fft.add_product(product, spectrum, secret);
                }
                self.fft.inverse(product, limb, work);
                for (word, x) in sum.iter_mut().zip(&*limb) {
                    let integer = (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
                    *word = word.wrapping_add(integer << shift);
                }
            }
        });
    }
}

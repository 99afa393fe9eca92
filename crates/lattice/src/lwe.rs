//! LWE ciphertexts on the 32-bit torus.

use zeroize::Zeroizing;

use crate::{GlweSecret, KeySpec, SecretRng};

/// Ciphertexts of one dimension, one after another, each its mask and then its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LweBatch {
    dimension: usize,
    words: Vec<u32>,
}

impl LweBatch {
    /// `count` trivial encryptions of zero.
    pub fn zeroed(dimension: usize, count: usize) -> Self {
        Self { dimension, words: vec![0; count * (dimension + 1)] }
    }

    /// `count` ciphertexts of uniform words, whose phases are uniform under any secret.
    pub fn uniform(dimension: usize, count: usize, rng: &mut SecretRng) -> Self {
        let mut batch = Self::zeroed(dimension, count);
        batch.words.fill_with(|| rng.word() as u32);
        batch
    }

    /// One ciphertext for each body coefficient in `words`: GLWE ciphertexts one after another, of
    /// which the last may have its body cut short.
    pub fn extract(key: &KeySpec, words: &[u32]) -> Self {
        let (dimension, glwes) = (key.dimension(), words.chunks(key.dimension() + key.degree));
        let mut batch = Self::zeroed(dimension, words.len() - glwes.len() * dimension);
        let mut rows = batch.rows_mut();
        for (mask, body) in glwes.map(|glwe| glwe.split_at(dimension)) {
            for ((index, &word), lwe) in body.iter().enumerate().zip(rows.by_ref()) {
                for (poly, out) in mask.chunks(key.degree).zip(lwe.chunks_mut(key.degree)) {
                    extract_mask(poly, index, out);
                }
                lwe[dimension] = word;
            }
        }
        batch
    }

    /// A copy of `rows`, each a mask of `dimension` words and a body.
    pub fn from_rows<'a>(dimension: usize, rows: impl IntoIterator<Item = &'a [u32]>) -> Self {
        Self { dimension, words: rows.into_iter().collect::<Vec<_>>().concat() }
    }

    /// Words in a mask.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Ciphertexts held.
    pub fn count(&self) -> usize {
        self.words.len() / (self.dimension + 1)
    }

    /// All the words.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// All the words.
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    /// Each ciphertext.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, u32> {
        self.words.chunks_exact(self.dimension + 1)
    }

    /// Each ciphertext.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, u32> {
        self.words.chunks_exact_mut(self.dimension + 1)
    }

    /// Adds one public point to each ciphertext's message.
    pub fn add_to_bodies(&mut self, points: impl IntoIterator<Item = u32>) {
        let body = self.dimension;
        for (row, point) in self.rows_mut().zip(points) {
            row[body] = row[body].wrapping_add(point);
        }
    }

    /// Keeps the masks, and sets the bodies that give these `phases`. It adds no noise.
    pub fn set_phases(&mut self, secret: &GlweSecret, phases: impl IntoIterator<Item = u32>) {
        let old = Zeroizing::new(self.phases(secret));
        self.add_to_bodies(phases.into_iter().zip(&*old).map(|(new, &old)| new.wrapping_sub(old)));
    }

    /// Message plus noise of each ciphertext.
    pub fn phases(&self, secret: &GlweSecret) -> Vec<u32> {
        let phase = |row: &[u32]| {
            let terms = row.iter().zip(secret.coefficients());
            terms.fold(row[self.dimension], |b, (a, &s)| b.wrapping_sub(a.wrapping_mul(s as u32)))
        };
        self.rows().map(phase).collect()
    }
}

/// Writes the LWE mask that decrypts coefficient `index` of a product by the polynomial `mask`.
pub fn extract_mask(mask: &[u32], index: usize, out: &mut [u32]) {
    let (low, high) = out.split_at_mut(index + 1);
    for (out, &word) in low.iter_mut().zip(mask[..=index].iter().rev()) {
        *out = word;
    }
    for (out, &word) in high.iter_mut().zip(mask[index + 1..].iter().rev()) {
        *out = word.wrapping_neg();
    }
}

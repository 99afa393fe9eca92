//! GLWE ciphertexts as they are stored: one seed for the masks, then the bodies.

use crate::{KeySpec, MaskStream, Seed, torus};

/// How rows of GLWE ciphertexts are stored. The mask of row i is stream i of the seed. Each
/// coefficient of a body is rounded to its top `width` bytes, little-endian.
#[derive(Clone, Copy, Debug)]
pub struct Seeded {
    /// The key that they are under.
    pub spec: KeySpec,
    /// Bytes a coefficient: 1 to 8.
    pub width: usize,
}

impl Seeded {
    /// The bytes before the first body.
    pub const SEED_LEN: usize = size_of::<Seed>();

    /// The seed of a section whose length has been checked, and the bodies after it.
    pub fn split(stored: &[u8]) -> (&Seed, &[u8]) {
        stored.split_first_chunk().expect("a section starts with its seed")
    }

    /// For evaluation keys: the least width whose rounding adds at most a sixth to the variance.
    pub fn for_keys(spec: KeySpec) -> Self {
        Self { spec, width: (((7.5 - spec.log2_sigma) / 8.0) as usize).clamp(1, 8) }
    }

    /// The bytes that `rows` rows take.
    pub fn len(&self, rows: usize) -> usize {
        Self::SEED_LEN + rows * self.spec.degree * self.width
    }

    /// The variance of the noise, with the rounding.
    pub fn variance(&self) -> f64 {
        self.spec.variance() + torus::rounding_variance(8 * self.width)
    }

    /// Writes the mask and the body of `row` to `out`. Past the end of `stored`, a body is zero.
    pub fn read(&self, stored: &[u8], row: usize, out: &mut [f64]) {
        let (seed, _) = Self::split(stored);
        let (mask, body) = out.split_at_mut(self.spec.dimension());
        MaskStream::new(seed, row as u64).fill(bytemuck::cast_slice_mut(mask));
        mask.iter_mut().for_each(|x| *x = torus::from_u64(x.to_bits()));
        body[..self.spec.degree].fill(0.0);
        let words = stored[self.len(row)..].chunks_exact(self.width).take(self.spec.degree);
        for (x, bytes) in body.iter_mut().zip(words) {
            *x = torus::from_u64(bytes.iter().fold(0, |word, &b| word >> 8 | u64::from(b) << 56));
        }
    }

    /// Rounds `body` into `out`.
    pub(crate) fn write(&self, body: &[u64], out: &mut [u8]) {
        let half = (1u64 << 63).checked_shr(8 * self.width as u32).unwrap_or(0);
        for (word, bytes) in body.iter().zip(out.chunks_exact_mut(self.width)) {
            bytes.copy_from_slice(&word.wrapping_add(half).to_le_bytes()[8 - self.width..]);
        }
    }
}

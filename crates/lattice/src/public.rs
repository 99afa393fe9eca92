//! Public-key GLWE encryption, after Lyubashevsky, Peikert and Regev, *On ideal lattices and learning
//! with errors over rings*.
//!
//! The key is k encryptions of zero, the rows of (A, b). A ciphertext is r (A, b) plus noise, for a
//! new small r. That is k + 1 GLWE samples under r, so it rests on the same problem as the key.

use manyboot_ring::simd::Isa;
use zeroize::Zeroizing;

use crate::{Distribution, Encryptor, GlweSecret, KeySpec, MaskStream, SecretRng, Seeded, torus};

/// A public key, expanded.
pub struct PublicEncryptor {
    spec: KeySpec,
    /// The k + 1 columns of (A, b), each of k polynomials.
    columns: Vec<Vec<u64>>,
}

impl PublicEncryptor {
    /// The bytes of a stored key.
    pub fn stored_len(spec: KeySpec) -> usize {
        format(spec).len(spec.rank)
    }

    /// Makes the stored key of `secret`.
    pub fn generate(isa: Isa, spec: KeySpec, secret: &GlweSecret, rng: &mut SecretRng) -> Vec<u8> {
        Encryptor::new(isa, format(spec), secret).encrypt(spec.rank, rng, |_, _| {})
    }

    /// The variance of a ciphertext: r e + e' - s e'', and the rounding to 32 bits.
    pub fn variance(spec: KeySpec) -> f64 {
        let noise = spec.variance() + torus::rounding_variance(64);
        (ephemeral(spec).square_norm() + 1.0 + spec.square_norm()) * noise
            + (1.0 + spec.square_norm()) * torus::rounding_variance(32)
    }

    /// Expands [`Self::stored_len`] bytes.
    pub fn new(spec: KeySpec, stored: &[u8]) -> Self {
        let (seed, bodies) = Seeded::split(stored);
        let (mut columns, mut mask) = (vec![Vec::new(); spec.rank], vec![0; spec.dimension()]);
        for row in 0..spec.rank {
            MaskStream::new(seed, row as u64).fill(&mut mask);
            for (column, poly) in columns.iter_mut().zip(mask.chunks(spec.degree)) {
                column.extend(poly);
            }
        }
        let bodies = bodies.as_chunks().0.iter();
        columns.push(bodies.map(|&bytes| u64::from_le_bytes(bytes)).collect());
        Self { spec, columns }
    }

    /// The mask of one GLWE ciphertext, and a coefficient of its body for each of at most N `points`.
    pub fn encrypt(&self, isa: Isa, points: &[u32], rng: &mut SecretRng) -> Vec<u32> {
        let spec = ephemeral(self.spec);
        let r = Encryptor::new(isa, format(spec), &GlweSecret::sample(&spec, rng));
        let mut words = Vec::with_capacity(spec.dimension() + spec.degree);
        for column in &self.columns {
            let mut sample = Zeroizing::new(vec![0; spec.degree]);
            r.add_sample(column, &mut sample, rng);
            words.extend(sample.iter().map(|word| (word.wrapping_add(1 << 31) >> 32) as u32));
        }
        words.truncate(spec.dimension() + points.len());
        for (word, point) in words[spec.dimension()..].iter_mut().zip(points) {
            *word = word.wrapping_add(*point);
        }
        words
    }
}

/// Bodies are kept whole, so that b is uniform over the same ring as A.
fn format(spec: KeySpec) -> Seeded {
    Seeded { spec, width: size_of::<u64>() }
}

/// How r is drawn. It is never sparse: a guess at a sparse secret could be tried on every ciphertext.
fn ephemeral(spec: KeySpec) -> KeySpec {
    KeySpec { secret: spec.secret.weight().map_or(spec.secret, |_| Distribution::Ternary), ..spec }
}

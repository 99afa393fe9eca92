//! GLWE ciphertexts on the torus with a common mask: one [`Seeded`] run for each body, all with the
//! same seed.

use manyboot_lattice::{Encryptor, GlweSecret, SecretRng, Seeded};
use manyboot_ring::Buffer;
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Isa;

/// The modulus at which a point of the torus becomes an integer.
pub const MODULUS: u64 = 1 << 48;

/// Encrypts `rows` rows, where `message(row, body, zeros)` writes what goes under each secret.
pub fn encrypt(
    isa: Isa,
    format: Seeded,
    secrets: &[GlweSecret],
    rows: usize,
    rng: &mut SecretRng,
    message: impl Fn(usize, usize, &mut [u64]) + Sync,
) -> Vec<u8> {
    let (seed, mut stored) = (rng.seed(), Vec::with_capacity(secrets.len() * format.len(rows)));
    for (body, secret) in secrets.iter().enumerate() {
        let message = |row, out: &mut [u64]| message(row, body, out);
        stored.extend(
            Encryptor::new(isa, format, secret).encrypt_with_seed(&seed, rows, rng, message),
        );
    }
    stored
}

/// Transforms stored rows for products.
pub struct Reader<'a> {
    fft: &'a Fft,
    format: Seeded,
    runs: Vec<&'a [u8]>,
    polys: Vec<f64>,
    work: Buffer,
}

impl<'a> Reader<'a> {
    pub fn new(fft: &'a Fft, format: Seeded, bodies: usize, stored: &'a [u8]) -> Self {
        let runs = stored.chunks(stored.len() / bodies).collect();
        let polys = vec![0.0; format.spec.dimension() + fft.degree()];
        Self { fft, format, runs, polys, work: Buffer::zeroed(fft.degree()) }
    }

    /// Writes the spectra of the mask and of each body of `row`.
    pub fn read(&mut self, row: usize, spectra: &mut [f64]) {
        let degree = self.fft.degree();
        let mut spectra = spectra.chunks_mut(degree);
        for (body, run) in self.runs.iter().enumerate() {
            self.format.read(run, row, &mut self.polys);
            let known = if body == 0 { 0 } else { self.format.spec.rank };
            for (poly, spectrum) in self.polys.chunks_mut(degree).skip(known).zip(&mut spectra) {
                poly.iter_mut().for_each(|x| *x *= self.fft.normaliser());
                self.fft.forward(poly, spectrum, &mut self.work);
            }
        }
    }
}

/// Points of the torus as integers modulo [`MODULUS`]. They are odd, so that a later rounding meets no
/// tie, and treats a word and its negation alike: see [`crate::Engine::masks_show_shared_noise`].
pub fn integers(points: &[f64]) -> Vec<i64> {
    let odd = |x: i64| x.signum() * (x.abs() | 1);
    points.iter().map(|x| odd((x * MODULUS as f64) as i64)).collect()
}

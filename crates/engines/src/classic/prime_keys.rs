//! Rotation keys modulo a prime, which are stored as spectra of [`Ntt`].
//!
//! A section is a seed and then the bodies of each row, little-endian, in as few bytes as hold the
//! prime. Rows run by input coefficient, sign, level and polynomial. The mask of row i comes from
//! stream i of the seed: each word is cut to the prime's bits, and dropped unless below the prime.

use manyboot_lattice::{GlweSecret, MaskStream, SecretRng, Seed, Seeded};
use manyboot_ring::Buffer;
use manyboot_ring::lanewise::{Arithmetic, Field, Montgomery, Ntt};
use manyboot_ring::modular::Modulus;
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::Params;
use super::keygen::Keyring;
use super::rotation::PrimeShape;
use super::switch::little_endian;

impl PrimeShape {
    pub fn field(self) -> Modulus {
        Modulus::new(self.prime).expect("Params::new checks the prime")
    }

    /// Bytes in a stored residue.
    fn width(self) -> usize {
        self.prime.ilog2() as usize / 8 + 1
    }

    fn mask(self, seed: &Seed, row: usize, out: &mut [u64]) {
        let (mut stream, mut filled) = (MaskStream::new(seed, row as u64), 0);
        while filled < out.len() {
            stream.fill(&mut out[filled..]);
            let drawn = filled..out.len();
            for at in drawn {
                out[filled] = out[at] & (self.prime.next_power_of_two() - 1);
                filled += usize::from(out[filled] < self.prime);
            }
        }
    }
}

/// The rows of one input coefficient.
fn rows(params: &Params, shape: PrimeShape) -> usize {
    params.signs() * shape.digits.levels() * params.polys()
}

/// Bytes in a stored row.
fn row_len(params: &Params, shape: PrimeShape) -> usize {
    params.bodies * params.accumulator.degree * shape.width()
}

pub fn stored_len(params: &Params, shape: PrimeShape) -> usize {
    Seeded::SEED_LEN + params.input.rank * rows(params, shape) * row_len(params, shape)
}

/// Words in the result of [`expand`].
pub fn expanded_len(params: &Params, shape: PrimeShape) -> usize {
    params.input.rank * rows(params, shape) * params.polys() * params.accumulator.degree
}

/// The rotation key: encryptions of zero, where the row of each polynomial has the weight times a
/// body's selector added to that polynomial, as that body's secret sees it.
pub fn encrypt(
    params: &Params,
    shape: PrimeShape,
    keyring: &Keyring,
    rng: &mut SecretRng,
) -> Vec<u8> {
    let (degree, rank, levels) =
        (params.accumulator.degree, params.accumulator.rank, shape.digits.levels());
    let f = Montgomery::new(shape.field());
    let ntt = Ntt::new(Arithmetic::Integers(f), shape.field(), degree);
    let factors = |secret: &GlweSecret| {
        let mut spectra =
            Zeroizing::new(secret.coefficients().iter().map(|&s| s.into()).collect::<Vec<i64>>());
        spectra.chunks_mut(degree).for_each(|poly| ntt.forward(f, poly));
        spectra.iter_mut().for_each(|x| *x = f.factor(*x));
        spectra
    };
    let secrets: Vec<_> = keyring.accumulators.iter().map(factors).collect();
    let sigma = params.accumulator.log2_sigma.exp2() * shape.prime as f64;

    let (seed, generators) = (rng.seed(), rng.fork());
    let mut stored = vec![0; stored_len(params, shape)];
    let (head, rows) = stored.split_at_mut(Seeded::SEED_LEN);
    head.copy_from_slice(&seed);
    rows.par_chunks_mut(row_len(params, shape)).enumerate().for_each(|(row, out)| {
        let (mut mask, mut rng) = (vec![0; rank * degree], generators(row));
        shape.mask(&seed, row, &mut mask);
        let (stage, own) = (row / params.polys(), row % params.polys());
        let mut sum = Zeroizing::new(vec![0; degree]);
        for (body, out) in out.chunks_mut(degree * shape.width()).enumerate() {
            for pair in sum.as_chunks_mut().0 {
                *pair = rng.normal_pair().map(|noise| (noise * sigma).round() as i64);
            }
            ntt.forward(f, &mut sum);
            let message = keyring.selector(params, stage / levels, body)
                * shape.weight(stage % levels) as i64;
            let message_in = |poly| message * i64::from(poly == own);
            for (poly, (mask, secret)) in
                mask.chunks(degree).zip(secrets[body].chunks(degree)).enumerate()
            {
                for ((sum, &a), &s) in sum.iter_mut().zip(mask).zip(secret) {
                    *sum += f.mul(a as i64 - message_in(poly), s);
                }
            }
            for (&sum, bytes) in sum.iter().zip(out.chunks_exact_mut(shape.width())) {
                let residue = f.reduce(sum + message_in(rank + body));
                let residue = residue + (residue >> 63 & shape.prime as i64);
                bytes.copy_from_slice(&residue.to_le_bytes()[..shape.width()]);
            }
        }
    });
    stored
}

/// Writes the k + r spectra of the row for `poly` in a level of GGSW ciphertext `index`.
pub fn read_row(
    params: &Params,
    shape: PrimeShape,
    stored: &[u8],
    [index, level, poly]: [usize; 3],
    residues: &mut [u64],
) {
    let row = (index * shape.digits.levels() + level) * params.polys() + poly;
    let (seed, rows) = Seeded::split(stored);
    let (mask, bodies) = residues.split_at_mut(params.accumulator.dimension());
    shape.mask(seed, row, mask);
    let words = rows[row * row_len(params, shape)..].chunks_exact(shape.width());
    for (residue, bytes) in bodies.iter_mut().zip(words) {
        let word = little_endian(bytes);
        *residue = if word < shape.prime { word } else { word % shape.prime };
    }
}

/// The factors in the order in which they are read: \[coefficient]\[level]\[point]\[column]\[sign]\[row].
pub fn expand(params: &Params, shape: PrimeShape, ntt: &Ntt, stored: &[u8]) -> Buffer {
    let (degree, polys, signs) = (params.accumulator.degree, params.polys(), params.signs());
    let levels = shape.digits.levels();
    let mut factors = Buffer::zeroed(expanded_len(params, shape));
    let stages = factors.vectors_mut::<u64>().par_chunks_mut(degree * polys * signs * polys);
    stages.enumerate().for_each(|(stage, out)| {
        let mut residues = vec![0; polys * degree];
        for place in 0..signs * polys {
            let row = [stage / levels * signs + place / polys, stage % levels, place % polys];
            read_row(params, shape, stored, row, &mut residues);
            for (column, spectrum) in residues.chunks(degree).enumerate() {
                let places =
                    out[column * signs * polys + place..].iter_mut().step_by(polys * signs * polys);
                places.zip(spectrum).for_each(|(to, &residue)| *to = ntt.factor(residue));
            }
        }
    });
    factors
}

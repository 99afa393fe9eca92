//! The key switch of a ciphertext with a common mask: Algorithm 4, with signed digits.
//!
//! A section is a seed and then the bodies of each row, as little-endian words of 2, 4 or 8 bytes.
//! Rows run by coefficient, level and, if tabulated, magnitude. The mask of row i is stream i of
//! the seed, in words of the same size. Only the low bits of a word, up to the modulus, count.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use manyboot_lattice::{MaskStream, SecretRng, Seed, Seeded};
use manyboot_ring::simd::Isa;
use manyboot_ring::{Buffer, dispatch};
use rayon::prelude::*;
use zeroize::{Zeroize, Zeroizing};

use super::digits::Digits;
use super::keygen::Keyring;
use super::{CommonLwe, KeySwitch, Params};

/// Masks of more bytes than this are not kept, but drawn again from the seed at each use. A large
/// tabulated key has a hundred rows for each one that a ciphertext uses.
const MAX_KEPT: usize = 128 << 20;

/// An unsigned integer whose arithmetic wraps.
trait Word: Pod + Zeroize + Send + Sync + Into<u64> {
    fn wrap(x: i64) -> Self;
    fn plus_product(self, x: Self, y: Self) -> Self;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn wrap(x: i64) -> Self {
                x as Self
            }

            #[inline(always)]
            fn plus_product(self, x: Self, y: Self) -> Self {
                self.wrapping_add(x.wrapping_mul(y))
            }
        }
    )*};
}
words!(u16, u32, u64);

impl KeySwitch {
    pub(super) fn digits(self) -> Digits {
        Digits { base_log: self.base_log, modulus: 1 << self.precision }
    }

    /// Bytes in a word.
    pub fn width(self) -> usize {
        self.log2_modulus.div_ceil(8).next_power_of_two().max(2)
    }

    /// The rows of the key for each coefficient of the accumulator's secret.
    pub fn row_count(self) -> usize {
        self.rows().count()
    }

    /// The level and the magnitude of each row of one coefficient.
    fn rows(self) -> impl Iterator<Item = (usize, i64)> {
        (0..self.digits().levels()).flat_map(move |level| {
            let most = if self.tabulated { self.digits().range(level) as i64 / 2 } else { 1 };
            (1..=most).map(move |magnitude| (level, magnitude))
        })
    }
}

fn all_rows(params: &Params) -> usize {
    params.accumulator.dimension() * params.key_switch.row_count()
}

/// A mask in 64-bit words, padded to whole cache lines.
fn mask_len(params: &Params) -> usize {
    (params.input.rank * params.key_switch.width()).next_multiple_of(64) / size_of::<u64>()
}

pub fn stored_len(params: &Params) -> usize {
    Seeded::SEED_LEN + all_rows(params) * params.bodies * params.key_switch.width()
}

/// The bytes of all masks, which key generation must draw.
pub fn mask_bytes(params: &Params) -> usize {
    all_rows(params) * mask_len(params) * size_of::<u64>()
}

/// 64-bit words of the masks that a [`Key`] keeps, and of its bodies.
pub fn expanded_lens(params: &Params) -> [usize; 2] {
    let kept = if mask_bytes(params) <= MAX_KEPT { mask_bytes(params) } else { 0 };
    [kept / size_of::<u64>(), all_rows(params) * params.bodies]
}

/// The key: each row holds one coefficient of each body's accumulator secret, times its weight.
pub fn encrypt(params: &Params, isa: Isa, keyring: &Keyring, rng: &mut SecretRng) -> Vec<u8> {
    match params.key_switch.width() {
        2 => encrypt_in::<u16>(params, isa, keyring, rng),
        4 => encrypt_in::<u32>(params, isa, keyring, rng),
        _ => encrypt_in::<u64>(params, isa, keyring, rng),
    }
}

fn encrypt_in<W: Word>(
    params: &Params,
    isa: Isa,
    keyring: &Keyring,
    rng: &mut SecretRng,
) -> Vec<u8> {
    let KeySwitch { log2_modulus, precision, base_log, .. } = params.key_switch;
    let sigma = (params.input.log2_sigma + log2_modulus as f64).exp2();
    let secrets = keyring.inputs.coefficients().iter().map(|&s| W::wrap(s.into()));
    let secrets = Zeroizing::new(secrets.collect::<Vec<_>>());
    let (rows, row_len) = (params.key_switch.row_count(), params.bodies * size_of::<W>());

    let (seed, generators) = (rng.seed(), rng.fork());
    let mut stored = vec![0; stored_len(params)];
    let (head, bodies) = stored.split_at_mut(Seeded::SEED_LEN);
    head.copy_from_slice(&seed);
    bodies.par_chunks_mut(rows * row_len).enumerate().for_each(|(index, out)| {
        let (mut mask, mut rng) = (vec![0; mask_len(params)], generators(index));
        let weights = params
            .key_switch
            .rows()
            .map(|(level, magnitude)| magnitude << (level * base_log + log2_modulus - precision));
        for ((row, weight), out) in (index * rows..).zip(weights).zip(out.chunks_mut(row_len)) {
            MaskStream::new(&seed, row as u64).fill(&mut mask);
            let pairs = keyring.accumulators.iter().zip(secrets.chunks(params.input.rank));
            for ((from, to), out) in pairs.zip(out.chunks_mut(size_of::<W>())) {
                let noise = (rng.normal_pair()[0] * sigma).round() as i64;
                let mut body = W::wrap(weight * i64::from(from.coefficients()[index]) + noise);
                dispatch!(isa, |_simd| {
                    body = cast_slice(&mask)
                        .iter()
                        .zip(to)
                        .fold(body, |sum, (&a, &s)| sum.plus_product(a, s));
                });
                let body = body.into() & ((1 << log2_modulus) - 1);
                out.copy_from_slice(&body.to_le_bytes()[..size_of::<W>()]);
            }
        }
    });
    stored
}

/// The key, ready for use.
pub struct Key {
    params: Params,
    isa: Isa,
    seed: Seed,
    masks: Option<Buffer>,
    bodies: Vec<u64>,
}

impl Key {
    pub fn expand(params: &Params, isa: Isa, stored: &[u8]) -> Self {
        let (head, bodies) = stored.split_at(Seeded::SEED_LEN);
        let mut seed = Seed::default();
        seed.copy_from_slice(head);
        let [kept, _] = expanded_lens(params);
        let masks = (kept > 0).then(|| {
            let mut masks = Buffer::zeroed(kept);
            let rows = masks.vectors_mut().par_chunks_mut(mask_len(params)).enumerate();
            rows.for_each(|(row, mask)| MaskStream::new(&seed, row as u64).fill(mask));
            masks
        });
        let bodies = bodies.chunks_exact(params.key_switch.width()).map(little_endian).collect();
        Self { params: params.clone(), isa, seed, masks, bodies }
    }

    /// Rounds `inputs` to the key's modulus, and switches them to the input secrets.
    pub fn switch(&self, inputs: &[CommonLwe]) -> Vec<CommonLwe> {
        let KeySwitch { log2_modulus, precision, .. } = self.params.key_switch;
        let round = |input: &CommonLwe| {
            input.rounded(log2_modulus, precision, self.params.accumulator.secret)
        };
        let mut ciphertexts: Vec<_> = inputs.iter().map(round).collect();
        match self.params.key_switch.width() {
            2 => self.switch_in::<u16>(&mut ciphertexts),
            4 => self.switch_in::<u32>(&mut ciphertexts),
            _ => self.switch_in::<u64>(&mut ciphertexts),
        }
        ciphertexts
    }

    /// The rows of each coefficient serve all ciphertexts while they are in the cache.
    fn switch_in<W: Word>(&self, ciphertexts: &mut [CommonLwe]) {
        let (params, shape, len) = (&self.params, self.params.key_switch, mask_len(&self.params));
        let (mut sums, mut drawn) = (Buffer::zeroed(ciphertexts.len() * len), vec![0; len]);
        let rows = shape.row_count();
        let firsts = shape.rows().enumerate().filter(|&(_, (_, magnitude))| magnitude == 1);
        let levels: Vec<_> =
            firsts.map(|(row, (level, _))| (row, shape.digits().at(level))).collect();
        for index in 0..params.accumulator.dimension() {
            for (ciphertext, sum) in ciphertexts.iter_mut().zip(sums.chunks_mut(len)) {
                let top = ciphertext.mask[index] << (64 - shape.log2_modulus);
                let x = top as i64 >> (64 - shape.precision);
                for (first, digit) in &levels {
                    // Digits of |x| times its sign have no mean, which would bias a key's results.
                    let digit = digit(x.abs()) * x.signum();
                    let (step, factor) = match digit {
                        0 => continue,
                        _ if shape.tabulated => {
                            (digit.unsigned_abs() as usize - 1, -digit.signum())
                        }
                        _ => (0, -digit),
                    };
                    let row = index * rows + first + step;
                    self.add_multiple(
                        cast_slice_mut(sum),
                        W::wrap(factor),
                        self.mask(row, &mut drawn),
                    );
                    for (body, &key) in
                        ciphertext.bodies.iter_mut().zip(&self.bodies[row * params.bodies..])
                    {
                        *body = body.plus_product(factor as u64, key) & (ciphertext.modulus - 1);
                    }
                }
            }
        }
        for (ciphertext, sum) in ciphertexts.iter_mut().zip(sums.chunks(len)) {
            let words = &cast_slice::<_, W>(sum)[..params.input.rank];
            ciphertext.mask = words.iter().map(|&a| a.into() & (ciphertext.modulus - 1)).collect();
        }
    }

    fn mask<'a>(&'a self, row: usize, drawn: &'a mut [u64]) -> &'a [u64] {
        let Some(masks) = &self.masks else {
            MaskStream::new(&self.seed, row as u64).fill(drawn);
            return drawn;
        };
        &masks.vectors()[row * drawn.len()..][..drawn.len()]
    }

    fn add_multiple<W: Word>(&self, sum: &mut [W], factor: W, mask: &[u64]) {
        #[inline(always)]
        fn kernel<W: Word>(sum: &mut [W], factor: W, mask: &[W]) {
            for (sum, &a) in sum.iter_mut().zip(mask) {
                *sum = sum.plus_product(a, factor);
            }
        }
        dispatch!(self.isa, |_simd| kernel(sum, factor, cast_slice(mask)));
    }
}

/// The integer of up to 8 little-endian bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

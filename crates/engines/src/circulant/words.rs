//! What packing and the last key switch share: seeded masks, noise and digits on the 32-bit torus.
//!
//! The papers' modulus p* is 2^bits here, in the top bits of each word.

use manyboot_lattice::torus::to_u32;
use manyboot_lattice::{GlweSecret, KeySpec, LweBatch, MaskStream, SecretRng, Seed, Seeded};
use rayon::prelude::*;

/// The residue modulo `modulus` nearest to a word.
pub(super) fn switch_modulus(word: u32, modulus: usize) -> usize {
    ((u64::from(word) * modulus as u64 + (1 << 31)) >> 32) as usize % modulus
}

/// Fills `out` with mask number `index` of a seed, low half of each 64-bit word first.
pub(super) fn mask(seed: &Seed, index: usize, out: &mut [u32]) {
    let mut words = vec![0; out.len().div_ceil(2)];
    MaskStream::new(seed, index as u64).fill(&mut words);
    words.iter_mut().for_each(|word| *word = word.to_le());
    for (out, &half) in out.iter_mut().zip(bytemuck::cast_slice(&words)) {
        *out = u32::from_le(half);
    }
}

/// Fresh noise, without end.
pub(super) fn noise(spec: &KeySpec, rng: &mut SecretRng) -> impl Iterator<Item = u32> {
    let sigma = spec.log2_sigma.exp2();
    std::iter::repeat_with(|| rng.normal_pair()).flatten().map(move |x| to_u32(x * sigma))
}

/// Encrypts each message, with the masks of a seed from an index on.
pub(super) fn encrypt(
    (spec, secret): (&KeySpec, &GlweSecret),
    messages: &[u32],
    (seed, first): (&Seed, usize),
    rng: &mut SecretRng,
) -> LweBatch {
    let dimension = spec.dimension();
    let mut batch = LweBatch::zeroed(dimension, messages.len());
    batch.rows_mut().zip(first..).for_each(|(row, index)| mask(seed, index, &mut row[..dimension]));
    batch.set_phases(secret, messages.iter().zip(noise(spec, rng)).map(|(m, e)| m.wrapping_add(e)));
    batch
}

/// `value` times the worth of digit `level`.
pub(super) fn scaled(value: i32, bits: u32, level: usize) -> u32 {
    (value as u32) << (32 - bits + level as u32)
}

/// The places of the digits 1 and -1 in the non-adjacent form of a word rounded to `bits`. A third
/// of those digits are nonzero, against half of the bits, and their mean is zero.
#[inline(always)]
pub(super) fn digits(word: u32, bits: u32) -> (u32, u32) {
    let rounded = (2 * i64::from(word as i32) + (1 << (32 - bits))) >> (33 - bits);
    let triple = 3 * rounded;
    (((triple & !rounded) >> 1) as u32, ((rounded & !triple) >> 1) as u32)
}

/// The seed and the words of a section.
pub(super) fn parse(section: &[u8]) -> (&Seed, &[[u8; 4]]) {
    let (seed, words) = Seeded::split(section);
    (seed, words.as_chunks().0)
}

/// A section of a seed and `count` runs of `len` words, which `fill` makes in parallel.
pub(super) fn section(
    count: usize,
    len: usize,
    rng: &mut SecretRng,
    fill: impl Fn(&Seed, usize, &mut SecretRng) -> Vec<u32> + Sync,
) -> Vec<u8> {
    let (seed, rngs) = (rng.seed(), rng.fork());
    let mut bytes = vec![0; section_len(count * len)];
    let (head, words) = bytes.split_at_mut(seed.len());
    head.copy_from_slice(&seed);
    words.as_chunks_mut().0.par_chunks_mut(len).enumerate().for_each(|(index, run)| {
        let words = fill(&seed, index, &mut rngs(index));
        run.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    });
    bytes
}

/// The bytes of a section of so many words.
pub(super) fn section_len(words: usize) -> usize {
    Seeded::SEED_LEN + 4 * words
}

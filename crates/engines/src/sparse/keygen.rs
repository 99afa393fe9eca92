//! The secrets, and the sections of the server key.

use manyboot_lattice::{
    Distribution, Encryptor, GlweSecret, KeySpec, SecretRng, Seeded, substitute,
};
use manyboot_ring::simd::Isa;
use zeroize::Zeroizing;

use super::gaps::gaps;
use super::{Params, switch};
use crate::Secrets;

/// Writes the polynomial that a row encrypts.
type Message<'a> = &'a (dyn Fn(usize, &mut [u64]) + Sync);

/// The name, the format and the number of rows of each section.
pub fn sections(params: &Params) -> [(&'static str, Seeded, usize); 6] {
    let (format, rows) = (params.format(), params.rows());
    let taps = (params.weight() + 1) * params.taps.iter().sum::<usize>();
    let binary = matches!(params.input.secret, Distribution::SparseBinary { .. });
    let packing_rows = params.packing.rows(params.accumulator.dimension());
    [
        ("packing", Seeded::for_keys(params.packing.key), packing_rows),
        ("switch", Seeded::for_keys(params.input), params.switch_levels),
        ("zero", format, params.parts),
        ("automorphisms", format, automorphisms(params) * rows.mask_rows()),
        ("coefficients", format, if binary { 0 } else { params.weight() * rows.rows() }),
        ("shifts", format, taps * rows.rows()),
    ]
}

/// The number of automorphism keys. Key k is for X -> X^-(2k + 1), so the first is for the wrap.
fn automorphisms(params: &Params) -> usize {
    let general = matches!(params.input.secret, Distribution::SparseGeneral { .. });
    if general { params.accumulator.degree } else { 1 }
}

/// Draws the accumulator secret.
pub fn user_secret(params: &Params, rng: &mut SecretRng) -> GlweSecret {
    let selection = params.packing.selection;
    sample_until(&params.accumulator, rng, |s| selection.is_none_or(|by| by.admits(s)))
}

/// The secrets that decrypt, the packing secret, and the [`sections`].
pub fn generate(
    params: &Params,
    isa: Isa,
    user: GlweSecret,
    rng: &mut SecretRng,
) -> (Secrets, GlweSecret, Vec<Vec<u8>>) {
    let packing = GlweSecret::sample(&params.packing.key, rng);
    let fits = |s: &GlweSecret| gaps(s).iter().all(|&(gap, _)| gap < params.gap_bound());
    let input = sample_until(&params.input, rng, fits);
    let secrets = Secrets { user, packed: input };
    let stored = encrypt_sections(params, isa, &secrets, &packing, rng);
    (secrets, packing, stored)
}

fn encrypt_sections(
    params: &Params,
    isa: Isa,
    secrets: &Secrets,
    packing: &GlweSecret,
    rng: &mut SecretRng,
) -> Vec<Vec<u8>> {
    let Secrets { user, packed: input } = secrets;
    let (rows, gaps) = (params.rows(), gaps(input));
    let taps: Vec<(usize, usize, usize)> =
        params.digits().flat_map(|(taps, step)| (0..taps).map(move |d| (taps, step, d))).collect();
    let shift = |row: usize, out: &mut [u64]| {
        let key = row / rows.rows();
        let ((gap, _), (radix, step, tap)) = (gaps[key / taps.len()], taps[key % taps.len()]);
        rows.message(row % rows.rows(), (gap / step % radix == tap).into(), user, out);
    };
    let automorphism = |row: usize, out: &mut [u64]| {
        rows.message(row % rows.mask_rows(), 1, user, out);
        substitute_words(out, (2 * (row / rows.mask_rows()) + 1).wrapping_neg(), 0);
    };
    // Algorithm 3 takes whether a coefficient is 1, and Algorithm 4 X to its power.
    let coefficient = |row: usize, out: &mut [u64]| {
        let (_, s) = gaps[row / rows.rows()];
        let general = matches!(params.input.secret, Distribution::SparseGeneral { .. });
        rows.message(row % rows.rows(), (general | (s == 1)).into(), user, out);
        if general {
            substitute_words(out, 1, s as usize);
        }
    };
    let messages: [(&GlweSecret, Message); 6] = [
        (packing, &params.packing.messages(user, packing)),
        (input, &|level, out| switch::message(level, packing, out)),
        (user, &|_, _| {}),
        (user, &automorphism),
        (user, &coefficient),
        (user, &shift),
    ];
    let mut stored = Vec::new();
    for ((_, format, rows), (secret, message)) in sections(params).into_iter().zip(messages) {
        stored.push(Encryptor::new(isa, format, secret).encrypt(rows, rng, message));
    }
    stored
}

fn sample_until(
    spec: &KeySpec,
    rng: &mut SecretRng,
    fits: impl Fn(&GlweSecret) -> bool,
) -> GlweSecret {
    loop {
        let secret = GlweSecret::sample(spec, rng);
        if fits(&secret) {
            return secret;
        }
    }
}

/// [`substitute`] in place. The words are small multiples of a weight, so negation cannot overflow.
fn substitute_words(words: &mut [u64], power: usize, exponent: usize) {
    let words: &mut [i64] = bytemuck::cast_slice_mut(words);
    substitute(&Zeroizing::new(words.to_vec()), power, exponent, words);
}

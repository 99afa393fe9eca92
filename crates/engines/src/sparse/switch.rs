//! From the packing key to the sparse key, and on to the modulus 2N.

use manyboot_lattice::{Distribution, Glwe, GlweSecret, KeyRows, Multiplier, Packed, torus};
use manyboot_ring::fft::Fft;

use super::Params;

/// What row `level` of the key encrypts: minus the packing secret over 2^(level + 1).
pub fn message(level: usize, from: &GlweSecret, out: &mut [u64]) {
    for (word, &s) in out.iter_mut().zip(from.coefficients()) {
        *word = (-i64::from(s) as u64) << (63 - level);
    }
}

/// Switches to the sparse key. That key is noisy, so the digits are the smallest there are: the
/// non-adjacent form, in which a third are 1 or -1 and the rest are 0.
pub fn switch_key(params: &Params, fft: &Fft, key: &KeyRows, input: &Glwe) -> Glwe {
    let (levels, mut multiplier) = (params.switch_levels, Multiplier::new(fft, 1));
    let rounded: Vec<i64> =
        input.part(0, 0).iter().map(|x| (x * f64::from(1 << levels)).round() as i64).collect();
    for level in 0..levels {
        // x = (3x - x) / 2, bit by bit.
        let bit = |x: i64| (x >> (levels - level) & 1) as f64;
        let digits: Vec<f64> = rounded.iter().map(|&x| bit(3 * x) - bit(x)).collect();
        multiplier.add_digits(&digits, key.key(level, 1));
    }
    let mut out = Glwe::zeroed(&params.input, 1);
    out.part_mut(1, 0).copy_from_slice(input.part(1, 0));
    multiplier.drain_into(&mut out, 0);
    out
}

/// Rounds the mask, and the bodies of the first `count` slots, to the modulus 2N.
///
/// Bodies are rounded down: a box holds the integers from -w to w - 1 around its value, which then
/// stand for the errors from -w to w. Automorphisms need odd masks.
pub fn switch_modulus(params: &Params, input: &Glwe, count: usize) -> Packed {
    let modulus = params.modulus() as u32;
    let floor = |x: f64| torus::to_u32(x) >> (32 - modulus.ilog2());
    let mask = |&x: &f64| match params.input.secret {
        Distribution::SparseGeneral { .. } => floor(x) | 1,
        _ => floor(x + 0.5 / f64::from(modulus)),
    };
    Packed {
        modulus,
        mask: input.part(0, 0).iter().map(mask).collect(),
        body: input.part(1, 0)[..count].iter().map(|&x| floor(x)).collect(),
    }
}

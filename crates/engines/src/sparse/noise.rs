//! The noise model: the variance that each stage adds, on the torus.

use manyboot_lattice::{Distribution, Seeded, float_variance, torus};
use manyboot_ring::fft::Filter;

use super::Params;

/// The switch to the sparse key: L digits in non-adjacent form have a weight of L/3 + 1/9.
pub fn key_switch(params: &Params) -> f64 {
    let weight = params.slots() as f64 * (params.switch_levels as f64 / 3.0 + 1.0 / 9.0);
    weight * Seeded::for_keys(params.input).variance()
        + params.packing.key.square_norm() * torus::rounding_variance(params.switch_levels)
}

/// The switch to the modulus 2N. Rounding to odd numbers doubles the mask's errors.
pub fn modulus_switch(params: &Params) -> f64 {
    let odd = matches!(params.input.secret, Distribution::SparseGeneral { .. });
    let mask = params.input.square_norm() * if odd { 4.0 } else { 1.0 };
    (1.0 + mask) * torus::rounding_variance(params.modulus().ilog2() as usize)
}

/// The result of a lookup. Every tap adds the noise of an external product, but only the tap that
/// encrypts 1 passes on the rounding of the digits.
pub fn rotation(params: &Params) -> f64 {
    let (key, rows) = (&params.accumulator, params.rows());
    let row_noise =
        |window| params.format().variance() + float_variance(key, key.degree / 2 * window);
    let tap = |window| rows.digit_energy(key.degree) * row_noise(window);
    let rounding = rows.rounding_variance(key);
    let pass = |&taps: &usize| taps as f64 * tap(Filter::window_for(taps)) + rounding;
    let automorphism = key.dimension() as f64 * rows.mask.digit_energy() * row_noise(1)
        + key.square_norm() * rows.mask.rounding_variance();
    let coefficient = match params.input.secret {
        Distribution::SparseTernary { .. } => tap(1) + rounding / 2.0,
        Distribution::SparseGeneral { .. } => tap(1) + rounding + 2.0 * automorphism,
        _ => 0.0,
    };
    let weight = params.weight() as f64;
    let extraction = (1.0 + key.square_norm()) * torus::rounding_variance(32);
    (weight + 1.0) * params.taps.iter().map(pass).sum::<f64>()
        + weight * coefficient
        + automorphism
        + extraction
}

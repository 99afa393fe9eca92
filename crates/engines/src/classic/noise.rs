//! The noise model: the variance that each stage adds, on the torus.

use manyboot_lattice::{Distribution, KeySpec, float_variance, torus};

use super::Params;
use super::rotation::{Method, PrimeShape};

/// Putting r ciphertexts under one mask. Every body gets the noise of all r keys.
pub fn pack(params: &Params) -> f64 {
    common_switch(params, params.bodies)
}

/// The rounding to the key's modulus, and the key switch.
pub fn key_switch(params: &Params) -> f64 {
    let (shape, digits) = (params.key_switch, params.key_switch.digits());
    let nonzero = (0..digits.levels()).map(|level| 1.0 - digits.range(level).recip()).sum();
    let weight = if shape.tabulated { nonzero } else { digits.energy() };
    let row = params.input.variance() + torus::rounding_variance(shape.log2_modulus);
    params.accumulator.dimension() as f64 * weight * row
        + rounding(&params.accumulator, shape.log2_modulus, shape.precision)
}

/// The switch to the modulus q.
pub fn modulus_switch(params: &Params) -> f64 {
    rounding(&params.input, params.log2_modulus, params.log2_modulus)
}

/// The blind rotation.
pub fn rotation(params: &Params) -> f64 {
    let (key, steps) = (&params.accumulator, params.input.rank as f64);
    match Method::of(params) {
        // Only a GGSW ciphertext of 1 passes on the rounding of the digits.
        Method::Torus(rows) => {
            let spare_bodies = (params.bodies - 1) as f64 * rows.body.digit_energy();
            let energy = rows.digit_energy(key.degree) + key.degree as f64 * spare_bodies;
            steps * params.signs() as f64 * energy * torus_row(params)
                + params.input.square_norm() * rows.rounding_variance(key)
        }
        // X^a - 1 doubles the variance of a product.
        Method::Prime(PrimeShape { prime, digits }) => {
            let (prime, modulus) = (prime as f64, digits.modulus as f64);
            let energy = 2.0 * digits.energy();
            let row = key.variance() + prime.powi(-2) / 12.0;
            let keys = steps * (params.signs() * params.polys() * key.degree) as f64 * energy * row;
            // Modulus raising rounds each result, and its key holds T / Q as an integer.
            let rescaling = if modulus < prime { steps / 12.0 / modulus.powi(2) } else { 0.0 };
            let miss = torus::fraction(prime / modulus) / prime;
            let scale = params.input.square_norm() * energy * miss.powi(2);
            keys + (rescaling + scale) * (1.0 + key.square_norm())
        }
    }
}

/// From an accumulator to a user's ciphertext.
pub fn unpack(params: &Params) -> f64 {
    common_switch(params, 1) + rounding(&params.accumulator, 32, 32)
}

fn common_switch(params: &Params, keys: usize) -> f64 {
    if params.bodies == 1 {
        return 0.0;
    }
    let (key, gadget) = (&params.accumulator, params.common_gadget);
    (keys * key.dimension()) as f64 * gadget.digit_energy() * torus_row(params)
        + key.square_norm() * gadget.rounding_variance()
}

/// The noise of a key row on the torus, with the error of doubles.
fn torus_row(params: &Params) -> f64 {
    params.format().variance() + float_variance(&params.accumulator, params.accumulator.degree / 2)
}

/// A modulus switch. Less its mean, a binary secret has half its square norm.
fn rounding(key: &KeySpec, bits: usize, mask_bits: usize) -> f64 {
    let centred = if key.secret == Distribution::Binary { 0.5 } else { 1.0 };
    torus::rounding_variance(bits)
        + centred * key.square_norm() * torus::rounding_variance(mask_bits)
}

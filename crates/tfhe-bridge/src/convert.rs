//! Between TFHE-rs's keys and ciphertexts and ours.
//!
//! Its secret is one polynomial of degree 2048, and ours two of degree 1024: the even and the odd
//! coefficients. A sample under ours is then half of a sample under its own, so our key gives an
//! attacker nothing of a kind that TFHE-rs's does not.

use manyboot_lattice::{GlweSecret, LweBatch};
use tfhe::core_crypto::prelude::LweCiphertext;
use tfhe::shortint::parameters::{
    AtomicPatternKind, Degree, NoiseLevel,
    PARAM_MESSAGE_2_CARRY_2_KS_PBS_GAUSSIAN_2M128 as GAUSSIAN,
    PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128 as TUNIFORM, PBSOrder, ShortintParameterSet,
};
use tfhe::shortint::{Ciphertext, ClientKey};

use crate::Error;

const DIMENSION: usize = 2048;
const TABLE_LEN: usize = 16;

/// Where word `index` of a TFHE-rs mask or body stands in ours.
fn place(index: usize) -> usize {
    if index == DIMENSION { index } else { index % 2 * (DIMENSION / 2) + index / 2 }
}

pub fn secret(client: &ClientKey) -> Result<GlweSecret, Error> {
    let found = client.parameters();
    if ![GAUSSIAN, TUNIFORM].map(ShortintParameterSet::from).contains(&found) {
        return Err(Error::Parameters(format!(
            "MESSAGE_{}_CARRY_{} with LWE dimension {}, polynomial size {} and the pattern {:?}",
            found.message_modulus().0.max(1).ilog2(),
            found.carry_modulus().0.max(1).ilog2(),
            found.lwe_dimension().0,
            found.polynomial_size().0,
            found.atomic_pattern()
        )));
    }
    let mut secret = GlweSecret::from_coefficients(DIMENSION / 2, vec![0; DIMENSION]);
    for (index, &bit) in client.encryption_key().as_ref().iter().enumerate() {
        secret.coefficients_mut()[place(index)] = bit as i8;
    }
    Ok(secret)
}

pub fn check(index: usize, input: &Ciphertext) -> Result<(), Error> {
    let (degree, noise, most) =
        (input.degree.get(), input.noise_level().get(), GAUSSIAN.max_noise_level.get());
    let problem = if (input.message_modulus, input.carry_modulus)
        != (GAUSSIAN.message_modulus, GAUSSIAN.carry_modulus)
        || input.atomic_pattern != AtomicPatternKind::Standard(PBSOrder::KeyswitchBootstrap)
        || input.ct.lwe_size().0 != DIMENSION + 1
        || input.ct.ciphertext_modulus() != GAUSSIAN.ciphertext_modulus
    {
        "is not of PARAM_MESSAGE_2_CARRY_2_KS_PBS".to_owned()
    } else if degree >= TABLE_LEN as u64 {
        format!("has the degree {degree}, so it may have overflowed: the most is 15")
    } else if noise > most {
        format!("has the noise level {noise}: the most is {most}")
    } else {
        return Ok(());
    };
    Err(Error::Ciphertext { index, problem })
}

/// The outputs as points of the 32-bit torus, under a padding bit.
pub fn table(outputs: &[u64]) -> Result<[u32; TABLE_LEN], Error> {
    let mut table = [0; TABLE_LEN];
    for ((input, point), &output) in (0..).zip(&mut table).zip(outputs) {
        if output >= TABLE_LEN as u64 {
            return Err(Error::Output { input, output });
        }
        *point = (output as u32) << 27;
    }
    Ok(table)
}

pub fn batch(inputs: &[Ciphertext]) -> LweBatch {
    let mut batch = LweBatch::zeroed(DIMENSION, inputs.len());
    for (row, input) in batch.rows_mut().zip(inputs) {
        for (index, word) in input.ct.as_ref().iter().enumerate() {
            row[place(index)] = (word.wrapping_add(1 << 31) >> 32) as u32;
        }
    }
    batch
}

/// The result for `input`, whose degree is the greatest of the `outputs` that it can reach.
pub fn result(row: &[u32], input: &Ciphertext, outputs: &[u64]) -> Ciphertext {
    let words = (0..=DIMENSION).map(|index| u64::from(row[place(index)]) << 32).collect();
    Ciphertext::new(
        LweCiphertext::from_container(words, GAUSSIAN.ciphertext_modulus),
        Degree::new(outputs[..=input.degree.get() as usize].iter().copied().fold(0, u64::max)),
        NoiseLevel::NOMINAL,
        input.message_modulus,
        input.carry_modulus,
        input.atomic_pattern,
    )
}

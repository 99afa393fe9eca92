//! From noise to failure probability.

use std::f64::consts::{LN_2, PI};

/// log2 of the chance that Gaussian noise of `variance` moves a value out of its box, whose width
/// is 1 / `plaintext_modulus`.
pub fn log2_failure(variance: f64, plaintext_modulus: usize) -> f64 {
    let x = 0.5 / plaintext_modulus as f64 / (2.0 * variance).sqrt();
    // Past 25, erfc nears the least double, and its first asymptotic term is within 0.1% above it.
    if x < 25.0 { libm::erfc(x).log2() } else { -(x * x + (x * PI.sqrt()).ln()) / LN_2 }
}

/// The mean of the squares: the variance of errors that should be centred on zero.
pub fn mean_square(errors: &[f64]) -> f64 {
    errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64
}

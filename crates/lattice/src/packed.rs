//! A batch as one RLWE ciphertext at a small modulus.

use crate::GlweSecret;

/// An RLWE ciphertext modulo Y^n + 1 whose first coefficients hold one value each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    /// The modulus of every coefficient.
    pub modulus: u32,
    /// All n coefficients of the mask.
    pub mask: Vec<u32>,
    /// One coefficient of the body for each value: at most n.
    pub body: Vec<u32>,
}

impl Packed {
    /// Message plus noise of each value, scaled to the 32-bit torus.
    pub fn phases(&self, secret: &GlweSecret) -> Vec<u32> {
        let modulus = i64::from(self.modulus);
        // Entry k is the coefficient of Y^(n - 1 - k), also for negative powers.
        let mask = self.mask.iter().rev().map(|&a| i64::from(a));
        let reversed: Vec<i64> = mask.clone().chain(mask.map(|a| -a)).collect();
        let phase = |(index, &body): (usize, &u32)| {
            let terms = reversed[self.mask.len() - 1 - index..].iter().zip(secret.coefficients());
            let phase = i64::from(body) - terms.map(|(a, &s)| a * i64::from(s)).sum::<i64>();
            ((phase.rem_euclid(modulus) as u64) * (1 << 32) / modulus as u64) as u32
        };
        self.body.iter().enumerate().map(phase).collect()
    }
}

//! LWE ciphertexts with a common mask, and their modulus switch.

use manyboot_lattice::Distribution;

/// One mask and r bodies. The phase of body j is that body minus the mask times secret j.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommonLwe {
    /// Every word is below this, which is below 2^58.
    pub modulus: u64,
    /// The mask.
    pub mask: Vec<u64>,
    /// The bodies.
    pub bodies: Vec<u64>,
}

impl CommonLwe {
    /// Message plus noise of body `index`, in turns from 0 to 1.
    pub fn phase(&self, index: usize, secret: &[i8]) -> f64 {
        let terms = self.mask.iter().zip(secret).map(|(&a, &s)| i128::from(a) * i128::from(s));
        let phase = i128::from(self.bodies[index]) - terms.sum::<i128>();
        phase.rem_euclid(self.modulus.into()) as f64 / self.modulus as f64
    }

    /// Switches to the modulus 2^`bits`, and rounds the mask to its top `mask_bits`. Halves round up.
    ///
    /// A binary `secret` has the mean 1/2, so half of the mask's rounding errors are known. Taking
    /// them off the bodies halves the variance.
    pub(super) fn rounded(&self, bits: usize, mask_bits: usize, secret: Distribution) -> Self {
        let from = i128::from(self.modulus);
        let divide = |x: i128, by: i128| match by.count_ones() {
            1 => (x + by / 2) >> by.trailing_zeros(),
            _ => (x + by / 2).div_euclid(by),
        };
        let wrap = |x: i128| x as u64 & ((1 << bits) - 1);
        let mut lost = 0;
        let round = |&a: &u64| {
            let rounded = divide(i128::from(a) << mask_bits, from) << (bits - mask_bits);
            lost += (i128::from(a) << bits) - rounded * from;
            wrap(rounded)
        };
        let mask = self.mask.iter().map(round).collect();
        let lost = if secret == Distribution::Binary { lost } else { 0 };
        let body = |&b: &u64| wrap(divide((i128::from(b) << (bits + 1)) - lost, 2 * from));
        Self { modulus: 1 << bits, mask, bodies: self.bodies.iter().map(body).collect() }
    }
}

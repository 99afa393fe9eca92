//! The paper's bound on the noise under modulus raising: its Appendix A.

use std::f64::consts::{LN_2, PI, TAU};

use super::{Params, Product};

/// Equations 14 to 17, for a result of [`Bootstrapper::bootstrap`](super::Bootstrapper::bootstrap).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The subgaussian parameter of the error, modulo q: sqrt(2 pi) times a standard deviation.
    pub sigma: f64,
    /// log2 of the chance that the sum of two independent errors passes q / 8.
    pub log2_failure: f64,
}

impl Params {
    /// The paper's bound, if the product is modulus raising and the key switch is the paper's.
    pub fn paper_bound(&self) -> Option<Bound> {
        let Product::Raised { prime, log2_modulus } = self.product else { return None };
        let switch = self.key_switch;
        if !switch.tabulated || switch.precision != switch.log2_modulus {
            return None;
        }
        let power = |bits: usize| (bits as f64).exp2();
        let (q, raised) = (power(self.log2_modulus), prime.next_power_of_two() as f64);
        let (modulus, switch_modulus) = (power(log2_modulus), power(switch.log2_modulus));
        let (n, dimension) = (self.input.rank as f64, self.accumulator.dimension() as f64);
        let delta_squared = (raised / modulus.powi(2)).powi(2);

        let key_noise = TAU * self.accumulator.variance() * raised.powi(2);
        let rotation = PI / 72.0 * n * (3.0 + 2.0 * dimension) * (delta_squared.recip() + 4.0)
            + n * (self.polys() * self.accumulator.degree) as f64 * key_noise / delta_squared;
        let rounding = |dimension: f64| PI * (2.0 * dimension + 3.0) / 18.0;
        let row_noise = TAU * self.input.variance() * switch_modulus.powi(2);
        let key_switch = dimension * switch.digits().levels() as f64 * row_noise;
        let total = (q / modulus).powi(2) * rotation
            + (q / switch_modulus).powi(2) * (rounding(dimension) + key_switch)
            + rounding(n);
        let log2_failure = 1.0 - PI * (q / 8.0).powi(2) / (2.0 * total) / LN_2;
        Some(Bound { sigma: total.sqrt(), log2_failure })
    }
}

//! What happens to a single accumulator between shifts.

use manyboot_lattice::{Distribution, Glwe, Multiplier};

use super::evaluator::Bootstrapper;
use super::{Start, tables};
use crate::Tables;

/// The power of the automorphism X -> 1/X.
pub const INVERSION: usize = 1usize.wrapping_neg();

/// One thread's memory for the steps. Those that return an exponent leave that rotation to be done
/// by the next transform, where it is free.
pub struct Steps<'a> {
    keys: &'a Bootstrapper,
    multiplier: Multiplier<'a>,
    spare: Glwe,
    other: Glwe,
}

impl<'a> Steps<'a> {
    pub fn new(keys: &'a Bootstrapper) -> Self {
        let glwe = || Glwe::zeroed(&keys.params.accumulator, keys.params.parts);
        Self {
            keys,
            multiplier: Multiplier::new(&keys.fft, keys.params.accumulator.rank),
            spare: glwe(),
            other: glwe(),
        }
    }

    /// Writes the accumulator that [`Start`] describes.
    pub fn start(
        &mut self,
        accumulator: &mut Glwe,
        tables: Tables,
        start: &Start,
        slot: usize,
    ) -> usize {
        tables::load(&self.keys.params, tables, slot, accumulator);
        if let Tables::Encrypted(_) = tables {
            self.automorphism(accumulator, INVERSION, 0);
        } else {
            self.spare.substitute(accumulator, INVERSION, 0);
            std::mem::swap(accumulator, &mut self.spare);
        }
        self.spare.substitute(&self.keys.zero, 1, start.zero[slot] as usize);
        accumulator.add(&self.spare, 1.0);
        start.whole[slot] as usize
    }

    /// Multiplies by X^(`mask` * s), where s is nonzero coefficient `index`: Algorithms 2 to 4.
    pub fn multiply(&mut self, accumulator: &mut Glwe, index: usize, mask: usize) -> usize {
        let (params, rows) = (&self.keys.params, self.keys.params.rows());
        let key = || self.keys.coefficients.key(index, rows.rows());
        match params.input.secret {
            Distribution::SparseTernary { .. } => {
                // X^-mask (c + [s = 1] (X^(2 mask) c - c))
                self.spare.substitute(accumulator, 1, 2 * mask);
                self.spare.add(accumulator, -1.0);
                self.multiplier.add_product(&rows, key(), &self.spare, accumulator);
                params.modulus() - mask
            }
            Distribution::SparseGeneral { .. } => {
                // Newton's iteration for 1/mask modulo a power of two doubles the right bits.
                let newton =
                    |x: usize, _| x.wrapping_mul(2usize.wrapping_sub(mask.wrapping_mul(x)));
                let key = key();
                self.automorphism(accumulator, (0..3).fold(mask, newton), 0);
                self.other.clear();
                self.multiplier.add_product(&rows, key, accumulator, &mut self.other);
                std::mem::swap(accumulator, &mut self.other);
                self.automorphism(accumulator, mask, 0);
                0
            }
            _ => mask,
        }
    }

    /// Turns the message m(X) into X^`exponent` m(X^`power`), under the same secret.
    pub fn automorphism(&mut self, accumulator: &mut Glwe, power: usize, exponent: usize) {
        let (degree, rows) = (self.keys.fft.degree(), self.keys.params.rows());
        let key = self.keys.automorphisms.key(power.wrapping_neg() / 2 % degree, rows.mask_rows());
        self.spare.substitute(accumulator, power, exponent);
        self.multiplier.switch_key(&rows, key, &self.spare, accumulator);
    }
}

//! The shape of each part of the inverse NTT.

use std::ops::Range;

use super::gsw::{Gadget, Steps, Stored};
use super::{Literal, Shrinking};

/// One part: a sparse matrix, whose rows are scalar products in the exponent.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// Its place in the order of evaluation. Part 0 holds the base multiplication.
    pub index: usize,
    /// The layers of butterflies that it undoes.
    pub layers: Range<u32>,
    /// Terms in each scalar product, which is also the size of a block.
    pub terms: usize,
    /// The shape of its inputs and of its keys.
    pub gadget: Gadget,
    pub steps: Steps,
}

impl Literal {
    /// The shape of the GSW ciphertexts that come out of `done` parts.
    pub(super) fn gadget_after(&self, done: usize) -> Gadget {
        match self.shrinking {
            Shrinking::Never => Gadget::exact(self.primes),
            Shrinking::EachPart => Gadget::exact(self.primes - done),
            Shrinking::EachProduct => Gadget::dividing(self.primes - done),
        }
    }

    /// The parts, in the order of evaluation.
    pub(super) fn parts(&self) -> Vec<Part> {
        let part = |index: usize| {
            let top = (self.depth - 1 - index as u32) * self.alpha;
            let (bottom, terms, steps) = if index == 0 {
                let steps = Steps { unit: 1, radix: self.window };
                (self.slots.ilog2() - self.level, self.slots >> top, steps)
            } else {
                // Coefficients are roots of unity of order 2^(bottom + 1). Those of one row are a
                // coset of a subgroup, so the steps between them are all one power of two.
                let bottom = top + self.alpha;
                (bottom, 1 << self.alpha, Steps { unit: (self.p - 1) >> (bottom + 1), radix: 2 })
            };
            Part { index, layers: top..bottom, terms, gadget: self.gadget_after(index), steps }
        };
        (0..self.depth as usize).map(part).collect()
    }
}

impl Part {
    /// `count` GSW ciphertexts of its shape.
    pub fn stored(&self, p: usize, count: usize) -> Stored {
        Stored { degree: p, gadget: self.gadget, rows: 2 * self.gadget.digits(), count }
    }

    /// Its automorphism keys.
    pub fn automorphisms(&self, p: usize) -> Stored {
        Stored { rows: self.gadget.digits(), ..self.stored(p, self.steps.keyed(p).count()) }
    }

    /// The blocks transformed at once: enough to give each thread a scalar product.
    pub fn blocks_at_once(&self, slots: usize) -> usize {
        rayon::current_num_threads().min(slots).div_ceil(self.terms)
    }

    /// Whether the first `count` values of a batch depend on this output.
    pub fn needs(&self, slots: usize, count: usize, output: usize) -> bool {
        output % (slots >> self.layers.start) < count
    }

    /// The transforms in one scalar product of one row, about.
    pub fn cost(&self) -> usize {
        self.terms * self.gadget.primes * (3 * self.gadget.digits() + 4)
    }
}

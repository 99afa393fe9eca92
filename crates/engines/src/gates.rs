//! Boolean gates, for any engine with a padding bit. The bit b is the point b / p, where p is
//! [`Layout::plaintext_modulus`].
//!
//! Every lookup takes the sum of two operands and tells one half of the torus from the other.

use manyboot_lattice::LweBatch;

use crate::check::require;
use crate::{Error, Evaluator, Layout, Progress, Tables};

/// A function of bits, applied to each place of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// Not both.
    Nand,
    /// Both.
    And,
    /// At least one.
    Or,
    /// Exactly one.
    Xor,
    /// The opposite. It takes no lookup, and keeps its operand's noise.
    Not,
    /// The second operand where the first is 1, and else the third.
    Mux,
}

impl Gate {
    /// Every gate.
    pub const ALL: [Self; 6] = [Self::Nand, Self::And, Self::Or, Self::Xor, Self::Not, Self::Mux];

    /// The number of operands.
    pub fn arity(self) -> usize {
        match self {
            Self::Not => 1,
            Self::Mux => 3,
            _ => 2,
        }
    }

    /// The noise of the gate: the two operands that go into each of its lookups.
    ///
    /// A lookup is as likely to fail as a plain one of the sum of its operands' errors, with either
    /// sign, or less. The result is the sum of the lookups' results, and has all their noise.
    pub fn lookups(self) -> &'static [[usize; 2]] {
        match self {
            Self::Not => &[],
            Self::Mux => &[[0, 1], [0, 2]],
            _ => &[[0, 1]],
        }
    }

    /// The gate on clear bits, of which there must be [`Self::arity`].
    pub fn eval(self, bits: &[bool]) -> bool {
        match self {
            Self::Nand => !(bits[0] & bits[1]),
            Self::And => bits[0] & bits[1],
            Self::Or => bits[0] | bits[1],
            Self::Xor => bits[0] ^ bits[1],
            Self::Not => !bits[0],
            Self::Mux => bits[if bits[0] { 1 } else { 2 }],
        }
    }

    /// The gate on operands of equal length, from 1 to [`Layout::slots`].
    pub fn apply(
        self,
        evaluator: &dyn Evaluator,
        layout: &Layout,
        operands: &[&LweBatch],
        progress: Progress,
    ) -> Result<LweBatch, Error> {
        if layout.plaintext_modulus != 2 * layout.table_len || layout.table_len < 2 {
            return Err(Error::Unsupported("Boolean gates"));
        }
        let arity = self.arity();
        require(operands.len() == arity, &format!("{self:?} takes {arity} operands"))?;
        let shape = (layout.user_key.dimension(), operands[0].count());
        let alike = operands.iter().all(|operand| (operand.dimension(), operand.count()) == shape);
        require(alike, "the operands of a gate differ in length, or are of another dimension")?;

        let p = layout.plaintext_modulus as f64;
        let point = |value: f64| (value / p * 2f64.powi(32)).round() as i64 as u32;
        if self == Self::Not {
            return Ok(combine(&[(-1, operands[0])], point(1.0)));
        }
        // A constant negacyclic table gives 1/2 for the values from 0 to p/2 - 1, and else -1/2.
        let table = vec![point(0.5); layout.table_len];
        let (lookups, mut halves) = (self.lookups(), Vec::new());
        for (index, &[a, b]) in lookups.iter().enumerate() {
            let (weights, constant) = match (self, index) {
                (Self::Nand, _) => ([-1, -1], 1.0),
                (Self::Or, _) => ([1, 1], -1.0),
                // Odd sums land in the middle of the first half, and even ones in the second.
                (Self::Xor, _) => ([layout.table_len as i32; 2], -p / 4.0 - 0.5),
                (Self::Mux, 1) => ([-1, 1], -1.0),
                _ => ([1, 1], -2.0),
            };
            let sum =
                combine(&[(weights[0], operands[a]), (weights[1], operands[b])], point(constant));
            let share = |done: f64| progress((index as f64 + done) / lookups.len() as f64);
            halves.extend(evaluator.lookup(&sum, Tables::Clear(&table), &[0], &share)?);
        }
        let terms: Vec<_> = halves.iter().map(|half| (1, half)).collect();
        Ok(combine(&terms, point(0.5 * terms.len() as f64)))
    }
}

/// A weighted sum, plus a point.
fn combine(terms: &[(i32, &LweBatch)], constant: u32) -> LweBatch {
    let (dimension, count) = (terms[0].1.dimension(), terms[0].1.count());
    let mut sum = LweBatch::zeroed(dimension, count);
    sum.add_to_bodies(std::iter::repeat(constant));
    for &(weight, term) in terms {
        for (sum, word) in sum.words_mut().iter_mut().zip(term.words()) {
            *sum = sum.wrapping_add(word.wrapping_mul(weight as u32));
        }
    }
    sum
}

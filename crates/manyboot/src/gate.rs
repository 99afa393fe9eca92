//! Boolean gates on arrays of bits.

use crate::encoding::Span;
use crate::{EncryptedArray, Error, Options, Result, ServerKey, Table};

const BIT: Span = Span { min: 0, max: 1 };

/// A function of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gate {
    /// Not both of two.
    Nand,
    /// Both of two.
    And,
    /// At least one of two.
    Or,
    /// Exactly one of two.
    Xor,
    /// The opposite of one. It takes no lookup.
    Not,
    /// The second of three where the first is 1, and else the third. It takes two lookups, and its
    /// result has the noise of both.
    Mux,
}

impl ServerKey {
    /// Applies `gate` at each place of `operands`, which hold 0 or 1 and broadcast to one shape.
    pub fn gate(
        &self,
        gate: Gate,
        operands: &[&EncryptedArray],
        options: &Options,
    ) -> Result<EncryptedArray> {
        for operand in operands {
            self.owner.check("an operand", &operand.owner)?;
            let range = operand.facts.range;
            if !BIT.holds(range) {
                return Err(Error::Range(format!(
                    "a gate takes bits, but an operand ranges from {range}"
                )));
            }
        }
        // Any three entries are negacyclic, so a preset of one bit has room for the sum of two.
        let table = |first, outputs: [i64; 3]| Table::new(outputs).starting_at(first).negacyclic();
        let of_sum = |a: &EncryptedArray, b, outputs| {
            Ok(self.apply_many(&[(&table(0, outputs), &a.add(b)?)], options)?.remove(0))
        };
        let result = match (gate, operands) {
            (Gate::Nand, &[a, b]) => return of_sum(a, b, [1, 1, 0]),
            (Gate::And, &[a, b]) => return of_sum(a, b, [0, 0, 1]),
            (Gate::Or, &[a, b]) => return of_sum(a, b, [0, 1, 1]),
            (Gate::Xor, &[a, b]) => return of_sum(a, b, [0, 1, 0]),
            (Gate::Not, &[a]) => a.mul_clear(-1)?.add_clear(1)?,
            (Gate::Mux, &[choice, a, b]) => {
                let (first, second) = (table(0, [0, 0, 1]), table(-1, [0, 0, 1]));
                let jobs = [(&first, &a.add(choice)?), (&second, &b.sub(choice)?)];
                let halves = self.apply_many(&jobs, &options.compact(false))?;
                // At most one of the halves is 1.
                halves[0].add(&halves[1])?.known_within(BIT)
            }
            _ => {
                let wanted = match gate {
                    Gate::Not => "1 operand",
                    Gate::Mux => "3 operands",
                    _ => "2 operands",
                };
                return Err(Error::Array(format!(
                    "{gate:?} takes {wanted}, not {}",
                    operands.len()
                )));
            }
        };
        if options.compact { self.compact(&result) } else { Ok(result) }
    }
}

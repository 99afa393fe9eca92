//! Boolean gates on arrays of bits.

use manyboot_engines::gates;

use crate::array::Facts;
use crate::batch::Batch;
use crate::encoding::Span;
use crate::route::Route;
use crate::{ArrayInfo, EncryptedArray, EngineChoice, Error, Form, Result, ServerKey};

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
    /// Applies `gate` at each place of `operands`, which have one shape and hold 0 or 1.
    pub fn gate(&self, gate: Gate, operands: &[&EncryptedArray]) -> Result<EncryptedArray> {
        let gate = match gate {
            Gate::Nand => gates::Gate::Nand,
            Gate::And => gates::Gate::And,
            Gate::Or => gates::Gate::Or,
            Gate::Xor => gates::Gate::Xor,
            Gate::Not => gates::Gate::Not,
            Gate::Mux => gates::Gate::Mux,
        };
        let (info, layout) = (self.check_gate(gate, operands)?, self.preset().layout());
        let route = Route::new(self, info.len(), None, EngineChoice::Auto)?;
        let unpacked =
            operands.iter().map(|operand| operand.unpacked()).collect::<Result<Vec<_>>>()?;
        let batch = |index: usize| {
            let inputs: Vec<_> = unpacked.iter().map(|batches| &*batches[index]).collect();
            let evaluator = self.prepared(route.engine(index * layout.slots))?;
            gate.apply(evaluator, &layout, &inputs, &|_| true)
                .map(Batch::Full)
                .map_err(Error::engine)
        };
        Ok(EncryptedArray::new(info, (0..unpacked[0].len()).map(batch).collect::<Result<_>>()?))
    }

    /// What the result will be. Operands may be correlated, so their noise adds up.
    fn check_gate(&self, gate: gates::Gate, operands: &[&EncryptedArray]) -> Result<ArrayInfo> {
        if operands.len() != gate.arity() {
            return Err(Error::Array(format!(
                "{gate:?} takes {} operands, not {}",
                gate.arity(),
                operands.len()
            )));
        }
        let shape = operands[0].shape().to_vec();
        for operand in operands {
            self.owner.check("an operand", &operand.owner)?;
            if operand.shape() != shape {
                return Err(Error::Array(format!(
                    "the operands have the shapes {shape:?} and {:?}",
                    operand.shape()
                )));
            }
            if !BIT.holds(operand.facts.range) {
                return Err(Error::Range(format!(
                    "a gate takes bits, but an operand ranges from {}",
                    operand.facts.range
                )));
            }
        }
        let with_noise = |noise| {
            let facts = Facts {
                shape: shape.clone(),
                form: Form::Full,
                range: BIT,
                from_zero: None,
                noise,
                direct: gate.lookups().len() == 1,
            };
            ArrayInfo { owner: self.owner.clone(), facts }
        };
        for &[a, b] in gate.lookups() {
            with_noise(operands[a].noise() + operands[b].noise()).check_noise()?;
        }
        Ok(with_noise(if gate.lookups().is_empty() {
            operands[0].noise()
        } else {
            gate.lookups().len() as f64
        }))
    }
}

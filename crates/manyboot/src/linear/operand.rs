//! The values of an operand, unpacked only where an operation reads them.

use std::borrow::Cow;
use std::sync::OnceLock;

use manyboot_engines::Layout;
use manyboot_lattice::LweBatch;

use super::Bounds;
use crate::batch::Batch;
use crate::machine::check_memory;
use crate::{EncryptedArray, Error, Form, Result};

pub struct Operand<'a> {
    array: &'a EncryptedArray,
    layout: Layout,
    batches: Vec<OnceLock<Unpacked<'a>>>,
}

struct Unpacked<'a> {
    batch: Cow<'a, LweBatch>,
    bounds: Vec<OnceLock<Bounds>>,
}

impl<'a> Operand<'a> {
    pub fn new(array: &'a EncryptedArray) -> Result<Self> {
        if array.form() == Form::Compact {
            return Err(Error::Noise(
                "the compact form has spent its noise budget, and allows only lookups and decryption: \
                 ask the lookup before for the full form"
                    .into(),
            ));
        }
        let batches = array.batches.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { array, layout: array.preset().layout(), batches })
    }

    /// The ciphertext at `index`, and what is known of it.
    pub fn value(&self, index: usize) -> Result<(&[u32], &Bounds)> {
        let (array, layout) = (self.array, &self.layout);
        let (cell, slot) = (&self.batches[index / layout.slots], index % layout.slots);
        if cell.get().is_none() && array.form() != Form::Full {
            check_memory(Batch::byte_len(layout, Form::Full, layout.slots))?;
        }
        let Unpacked { batch, bounds } = cell.get_or_init(|| {
            let Ok(batch) = array.batches[index / layout.slots].unpacked(layout) else {
                unreachable!("the compact form was refused");
            };
            Unpacked { bounds: vec![OnceLock::new(); batch.count()], batch }
        });
        let row = &batch.words()[slot * (batch.dimension() + 1)..][..=batch.dimension()];
        let of_mask = || bounds[slot].get_or_init(|| Bounds::of(array, row));
        Ok((row, array.bounds.get(index).unwrap_or_else(of_mask)))
    }
}

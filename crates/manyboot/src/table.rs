//! Lookup tables.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::encoding::Span;
use crate::keygen::Owner;
use crate::lookup::points_of;
use crate::machine::{check_memory, isa, system_rng};
use crate::preset::engine;
use crate::{ClientKey, Error, Result};

/// Far more inputs than any preset has.
const MAX_LEN: usize = 1 << 20;

/// What a lookup does to each value: one table for all values, or one for each.
#[derive(Clone, Debug)]
pub struct Table(pub(crate) Kind);

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Clear(Clear),
    Encrypted(Encrypted),
}

#[derive(Clone, Debug)]
pub(crate) struct Clear {
    /// The outputs of each table, one table after another.
    pub outputs: Vec<i64>,
    pub len: usize,
    pub per_value: bool,
    /// The input of the first output, if it does not come from the array.
    pub start: Option<i64>,
    pub negacyclic: bool,
}

impl Clear {
    /// The number of tables.
    pub fn count(&self) -> usize {
        self.outputs.len().checked_div(self.len).unwrap_or(0)
    }
}

#[derive(Clone)]
pub(crate) struct Encrypted {
    pub owner: Owner,
    pub facts: EncryptedFacts,
    pub bytes: Vec<u8>,
}

/// What is public about an encrypted table.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EncryptedFacts {
    pub inputs: Span,
    pub outputs: Span,
    /// The number of tables, if there is one for each value.
    pub per_value: Option<usize>,
}

impl Table {
    /// The outputs in order of input, from the array's least value: one for each value of its range.
    ///
    /// A lookup's result has the range of the table's outputs. If an array was declared from 0 to m
    /// and has stayed within that, tables for 0 to m go on suiting it as well.
    pub fn new(outputs: impl Into<Vec<i64>>) -> Self {
        let outputs = outputs.into();
        Self::clear(outputs.len(), false, outputs)
    }

    /// One table for each value of the array, each of `len` outputs as for [`Self::new`].
    pub fn per_value(outputs: impl Into<Vec<i64>>, len: usize) -> Result<Self> {
        let outputs = outputs.into();
        if len == 0 || !outputs.len().is_multiple_of(len) {
            return Err(Error::Table(format!(
                "{} outputs do not make tables of {len}",
                outputs.len()
            )));
        }
        Ok(Self::clear(len, true, outputs))
    }

    /// The table of `function` on `inputs`. It suits any array whose range lies within them.
    pub fn from_fn(inputs: RangeInclusive<i64>, function: impl FnMut(i64) -> i64) -> Result<Self> {
        let inputs = Span::new(inputs, MAX_LEN)?;
        Ok(Self::new(inputs.range().map(function).collect::<Vec<_>>()).starting_at(inputs.min))
    }

    /// For several small messages in one value. Each of `tables` lists outputs from 0 up to its own
    /// length, and applies to one digit of the value in those radices, the lowest first.
    pub fn digitwise(tables: &[&[i64]]) -> Result<Self> {
        let mut outputs = vec![0];
        for (index, table) in tables.iter().enumerate() {
            let (radix, weight) = (table.len() as i64, outputs.len() as i64);
            if let Some(output) = table.iter().find(|output| !(0..radix).contains(output)) {
                return Err(Error::Table(format!(
                    "table {index} has the output {output}, which is no digit of radix {radix}"
                )));
            }
            Span::new(0..=weight.saturating_mul(radix) - 1, MAX_LEN)?;
            outputs = table
                .iter()
                .flat_map(|high| outputs.iter().map(move |low| low + weight * high))
                .collect();
        }
        Ok(Self::new(outputs).starting_at(0))
    }

    /// Says that the first output is for `input`. The table then suits any array whose range lies
    /// within its inputs. An encrypted table is left as it is.
    #[must_use]
    pub fn starting_at(mut self, input: i64) -> Self {
        if let Kind::Clear(table) = &mut self.0 {
            table.start = Some(input);
        }
        self
    }

    /// Allows inputs and outputs of twice the usual span T, one more bit, on the condition that
    /// f(v) + f(v + T) is the same for every v, modulo 2T. An encrypted table is left as it is.
    #[must_use]
    pub fn negacyclic(mut self) -> Self {
        if let Kind::Clear(table) = &mut self.0 {
            table.negacyclic = true;
        }
        self
    }

    fn clear(len: usize, per_value: bool, outputs: Vec<i64>) -> Self {
        Self(Kind::Clear(Clear { outputs, len, per_value, start: None, negacyclic: false }))
    }
}

impl ClientKey {
    /// Encrypts `table`, so that the server does not learn the function. The server sees only the
    /// ranges `inputs`, which the table must fill, and `outputs`, which must hold its outputs.
    pub fn encrypt_table(
        &self,
        table: &Table,
        inputs: RangeInclusive<i64>,
        outputs: RangeInclusive<i64>,
    ) -> Result<Table> {
        let Kind::Clear(table @ Clear { negacyclic: false, .. }) = &table.0 else {
            return Err(Error::Table("the table is negacyclic or already encrypted".into()));
        };
        let (layout, isa, mut rng) = (self.preset().layout(), isa()?, system_rng()?);
        let (inputs, outputs) =
            (Span::new(inputs, layout.table_len)?, Span::new(outputs, layout.table_len)?);
        if let Some(output) = table.outputs.iter().find(|output| !outputs.range().contains(output))
        {
            return Err(Error::Table(format!(
                "the table's output {output} is outside the declared range {outputs}"
            )));
        }
        let count = table.count();
        check_memory(count * engine(self.preset()).encrypted_table_len().unwrap_or(0))?;
        let mut bytes = Vec::new();
        for points in points_of(table, inputs, &layout)? {
            let encrypted =
                engine(self.preset()).encrypt_table(isa, &self.secrets, &points, &mut rng);
            bytes.extend(encrypted.map_err(Error::engine)?);
        }
        let per_value = table.per_value.then_some(count);
        let facts = EncryptedFacts { inputs, outputs, per_value };
        Ok(Table(Kind::Encrypted(Encrypted { owner: self.owner.clone(), facts, bytes })))
    }
}

impl std::fmt::Debug for Encrypted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.facts.fmt(f)
    }
}

//! Checking tables against arrays before any work, and grouping them into rotations.

use std::collections::HashMap;

use super::entries::{Fitted, offsets};
use crate::array::Facts;
use crate::table::{Encrypted, Kind};
use crate::{ArrayInfo, Error, Form, Result, Table};

/// One bootstrap of every value of an array, which serves one table or several.
pub struct Rotation<'a> {
    pub array: &'a ArrayInfo,
    pub tables: Served<'a>,
    /// The job of each table.
    pub jobs: Vec<usize>,
}

pub enum Served<'a> {
    /// Table k is shifted by k times the span of the inputs.
    Clear(Vec<Fitted<'a>>),
    Encrypted(&'a Encrypted),
}

impl Rotation<'_> {
    /// Where the result of each table is read.
    pub fn offsets(&self) -> Vec<usize> {
        match &self.tables {
            Served::Clear(group) => offsets(group),
            Served::Encrypted(_) => vec![0],
        }
    }

    /// What keeps its values out of shared batches, and from the engine for small ones, if anything.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self.tables {
            _ if self.array.form() == Form::Compact => Some("an array in the compact form"),
            Served::Encrypted(_) => Some("an encrypted table"),
            Served::Clear(_) => None,
        }
    }
}

/// The rotations that do `jobs`, and what each job's result will be in the full form.
pub fn plan<'a>(
    jobs: &[(&'a Table, &'a ArrayInfo)],
) -> Result<(Vec<Rotation<'a>>, Vec<ArrayInfo>)> {
    let (mut rotations, mut results) = (Vec::<Rotation>::new(), Vec::new());
    // The last rotation with clear tables of each array, which is told by its address.
    let mut open = HashMap::new();
    for (job, &(table, array)) in jobs.iter().enumerate() {
        let (layout, facts) = (array.preset().layout(), &array.facts);
        // Arithmetic on no values leaves no range to hold a table to.
        if array.is_empty() && !facts.direct {
            results.push(ArrayInfo {
                owner: array.owner.clone(),
                facts: Facts { form: Form::Full, ..facts.clone() },
            });
            continue;
        }
        let range = match &table.0 {
            Kind::Encrypted(table) => {
                check_encrypted(table, array)?;
                rotations.push(Rotation {
                    array,
                    tables: Served::Encrypted(table),
                    jobs: vec![job],
                });
                table.facts.outputs
            }
            Kind::Clear(table) => {
                let fitted = Fitted::new(table, facts.range, facts.from_zero, &layout)?;
                check_count(table.per_value.then(|| table.count()), array)?;
                let (range, address) = (fitted.output_range(), std::ptr::from_ref(array));
                let padded = layout.plaintext_modulus > layout.table_len;
                let sharers = if padded { layout.table_len / facts.range.len() } else { 1 };
                match open.get(&address).map(|&index: &usize| &mut rotations[index]) {
                    Some(Rotation { tables: Served::Clear(group), jobs, .. })
                        if group.len() < sharers =>
                    {
                        group.push(fitted);
                        jobs.push(job);
                    }
                    _ => {
                        open.insert(address, rotations.len());
                        let tables = Served::Clear(vec![fitted]);
                        rotations.push(Rotation { array, tables, jobs: vec![job] });
                    }
                }
                range
            }
        };
        array.check_noise()?;
        let from_zero = facts.passed_on(range);
        let shape = facts.shape.clone();
        let facts = Facts { shape, form: Form::Full, range, from_zero, noise: 1.0, direct: true };
        results.push(ArrayInfo { owner: array.owner.clone(), facts });
    }
    Ok((rotations, results))
}

fn check_encrypted(table: &Encrypted, array: &ArrayInfo) -> Result<()> {
    array.owner.check("the table", &table.owner)?;
    let (inputs, range) = (table.facts.inputs, array.facts.range);
    if !inputs.holds(range) {
        return Err(Error::Table(format!(
            "the table is for {inputs}, which does not cover the range {range}"
        )));
    }
    check_count(table.facts.per_value, array)
}

fn check_count(tables: Option<usize>, array: &ArrayInfo) -> Result<()> {
    match tables {
        Some(count) if count != array.len() => Err(Error::Table(format!(
            "there are {count} tables for {} values: give one, or one for each",
            array.len()
        ))),
        _ => Ok(()),
    }
}

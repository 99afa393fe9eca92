//! Lookup tables.

use std::sync::Arc;

use pyo3::prelude::*;

use crate::array::Clear;
use crate::refusal;

/// A table, clear or encrypted.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Table(pub Arc<manyboot::Table>);

#[pymethods]
impl Table {
    /// `outputs` has one axis, or a last axis for each value's own table.
    #[new]
    fn new(outputs: Clear, start: Option<i64>, negacyclic: bool) -> PyResult<Self> {
        let mut table = match outputs.shape[..] {
            [_, .., len] => manyboot::Table::per_value(outputs.values, len).map_err(refusal)?,
            _ => manyboot::Table::new(outputs.values),
        };
        if let Some(start) = start {
            table = table.starting_at(start);
        }
        Ok(Self(Arc::new(if negacyclic { table.negacyclic() } else { table })))
    }
}

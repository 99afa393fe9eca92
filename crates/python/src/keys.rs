//! Making keys, and the keys that encrypt.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;

use crate::array::{Array, Clear};
use crate::preset::Preset;
use crate::server::ServerKey;
use crate::table::Table;
use crate::work::run;

/// The least and the greatest value.
type Span = (i64, i64);

/// Makes a pair of keys.
#[pyfunction]
pub fn keygen(py: Python, preset: Preset, allow_weak: bool) -> PyResult<(ClientKey, ServerKey)> {
    let preset = if allow_weak { preset.0.allow_weak() } else { preset.0 };
    let (client, server) = run(py, move || manyboot::keygen(&preset))?;
    Ok((ClientKey(Arc::new(client)), ServerKey(Arc::new(server))))
}

/// The secret key.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct ClientKey(pub Arc<manyboot::ClientKey>);

#[pymethods]
impl ClientKey {
    fn preset(&self) -> Preset {
        Preset(self.0.preset().clone())
    }

    fn key_id(&self) -> String {
        self.0.key_id().to_string()
    }

    fn encrypt(&self, py: Python, values: Clear, span: Span, wide: bool) -> PyResult<Array> {
        let key = Arc::clone(&self.0);
        let encrypt = match wide {
            true => manyboot::ClientKey::encrypt_wide,
            false => manyboot::ClientKey::encrypt,
        };
        run(py, move || encrypt(&key, &values.values, span.0..=span.1)?.reshape(&values.shape))
            .map(Array::from)
    }

    fn decrypt<'py>(&self, py: Python<'py>, array: Array) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let key = Arc::clone(&self.0);
        Ok(PyArray1::from_vec(py, run(py, move || key.decrypt(&array.0))?))
    }

    fn encrypt_table(
        &self,
        py: Python,
        table: Table,
        inputs: Span,
        outputs: Span,
    ) -> PyResult<Table> {
        let key = Arc::clone(&self.0);
        let (inputs, outputs) = (inputs.0..=inputs.1, outputs.0..=outputs.1);
        Ok(Table(Arc::new(run(py, move || key.encrypt_table(&table.0, inputs, outputs))?)))
    }

    fn public_key(&self, py: Python) -> PyResult<PublicKey> {
        let key = Arc::clone(&self.0);
        Ok(PublicKey(Arc::new(run(py, move || key.public_key())?)))
    }
}

/// The key that only encrypts.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct PublicKey(pub Arc<manyboot::PublicKey>);

#[pymethods]
impl PublicKey {
    fn preset(&self) -> Preset {
        Preset(self.0.preset().clone())
    }

    fn key_id(&self) -> String {
        self.0.key_id().to_string()
    }

    fn encrypt(&self, py: Python, values: Clear, span: Span, wide: bool) -> PyResult<Array> {
        let key = Arc::clone(&self.0);
        let encrypt =
            if wide { manyboot::PublicKey::encrypt_wide } else { manyboot::PublicKey::encrypt };
        run(py, move || encrypt(&key, &values.values, span.0..=span.1)?.reshape(&values.shape))
            .map(Array::from)
    }
}

//! Files, on disk and as bytes.

use std::path::PathBuf;
use std::sync::Arc;

use manyboot::unstable::Object;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::array::Array;
use crate::keys::{ClientKey, PublicKey};
use crate::server::ServerKey;
use crate::table::Table;
use crate::work::{run, run_to_end};

/// Anything that has a file.
#[derive(FromPyObject, IntoPyObject)]
pub enum Stored {
    ClientKey(ClientKey),
    PublicKey(PublicKey),
    ServerKey(ServerKey),
    Array(Array),
    Table(Table),
}

impl From<Object> for Stored {
    fn from(object: Object) -> Self {
        match object {
            Object::ClientKey(key) => Self::ClientKey(ClientKey(Arc::new(key))),
            Object::PublicKey(key) => Self::PublicKey(PublicKey(Arc::new(key))),
            Object::ServerKey(key) => Self::ServerKey(ServerKey(Arc::new(key))),
            Object::Array(array) => Self::Array(array.into()),
            Object::Table(table) => Self::Table(Table(Arc::new(table))),
        }
    }
}

/// Writes a file.
#[pyfunction]
pub fn save(py: Python, stored: Stored, path: PathBuf) -> PyResult<()> {
    run_to_end(py, || match stored {
        Stored::ClientKey(key) => key.0.save(path),
        Stored::PublicKey(key) => key.0.save(path),
        Stored::ServerKey(key) => key.0.save(path),
        Stored::Array(array) => array.0.save(path),
        Stored::Table(table) => table.0.save(path),
    })
}

/// The bytes of the file.
#[pyfunction]
pub fn to_bytes(py: Python, stored: Stored) -> PyResult<Vec<u8>> {
    run(py, || match stored {
        Stored::ClientKey(key) => key.0.to_bytes(),
        Stored::PublicKey(key) => key.0.to_bytes(),
        Stored::ServerKey(key) => key.0.to_bytes(),
        Stored::Array(array) => array.0.to_bytes(),
        Stored::Table(table) => table.0.to_bytes(),
    })
}

/// Reads a file of any kind.
#[pyfunction]
pub fn load(py: Python, path: PathBuf) -> PyResult<Stored> {
    run(py, || Object::load(path)).map(Stored::from)
}

/// Reads the bytes of a file of any kind.
#[pyfunction]
pub fn from_bytes(py: Python, data: PyBackedBytes) -> PyResult<Stored> {
    run(py, move || Object::from_bytes(&data)).map(Stored::from)
}

//! Parameter sets.

use pyo3::prelude::*;

use crate::refusal;

/// A checked set of parameters.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Preset(pub manyboot::Preset);

#[pymethods]
impl Preset {
    #[staticmethod]
    fn find(name: std::path::PathBuf) -> PyResult<Self> {
        manyboot::unstable::find_preset(name).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        manyboot::Preset::from_toml(text).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn all() -> PyResult<Vec<Self>> {
        Ok(manyboot::Preset::all().map_err(refusal)?.into_iter().map(Self).collect())
    }

    fn to_toml(&self) -> PyResult<String> {
        self.0.to_toml().map_err(refusal)
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn engine(&self) -> &str {
        self.0.engine()
    }

    fn bits(&self) -> u32 {
        self.0.bits()
    }

    fn table_len(&self) -> usize {
        self.0.table_len()
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }

    fn norm(&self) -> f64 {
        self.0.norm()
    }

    fn security_bits(&self) -> Option<f64> {
        self.0.security_bits()
    }

    fn log2_failure(&self) -> f64 {
        self.0.log2_failure()
    }

    fn is_weak(&self) -> bool {
        self.0.is_weak()
    }

    fn server_key_bytes(&self) -> usize {
        self.0.server_key_bytes()
    }

    fn memory_bytes(&self) -> usize {
        self.0.memory_bytes()
    }
}

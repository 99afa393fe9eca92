//! Encrypted arrays, and their arithmetic.

use std::sync::Arc;

use manyboot::{ClearArray, EncryptedArray};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::preset::Preset;
use crate::work::run;

/// Clear integers in row-major order, and their shape.
pub struct Clear {
    pub values: Vec<i64>,
    pub shape: Vec<usize>,
}

impl<'py> FromPyObject<'_, 'py> for Clear {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let values: PyReadonlyArray1<i64> = array.call_method0("flatten")?.extract()?;
        Ok(Self { values: values.to_vec()?, shape: array.getattr("shape")?.extract()? })
    }
}

impl Clear {
    fn operand(self) -> manyboot::Result<ClearArray> {
        ClearArray::new(self.values, &self.shape)
    }
}

/// An encrypted array.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Array(pub Arc<EncryptedArray>);

impl From<EncryptedArray> for Array {
    fn from(array: EncryptedArray) -> Self {
        Self(Arc::new(array))
    }
}

impl Array {
    fn map(
        &self,
        py: Python,
        operation: impl FnOnce(&EncryptedArray) -> manyboot::Result<EncryptedArray> + Send + 'static,
    ) -> PyResult<Self> {
        let array = Arc::clone(&self.0);
        run(py, move || operation(&array)).map(Self::from)
    }
}

#[pymethods]
impl Array {
    fn preset(&self) -> Preset {
        Preset(self.0.preset().clone())
    }

    fn key_id(&self) -> String {
        self.0.key_id().to_string()
    }

    fn shape(&self) -> Vec<usize> {
        self.0.shape().to_vec()
    }

    fn range(&self) -> (i64, i64) {
        self.0.range().into_inner()
    }

    fn noise(&self) -> f64 {
        self.0.noise()
    }

    fn form(&self) -> String {
        self.0.form().to_string()
    }

    fn reshape(&self, py: Python, shape: Vec<usize>) -> PyResult<Self> {
        self.map(py, move |array| array.clone().reshape(&shape))
    }

    fn take(&self, py: Python, indices: Clear) -> PyResult<Self> {
        let places: Vec<_> = indices.values.iter().map(|&index| index as usize).collect();
        self.map(py, move |array| array.take(&places, &indices.shape))
    }

    fn add(&self, py: Python, other: Self) -> PyResult<Self> {
        self.map(py, move |array| array.add(&other.0))
    }

    fn sub(&self, py: Python, other: Self) -> PyResult<Self> {
        self.map(py, move |array| array.sub(&other.0))
    }

    fn add_clear(&self, py: Python, other: Clear) -> PyResult<Self> {
        self.map(py, move |array| array.add_clear(other.operand()?))
    }

    fn mul_clear(&self, py: Python, other: Clear) -> PyResult<Self> {
        self.map(py, move |array| array.mul_clear(other.operand()?))
    }

    fn matmul(&self, py: Python, weights: Clear) -> PyResult<Self> {
        self.map(py, move |array| array.matmul(weights.operand()?))
    }

    fn conv2d(&self, py: Python, kernel: Clear) -> PyResult<Self> {
        self.map(py, move |array| array.conv2d(kernel.operand()?))
    }

    fn sum(&self, py: Python, axis: Option<usize>) -> PyResult<Self> {
        self.map(py, move |array| array.sum(axis))
    }

    #[staticmethod]
    fn concatenate(py: Python, arrays: Vec<Self>, axis: usize) -> PyResult<Self> {
        run(py, move || EncryptedArray::concatenate(&borrowed(&arrays), axis)).map(Self::from)
    }
}

/// The arrays as the library takes them.
pub fn borrowed(arrays: &[Array]) -> Vec<&EncryptedArray> {
    arrays.iter().map(|array| &*array.0).collect()
}

//! The package's `Cluster` as the library sees it, and the command line that can reach one.

use std::ffi::OsString;

use manyboot::{Error, Result, unstable};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// The attributes of the package's `Cluster`.
#[derive(FromPyObject)]
pub struct Cluster {
    width: usize,
    /// Takes a task, and gives a generator: `None` now and then while it waits, and then the answer.
    run: Py<PyAny>,
}

impl unstable::Cluster for Cluster {
    fn width(&self) -> usize {
        self.width
    }

    fn run(&self, task: Vec<u8>, wanted: &dyn Fn() -> bool) -> Result<Vec<u8>> {
        // Dropping the generator closes it, which withdraws the task.
        let answer = call(|py| {
            for step in self.run.bind(py).call1((task,))?.try_iter()? {
                if let Ok(answer) = step?.cast::<PyBytes>() {
                    return Ok(Some(answer.as_bytes().to_vec()));
                }
                if !wanted() {
                    break;
                }
            }
            Ok(None)
        });
        answer?.ok_or(Error::Cancelled)
    }
}

/// Calls into Python from any thread, unless the interpreter is ending.
fn call<T>(function: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    let attached = |py: Python| function(py).map_err(|e| Error::Machine(e.value(py).to_string()));
    Python::try_attach(attached).unwrap_or(Err(Error::Cancelled))
}

/// Runs the command line. `connect` takes an address, a key's name and its bytes, and gives a cluster.
#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>, connect: Py<PyAny>) -> u8 {
    let connect = |address: &str, key: &manyboot::ServerKey| {
        let arguments = (address, key.key_id().to_string(), key.to_bytes()?);
        let cluster: Cluster = call(|py| connect.bind(py).call1(arguments)?.extract())?;
        Ok(Box::new(cluster) as Box<dyn unstable::Cluster>)
    };
    py.detach(|| manyboot_cli::run(arguments, Some(&connect)))
}

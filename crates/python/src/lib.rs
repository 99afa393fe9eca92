//! The native module of the Python package. It converts and calls; `python/manyboot` checks the
//! arguments, and is all that users see. `python/manyboot/_native.pyi` has its types.

mod array;
mod cluster;
mod files;
mod keys;
mod preset;
mod server;
mod table;
mod work;

use pyo3::prelude::*;

pyo3::import_exception!(manyboot._errors, Error);

/// A refusal as a `manyboot.Error`.
fn refusal(error: manyboot::Error) -> PyErr {
    let hint = match error {
        manyboot::Error::Weak(_) => "; pass allow_weak=True to use it anyway",
        _ => "",
    };
    Error::new_err(format!("{error}{hint}"))
}

/// Has the CUDA back end look for its compiler here.
#[pyfunction]
fn add_nvrtc_directory(path: std::path::PathBuf) {
    manyboot_cuda::add_nvrtc_directory(path);
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::add_nvrtc_directory;
    #[pymodule_export]
    use crate::array::Array;
    #[pymodule_export]
    use crate::cluster::command;
    #[pymodule_export]
    use crate::files::{from_bytes, load, save, to_bytes};
    #[pymodule_export]
    use crate::keys::{ClientKey, PublicKey, keygen};
    #[pymodule_export]
    use crate::preset::Preset;
    #[pymodule_export]
    use crate::server::ServerKey;
    #[pymodule_export]
    use crate::table::Table;
    #[pymodule_export]
    use crate::work::{Pool, set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

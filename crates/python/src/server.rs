//! The server key and its lookups.

use std::collections::HashMap;
use std::sync::Arc;

use manyboot::unstable::{on_cluster, run_task};
use manyboot::{Device, EngineChoice, Gate, Options};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::Error;
use crate::array::{Array, borrowed};
use crate::cluster::Cluster;
use crate::preset::Preset;
use crate::table::Table;
use crate::work::{Pool, run, run_reporting};

const ENGINES: [(&str, EngineChoice); 3] = [
    ("auto", EngineChoice::Auto),
    ("sparse", EngineChoice::Sparse),
    ("classic", EngineChoice::Classic),
];
const DEVICES: [(&str, Device); 3] =
    [("auto", Device::Auto), ("cpu", Device::Cpu), ("cuda", Device::Cuda)];
const GATES: [(&str, Gate); 6] = [
    ("nand", Gate::Nand),
    ("and", Gate::And),
    ("or", Gate::Or),
    ("xor", Gate::Xor),
    ("not", Gate::Not),
    ("mux", Gate::Mux),
];

/// The one of `choices` that has this name.
fn choose<T: Copy>(what: &str, choices: &[(&str, T)], name: &Bound<PyAny>) -> PyResult<T> {
    let text = name.extract::<String>().unwrap_or_default();
    let found = choices.iter().find(|(known, _)| text.eq_ignore_ascii_case(known));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| format!("'{known}'")).collect();
        Error::new_err(format!("there is no {what} {name:?}: take one of {}", known.join(", ")))
    })
}

/// The attributes of the package's `Settings`.
#[derive(FromPyObject)]
struct Settings<'py> {
    engine: Bound<'py, PyAny>,
    device: Bound<'py, PyAny>,
    compact: bool,
    report: Option<Py<PyAny>>,
    cluster: Option<Cluster>,
}

/// The fields of the package's `Estimate`.
#[derive(IntoPyObject)]
struct Estimate {
    lookups: usize,
    batches: usize,
    engines: Vec<(&'static str, usize)>,
    device: String,
    seconds: Option<f64>,
    memory_bytes: usize,
}

/// The key that applies tables.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct ServerKey(pub Arc<manyboot::ServerKey>);

impl ServerKey {
    fn run<T: Send + 'static>(
        &self,
        settings: Settings,
        work: impl FnOnce(&manyboot::ServerKey, &Options) -> manyboot::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Settings { engine, device, compact, report, cluster } = settings;
        let (py, key) = (engine.py(), Arc::clone(&self.0));
        let engine = choose("engine", &ENGINES, &engine)?;
        let device = choose("device", &DEVICES, &device)?;
        run_reporting(py, report.as_ref(), move |progress| {
            let options =
                Options::new().engine(engine).device(device).compact(compact).progress(progress);
            match &cluster {
                Some(cluster) => work(&key, &on_cluster(options, cluster)),
                None => work(&key, &options),
            }
        })
    }
}

#[pymethods]
impl ServerKey {
    fn preset(&self) -> Preset {
        Preset(self.0.preset().clone())
    }

    fn key_id(&self) -> String {
        self.0.key_id().to_string()
    }

    fn prepare(&self, settings: Settings) -> PyResult<()> {
        self.run(settings, |key, options| key.prepare(options))
    }

    fn compact(&self, py: Python, array: Array) -> PyResult<Array> {
        let key = Arc::clone(&self.0);
        run(py, move || key.compact(&array.0)).map(Array::from)
    }

    fn apply_many(&self, jobs: Vec<(Table, Array)>, settings: Settings) -> PyResult<Vec<Array>> {
        self.run(settings, move |key, options| {
            let jobs: Vec<_> = jobs.iter().map(|(table, array)| (&*table.0, &*array.0)).collect();
            Ok(key.apply_many(&jobs, options)?.into_iter().map(Array::from).collect())
        })
    }

    /// `outputs` has every pair of the two ranges.
    fn apply_pair(
        &self,
        outputs: HashMap<(i64, i64), i64>,
        x: Array,
        y: Array,
        settings: Settings,
    ) -> PyResult<Array> {
        self.run(settings, move |key, options| {
            key.apply_pair(|a, b| outputs[&(a, b)], &x.0, &y.0, options).map(Array::from)
        })
    }

    fn gate(
        &self,
        name: Bound<PyAny>,
        operands: Vec<Array>,
        settings: Settings,
    ) -> PyResult<Array> {
        let gate = choose("gate", &GATES, &name)?;
        self.run(settings, move |key, options| {
            key.gate(gate, &borrowed(&operands), options).map(Array::from)
        })
    }

    fn estimate(&self, jobs: Vec<(Table, Array)>, settings: Settings) -> PyResult<Estimate> {
        self.run(settings, move |key, options| {
            let jobs: Vec<_> = jobs.iter().map(|(table, array)| (&*table.0, &**array.0)).collect();
            let manyboot::Estimate {
                lookups, batches, engines, device, seconds, memory_bytes, ..
            } = key.estimate(&jobs, options)?;
            Ok(Estimate { lookups, batches, engines, device, seconds, memory_bytes })
        })
    }

    /// On a worker of a cluster.
    fn run_task(&self, py: Python, task: PyBackedBytes, pool: &Pool) -> PyResult<Vec<u8>> {
        let key = Arc::clone(&self.0);
        pool.run(py, None, move |progress| run_task(&key, &task, progress))
    }
}

//! Running work off the interpreter's thread, which stays free for signals and progress.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use pyo3::prelude::*;

use crate::{Error, refusal};

/// How often a waiting caller looks for signals, and reports.
const TICK: Duration = Duration::from_millis(100);
/// How long an interrupted caller waits for its work to stop.
const GRACE: Duration = Duration::from_millis(500);

/// The pool of all calls that name none. It is locked only while attached, so never across a fork.
static SHARED: Mutex<Option<Pool>> = Mutex::new(None);

/// Takes the share done, and says whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// Threads of one process. A fork copies none of them, which rules out rayon's global pool.
#[pyclass(frozen)]
#[derive(Clone)]
pub struct Pool {
    threads: Arc<rayon::ThreadPool>,
    process: u32,
}

#[pymethods]
impl Pool {
    /// A `count` of 0 means all cores.
    #[new]
    fn new(count: usize) -> PyResult<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        let threads = threads
            .map_err(|error| Error::new_err(format!("threads could not be started: {error}")))?;
        Ok(Self { threads: Arc::new(threads), process: std::process::id() })
    }
}

impl Pool {
    /// The shared pool, after resizing it if there is a `count`.
    fn shared(_attached: Python, count: Option<usize>) -> PyResult<Self> {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let inherited = shared.take_if(|pool| pool.process != std::process::id());
        let count = count.or(inherited.as_ref().map(|pool| pool.threads.current_num_threads()));
        // To drop a parent's pool would take locks that its threads may have held at the fork.
        std::mem::forget(inherited);
        match (&*shared, count) {
            (Some(pool), None) => Ok(pool.clone()),
            _ => Ok(shared.insert(Self::new(count.unwrap_or(0))?).clone()),
        }
    }

    /// Runs `work`, and calls `report` with its share done. An exception from that or from a signal
    /// handler cancels it. Work that cannot stop at once ends unseen, so it must change nothing.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        report: Option<&Py<PyAny>>,
        work: impl FnOnce(Progress) -> manyboot::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (watch, (sender, mut receiver)) = (Arc::new(Watch::default()), mpsc::channel());
        let watched = Arc::clone(&watch);
        self.threads.spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&|share| watched.update(share))));
            drop(sender.send(result));
        });
        let mut wait = |time| {
            let receiver = &mut receiver;
            py.detach(move || receiver.recv_timeout(time).ok())
        };
        loop {
            if let Some(result) = wait(TICK) {
                return result.unwrap_or_else(|panic| resume_unwind(panic)).map_err(refusal);
            }
            let share = f64::from_bits(watch.share.load(Relaxed));
            let tell = |()| report.map(|report| report.call1(py, (share,))).transpose();
            if let Err(error) = py.check_signals().and_then(tell) {
                watch.cancelled.store(true, Relaxed);
                wait(GRACE);
                return Err(error);
            }
        }
    }
}

/// What a caller and its work tell each other.
#[derive(Default)]
struct Watch {
    /// The bits of an `f64` that is not negative, which order as it does.
    share: AtomicU64,
    cancelled: AtomicBool,
}

impl Watch {
    fn update(&self, share: f64) -> bool {
        self.share.fetch_max(share.abs().to_bits(), Relaxed);
        !self.cancelled.load(Relaxed)
    }
}

/// [`Pool::run`] on the shared pool.
pub fn run_reporting<T: Send + 'static>(
    py: Python,
    report: Option<&Py<PyAny>>,
    work: impl FnOnce(Progress) -> manyboot::Result<T> + Send + 'static,
) -> PyResult<T> {
    Pool::shared(py, None)?.run(py, report, work)
}

/// The same for work that does not report.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> manyboot::Result<T> + Send + 'static,
) -> PyResult<T> {
    run_reporting(py, None, |_| work())
}

/// For work with an effect, which must not outlive its call. Signals wait for it.
pub fn run_to_end(py: Python, work: impl FnOnce() -> manyboot::Result<()> + Send) -> PyResult<()> {
    let pool = Pool::shared(py, None)?;
    py.detach(|| pool.threads.install(work)).map_err(refusal)
}

/// Resizes the shared pool.
#[pyfunction]
pub fn set_threads(py: Python, count: usize) -> PyResult<()> {
    Pool::shared(py, Some(count)).map(drop)
}

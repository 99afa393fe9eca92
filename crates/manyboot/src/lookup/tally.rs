//! The progress of many batches, as that of one job.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use manyboot_engines::Progress;

pub struct Tally<'a> {
    report: Option<Progress<'a>>,
    batches: usize,
    /// The sum of the batches' shares.
    done: Mutex<f64>,
    /// Set when the job has failed, so that its other batches stop.
    pub ended: AtomicBool,
}

impl<'a> Tally<'a> {
    pub fn new(report: Option<Progress<'a>>, batches: usize) -> Self {
        Self { report, batches, done: Mutex::new(0.0), ended: AtomicBool::new(false) }
    }

    /// The [`Progress`] of one more batch.
    pub fn batch(&self) -> impl Fn(f64) -> bool + Sync {
        let reported = Mutex::new(0.0f64);
        move |share| {
            let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
            let mut reported = reported.lock().unwrap_or_else(PoisonError::into_inner);
            *done += (share - *reported).max(0.0);
            *reported = reported.max(share);
            let whole = (*done / self.batches as f64).min(1.0);
            !self.ended.load(Ordering::Relaxed) && self.report.is_none_or(|report| report(whole))
        }
    }
}

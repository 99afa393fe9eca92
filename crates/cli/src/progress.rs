//! Progress on standard error.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::note;

const STEPS: f64 = 1e6;
const FIRST_LINE: Duration = Duration::from_secs(2);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A bar with the time left on a terminal, and a line now and then in a log. It clears on drop.
pub struct Progress {
    bar: ProgressBar,
    next_line: Mutex<Instant>,
}

impl Progress {
    pub fn new(label: &str) -> Self {
        Self::styled(label, "{msg} {wide_bar} {percent:>3}%, {eta} left")
    }

    /// For work that does not report: a spinner with the time so far.
    pub fn waiting(label: &str) -> Self {
        Self::styled(label, "{msg} {spinner} {elapsed}")
    }

    fn styled(label: &str, template: &str) -> Self {
        let style = ProgressStyle::with_template(template);
        let bar = ProgressBar::new(STEPS as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(label.to_owned())
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(250));
        Self { bar, next_line: Mutex::new(Instant::now() + FIRST_LINE) }
    }

    /// Takes the share done, from 0 to 1. It never asks to stop: Ctrl-C ends the process.
    pub fn report(&self, share: f64) -> bool {
        self.bar.set_position((share * STEPS) as u64);
        let mut next_line = self.next_line.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && Instant::now() >= *next_line {
            *next_line = Instant::now() + LOG_INTERVAL;
            let (label, left) = (self.bar.message(), HumanDuration(self.bar.eta()));
            note(format_args!("{label}: {:.0}%, {left} left", 100.0 * share));
        }
        true
    }
}

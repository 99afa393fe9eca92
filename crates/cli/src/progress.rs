//! Progress on standard error.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::note;

const STEPS: f64 = 1e6;
/// The pace is watched for this long before the time left is told.
const WATCH: Duration = Duration::from_secs(2);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A bar with the time left on a terminal, and a line now and then in a log. It clears on drop.
pub struct Progress {
    bar: ProgressBar,
    /// The time and the share of the first report. What went before, such as expanding a key, says
    /// nothing of the pace.
    first: OnceLock<(Instant, f64)>,
    last_line: Mutex<Option<Instant>>,
}

impl Progress {
    pub fn new(label: &str) -> Self {
        Self::styled(label, "{msg} {wide_bar} {percent:>3}%{prefix}")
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
        Self { bar, first: OnceLock::new(), last_line: Mutex::new(None) }
    }

    /// Takes the share done, from 0 to 1. It never asks to stop: Ctrl-C ends the process.
    pub fn report(&self, share: f64) -> bool {
        self.bar.set_position((share * STEPS) as u64);
        let Some(left) = self.time_left(share).map(HumanDuration) else { return true };
        self.bar.set_prefix(format!(", {left} left"));
        let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && last_line.is_none_or(|last| last.elapsed() >= LOG_INTERVAL) {
            *last_line = Some(Instant::now());
            note(format_args!("{}: {:.0}%, {left} left", self.bar.message(), 100.0 * share));
        }
        true
    }

    fn time_left(&self, share: f64) -> Option<Duration> {
        let (start, first_share) = self.first.get_or_init(|| (Instant::now(), share));
        let watched = start.elapsed();
        let seconds = watched.as_secs_f64() * (1.0 - share) / (share - first_share);
        Duration::try_from_secs_f64(seconds).ok().filter(|_| watched >= WATCH && share < 1.0)
    }
}

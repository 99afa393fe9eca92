//! Working on several items at once, and handing on their results in order.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, ScopedJoinHandle};

use rayon::prelude::*;

use crate::{Error, Result};

/// For work that computes: `width` items at a time, on the current rayon pool.
pub fn in_groups<T: Send, R: Send>(
    width: usize,
    mut items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> Result<R> + Sync,
    mut sink: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    loop {
        let group: Vec<T> = items.by_ref().take(width).collect::<Result<_>>()?;
        if group.is_empty() {
            return Ok(());
        }
        let results: Vec<R> = group.into_par_iter().map(&work).collect::<Result<_>>()?;
        results.into_iter().try_for_each(&mut sink)?;
    }
}

/// For work that waits: up to `width` items in flight, each on a thread of its own, while this one
/// makes the next. After an error, `ended` tells those in flight to stop.
pub fn overlapped<T: Send, R: Send>(
    width: usize,
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> Result<R> + Sync,
    mut sink: impl FnMut(R) -> Result<()>,
    ended: &AtomicBool,
) -> Result<()> {
    let join = |thread: ScopedJoinHandle<Result<R>>| {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    std::thread::scope(|scope| {
        let (work, mut flying) = (&work, VecDeque::new());
        let feed = || {
            for item in items {
                let item = item?;
                let oldest = if flying.len() < width { None } else { flying.pop_front() };
                let result = oldest.map(join).transpose()?;
                let thread = Builder::new().spawn_scoped(scope, move || work(item));
                flying.push_back(thread.map_err(Error::machine)?);
                result.map_or(Ok(()), &mut sink)?;
            }
            flying.into_iter().try_for_each(|thread| sink(join(thread)?))
        };
        feed().inspect_err(|_| ended.store(true, Ordering::Relaxed))
    })
}

//! Sharing batches out over cards.

use std::sync::{Condvar, Mutex, PoisonError};

use super::{Card, Stream, driver, lock};
use crate::Result;

/// Batches in flight on a card: one arrives, one is worked on, and one leaves.
pub const LANES: usize = 3;

/// Keys `K` on each card, and on each of its lanes a stream with scratch memory `S`.
pub struct Pool<K, S> {
    keys: Vec<K>,
    /// The idle lanes of each card.
    idle: Mutex<Vec<Vec<(Stream, S)>>>,
    returned: Condvar,
}

impl<K, S> Pool<K, S> {
    pub(super) fn new(
        cards: &[Card],
        mut keys: impl FnMut(&Card, &mut Stream) -> Result<K>,
        mut scratch: impl FnMut(&Card) -> Result<S>,
    ) -> Result<Self> {
        let (mut resident, mut idle) = (Vec::new(), Vec::new());
        for card in cards {
            let mut stream = Stream::new(card)?;
            resident.push(keys(card, &mut stream)?);
            stream.wait()?;
            let lanes = (0..LANES).map(|_| Ok((Stream::new(card)?, scratch(card)?)));
            idle.push(lanes.collect::<Result<_>>()?);
        }
        Ok(Self { keys: resident, idle: Mutex::new(idle), returned: Condvar::new() })
    }

    /// Does `work` on an idle lane of the least busy card, and waits for all that it queued.
    ///
    /// `work` must not call rayon, which could steal a job that waits for this very lane.
    pub fn run<R>(&self, work: impl FnOnce(&mut Stream, &K, &mut S) -> Result<R>) -> Result<R> {
        driver::check_process()?;
        let mut lease = Lease { pool: self, card: 0, lane: None };
        let mut idle = lock(&self.idle);
        let (stream, scratch) = loop {
            lease.card = (0..idle.len()).rev().max_by_key(|&card| idle[card].len()).unwrap_or(0);
            match idle[lease.card].pop() {
                Some(lane) => break lease.lane.insert(lane),
                None => idle = self.returned.wait(idle).unwrap_or_else(PoisonError::into_inner),
            }
        };
        drop(idle);
        let result = work(stream, &self.keys[lease.card], scratch);
        let ended = stream.wait();
        result.and_then(|result| ended.map(|()| result))
    }
}

/// Gives a lane back, even after a panic in a caller's progress report.
struct Lease<'a, K, S> {
    pool: &'a Pool<K, S>,
    card: usize,
    lane: Option<(Stream, S)>,
}

impl<K, S> Drop for Lease<'_, K, S> {
    fn drop(&mut self) {
        lock(&self.pool.idle)[self.card].extend(self.lane.take());
        self.pool.returned.notify_one();
    }
}

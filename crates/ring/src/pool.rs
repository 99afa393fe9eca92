//! Scratch memory for parallel tasks.

use std::sync::{Mutex, PoisonError};

/// Scratch memory that parallel tasks borrow in turn, so that each thread allocates it once.
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    /// Runs `task` on an idle item, or on a new one.
    pub fn with<R>(&self, new: impl FnOnce() -> T, task: impl FnOnce(&mut T) -> R) -> R {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let item = idle().pop();
        let mut item = item.unwrap_or_else(new);
        let result = task(&mut item);
        idle().push(item);
        result
    }
}

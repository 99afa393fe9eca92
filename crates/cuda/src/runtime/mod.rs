//! Cards, their memory and streams, and the compiler: all that does not depend on an engine.

mod card;
mod compiler;
mod driver;
mod gpus;
mod kernel;
mod limits;
mod nvrtc;
mod pool;
mod stream;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use card::{Buffer, Card};
pub use compiler::{Compiled, Compiler, Source, add_nvrtc_directory};
pub use gpus::Gpus;
pub use kernel::{Argument, Kernel, Module};
pub use limits::{Limits, Resources, Shape};
pub use pool::Pool;
pub use stream::Stream;

/// Nothing here leaves its data half changed, so a panic elsewhere need not spread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

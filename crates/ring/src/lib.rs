//! Vector arithmetic and polynomial transforms for manyboot.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

mod buffer;
mod columns;
mod complex;
pub mod fft;
pub mod lanewise;
pub mod modular;
mod pool;
mod prefetch;
pub mod simd;

pub use buffer::Buffer;
pub use columns::{Columns, Entries};
pub use complex::{Complex, Vector};
pub use pool::Pool;
pub use prefetch::Prefetch;

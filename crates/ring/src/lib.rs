//! Vector arithmetic and polynomial transforms for manyboot.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.

mod buffer;
mod complex;
pub mod fft;
pub mod modular;
pub mod simd;

pub use buffer::{Buffer, Pool};
pub use complex::{Complex, Vector};

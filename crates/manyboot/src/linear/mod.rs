//! Arithmetic on encrypted arrays that needs no key: every operation is a weighted sum.

mod bounds;
mod clear;
mod combine;
mod operand;
mod operations;
mod rearrange;
mod shapes;

pub(crate) use bounds::Bounds;
pub use clear::ClearArray;

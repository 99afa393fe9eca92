//! Fourier transforms in doubles.
//!
//! Both transforms walk a splitting tree: a polynomial modulo x^n - c becomes its remainders modulo
//! x^(n/2) - sqrt(c) and x^(n/2) + sqrt(c), three levels at a time. Outputs stay in the tree's
//! order, since products do not care. Inverses are not normalised.

mod butterfly;
mod filter;
mod negacyclic;
mod tree;
mod windows;

pub use filter::{Filter, FilterScratch};
pub use negacyclic::Fft;
pub use tree::Tree;

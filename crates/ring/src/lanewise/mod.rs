//! Exact arithmetic modulo X^N + 1 and one prime, with a polynomial of its own in each lane.
//!
//! Lanes never meet, so nothing is shuffled, twiddles and keys are shared by all lanes, and the
//! order of a spectrum is the same on every instruction set.

mod field;
mod ntt;

pub use field::{Field, Montgomery};
pub use ntt::{Arithmetic, Ntt};

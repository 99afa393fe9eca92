//! Exact arithmetic modulo primes: scalars, vectors, transforms and residue number systems.
//!
//! [`RnsRing`] multiplies polynomials modulo X^n - 1 or X^n + 1, for any n, and modulo a product of
//! 49-bit primes. It keeps residues in doubles, where a fused multiply-add gives exact products on
//! every instruction set. [`IncompleteNtt`] is the transform modulo a small prime that the circulant
//! engine evaluates under encryption.

mod butterfly;
mod incomplete;
mod modulus;
mod ntt;
mod poly;
mod reducer;
mod rns;

pub use incomplete::IncompleteNtt;
pub use modulus::Modulus;
pub use ntt::Scratch;
pub use poly::RnsPoly;
pub use reducer::Reducer;
pub use rns::{MAX_DEGREE, PRIME_BITS, RnsRing, Wrap};

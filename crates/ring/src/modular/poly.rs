//! Storage for polynomials in a residue number system.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use zeroize::Zeroize;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([f64; 8]);

// SAFETY: doubles are zeroable.
unsafe impl Zeroable for Line {}
// SAFETY: eight doubles fill the 64 bytes, which leaves no padding.
unsafe impl Pod for Line {}

/// Doubles on the heap, aligned for any vector. Unlike a [`Buffer`](crate::Buffer), it can grow,
/// and it costs no system call.
#[derive(Clone, Default)]
pub(super) struct Aligned(Vec<Line>);

impl Aligned {
    /// Cuts to `len`, a multiple of 8, or adds zeros.
    pub fn resize(&mut self, len: usize) {
        self.0.resize(len / 8, Line::zeroed());
    }

    /// The first `len` doubles, of any value.
    pub fn at_least(&mut self, len: usize) -> &mut [f64] {
        self.resize(len.max(self.len()));
        &mut self[..len]
    }

    pub fn zeroize(&mut self) {
        self.iter_mut().zeroize();
    }
}

impl Deref for Aligned {
    type Target = [f64];
    #[inline(always)]
    fn deref(&self) -> &[f64] {
        cast_slice(&self.0)
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        cast_slice_mut(&mut self.0)
    }
}

/// The coefficients of a polynomial modulo each of the first few primes of an
/// [`RnsRing`](super::RnsRing), as signed integers of magnitude at most about q / 2.
pub struct RnsPoly {
    degree: usize,
    /// The degree, padded with zeros to the size of the transform.
    size: usize,
    primes: usize,
    data: Aligned,
}

impl RnsPoly {
    pub(super) fn zero(degree: usize, size: usize, primes: usize) -> Self {
        let mut poly = Self { degree, size, primes, data: Aligned::default() };
        poly.set_primes(primes);
        poly
    }

    /// Primes in its modulus.
    pub fn primes(&self) -> usize {
        self.primes
    }

    /// Forgets the residues past `primes`, or adds residues that are yet to be written.
    pub fn set_primes(&mut self, primes: usize) {
        self.data.at_least(primes * self.size);
        self.primes = primes;
    }

    /// The coefficients modulo one prime.
    pub fn residues(&self, prime: usize) -> &[f64] {
        &self.padded(prime)[..self.degree]
    }

    /// The coefficients modulo one prime. They must stay integers within q / 2.
    pub fn residues_mut(&mut self, prime: usize) -> &mut [f64] {
        let degree = self.degree;
        &mut self.padded_mut(prime)[..degree]
    }

    /// The residues as a transform takes them, with zeros after the last.
    pub fn padded(&self, prime: usize) -> &[f64] {
        &self.data[..self.primes * self.size][prime * self.size..][..self.size]
    }

    pub(super) fn padded_mut(&mut self, prime: usize) -> &mut [f64] {
        &mut self.data[..self.primes * self.size][prime * self.size..][..self.size]
    }

    /// The padded residues modulo `prime`, and modulo the last prime, which is a later one.
    pub(super) fn with_last(&mut self, prime: usize) -> (&mut [f64], &[f64]) {
        let (others, last) = self.data.split_at_mut((self.primes - 1) * self.size);
        (&mut others[prime * self.size..][..self.size], &last[..self.size])
    }
}

/// A copy takes no more memory than its primes need.
impl Clone for RnsPoly {
    fn clone(&self) -> Self {
        let lines = self.data.0[..self.primes * self.size / 8].to_vec();
        Self { data: Aligned(lines), ..*self }
    }
}

impl Zeroize for RnsPoly {
    fn zeroize(&mut self) {
        self.data.zeroize();
    }
}

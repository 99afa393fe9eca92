//! Storage for polynomials in a residue number system.

use std::ops::{Deref, DerefMut, Range};

use zeroize::Zeroize;

/// Doubles on the heap, aligned for any vector. Unlike a [`Buffer`](crate::Buffer), it can grow,
/// and it costs no system call. It skips to a boundary itself, as the allocator's aligned blocks
/// are seldom reused and would waste half as much memory again.
#[derive(Default)]
pub(super) struct Aligned {
    storage: Vec<f64>,
    used: Range<usize>,
}

impl Aligned {
    pub fn zeroed(len: usize) -> Self {
        const LINE: usize = 64;
        let storage = vec![0.0; len + LINE / size_of::<f64>()];
        let start = storage.as_ptr().addr().wrapping_neg() % LINE / size_of::<f64>();
        Self { storage, used: start..start + len }
    }

    /// The first `len` doubles. Any that are new are zero.
    pub fn at_least(&mut self, len: usize) -> &mut [f64] {
        if len > self.len() {
            let mut old = std::mem::replace(self, Self::zeroed(len));
            self[..old.len()].copy_from_slice(&old);
            old.zeroize();
        }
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
        &self.storage[self.used.clone()]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.used.clone()]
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
        Self { degree, size, primes, data: Aligned::zeroed(primes * size) }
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
        let mut copy = Self::zero(self.degree, self.size, self.primes);
        copy.data.copy_from_slice(&self.data[..self.primes * self.size]);
        copy
    }
}

impl Zeroize for RnsPoly {
    fn zeroize(&mut self) {
        self.data.zeroize();
    }
}

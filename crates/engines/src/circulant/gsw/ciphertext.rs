//! Ciphertexts as coefficients, and the operations that only change their modulus.

use manyboot_lattice::{MaskStream, Seed};
use manyboot_ring::modular::{PRIME_BITS, RnsPoly};

use super::{Gadget, Scheme};

/// A circulant-LWE ciphertext.
#[derive(Clone)]
pub struct Clwe {
    /// The mask.
    pub mask: RnsPoly,
    /// The body.
    pub body: RnsPoly,
}

/// A GSW ciphertext of m: a row for each digit that encrypts -s m, and then as many for m.
///
/// A key-switching key has the same form, with only the first half of the rows.
#[derive(Clone)]
pub struct Gsw {
    /// Its shape.
    pub gadget: Gadget,
    /// The residues, modulo the covered primes, of the factor that undoes what
    /// [shrinking](Scheme::shrink) has done to the message.
    pub correction: Vec<u64>,
    /// Each encrypts its message times the gadget's entry.
    pub rows: Vec<Clwe>,
}

impl Gsw {
    /// A ciphertext that needs no correction.
    pub fn new(gadget: Gadget, rows: Vec<Clwe>) -> Self {
        Self { gadget, correction: vec![1; gadget.covered], rows }
    }

    /// The rows that encrypt the message itself.
    pub fn message_rows(&self) -> &[Clwe] {
        &self.rows[self.gadget.digits()..]
    }
}

impl Scheme {
    /// The noiseless ciphertext of a public message.
    pub fn trivial(&self, message: RnsPoly) -> Clwe {
        Clwe { mask: self.ring.zero(message.primes()), body: message }
    }

    /// Mask number `index` of a seed: uniform among the polynomials that vanish at X = 1.
    pub(super) fn mask(&self, seed: &Seed, index: usize, primes: usize) -> RnsPoly {
        let mut stream = MaskStream::new(seed, index as u64);
        let mut words = vec![0; self.ring.degree() - 1];
        let mut mask = self.ring.zero(primes);
        for prime in 0..primes {
            let (q, mut sum) = (self.ring.modulus(prime), 0);
            stream.fill(&mut words);
            let residues = mask.residues_mut(prime);
            for (residue, word) in residues[1..].iter_mut().zip(&words) {
                let mut word = [*word];
                while word[0] % (1 << PRIME_BITS) >= q.get() {
                    stream.fill(&mut word);
                }
                let value = word[0] % (1 << PRIME_BITS);
                sum += u128::from(value);
                *residue = q.centre(value) as f64;
            }
            residues[0] = -q.centre((sum % u128::from(q.get())) as u64) as f64;
        }
        mask
    }

    /// Modulus switching, down to the first `primes`.
    pub fn rescale(&self, ciphertext: &mut Clwe, primes: usize) {
        self.ring.rescale(&mut ciphertext.mask, primes);
        self.ring.rescale(&mut ciphertext.body, primes);
    }

    /// Shrinking: a ciphertext of the same message modulo the first `primes`, with the same
    /// relative noise. It loses the rows of the digits that go, which must go whole.
    pub fn shrink(&self, gsw: &Gsw, primes: usize) -> Gsw {
        let old = gsw.gadget;
        let gadget = Gadget { primes, covered: old.covered.min(primes), ..old };
        assert!(primes >= old.covered || primes.is_multiple_of(old.width), "a digit is cut");
        let kept = gsw.rows.chunks(old.digits()).flat_map(|half| &half[..gadget.digits()]);
        let rows = kept.cloned().map(|mut row| {
            self.rescale(&mut row, primes);
            row.clone()
        });
        // The entries of the digits that stay have been divided by the digits that went.
        let correction = (0..gadget.covered).map(|prime| {
            let divisor = self.ring.product_of(gadget.covered..old.covered, prime);
            self.ring.modulus(prime).mul(gsw.correction[prime], divisor)
        });
        Gsw { gadget, correction: correction.collect(), rows: rows.collect() }
    }
}

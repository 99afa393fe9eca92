//! GSW ciphertexts as bytes: a seed for all the masks, and then the bodies.

use manyboot_lattice::{SecretRng, Seeded};
use rayon::prelude::*;

use super::{Bank, Clwe, Gadget, Gsw, Message, Scheme, Secret};

/// The bytes of a residue, least significant first.
const WORD: usize = 7;

/// The shape of a list of stored ciphertexts. Bodies go by ciphertext, row, prime and coefficient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    /// The degree p.
    pub degree: usize,
    /// The gadget of each ciphertext.
    pub gadget: Gadget,
    /// The rows of each.
    pub rows: usize,
    /// How many there are.
    pub count: usize,
}

impl Stored {
    /// The length of the list in bytes.
    pub fn bytes(self) -> usize {
        Seeded::SEED_LEN + self.count * self.bytes_each()
    }

    /// The bytes that each ciphertext takes once it is transformed.
    pub fn transformed_bytes_each(self) -> usize {
        Bank::bytes(self.degree, self.gadget, self.rows)
    }

    fn bytes_each(self) -> usize {
        self.rows * self.gadget.primes * self.degree * WORD
    }

    /// Encrypts `message` of each index, in parallel.
    pub fn write<'a>(
        self,
        scheme: &Scheme,
        secret: &Secret,
        message: impl Fn(usize) -> Message<'a> + Sync,
        rng: &mut SecretRng,
    ) -> Vec<u8> {
        let (seed, rngs) = (rng.seed(), rng.fork());
        let mut bytes = vec![0; self.bytes()];
        let (head, bodies) = bytes.split_at_mut(seed.len());
        head.copy_from_slice(&seed);
        bodies.par_chunks_mut(self.bytes_each()).enumerate().for_each(|(index, bytes)| {
            let (masks, rng) = ((&seed, index * self.rows), &mut rngs(index));
            let gsw = secret.encrypt_seeded(scheme, self.gadget, message(index), masks, rng);
            assert_eq!(gsw.rows.len(), self.rows);
            for (k, bytes) in bytes.chunks_exact_mut(self.degree * WORD).enumerate() {
                let (row, prime) = (k / self.gadget.primes, k % self.gadget.primes);
                let (q, residues) =
                    (scheme.ring.modulus(prime), gsw.rows[row].body.residues(prime));
                for (word, &residue) in bytes.chunks_exact_mut(WORD).zip(residues) {
                    word.copy_from_slice(&q.reduce(residue as i64).to_le_bytes()[..WORD]);
                }
            }
        });
        bytes
    }

    /// One ciphertext of a list of the right length. Any bytes give some ciphertext.
    pub fn read(self, scheme: &Scheme, bytes: &[u8], index: usize) -> Gsw {
        let (seed, bodies) = Seeded::split(bytes);
        let own = &bodies[index * self.bytes_each()..][..self.bytes_each()];
        let rows = own.chunks_exact(own.len() / self.rows).enumerate().map(|(row, bytes)| {
            let mut body = scheme.ring.zero(self.gadget.primes);
            for (prime, bytes) in bytes.chunks_exact(self.degree * WORD).enumerate() {
                let q = scheme.ring.modulus(prime);
                for (residue, word) in
                    body.residues_mut(prime).iter_mut().zip(bytes.chunks_exact(WORD))
                {
                    let mut full = [0; 8];
                    full[..WORD].copy_from_slice(word);
                    *residue = q.centre(u64::from_le_bytes(full).min(q.get())) as f64;
                }
            }
            Clwe { mask: scheme.mask(seed, index * self.rows + row, self.gadget.primes), body }
        });
        Gsw::new(self.gadget, rows.collect())
    }

    /// Transforms the whole list.
    pub fn load(self, scheme: &Scheme, bytes: &[u8]) -> Bank {
        let mut bank = Bank::new(scheme, self.gadget, self.rows, self.count);
        bank.fill(scheme, self.count, |index| self.read(scheme, bytes, index));
        bank
    }
}

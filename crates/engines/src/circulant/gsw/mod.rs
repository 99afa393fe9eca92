//! GSW encryption over the circulant ring Z_Q\[X\]/(X^p - 1), with Q a product of primes.
//!
//! The phase of a ciphertext is its body minus its mask times the secret. Secrets, masks and noise
//! all vanish at X = 1, and every message has a public value there. Otherwise evaluating a
//! ciphertext at 1 would give an LWE sample of dimension one.

mod bank;
mod ciphertext;
mod dot;
mod gadget;
mod product;
mod secret;
mod stored;
mod switch;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use manyboot_ring::Pool;
use manyboot_ring::modular::{Modulus, RnsPoly, RnsRing, Scratch, Wrap};
use manyboot_ring::simd::Isa;

pub use bank::{Bank, Prepared};
pub use ciphertext::{Clwe, Gsw};
pub use dot::{DotKeys, Steps};
pub use gadget::Gadget;
pub use secret::{Message, NOISE_SIGMA, SECRET_SIGMA, Secret};
pub use stored::Stored;

/// Homomorphic operations done so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    /// External products.
    pub products: u64,
    /// Key switches, one for each automorphism.
    pub switches: u64,
}

/// The ring, and every operation that needs no secret.
pub struct Scheme {
    ring: RnsRing,
    p: Modulus,
    /// The powers of a generator of the units modulo p, and the inverse of that table.
    powers: Vec<usize>,
    logarithms: Vec<usize>,
    workspaces: Pool<Workspace>,
    products: AtomicU64,
    switches: AtomicU64,
}

struct Workspace {
    scratch: Scratch,
    /// Takes each result, and is then swapped with the operand.
    spare: Clwe,
}

impl Scheme {
    /// The scheme of degree `p`, below 2^17, for moduli of up to `primes` primes.
    pub fn new(isa: Isa, p: Modulus, primes: usize) -> Self {
        let degree = p.get() as usize;
        let generator = p.root_of_unity(p.get() - 1).expect("the units of a field are cyclic");
        let powers: Vec<_> = p.powers(generator).take(degree - 1).map(|x| x as usize).collect();
        let mut logarithms = vec![0; degree];
        powers.iter().enumerate().for_each(|(log, &power)| logarithms[power] = log);
        Self {
            ring: RnsRing::new(isa, degree, Wrap::Cyclic, primes),
            p,
            powers,
            logarithms,
            workspaces: Pool::default(),
            products: AtomicU64::new(0),
            switches: AtomicU64::new(0),
        }
    }

    /// The ring of its ciphertexts.
    pub fn ring(&self) -> &RnsRing {
        &self.ring
    }

    /// The operations done so far.
    pub fn counts(&self) -> Counts {
        Counts { products: self.products.load(Relaxed), switches: self.switches.load(Relaxed) }
    }

    /// X^`exponent`, for an exponent below p.
    pub fn monomial(&self, exponent: usize, primes: usize) -> RnsPoly {
        self.ring.embed((0..).map(|i| f64::from(u8::from(i == exponent))), primes)
    }

    /// `poly`(X^`unit`).
    pub fn permuted(&self, poly: &RnsPoly, unit: usize) -> RnsPoly {
        let mut out = self.ring.zero(poly.primes());
        self.permute(poly, unit, &mut out);
        out
    }

    fn permute(&self, poly: &RnsPoly, unit: usize, out: &mut RnsPoly) {
        let (p, stride) = (self.ring.degree(), self.p.inverse(unit as u64) as usize);
        out.set_primes(poly.primes());
        for prime in 0..poly.primes() {
            let (source, mut index) = (poly.residues(prime), 0);
            for out in out.residues_mut(prime) {
                *out = source[index];
                index = (index + stride).min((index + stride).wrapping_sub(p));
            }
        }
    }

    fn with_workspace<R>(&self, task: impl FnOnce(&mut Workspace) -> R) -> R {
        let spare = || self.trivial(self.ring.zero(0));
        self.workspaces.with(|| Workspace { scratch: Scratch::default(), spare: spare() }, task)
    }
}

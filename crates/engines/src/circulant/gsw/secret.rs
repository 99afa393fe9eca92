//! Circulant-LWE secrets and samples.

use manyboot_lattice::{SecretRng, Seed};
use manyboot_ring::Buffer;
use manyboot_ring::modular::{RnsPoly, Scratch};
use zeroize::Zeroizing;

use super::{Clwe, Gadget, Gsw, Scheme};

/// The standard deviation of a secret's coefficients, before the product by 1 - X.
pub const SECRET_SIGMA: f64 = 3.2;

/// The standard deviation of fresh noise, before the product by 1 - X.
pub const NOISE_SIGMA: f64 = 1.0;

/// What may be encrypted under a secret s: polynomials whose value at X = 1 is public.
#[derive(Clone, Copy)]
pub enum Message<'a> {
    /// A GSW ciphertext of X to this power, below p.
    Power(usize),
    /// A GSW ciphertext of -s.
    MinusSecret,
    /// The key that switches from this secret to s.
    Switch(&'a Secret),
    /// The key that switches from s(X^u) to s, for this u.
    Automorphism(usize),
    /// The key that switches from this secret z and multiplies by -s at once: s z and -s.
    Cross(&'a Secret),
}

/// (1 - X) times a Gaussian polynomial. It is wiped on drop, and cannot be printed.
pub struct Secret {
    poly: Zeroizing<RnsPoly>,
    /// Its transform modulo each prime.
    transformed: Zeroizing<Buffer>,
}

/// (1 - X) times a polynomial of rounded Gaussians.
fn small(scheme: &Scheme, sigma: f64, primes: usize, rng: &mut SecretRng) -> Zeroizing<RnsPoly> {
    let normals = std::iter::repeat_with(|| rng.normal_pair()).flatten();
    let mut drawn = Zeroizing::new(Vec::with_capacity(scheme.ring.degree()));
    drawn.extend(normals.take(scheme.ring.degree()).map(|x| (sigma * x).round()));
    let previous = drawn.last().into_iter().chain(drawn.iter());
    Zeroizing::new(scheme.ring.embed(drawn.iter().zip(previous).map(|(x, y)| x - y), primes))
}

impl Secret {
    /// Draws a secret for moduli of up to `primes` primes.
    pub fn sample(scheme: &Scheme, primes: usize, rng: &mut SecretRng) -> Self {
        let (poly, len) = (small(scheme, SECRET_SIGMA, primes, rng), scheme.ring.entry_len());
        let mut transformed = Zeroizing::new(Buffer::zeroed(primes * len));
        let mut scratch = Zeroizing::new(Scratch::default());
        for (prime, matrix) in transformed.chunks_exact_mut(len).enumerate() {
            scheme.ring.prepare(prime, &poly, matrix, 0, &mut scratch);
        }
        Self { poly, transformed }
    }

    /// The secret itself.
    pub fn coefficients(&self) -> &[f64] {
        self.poly.residues(0)
    }

    /// The product of `poly` and the secret.
    pub fn times(&self, scheme: &Scheme, poly: &RnsPoly) -> Zeroizing<RnsPoly> {
        let mut product = Zeroizing::new(scheme.ring.zero(poly.primes()));
        let mut scratch = Zeroizing::new(Scratch::default());
        let matrices = self.transformed.chunks_exact(scheme.ring.entry_len());
        for (prime, matrix) in (0..poly.primes()).zip(matrices) {
            let (inputs, outputs) = (&[poly.padded(prime)], &mut [&mut *product]);
            scheme.ring.multiply(prime, inputs, matrix, outputs, &mut scratch);
        }
        product
    }

    /// The message of a ciphertext plus its noise.
    pub fn phase(&self, scheme: &Scheme, ciphertext: &Clwe) -> Zeroizing<RnsPoly> {
        let mut phase = Zeroizing::new(ciphertext.body.clone());
        scheme.ring.subtract(&mut phase, &self.times(scheme, &ciphertext.mask));
        phase
    }

    /// Decrypts a GSW ciphertext of a power of X: the place of the largest coefficient of a row.
    pub fn exponent(&self, scheme: &Scheme, gsw: &Gsw) -> usize {
        let phase = scheme.ring.lift(&self.phase(scheme, &gsw.message_rows()[0]));
        (0..phase.len()).max_by(|&i, &j| phase[i].abs().total_cmp(&phase[j].abs())).unwrap_or(0)
    }

    /// Encrypts with fresh masks.
    pub fn encrypt(
        &self,
        scheme: &Scheme,
        gadget: Gadget,
        message: Message,
        rng: &mut SecretRng,
    ) -> Gsw {
        self.encrypt_seeded(scheme, gadget, message, (&rng.seed(), 0), rng)
    }

    /// Encrypts with the masks of a seed from an index on. No mask may be used twice.
    pub(super) fn encrypt_seeded(
        &self,
        scheme: &Scheme,
        gadget: Gadget,
        message: Message,
        (seed, first): (&Seed, usize),
        rng: &mut SecretRng,
    ) -> Gsw {
        let (ring, mut rows) = (&scheme.ring, Vec::new());
        for part in self.parts(scheme, message, gadget.primes) {
            for digit in 0..gadget.digits() {
                let mask = scheme.mask(seed, first + rows.len(), gadget.primes);
                let mut body = self.times(scheme, &mask);
                ring.add(&mut body, &small(scheme, NOISE_SIGMA, gadget.primes, rng));
                for (prime, factor) in gadget.factors(ring, digit).into_iter().enumerate() {
                    ring.add_multiple(prime, &mut body, factor, &part);
                }
                rows.push(Clwe { mask, body: (*body).clone() });
            }
        }
        Gsw::new(gadget, rows)
    }

    /// What multiplies the mask of an operand, and then, but for a key switch, its body.
    fn parts(&self, scheme: &Scheme, message: Message, primes: usize) -> Vec<Zeroizing<RnsPoly>> {
        let minus = |poly: &RnsPoly| {
            let mut negated = Zeroizing::new(scheme.ring.zero(primes));
            scheme.ring.subtract(&mut negated, poly);
            negated
        };
        let cross = |from: &Self| vec![self.times(scheme, &from.poly), minus(&self.poly)];
        match message {
            Message::Power(exponent) => {
                let monomial = Zeroizing::new(scheme.monomial(exponent, primes));
                vec![minus(&self.times(scheme, &monomial)), monomial]
            }
            Message::MinusSecret => cross(self),
            Message::Cross(from) => cross(from),
            Message::Switch(from) => vec![minus(&from.poly)],
            Message::Automorphism(u) => {
                vec![minus(&Zeroizing::new(scheme.permuted(&self.poly, u)))]
            }
        }
    }
}

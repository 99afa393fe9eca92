//! Ring packing: a batch of LWE ciphertexts becomes one RLWE ciphertext modulo p.
//!
//! The key encrypts each coefficient of the users' secret times the worth of each digit. Digit j of
//! word i of every mask, read as a polynomial, multiplies row (i, j). Products are taken over the
//! integers: they stay below half of one 49-bit prime.

use manyboot_lattice::{GlweSecret, LweBatch, Packed, SecretRng};
use manyboot_ring::Buffer;
use manyboot_ring::modular::{RnsPoly, RnsRing, Scratch, Wrap};
use manyboot_ring::simd::Isa;
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::{Params, words};

/// Terms of up to 2^31 that one sum may have.
const MAX_TERMS: usize = 1 << 16;

pub(super) struct Packing {
    params: Params,
    ring: RnsRing,
}

fn to_words(poly: &RnsPoly) -> impl Iterator<Item = u32> {
    poly.residues(0).iter().map(|&x| x as i64 as u32)
}

impl Packing {
    pub fn new(isa: Isa, params: Params) -> Self {
        Self { params, ring: RnsRing::new(isa, params.slots, Wrap::Negacyclic, 1) }
    }

    pub fn key_len(params: &Params) -> usize {
        let rows = params.user_key().degree * params.switch_bits as usize;
        words::section_len(rows * params.slots)
    }

    fn embed(&self, words: impl Iterator<Item = u32>) -> RnsPoly {
        self.ring.embed(words.map(|word| f64::from(word as i32)), 1)
    }

    fn mask(&self, seed: &[u8; 32], row: usize) -> RnsPoly {
        let mut mask = vec![0; self.ring.degree()];
        words::mask(seed, row, &mut mask);
        self.embed(mask.into_iter())
    }

    pub fn generate(&self, user: &GlweSecret, packed: &GlweSecret, rng: &mut SecretRng) -> Vec<u8> {
        let (ring, bits) = (&self.ring, self.params.switch_bits);
        let secret = Zeroizing::new(ring.embed(packed.coefficients().iter().map(|&z| z.into()), 1));
        let mut matrix = Zeroizing::new(Buffer::zeroed(ring.entry_len()));
        ring.prepare(0, &secret, &mut matrix, 0, &mut Zeroizing::new(Scratch::default()));
        let (levels, spec) = (bits as usize, self.params.packed_key());
        words::section(user.degree(), levels * ring.degree(), rng, |seed, input, rng| {
            let mut scratch = Zeroizing::new(Scratch::default());
            let mut product = Zeroizing::new(ring.zero(1));
            let mut bodies = Vec::with_capacity(levels * ring.degree());
            for level in 0..levels {
                let mask = self.mask(seed, input * levels + level);
                ring.multiply(0, &[mask.padded(0)], &matrix, &mut [&mut product], &mut scratch);
                let noise = words::noise(&spec, rng);
                bodies.extend(to_words(&product).zip(noise).map(|(x, e)| x.wrapping_add(e)));
                let message = words::scaled(user.coefficients()[input].into(), bits, level);
                let constant = &mut bodies[level * ring.degree()];
                *constant = constant.wrapping_add(message);
            }
            bodies
        })
    }

    pub fn pack(&self, key: &[u8], inputs: &LweBatch) -> Packed {
        let (slots, dimension) = (self.ring.degree(), self.params.user_key().degree);
        assert!(inputs.dimension() == dimension && inputs.count() <= slots, "not one batch");
        let share = dimension.div_ceil(rayon::current_num_threads());
        let starts = (0..dimension).into_par_iter().step_by(share);
        let sums: Vec<_> = starts
            .map(|start| self.sum(key, inputs, start..dimension.min(start + share)))
            .collect();
        let p = self.params.p;
        let finish = |column: usize, index: usize, word: u32| {
            let word = sums.iter().fold(word, |x, sum| x.wrapping_sub(sum[column][index]));
            words::switch_modulus(word, p) as u32
        };
        Packed {
            modulus: p as u32,
            mask: (0..slots).map(|index| finish(0, index, 0)).collect(),
            body: inputs.rows().zip(0..).map(|(row, i)| finish(1, i, row[dimension])).collect(),
        }
    }

    /// The mask and the body of the sum over some words of the inputs' masks.
    fn sum(&self, key: &[u8], inputs: &LweBatch, columns: std::ops::Range<usize>) -> [Vec<u32>; 2] {
        let (ring, slots, bits) = (&self.ring, self.ring.degree(), self.params.switch_bits);
        let ((seed, bodies), levels) = (words::parse(key), Vec::from_iter(0..bits as usize));
        let mut matrix = Buffer::zeroed(2 * levels.len() * ring.entry_len());
        let (mut mask, mut body, mut scratch) = (ring.zero(1), ring.zero(1), Scratch::default());
        let mut sums = [vec![0u32; slots], vec![0; slots]];
        for column in columns {
            let digits: Vec<_> =
                inputs.rows().map(|row| words::digits(row[column], bits)).collect();
            for group in levels.chunks(MAX_TERMS / slots) {
                let matrix = &mut matrix[..2 * group.len() * ring.entry_len()];
                let mut polys = Vec::new();
                for (index, &level) in group.iter().enumerate() {
                    let row = column * levels.len() + level;
                    let stored =
                        bodies[row * slots..][..slots].iter().map(|&b| u32::from_le_bytes(b));
                    ring.prepare(0, &self.mask(seed, row), matrix, 2 * index, &mut scratch);
                    ring.prepare(0, &self.embed(stored), matrix, 2 * index + 1, &mut scratch);
                    let digit = |&(plus, minus): &(u32, u32)| {
                        (plus >> level & 1).wrapping_sub(minus >> level & 1)
                    };
                    polys.push(self.embed(digits.iter().map(digit)));
                }
                let polys: Vec<_> = polys.iter().map(|poly| poly.padded(0)).collect();
                ring.multiply(0, &polys, matrix, &mut [&mut mask, &mut body], &mut scratch);
                for (sum, poly) in sums.iter_mut().zip([&mask, &body]) {
                    sum.iter_mut()
                        .zip(to_words(poly))
                        .for_each(|(sum, x)| *sum = sum.wrapping_add(x));
                }
            }
        }
        sums
    }
}

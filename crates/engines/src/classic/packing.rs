//! From users' ciphertexts, each with its own mask under one secret, to a common mask and back.
//!
//! An LWE mask is a polynomial whose product by the secret has the phase in its constant term, so
//! each way is a GLWE key switch. It stays in the accumulator's dimension, where keys have little
//! noise: packing straight into the input key would multiply the key switch's variance by r.

use manyboot_lattice::{Decomposition, Glwe, KeySpec, Multiplier, SecretRng};
use manyboot_ring::Buffer;
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Isa;

use super::keygen::Keyring;
use super::rotation::extract;
use super::torus_rows::{self, MODULUS, Reader};
use super::{CommonLwe, Params};

/// The rows of one body's key.
fn gadgets(params: &Params) -> Decomposition {
    let gadget = params.common_gadget;
    Decomposition { rank: params.accumulator.rank, mask: gadget, body: gadget }
}

fn all_rows(params: &Params) -> usize {
    params.bodies * gadgets(params).mask_rows()
}

/// The lengths of the keys that pack and unpack.
pub fn stored_lens(params: &Params) -> [usize; 2] {
    [params.bodies, 1].map(|bodies| bodies * params.format().len(all_rows(params)))
}

/// Doubles in a [`Key`].
pub fn expanded_len(params: &Params) -> usize {
    all_rows(params) * (params.polys() + params.accumulator.rank + 1) * params.accumulator.degree
}

/// Packing key j holds the user's secret in body j and zero in the others. Unpacking key j holds
/// secret j under the user's.
pub fn encrypt(params: &Params, isa: Isa, keyring: &Keyring, rng: &mut SecretRng) -> [Vec<u8>; 2] {
    let (gadgets, secrets) = (gadgets(params), &keyring.accumulators[..]);
    let (format, rows, each) = (params.format(), all_rows(params), gadgets.mask_rows());
    [
        torus_rows::encrypt(isa, format, secrets, rows, rng, |row, body, out| {
            gadgets.message(row % each, (row / each == body).into(), &secrets[0], out);
        }),
        torus_rows::encrypt(isa, format, &secrets[..1], rows, rng, |row, _, out| {
            gadgets.message(row % each, 1, &secrets[row / each], out);
        }),
    ]
}

/// Both keys, as spectra.
pub struct Key {
    params: Params,
    fft: Fft,
    pack: Buffer,
    unpack: Buffer,
}

impl Key {
    pub fn expand(params: &Params, isa: Isa, pack: &[u8], unpack: &[u8]) -> Self {
        let fft = Fft::new(isa, params.accumulator.degree);
        let [pack, unpack] = [(pack, params.bodies), (unpack, 1)].map(|(stored, bodies)| {
            let row_len = (params.accumulator.rank + bodies) * fft.degree();
            let mut spectra = Buffer::zeroed(all_rows(params) * row_len);
            let mut reader = Reader::new(&fft, params.format(), bodies, stored);
            spectra.chunks_mut(row_len).enumerate().for_each(|(row, out)| reader.read(row, out));
            spectra
        });
        Self { params: params.clone(), fft, pack, unpack }
    }

    /// Puts up to r ciphertexts of one body under one mask. Spare bodies encrypt zero.
    pub fn pack(&self, inputs: &[CommonLwe]) -> CommonLwe {
        let sources = inputs.iter().enumerate().map(|(key, input)| (key, input, 0));
        self.switch(&self.pack, self.params.bodies, sources)
    }

    /// One body, under the user's secret.
    pub fn unpack(&self, input: &CommonLwe, body: usize) -> CommonLwe {
        self.switch(&self.unpack, 1, std::iter::once((body, input, body)))
    }

    /// Each of `sources` names a key, a ciphertext and one of its bodies, and fills the next of the
    /// result's `bodies`.
    fn switch<'a>(
        &self,
        keys: &[f64],
        bodies: usize,
        sources: impl Iterator<Item = (usize, &'a CommonLwe, usize)>,
    ) -> CommonLwe {
        let KeySpec { rank, degree, .. } = self.params.accumulator;
        let shape = KeySpec { rank: rank + bodies - 1, ..self.params.accumulator };
        let (mut multiplier, mut sum) =
            (Multiplier::new(&self.fft, shape.rank), Glwe::zeroed(&shape, 1));
        let poly_len = keys.len() / self.params.bodies / rank;
        for (to, (key, input, from)) in sources.enumerate() {
            let point =
                |word: u64| manyboot_lattice::torus::fraction(word as f64 / input.modulus as f64);
            for (poly, words) in input.mask.chunks(degree).enumerate() {
                let wrapped = words[1..].iter().rev().map(|&word| -point(word));
                let coefficients: Vec<f64> =
                    std::iter::once(point(words[0])).chain(wrapped).collect();
                let rows = &keys[(key * rank + poly) * poly_len..];
                multiplier.add_decomposed(&coefficients, self.params.common_gadget, rows);
            }
            sum.part_mut(rank + to, 0)[0] = point(input.bodies[from]);
        }
        multiplier.drain_into(&mut sum, 0);
        let polys: Vec<_> =
            (0..=shape.rank).map(|p| torus_rows::integers(sum.part(p, 0))).collect();
        extract(&polys, rank, 0, MODULUS)
    }
}

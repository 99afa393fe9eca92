//! Small parameters, and ciphertexts with a common mask.

use manyboot_engines::Secrets;
use manyboot_engines::classic::{CommonLwe, Literal, Params, Product, companion, preset};
use manyboot_lattice::{Distribution, Gadget, SecretRng};

use crate::common::{Rig, isa};

pub fn rig(literal: Literal) -> Rig {
    Rig::new(&Params::new(literal).unwrap(), isa(), 1)
}

pub fn paper(name: &str) -> Literal {
    preset(&format!("paper-bolt-{name}")).unwrap()
}

/// The same product, key switch and noise, with n = 32 and a degree of 256 in each part.
pub fn shrunk(mut literal: Literal) -> Literal {
    literal.accumulator.degree = 256 * literal.parts;
    literal.log2_modulus = literal.log2_modulus.min(9 + literal.parts.ilog2() as usize);
    literal.input.rank = 32;
    literal
}

/// Each product with each secret, with and without a common mask.
pub fn shapes() -> Vec<(&'static str, Literal)> {
    let with_secrets = |mut literal: Literal, secret| {
        (literal.input.secret, literal.accumulator.secret) = (secret, secret);
        literal
    };
    let (mask, body) = (Gadget { base_log: 12, levels: 2 }, Gadget { base_log: 7, levels: 3 });
    let deep = Literal { product: Product::Torus { mask, body }, bodies: 3, ..companion(2) };
    let shapes = [
        ("companion", companion(4)),
        ("gate", preset("gate").unwrap()),
        ("ternary torus, common mask", with_secrets(deep, Distribution::Ternary)),
        ("binary gadget, common mask", with_secrets(paper("g3-r2"), Distribution::Binary)),
        ("binary raised", with_secrets(paper("m1"), Distribution::Binary)),
        ("g1", paper("g1")),
        ("g2", paper("g2")),
        ("g4", paper("g4")),
        ("g5", paper("g5")),
        ("m2-r2", paper("m2-r2")),
        ("m3-r7", paper("m3-r7")),
        ("m6-r2", paper("m6-r2")),
    ];
    shapes.map(|(name, literal)| (name, shrunk(literal))).to_vec()
}

/// A noiseless ciphertext modulo q with one of `values`, over `plaintext_modulus`, in each body.
pub fn encrypt_common(
    params: &Params,
    secrets: &Secrets,
    values: &[u32],
    rng: &mut SecretRng,
) -> CommonLwe {
    let q = 1 << params.log2_modulus;
    let mask: Vec<u64> = (0..params.input.rank).map(|_| rng.below(q)).collect();
    let body = |(&value, secret): (&u32, &[i8])| {
        let product: i64 = mask.iter().zip(secret).map(|(&a, &s)| a as i64 * i64::from(s)).sum();
        (u64::from(value) * (q >> (params.bits + 1))).wrapping_add_signed(product) % q
    };
    let bodies = values.iter().zip(secrets.packed.coefficients().chunks(mask.len())).map(body);
    CommonLwe { modulus: q, bodies: bodies.collect(), mask }
}

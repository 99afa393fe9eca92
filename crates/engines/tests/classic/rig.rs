//! Small parameters, keys and encryption for the tests.

use std::sync::Arc;

use manyboot_engines::classic::{CommonLwe, Literal, Params, Product, companion, preset};
use manyboot_engines::{Engine, Evaluator, Layout, Secrets, Tables};
use manyboot_lattice::{Distribution, Gadget, LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;

pub fn fastest() -> Isa {
    Isa::available()[0]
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

pub fn random(count: usize, bound: usize, rng: &mut SecretRng) -> Vec<u32> {
    (0..count).map(|_| rng.below(bound as u64) as u32).collect()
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

/// Keys of any engine.
pub struct Rig {
    pub layout: Layout,
    pub secrets: Secrets,
    pub evaluator: Box<dyn Evaluator>,
    pub rng: SecretRng,
}

impl Rig {
    pub fn new(literal: Literal, isa: Isa) -> Self {
        Self::of(&Params::new(literal).unwrap(), isa)
    }

    pub fn of(engine: &dyn Engine, isa: Isa) -> Self {
        let mut rng = SecretRng::insecure(1);
        let (secrets, sections) = engine.generate(isa, &mut rng);
        let lengths: Vec<_> = engine.sections().iter().map(|&(_, len)| len).collect();
        assert_eq!(sections.iter().map(Vec::len).collect::<Vec<_>>(), lengths);
        let evaluator = engine.evaluator(isa, Arc::new(sections));
        Self { layout: engine.layout(), evaluator, secrets, rng }
    }

    pub fn encode(&self, values: &[u32]) -> Vec<u32> {
        values.iter().map(|value| value << (32 - self.layout.plaintext_modulus.ilog2())).collect()
    }

    pub fn random(&mut self, count: usize) -> Vec<u32> {
        random(count, self.layout.table_len, &mut self.rng)
    }

    /// Noiseless ciphertexts of points of the torus.
    pub fn encrypt_points(&mut self, points: &[u32]) -> LweBatch {
        let mut batch = LweBatch::zeroed(self.layout.user_key.dimension(), points.len());
        batch.words_mut().fill_with(|| self.rng.word() as u32);
        let phases = batch.phases(&self.secrets.user);
        batch.add_to_bodies(points.iter().zip(phases).map(|(x, phase)| x.wrapping_sub(phase)));
        batch
    }

    pub fn encrypt(&mut self, values: &[u32]) -> LweBatch {
        self.encrypt_points(&self.encode(values))
    }

    pub fn decrypt(&self, batch: &LweBatch) -> Vec<u32> {
        let p = self.layout.plaintext_modulus as f64;
        let value = |phase| (torus::from_u32(phase) * p).round().rem_euclid(p) as u32;
        batch.phases(&self.secrets.user).into_iter().map(value).collect()
    }

    pub fn lookup(&self, inputs: &LweBatch, tables: &[u32], offsets: &[usize]) -> Vec<LweBatch> {
        let tables = self.encode(tables);
        self.evaluator.lookup(inputs, Tables::Clear(&tables), offsets, &|_| true).unwrap()
    }

    /// Looks up every input in a table of its own, and the results in one table.
    pub fn check_lookups(&mut self, count: usize, name: &str) {
        let len = self.layout.table_len;
        let values: Vec<u32> = (0..count).map(|index| (index % len) as u32).collect();
        let (own, inputs) = (self.random(count * len), self.encrypt(&values));
        let first: Vec<u32> = own.chunks(len).zip(&values).map(|(t, &v)| t[v as usize]).collect();
        let results = self.lookup(&inputs, &own, &[0]).remove(0);
        assert_eq!(self.decrypt(&results), first, "{name}");

        let reversal: Vec<u32> = (0..len as u32).rev().collect();
        let second: Vec<u32> = first.iter().map(|&v| reversal[v as usize]).collect();
        assert_eq!(self.decrypt(&self.lookup(&results, &reversal, &[0])[0]), second, "{name}");
    }
}

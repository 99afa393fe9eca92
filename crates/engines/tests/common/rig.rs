//! Keys of an engine with a padding bit, and lookups under them.

use std::sync::Arc;

use manyboot_engines::{Engine, Evaluator, Layout, Secrets, Tables};
use manyboot_lattice::{LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;

use super::random;

pub struct Rig {
    pub layout: Layout,
    pub secrets: Secrets,
    pub evaluator: Box<dyn Evaluator>,
    pub rng: SecretRng,
}

impl Rig {
    pub fn new(engine: &dyn Engine, isa: Isa, seed: u64) -> Self {
        let mut rng = SecretRng::insecure(seed);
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
        let dimension = self.layout.user_key.dimension();
        let mut batch = LweBatch::uniform(dimension, points.len(), &mut self.rng);
        batch.set_phases(&self.secrets.user, points.iter().copied());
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

    pub fn errors(&self, batch: &LweBatch, expected: &[u32]) -> Vec<f64> {
        let pairs = batch.phases(&self.secrets.user).into_iter().zip(self.encode(expected));
        pairs.map(|(phase, point)| torus::from_u32(phase.wrapping_sub(point))).collect()
    }

    pub fn wrong(&self, batch: &LweBatch, expected: &[u32]) -> usize {
        let half_box = 0.5 / self.layout.plaintext_modulus as f64;
        self.errors(batch, expected).iter().filter(|error| error.abs() >= half_box).count()
    }

    pub fn lookup_points(
        &self,
        inputs: &LweBatch,
        points: &[u32],
        offsets: &[usize],
    ) -> Vec<LweBatch> {
        self.evaluator.lookup(inputs, Tables::Clear(points), offsets, &|_| true).unwrap()
    }

    pub fn lookup(&self, inputs: &LweBatch, tables: &[u32]) -> LweBatch {
        self.lookup_points(inputs, &self.encode(tables), &[0]).remove(0)
    }

    /// Looks up every input in a table of its own, and the results in one table.
    pub fn check_lookups(&mut self, count: usize, name: &str) {
        let len = self.layout.table_len;
        let values: Vec<u32> = (0..count).map(|index| (index % len) as u32).collect();
        let (own, inputs) = (self.random(count * len), self.encrypt(&values));
        let first: Vec<u32> = own.chunks(len).zip(&values).map(|(t, &v)| t[v as usize]).collect();
        let results = self.lookup(&inputs, &own);
        assert_eq!(self.decrypt(&results), first, "{name}");

        let reversal: Vec<u32> = (0..len as u32).rev().collect();
        let second: Vec<u32> = first.iter().map(|&v| reversal[v as usize]).collect();
        assert_eq!(self.decrypt(&self.lookup(&results, &reversal)), second, "{name}");
    }

    /// Gates on every input, each a table of three entries for a + b or for 1 - a + b. That is
    /// moved to the table's end, so that 2 finds a negated entry. Each operand is off by its `errors`,
    /// as a share of half a box.
    pub fn check_gates(&mut self, errors: [f64; 2], name: &str) {
        let (len, half) = (self.layout.table_len, self.encode(&[1])[0] / 2);
        let [a, b] = [(0, [0, 1, 0, 1]), (1, [0, 0, 1, 1])].map(|(operand, bits)| {
            let error = (errors[operand] * f64::from(half)) as i32;
            self.encrypt_points(&bits.map(|bit| (2 * half * bit).wrapping_add_signed(error)))
        });
        for (gate, sign, outputs, truth) in [
            ("a NAND b", 1i32, [1u32, 1, 0], [1, 1, 1, 0]),
            ("a AND b", 1, [0, 0, 1], [0, 0, 0, 1]),
            ("a OR b", 1, [0, 1, 1], [0, 1, 1, 1]),
            ("a XOR b", 1, [0, 1, 0], [0, 1, 1, 0]),
            ("b AND NOT a", -1, [0, 0, 1], [0, 0, 1, 0]),
        ] {
            let mut sum = b.clone();
            for (sum, a) in sum.words_mut().iter_mut().zip(a.words()) {
                *sum = sum.wrapping_add(a.wrapping_mul(sign as u32));
            }
            sum.add_to_bodies(self.encode(&[len as u32 - 2 + u32::from(sign < 0); 4]));
            let middle = half * (outputs[0] + outputs[2]);
            let point = |output: u32| (2 * half * output).wrapping_sub(middle);
            let mut table = vec![point(outputs[0]); len];
            table[len - 1] = point(outputs[1]);
            let mut results = self.lookup_points(&sum, &table, &[0]).remove(0);
            results.add_to_bodies([middle; 4]);
            assert_eq!(self.decrypt(&results), truth, "{gate}, {name}");
        }
    }
}

//! Small parameters, and keys with the accumulators' secret kept.

use manyboot_engines::circulant::{Literal, Params, Trial};
use manyboot_engines::{Amortized, Tables};
use manyboot_lattice::{LweBatch, Packed, SecretRng};
use manyboot_ring::simd::Isa;

use crate::common::{isa, random};

/// Sixteen slots and a table of 7, which fail far less than once in 2^64.
pub fn small() -> Literal {
    Literal { window: 16, ..Literal::two_part(257, 7, 16, 0, 2, 3, 20, 8) }
}

pub struct Rig {
    pub params: Params,
    pub trial: Trial,
    rng: SecretRng,
}

impl Rig {
    pub fn on(isa: Isa, literal: Literal) -> Self {
        let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(1));
        Self { params, trial: Trial::new(params, isa, &mut rng), rng }
    }

    pub fn new(literal: Literal) -> Self {
        Self::on(isa(), literal)
    }

    pub fn random(&mut self, count: usize) -> Vec<usize> {
        let values = random(count, self.params.plaintext_modulus, &mut self.rng);
        values.into_iter().map(|value| value as usize).collect()
    }

    pub fn pack(&mut self, values: &[usize]) -> Packed {
        self.trial.server.pack(&self.trial.encrypt(values, &mut self.rng)).unwrap()
    }

    pub fn bootstrap(&self, packed: &Packed, tables: &[usize], offsets: &[usize]) -> Vec<LweBatch> {
        let tables: Vec<_> = tables.iter().map(|&entry| self.params.encode(entry)).collect();
        self.trial.server.bootstrap(packed, Tables::Clear(&tables), offsets, &|_| true).unwrap()
    }

    /// Looks up 0, 1, 2, ... in `count` slots, each in a table of its own.
    #[track_caller]
    pub fn check(&mut self, count: usize) {
        let t = self.params.plaintext_modulus;
        let (values, tables) = (Vec::from_iter((0..count).map(|i| i % t)), self.random(count * t));
        let packed = self.pack(&values);
        let expected: Vec<_> = tables.chunks(t).zip(values).map(|(table, m)| table[m]).collect();
        let found = self.trial.decrypt(&self.bootstrap(&packed, &tables, &[0])[0]);
        assert_eq!(found, expected, "{:?}", self.params);
    }
}

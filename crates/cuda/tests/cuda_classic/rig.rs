//! One key on the CPU and on a simulated card.

use manyboot_cuda::classic::{Bootstrapper, Tiling};
use manyboot_cuda::{Compiler, Gpus, Result};
use manyboot_cuda_harness as harness;
use manyboot_engines::classic::{self, CommonLwe, Literal, Params};
use manyboot_engines::{Engine, Evaluator, Secrets, Tables};
use manyboot_lattice::{LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;

pub fn open(cards: &[usize]) -> Gpus {
    Gpus::with(Compiler::at(harness::load()).unwrap(), cards).unwrap()
}

pub fn paper(name: &str) -> Literal {
    classic::preset(&format!("paper-bolt-{name}")).unwrap()
}

/// With few steps. Their number is an argument of the kernels, so these are the shipped ones.
pub fn short(mut literal: Literal) -> Literal {
    literal.input.rank = 5;
    literal
}

/// With few steps, and a degree of 256 in each part.
pub fn tiny(mut literal: Literal) -> Literal {
    literal.accumulator.degree = 256 * literal.parts;
    literal.log2_modulus = literal.log2_modulus.min(9 + literal.parts.ilog2() as usize);
    short(literal)
}

pub struct Rig {
    pub params: Params,
    pub secrets: Secrets,
    pub cpu: classic::Bootstrapper,
    pub gpu: Bootstrapper,
    pub rng: SecretRng,
}

impl Rig {
    pub fn new(literal: Literal, card: usize, tiling: Option<Tiling>) -> Self {
        let (params, isa) = (Params::new(literal).unwrap(), Isa::available()[0]);
        let mut rng = SecretRng::insecure(1);
        let (secrets, sections) = params.generate(isa, &mut rng);
        let cpu = classic::Bootstrapper::new(&params, isa, &sections);
        let gpu = Bootstrapper::new(&open(&[card]), &params, &sections, tiling).unwrap();
        Self { params, secrets, cpu, gpu, rng }
    }

    /// A table of any points for each of `count` values.
    pub fn tables(&mut self, count: usize) -> Vec<u32> {
        (0..count << self.params.bits).map(|_| self.rng.word() as u32).collect()
    }

    /// Uniform ciphertexts modulo q.
    pub fn common(&mut self, count: usize) -> Vec<CommonLwe> {
        let (modulus, n, r) =
            (1 << self.params.log2_modulus, self.params.input.rank, self.params.bodies);
        let mut words = |len| (0..len).map(|_| self.rng.below(modulus)).collect();
        (0..count).map(|_| CommonLwe { modulus, mask: words(n), bodies: words(r) }).collect()
    }

    /// Noiseless ciphertexts of 0, 1, 2 and so on, modulo the length of a table.
    pub fn counting(&mut self, count: usize) -> LweBatch {
        let bits = self.params.bits;
        let mut batch =
            LweBatch::uniform(self.params.accumulator.dimension(), count, &mut self.rng);
        batch.set_phases(&self.secrets.user, (0..).map(|at| (at % (1 << bits)) << (31 - bits)));
        batch
    }

    /// Holds Algorithm 1 on `count` ciphertexts to the CPU's words.
    pub fn check_bootstrap(&mut self, count: usize, name: &str) {
        let (inputs, tables) = (self.common(count), self.tables(count * self.params.bodies));
        let expected = self.cpu.bootstrap(&inputs, &tables).unwrap().0;
        assert!(self.gpu.bootstrap(&inputs, &tables).unwrap() == expected, "{name}");
    }

    /// The same for lookups, where there is no common mask.
    pub fn check_lookup(&mut self, count: usize, name: &str) {
        let (inputs, tables) = (self.counting(count), self.tables(count));
        let lookup =
            |on: &dyn Evaluator| on.lookup(&inputs, Tables::Clear(&tables), &[1, 0], &|_| true);
        assert!(lookup(&self.gpu).unwrap() == lookup(&self.cpu).unwrap(), "{name}");
    }

    /// The errors of the GPU and of the CPU in `count` lookups with a table each, at every offset.
    pub fn errors(&mut self, count: usize) -> Result<[Vec<f64>; 2]> {
        let (inputs, tables) = (self.counting(count), self.tables(count));
        let (len, offsets) = (1 << self.params.bits, Vec::from_iter(0..1 << self.params.bits));
        let errors = |on: &dyn Evaluator| {
            let results = on.lookup(&inputs, Tables::Clear(&tables), &offsets, &|_| true)?;
            let mut errors = Vec::new();
            for (offset, result) in results.iter().enumerate() {
                for (at, phase) in result.phases(&self.secrets.user).into_iter().enumerate() {
                    let index = at % len + offset;
                    let entry = tables[at * len + index % len];
                    let entry = if index < len { entry } else { entry.wrapping_neg() };
                    errors.push(torus::from_u32(phase.wrapping_sub(entry)));
                }
            }
            Ok(errors)
        };
        Ok([errors(&self.gpu)?, errors(&self.cpu)?])
    }
}

//! Keys on the CPU and on a simulated card, and small parameters of each shape.

use std::sync::Arc;

use manyboot_cuda::{Compiler, Gpus};
use manyboot_cuda_harness as harness;
use manyboot_engines::sparse::{Literal, Params, presets};
use manyboot_engines::statistics::mean_square;
use manyboot_engines::{Engine, Evaluator, Secrets, Tables};
use manyboot_lattice::{Distribution, LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;

pub fn preset(name: &str) -> Literal {
    manyboot_engines::sparse::preset(name).unwrap()
}

/// The names of the secure presets.
pub fn secure() -> Vec<String> {
    let names = presets().into_iter().map(|(name, _)| name);
    names.filter(|name| name != "toy" && !name.starts_with("paper")).collect()
}

/// A preset with its own gadgets and rank, but this `degree`, few gaps and few `slots`. The taps
/// must reach far enough for those gaps.
pub fn shrunk(name: &str, degree: usize, slots: usize, weight: usize, taps: &[usize]) -> Literal {
    let mut literal = Literal { taps: taps.to_vec(), ..preset(name) };
    literal.accumulator.degree = degree;
    (literal.input.degree, literal.packing.key.degree) = (slots, slots);
    literal.input.secret = Distribution::SparseBinary { weight };
    literal.packing.key.secret = Distribution::SparseTernary { weight: 64 };
    literal
}

pub fn open(cards: &[usize]) -> Gpus {
    Gpus::with(Compiler::at(harness::load()).unwrap(), cards).unwrap()
}

pub fn isa() -> Isa {
    Isa::chosen().unwrap()
}

pub struct Rig {
    pub params: Params,
    pub secrets: Secrets,
    pub sections: Arc<Vec<Vec<u8>>>,
    pub cpu: Box<dyn Evaluator>,
    pub gpu: Box<dyn Evaluator>,
    pub rng: SecretRng,
}

impl Rig {
    /// On the chip with the least shared memory.
    pub fn new(literal: Literal) -> Self {
        Self::on(literal, &[harness::RTX_4090])
    }

    pub fn on(literal: Literal, cards: &[usize]) -> Self {
        let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(1));
        let (secrets, sections) = params.generate(isa(), &mut rng);
        let sections = Arc::new(sections);
        let cpu = params.evaluator(isa(), sections.clone());
        let gpu = open(cards).sparse(&params, isa(), sections.clone()).unwrap();
        Self { params, secrets, sections, cpu, gpu, rng }
    }

    pub fn encode(&self, values: &[u32]) -> Vec<u32> {
        values.iter().map(|value| value << (31 - self.params.bits)).collect()
    }

    pub fn random(&mut self, count: usize) -> Vec<u32> {
        (0..count).map(|_| self.rng.below(1 << self.params.bits) as u32).collect()
    }

    /// Noiseless LWE ciphertexts.
    pub fn encrypt(&mut self, values: &[u32]) -> LweBatch {
        let dimension = self.params.accumulator.dimension();
        let mut batch = LweBatch::uniform(dimension, values.len(), &mut self.rng);
        batch.set_phases(&self.secrets.user, self.encode(values));
        batch
    }

    /// A full batch, a table for each value, and the entries that they choose.
    pub fn problem(&mut self) -> (LweBatch, Vec<u32>, Vec<u32>) {
        let (slots, len) = (self.params.slots(), 1 << self.params.bits);
        let (values, tables) = (self.random(slots), self.random(slots * len));
        let expected = tables.chunks(len).zip(&values).map(|(t, &v)| t[v as usize]).collect();
        (self.encrypt(&values), self.encode(&tables), expected)
    }

    /// The errors of `phases`, none of which may leave its box.
    #[track_caller]
    pub fn errors(&self, phases: &[u32], expected: &[u32]) -> Vec<f64> {
        assert_eq!(phases.len(), expected.len());
        let pairs = phases.iter().zip(self.encode(expected));
        let errors: Vec<_> =
            pairs.map(|(x, point)| torus::from_u32(x.wrapping_sub(point))).collect();
        let half_box = 0.25 / f64::from(1 << self.params.bits);
        assert_eq!(
            errors.iter().filter(|error| error.abs() >= half_box).count(),
            0,
            "wrong values"
        );
        errors
    }

    /// [`Self::errors`] of a lookup's results.
    #[track_caller]
    pub fn check(&self, results: &LweBatch, expected: &[u32]) -> Vec<f64> {
        self.errors(&results.phases(&self.secrets.user), expected)
    }

    /// The model's variance of a result, allowing for this key's own weight.
    pub fn predicted(&self) -> f64 {
        let weight = self.secrets.user.coefficients().iter().filter(|&&s| s != 0).count();
        self.params.output_variance() * weight as f64 / self.params.accumulator.square_norm()
    }
}

pub fn lookup(evaluator: &dyn Evaluator, inputs: &LweBatch, tables: &[u32]) -> LweBatch {
    evaluator.lookup(inputs, Tables::Clear(tables), &[0], &|_| true).unwrap().remove(0)
}

/// Holds the variance from both sides, and the mean. `slack` is the model's own inexactness, beside
/// four standard deviations of the measurement.
#[track_caller]
pub fn assert_near(what: &str, errors: &[f64], predicted: f64, slack: f64) {
    let (ratio, count) = (mean_square(errors) / predicted, errors.len() as f64);
    println!("{what}: {ratio:.3} times the predicted variance, in {count} errors");
    assert!(ratio.ln().abs() < slack + 4.0 * (2.0 / count).sqrt(), "{what}: {ratio:.3} times");
    let mean = errors.iter().sum::<f64>() / count;
    assert!(mean.abs() < 4.5 * (predicted / count).sqrt(), "{what}: mean {mean:e}");
}

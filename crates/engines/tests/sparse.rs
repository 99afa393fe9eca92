//! The sparse engine at small sizes, against decryption and against its noise model.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use manyboot_engines::sparse::{Literal, Params, presets};
use manyboot_engines::statistics::{log2_failure, mean_square};
use manyboot_engines::{Engine, Error, Evaluator, Secrets, Tables};
use manyboot_lattice::packing::Selection;
use manyboot_lattice::{Distribution, LweBatch, SecretRng, torus};
use manyboot_ring::simd::Isa;

const SECURE: [&str; 9] = [
    "lut2",
    "lut4",
    "lut6",
    "lut8",
    "lut2-compact",
    "lut4-compact",
    "lut6-compact",
    "lut8-compact",
    "tfhe-bridge",
];

fn preset(name: &str) -> Literal {
    presets().into_iter().find(|(known, _)| known == name).unwrap().1
}

/// A preset's shape with 256 slots, 7 gaps and a degree of 512 or less.
fn shrunk(name: &str) -> Literal {
    let (mut literal, toy) = (preset(name), preset("toy"));
    let degree = if literal.bits < 8 { 256 } else { 512 };
    literal.parts *= (literal.accumulator.degree / degree).min(4);
    literal.accumulator.degree = degree;
    literal.taps = if literal.taps.len() == 1 { vec![100] } else { vec![12, 11] };
    (literal.input.degree, literal.input.secret) = (256, Distribution::SparseBinary { weight: 6 });
    (literal.packing.key.degree, literal.packing.key.secret) = (256, toy.packing.key.secret);
    literal
}

/// The options that no secure preset uses.
fn variants() -> Vec<(&'static str, Literal)> {
    let with_secret = |secret, parts| {
        let mut literal = Literal { bits: 2, parts, ..preset("toy") };
        literal.input.secret = secret;
        literal
    };
    let mut selecting = preset("toy");
    selecting.accumulator.secret = Distribution::SparseTernary { weight: 24 };
    selecting.packing.selection = Some(Selection { block: 16, picks: 4 });
    vec![
        ("one-bit shifts", Literal { taps: vec![2; 7], ..preset("toy") }),
        ("three digits", Literal { taps: vec![5, 2, 9], ..preset("toy") }),
        ("ternary", with_secret(Distribution::SparseTernary { weight: 7 }, 2)),
        ("general", with_secret(Distribution::SparseGeneral { weight: 7, bound: 4 }, 1)),
        ("sparse packing", selecting),
    ]
}

fn shapes() -> Vec<(&'static str, Literal)> {
    SECURE.map(|name| (name, shrunk(name))).into_iter().chain(variants()).collect()
}

struct Rig {
    params: Params,
    secrets: Secrets,
    evaluator: Box<dyn Evaluator>,
    rng: SecretRng,
}

impl Rig {
    fn new(literal: Literal, isa: Isa, seed: u64) -> Self {
        let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(seed));
        let (secrets, sections) = params.generate(isa, &mut rng);
        let lengths: Vec<_> = params.sections().iter().map(|&(_, len)| len).collect();
        assert_eq!(sections.iter().map(Vec::len).collect::<Vec<_>>(), lengths);
        Self { evaluator: params.evaluator(isa, Arc::new(sections)), params, secrets, rng }
    }

    fn encode(&self, values: &[u32]) -> Vec<u32> {
        values.iter().map(|value| value << (31 - self.params.bits)).collect()
    }

    fn random(&mut self, count: usize) -> Vec<u32> {
        (0..count).map(|_| self.rng.below(1 << self.params.bits) as u32).collect()
    }

    /// Noiseless LWE ciphertexts.
    fn encrypt(&mut self, values: &[u32]) -> LweBatch {
        let dimension = self.params.accumulator.dimension();
        let mut batch = LweBatch::zeroed(dimension, values.len());
        batch.words_mut().fill_with(|| self.rng.word() as u32);
        let phases = batch.phases(&self.secrets.user);
        for ((row, phase), point) in batch.rows_mut().zip(phases).zip(self.encode(values)) {
            row[dimension] = row[dimension].wrapping_sub(phase).wrapping_add(point);
        }
        batch
    }

    fn lookup(&self, inputs: &LweBatch, tables: &[u32]) -> LweBatch {
        let tables = self.encode(tables);
        self.evaluator.lookup(inputs, Tables::Clear(&tables), &[0], &|_| true).unwrap().remove(0)
    }

    fn errors(&self, batch: &LweBatch, expected: &[u32]) -> Vec<f64> {
        let pairs = batch.phases(&self.secrets.user).into_iter().zip(self.encode(expected));
        pairs.map(|(phase, point)| torus::from_u32(phase.wrapping_sub(point))).collect()
    }

    fn wrong(&self, batch: &LweBatch, expected: &[u32]) -> usize {
        let half_box = 0.25 / f64::from(1 << self.params.bits);
        self.errors(batch, expected).iter().filter(|error| error.abs() >= half_box).count()
    }
}

fn best() -> Isa {
    Isa::chosen().unwrap()
}

#[track_caller]
fn assert_near(what: &str, errors: &[f64], predicted: f64) {
    let ratio = mean_square(errors) / predicted;
    assert!((0.8..1.2).contains(&ratio), "{what}: {ratio:.3} times the predicted variance");
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(mean.abs() < 4.5 * (predicted / errors.len() as f64).sqrt(), "{what}: mean {mean:e}");
}

/// Three lookups of a full batch, each input value among them, with a table for each slot and the
/// largest norm in between.
fn chain(name: &str, literal: Literal) {
    let mut rig = Rig::new(literal, best(), 1);
    let (size, slots) = (1 << rig.params.bits, rig.params.input.degree);
    let mut values: Vec<u32> = (0..slots).map(|i| (i % size) as u32).collect();
    let mut batch = rig.encrypt(&values);
    for _ in 0..3 {
        let tables = rig.random(slots * size);
        batch = rig.lookup(&batch, &tables);
        values = tables.chunks(size).zip(values).map(|(table, v)| table[v as usize]).collect();
        assert_eq!(rig.wrong(&batch, &values), 0, "{name}");
        // Each result times the norm, less the known excess in its message.
        let norm = rig.params.norm as u32;
        batch.words_mut().iter_mut().for_each(|word| *word = word.wrapping_mul(norm));
        batch.add_to_bodies(
            rig.encode(&values).iter().map(|x| x.wrapping_mul(norm - 1).wrapping_neg()),
        );
    }
}

#[test]
fn every_shape_chains_lookups_at_the_largest_norm() {
    shapes().into_iter().for_each(|(name, literal)| chain(name, literal));
}

#[test]
#[ignore = "takes about 15 minutes of one core, and 6 GB"]
fn every_secure_preset_chains_lookups_at_full_size() {
    for name in SECURE {
        chain(name, preset(name));
        println!("{name}: right");
    }
}

#[test]
fn each_stage_adds_the_predicted_noise() {
    for (name, literal) in shapes() {
        let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(2));
        let runs: Vec<_> =
            (0..8).map(|_| params.measure(best(), &mut rng, &|_| true).unwrap()).collect();
        for (index, stage) in runs[0].iter().enumerate() {
            let errors: Vec<f64> = runs.iter().flat_map(|run| run[index].errors.clone()).collect();
            assert_near(&format!("{name}, {}", stage.name), &errors, stage.predicted);
        }
    }
}

#[test]
fn every_vector_path_agrees_with_the_portable_one() {
    for literal in [preset("toy"), shrunk("lut6-compact"), variants().remove(0).1] {
        let run = |isa: Isa| {
            let (params, mut rng) = (Params::new(literal.clone()).unwrap(), SecretRng::insecure(3));
            let key = params.generate(isa, &mut rng).1;
            let mut rig = Rig::new(literal.clone(), isa, 3);
            let (mut errors, mut decrypted) = (Vec::new(), Vec::new());
            for _ in 0..6 {
                let (values, table) = (rig.random(256), rig.random(1 << literal.bits));
                let inputs = rig.encrypt(&values);
                let results = rig.lookup(&inputs, &table);
                let expected: Vec<u32> = values.iter().map(|&v| table[v as usize]).collect();
                errors.extend(rig.errors(&results, &expected));
                let round =
                    |p: &u32| p.wrapping_add(1 << (30 - literal.bits)) >> (31 - literal.bits);
                decrypted.extend(results.phases(&rig.secrets.user).iter().map(round));
            }
            // Allowing for this key's own weight.
            let weight = rig.secrets.user.coefficients().iter().filter(|&&s| s != 0).count();
            let share = weight as f64 / literal.accumulator.square_norm();
            assert_near(isa.name(), &errors, params.output_variance() * share);
            (key, decrypted)
        };
        let mut paths = Isa::available();
        let portable = run(paths.pop().unwrap());
        for isa in paths {
            assert!(run(isa) == portable, "{} differs", isa.name());
        }
    }
}

/// With a binary key, digits that are not uniform give noise that depends on the table and is shared
/// between slots. Trivial inputs are the hardest case: no rotation tells their slots apart.
#[test]
fn step_tables_on_equal_inputs_give_independent_noise() {
    let step: Vec<u32> = (0..16).map(|v| 15 * (v / 8)).collect();
    for trivial in [false, true] {
        let (mut errors, mut predicted) = (Vec::new(), 0.0);
        for seed in 0..32 {
            let mut rig = Rig::new(preset("toy"), best(), seed);
            let inputs = if trivial { LweBatch::zeroed(256, 256) } else { rig.encrypt(&[3; 256]) };
            errors.extend(rig.errors(&rig.lookup(&inputs, &step), &[0; 256]));
            predicted = rig.params.output_variance();
        }
        assert_near("one slot", &errors, predicted);
        let sums: Vec<f64> = errors.chunks(16).map(|slots| slots.iter().sum()).collect();
        assert_near("sums of 16 slots", &sums, 16.0 * predicted);
    }
}

/// Array arithmetic tells shared noise by equal masks, so lookups that differ at all must share none.
#[test]
fn lookups_of_the_same_inputs_in_other_tables_give_independent_noise() {
    let (mut first, mut other, mut nearly) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..16 {
        let mut rig = Rig::new(preset("toy"), best(), seed);
        let inputs = rig.encrypt(&[3; 256]);
        let (mut tables, unrelated) = (rig.random(256 * 16), rig.random(256 * 16));
        let errors = |tables: &[u32]| {
            let expected: Vec<u32> = tables.chunks(16).map(|table| table[3]).collect();
            rig.errors(&rig.lookup(&inputs, tables), &expected)
        };
        first.extend(errors(&tables));
        assert!(first.ends_with(&errors(&tables)), "a lookup is repeatable");
        other.extend(errors(&unrelated));
        tables[0] ^= 1;
        nearly.extend(errors(&tables));
    }
    let correlations = [other, nearly].map(|second| {
        let products = first.iter().zip(&second).map(|(x, y)| x * y);
        products.sum::<f64>() / first.len() as f64 / mean_square(&first)
    });
    println!("other tables, and one other entry: {correlations:.3?}");
    // Three standard deviations.
    assert!(correlations.iter().all(|c| c.abs() < 3.0 / 64.0), "{correlations:.3?}");
}

#[test]
fn failures_come_at_the_predicted_rate() {
    let mut literal = Literal { bits: 6, parts: 1, taps: vec![24], ..preset("toy") };
    literal.input.secret = Distribution::SparseBinary { weight: 36 };
    let mut rig = Rig::new(literal, best(), 4);
    let identity: Vec<u32> = (0..64).collect();
    let mut wrong = 0;
    for _ in 0..16 {
        let values = rig.random(256);
        let inputs = rig.encrypt(&values);
        wrong += rig.wrong(&rig.lookup(&inputs, &identity), &values);
    }
    let rate = log2_failure(rig.params.packing_variance(), 128).exp2();
    let (mean, deviation) = (4096.0 * rate, (4096.0 * rate * (1.0 - rate)).sqrt());
    assert!((wrong as f64 - mean).abs() < 3.3 * deviation, "{wrong} failures for {mean:.0}");
}

#[test]
fn a_lookup_stops_when_asked() {
    let mut rig = Rig::new(preset("toy"), best(), 5);
    let inputs = rig.encrypt(&[1]);
    let result = rig.evaluator.lookup(&inputs, Tables::Clear(&[0; 16]), &[0], &|done| done < 0.5);
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn secrets_never_print() {
    let rig = Rig::new(preset("toy"), best(), 6);
    assert!(!format!("{:?}", rig.secrets).contains(char::is_numeric));
}

#[test]
fn bad_parameters_are_refused_by_name() {
    type Spoil = fn(&mut Literal);
    let cases: [(Spoil, &str); 9] = [
        (|l| l.taps = vec![20], "raise taps"),
        (|l| l.taps = vec![], "number of taps"),
        (|l| l.taps = vec![200, 3], "an entry of taps is 3"),
        (|l| l.parts = 3, "parts is 3, not a power of two"),
        (|l| l.norm = f64::NAN, "norm is NaN"),
        (|l| l.accumulator.degree = usize::MAX, "accumulator.degree"),
        (|l| l.input.secret = Distribution::Binary, "must be sparse"),
        (|l| l.mask_gadget.levels = 3, "mask_gadget.levels is 3"),
        (|l| l.packing.selection = Some(Selection { block: 16, picks: 2 }), "of weight up to"),
    ];
    for (spoil, complaint) in cases {
        let mut literal = preset("toy");
        spoil(&mut literal);
        let error = Params::new(literal).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

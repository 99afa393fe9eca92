//! Whole lookups of the circulant engine at small sizes.

use std::sync::{Arc, Mutex};

use manyboot_engines::circulant::gsw::Bank;
use manyboot_engines::circulant::noise::paper_log2_failure;
use manyboot_engines::circulant::{Baseline, Literal, Params, Shrinking, Trial};
use manyboot_engines::statistics::{log2_failure, mean_square};
use manyboot_engines::{Amortized, Engine, Error, Tables};
use manyboot_lattice::{LweBatch, Packed, SecretRng};
use manyboot_ring::simd::Isa;

const SHRINKING: [Shrinking; 3] = [Shrinking::Never, Shrinking::EachPart, Shrinking::EachProduct];

/// Sixteen slots and a table of 7, which fail far less than once in 2^64.
fn small() -> Literal {
    Literal { window: 16, ..Literal::two_part(257, 7, 16, 0, 2, 3, 20, 8) }
}

struct Run {
    params: Params,
    trial: Trial,
    rng: SecretRng,
}

impl Run {
    fn on(isa: Isa, literal: Literal) -> Self {
        let (params, mut rng) = (Params::new(literal).expect("valid"), SecretRng::insecure(1));
        Self { params, trial: Trial::new(params, isa, &mut rng), rng }
    }

    fn new(literal: Literal) -> Self {
        Self::on(Isa::available()[0], literal)
    }

    fn random(&mut self, count: usize) -> Vec<usize> {
        let t = self.params.plaintext_modulus as u64;
        (0..count).map(|_| self.rng.below(t) as usize).collect()
    }

    fn pack(&mut self, values: &[usize]) -> Packed {
        self.trial
            .server
            .pack(&self.trial.encrypt(values, &mut self.rng))
            .expect("packing on a processor cannot fail")
    }

    fn bootstrap(&self, packed: &Packed, tables: &[usize], offsets: &[usize]) -> Vec<LweBatch> {
        let tables: Vec<_> = tables.iter().map(|&entry| self.params.encode(entry)).collect();
        self.trial
            .server
            .bootstrap(packed, Tables::Clear(&tables), offsets, &|_| true)
            .expect("runs")
    }

    /// Looks up 0, 1, 2, ... in `count` slots, each in a table of its own.
    #[track_caller]
    fn check(&mut self, count: usize) {
        let t = self.params.plaintext_modulus;
        let (values, tables) = (Vec::from_iter((0..count).map(|i| i % t)), self.random(count * t));
        let packed = self.pack(&values);
        let expected: Vec<_> = tables.chunks(t).zip(values).map(|(table, m)| table[m]).collect();
        let found = self.trial.decrypt(&self.bootstrap(&packed, &tables, &[0])[0]);
        assert_eq!(found, expected, "{:?}", self.params);
    }
}

#[test]
fn every_level_and_alpha_decrypts() {
    for level in 0..=3 {
        for alpha in 0..=3 - level {
            Run::new(Literal { slots: 8, level, alpha, switch_bits: 18, ..small() }).check(8);
        }
    }
    // A prime with no root of unity of order 4, and then the least batch.
    Run::new(Literal { p: 211, level: 4, alpha: 0, ..small() }).check(16);
    Run::new(Literal::two_part(17, 2, 2, 0, 1, 3, 32, 2)).check(2);
}

#[test]
fn every_depth_decrypts_with_every_shrinking_and_in_part_batches() {
    for (depth, alpha) in [(1, 0), (2, 2), (3, 1)] {
        for shrinking in SHRINKING {
            let primes = depth as usize + 1;
            let mut run =
                Run::new(Literal { depth, alpha, primes, shrinking, level: 1, ..small() });
            [16, 5, 1].into_iter().for_each(|count| run.check(count));
        }
    }
}

#[test]
fn tables_cover_all_of_z_t_for_any_t() {
    for plaintext_modulus in [2, 3, 16, 23, 32] {
        Run::new(Literal { p: 769, slots: 32, plaintext_modulus, switch_bits: 24, ..small() })
            .check(32);
    }
}

#[test]
fn instruction_sets_and_thread_counts_give_the_same_ciphertexts() {
    let result = |isa, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut run = Run::on(isa, small());
            let packed = run.pack(&[0, 1, 2, 3, 4, 5, 6]);
            let output = run.bootstrap(&packed, &[6, 5, 4, 3, 2, 1, 0], &[0]).remove(0);
            assert_eq!(run.trial.decrypt(&output), [6, 5, 4, 3, 2, 1, 0]);
            output
        })
    };
    let first = result(Isa::available()[0], 1);
    for (isa, threads) in Isa::available().into_iter().zip([9, 3, 2]) {
        assert!(result(isa, threads) == first, "{isa:?}");
    }
}

#[test]
fn lookups_chain_and_take_offsets() {
    let mut run = Run::new(small());
    let (table, mut values) = ([3, 0, 6, 1, 5, 2, 4], run.random(16));
    let mut packed = run.pack(&values);
    for _ in 0..3 {
        let outputs = run.bootstrap(&packed, &table, &[0, 5]);
        let shifted: Vec<_> = values.iter().map(|m| table[(m + 5) % 7]).collect();
        assert_eq!(run.trial.decrypt(&outputs[1]), shifted);
        values.iter_mut().for_each(|m| *m = table[*m]);
        assert_eq!(run.trial.decrypt(&outputs[0]), values);
        packed = run.trial.server.pack(&outputs[0]).unwrap();
    }
}

#[test]
fn gsw_output_holds_the_phase_and_multiplies() {
    for (depth, alpha, shrinking) in [(1, 0, 2), (2, 2, 0), (2, 2, 1), (2, 2, 2), (3, 1, 2)] {
        let (primes, shrinking) = (depth as usize + 2 + depth as usize / 3, SHRINKING[shrinking]);
        let mut run = Run::new(Literal { depth, alpha, primes, shrinking, ..small() });
        let values = run.random(16);
        let packed = run.pack(&values);
        let (scheme, secret) = (run.trial.server.scheme(), &run.trial.accumulator);
        let outputs = run.trial.server.bootstrap_to_gsw(&packed, &|_| true).unwrap();
        let phases = packed.phases(&run.trial.secrets.packed).into_iter();
        let phases: Vec<_> =
            phases.map(|x| (f64::from(x) * 257.0 / 2f64.powi(32)).round() as usize).collect();
        assert_eq!(Vec::from_iter(outputs.iter().map(|gsw| secret.exponent(scheme, gsw))), phases);

        // Two outputs multiply into a third ciphertext, which takes both halves of their rows.
        let (ring, bank, primes) =
            (scheme.ring(), Bank::of(scheme, &outputs[..2]), outputs[0].gadget.covered);
        let half: Vec<_> = (0..primes).map(|prime| ring.modulus(prime).inverse(2)).collect();
        let mut ciphertext = scheme.trivial(ring.scaled(&scheme.monomial(0, primes), &half));
        (0..2).for_each(|index| scheme.external_product(&mut ciphertext, bank.get(index)));
        let phase = ring.lift(&secret.phase(scheme, &ciphertext));
        let large = (0..257).filter(|&i| phase[i].abs() > 2f64.powi(49 * primes as i32 - 2));
        assert_eq!(Vec::from_iter(large), [(phases[0] + phases[1]) % 257]);
    }
    let mut run = Run::new(small());
    let packed = run.pack(&[1]);
    let refusal = run.trial.server.bootstrap_to_gsw(&packed, &|_| true).err().unwrap().to_string();
    assert!(refusal.contains("too few primes") && refusal.contains("needs 4"), "{refusal}");
}

#[test]
fn the_baseline_decrypts_and_chains() {
    for shrinking in SHRINKING {
        let params = Params::new(Literal { shrinking, plaintext_modulus: 5, ..small() }).unwrap();
        let rng = &mut SecretRng::insecure(2);
        let baseline = Baseline::new(&params, 37, Isa::available()[0], rng);
        let table = [2, 4, 1, 0, 3].map(|m| params.encode(m));
        let once = baseline
            .lookup(&baseline.encrypt(&[0, 1, 2, 3, 4].map(|m| params.encode(m)), rng), &table);
        assert_eq!(params.decode(&baseline.phases(&once)), [2, 4, 1, 0, 3]);
        assert_eq!(
            params.decode(&baseline.phases(&baseline.lookup(&once, &table))),
            [1, 3, 4, 2, 0]
        );
    }
}

#[test]
fn levels_0_to_4_cost_the_same() {
    let counts = [0, 1, 2, 3, 4].map(|level| {
        let mut run = Run::new(Literal { slots: 64, level, window: 32, ..small() });
        run.check(64);
        run.trial.server.scheme().counts()
    });
    // Each value takes 16 terms, one product by -s, and 4 terms. One coefficient in p is zero, and
    // each stands in 16 rows.
    for count in counts {
        assert!((64 * 21 - 32..=64 * 21).contains(&count.products), "{counts:?}");
        assert!(
            count.switches.abs_diff(counts[0].switches) < counts[0].switches / 20,
            "{counts:?}"
        );
    }
}

/// The measured variance of each stage over that of the model, pooled over keys and batches.
fn noise_ratios(literal: Literal, keys: u64, batches: usize) -> [f64; 3] {
    let mut ratios = [0.0; 3];
    for seed in 0..keys {
        let rng = &mut SecretRng::insecure(seed);
        let trial = Trial::new(Params::new(literal).expect("valid"), Isa::available()[0], rng);
        for _ in 0..batches {
            for (ratio, stage) in
                ratios.iter_mut().zip(trial.measure(rng, &|_| true).expect("runs"))
            {
                *ratio +=
                    mean_square(&stage.errors) / stage.predicted / (keys as usize * batches) as f64;
            }
        }
    }
    ratios
}

#[test]
fn each_stage_has_the_noise_of_its_formula() {
    // With p* = 2^16 the packing key adds about as much noise as the rounding does.
    let literal = Literal { p: 257, slots: 64, alpha: 3, switch_bits: 16, weight: 16, ..small() };
    let ratios = noise_ratios(literal, 8, 4);
    assert!(ratios.iter().all(|ratio| (0.85..1.18).contains(ratio)), "{ratios:?}");
}

#[test]
fn the_accumulator_has_the_noise_of_its_formula_where_that_shows() {
    // Only at these sizes does it rise above the rounding to 32 bits.
    let two = Literal { p: 7937, slots: 64, alpha: 3, switch_bits: 8, window: 16, ..small() };
    for shrinking in [Shrinking::EachPart, Shrinking::EachProduct] {
        let ratio = noise_ratios(Literal { shrinking, ..two }, 1, 1)[1];
        assert!((0.6..1.6).contains(&ratio), "{shrinking:?}: {ratio}");
    }
    // At depth 3 the formula is for the worst slot, which has up to three times the mean.
    let ratio = noise_ratios(Literal { slots: 32, depth: 3, primes: 4, ..small() }, 4, 1)[1];
    assert!((0.25..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn failures_are_as_frequent_as_predicted() {
    let literal =
        Literal { plaintext_modulus: 32, slots: 128, weight: 64, switch_bits: 22, ..small() };
    let (mut run, identity, mut wrong) =
        (Run::new(Literal { alpha: 4, ..literal }), Vec::from_iter(0..32), 0);
    for _ in 0..16 {
        let values = run.random(128);
        let packed = run.pack(&values);
        let found = run.trial.decrypt(&run.bootstrap(&packed, &identity, &[0])[0]);
        wrong += found.iter().zip(values).filter(|(found, value)| *found != value).count();
    }
    let model = log2_failure(run.params.packing_variance(), 32);
    for log2_rate in [model, paper_log2_failure(&literal)] {
        let expected = 2048.0 * log2_rate.exp2();
        assert!(
            expected > 150.0 && (wrong as f64 - expected).abs() < 3.0 * expected.sqrt(),
            "{wrong}, not {expected}"
        );
    }
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let mut run = Run::new(small());
    let (packed, seen) = (run.pack(&[1, 2, 3]), Mutex::new(Vec::new()));
    let bootstrap = |limit: f64| {
        let progress = |share| {
            seen.lock().unwrap().push(share);
            share < limit
        };
        run.trial.server.bootstrap(&packed, Tables::Clear(&[0; 7]), &[0], &progress)
    };
    assert!(matches!(bootstrap(0.1), Err(Error::Cancelled)));
    assert!(seen.lock().unwrap().iter().all(|&share| share < 1.0));
    assert!(bootstrap(2.0).is_ok());
    assert_eq!(seen.lock().unwrap().iter().copied().fold(0.0, f64::max), 1.0);
}

#[test]
fn damaged_keys_and_misshapen_inputs_never_panic() {
    let (params, isa) = (Params::new(small()).unwrap(), Isa::available()[0]);
    let (_, sections) = params.generate(isa, &mut SecretRng::insecure(3));
    assert!(sections.iter().map(Vec::len).eq(params.sections().into_iter().map(|(_, len)| len)));
    let server =
        params.evaluator(isa, Arc::new(sections.iter().map(|s| vec![0xff; s.len()]).collect()));
    let server = server.amortized().unwrap();
    let mut packed = server.pack(&LweBatch::zeroed(256, 3)).unwrap();
    packed.mask.fill(u32::MAX);
    packed.body.fill(u32::MAX);
    let bootstrap =
        |packed: &Packed, tables| server.bootstrap(packed, tables, &[usize::MAX], &|_| true);
    assert_eq!(bootstrap(&packed, Tables::Clear(&[1 << 31; 7])).unwrap()[0].count(), 3);
    assert!(matches!(bootstrap(&packed, Tables::Clear(&[0; 8])), Err(Error::Parameters(_))));
    assert!(matches!(bootstrap(&packed, Tables::Encrypted(&[])), Err(Error::Unsupported(_))));
    packed.modulus = 256;
    assert!(matches!(bootstrap(&packed, Tables::Clear(&[0; 7])), Err(Error::Parameters(_))));
}

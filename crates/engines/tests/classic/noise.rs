//! The noise model, against measurements and against the rule for secure presets.

use manyboot_engines::classic::{Literal, Params, companion, preset};
use manyboot_engines::statistics::mean_square;
use manyboot_engines::{Engine, sparse};
use manyboot_lattice::{Distribution, SecretRng, torus};

use crate::common::{failure, isa, key_bytes};
use crate::rig::{paper, rig, shapes, shrunk};

/// Three keys give 768 samples, whose variance has a deviation of 5%. The weights of such short
/// secrets add as much again, and the first of 32 steps has less noise than the others.
#[test]
fn every_stage_has_the_noise_of_its_formula() {
    for (name, literal) in shapes() {
        let params = Params::new(literal).unwrap();
        let measure = |seed| params.measure(isa(), &mut SecretRng::insecure(seed), &|_| true);
        let runs = [1, 2, 3].map(|seed| measure(seed).unwrap());
        let mut predicted = 0.0;
        for (index, stage) in runs[0].iter().enumerate() {
            let errors: Vec<f64> = runs.iter().flat_map(|run| run[index].errors.clone()).collect();
            let ratio = mean_square(&errors) / stage.predicted;
            assert!((0.75..1.25).contains(&ratio), "{name}, {}: {ratio}", stage.name);
            predicted += stage.predicted;
        }
        let total = params.packing_variance() + params.output_variance();
        assert!((predicted / total - 1.0).abs() < 1e-9);
    }
}

/// Equal values and a step table are the worst case for noise that results have in common.
#[test]
fn sums_of_results_have_the_noise_of_independent_terms() {
    const TERMS: usize = 8;
    let mut binary = paper("m2-r8");
    binary.accumulator.secret = Distribution::Binary;
    for literal in [companion(2), paper("g1"), binary] {
        let mut rig = rig(shrunk(literal));
        let step: Vec<u32> = (0..rig.layout.table_len).map(|value| u32::from(value > 0)).collect();
        let inputs = rig.encrypt(&[0; 200 * TERMS]);
        let phases = rig.lookup(&inputs, &step).phases(&rig.secrets.user);
        let errors: Vec<f64> = phases.into_iter().map(torus::from_u32).collect();
        let sums: Vec<f64> = errors.chunks(TERMS).map(|terms| terms.iter().sum()).collect();
        let growth = mean_square(&sums) / mean_square(&errors) / TERMS as f64;
        assert!((0.7..1.3).contains(&growth), "{growth}");
    }
}

/// A binary secret less its mean has the same norm under every key, so the rate is that of the model.
#[test]
fn failures_come_at_the_predicted_rate_on_both_sides_of_a_box() {
    const COUNT: usize = 6000;
    let literal = Literal { bits: 7, ..shrunk(companion(4)) };
    let rate = failure(&Params::new(literal.clone()).unwrap(), 0.0).exp2();
    let mut rig = rig(literal);
    let identity: Vec<u32> = (0..128).collect();
    let values: Vec<u32> = rig.random(COUNT).iter().map(|value| 2 + value % 124).collect();
    let inputs = rig.encrypt(&values);
    let results = rig.decrypt(&rig.lookup(&inputs, &identity));
    let expected = COUNT as f64 * rate / 2.0;
    assert!(expected > 50.0);
    for side in [std::cmp::Ordering::Less, std::cmp::Ordering::Greater] {
        let seen =
            results.iter().zip(&values).filter(|(result, value)| result.cmp(value) == side).count();
        assert!(
            (seen as f64 - expected).abs() < 3.5 * expected.sqrt(),
            "{seen} against {expected}"
        );
    }
}

#[test]
fn companions_fit_their_sparse_presets() {
    for (name, bits) in [("lut2", 2), ("lut4", 4)] {
        let literal = sparse::preset(name).unwrap();
        let (host, params) =
            (sparse::Params::new(literal).unwrap(), Params::new(companion(bits)).unwrap());
        let shape = |engine: &dyn Engine| {
            let layout = engine.layout();
            (layout.user_key, layout.table_len, layout.plaintext_modulus, layout.norm)
        };
        assert_eq!(shape(&params), shape(&host));
        assert!(params.output_variance() <= host.output_variance(), "{name}");
        assert!(failure(&params, host.output_variance()) <= -128.0, "{name}");
        assert!(key_bytes(&params) <= 40_000_000);
        assert!(params.memory().0 <= 130_000_000);
    }
}

#[test]
fn secure_presets_fail_rarely_and_use_only_the_two_estimated_keys() {
    for literal in [preset("gate").unwrap(), companion(2), companion(4)] {
        let params = Params::new(literal).unwrap();
        assert!(failure(&params, params.output_variance()) <= -128.0);
        let keys = params.keys().into_iter().map(|key| key.spec);
        let keys: Vec<_> = keys.map(|key| (key.dimension(), key.secret, key.log2_sigma)).collect();
        assert_eq!(keys, [(2048, Distribution::Binary, -48.3), (866, Distribution::Binary, -18.9)]);
    }
}

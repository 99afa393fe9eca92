//! Parameters as a damaged header could hold them.

use std::sync::Arc;

use manyboot_engines::{Engine, Error, Tables};
use manyboot_lattice::{LweBatch, SecretRng};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{failure, isa, key_bytes};

/// What TOML can hold, and a header cannot.
pub const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

/// Literals with several numbers changed at once, for each base.
const MIXTURES: usize = 3000;

/// Parameters that need fewer bytes than this are also run.
const SMALL: usize = 24 << 20;

/// Both sides of the limits that the engines have, and the ends of the types.
fn numbers(like: &Value) -> Vec<Value> {
    if like.is_f64() {
        let sizes = [0.0, 5e-324, 1.0, 6.0, 62.0, 1e6, 1e300, f64::MAX];
        return sizes.iter().flat_map(|x| [json!(x), json!(-x)]).collect();
    }
    let powers = (0..=17).chain([31, 32, 58, 62, 63]).map(|bits| 1u64 << bits);
    let around = powers.flat_map(|power| [power - 1, power, power + 1]);
    around.chain([12, 28, 30, 48, u64::MAX]).map(Value::from).collect()
}

/// The JSON pointer of each number in `value`.
fn places(value: &Value, at: &str) -> Vec<String> {
    let inner = |key: &dyn std::fmt::Display, value| places(value, &format!("{at}/{key}"));
    match value {
        Value::Number(_) => vec![at.to_owned()],
        Value::Array(all) => all.iter().enumerate().flat_map(|(i, x)| inner(&i, x)).collect(),
        Value::Object(all) => all.iter().flat_map(|(key, x)| inner(key, x)).collect(),
        _ => Vec::new(),
    }
}

/// Sets each number of `base` to each extreme, and then several at random. Every literal must be
/// refused in one line or have sound figures. The least and the greatest that a number may be are
/// also run, if they are small.
pub fn check_extremes<L, E>(base: &L, new: fn(L) -> Result<E, Error>)
where
    L: serde::Serialize + DeserializeOwned,
    E: Engine,
{
    let accept = |value: &Value| match new(serde_json::from_value(value.clone()).ok()?) {
        Ok(engine) => Some((check_figures(&engine, value), engine)),
        Err(error) => {
            assert!(matches!(error, Error::Parameters(text) if text.lines().count() == 1));
            None
        }
    };
    let (base, mut rng) = (serde_json::to_value(base).unwrap(), SecretRng::insecure(1));
    let (places, mut pool, mut runs) = (places(&base, ""), Vec::new(), 0);
    for place in &places {
        let mut accepted = Vec::new();
        for number in numbers(base.pointer(place).unwrap()) {
            let mut value = base.clone();
            *value.pointer_mut(place).unwrap() = number.clone();
            if let Some(engine) = accept(&value) {
                accepted.push((number.as_f64().unwrap(), engine));
                pool.push((place, number));
            }
        }
        accepted.sort_by(|x, y| x.0.total_cmp(&y.0));
        for (_, (bytes, engine)) in accepted.first().into_iter().chain(accepted.last()) {
            if *bytes < SMALL {
                run(engine, &mut rng);
                runs += 1;
            }
        }
    }
    assert!(runs >= places.len(), "only {runs} were run");

    // Numbers that pass alone get past the first checks, and may overflow together.
    let mut passed = 0;
    for _ in 0..MIXTURES {
        let (mut value, mut pick) = (base.clone(), |len: usize| rng.below(len as u64) as usize);
        for _ in 0..2 + pick(places.len()) {
            let (place, number) = &pool[pick(pool.len())];
            *value.pointer_mut(place).unwrap() = number.clone();
        }
        passed += usize::from(accept(&value).is_some());
    }
    assert!((MIXTURES / 20..MIXTURES).contains(&passed), "{passed} mixtures passed");
}

/// Asks all that a loader asks, and returns the bytes that a lookup needs.
fn check_figures(engine: &dyn Engine, value: &Value) -> usize {
    let (layout, (keys, batch)) = (engine.layout(), engine.memory());
    let sizes = [key_bytes(engine), keys, batch];
    assert!(sizes.iter().all(|size| (1..1 << 48).contains(size)), "{sizes:?} for {value}");
    let figures = [engine.output_variance(), engine.packing_variance(), engine.seconds(1)];
    assert!(figures.iter().all(|x| x.is_finite() && *x > 0.0), "{figures:?} for {value}");
    let failure = failure(engine, engine.output_variance());
    assert!(failure.is_finite() && failure <= 0.0, "{failure} for {value}");
    assert!(engine.keys().iter().all(|key| key.rejection_bits <= 12.0), "{value}");
    let degree = layout.user_key.degree;
    assert!(degree >= 256 && degree.is_power_of_two() && layout.slots.is_power_of_two(), "{value}");
    sizes.iter().sum()
}

fn run(engine: &dyn Engine, rng: &mut SecretRng) {
    let (layout, (_, sections)) = (engine.layout(), engine.generate(isa(), rng));
    assert!(sections.iter().map(Vec::len).eq(engine.sections().iter().map(|&(_, len)| len)));
    let inputs = LweBatch::uniform(layout.user_key.dimension(), 2, rng);
    let (table, offsets) = (vec![1 << 31; layout.table_len], [layout.table_len - 1]);
    let evaluator = engine.evaluator(isa(), Arc::new(sections));
    let results = evaluator.lookup(&inputs, Tables::Clear(&table), &offsets, &|_| true);
    assert_eq!(results.unwrap()[0].count(), 2);
}

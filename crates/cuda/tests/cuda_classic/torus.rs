//! Products by FFT round differently from the CPU's, so they are held to the noise model.

use manyboot_cuda_harness::{H100, RTX_4090};
use manyboot_engines::classic::{Literal, Product, companion, preset};
use manyboot_engines::statistics::mean_square;
use manyboot_engines::{Engine, Evaluator, Tables};
use manyboot_lattice::{Distribution, Gadget, LweBatch};

use crate::rig::{Rig, paper, short, tiny};

/// A wrong entry is some 2^30 times the model's variance.
fn check(mut rig: Rig, count: usize, name: &str) {
    let ratio = mean_square(&rig.errors(count).unwrap()[0]) / rig.params.output_variance();
    assert!((0.7..1.3).contains(&ratio), "{name}: {ratio} of the model's variance");
}

/// The model holds only over many steps: the first has a mask of zero, and only ones round.
fn steps(mut literal: Literal, steps: usize) -> Literal {
    literal.input.rank = steps;
    literal
}

#[test]
fn the_secure_presets() {
    check(Rig::new(steps(companion(4), 64), H100, None), 24, "companion");
    let gate = Literal { bits: 4, key_switch: companion(4).key_switch, ..preset("gate").unwrap() };
    check(Rig::new(steps(gate, 64), RTX_4090, None), 24, "gate");
}

/// With digits this wide, the rounding of the transforms is nearly all of the noise.
#[test]
fn the_transform_is_as_precise_as_the_cpus() {
    let wide = Gadget { base_log: 26, levels: 1 };
    let product = Product::Torus { mask: wide, body: wide };
    let mut rig = Rig::new(steps(Literal { product, bits: 6, ..companion(4) }, 16), H100, None);
    let [gpu, cpu] = rig.errors(32).unwrap().map(|errors| mean_square(&errors));
    assert!((0.8..1.2).contains(&(gpu / cpu)), "{} of the CPU's variance", gpu / cpu);
}

/// Array arithmetic tells shared noise by the sum of the magnitudes of a mask's words.
#[test]
fn offsets_and_opposite_tables_keep_the_magnitudes_of_a_mask() {
    let mut rig = Rig::new(steps(companion(4), 8), H100, None);
    let (inputs, table) = (rig.counting(4), rig.tables(1));
    let opposite: Vec<_> = table.iter().map(|point| point.wrapping_neg()).collect();
    let sums = |batch: &LweBatch| -> Vec<i64> {
        let sum = |row: &[u32]| row[..2048].iter().map(|&word| i64::from(word as i32).abs()).sum();
        batch.rows().map(sum).collect()
    };
    let lookup = |table| rig.gpu.lookup(&inputs, Tables::Clear(table), &[0, 3, 15], &|_| true);
    let results = [&table, &opposite].map(|table| lookup(table).unwrap()).concat();
    results.iter().for_each(|result| assert_eq!(sums(result), sums(&results[0])));
}

#[test]
fn uneven_gadgets_under_a_ternary_secret_and_a_common_mask() {
    let (mask, body) = (Gadget { base_log: 12, levels: 2 }, Gadget { base_log: 7, levels: 3 });
    let mut literal = Literal { product: Product::Torus { mask, body }, bodies: 3, ..companion(4) };
    literal.input.secret = Distribution::Ternary;
    check(Rig::new(steps(tiny(literal), 32), H100, None), 25, "ternary");
}

#[test]
fn lookups_through_a_common_mask() {
    let literal = Literal { bits: 2, ..short(paper("m3-r5")) };
    check(Rig::new(steps(literal, 16), H100, None), 63, "m3-r5");
}

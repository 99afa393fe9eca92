//! Each shape of kernel decrypts, with the noise that the CPU's model predicts.

use manyboot_engines::sparse::Literal;
use manyboot_engines::statistics::mean_square;
use manyboot_engines::{Engine, Evaluator, Tables};
use manyboot_lattice::{Distribution, torus};

use crate::rig::{Rig, assert_near, preset, shrunk};

/// Holds the GPU's `errors` to the model's variance, within `slack`, and to the CPU's.
fn compare(
    name: &str,
    rig: &Rig,
    model: f64,
    slack: f64,
    errors: impl Fn(&dyn Evaluator) -> Vec<f64>,
) {
    let on_gpu = errors(&*rig.gpu);
    assert_near(&format!("{name}, to the model"), &on_gpu, model, slack);
    assert_near(&format!("{name}, to the CPU"), &on_gpu, mean_square(&errors(&*rig.cpu)), 0.05);
}

/// Looks up a full batch, with a table for each value, and reads `count` offsets of each result.
fn rotates(name: &str, mut literal: Literal, count: usize) {
    // The offsets then have unrelated noise, which a binary secret's mean would not give.
    literal.accumulator.secret = Distribution::Ternary;
    let mut rig = Rig::new(literal);
    let (slots, len) = (rig.params.slots(), 1 << rig.params.bits);
    let (values, tables) = (rig.random(slots), rig.random(slots * len));
    let offsets = Vec::from_iter((0..count).map(|k| k * (len - 1) / (count - 1)));
    let (inputs, points) = (rig.encrypt(&values), rig.encode(&tables));
    let expected = |offset: usize| {
        let entry = |(table, &value): (&[u32], &u32)| match value as usize + offset {
            index if index < len => table[index],
            index => table[index - len].wrapping_neg(),
        };
        tables.chunks(len).zip(&values).map(entry).collect::<Vec<_>>()
    };
    compare(name, &rig, rig.predicted(), 0.1, |evaluator| {
        let results =
            evaluator.lookup(&inputs, Tables::Clear(&points), &offsets, &|_| true).unwrap();
        assert_eq!(results.len(), count);
        results.iter().zip(&offsets).flat_map(|(x, &at)| rig.check(x, &expected(at))).collect()
    });
}

/// The rank, the degree and the window of `lut2` and `lut4`, with two windows. Larger digits and a
/// quieter key leave the error of doubles as nearly all of the noise.
#[test]
fn doubles_round_as_on_the_cpu() {
    let mut literal = shrunk("lut4", 1024, 512, 5, &[128]);
    literal.accumulator.log2_sigma = -62.0;
    (literal.mask_gadget.base_log, literal.body_gadget.base_log) = (25, 25);
    rotates("the error of doubles", literal, 16);
}

#[test]
fn two_digits_at_rank_2() {
    rotates("lut4-compact", shrunk("lut4-compact", 256, 256, 3, &[12, 11]), 4);
}

#[test]
fn degree_2048_with_fewer_levels_in_the_body() {
    rotates(
        "lut6-compact",
        Literal { parts: 1, ..shrunk("lut6-compact", 2048, 256, 1, &[18, 15]) },
        4,
    );
}

#[test]
fn eight_parts_in_windows_of_1024() {
    rotates("lut8", Literal { bits: 7, ..shrunk("lut8", 256, 256, 1, &[200]) }, 4);
}

#[test]
fn a_ternary_secret_with_a_plain_sum_and_short_windows() {
    let mut literal = Literal { taps: vec![5, 2, 10], ..preset("toy") };
    literal.input.secret = Distribution::SparseTernary { weight: 5 };
    rotates("ternary", literal, 4);
}

#[test]
fn a_general_secret() {
    let mut literal = Literal { bits: 2, parts: 1, ..preset("toy") };
    literal.input.secret = Distribution::SparseGeneral { weight: 5, bound: 4 };
    rotates("general", literal, 4);
}

/// Packs so many batches of uniform phases, and compares the phases before and after.
fn packs(name: &str, literal: Literal, batches: usize, slack: f64) {
    let mut rig = Rig::new(literal);
    let mut batches = vec![rig.encrypt(&vec![0; rig.params.slots()]); batches];
    batches.iter_mut().for_each(|batch| batch.words_mut().fill_with(|| rig.rng.word() as u32));
    // Bodies are rounded down.
    let half_step = 0.5 / rig.params.modulus() as f64;
    compare(name, &rig, rig.params.packing_variance(), slack, |evaluator| {
        let pairs = batches.iter().flat_map(|inputs| {
            let packed = evaluator.amortized().unwrap().pack(inputs).unwrap();
            packed.phases(&rig.secrets.packed).into_iter().zip(inputs.phases(&rig.secrets.user))
        });
        pairs
            .map(|(after, before)| torus::from_u32(after.wrapping_sub(before)) + half_step)
            .collect()
    });
}

/// Under `toy` the modulus switch gives nearly all of the noise. A noisier key gives that part to
/// one of the other stages.
#[test]
fn each_stage_of_packing_adds_the_predicted_noise() {
    packs("modulus switch", preset("toy"), 8, 0.1);
    let mut literal = preset("toy");
    literal.input.log2_sigma = -12.0;
    packs("key switch", literal, 8, 0.1);
    let mut literal = preset("toy");
    literal.packing.key.log2_sigma = -32.0;
    packs("packing", literal, 8, 0.1);
}

/// The largest batch of a secure preset, where large digits leave the error of doubles on top. The
/// model leaves out the rounding in the sum of 16 columns, a fifth more on either device.
#[test]
fn packing_4096_values_rounds_as_on_the_cpu() {
    let mut literal = Literal { parts: 1, ..shrunk("lut6", 2048, 4096, 4, &[48, 48]) };
    literal.mask_gadget.levels = 1;
    literal.packing.key.secret = Distribution::SparseTernary { weight: 1024 };
    literal.packing.gadget.base_log = 28;
    packs("packing 4,096 values", literal, 1, 0.25);
}

/// The degree of the paper's largest sets, and the longest window, which has a single lane.
#[test]
#[ignore = "takes a minute, and no secure preset has these shapes"]
fn the_longest_transforms() {
    let mut literal = Literal { parts: 1, ..shrunk("toy", 8192, 256, 1, &[16, 16]) };
    literal.mask_gadget.base_log = 23;
    rotates("degree 8,192", literal, 4);
    rotates("windows of 4,096", Literal { parts: 1, ..shrunk("toy", 256, 1024, 1, &[700]) }, 4);
}

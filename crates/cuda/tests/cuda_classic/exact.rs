//! Modulo a prime, the kernels give the CPU's words.

use manyboot_cuda::Limits;
use manyboot_cuda::classic::Plan;
use manyboot_cuda_harness::{A100, H100, RTX_4090};
use manyboot_engines::classic::{Literal, Params, Product};
use manyboot_lattice::Distribution;
use manyboot_ring::modular::Modulus;

use crate::rig::{Rig, paper, short, tiny};

#[test]
fn the_gadget_sets() {
    for (name, card) in [("g1", H100), ("g2", H100), ("g3", A100), ("g4", H100), ("g5", RTX_4090)] {
        let mut rig = Rig::new(short(paper(name)), card, None);
        rig.check_bootstrap(3, name);
        rig.check_lookup(3, name);
    }
}

#[test]
fn the_raised_sets() {
    for (at, name) in ["m1", "m2", "m3", "m4", "m5", "m6"].into_iter().enumerate() {
        let mut rig = Rig::new(short(paper(name)), [RTX_4090, H100][at % 2], None);
        rig.check_bootstrap(3, name);
        rig.check_lookup(3, name);
    }
}

#[test]
fn common_masks() {
    for (name, card) in [("m3-r5", H100), ("m3-r5", RTX_4090), ("g1-r2", H100)] {
        Rig::new(short(paper(name)), card, None).check_bootstrap(3, name);
    }
}

#[test]
fn every_tiling() {
    let plans = Plan::all(&Params::new(paper("m3")).unwrap(), &Limits::RTX_4090);
    let tilings: Vec<_> = plans.iter().map(|plan| plan.tiling().to_string()).collect();
    // The row of Table 8.
    assert_eq!(tilings, ["8x2-int64", "4x4-int64", "2x8-int64", "1x16-int64"]);
    for (plan, name) in plans.iter().zip(tilings) {
        Rig::new(short(paper("m3")), RTX_4090, Some(plan.tiling())).check_bootstrap(3, &name);
    }
}

/// Lazy sums have the least room here, and a rank of 8 makes them long.
#[test]
fn the_widest_prime_of_each_arithmetic_under_binary_secrets() {
    for (bits, raised) in [(29, true), (50, false), (58, false)] {
        let widest = (1..1 << (bits - 9)).rev().find_map(|k| Modulus::new((k << 9) + 1));
        let (prime, half) = (widest.unwrap().get(), bits / 2);
        let product = match raised {
            true => Product::Raised { prime, log2_modulus: half },
            false => Product::Gadget { prime, base_log: half },
        };
        let mut literal = tiny(Literal { product, ..paper("g1") });
        literal.accumulator.rank = 8;
        literal.accumulator.secret = Distribution::Binary;
        literal.input.secret = Distribution::Binary;
        literal.key_switch.precision = 11;
        let mut rig = Rig::new(literal, H100, None);
        rig.check_bootstrap(3, &format!("{bits} bits"));
        rig.check_lookup(3, &format!("{bits} bits"));
    }
}

/// A row of G4's key switch is longer than a block, and that of a torus preset is not tabulated.
#[test]
fn long_and_shared_rows_of_the_key_switch() {
    let mut literal = tiny(paper("g5"));
    literal.input.rank = 1030;
    literal.key_switch.tabulated = false;
    Rig::new(literal, H100, None).check_bootstrap(1, "long rows");
}

#[test]
fn more_values_than_one_launch_takes() {
    let mut literal = tiny(Literal { parts: 2, ..paper("m1") });
    literal.input.rank = 1;
    literal.key_switch.tabulated = false;
    literal.key_switch.precision = 9;
    let mut rig = Rig::new(literal, H100, None);
    rig.check_lookup(1030, "lookup");
    rig.check_bootstrap(1025, "bootstrap");
}

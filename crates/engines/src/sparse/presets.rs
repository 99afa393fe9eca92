//! The named parameter sets.

use manyboot_lattice::packing::Packing;
use manyboot_lattice::{Distribution, Gadget, KeySpec};

use super::Literal;

/// Every preset of this engine, by name.
pub fn presets() -> Vec<(String, Literal)> {
    let lut2 = Literal { bits: 2, norm: 3.0, ..base(2048, 46, 15, &[144]) };
    let lut4 = base(2048, 51, 18, &[128]);
    let lut6 = Literal {
        bits: 6,
        norm: 9.0,
        parts: 2,
        body_gadget: gadget(19, 1),
        ..wide(39, 21, &[320])
    };
    let lut8 = Literal { bits: 8, norm: 17.0, parts: 8, ..wide(42, 25, &[304]) };
    // Quieter results than TFHE-rs's own, and room for five times its noise.
    let bridge = Literal { norm: 7.0, taps: vec![12, 11], ..lut4.clone() };
    let mut presets = Vec::new();
    for (fast, taps) in [(lut2, [12, 12]), (lut4, [12, 11]), (lut6, [18, 18]), (lut8, [18, 18])] {
        let name = format!("lut{}", fast.bits);
        presets.push((name.clone(), fast.clone()));
        presets.push((name + "-compact", Literal { taps: taps.to_vec(), ..fast }));
    }
    presets.push(("tfhe-bridge".to_owned(), bridge));
    presets.push(("toy".to_owned(), toy()));
    presets.extend(paper());
    presets
}

/// The preset of this name.
pub fn preset(name: &str) -> Option<Literal> {
    presets().into_iter().find(|(known, _)| known == name).map(|(_, literal)| literal)
}

/// 4 bits under an accumulator key of rank 2, with one digit a polynomial.
fn base(slots: usize, weight: usize, noise_bits: usize, taps: &[usize]) -> Literal {
    let packing = ring_key(slots, Distribution::SparseTernary { weight: 256 }, -44.0);
    Literal {
        bits: 4,
        norm: 5.0,
        taps: taps.to_vec(),
        parts: 1,
        switch_levels: noise_bits - 2,
        mask_gadget: gadget(22, 1),
        body_gadget: gadget(19, 1),
        accumulator: KeySpec { rank: 2, ..ring_key(1024, Distribution::Binary, -48.3) },
        input: ring_key(slots, Distribution::SparseBinary { weight }, -(noise_bits as f64)),
        packing: Packing { key: packing, gadget: gadget(19, 1), selection: None },
    }
}

/// Batches of 4,096 with two digits, for the less noise that higher precisions need.
fn wide(weight: usize, noise_bits: usize, taps: &[usize]) -> Literal {
    let mut literal = base(4096, weight, noise_bits, taps);
    literal.packing.key.log2_sigma = -60.0;
    literal.packing.gadget = gadget(20, 1);
    literal.accumulator = ring_key(2048, Distribution::Binary, -48.3);
    Literal { mask_gadget: gadget(15, 2), body_gadget: gadget(13, 2), ..literal }
}

/// Right, quick and in no way secure.
fn toy() -> Literal {
    let mut literal = base(256, 7, 18, &[96]);
    literal.packing.key.secret = Distribution::SparseTernary { weight: 64 };
    Literal { parts: 2, accumulator: ring_key(256, Distribution::Binary, -48.3), ..literal }
}

/// Tables 5 and 7 of the paper, with its one-bit shifts.
fn paper() -> Vec<(String, Literal)> {
    // Secret, bits, slots, weight, log2(q / sigma), switch levels, bits of a gap, degree.
    let rows = [
        ('b', 2, 2048, 18, 15, 12, 9, 2048),
        ('b', 4, 2048, 21, 17, 14, 8, 2048),
        ('b', 6, 2048, 28, 20, 16, 8, 2048),
        ('b', 8, 2048, 33, 23, 19, 8, 8192),
        ('t', 2, 2048, 17, 15, 12, 9, 2048),
        ('t', 4, 2048, 21, 17, 14, 8, 2048),
        ('t', 6, 2048, 27, 20, 16, 8, 2048),
        ('t', 8, 2048, 30, 23, 19, 8, 8192),
        ('a', 2, 2048, 17, 15, 12, 9, 2048),
        ('a', 4, 2048, 24, 18, 14, 8, 2048),
        ('a', 6, 2048, 30, 23, 16, 8, 8192),
        ('t', 6, 4096, 32, 24, 19, 9, 2048),
        ('t', 8, 4096, 32, 24, 19, 9, 8192),
        ('a', 4, 4096, 32, 24, 19, 9, 2048),
        ('a', 6, 4096, 32, 24, 19, 9, 8192),
        ('t', 6, 8192, 32, 24, 19, 10, 2048),
        ('t', 8, 8192, 32, 24, 19, 10, 8192),
        ('a', 4, 8192, 32, 24, 19, 10, 2048),
        ('a', 6, 8192, 32, 24, 19, 10, 8192),
    ];
    let preset = |(kind, bits, slots, weight, noise_bits, switch_levels, gap_bits, degree)| {
        let mut literal = base(slots, weight, noise_bits, &vec![2; gap_bits]);
        literal.packing.gadget = gadget(14, 2);
        literal.input.secret = match kind {
            'b' => Distribution::SparseBinary { weight },
            't' => Distribution::SparseTernary { weight },
            _ => Distribution::SparseGeneral { weight, bound: 4 },
        };
        let (log2_sigma, base_log) = if degree == 2048 { (-50.0, 23) } else { (-51.0, 22) };
        let accumulator = ring_key(degree, Distribution::SparseTernary { weight: 512 }, log2_sigma);
        let (mask_gadget, body_gadget) = (gadget(base_log, 1), gadget(base_log, 1));
        let suffix = if slots == 2048 { String::new() } else { format!("-{slots}") };
        (
            format!("paper-sparse-{kind}{bits}{suffix}"),
            Literal {
                bits,
                norm: 1.0,
                switch_levels,
                mask_gadget,
                body_gadget,
                accumulator,
                ..literal
            },
        )
    };
    rows.map(preset).to_vec()
}

fn ring_key(degree: usize, secret: Distribution, log2_sigma: f64) -> KeySpec {
    KeySpec { rank: 1, degree, secret, log2_sigma }
}

fn gadget(base_log: usize, levels: usize) -> Gadget {
    Gadget { base_log, levels }
}

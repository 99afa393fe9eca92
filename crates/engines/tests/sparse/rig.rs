//! Small parameters.

use manyboot_engines::sparse::{Literal, preset};
use manyboot_lattice::Distribution;
use manyboot_lattice::packing::Selection;

pub const SECURE: [&str; 9] = [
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

pub fn toy() -> Literal {
    preset("toy").unwrap()
}

/// A preset's shape with 256 slots, 7 gaps and a degree of 512 or less.
pub fn shrunk(name: &str) -> Literal {
    let (mut literal, toy) = (preset(name).unwrap(), toy());
    let degree = if literal.bits < 8 { 256 } else { 512 };
    literal.parts *= (literal.accumulator.degree / degree).min(4);
    literal.accumulator.degree = degree;
    literal.taps = if literal.taps.len() == 1 { vec![100] } else { vec![12, 11] };
    (literal.input.degree, literal.input.secret) = (256, Distribution::SparseBinary { weight: 6 });
    (literal.packing.key.degree, literal.packing.key.secret) = (256, toy.packing.key.secret);
    literal
}

/// The options that no secure preset uses.
pub fn variants() -> Vec<(&'static str, Literal)> {
    let with_secret = |secret, parts| {
        let mut literal = Literal { bits: 2, parts, ..toy() };
        literal.input.secret = secret;
        literal
    };
    let mut selecting = toy();
    selecting.accumulator.secret = Distribution::SparseTernary { weight: 24 };
    selecting.packing.selection = Some(Selection { block: 16, picks: 4 });
    vec![
        ("one-bit shifts", Literal { taps: vec![2; 7], ..toy() }),
        ("three digits", Literal { taps: vec![5, 2, 9], ..toy() }),
        ("ternary", with_secret(Distribution::SparseTernary { weight: 7 }, 2)),
        ("general", with_secret(Distribution::SparseGeneral { weight: 7, bound: 4 }, 1)),
        ("sparse packing", selecting),
    ]
}

pub fn shapes() -> Vec<(&'static str, Literal)> {
    SECURE.map(|name| (name, shrunk(name))).into_iter().chain(variants()).collect()
}

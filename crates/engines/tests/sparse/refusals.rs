//! Bad parameters.

use manyboot_engines::sparse::{Literal, Params};
use manyboot_lattice::Distribution;
use manyboot_lattice::packing::Selection;

use crate::common::{NOT_FINITE, check_extremes};
use crate::rig::{toy, variants};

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
        let mut literal = toy();
        spoil(&mut literal);
        let error = Params::new(literal).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn extreme_numbers_are_refused_or_work() {
    let (mut general, mut selecting) = (variants().remove(3).1, variants().remove(4).1);
    general.input.secret = Distribution::SparseGeneral { weight: 2, bound: 4 };
    selecting.input.secret = Distribution::SparseBinary { weight: 2 };
    for literal in [general, selecting] {
        check_extremes(&Literal { taps: vec![16, 16], parts: 1, ..literal }, Params::new);
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    type Field = fn(&mut Literal) -> &mut f64;
    let fields: [Field; 4] = [
        |l| &mut l.norm,
        |l| &mut l.accumulator.log2_sigma,
        |l| &mut l.input.log2_sigma,
        |l| &mut l.packing.key.log2_sigma,
    ];
    for (field, number) in fields.iter().flat_map(|field| NOT_FINITE.map(|x| (field, x))) {
        let mut literal = toy();
        *field(&mut literal) = number;
        assert!(Params::new(literal).unwrap_err().to_string().contains(&format!("is {number},")));
    }
}

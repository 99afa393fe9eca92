//! Bad parameters, keys and arguments.

use std::sync::Arc;

use manyboot_engines::classic::{
    Bootstrapper, CommonLwe, KeySwitch, Literal, Params, Product, companion,
};
use manyboot_engines::{Engine, Tables};
use manyboot_lattice::{Distribution, Gadget, LweBatch, SecretRng};

use crate::common::{NOT_FINITE, check_extremes, isa};
use crate::rig::{paper, rig, shapes, shrunk};

#[test]
fn bad_parameters_are_refused_by_name() {
    const PRIME: u64 = (1 << 27) - 2047;
    const HUGE: Gadget = Gadget { base_log: 20, levels: usize::MAX };
    const WIDE: KeySwitch =
        KeySwitch { log2_modulus: 48, precision: 48, base_log: 12, tabulated: true };
    type Change = fn(&mut Literal);
    let cases: [(Change, &str); 25] = [
        (|l| l.bits = 0, "bits is 0"),
        (|l| l.bits = 9, "bits is 9"),
        (|l| l.norm = f64::NAN, "norm is NaN"),
        (|l| l.bodies = 0, "bodies is 0"),
        (|l| l.parts = 3, "parts is 3"),
        (|l| l.log2_modulus = 12, "log2_modulus is 12"),
        (|l| l.accumulator.rank = usize::MAX, "accumulator.rank"),
        (|l| l.accumulator.degree = 1000, "not a power of two"),
        (|l| l.accumulator.degree = 2048, "not 1 modulo 4096"),
        (|l| l.accumulator.log2_sigma = -28.0, "accumulator.log2_sigma is so low"),
        (|l| l.input.rank = 0, "input.rank is 0"),
        (|l| l.input.degree = 2, "input.degree must be 1"),
        (|l| l.input.log2_sigma = -15.0, "input.log2_sigma is so low"),
        (|l| l.input.secret = Distribution::SparseBinary { weight: 9 }, "binary or ternary"),
        (|l| l.product = Product::Gadget { prime: PRIME - 2048, base_log: 8 }, "not a prime"),
        (|l| l.product = Product::Gadget { prime: u64::MAX, base_log: 8 }, "product.prime is"),
        (|l| l.product = Product::Gadget { prime: PRIME, base_log: 0 }, "product.base_log is 0"),
        (|l| l.product = Product::Raised { prime: PRIME, log2_modulus: 64 }, "log2_modulus is 64"),
        (|l| l.product = Product::Torus { mask: HUGE, body: HUGE }, "product.mask.levels"),
        (|l| l.common_gadget.base_log = 0, "common_gadget.base_log is 0"),
        (|l| l.key_switch.log2_modulus = 64, "key_switch.log2_modulus is 64"),
        (|l| l.key_switch.precision = 15, "key_switch.precision is 15"),
        (|l| l.key_switch.base_log = 0, "key_switch.base_log is 0"),
        (|l| (l.bodies, l.input.rank) = (32, 4096), "64 GiB of memory"),
        (
            |l| {
                l.input.rank = 4096;
                l.key_switch = WIDE
            },
            "masks would pass 64 GiB",
        ),
    ];
    for (change, expected) in cases {
        let mut literal = paper("g1");
        change(&mut literal);
        let complaint = Params::new(literal).unwrap_err().to_string();
        assert!(complaint.contains(expected), "{complaint:?} lacks {expected:?}");
    }
}

#[test]
fn extreme_numbers_are_refused_or_work() {
    for literal in [companion(2), paper("g1-r2"), paper("m1")] {
        let mut literal = shrunk(literal);
        literal.input.rank = 2;
        check_extremes(&literal, Params::new);
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    type Field = fn(&mut Literal) -> &mut f64;
    let fields: [Field; 3] =
        [|l| &mut l.norm, |l| &mut l.accumulator.log2_sigma, |l| &mut l.input.log2_sigma];
    for (field, number) in fields.iter().flat_map(|field| NOT_FINITE.map(|x| (field, x))) {
        let mut literal = paper("g1");
        *field(&mut literal) = number;
        assert!(Params::new(literal).unwrap_err().to_string().contains(&format!("is {number},")));
    }
}

#[test]
fn any_key_bytes_give_a_result_of_the_right_shape() {
    let mut rng = SecretRng::insecure(1);
    for (name, mut literal) in shapes() {
        literal.input.rank = 3;
        let params = Params::new(literal).unwrap();
        let inputs = LweBatch::uniform(params.accumulator.dimension(), 3, &mut rng);
        for floor in [0, u8::MAX] {
            let noise =
                |&(_, len): &(_, usize)| (0..len).map(|_| rng.word() as u8 | floor).collect();
            let sections = Arc::new(params.sections().iter().map(noise).collect());
            let (evaluator, table) =
                (params.evaluator(isa(), sections), vec![1 << 31; 1 << params.bits]);
            let results = evaluator.lookup(&inputs, Tables::Clear(&table), &[0], &|_| true);
            assert_eq!(results.unwrap()[0].count(), 3, "{name}");
        }
    }
}

#[test]
fn bad_arguments_are_refused() {
    let mut rig = rig(shrunk(companion(2)));
    let (good, bad) = (rig.encrypt(&[0, 1, 2]), LweBatch::zeroed(7, 3));
    let complaint = |inputs, tables, offset| {
        rig.evaluator.lookup(inputs, tables, &[offset], &|_| true).unwrap_err().to_string()
    };
    assert!(complaint(&bad, Tables::Clear(&[0; 4]), 0).contains("another dimension"));
    assert!(complaint(&good, Tables::Clear(&[0; 8]), 0).contains("not 1 or 3 of 4 entries"));
    assert!(complaint(&good, Tables::Clear(&[0; 4]), 4).contains("past the table"));
    assert!(complaint(&good, Tables::Encrypted(&[]), 0).contains("encrypted tables"));

    let params = Params::new(shrunk(paper("m1"))).unwrap();
    let keys = Bootstrapper::new(&params, isa(), &params.generate(isa(), &mut rig.rng).1);
    let run = |modulus, len, body| {
        keys.bootstrap(&[CommonLwe { modulus, mask: vec![0; len], bodies: vec![body] }], &[0; 2])
    };
    assert!(run(512, 32, 511).is_ok());
    assert!([run(1024, 32, 0), run(512, 31, 0), run(512, 32, 512)].iter().all(Result::is_err));
}

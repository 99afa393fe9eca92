//! Boolean gates, against their truth tables.

use manyboot_engines::classic::{companion, preset};
use manyboot_engines::gates::Gate;
use manyboot_engines::{Error, sparse};
use manyboot_lattice::LweBatch;

use crate::rig::{Rig, fastest, paper, shrunk};

/// Place i of each operand has one bit of i, the first operand the lowest.
const TRUTH: [(Gate, &[u32]); 6] = [
    (Gate::Nand, &[1, 1, 1, 0]),
    (Gate::And, &[0, 0, 0, 1]),
    (Gate::Or, &[0, 1, 1, 1]),
    (Gate::Xor, &[0, 1, 1, 0]),
    (Gate::Not, &[1, 0]),
    (Gate::Mux, &[0, 0, 0, 1, 1, 0, 1, 1]),
];

fn apply(rig: &Rig, gate: Gate, operands: &[LweBatch]) -> Result<LweBatch, Error> {
    gate.apply(&*rig.evaluator, &rig.layout, &operands.iter().collect::<Vec<_>>(), &|_| true)
}

/// Every gate on every input. Each operand is off by `error`, as a share of half a box.
pub fn check_gates(rig: &mut Rig, errors: [f64; 3], name: &str) {
    let half_box = f64::from(rig.encode(&[1])[0]) / 2.0;
    for (gate, truth) in TRUTH {
        let operand = |bit: usize| {
            let bits: Vec<u32> = (0..truth.len() as u32).map(|i| i >> bit & 1).collect();
            let shifted = |point: &u32| point.wrapping_add_signed((errors[bit] * half_box) as i32);
            rig.encrypt_points(&rig.encode(&bits).iter().map(shifted).collect::<Vec<_>>())
        };
        let operands: Vec<_> = (0..gate.arity()).map(operand).collect();
        assert_eq!(rig.decrypt(&apply(rig, gate, &operands).unwrap()), truth, "{gate:?}, {name}");
    }
}

#[test]
fn clear_gates_have_their_truth_tables() {
    assert_eq!(Gate::ALL, TRUTH.map(|(gate, _)| gate));
    for (gate, truth) in TRUTH {
        for (i, &bit) in truth.iter().enumerate() {
            assert_eq!(gate.eval(&[0, 1, 2].map(|k| i >> k & 1 == 1)[..gate.arity()]), bit == 1);
        }
    }
}

#[test]
fn gates_have_the_margin_of_a_lookup_of_a_sum() {
    for literal in [preset("gate").unwrap(), companion(2)] {
        let mut rig = Rig::new(shrunk(literal), fastest());
        for errors in [[0.0; 3], [0.4; 3], [-0.4; 3], [0.4, -0.4, -0.4], [-0.4, 0.4, 0.4]] {
            check_gates(&mut rig, errors, &format!("{errors:?}"));
        }
    }
}

#[test]
fn gates_work_under_a_common_mask_and_the_sparse_engine() {
    check_gates(&mut Rig::new(shrunk(paper("m4-r4")), fastest()), [0.0; 3], "m4-r4");
    let toy = sparse::presets().into_iter().find(|(name, _)| name == "toy").unwrap().1;
    check_gates(&mut Rig::of(&sparse::Params::new(toy).unwrap(), fastest()), [0.0; 3], "toy");
}

#[test]
fn gates_work_at_full_size() {
    for name in ["gate", "paper-bolt-g1", "paper-bolt-m3"] {
        check_gates(&mut Rig::new(preset(name).unwrap(), fastest()), [0.0; 3], name);
    }
}

#[test]
fn gates_refuse_what_they_cannot_do() {
    let mut rig = Rig::new(shrunk(paper("g1")), fastest());
    let unequal = [rig.encrypt(&[0, 1]), rig.encrypt(&[1])];
    let complaint = |rig: &Rig, gate| apply(rig, gate, &unequal).unwrap_err().to_string();
    assert_eq!(complaint(&rig, Gate::Mux), "Mux takes 3 operands");
    assert!(complaint(&rig, Gate::And).contains("differ in length"));
    rig.layout.plaintext_modulus = rig.layout.table_len;
    assert!(complaint(&rig, Gate::And).contains("does not offer Boolean gates"));
}

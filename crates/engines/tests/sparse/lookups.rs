//! Lookups, against decryption.

use manyboot_engines::sparse::{Literal, Params, preset};
use manyboot_engines::{Error, Tables};

use crate::common::{Rig, isa};
use crate::rig::{SECURE, shapes, toy};

/// Three lookups of a full batch, each input value among them, with a table for each slot and the
/// largest norm in between.
fn chain(name: &str, literal: Literal) {
    let mut rig = Rig::new(&Params::new(literal).unwrap(), isa(), 1);
    let (size, slots) = (rig.layout.table_len, rig.layout.slots);
    let mut values: Vec<u32> = (0..slots).map(|i| (i % size) as u32).collect();
    let mut batch = rig.encrypt(&values);
    for _ in 0..3 {
        let tables = rig.random(slots * size);
        batch = rig.lookup(&batch, &tables);
        values = tables.chunks(size).zip(values).map(|(table, v)| table[v as usize]).collect();
        assert_eq!(rig.wrong(&batch, &values), 0, "{name}");
        // Each result times the norm, less the known excess in its message.
        let norm = rig.layout.norm as u32;
        batch.words_mut().iter_mut().for_each(|word| *word = word.wrapping_mul(norm));
        batch.add_to_bodies(
            rig.encode(&values).iter().map(|x| x.wrapping_mul(norm - 1).wrapping_neg()),
        );
    }
}

#[test]
fn every_shape_chains_lookups_at_the_largest_norm() {
    shapes().into_iter().for_each(|(name, literal)| chain(name, literal));
}

#[test]
#[ignore = "takes about 15 minutes of one core, and 6 GB"]
fn every_secure_preset_chains_lookups_at_full_size() {
    for name in SECURE {
        chain(name, preset(name).unwrap());
        println!("{name}: right");
    }
}

#[test]
fn gates_follow_their_truth_tables() {
    Rig::new(&Params::new(toy()).unwrap(), isa(), 1).check_gates([0.0; 2], "toy");
}

#[test]
fn a_lookup_stops_when_asked() {
    let mut rig = Rig::new(&Params::new(toy()).unwrap(), isa(), 5);
    let inputs = rig.encrypt(&[1]);
    let result = rig.evaluator.lookup(&inputs, Tables::Clear(&[0; 16]), &[0], &|done| done < 0.5);
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn secrets_never_print() {
    let rig = Rig::new(&Params::new(toy()).unwrap(), isa(), 6);
    assert!(!format!("{:?}", rig.secrets).contains(char::is_numeric));
}

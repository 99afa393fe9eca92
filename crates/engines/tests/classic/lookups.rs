//! Lookups, against decryption.

use std::sync::{Arc, Mutex};

use manyboot_engines::classic::{Params, companion, preset};
use manyboot_engines::{Engine, Error, Tables};
use manyboot_lattice::GlweSecret;
use manyboot_ring::simd::Isa;

use crate::common::{Rig, isa};
use crate::rig::{paper, rig, shapes, shrunk};

#[test]
fn every_shape_looks_up_and_chains_on_every_path() {
    for (name, literal) in shapes() {
        for isa in Isa::available() {
            Rig::new(&Params::new(literal.clone()).unwrap(), isa, 1)
                .check_lookups(19, &format!("{name} on {}", isa.name()));
        }
    }
}

#[test]
fn results_depend_on_neither_the_count_nor_the_threads() {
    for literal in [companion(4), paper("g1"), paper("m1-r3")] {
        let mut rig = rig(shrunk(literal));
        let (values, table) = (rig.random(60), rig.random(rig.layout.table_len));
        let inputs = rig.encrypt(&values);
        let all = rig.lookup(&inputs, &table);
        for (threads, count) in [(1, 3), (3, 27), (5, 60)] {
            let mut some = rig.encrypt(&values[..count]);
            let len = some.words().len();
            some.words_mut().copy_from_slice(&inputs.words()[..len]);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let (evaluator, table) = (&rig.evaluator, rig.encode(&table));
            let results =
                pool.install(|| evaluator.lookup(&some, Tables::Clear(&table), &[0], &|_| true));
            assert!(results.unwrap()[0].words() == &all.words()[..len]);
        }
    }
}

#[test]
fn offsets_give_later_entries_and_wrap_negated() {
    for literal in [companion(4), paper("g4-r2")] {
        let mut rig = rig(shrunk(literal));
        let len = rig.layout.table_len;
        let (values, table) = ((0..len as u32).collect::<Vec<_>>(), rig.random(len));
        let (inputs, offsets) = (rig.encrypt(&values), [0, 3, len - 1]);
        let negated = table.iter().map(|entry| entry.wrapping_neg() % (2 * len as u32));
        let whole: Vec<u32> = table.iter().copied().chain(negated).collect();
        for (results, offset) in
            rig.lookup_points(&inputs, &rig.encode(&table), &offsets).iter().zip(offsets)
        {
            assert_eq!(rig.decrypt(results), whole[offset..][..len]);
        }
    }
}

#[test]
fn the_companion_works_at_full_size_under_a_secret_that_exists() {
    let mut rig = rig(shrunk(companion(4)));
    let params = Params::new(companion(4)).unwrap();
    assert!(params.generate_for(isa(), &rig.secrets.user, &mut rig.rng).is_err());
    rig.layout = params.layout();
    rig.secrets.user = GlweSecret::sample(&rig.layout.user_key, &mut rig.rng);
    let sections = params.generate_for(isa(), &rig.secrets.user, &mut rig.rng).unwrap();
    rig.evaluator = params.evaluator(isa(), Arc::new(sections));
    rig.check_lookups(16, "companion");
}

#[test]
fn gates_have_the_margin_of_a_lookup_of_a_sum() {
    for literal in [preset("gate").unwrap(), companion(2)] {
        let mut rig = rig(shrunk(literal));
        for errors in [[0.0; 2], [0.4; 2], [-0.4; 2], [0.4, -0.4], [-0.4, 0.4]] {
            rig.check_gates(errors, &format!("{errors:?}"));
        }
    }
}

#[test]
fn gates_work_under_a_common_mask_and_at_full_size() {
    rig(shrunk(paper("m4-r4"))).check_gates([0.0; 2], "m4-r4");
    for name in ["gate", "paper-bolt-g1", "paper-bolt-m3"] {
        rig(preset(name).unwrap()).check_gates([0.0; 2], name);
    }
}

#[test]
fn progress_ends_at_one_and_can_cancel() {
    let mut rig = rig(shrunk(companion(4)));
    let (inputs, table, shares) = (rig.encrypt(&[0; 200]), [0; 16], Mutex::new(Vec::new()));
    let run = |go_on| {
        let report = |share| {
            shares.lock().unwrap().push(share);
            go_on
        };
        rig.evaluator.lookup(&inputs, Tables::Clear(&table), &[0], &report)
    };
    assert!(matches!(run(false), Err(Error::Cancelled)));
    assert!(shares.lock().unwrap().iter().any(|&share| share < 0.1));
    run(true).unwrap();
    assert_eq!(shares.lock().unwrap().iter().copied().reduce(f64::max), Some(1.0));
}

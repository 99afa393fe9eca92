//! Every way to look up, against decryption and the CPU.

use std::sync::Mutex;

use manyboot_cuda_harness as harness;
use manyboot_engines::{Engine, Error, Tables};

use crate::rig::{Rig, assert_near, isa, lookup, preset};

#[test]
fn compact_ciphertexts_pass_between_the_cpu_and_the_gpu() {
    let mut rig = Rig::new(preset("toy"));
    let (inputs, tables, expected) = rig.problem();
    let (cpu, gpu) = (rig.cpu.amortized().unwrap(), rig.gpu.amortized().unwrap());
    for (from, to) in [(cpu, gpu), (gpu, cpu)] {
        let packed = from.pack(&inputs).unwrap();
        let results = to.bootstrap(&packed, Tables::Clear(&tables), &[0], &|_| true).unwrap();
        rig.check(&results[0], &expected);
    }
}

#[test]
fn encrypted_tables_are_shared_or_one_for_each_value() {
    let mut rig = Rig::new(preset("toy"));
    let (inputs, tables, expected) = rig.problem();
    let encrypt = |table| rig.params.encrypt_table(isa(), &rig.secrets, table, &mut rig.rng);
    let hidden: Vec<_> = tables.chunks(16).map(encrypt).map(Result::unwrap).collect();
    let values = rig.random(256);
    let shared: Vec<_> = values.iter().map(|&value| tables[value as usize] >> 27).collect();
    let others = rig.encrypt(&values);
    for (inputs, hidden, expected) in
        [(inputs, &hidden[..], expected), (others, &hidden[..1], shared)]
    {
        let results = rig.gpu.lookup(&inputs, Tables::Encrypted(&hidden.concat()), &[0], &|_| true);
        let errors = rig.check(&results.unwrap()[0], &expected);
        assert_near("encrypted tables", &errors, rig.predicted(), 0.1);
    }
}

/// Trivial inputs are the hardest case: only the start tells their slots apart.
#[test]
fn a_step_table_on_trivial_inputs_gives_the_usual_noise() {
    let rig = Rig::new(preset("toy"));
    let step = rig.encode(&Vec::from_iter((0..16).map(|value| 15 * (value / 8))));
    let results = lookup(&*rig.gpu, &manyboot_lattice::LweBatch::zeroed(256, 256), &step);
    assert_near("trivial inputs", &rig.check(&results, &[0; 256]), rig.predicted(), 0.1);
}

/// The harness orders blocks and threads anew at each launch, and one lane has been used before.
#[test]
fn lanes_and_cards_give_the_same_words_for_a_short_batch() {
    let mut rig = Rig::on(preset("toy"), &[harness::H100, harness::A100]);
    let (values, table) = (rig.random(37), rig.random(16));
    let (inputs, points, (full, tables, _)) =
        (rig.encrypt(&values), rig.encode(&table), rig.problem());
    lookup(&*rig.gpu, &full, &tables);
    // Packing takes a lane of its own, on whichever card is then the least busy.
    let gpu = rig.gpu.amortized().unwrap();
    let (packed, together) = (gpu.pack(&inputs).unwrap(), std::sync::Barrier::new(3));
    let run = || {
        let meet = |done: f64| done < 1.0 || (together.wait(), true).1;
        let results = gpu.bootstrap(&packed, Tables::Clear(&points), &[0], &meet).unwrap();
        (results, harness::launches(harness::A100) > 0)
    };
    let runs = std::thread::scope(|s| [(); 3].map(|()| s.spawn(run)).map(|t| t.join().unwrap()));
    assert!(runs.iter().all(|(results, _)| *results == runs[0].0));
    assert_eq!(runs.iter().filter(|(_, second_card)| *second_card).count(), 1);
    let expected: Vec<_> = values.iter().map(|&value| table[value as usize]).collect();
    rig.check(&runs[0].0[0], &expected);
}

#[test]
fn a_lookup_reports_progress_and_stops_when_asked() {
    let mut rig = Rig::new(preset("toy"));
    let (inputs, table) = (rig.encrypt(&[1]), rig.encode(&[9; 16]));
    let run = |limit: f64| {
        let (reports, before) = (Mutex::new(Vec::new()), harness::launches(harness::RTX_4090));
        let report = |done| (reports.lock().unwrap().push(done), done < limit).1;
        let results = rig.gpu.lookup(&inputs, Tables::Clear(&table), &[0], &report);
        (results, reports.into_inner().unwrap(), harness::launches(harness::RTX_4090) - before)
    };
    let (stopped, _, few) = run(0.2);
    assert!(matches!(stopped, Err(Error::Cancelled)));
    let (results, reports, all) = run(2.0);
    rig.check(&results.unwrap()[0], &[9]);
    assert!(reports.is_sorted() && reports.len() > 4 && reports.ends_with(&[1.0]), "{reports:?}");
    assert!(2 * few < all, "{few} of {all} launches");
}

/// The harness takes minutes for `lut4`, and many times that for 6 and 8 bits.
#[test]
#[ignore = "takes minutes to hours: name presets in MANYBOOT_PRESETS, with commas"]
fn presets_are_right_at_full_size() {
    for name in std::env::var("MANYBOOT_PRESETS").unwrap_or("lut4".to_owned()).split(',') {
        let mut rig = Rig::on(preset(name), &[harness::H100]);
        let (inputs, tables, expected) = rig.problem();
        for (device, evaluator) in [("CPU", &rig.cpu), ("GPU", &rig.gpu)] {
            let errors = rig.check(&lookup(&**evaluator, &inputs, &tables), &expected);
            assert_near(&format!("{name}, {device}"), &errors, rig.predicted(), 0.1);
        }
    }
}

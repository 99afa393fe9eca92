//! Lookups through the public API, against the same tables in the clear.

#![allow(clippy::unwrap_used)]

mod common;

use std::sync::Mutex;

use common::{keys, random, refusal};
use manyboot::{Error, Form, Options, Preset, Table};

#[test]
fn lut4_is_right_on_20_000_values_and_through_ten_lookups() {
    let (client, server) = manyboot::keygen(&Preset::named("lut4").unwrap()).unwrap();
    for (count, lookups) in [(20_000, 1), (2048, 10)] {
        let mut values = random(1, count, 16);
        let mut array = client.encrypt(&values, 0..=15).unwrap();
        for lookup in 0..lookups {
            let tables = random(2 + lookup, 16 * count, 16);
            values = tables.chunks(16).zip(values).map(|(table, v)| table[v as usize]).collect();
            let options = Options::new().compact(lookup % 2 == 1);
            array = server
                .apply_many(&[(&Table::per_value(tables, 16).unwrap(), &array)], &options)
                .unwrap()
                .remove(0);
            assert_eq!(client.decrypt(&array).unwrap(), values);
        }
    }
}

#[test]
fn every_count_around_a_batch_is_right_in_every_form() {
    let ((client, server), table) = (keys("toy"), random(1, 16, 16));
    for count in [0, 1, 255, 256, 257, 700] {
        let values = random(2, count, 16);
        let expected: Vec<i64> = values.iter().map(|&v| table[v as usize]).collect();
        let fresh = client.encrypt(&values, 0..=15).unwrap();
        assert_eq!(client.decrypt(&fresh).unwrap(), values);
        for (compact, form) in [(false, Form::Full), (true, Form::Compact)] {
            let results = server
                .apply_many(&[(&Table::new(&*table), &fresh)], &Options::new().compact(compact))
                .unwrap();
            assert_eq!(
                (results[0].form(), client.decrypt(&results[0]).unwrap()),
                (form, expected.clone())
            );
        }
    }
}

#[test]
fn many_threads_take_several_batches_and_keep_their_order() {
    let ((client, server), values) = (keys("toy"), random(1, 1400, 16));
    let array = client.encrypt(&values, 0..=15).unwrap();
    let tables =
        Table::per_value((0..1400 * 16).map(|i| (i + i / 16) % 16).collect::<Vec<_>>(), 16)
            .unwrap();
    let shares = Mutex::new(Vec::new());
    let report = |share| shares.lock().map(|mut shares| shares.push(share)).is_ok();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(32).build().unwrap();
    let results =
        pool.install(|| server.apply_many(&[(&tables, &array)], &Options::new().progress(&report)));
    let expected: Vec<i64> = (0..).zip(values).map(|(i, v)| (v + i) % 16).collect();
    assert_eq!(client.decrypt(&results.unwrap()[0]).unwrap(), expected);
    let shares = shares.into_inner().unwrap();
    assert!(shares.is_sorted() && shares[0] < 0.1 && shares[shares.len() - 1] > 0.999);
}

#[test]
fn ranges_may_be_negative_or_far_from_zero() {
    let (client, server) = keys("toy");
    let signed = client.encrypt(&[-8, -1, 0, 7], -8..=7).unwrap();
    let apply = |array: &manyboot::EncryptedArray, f: fn(i64) -> i64| {
        let table = Table::from_fn(array.range(), f).unwrap();
        client.decrypt(&server.apply(&table, array).unwrap()).unwrap()
    };
    let (low, high) = (i64::MIN, i64::MAX);
    let (lowest, highest) = (
        client.encrypt(&[low, low + 15], low..=low + 15).unwrap(),
        client.encrypt(&[high], high - 2..=high).unwrap(),
    );
    assert_eq!(apply(&signed, |v| v.max(0)), [0, 0, 0, 7]);
    assert_eq!(apply(&signed, |_| -3), [-3; 4]);
    assert_eq!(apply(&signed, |v| 1000 - v), [1008, 1001, 1000, 993]);
    assert_eq!(apply(&lowest, |v| !v), [high, high - 15]);
    assert_eq!(apply(&highest, |v| !v), [low]);
}

#[test]
fn tables_from_zero_keep_suiting_results_that_stay_in_range() {
    let (client, server) = keys("toy");
    let (clamp, double): (Vec<i64>, Vec<i64>) =
        (0..16).map(|v: i64| (v.clamp(3, 6), 2 * v % 16)).unzip();
    let clamped =
        server.apply(&Table::new(clamp), &client.encrypt(&[0, 5, 15], 0..=15).unwrap()).unwrap();
    assert_eq!(clamped.range(), 3..=6);
    for table in [Table::new(double), Table::new([6, 8, 10, 12])] {
        for array in [&clamped, &clamped.select(0, 0..3).unwrap()] {
            assert_eq!(client.decrypt(&server.apply(&table, array).unwrap()).unwrap(), [6, 10, 12]);
        }
    }
    // After -8 to 7, sixteen entries could start at -8 or at 0.
    let relu = Table::new((-8..8).map(|v: i64| v.max(0)).collect::<Vec<_>>());
    let once = server.apply(&relu, &client.encrypt(&[1], -8..=7).unwrap()).unwrap();
    assert!(
        refusal(server.apply(&relu, &once)).contains("16 entries, but the range 0 to 7 needs 8")
    );
}

#[test]
fn negacyclic_tables_have_one_more_bit() {
    let ((client, server), values) = (keys("toy"), (-16..16).collect::<Vec<i64>>());
    let array = client.encrypt_wide(&values, -16..=15).unwrap();
    let functions: [fn(i64) -> i64; 3] = [
        |v| i64::from(v >= 0),
        |v| if v < 0 { -(v + 16) } else { v },
        |v| if v < 0 { v + 16 } else { 31 - v },
    ];
    for f in functions {
        let table = Table::from_fn(-16..=15, f).unwrap();
        assert!(
            refusal(server.apply(&table, &array))
                .contains("spans 32 values, but the widest allowed is 16")
        );
        let results = server.apply(&table.negacyclic(), &array).unwrap();
        assert_eq!(
            client.decrypt(&results).unwrap(),
            values.iter().map(|&v| f(v)).collect::<Vec<_>>()
        );
    }
    let identity = Table::from_fn(-16..=15, |v| v).unwrap().negacyclic();
    assert!(refusal(server.apply(&identity, &array)).contains("not negacyclic"));
}

#[test]
fn tables_for_a_narrow_range_share_a_rotation() {
    let ((client, server), values) = (keys("toy"), random(1, 200, 5));
    let values: Vec<i64> = values.iter().map(|v| v + 13).collect();
    let array = client.encrypt(&values, 13..=17).unwrap();
    let f = |k: i64, v: i64| (v * (k + 2) + k) % 16 - 20;
    let tables: Vec<Table> =
        (0..4).map(|k| Table::from_fn(13..=17, |v| f(k, v)).unwrap()).collect();
    let reports = |tables: &[Table]| {
        let count = Mutex::new(0);
        let report = |_| count.lock().map(|mut count| *count += 1).is_ok();
        for (k, result) in (0..).zip(
            server
                .apply_many(
                    &tables.iter().map(|table| (table, &array)).collect::<Vec<_>>(),
                    &Options::new().progress(&report),
                )
                .unwrap(),
        ) {
            assert_eq!(
                client.decrypt(&result).unwrap(),
                values.iter().map(|&v| f(k, v)).collect::<Vec<_>>()
            );
        }
        count.into_inner().unwrap()
    };
    assert_eq!(
        [reports(&tables[..3]), reports(&tables)],
        [1, 2].map(|rotations| rotations * reports(&tables[..1]))
    );
}

#[test]
fn several_small_messages_share_a_slot() {
    let (client, server) = keys("toy");
    let (low, high) = ([2, 0, 1], [4, 4, 0, 3, 1]);
    let array = client.encrypt(&(0..15).collect::<Vec<_>>(), 0..=14).unwrap();
    let results = server.apply(&Table::digitwise(&[&low, &high]).unwrap(), &array).unwrap();
    for (v, result) in client.decrypt(&results).unwrap().into_iter().enumerate() {
        assert_eq!((result % 3, result / 3), (low[v % 3], high[v / 3]));
    }
    assert!(refusal(Table::digitwise(&[&[0, 2]])).contains("no digit of radix 2"));
}

#[test]
fn encrypted_tables_give_the_same_results() {
    let ((client, server), values) = (keys("toy"), random(1, 300, 16));
    let array = client.encrypt(&values.iter().map(|v| v - 5).collect::<Vec<_>>(), -5..=10).unwrap();
    let outputs = random(2, 300 * 16, 16);
    for table in [Table::new(&outputs[..16]), Table::per_value(&*outputs, 16).unwrap()] {
        let hidden = client.encrypt_table(&table, -5..=10, 0..=15).unwrap();
        let [clear, hidden] = [table, hidden]
            .map(|table| client.decrypt(&server.apply(&table, &array).unwrap()).unwrap());
        assert_eq!(clear, hidden);
        assert_eq!(hidden[0], outputs[values[0] as usize]);
    }
    let table = Table::new([0, 9]);
    assert!(refusal(client.encrypt_table(&table, 0..=1, 0..=8)).contains("output 9 is outside"));
    let narrow = client.encrypt_table(&table, 0..=1, 0..=9).unwrap();
    assert!(refusal(server.apply(&narrow, &array)).contains("does not cover the range -5 to 10"));
    let foreign = keys("toy").0.encrypt_table(&table, 0..=1, 0..=9).unwrap();
    assert!(matches!(server.apply(&foreign, &array), Err(Error::KeyMismatch(_))));
}

#[test]
fn bad_values_and_tables_are_refused_before_any_work() {
    let (client, server) = keys("toy");
    assert!(refusal(client.encrypt(&[3, 16], 0..=15)).contains("16 at index 1"));
    assert!(refusal(client.encrypt(&[-1], 0..=15)).contains("-1 at index 0"));
    assert!(refusal(client.encrypt(&[], 0..=16)).contains("spans 17 values"));
    assert!(refusal(client.encrypt(&[], i64::MIN..=i64::MAX)).contains("widest allowed is 16"));
    assert!(refusal(client.encrypt(&[], std::ops::RangeInclusive::new(3, 2))).contains("empty"));
    let array = client.encrypt(&[1, 2], 0..=15).unwrap();
    let no_work = |_| panic!("work was done");
    for (table, complaint) in [
        (Table::new([0; 15]), "15 entries, but the range 0 to 15 needs 16"),
        (Table::new([]), "0 entries"),
        (Table::new([]).starting_at(0), "does not cover"),
        (Table::new([0; 16]).starting_at(i64::MAX), "does not cover"),
        (Table::from_fn(0..=15, |v| v + v / 15).unwrap(), "0 to 16, spans 17 values"),
        (Table::per_value([0; 48], 16).unwrap(), "3 tables for 2 values"),
    ] {
        let error =
            refusal(server.apply_many(&[(&table, &array)], &Options::new().progress(&no_work)));
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn keys_in_one_process_stay_apart() {
    let (a, b, table) = (keys("toy"), keys("toy"), Table::new([5, 6]));
    for (client, server) in [&a, &b, &a] {
        let result = server.apply(&table, &client.encrypt(&[1, 0], 0..=1).unwrap()).unwrap();
        assert_eq!(client.decrypt(&result).unwrap(), [6, 5]);
    }
    let array = a.0.encrypt(&[1], 0..=1).unwrap();
    assert!(matches!(b.1.apply(&table, &array), Err(Error::KeyMismatch(_))));
    assert!(matches!(b.0.decrypt(&array), Err(Error::KeyMismatch(_))));
}

#[test]
fn a_lookup_can_be_cancelled() {
    let (client, server) = keys("toy");
    let (array, options) =
        (client.encrypt(&[1], 0..=1).unwrap(), Options::new().progress(&|_| false));
    assert!(matches!(
        server.apply_many(&[(&Table::new([0, 1]), &array)], &options),
        Err(Error::Cancelled)
    ));
}

//! The circulant and classic engines behind the same API, and the choice between two engines.

#![allow(clippy::unwrap_used)]

mod common;

use common::{keys, random, refusal};
use manyboot::{ClientKey, EncryptedArray, EngineChoice, Gate, Options, Preset, ServerKey, Table};

#[test]
fn small_batches_and_remainders_go_to_the_classic_engine() {
    let (client, server) = keys("lut4");
    let tables = random(1, 2051 * 16, 16);
    for (count, choice, engines) in [
        (3, EngineChoice::Auto, &[("classic", 3)][..]),
        (3, EngineChoice::Sparse, &[("sparse", 3)]),
        (400, EngineChoice::Auto, &[("sparse", 400)]),
        (2051, EngineChoice::Auto, &[("sparse", 2048), ("classic", 3)]),
        (20, EngineChoice::Classic, &[("classic", 20)]),
    ] {
        let (values, table) =
            (random(2, count, 16), Table::per_value(&tables[..count * 16], 16).unwrap());
        let (array, options) =
            (client.encrypt(&values, 0..=15).unwrap(), Options::new().engine(choice).compact(true));
        assert_eq!(server.estimate(&[(&table, &array)], &options).unwrap().engines, engines);
        let result = server.apply_many(&[(&table, &array)], &options).unwrap().remove(0);
        let expected: Vec<i64> =
            tables.chunks(16).zip(values).map(|(table, v)| table[v as usize]).collect();
        assert_eq!(client.decrypt(&result).unwrap(), expected);

        assert_eq!(
            server.estimate(&[(&table, &result)], &Options::new()).unwrap().engines,
            [("sparse", count)]
        );
        let forced =
            server.apply_many(&[(&table, &result)], &options.engine(EngineChoice::Classic));
        assert!(refusal(forced).contains("cannot take an array in the compact form"));
    }
}

#[test]
fn each_engine_takes_the_results_of_the_other() {
    let (client, server) = keys("lut2");
    let mut array = client.encrypt(&[-2, -1, 0, 1], -2..=1).unwrap();
    for choice in [EngineChoice::Classic, EngineChoice::Sparse, EngineChoice::Classic] {
        array = server
            .apply_many(&[(&Table::new([-1, 0, 1, -2]), &array)], &Options::new().engine(choice))
            .unwrap()
            .remove(0);
    }
    assert_eq!(client.decrypt(&array).unwrap(), [1, -2, -1, 0]);
}

#[test]
fn an_engine_that_the_key_lacks_is_refused() {
    let (client, server) = keys("toy");
    assert!(server.prepare(&Options::new().engine(EngineChoice::Classic)).is_err());
    let (array, options) =
        (client.encrypt(&[1], 0..=1).unwrap(), Options::new().engine(EngineChoice::Classic));
    assert!(
        refusal(server.apply_many(&[(&Table::new([0, 1]), &array)], &options))
            .contains("toy have no classic engine")
    );
}

#[test]
fn gates_follow_their_truth_tables() {
    for preset in ["gate", "paper-bolt-m1-r2", "toy"] {
        let (client, server) = keys(preset);
        let bit = |place: u32| {
            client.encrypt(&(0..8).map(|i| i >> place & 1).collect::<Vec<_>>(), 0..=1).unwrap()
        };
        let (a, b, c) = (bit(0), bit(1), bit(2));
        let run = |gate, operands: &[&EncryptedArray]| {
            client.decrypt(&server.gate(gate, operands, &Options::new()).unwrap()).unwrap()
        };
        let nand = server.gate(Gate::Nand, &[&a, &b], &Options::new()).unwrap();
        assert_eq!(run(Gate::Not, &[&nand]), [0, 0, 0, 1, 0, 0, 0, 1]);
        assert_eq!(run(Gate::And, &[&nand, &nand]), [1, 1, 1, 0, 1, 1, 1, 0]);
        assert_eq!(run(Gate::Or, &[&a, &c]), [0, 1, 0, 1, 1, 1, 1, 1]);
        assert_eq!(run(Gate::Xor, &[&nand, &c]), [1, 1, 1, 0, 0, 0, 0, 1]);
        assert_eq!(run(Gate::Mux, &[&a, &b, &c]), [0, 0, 0, 1, 1, 0, 1, 1]);

        assert!(
            refusal(server.gate(Gate::And, &[&a], &Options::new())).contains("takes 2 operands")
        );
        assert!(
            refusal(server.gate(
                Gate::And,
                &[&a, &client.encrypt(&[0, 1], 0..=1).unwrap()],
                &Options::new()
            ))
            .contains("shapes")
        );
        assert!(
            refusal(server.gate(
                Gate::Not,
                &[&client.encrypt(&[1], 1..=2).unwrap()],
                &Options::new()
            ))
            .contains("takes bits")
        );
        let mux = server.gate(Gate::Mux, &[&a, &b, &c], &Options::new()).unwrap();
        assert_eq!(
            server.gate(Gate::And, &[&mux, &mux], &Options::new()).is_ok(),
            server.preset().norm() >= 4.0
        );
    }
}

/// A small custom set, with 7 values and no padding bit.
#[test]
fn the_circulant_engine_chains_lookups_through_files() {
    let literal = manyboot_engines::circulant::Literal::two_part(257, 7, 256, 1, 4, 3, 24, 8);
    let preset =
        Preset::from_toml(&format!("[circulant]\n{}", toml::to_string(&literal).unwrap())).unwrap();
    let ((client, server), directory) =
        (manyboot::keygen(&preset.allow_weak()).unwrap(), tempfile::tempdir().unwrap());
    let path = |name| directory.path().join(name);
    client.save(path("c")).unwrap();
    server.save(path("s")).unwrap();
    client.encrypt(&[-3, -2, -1, 0, 1, 2, 3], -3..=3).unwrap().save(path("x")).unwrap();
    let (client, server) =
        (ClientKey::load(path("c")).unwrap(), ServerKey::load(path("s")).unwrap());
    for compact in [true, false] {
        let table = Table::new([-2, -1, 0, 1, 2, 3, -3]);
        server.apply_file(&table, path("x"), path("x"), &Options::new().compact(compact)).unwrap();
    }
    assert_eq!(
        client.decrypt(&EncryptedArray::load(path("x")).unwrap()).unwrap(),
        [-1, 0, 1, 2, 3, -3, -2]
    );
    assert!(
        refusal(client.encrypt_table(&Table::new([0, 1]), 0..=1, 0..=1))
            .contains("does not offer encrypted tables")
    );
}

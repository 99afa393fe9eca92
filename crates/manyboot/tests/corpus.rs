//! Files that a release stored. `corpus/README.md` has the rules.

#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::path::Path;

use common::corpus_sets;
use manyboot::{
    ClientKey, EncryptedArray, EngineChoice, Options, Preset, PublicKey, ServerKey, Table,
};

/// The lines of `values.txt`: each a file's name, and the values that it holds or gives.
fn expected(set: &Path) -> Vec<(String, Vec<i64>)> {
    let line = |line: &str| {
        let (name, values) = line.split_once(": ").unwrap();
        (name.to_owned(), values.split(' ').map(|value| value.parse().unwrap()).collect())
    };
    fs::read_to_string(set.join("values.txt")).unwrap().lines().map(line).collect()
}

#[test]
fn stored_files_open_and_give_their_values() {
    let mut opened = 0;
    for set in corpus_sets() {
        let client = ClientKey::load(set.join("client")).unwrap();
        let server = set
            .join("parameters.toml")
            .exists()
            .then(|| ServerKey::load(set.join("server")).unwrap());
        let public = PublicKey::load(set.join("public-key")).unwrap();
        assert_eq!(client.decrypt(&public.encrypt(&[1, 0], 0..=1).unwrap()).unwrap(), [1, 0]);
        opened += 2 + usize::from(server.is_some());
        if server.is_none() {
            assert_eq!(client.preset().name(), set.file_name().unwrap());
        }
        for (name, values) in expected(&set) {
            let path = set.join(&name);
            let array = match (&*name, &server) {
                ("table", Some(server)) => {
                    let inputs = EncryptedArray::load(set.join("fresh")).unwrap();
                    server.apply(&Table::load(&path).unwrap(), &inputs).unwrap()
                }
                _ => EncryptedArray::load(&path).unwrap(),
            };
            assert_eq!(
                (array.shape(), client.decrypt(&array).unwrap()),
                (&[3, 1][..], values.clone()),
                "{path:?}"
            );
            opened += 1;

            let Some(server) = &server else { continue };
            let (min, max) = array.range().into_inner();
            let mirror = Table::from_fn(min..=max, |v| min + max - v).unwrap();
            let mirrored: Vec<i64> = values.iter().map(|v| min + max - v).collect();
            let both = set.ends_with("sparse-and-classic") && name != "compact";
            let engines = if both {
                &[EngineChoice::Sparse, EngineChoice::Classic][..]
            } else {
                &[EngineChoice::Auto]
            };
            for &engine in engines {
                let results = server
                    .apply_many(&[(&mirror, &array)], &Options::new().engine(engine))
                    .unwrap();
                assert_eq!(client.decrypt(&results[0]).unwrap(), mirrored, "{path:?}");
            }
        }
    }
    assert!(opened >= 83, "files have gone: {opened} are left");
}

#[test]
#[ignore = "fills the new folders of the corpus"]
fn store_new_sets() {
    for set in corpus_sets().into_iter().filter(|set| !set.join("values.txt").exists()) {
        let custom = fs::read_to_string(set.join("parameters.toml")).ok();
        let preset = match &custom {
            Some(text) => Preset::from_toml(text),
            None => Preset::named(set.file_name().unwrap().to_str().unwrap()),
        };
        let (client, server) = manyboot::keygen(&preset.unwrap().allow_weak()).unwrap();
        let public = client.public_key().unwrap();
        client.save(set.join("client")).unwrap();
        public.save(set.join("public-key")).unwrap();

        let column =
            |array: manyboot::Result<EncryptedArray>| array.unwrap().reshape(&[3, 1]).unwrap();
        let fresh = column(client.encrypt(&[-1, 0, -1], -1..=0));
        let full = server.apply(&Table::new([6, 5]), &fresh).unwrap();
        let mut arrays = vec![
            ("public", "8 7 7", column(public.encrypt(&[8, 7, 7], 7..=8))),
            ("negated", "-6 -5 -6", full.mul_clear(-1).unwrap()),
            ("compact", "6 5 6", server.compact(&full).unwrap()),
            ("full", "6 5 6", full),
            ("fresh", "-1 0 -1", fresh),
        ];
        arrays.retain(|(name, _, array)| *name != "compact" || array.form().to_string() == *name);
        let mut lines = String::new();
        for (name, values, array) in arrays {
            array.save(set.join(name)).unwrap();
            lines += &format!("{name}: {values}\n");
        }
        if custom.is_some() {
            server.save(set.join("server")).unwrap();
            let each = Table::per_value([3, 0, 0, 2, 1, 0], 2).unwrap();
            if let Ok(table) = client.encrypt_table(&each, -1..=0, 0..=3) {
                table.save(set.join("table")).unwrap();
                lines += "table: 3 2 1\n";
            }
        }
        fs::write(set.join("values.txt"), lines).unwrap();
    }
}

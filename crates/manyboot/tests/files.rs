//! Files: round trips, damage, and what may be overwritten.

#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::path::Path;

use common::forgery::{seal, split};
use common::{keys, random, refusal};
use manyboot::{ClientKey, EncryptedArray, Options, PublicKey, ServerKey, Table};
use tempfile::TempDir;

const NAMES: [&str; 8] =
    ["client", "public-key", "public", "server", "fresh", "full", "compact", "table"];

/// One file of each kind. The arrays hold 0 to 15 over and over, as 20 rows of 15.
fn samples() -> TempDir {
    let ((client, server), directory) = (keys("toy"), tempfile::tempdir().unwrap());
    let path = |name| directory.path().join(name);
    let identity = Table::from_fn(0..=15, |v| v).unwrap();
    client.save(path("client")).unwrap();
    server.save(path("server")).unwrap();
    let public = client.public_key().unwrap();
    public.save(path("public-key")).unwrap();
    public
        .encrypt(&values(), 0..=15)
        .unwrap()
        .reshape(&[20, 15])
        .unwrap()
        .save(path("public"))
        .unwrap();
    client
        .encrypt(&values(), 0..=15)
        .unwrap()
        .reshape(&[20, 15])
        .unwrap()
        .save(path("fresh"))
        .unwrap();
    client.encrypt_table(&identity, 0..=15, 0..=15).unwrap().save(path("table")).unwrap();
    for (name, compact) in [("full", false), ("compact", true)] {
        server
            .apply_file(&identity, path("fresh"), path(name), &Options::new().compact(compact))
            .unwrap();
    }
    directory
}

fn values() -> Vec<i64> {
    (0..300).map(|i| i % 16).collect()
}

fn load(name: &str, path: &Path) -> manyboot::Result<()> {
    match name {
        "client" => ClientKey::load(path).map(drop),
        "public-key" => PublicKey::load(path).map(drop),
        "server" => ServerKey::load(path).map(drop),
        "table" => Table::load(path).map(drop),
        _ => EncryptedArray::load(path).map(drop),
    }
}

/// The file with one edit in its header, and the checksum to match.
fn forged(path: &Path, from: &str, to: &str) -> Vec<u8> {
    let bytes = fs::read(path).unwrap();
    let (header, sections) = split(&bytes);
    let header = std::str::from_utf8(header).unwrap();
    assert!(header.contains(from), "{header}");
    seal(header.replacen(from, to, 1).as_bytes(), sections)
}

#[test]
fn everything_comes_back_from_its_file() {
    let directory = samples();
    let path = |name| directory.path().join(name);
    let (client, server) =
        (ClientKey::load(path("client")).unwrap(), ServerKey::load(path("server")).unwrap());
    for name in ["fresh", "public", "full", "compact"] {
        let array = EncryptedArray::load(path(name)).unwrap();
        assert_eq!((array.shape(), array.form().to_string()), (&[20, 15][..], name.to_owned()));
        assert_eq!(client.decrypt(&array).unwrap(), values());
        assert_eq!(array.to_bytes().unwrap(), fs::read(path(name)).unwrap());
        let again = server.apply(&Table::load(path("table")).unwrap(), &array).unwrap();
        assert_eq!(client.decrypt(&again).unwrap(), values());
    }
}

#[test]
fn files_are_safetensors() {
    let directory = samples();
    for name in NAMES {
        let bytes = fs::read(directory.path().join(name)).unwrap();
        let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
        assert_eq!(
            tensors.tensor("checksum").unwrap().data(),
            blake3::hash(&bytes[..bytes.len() - 32]).as_bytes()
        );
    }
}

#[test]
fn a_file_of_another_kind_is_named() {
    let directory = samples();
    let path = |name| directory.path().join(name);
    assert!(refusal(ClientKey::load(path("server"))).contains("is a server key, not a client key"));
    assert!(refusal(ServerKey::load(path("client"))).contains("is a client key, not a server key"));
    assert!(
        refusal(EncryptedArray::load(path("table")))
            .contains("is an encrypted table, not an encrypted array")
    );
    fs::write(path("text"), "value\n1\n2\n3\n").unwrap();
    assert!(refusal(EncryptedArray::load(path("text"))).contains("is not a manyboot file"));
    assert!(refusal(manyboot::inspect(directory.path())).contains("not a regular file"));
}

#[test]
fn every_cut_and_every_changed_bit_is_refused() {
    let directory = samples();
    let damaged = directory.path().join("damaged");
    for name in NAMES {
        let bytes = fs::read(directory.path().join(name)).unwrap();
        let places = [
            random(1, 150, 1200),
            random(2, 20, bytes.len() as u64),
            vec![0, 7, 8, bytes.len() as i64 - 1],
        ];
        for (turn, at) in places.concat().into_iter().enumerate() {
            let (at, mut altered) = (at as usize % bytes.len(), bytes.clone());
            altered[at] ^= 1 << (turn % 8);
            for contents in [&bytes[..at], &altered] {
                fs::write(&damaged, contents).unwrap();
                refusal(load(name, &damaged));
                refusal(manyboot::inspect(&damaged));
            }
        }
    }
}

#[test]
fn headers_that_lie_are_refused_though_their_checksum_fits() {
    let directory = samples();
    let path = |name| directory.path().join(name);
    for (from, to, complaint) in [
        (r#""manyboot":"1""#, r#""manyboot":"2""#, "format version 2"),
        (r#""manyboot":"1""#, r#""manyboot":"\u001b[2J""#, r"\u{1b}[2J"),
        ("[20,15]", "[20,16]", "sections do not fit"),
        ("[20,15]", "[4294967296,4294967296]", "at most"),
        (r#"min\":0"#, r#"min\":99"#, "is empty"),
        (r#"degree\":256"#, r#"degree\":1099511627776"#, "accumulator.degree"),
        (r#"\"fresh\""#, r#"\"stale\\n\""#, "unknown variant"),
    ] {
        fs::write(path("forged"), forged(&path("fresh"), from, to)).unwrap();
        let error = refusal(EncryptedArray::load(path("forged")));
        assert!(error.contains(complaint), "{error}");
    }
    fs::write(path("forged"), forged(&path("fresh"), r#""toy""#, r#""lut4""#)).unwrap();
    assert_eq!(EncryptedArray::load(path("forged")).unwrap().preset().name(), "custom");
}

#[test]
fn a_client_key_is_private_and_never_overwritten() {
    let (directory, (client, server)) = (samples(), keys("toy"));
    let path = directory.path().join("client");
    let before = fs::read(&path).unwrap();
    assert!(refusal(client.save(&path)).contains("already exists"));
    assert!(refusal(server.save(&path)).contains("is a client key"));
    assert!(refusal(client.encrypt(&[], 0..=1).unwrap().save(&path)).contains("is a client key"));
    assert_eq!(fs::read(&path).unwrap(), before);

    let other = directory.path().join("server");
    assert!(refusal(client.encrypt(&[], 0..=1).unwrap().save(&other)).contains("is a server key"));
    assert!(refusal(client.public_key().unwrap().save(&other)).contains("is a server key"));
    ServerKey::load(&other).unwrap().save(&other).unwrap();

    let (damaged, late) = (directory.path().join("damaged"), directory.path().join("late"));
    fs::write(&damaged, &before[3..]).unwrap();
    assert!(refusal(server.save(&damaged)).contains("is a client key"));
    let make_key_meanwhile = |_| late.exists() || client.save(&late).is_ok();
    let (old, options) = (
        ServerKey::load(directory.path().join("server")).unwrap(),
        Options::new().progress(&make_key_meanwhile),
    );
    assert!(
        refusal(old.apply_file(
            &Table::new([0; 16]),
            directory.path().join("fresh"),
            &late,
            &options
        ))
        .contains("is a client key")
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
}

#[test]
fn a_stopped_lookup_leaves_the_old_output_and_nothing_else() {
    let directory = samples();
    let path = |name| directory.path().join(name);
    let (server, before) =
        (ServerKey::load(path("server")).unwrap(), fs::read(path("full")).unwrap());
    let options = Options::new().progress(&|share| share < 0.75);
    refusal(server.apply_file(&Table::new([0; 16]), path("fresh"), path("full"), &options));
    assert_eq!(fs::read(path("full")).unwrap(), before);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), NAMES.len());
}

//! The commands, run as a user runs them.

#![allow(clippy::unwrap_used)]

mod common;

use common::{Desk, lines};

#[test]
fn lut4_goes_from_csv_to_csv_within_its_sizes() {
    let desk = Desk::new("lut4");
    desk.write("v.csv", lines((0..2048).map(|i| i * 7 % 16)));
    desk.write("t.csv", lines((0..16).map(|v| v * v % 16)));
    desk.run("encrypt --key c.key v.csv -o x.ct");
    desk.run("apply --key s.key --table t.csv x.ct -o y.ct");
    assert_eq!(desk.run("decrypt --key c.key y.ct"), lines((0..2048).map(|i| i * i * 49 % 16)));
    for (name, limit) in [("s.key", 256_000_000), ("x.ct", 10 * 2048), ("y.ct", 4 * 2048)] {
        assert!(desk.path(name).metadata().unwrap().len() <= limit, "{name}");
    }
}

#[test]
fn lookups_chain_through_files_in_each_form() {
    let desk = Desk::new("toy");
    desk.write("v.csv", lines((0..600).map(|i| i % 16 - 8)));
    desk.write("t.csv", lines((-8..8).rev()));
    desk.run("encrypt --key c.key v.csv -o x.ct --min -8 --max 7");
    desk.run("apply --key s.key --table t.csv x.ct -o x.ct --full --threads 1");
    assert_eq!(desk.json("inspect x.ct --json")["form"], "full");
    desk.run("apply --key s.key --table t.csv x.ct -o x.ct --device cpu");
    assert_eq!(desk.json("inspect x.ct --json")["form"], "compact");
    desk.run("decrypt --key c.key x.ct -o out.csv");
    assert_eq!(
        std::fs::read_to_string(desk.path("out.csv")).unwrap(),
        lines((0..600).map(|i| i % 16 - 8))
    );
}

#[test]
fn encrypted_and_negacyclic_tables_work_from_the_command_line() {
    let desk = Desk::new("toy");
    desk.write("v.csv", "-2\n0\n1\n");
    desk.write("t.csv", "4,1,0,1\n");
    desk.run("encrypt --key c.key v.csv -o x.ct --min -2 --max 1");
    desk.run("encrypt-table --key c.key t.csv -o t.tbl --min -2 --max 1");
    desk.run("apply --key s.key --encrypted-table t.tbl x.ct -o y.ct");
    assert_eq!(desk.run("decrypt --key c.key y.ct"), "4\n0\n1\n");

    desk.write("sign.csv", lines((-16..16).map(|v| i64::from(v >= 0))));
    desk.run("encrypt --key c.key v.csv -o x.ct --min -16 --wide");
    desk.refuses("apply --key s.key --table sign.csv x.ct -o z.ct", "widest allowed is 16");
    desk.run("apply --key s.key --table sign.csv x.ct -o y.ct --negacyclic");
    assert_eq!(desk.run("decrypt --key c.key y.ct"), "0\n1\n1\n");
}

#[test]
fn a_public_key_encrypts_and_cannot_decrypt() {
    let (desk, keygen) = (Desk::empty(), "keygen --preset toy --allow-weak");
    desk.refuses(&format!("{keygen} --client-key c --server-key s --public-key ./c"), "two keys");
    desk.run(&format!("{keygen} --client-key c --server-key s --public-key p"));
    desk.refuses(&format!("{keygen} --client-key c2 --server-key s2 --public-key p"), "--force");
    assert_eq!(desk.json("inspect p --json")["kind"], "public-key");
    desk.write("v.csv", "3\n14\n");
    desk.write("t.csv", lines((0..16).rev()));
    assert!(desk.says("encrypt --key p v.csv -o x.ct").contains("weak preset"));
    desk.run("apply --key s --table t.csv x.ct -o y.ct");
    assert_eq!(desk.run("decrypt --key c y.ct"), "12\n1\n");
    desk.refuses("decrypt --key p y.ct", "is a public key, not a client key");
}

#[test]
fn an_estimate_writes_nothing() {
    let desk = Desk::new("toy");
    desk.write("v.csv", lines([0; 300]));
    desk.write("t.csv", lines(0..16));
    desk.run("encrypt --key c.key v.csv -o x.ct");
    let before = desk.files();
    let estimate = desk.json("apply --key s.key --table t.csv x.ct -o y.ct --estimate");
    assert!(estimate["lookups"] == 300 && estimate["batches"] == 2 && desk.files() == before);
}

#[test]
fn bad_input_gets_one_line_and_no_file() {
    let desk = Desk::new("toy");
    desk.write("v.csv", "1\n2\n");
    desk.refuses("encrypt --key c.key v.csv -o x.ct --max 16", "spans 17 values");
    desk.refuses("encrypt --key s.key v.csv -o x.ct", "is a server key, not a client key");
    desk.refuses("encrypt --key c.key absent.csv -o x.ct", "absent.csv");
    for line in [
        "encrypt --key c.key \x1b[2J -o x.ct",
        "encrypt --key c.key v.csv -o \x1b[2J/x.ct",
        "encrypt --key c.key v.csv -o x.ct --column \x1b[2J",
        "encrypt-table --key c.key \x1b[2J -o t.tbl",
        "presets \x1b[2J.toml",
        "inspect \x1b[2J",
    ] {
        desk.refuses(line, "\\u{1b}[2J");
    }
    desk.run("encrypt --key c.key v.csv -o x.ct");
    desk.write("t.csv", lines(0..16));
    desk.refuses(
        "apply --key c.key --table t.csv x.ct -o y.ct",
        "is a client key, not a server key",
    );
    desk.refuses("apply --key s.key --table t.csv x.ct -o y.ct --scheduler none", "pip install");
    desk.refuses("apply --key s.key --table t.csv x.ct -o no/y.ct", "no/y.ct");
    desk.refuses("decrypt --key c.key v.csv", "not a manyboot file");

    let mut bytes = desk.read("x.ct");
    let last = bytes.len() - 33;
    bytes[last] ^= 0x40;
    desk.write("altered.ct", bytes);
    desk.refuses("decrypt --key c.key altered.ct", "checksum");
    desk.refuses("apply --key s.key --table t.csv altered.ct -o y.ct", "checksum");
}

#[test]
fn keys_are_replaced_only_when_asked() {
    let desk = Desk::new("toy");
    let (keygen, id) = ("keygen --preset toy --allow-weak", || {
        desk.json("inspect c.key --json")["key_id"].clone()
    });
    let before = id();
    desk.write("v.csv", "1\n");
    desk.run("encrypt --key c.key v.csv -o x.ct");
    desk.refuses(&format!("{keygen} --client-key c.key --server-key new.key"), "--force");
    desk.refuses(&format!("{keygen} --client-key a.key --server-key ./a.key"), "two keys");
    desk.refuses(&format!("{keygen} --client-key c.key --server-key no/s.key --force"), "no/s.key");
    desk.refuses("keygen --preset toy --client-key a.key --server-key b.key", "--allow-weak");
    desk.refuses("encrypt --key c.key v.csv -o c.key", "is a client key");
    desk.refuses("decrypt --key c.key x.ct -o c.key", "is a client key");
    assert_eq!(id(), before);
    desk.run(&format!("{keygen} --client-key c.key --server-key s.key --force"));
    assert!(id() != before && id() == desk.json("inspect s.key --json")["key_id"]);
}

#[test]
fn reports_have_their_fields() {
    let desk = Desk::new("toy");
    let lut4 = &desk.json("presets lut4 --json")[0];
    assert!(
        lut4["name"] == "lut4"
            && lut4["engine"] == "sparse"
            && lut4["bits"] == 4
            && lut4["weak"] == false
    );
    assert!(
        lut4["security_bits"].as_f64().unwrap() > 128.0
            && lut4["log2_failure"].as_f64().unwrap() < -128.0
    );
    assert_eq!(
        desk.run("presets").lines().count(),
        desk.json("presets --json").as_array().unwrap().len() + 1
    );

    desk.write("mine.toml", desk.run("presets toy --toml").replace("bits = 4", "bits = 3"));
    let bench = desk.json("bench --preset mine.toml --allow-weak --count 300 --json");
    assert!(bench["count"] == 300 && bench["wrong"] == 0 && bench["preset"] == "custom");
    for field in ["ms_per_value", "keygen_s", "server_key_bytes"] {
        assert!(bench[field].as_f64().unwrap() > 0.0);
    }
    assert!(desk.run("demo --preset toy --allow-weak").contains("256 of 256 are right"));
    desk.refuses("noise --preset toy", "--allow-weak");
    let noise = desk.json("noise --preset toy --allow-weak --batches 8 --json");
    assert_eq!(noise["stages"].as_array().unwrap().len(), 4);
    for stage in noise["stages"].as_array().unwrap() {
        assert!(
            stage["samples"] == 2048
                && (0.7..1.4).contains(&stage["variance_ratio"].as_f64().unwrap())
        );
    }
}

//! Full disks, kills, closed pipes and absurd files.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod common;

use std::fs::File;
use std::os::unix::process::ExitStatusExt;

use common::{Desk, lines, with_header};

/// Every command that writes a file.
const WRITERS: [&str; 8] = [
    "keygen --preset toy --allow-weak --client-key c.key --server-key OUT --force",
    "keygen --preset toy --allow-weak --client-key c.key --server-key s.key --public-key OUT --force",
    "encrypt --key c.key v.csv -o OUT",
    "encrypt-table --key c.key t.csv -o OUT",
    "apply --key s.key --table t.csv x.ct -o OUT",
    "apply --key s.key --table t.csv x.ct -o OUT --full",
    "decrypt --key c.key x.ct -o OUT",
    "decrypt --key c.key x.ct -o OUT.npy",
];

/// Every command that prints a result.
const PRINTERS: [&str; 13] = [
    "--help",
    "demo --preset toy --allow-weak",
    "presets",
    "presets toy --json",
    "presets toy --toml",
    "decrypt --key c.key x.ct",
    "apply --key s.key --table t.csv x.ct -o y.ct --estimate",
    "inspect x.ct",
    "inspect x.ct --json",
    "bench --preset toy --allow-weak --count 1",
    "noise --preset toy --allow-weak --batches 1",
    "paper-ntt print_header",
    "paper-ntt list_primes 8 1024 3 24 256",
];

fn desk() -> Desk {
    let desk = Desk::new("toy");
    desk.write("v.csv", lines((0..1000).map(|i| 10 + i % 6)));
    desk.write("t.csv", lines(0..16));
    desk.write("old", "an earlier result");
    desk.write("old.npy", "an earlier result");
    desk.run("encrypt --key c.key v.csv -o x.ct");
    desk
}

/// Each of the `WRITERS`, on a new file and on an existing one.
fn writes() -> impl Iterator<Item = String> {
    WRITERS.into_iter().flat_map(|line| ["new", "old"].map(|name| line.replace("OUT", name)))
}

/// Files may grow to 2,560 bytes: past every header and a whole client key, but short of each OUT.
const FILE_LIMIT: &str = "-f 5";

#[test]
fn a_full_disk_is_named_and_changes_no_file() {
    let mut desk = desk();
    desk.confine(FILE_LIMIT, "--ignore-signal=XFSZ");
    writes().for_each(|line| desk.refuses(&line, "File too large"));
    let mut to_full_disk = desk.command("decrypt --key c.key x.ct");
    let output = to_full_disk.stdout(File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
}

/// The limit's signal ends the process within a write, and like Ctrl-C lets nothing clean up.
#[test]
fn a_kill_in_mid_write_changes_no_file() {
    let mut desk = desk();
    desk.confine(FILE_LIMIT, "--default-signal=XFSZ");
    let before = desk.files();
    for line in writes() {
        assert!(desk.command(&line).output().unwrap().status.signal().is_some(), "{line}");
        assert_eq!(desk.files(), before, "{line}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (desk, closed) = (desk(), || std::io::pipe().unwrap().1);
    let is_progress = |line: &str| line.ends_with(" left");
    for line in PRINTERS {
        let output = desk.command(line).stdout(closed()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.lines().all(is_progress), "{line}: {said}");
    }
    let unheard = |line: &str| desk.command(line).stderr(closed()).status().unwrap().code();
    assert_eq!(unheard("inspect absent"), Some(1));
    assert_eq!(unheard("inspect --absent"), Some(2));
    // The keys go last.
    for line in WRITERS.into_iter().rev() {
        assert_eq!(unheard(&line.replace("OUT", "new")), Some(0), "{line}");
    }
}

#[test]
fn absurd_files_are_refused_under_a_cap_of_1_gb() {
    let mut desk = desk();
    desk.run("encrypt-table --key c.key t.csv -o t.tbl");
    desk.confine("-v 976562", "");
    let apply = "apply --key s.key --encrypted-table t.tbl x.ct -o y.ct";
    let degree = (r#"degree\":256"#, r#"degree\":1099511627776"#, "accumulator.degree");
    for (name, line, (from, to, cause)) in [
        ("c.key", "encrypt --key c.key v.csv -o y.ct", degree),
        ("s.key", apply, degree),
        ("s.key", apply, (r#"degree\":256"#, r#"degree\":16384"#, "damaged header")),
        ("x.ct", apply, ("[1000]", "[4294967295]", "sections do not fit")),
        ("x.ct", "decrypt --key c.key x.ct", ("[1000]", "[4294967296,4294967296]", "at most")),
        ("t.tbl", apply, (r#"per_value\":null"#, r#"per_value\":4294967295"#, "do not fit")),
    ] {
        let (whole, inspect) = (desk.read(name), format!("inspect {name}"));
        for (file, cause) in [
            (with_header(&whole, from, to), cause),
            ([&[0xff; 8], &whole[8..]].concat(), "header is damaged"),
        ] {
            desk.write(name, file);
            desk.refuses(line, cause);
            desk.refuses(&inspect, cause);
        }
        desk.write(name, whole);
    }
    for name in ["huge.csv", "huge.npy"] {
        File::create(desk.path(name)).unwrap().set_len((1 << 30) + 1).unwrap();
        desk.refuses(&format!("encrypt --key c.key {name} -o y.ct"), "limit of 1 GiB");
        desk.refuses(&format!("apply --key s.key --table {name} x.ct -o y.ct"), "limit of 1 GiB");
    }
}

#[test]
fn an_output_never_replaces_what_could_not_be_made_again() {
    let desk = Desk::new("toy");
    desk.write("t.csv", "1\n0\n");
    desk.run("encrypt --key c.key t.csv --max 1 -o x.ct");
    desk.refuses("encrypt --key c.key t.csv -o ./t.csv", "is also an input");
    desk.refuses("encrypt-table --key c.key t.csv --max 1 -o t.csv", "is also an input");
    desk.refuses("apply --key s.key --table t.csv x.ct -o t.csv", "is also an input");
    desk.refuses("apply --key s.key --table t.csv x.ct -o s.key", "is a server key");
    desk.refuses("decrypt --key c.key x.ct -o s.key", "is a server key");

    desk.run("encrypt-table --key c.key t.csv --max 1 --output-max 1 -o t.et");
    assert_eq!(desk.json("inspect t.et --json")["output_max"], 1);
    desk.refuses("apply --key s.key --table t.et x.ct --estimate", "--encrypted-table");
}

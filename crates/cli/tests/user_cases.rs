//! Kinds of fault that users have reported against other FHE libraries, one test for each.

#![allow(clippy::unwrap_used)]

mod common;

use common::{Desk, lines};
use manyboot::EncryptedArray;

const ENCRYPT: &str = "encrypt --key c.key v.csv -o x.ct";
const APPLY: &str = "apply --key s.key --table t.csv x.ct -o y.ct";
const DECRYPT: &str = "decrypt --key c.key y.ct";

/// With `values` encrypted in x.ct, and the table of 15 - v in t.csv.
fn ready(desk: Desk, values: impl IntoIterator<Item = i64>) -> Desk {
    desk.write("v.csv", lines(values));
    desk.write("t.csv", lines((0..16).rev()));
    desk.run(ENCRYPT);
    desk
}

/// The command line has no arithmetic, but takes the files of programs that have.
fn sum(desk: &Desk, from: &str, weights: Vec<i64>) {
    let array = EncryptedArray::load(desk.path(from)).unwrap();
    array.matmul(weights).unwrap().save(desk.path("x.ct")).unwrap();
}

#[test]
fn overflow_into_the_padding_bit() {
    let desk = ready(Desk::new("toy"), [13, 7]);
    sum(&desk, "x.ct", vec![1, 1]);
    desk.write("t.csv", lines(0..16));
    desk.refuses(APPLY, "0 to 30, spans 31 values, but the widest allowed is 16");
}

#[test]
fn negative_values() {
    let desk = Desk::new("toy");
    desk.write("v.csv", lines([-8, -1, 0, 7]));
    desk.run(&format!("{ENCRYPT} --min -8 --max 7"));
    for (table, expected) in
        [(lines((-8..8).map(|v| v.max(0))), [0, 0, 0, 7]), (lines([-3; 16]), [-3; 4])]
    {
        desk.write("t.csv", table);
        desk.run(APPLY);
        assert_eq!(desk.run(DECRYPT), lines(expected));
    }
}

#[test]
fn silent_wrap_at_encryption() {
    let desk = Desk::new("toy");
    for (values, cause) in [
        ("3\n16\n", "line 2: the value 16 is outside"),
        ("-1\n", "line 1: the value -1 is outside"),
        ("1.5\n", "line 1: \"1.5\" is not an integer"),
    ] {
        desk.write("v.csv", values);
        desk.refuses(ENCRYPT, cause);
    }
}

#[test]
fn bad_table() {
    let desk = ready(Desk::new("toy"), [1, 2]);
    for (last, cause) in [("", "15 entries"), ("1.5", "line 16"), ("16", "spans 17")] {
        desk.write("t.csv", lines(0..15) + last);
        desk.refuses(APPLY, cause);
    }
}

#[test]
fn mixed_keys() {
    let desk = ready(Desk::new("toy"), [1, 2]);
    desk.run("keygen --preset toy --allow-weak --client-key c2.key --server-key s2.key");
    desk.run("encrypt-table --key c2.key t.csv -o t2.tbl");
    desk.refuses("apply --key s2.key --table t.csv x.ct -o y.ct", "key mismatch");
    desk.refuses("apply --key s.key --encrypted-table t2.tbl x.ct -o y.ct", "key mismatch");
    desk.refuses("decrypt --key c2.key x.ct -o y.csv", "key mismatch");
}

#[test]
fn noise_overrun() {
    let desk = ready(Desk::new("toy"), [1, 2]);
    desk.write("t.csv", lines((0..16).map(|v| v % 2)));
    desk.run(&format!("{APPLY} --full"));
    desk.write("t.csv", lines(0..15));
    sum(&desk, "y.ct", vec![6, 8]);
    desk.refuses(APPLY, "a norm of 10.00, and toy allows 5");
    sum(&desk, "y.ct", vec![3, 4]);
    desk.write("t.csv", lines(0..8));
    desk.run(APPLY);
    assert_eq!(desk.run(DECRYPT), "3\n");
}

#[test]
fn batch_edges() {
    let mut desk = Desk::new("toy");
    let n = desk.json("presets toy --json")[0]["batch_size"].as_i64().unwrap();
    for count in [0, 1, n - 1, n, n + 1] {
        desk = ready(desk, (0..count).map(|i| i % 13));
        desk.run(APPLY);
        assert_eq!(desk.run(DECRYPT), lines((0..count).map(|i| 15 - i % 13)));
    }
}

/// Every command is a new process, so every other test reloads its keys too.
#[test]
fn reloaded_keys() {
    let desk = ready(Desk::new("toy"), [1, 2]);
    desk.run(APPLY);
    assert_eq!(desk.run(DECRYPT), "14\n13\n");
    for (name, line) in [("c.key", DECRYPT), ("s.key", APPLY), ("x.ct", APPLY), ("y.ct", DECRYPT)] {
        let whole = desk.read(name);
        desk.write(name, &whole[..whole.len() - 33]);
        desk.refuses(line, &format!("\"{name}\" is truncated"));
        desk.write(name, common::with_header(&whole, r#""manyboot":"1""#, r#""manyboot":"2""#));
        desk.refuses(line, &format!("\"{name}\" has the format version 2"));
        desk.write(name, whole);
    }
}

/// Small parameters keep this quick, so the cap shrinks with them, to below the array's own size.
#[test]
#[cfg(target_os = "linux")]
fn memory() {
    const CAP: u64 = 64 << 20;
    let mut desk = Desk::empty();
    let toy = desk.run("presets toy --toml");
    let quick = toy.replace("weight = 7\n", "weight = 1\n").replace("[96]", "[257]");
    desk.write("quick.toml", quick.replace("parts = 2", "parts = 1"));
    desk.keygen("quick.toml");
    desk.confine(&format!("-d {}", CAP / 1024), "");
    let desk = ready(desk, (0..100_000).map(|i| i % 13));
    desk.run("apply --key s.key --table t.csv x.ct -o x.ct --full");
    assert!(desk.json("inspect x.ct --json")["bytes"].as_u64().unwrap() > CAP);
    assert!(desk.run("decrypt --key c.key x.ct") == lines((0..100_000).map(|i| 15 - i % 13)));
    desk.run(APPLY);
    assert!(desk.run(DECRYPT) == lines((0..100_000).map(|i| i % 13)));
}

#[test]
#[cfg(target_os = "linux")]
fn hidden_fallback() {
    let mut desk = ready(Desk::new("toy"), [1, 2]);
    desk.confine("-c 0", "CUDA_VISIBLE_DEVICES=");
    // At once: before any file is opened.
    desk.refuses("apply --key no.key --table no.csv no.ct -o y.ct --device cuda", "CUDA");
    desk.refuses("bench --preset toy --allow-weak --device cuda", "CUDA");
    assert!(desk.says(&format!("{APPLY} --device auto")).contains(" on cpu ("));
}

#[test]
#[cfg(target_os = "linux")]
fn older_cpu() {
    let mut desk = Desk::empty();
    desk.confine("-c 0", "MANYBOOT_SIMD=portable");
    desk.keygen("toy");
    let mut desk = ready(desk, 0..16);
    assert!(desk.says(APPLY).contains("on cpu (portable"));
    assert_eq!(desk.run(DECRYPT), lines((0..16).rev()));
    // The files suit the best path too.
    desk.confine("-c 0", "--unset MANYBOOT_SIMD");
    desk.run("apply --key s.key --table t.csv y.ct -o y.ct");
    assert_eq!(desk.run(DECRYPT), lines(0..16));
    desk.confine("-c 0", "MANYBOOT_SIMD=mmx");
    desk.refuses(APPLY, "offers only");
}

#[test]
#[cfg(target_os = "linux")]
fn looks_stuck() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let mut desk = ready(Desk::new("toy"), (0..1_000_000).map(|i| i % 16));
    desk.write("y.ct", "an earlier result");
    // A test that runs in a shell's background would otherwise ignore Ctrl-C.
    desk.confine("-c 0", "--default-signal=INT");
    let before = desk.files();
    let mut job =
        desk.command(APPLY).args(["--threads", "1"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(job.stderr.take().unwrap()).lines();
    let progress = said.next().unwrap().unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", job.id())]).status().unwrap();
    assert_eq!(job.wait().unwrap().signal(), Some(2));
    assert!(progress.starts_with("Looking up: ") && progress.ends_with(" left"), "{progress}");
    assert!(!progress.contains(" 0 seconds"), "{progress}");
    assert_eq!(desk.files(), before);
}

/// The `console` blocks of the README and the manual, run by a shell.
#[test]
#[cfg(unix)]
fn stale_examples() {
    use std::path::Path;

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let binaries = Path::new(common::MANYBOOT).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut blocks = 0;
    for page in pages.chain([root.join("README.md")]) {
        for block in std::fs::read_to_string(&page).unwrap().split("```console\n").skip(1) {
            let lines = block.lines().take_while(|line| *line != "```");
            let (commands, shown): (Vec<_>, Vec<_>) =
                lines.partition(|line| line.starts_with("$ "));
            let script: Vec<_> = commands.iter().map(|command| &command[2..]).collect();
            let (directory, mut shell) = (Desk::empty(), std::process::Command::new("sh"));
            shell.args(["-ec", &script.join("\n")]).env("PATH", &path);
            let output = shell.current_dir(directory.path(".")).output().unwrap();
            let [printed, said] =
                [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
            assert!(output.status.success(), "{page:?}: {said}");
            assert_eq!(Vec::from_iter(printed.lines()), shown, "{page:?}");
            blocks += 1;
        }
    }
    assert!(blocks >= 3);
}

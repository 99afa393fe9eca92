//! `gpu check`, `gpu tune` and `--device cuda`, under the harness.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod common;

use std::process::Command;

use common::{Desk, lines};
use manyboot_cuda_harness::{self as harness, H100, OLD, RTX_4090, SMALL};

/// With small.toml: a preset whose rotation has 8 steps.
fn desk(preset: &str) -> Desk {
    let (desk, text) = (Desk::empty(), manyboot::Preset::named(preset).unwrap().to_toml().unwrap());
    let mut toml: toml::Table = text.parse().unwrap();
    toml["classic"]["input"]["rank"] = 8.into();
    desk.write("small.toml", toml.to_string());
    desk
}

fn on(desk: &Desk, cards: &[usize], line: &str) -> Command {
    let mut command = desk.command(line);
    harness::configure(&mut command, cards);
    command
}

/// All that a command prints, which must exit with `status`.
#[track_caller]
fn output(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[test]
fn check_covers_both_engines() {
    let desk = desk("paper-bolt-m3-r5");
    let text =
        output(&mut on(&desk, &[H100], "gpu check --preset small.toml --preset toy --count 12"), 0);
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[2][1..6], ["classic", "same", "words", "12", "0"], "{text}");
    assert_eq!(rows[3][..6], ["toy", "sparse", "same", "values", "12", "0"], "{text}");
}

#[test]
fn check_fails_on_a_faulty_kernel() {
    let source = include_str!("../../cuda/kernels/classic/stage.cuh");
    let line = source.lines().position(|line| line.contains("__syncthreads")).unwrap() + 1;
    let desk = desk("paper-bolt-g1");
    let mut command = on(&desk, &[H100], "gpu check --preset small.toml --count 1");
    let text =
        output(command.env("HARNESS_SKIPPED_BARRIER", format!("classic/stage.cuh:{line}")), 1);
    assert!(text.contains("shared memory") && text.contains("1 of the checks failed"), "{text}");
}

#[test]
fn tune_names_a_tiling_that_can_be_used() {
    let desk = desk("paper-bolt-m3");
    let text = output(
        &mut on(&desk, &[RTX_4090], "gpu tune --preset small.toml --max-bodies 2 --count 2"),
        0,
    );
    let tilings = |r| text.lines().filter(|line| line.starts_with(r)).count();
    assert_eq!((tilings(" 1 "), tilings(" 2 ")), (4, 3), "{text}");
    let tiling = text.split("MANYBOOT_TILING=").nth(1).unwrap().split([',', '\n']).next().unwrap();
    let mut bench =
        on(&desk, &[RTX_4090], "bench --preset small.toml --allow-weak --device cuda --count 2");
    output(bench.env("MANYBOOT_TILING", tiling), 0);
    assert!(output(bench.env("MANYBOOT_TILING", "4x8-int64"), 1).contains("does not suit"));
    assert!(output(bench.env("MANYBOOT_TILING", "fast"), 1).contains("MANYBOOT_TILING"));
}

#[test]
fn two_cards_give_the_cpus_values() {
    let desk = desk("paper-bolt-g1");
    desk.keygen("small.toml");
    desk.write("x.csv", lines([0, 1, 1, 0, 1]));
    desk.write("not.csv", lines([1, 0]));
    desk.run("encrypt --key c.key x.csv -o x.ct");
    let apply =
        |device| format!("apply --key s.key --table not.csv x.ct -o {device}.ct --device {device}");
    assert!(
        output(&mut on(&desk, &[H100, H100], &apply("cuda")), 0)
            .contains("cuda (2 x Simulated H100)")
    );
    assert!(output(&mut on(&desk, &[H100], &apply("auto")), 0).contains("cpu ("));
    assert_eq!(desk.run("decrypt --key c.key cuda.ct"), lines([1, 0, 0, 1, 0]));
}

#[test]
fn what_is_missing_is_named_and_nothing_falls_back() {
    let desk = desk("paper-bolt-m2");
    let bench =
        |cards| on(&desk, cards, "bench --preset small.toml --allow-weak --device cuda --count 1");
    let refuses = |command: &mut Command, cause: &str| {
        let text = output(command, 1);
        assert!(text.contains(cause) && text.contains("the device cpu"), "{text}");
    };
    refuses(&mut bench(&[]), "sees no GPU");
    refuses(&mut bench(&[OLD]), "is sm_61");
    refuses(&mut bench(&[SMALL]), "does not fit this card");
    refuses(bench(&[H100]).env("MANYBOOT_NVRTC", desk.path("")), "NVRTC, the compiler");
    refuses(bench(&[H100]).env("MANYBOOT_NVRTC", desk.path("small.toml")), "was not found");
    // A library that is not the driver, under the driver's name.
    std::fs::copy(harness::directory().join("libnvrtc.so.12"), desk.path("libcuda.so")).unwrap();
    refuses(bench(&[H100]).env("LD_LIBRARY_PATH", desk.path("")), "lacks cuInit");
    // The stand-in is a driver for CUDA 12.
    if manyboot_cuda::Compiler::at(harness::real_nvrtc()).unwrap().version().0 > 12 {
        refuses(
            bench(&[H100]).env("MANYBOOT_NVRTC", harness::real_nvrtc()),
            "does not suit a driver",
        );
    }
    assert!(output(&mut on(&desk, &[H100], "gpu tune --preset toy"), 1).contains("no classic key"));
}

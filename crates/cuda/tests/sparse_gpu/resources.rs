//! The presets through NVIDIA's own compiler, and the manual's tables.

use manyboot_cuda::sparse::Plan;
use manyboot_cuda::{Compiler, Limits, Resources};
use manyboot_cuda_harness as harness;
use manyboot_engines::sparse::{Params, presets};

use crate::rig::{open, preset, secure};

const MANUAL: &str = include_str!("../../../../docs/gpu-sparse.md");
/// The release that the manual's registers are from.
const NVRTC: (i32, i32) = (13, 0);

fn plan(name: &str) -> Plan {
    Plan::new(&Params::new(preset(name)).unwrap()).unwrap()
}

#[track_caller]
fn assert_in_manual(rows: &[String]) {
    assert!(MANUAL.contains(&rows.join("\n")), "the manual should have:\n{}", rows.join("\n"));
}

/// Every kernel of a preset on a chip, which each must fit.
fn compile(compiler: &Compiler, name: &str, chip: &Limits) -> Vec<Resources> {
    let mut all = Vec::new();
    for program in plan(name).programs() {
        for kernel in &compiler.compile(&program.source, chip.arch).unwrap().resources {
            assert!(
                kernel.fits(chip, program.shape([1, 1])),
                "{name}, sm_{}: {kernel:?}",
                chip.arch
            );
            all.push(kernel.clone());
        }
    }
    all
}

#[test]
fn secure_presets_fit_each_chip_with_the_registers_in_the_manual() {
    let compiler = Compiler::at(harness::real_nvrtc()).unwrap();
    let row = |name: String| {
        let chips = Limits::CHIPS.map(|chip| compile(&compiler, &name, &chip));
        let cell = |kernels: &[&str]| {
            let most = |all: &Vec<Resources>| {
                let chosen = all.iter().filter(|r| kernels.contains(&&*r.kernel));
                let registers = chosen.clone().map(|r| r.registers).max().unwrap();
                match chosen.map(|r| r.spill_stores).max().unwrap() {
                    0 => registers.to_string(),
                    spilled => format!("{registers} ({spilled})"),
                }
            };
            chips.each_ref().map(most).join(", ")
        };
        let others = ["pack", "switch_key", "spectra", "window_key", "start", "extract"];
        let cells = [&["ring_pass"][..], &["slot_pass"], &["automorphism"], &others].map(cell);
        format!("| `{name}` | {} |", cells.join(" | "))
    };
    let rows: Vec<_> = secure().into_iter().map(row).collect();
    if compiler.version() == NVRTC {
        assert_in_manual(&rows);
    }
}

#[test]
fn every_preset_fits_each_chip() {
    let compiler = Compiler::at(harness::real_nvrtc()).unwrap();
    for (name, _) in presets() {
        Limits::CHIPS.iter().for_each(|chip| drop(compile(&compiler, &name, chip)));
    }
}

#[test]
fn the_manual_has_the_memory_of_each_secure_preset() {
    let lanes = open(&[harness::H100]).lanes();
    let row = |name: String| {
        let (keys, lane) = plan(&name).memory();
        assert!(Limits::CHIPS.iter().all(|chip| keys + lanes * lane < chip.memory), "{name}");
        let [keys, lane, all] = [keys, lane, keys + lanes * lane].map(|b| b.div_ceil(1 << 20));
        format!("| `{name}` | {keys} | {lane} | {all} |")
    };
    assert_in_manual(&secure().into_iter().map(row).collect::<Vec<_>>());
}

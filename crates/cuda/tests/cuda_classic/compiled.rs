//! Every shipped configuration compiles with NVIDIA's NVRTC and fits each chip, as the manual says.

use manyboot_cuda::classic::{Plan, Tiling};
use manyboot_cuda::{Compiler, Limits, Resources};
use manyboot_cuda_harness as harness;
use manyboot_engines::classic::{Literal, Params, companion, presets};
use rayon::prelude::*;

use crate::rig::paper;

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/gpu.md");

/// The release in `scripts/requirements.txt`. Others allocate registers differently.
const PINNED: (i32, i32) = (13, 0);

/// What each kernel of a plan takes, with the megakernel first.
fn compile(compiler: &Compiler, plan: &Plan, limits: &Limits) -> Vec<Resources> {
    let programs = plan.programs().into_iter().map(|program| {
        let compiled = compiler.compile(&program.source, limits.arch).unwrap();
        let resources = compiled.resources.iter().find(|r| r.kernel == program.name).unwrap();
        assert!(resources.fits(limits, program.shape), "{resources:?} on {limits:?}");
        resources.clone()
    });
    programs.collect()
}

/// The planner's tiling, KiB of shared memory, registers, and bytes of spill stores and loads.
fn cell(compiler: &Compiler, literal: &Literal, limits: &Limits, tiling: Option<Tiling>) -> String {
    let plan = Plan::new(&Params::new(literal.clone()).unwrap(), limits, tiling).unwrap();
    let all = compile(compiler, &plan, limits);
    assert!(all[1..].iter().all(|other| other.spill_stores <= 64), "{all:?}");
    let Resources { registers, spill_stores, spill_loads, .. } = all[0];
    let kib = plan.programs()[0].shape.shared.div_ceil(1024);
    format!(" {} | {kib} | {registers} | {spill_stores}/{spill_loads} |", plan.tiling())
}

/// Holds the rows after the table's head that begins with `title`. `MANYBOOT_RECORD=1` rewrites them.
fn check_table(compiler: &Compiler, title: &str, rows: &[String]) {
    let manual = std::fs::read_to_string(MANUAL).unwrap();
    let lines: Vec<_> = manual.lines().collect();
    let first = lines.iter().position(|line| line.starts_with(title)).unwrap() + 2;
    let end = first + lines[first..].iter().take_while(|line| line.starts_with('|')).count();
    let rows = rows.join("\n");
    if std::env::var_os("MANYBOOT_RECORD").is_some() {
        let text = [&lines[..first], &[&rows], &lines[end..], &[""]].concat().join("\n");
        std::fs::write(MANUAL, text).unwrap();
    } else if compiler.version() == PINNED {
        assert!(lines[first..end].join("\n") == rows, "docs/gpu.md should have:\n{rows}");
    }
}

#[test]
fn every_shipped_configuration_fits_as_the_manual_says() {
    let compiler = Compiler::at(harness::real_nvrtc()).unwrap();
    let mut shipped = vec![("lut2".to_owned(), companion(2)), ("lut4".to_owned(), companion(4))];
    shipped.extend(presets());
    // The best r of Table 9.
    let packed = ["m1-r3", "m2-r2", "m3-r5", "m4-r4", "m5-r5", "m6-r2"];
    shipped.extend(packed.map(|name| (name.to_owned(), paper(name))));
    let row = |(name, literal): &(String, Literal)| {
        let cells = Limits::CHIPS.par_iter().map(|limits| cell(&compiler, literal, limits, None));
        format!("| `{}` |{}", name.trim_start_matches("paper-bolt-"), cells.collect::<String>())
    };
    check_table(&compiler, "| Preset | sm_80", &shipped.iter().map(row).collect::<Vec<_>>());

    // Table 10.
    let row = |(tiling, name): (&str, &str)| {
        let cell = cell(&compiler, &paper(name), &Limits::RTX_4090, Some(tiling.parse().unwrap()));
        format!("| `{name}` |{cell}")
    };
    let points = [
        ("16x2-int64", "m1"),
        ("8x4-int64", "m1-r3"),
        ("4x8-int64", "m1-r2"),
        ("2x16-int64", "m1-r2"),
    ];
    check_table(
        &compiler,
        "| Preset | Tiling",
        &points.into_par_iter().map(row).collect::<Vec<_>>(),
    );
}

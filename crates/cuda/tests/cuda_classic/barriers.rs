//! Every barrier is needed, and the harness notices its loss.

use std::collections::BTreeSet;

use manyboot_cuda_harness as harness;
use manyboot_engines::classic::{Literal, companion};

use crate::rig::{Rig, paper, short};

#[test]
fn removing_any_barrier_fails() {
    let mut tested = BTreeSet::new();
    for literal in [companion(4), Literal { bits: 2, ..paper("m3-r5") }] {
        let mut rig = Rig::new(short(literal), harness::H100, None);
        for site in harness::barriers(|| drop(rig.errors(1).unwrap())) {
            if !tested.contains(&site)
                && let Err(fault) = harness::without_barrier(&site, || rig.errors(1))
            {
                assert!(fault.to_string().contains("of shared memory"), "{site}: {fault}");
                tested.insert(site);
            }
        }
    }
    let mut written = BTreeSet::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/classic")).unwrap()
    {
        let file = file.unwrap();
        let text = std::fs::read_to_string(file.path()).unwrap();
        let lines = text.lines().zip(1..).filter(|(line, _)| line.contains("__sync"));
        written.extend(lines.map(|(_, at)| format!("classic/{}:{at}", file.file_name().display())));
    }
    assert_eq!(tested, written);
}

//! What is refused, and what the harness notices.

use std::sync::Arc;

use manyboot_cuda_harness as harness;
use manyboot_engines::sparse::{Literal, Params};
use manyboot_engines::{Engine, Tables};
use manyboot_lattice::packing::Selection;
use manyboot_lattice::{Distribution, LweBatch, Packed};

use crate::rig::{Rig, isa, open, preset, shrunk};

fn complaint<T>(result: manyboot_cuda::Result<T>) -> String {
    result.err().unwrap().to_string()
}

#[test]
fn no_barrier_can_be_removed() {
    let mut rig = Rig::new(preset("toy"));
    let inputs = rig.encrypt(&[1]);
    // The first shift reaches them all.
    let run = || complaint(rig.gpu.lookup(&inputs, Tables::Clear(&[0; 16]), &[0], &|_| false));
    let sites = harness::barriers(|| assert_eq!(run(), "cancelled"));
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/sparse")).unwrap();
    let texts: String =
        files.map(|f| std::fs::read_to_string(f.unwrap().path()).unwrap()).collect();
    assert_eq!(sites.len(), texts.matches("__syncthreads").count());
    for site in sites {
        let complaint = harness::without_barrier(&site, run);
        assert!(complaint.contains("race") || complaint.contains("unwritten"), "{complaint}");
    }
}

#[test]
fn what_a_card_cannot_run_is_named_with_its_remedy() {
    let refusal = |literal: Literal, card| {
        let params = Params::new(literal).unwrap();
        let sections = params.sections().iter().map(|&(_, len)| vec![0; len]).collect();
        complaint(open(&[card]).sparse(&params, isa(), Arc::new(sections)))
    };
    let small = refusal(preset("lut4"), harness::SMALL);
    assert!(
        small.contains("has 16 MiB of memory free, and this key needs 1937 MiB and 119 MiB"),
        "{small}"
    );
    assert!(small.contains("-compact"), "{small}");

    let long = refusal(shrunk("toy", 256, 16384, 7, &[96, 96]), harness::RTX_4090);
    assert!(long.contains("101376 bytes of shared memory") && long.contains("147456"), "{long}");

    let mut selecting = preset("toy");
    selecting.accumulator.secret = Distribution::SparseTernary { weight: 24 };
    selecting.packing.selection = Some(Selection { block: 16, picks: 4 });
    assert!(refusal(selecting, harness::H100).contains("sparse packing has no GPU kernel"));
}

#[test]
fn inputs_of_the_wrong_shape_reach_no_kernel() {
    let rig = Rig::new(preset("toy"));
    let (gpu, before) = (rig.gpu.amortized().unwrap(), harness::launches(harness::RTX_4090));
    assert!(complaint(gpu.pack(&LweBatch::zeroed(255, 1))).contains("ciphertexts do not fit"));
    assert!(complaint(gpu.pack(&LweBatch::zeroed(256, 257))).contains("ciphertexts do not fit"));
    let cases: [(usize, usize, Tables, usize, &str); 5] = [
        (255, 1, Tables::Clear(&[0; 16]), 0, "ciphertexts"),
        (256, 257, Tables::Clear(&[0; 16]), 0, "ciphertexts"),
        (256, 1, Tables::Clear(&[0; 16]), 16, "offsets"),
        (256, 1, Tables::Clear(&[0; 15]), 0, "tables"),
        (256, 1, Tables::Encrypted(&[0; 40]), 0, "tables"),
    ];
    for (mask, body, tables, offset, what) in cases {
        let packed = Packed { modulus: 1024, mask: vec![0; mask], body: vec![0; body] };
        assert!(complaint(gpu.bootstrap(&packed, tables, &[offset], &|_| true)).contains(what));
    }
    let short = Arc::new(rig.sections[..5].to_vec());
    let refusal = complaint(open(&[harness::RTX_4090]).sparse(&rig.params, isa(), short));
    assert!(refusal.contains("sections do not fit"));
    assert_eq!(harness::launches(harness::RTX_4090), before);
}

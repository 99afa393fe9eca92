//! What cannot run is refused in words.

use manyboot_cuda::Limits;
use manyboot_cuda::classic::{Bootstrapper, Plan, Tiling};
use manyboot_cuda_harness as harness;
use manyboot_engines::classic::{Literal, Params};
use manyboot_engines::{Engine, Error, Evaluator, Tables};
use manyboot_lattice::LweBatch;

use crate::rig::{Rig, open, paper, short};

fn complaint<T>(result: Result<T, Error>) -> String {
    result.err().unwrap().to_string()
}

/// Any bytes will do for a key.
fn upload(literal: Literal, card: usize) -> Result<Bootstrapper, Error> {
    let params = Params::new(literal).unwrap();
    let sections: Vec<_> = params.sections().iter().map(|&(_, len)| vec![0xff; len]).collect();
    Bootstrapper::new(&open(&[card]), &params, &sections, None)
}

#[test]
fn the_planner_finds_the_largest_common_masks() {
    let most = |name: &str, tiling: &str, limits| {
        let fits = |r: &usize| {
            let params = Params::new(paper(&format!("{name}-r{r}"))).unwrap();
            Plan::new(&params, limits, Some(tiling.parse().unwrap())).is_ok()
        };
        (1..=32).take_while(fits).count()
    };
    // Table 8, where threads or shared memory set the limit.
    let rows = [
        ("m1", "8x4", 3),
        ("m1", "16x2", 1),
        ("m2", "8x8", 2),
        ("m3", "2x8", 13),
        ("m3", "4x4", 5),
        ("m4", "4x8", 6),
        ("m5", "4x8", 5),
    ];
    for (name, tiling, r) in rows {
        assert_eq!(most(name, &format!("{tiling}-int64"), &Limits::RTX_4090), r, "{name} {tiling}");
    }
    assert_eq!(most("m2", "4x16-double", &Limits::H100), 7);
}

#[test]
fn what_does_not_fit_is_named() {
    let large = complaint(upload(short(paper("m2-r2")), harness::SMALL));
    assert!(large.contains("3 polynomials does not fit") && large.contains("31 KiB"), "{large}");
    let memory = complaint(upload(paper("m3"), harness::SMALL));
    assert!(memory.contains("too little memory") && memory.contains("the device cpu"), "{memory}");

    let params = Params::new(paper("g4")).unwrap();
    for tiling in ["4x4-int64", "8x8-double", "0x0-int64", "64x1-int64", "4x16-complex"] {
        let plan = Plan::new(&params, &Limits::H100, Some(tiling.parse().unwrap()));
        assert!(complaint(plan).contains("does not suit"), "{tiling}");
    }
    assert!(complaint("8x8".parse::<Tiling>()).contains("not a tiling"));
    let key = Bootstrapper::new(&open(&[harness::H100]), &params, &[vec![0; 40]], None);
    assert!(complaint(key).contains("not of these parameters"));
}

#[test]
fn bad_arguments_are_refused() {
    let mut rig = Rig::new(short(paper("g1")), harness::H100, None);
    let (inputs, table) = (rig.counting(2), rig.tables(1));
    let lookup = |inputs: &LweBatch, tables, offsets: &[usize], go_on: bool| {
        rig.gpu.lookup(inputs, tables, offsets, &|_| go_on)
    };
    let (clear, other, none) =
        (Tables::Clear(&table), LweBatch::zeroed(7, 1), LweBatch::zeroed(1024, 0));
    assert!(complaint(lookup(&other, clear, &[0], true)).contains("dimension"));
    assert!(complaint(lookup(&inputs, clear, &[2], true)).contains("offset"));
    assert!(complaint(lookup(&inputs, Tables::Clear(&[0; 6]), &[0], true)).contains("tables"));
    assert!(complaint(lookup(&inputs, Tables::Encrypted(&[]), &[0], true)).contains("encrypted"));
    assert!(matches!(lookup(&inputs, clear, &[0], false), Err(Error::Cancelled)));
    assert_eq!(lookup(&none, clear, &[0], true).unwrap(), std::slice::from_ref(&none));
    assert_eq!(lookup(&inputs, clear, &[], true).unwrap(), []);
    let mut common = rig.common(1);
    common[0].mask[0] = 1 << 40;
    assert!(complaint(rig.gpu.bootstrap(&common, &table)).contains("modulus"));
}

//! The tables and figures of Paiva et al.

use manyboot_engines::Engine;
use manyboot_engines::circulant::noise::paper_log2_failure;
use manyboot_engines::circulant::{Literal, Params, preset, search_primes};

use crate::common::failure;
use crate::rig::{Rig, small};

/// Table 2 of Paiva et al.: N, p, the least level, and log2 of the failure rate at 7, 8 and 9 bits.
const TABLE_2: [(usize, usize, u32, [&str; 3]); 8] = [
    (1024, 12289, 0, ["-62.4", "-17.3", "-5.4"]),
    (1024, 7681, 2, ["-30.0", "-8.8", "-3.0"]),
    (1024, 7937, 3, ["-31.7", "-9.3", "-3.1"]),
    (1024, 16001, 4, ["-88.8", "-24.1", "-7.2"]),
    (2048, 7681, 3, ["-147.8", "-39.1", "-11.2"]),
    (2048, 7937, 4, ["-157.2", "-41.5", "-11.8"]),
    (2048, 12289, 0, ["-350.3", "-90.2", "-24.4"]),
    (2048, 15361, 2, ["-516.3", "-131.9", "-35.0"]),
];

#[test]
fn equation_1_gives_all_of_table_2() {
    for (slots, p, level, rates) in TABLE_2 {
        let literal = preset(&format!("paper-ntt-{slots}-{p}")).unwrap();
        assert_eq!((literal.slots, literal.p, literal.level), (slots, p, level));
        for (plaintext_modulus, rate) in [128, 256, 512].into_iter().zip(rates) {
            let literal = Literal { plaintext_modulus, ..literal };
            assert_eq!(format!("{:.1}", paper_log2_failure(&literal)), rate);
            // Our digits add less noise than the paper's, and the body's rounding a little more.
            let params = Params::new(literal).unwrap();
            let ratio = failure(&params, params.output_variance()) / paper_log2_failure(&literal);
            assert!((0.98..1.13).contains(&ratio), "{literal:?}: {ratio}");
        }
    }
}

#[test]
fn the_search_finds_the_primes_of_figure_3() {
    let search = |level| {
        let found =
            search_primes(&Literal { level, ..preset("paper-ntt-1024-7937").unwrap() }).unwrap();
        Vec::from_iter(found.into_iter().filter(|found| (1 << 12..1 << 15).contains(&found.p)))
    };
    assert_eq!(Vec::from_iter(search(0).iter().map(|found| found.p)), [12289, 18433]);
    let found = search(4);
    let prime = |p: &usize| (2..*p).all(|d| !p.is_multiple_of(d));
    assert!(found.iter().map(|found| found.p).eq((4097..1 << 15).step_by(128).filter(prime)));
    let largest_below = |bound| found.iter().rfind(|found| found.p < bound).unwrap().p;
    assert_eq!([1 << 13, 1 << 14, 1 << 15].map(largest_below), [7937, 16001, 32257]);
    for (_, p, level, rates) in &TABLE_2[..4] {
        let found = found.iter().find(|found| found.p == *p).unwrap();
        assert_eq!((found.level, &*format!("{:.1}", found.log2_failure)), (*level, rates[1]));
    }
}

#[test]
fn levels_0_to_4_cost_the_same() {
    let counts = [0, 1, 2, 3, 4].map(|level| {
        let mut rig = Rig::new(Literal { slots: 64, level, window: 32, ..small() });
        rig.check(64);
        rig.trial.server.scheme().counts()
    });
    // Each value takes 16 terms, one product by -s, and 4 terms. One coefficient in p is zero, and
    // each stands in 16 rows.
    for count in counts {
        assert!((64 * 21 - 32..=64 * 21).contains(&count.products), "{counts:?}");
        assert!(
            count.switches.abs_diff(counts[0].switches) < counts[0].switches / 20,
            "{counts:?}"
        );
    }
}

//! Lookups, against decryption.

use std::sync::Mutex;

use manyboot_engines::circulant::gsw::Bank;
use manyboot_engines::circulant::{Baseline, Literal, Params, Shrinking};
use manyboot_engines::{Amortized, Error, Tables};
use manyboot_lattice::SecretRng;
use manyboot_ring::simd::Isa;

use crate::common::isa;
use crate::rig::{Rig, small};

const SHRINKING: [Shrinking; 3] = [Shrinking::Never, Shrinking::EachPart, Shrinking::EachProduct];

#[test]
fn every_level_and_alpha_decrypts() {
    for level in 0..=3 {
        for alpha in 0..=3 - level {
            Rig::new(Literal { slots: 8, level, alpha, switch_bits: 18, ..small() }).check(8);
        }
    }
    // A prime with no root of unity of order 4, and then the least batch.
    Rig::new(Literal { p: 211, level: 4, alpha: 0, ..small() }).check(16);
    Rig::new(Literal::two_part(17, 2, 2, 0, 1, 3, 32, 2)).check(2);
}

#[test]
fn every_depth_decrypts_with_every_shrinking_and_in_part_batches() {
    for (depth, alpha) in [(1, 0), (2, 2), (3, 1)] {
        for shrinking in SHRINKING {
            let primes = depth as usize + 1;
            let mut rig =
                Rig::new(Literal { depth, alpha, primes, shrinking, level: 1, ..small() });
            [16, 5, 1].into_iter().for_each(|count| rig.check(count));
        }
    }
}

#[test]
fn tables_cover_all_of_z_t_for_any_t() {
    for plaintext_modulus in [2, 3, 16, 23, 32] {
        Rig::new(Literal { p: 769, slots: 32, plaintext_modulus, switch_bits: 24, ..small() })
            .check(32);
    }
}

#[test]
fn instruction_sets_and_thread_counts_give_the_same_ciphertexts() {
    let result = |isa, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut rig = Rig::on(isa, small());
            let packed = rig.pack(&[0, 1, 2, 3, 4, 5, 6]);
            let output = rig.bootstrap(&packed, &[6, 5, 4, 3, 2, 1, 0], &[0]).remove(0);
            assert_eq!(rig.trial.decrypt(&output), [6, 5, 4, 3, 2, 1, 0]);
            output
        })
    };
    let first = result(isa(), 1);
    for (isa, threads) in Isa::available().into_iter().zip([9, 3, 2]) {
        assert!(result(isa, threads) == first, "{isa:?}");
    }
}

#[test]
fn lookups_chain_and_take_offsets() {
    let mut rig = Rig::new(small());
    let (table, mut values) = ([3, 0, 6, 1, 5, 2, 4], rig.random(16));
    let mut packed = rig.pack(&values);
    for _ in 0..3 {
        let outputs = rig.bootstrap(&packed, &table, &[0, 5]);
        let shifted: Vec<_> = values.iter().map(|m| table[(m + 5) % 7]).collect();
        assert_eq!(rig.trial.decrypt(&outputs[1]), shifted);
        values.iter_mut().for_each(|m| *m = table[*m]);
        assert_eq!(rig.trial.decrypt(&outputs[0]), values);
        packed = rig.trial.server.pack(&outputs[0]).unwrap();
    }
}

#[test]
fn gsw_output_holds_the_phase_and_multiplies() {
    for (depth, alpha, shrinking) in [(1, 0, 2), (2, 2, 0), (2, 2, 1), (2, 2, 2), (3, 1, 2)] {
        let (primes, shrinking) = (depth as usize + 2 + depth as usize / 3, SHRINKING[shrinking]);
        let mut rig = Rig::new(Literal { depth, alpha, primes, shrinking, ..small() });
        let values = rig.random(16);
        let packed = rig.pack(&values);
        let (scheme, secret) = (rig.trial.server.scheme(), &rig.trial.accumulator);
        let outputs = rig.trial.server.bootstrap_to_gsw(&packed, &|_| true).unwrap();
        let phases = packed.phases(&rig.trial.secrets.packed).into_iter();
        let phases: Vec<_> =
            phases.map(|x| (f64::from(x) * 257.0 / 2f64.powi(32)).round() as usize).collect();
        assert_eq!(Vec::from_iter(outputs.iter().map(|gsw| secret.exponent(scheme, gsw))), phases);

        // Two outputs multiply into a third ciphertext, which takes both halves of their rows.
        let (ring, bank, primes) =
            (scheme.ring(), Bank::of(scheme, &outputs[..2]), outputs[0].gadget.covered);
        let half: Vec<_> = (0..primes).map(|prime| ring.modulus(prime).inverse(2)).collect();
        let mut ciphertext = scheme.trivial(ring.scaled(&scheme.monomial(0, primes), &half));
        (0..2).for_each(|index| scheme.external_product(&mut ciphertext, bank.get(index)));
        let phase = ring.lift(&secret.phase(scheme, &ciphertext));
        let large = (0..257).filter(|&i| phase[i].abs() > 2f64.powi(49 * primes as i32 - 2));
        assert_eq!(Vec::from_iter(large), [(phases[0] + phases[1]) % 257]);
    }
    let mut rig = Rig::new(small());
    let packed = rig.pack(&[1]);
    let refusal = rig.trial.server.bootstrap_to_gsw(&packed, &|_| true).err().unwrap().to_string();
    assert!(refusal.contains("too few primes") && refusal.contains("needs 4"), "{refusal}");
}

#[test]
fn the_baseline_decrypts_and_chains() {
    for shrinking in SHRINKING {
        let params = Params::new(Literal { shrinking, plaintext_modulus: 5, ..small() }).unwrap();
        let rng = &mut SecretRng::insecure(2);
        let baseline = Baseline::new(&params, 37, isa(), rng);
        let table = [2, 4, 1, 0, 3].map(|m| params.encode(m));
        let once = baseline
            .lookup(&baseline.encrypt(&[0, 1, 2, 3, 4].map(|m| params.encode(m)), rng), &table);
        assert_eq!(params.decode(&baseline.phases(&once)), [2, 4, 1, 0, 3]);
        assert_eq!(
            params.decode(&baseline.phases(&baseline.lookup(&once, &table))),
            [1, 3, 4, 2, 0]
        );
    }
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let mut rig = Rig::new(small());
    let (packed, seen) = (rig.pack(&[1, 2, 3]), Mutex::new(Vec::new()));
    let bootstrap = |limit: f64| {
        let progress = |share| {
            seen.lock().unwrap().push(share);
            share < limit
        };
        rig.trial.server.bootstrap(&packed, Tables::Clear(&[0; 7]), &[0], &progress)
    };
    assert!(matches!(bootstrap(0.1), Err(Error::Cancelled)));
    assert!(seen.lock().unwrap().iter().all(|&share| share < 1.0));
    assert!(bootstrap(2.0).is_ok());
    assert_eq!(seen.lock().unwrap().iter().copied().fold(0.0, f64::max), 1.0);
}

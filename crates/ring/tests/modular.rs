//! Modular arithmetic against schoolbook arithmetic on 128-bit integers.

use manyboot_ring::Buffer;
use manyboot_ring::modular::{IncompleteNtt, MAX_DEGREE, Modulus, RnsPoly, RnsRing, Scratch, Wrap};
use manyboot_ring::simd::Isa;

/// Repeatable words, by a linear congruential generator.
fn words(mut state: u64) -> impl FnMut() -> u64 {
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state >> 8
    }
}

/// Coefficient `k` of a product modulo X^n - `wrap`.
fn schoolbook(a: &[i128], b: &[i128], wrap: i128, k: usize) -> i128 {
    let n = a.len();
    (0..n).map(|i| a[i] * b[(n + k - i) % n] * if i > k { wrap } else { 1 }).sum()
}

fn integers(poly: &RnsPoly, prime: usize) -> Vec<i128> {
    poly.residues(prime).iter().map(|&x| x as i128).collect()
}

/// Uniform residues, or only the largest of each sign.
fn random(ring: &RnsRing, primes: usize, extreme: bool, word: &mut impl FnMut() -> u64) -> RnsPoly {
    let mut poly = ring.zero(primes);
    for prime in 0..primes {
        let q = ring.modulus(prime);
        let mut draw = || if extreme { q.get() / 2 + (word() >> 55) } else { word() % q.get() };
        poly.residues_mut(prime).fill_with(|| q.centre(draw()) as f64);
    }
    poly
}

#[test]
fn primality_matches_trial_division() {
    for n in 0..5000u64 {
        let prime = n > 1 && (2..n).all(|d| n % d != 0);
        assert_eq!(Modulus::new(n).is_some(), prime, "{n}");
    }
    // A strong pseudoprime to the first nine primes, a Mersenne prime, and a prime too large.
    assert!(Modulus::new(3825123056546413051).is_none());
    assert!(Modulus::new((1 << 61) - 1).is_some());
    assert!(Modulus::new(u64::MAX - 58).is_none());
}

#[test]
fn roots_have_exactly_their_order() {
    let p = Modulus::new(7937).unwrap();
    for order in 0..8000 {
        let found = p.root_of_unity(order).map(|root| p.powers(root).skip(1).position(|x| x == 1));
        let expected = (order > 0 && 7936 % order == 0).then(|| Some(order as usize - 1));
        assert_eq!(found, expected, "{order}");
    }
}

#[test]
fn matrix_products_match_schoolbook_on_every_instruction_set() {
    let small = [(1, 1), (3, 2), (97, 20), (128, 9), (193, 1), (257, 2), (1000, 3), (2048, 1)];
    let large = [(3329, 2), (7937, 4), (12289, 2), (32749, 1), (40961, 1), (MAX_DEGREE - 1, 1)];
    let mut word = words(1);
    for isa in Isa::available() {
        for (degree, rows) in small.into_iter().chain(large) {
            for (wrap, sign, extreme) in [(Wrap::Cyclic, 1, false), (Wrap::Negacyclic, -1, true)] {
                let ring = RnsRing::new(isa, degree, wrap, 2);
                let polys: Vec<_> =
                    (0..3 * rows).map(|_| random(&ring, 2, extreme, &mut word)).collect();
                let (inputs, entries) = polys.split_at(rows);
                let mut matrix = Buffer::zeroed(entries.len() * ring.entry_len());
                let mut scratch = Scratch::default();
                for (index, entry) in entries.iter().enumerate() {
                    ring.prepare(1, entry, &mut matrix, index, &mut scratch);
                }
                // The inputs are residues modulo the other prime, which is larger.
                let padded: Vec<_> = inputs.iter().map(|input| input.padded(0)).collect();
                let [mut left, mut right] = [ring.zero(2), ring.zero(2)];
                ring.multiply(1, &padded, &matrix, &mut [&mut left, &mut right], &mut scratch);

                let q = i128::from(ring.modulus(1).get());
                for (column, output) in [left, right].iter().enumerate() {
                    let pair =
                        |r: usize| (integers(&inputs[r], 0), integers(&entries[2 * r + column], 1));
                    let (pairs, found) = (Vec::from_iter((0..rows).map(pair)), integers(output, 1));
                    // An error anywhere in a transform spreads to every coefficient.
                    for k in (0..degree).rev().step_by(1 + degree * degree / 100_000).chain([0]) {
                        let expected: i128 =
                            pairs.iter().map(|(a, b)| schoolbook(a, b, sign, k)).sum();
                        assert_eq!((found[k] - expected) % q, 0, "{isa:?}, degree {degree}, X^{k}");
                    }
                    assert!(found.iter().all(|x| x.abs() <= q / 2 + 8));
                    assert!(output.padded(1)[degree..].iter().all(|&x| x == 0.0));
                }
            }
        }
    }
}

/// The integer of least magnitude with these residues modulo the first two primes.
fn crt(ring: &RnsRing, poly: &RnsPoly, k: usize) -> i128 {
    let (q0, q1) = (ring.modulus(0), ring.modulus(1));
    let (x0, x1) = (poly.residues(0)[k] as i64, poly.residues(1)[k] as i64);
    let high = q1.mul(q1.reduce(x1 - x0), q1.inverse(q0.get() % q1.get()));
    i128::from(x0) + i128::from(q0.get()) * i128::from(q1.centre(high))
}

#[test]
fn rescaling_lifting_and_base_extension_match_integers() {
    for isa in Isa::available() {
        let ring = RnsRing::new(isa, 101, Wrap::Cyclic, 3);
        let q = [0, 1, 2].map(|prime| i128::from(ring.modulus(prime).get()));
        let poly = random(&ring, 2, false, &mut words(2));
        let (lifted, extended, mut rescaled) =
            (ring.lift(&poly), ring.extend(&poly, 0..2, 3), poly.clone());
        ring.rescale(&mut rescaled, 1);
        for (k, lifted) in lifted.into_iter().enumerate() {
            let x = crt(&ring, &poly, k);
            assert!((lifted / x as f64 - 1.0).abs() < 1e-14);
            assert!((rescaled.residues(0)[k] as i128 * q[1] - x).abs() <= q[1] / 2 + 1);
            assert_eq!(crt(&ring, &extended, k), x);
            let third = extended.residues(2)[k] as i128;
            assert!((-1..=1).any(|u| (x + u * q[0] * q[1] - third) % q[2] == 0));
        }
    }
}

/// The product of `a` and `z` by the parts that start at the layers `tops`, in descending order.
fn product_in_parts(
    p: Modulus,
    ntt: &IncompleteNtt,
    tops: &[u32],
    a: &[u64],
    z: &[u64],
) -> Vec<u64> {
    let (mut a, mut values, mut bottom) = (a.to_vec(), z.to_vec(), ntt.layers());
    ntt.forward(&mut a);
    ntt.forward(&mut values);
    for (index, &top) in tops.iter().enumerate() {
        let (layers, mut next) = (top..bottom, vec![None; a.len()]);
        for block in ntt.blocks(&layers, index == 0) {
            for &i in &block {
                let row =
                    if index == 0 { ntt.product_row(top, &a, i) } else { ntt.row(&layers, i) };
                assert_eq!(row.len(), block.len());
                let sum = row.iter().zip(&block).map(|(u, &j)| u * values[j]).sum::<u64>();
                assert!(next[i].replace(sum % p.get()).is_none(), "blocks overlap");
            }
        }
        (values, bottom) = (next.into_iter().map(|x| x.expect("blocks cover all")).collect(), top);
    }
    values
}

#[test]
fn the_inverse_in_parts_multiplies_at_every_level_and_alpha() {
    let (mut word, mut checked) = (words(3), 0);
    for (p, degree) in [(3, 2), (257, 16), (97, 64), (257, 128), (7937, 256), (12289, 256)] {
        let p = Modulus::new(p).unwrap();
        let [a, z] = [(); 2].map(|()| Vec::from_iter((0..degree).map(|_| word() % p.get())));
        let [wide_a, wide_z] = [&a, &z].map(|x| Vec::from_iter(x.iter().map(|&x| i128::from(x))));
        let product = |k| schoolbook(&wide_a, &wide_z, -1, k).rem_euclid(p.get().into()) as u64;
        let expected: Vec<_> = (0..degree).map(product).collect();
        for level in 0..=degree.ilog2() + 1 {
            let valid =
                1 << level <= degree && (p.get() - 1).is_multiple_of((2 * degree as u64) >> level);
            let ntt = IncompleteNtt::new(p, degree, level);
            assert_eq!(ntt.is_some(), valid);
            let Some(ntt) = ntt else { continue };
            assert_eq!(product_in_parts(p, &ntt, &[0], &a, &z), expected);
            for alpha in 0..=ntt.layers() {
                assert_eq!(product_in_parts(p, &ntt, &[alpha, 0], &a, &z), expected);
                if 2 * alpha <= ntt.layers() {
                    assert_eq!(product_in_parts(p, &ntt, &[2 * alpha, alpha, 0], &a, &z), expected);
                }
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 1 + 15 + 15 + 36 + 36 + 45);
}

//! Algorithm 1 in plain integers, from the key format of `docs/classic.md`. Every instruction set
//! must give its results bit for bit.

use manyboot_engines::Engine;
use manyboot_engines::classic::{Bootstrapper, CommonLwe, Params, Product};
use manyboot_lattice::{MaskStream, SecretRng};
use manyboot_ring::modular::Modulus;
use manyboot_ring::simd::Isa;

use crate::common::{isa, random};
use crate::rig::{encrypt_common, paper, shrunk};

const N: usize = 256;
type Poly = Vec<i128>;

/// x / y, with halves rounded up.
fn round(x: i128, y: i128) -> i128 {
    (2 * x + y).div_euclid(2 * y)
}

fn centre(x: i128, modulus: i128) -> i128 {
    x - modulus * round(x, modulus)
}

fn digit(x: i128, base: i128, level: usize, levels: usize) -> i128 {
    let above = if level + 1 < levels { round(x, base.pow(level as u32 + 1)) } else { 0 };
    round(x, base.pow(level as u32)) - base * above
}

/// Adds `factor` X^`exponent` `poly` to `sum`.
fn add_term(sum: &mut [i128], factor: i128, exponent: i128, poly: &[i128]) {
    let exponent = exponent.rem_euclid(2 * N as i128) as usize;
    for (at, &x) in (exponent..).zip(poly) {
        sum[at % N] += factor * x * [1, -1][at / N % 2];
    }
}

fn words(bytes: &[u8], width: usize) -> impl Iterator<Item = i128> {
    bytes.chunks(width).map(|bytes| bytes.iter().rev().fold(0, |x, &b| 256 * x + i128::from(b)))
}

fn stream(section: &[u8], row: usize, len: usize) -> Vec<u8> {
    let mut words = vec![0; len.div_ceil(8)];
    MaskStream::new(section[..32].try_into().unwrap(), row as u64).fill(&mut words);
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The rows of a rotation key, with the transform undone by its definition.
fn rotation_key(params: &Params, prime: u64, section: &[u8]) -> Vec<Vec<Poly>> {
    let (q, bits) = (Modulus::new(prime).unwrap(), prime.ilog2() as usize + 1);
    let (root, scale) = (q.inverse(q.root_of_unity(2 * N as u64).unwrap()), q.inverse(N as u64));
    let powers: Vec<i128> = q.powers(root).take(2 * N).map(|x| q.mul(x, scale).into()).collect();
    let coefficients = |spectrum: &[i128]| -> Poly {
        let odd = |t: usize| 2 * usize::from((t as u8).reverse_bits()) + 1;
        let sum = |i| (0..N).map(|t| spectrum[t] * powers[odd(t) * i % (2 * N)]).sum::<i128>();
        (0..N).map(|i| sum(i) % i128::from(prime)).collect()
    };
    let (dimension, width) = (params.accumulator.dimension(), bits.div_ceil(8));
    let row = |(row, bodies)| {
        let stream = stream(section, row, 16 * dimension);
        let mask = words(&stream, 8).map(|x| x % (1 << bits)).filter(|&x| x < prime.into());
        let spectra: Poly = mask.take(dimension).chain(words(bodies, width)).collect();
        spectra.chunks(N).map(coefficients).collect()
    };
    section[32..].chunks(params.bodies * N * width).enumerate().map(row).collect()
}

/// Algorithms 2 and 3: the words of the result, and their modulus.
fn rotate(params: &Params, section: &[u8], input: &CommonLwe, table: &[u32]) -> (Poly, i128) {
    let (prime, modulus, base) = match params.product {
        Product::Gadget { prime, base_log } => (prime, prime.into(), 1i128 << base_log),
        Product::Raised { prime, log2_modulus } => (prime, 1 << log2_modulus, 1 << log2_modulus),
        Product::Torus { .. } => unreachable!(),
    };
    let levels = (1..).find(|&levels| base.pow(levels) >= modulus).unwrap() as usize;
    let (rank, mut rows) =
        (params.accumulator.rank, rotation_key(params, prime, section).into_iter());
    let (stride, box_len) = ((2 * N as i128) >> params.log2_modulus, N >> params.bits);
    let zeros = vec![vec![0; N]; rank + params.bodies];

    let mut accumulator = zeros.clone();
    let points: Poly = (0..N).map(|at| i128::from(table[at / box_len])).collect();
    for (poly, &b) in accumulator[rank..].iter_mut().zip(&input.bodies) {
        add_term(poly, 1, -i128::from(b) * stride - box_len as i128 / 2, &points);
        poly.iter_mut().for_each(|x| *x = centre(round(*x * modulus, 1 << 32), modulus));
    }
    for &a in &input.mask {
        let mut update = zeros.clone();
        for sign in [1, -1] {
            let mut product = zeros.clone();
            for level in 0..levels {
                for (poly, row) in accumulator.iter().zip(&mut rows) {
                    for (sum, key) in product.iter_mut().zip(&row) {
                        for (at, &x) in (0..).zip(poly) {
                            add_term(sum, digit(x, base, level, levels), at, key);
                        }
                    }
                }
            }
            for (sum, poly) in update.iter_mut().zip(&product) {
                add_term(sum, 1, sign * i128::from(a) * stride, poly);
                add_term(sum, -1, 0, poly);
            }
        }
        for (x, y) in accumulator.iter_mut().flatten().zip(update.iter().flatten()) {
            *x = centre(*x + round(y % i128::from(prime) * modulus, prime.into()), modulus);
        }
    }
    let phi =
        |poly: &Poly| (0..N).map(|i| if i == 0 { poly[0] } else { -poly[N - i] }).collect::<Poly>();
    let bodies = accumulator[rank..].iter().map(|poly| poly[0]);
    (accumulator[..rank].iter().flat_map(phi).chain(bodies).collect(), modulus)
}

/// Algorithm 4, with signed digits.
fn switch_key(params: &Params, section: &[u8], input: &[i128]) -> Poly {
    let (shape, n) = (params.key_switch, params.input.rank);
    let (modulus, base) = (1i128 << shape.log2_modulus, 1i128 << shape.base_log);
    let levels = shape.log2_modulus.div_ceil(shape.base_log);
    let width = [2, 4, 8].into_iter().find(|width| 8 * width >= shape.log2_modulus).unwrap();
    let (mask, bodies) = input.split_at(params.accumulator.dimension());
    let (mut sum, mut first) = ([&vec![0; n], bodies].concat(), 0);
    for x in mask.iter().map(|&a| centre(a, modulus)) {
        for level in 0..levels {
            let digit = x.signum() * digit(x.abs(), base, level, levels);
            if digit != 0 {
                let row = first + digit.unsigned_abs() as usize - 1;
                let (stream, bodies) =
                    (stream(section, row, n * width), &section[32 + row * params.bodies * width..]);
                let key = words(&stream, width).take(n).chain(words(bodies, width));
                sum.iter_mut().zip(key).for_each(|(sum, key)| *sum -= digit.signum() * key);
            }
            first += base.min(modulus / base.pow(level as u32)) as usize / 2;
        }
    }
    sum
}

fn bootstrap(params: &Params, sections: &[Vec<u8>], input: &CommonLwe, table: &[u32]) -> CommonLwe {
    let switch = |words: Poly, from, to| {
        words.iter().map(|x| round(x * to, from).rem_euclid(to)).collect::<Poly>()
    };
    let (extracted, modulus) = rotate(params, &sections[0], input, table);
    let middle = 1 << params.key_switch.log2_modulus;
    let switched = switch_key(params, &sections[1], &switch(extracted, modulus, middle));
    let words = switch(switched, middle, input.modulus.into());
    let mut mask: Vec<u64> = words.iter().map(|&word| word as u64).collect();
    CommonLwe { modulus: input.modulus, bodies: mask.split_off(params.input.rank), mask }
}

/// A single wrong coefficient would change every later digit, and so the whole mask.
#[test]
fn every_path_equals_schoolbook_arithmetic_modulo_a_prime() {
    for name in ["g1", "g2", "g4", "m1-r3", "m2", "m3-r6"] {
        let mut literal = shrunk(paper(name));
        literal.input.rank = 3;
        let (params, mut rng) = (Params::new(literal).unwrap(), SecretRng::insecure(3));
        let (secrets, sections) = params.generate(isa(), &mut rng);
        let table: Vec<u32> = (0..1 << params.bits).map(|_| rng.word() as u32).collect();
        let encrypt =
            |_| encrypt_common(&params, &secrets, &random(params.bodies, 2, &mut rng), &mut rng);
        let inputs: Vec<_> = (0..19).map(encrypt).collect();
        let run =
            |isa| Bootstrapper::new(&params, isa, &sections).bootstrap(&inputs, &table).unwrap().0;
        let results = run(isa());
        assert_eq!(results[8], bootstrap(&params, &sections, &inputs[8], &table), "{name}");
        for isa in Isa::available() {
            assert_eq!(run(isa), results, "{name} on {}", isa.name());
        }
    }
}

//! Each operation of the circulant GSW scheme, checked by decryption and against its noise formula.

use manyboot_engines::Engine;
use manyboot_engines::circulant::gsw::{
    Bank, Clwe, DotKeys, Gadget, Gsw, Message, Scheme, Secret, Steps, Stored,
};
use manyboot_engines::circulant::noise::{FRESH, product, rescaled, secret_gain};
use manyboot_engines::circulant::{Literal, Params};
use manyboot_engines::statistics::mean_square;
use manyboot_lattice::SecretRng;
use manyboot_ring::modular::{Modulus, RnsPoly};

use crate::common::isa;

const P: usize = 2039;
const PRIMES: usize = 5;

/// Exact and dividing, with digits of one prime and of two.
const GADGETS: [Gadget; 4] = [
    Gadget { primes: 2, covered: 2, width: 1 },
    Gadget { primes: 3, covered: 2, width: 1 },
    Gadget { primes: 4, covered: 4, width: 2 },
    Gadget { primes: 5, covered: 3, width: 2 },
];

struct Bench {
    scheme: Scheme,
    secret: Secret,
    rng: SecretRng,
}

impl Bench {
    fn new(seed: u64) -> Self {
        let scheme = Scheme::new(isa(), Modulus::new(P as u64).expect("prime"), PRIMES);
        let mut rng = SecretRng::insecure(seed);
        Self { secret: Secret::sample(&scheme, PRIMES, &mut rng), scheme, rng }
    }

    fn encrypt(&mut self, gadget: Gadget, message: Message) -> Gsw {
        self.secret.encrypt(&self.scheme, gadget, message, &mut self.rng)
    }

    fn key(&mut self, gadget: Gadget, message: Message) -> Bank {
        let gsw = self.encrypt(gadget, message);
        Bank::of(&self.scheme, &[gsw])
    }

    /// X^`exponent` times an entry of the gadget, which is large: a wrong exponent is a huge error.
    fn message(&self, gadget: Gadget, digit: usize, exponent: usize) -> RnsPoly {
        let monomial = self.scheme.monomial(exponent % P, gadget.primes);
        self.scheme.ring().scaled(&monomial, &gadget.factors(self.scheme.ring(), digit))
    }

    fn noise(&self, ciphertext: &Clwe, message: &RnsPoly) -> f64 {
        let mut phase = self.secret.phase(&self.scheme, ciphertext);
        self.scheme.ring().subtract(&mut phase, message);
        mean_square(&self.scheme.ring().lift(&phase))
    }

    /// The variance of the rows for -s X^`exponent`, and of those for X^`exponent`.
    fn gsw_noise(&self, gsw: &Gsw, exponent: usize) -> [f64; 2] {
        let (digits, mut sums) = (gsw.gadget.digits(), [0.0; 2]);
        for digit in 0..digits {
            let message = self.message(gsw.gadget, digit, exponent);
            let mut negated = self.scheme.ring().zero(gsw.gadget.primes);
            self.scheme.ring().subtract(&mut negated, &self.secret.times(&self.scheme, &message));
            sums[0] += self.noise(&gsw.rows[digit], &negated);
            sums[1] += self.noise(&gsw.rows[digits + digit], &message);
        }
        sums.map(|sum| sum / digits as f64)
    }

    /// A fresh ciphertext of `self.message(Gadget::exact(primes), 0, exponent)`.
    fn operand(&mut self, primes: usize, exponent: usize) -> Clwe {
        self.encrypt(Gadget::exact(primes), Message::Power(exponent)).message_rows()[0].clone()
    }

    fn operand_noise(&self, ciphertext: &Clwe, exponent: usize) -> f64 {
        self.noise(ciphertext, &self.message(Gadget::exact(ciphertext.body.primes()), 0, exponent))
    }
}

/// Two thousand correlated samples under one secret estimate a variance to about 7%.
#[track_caller]
fn assert_near(measured: f64, formula: f64) {
    assert!((0.75..1.33).contains(&(measured / formula)), "measured {measured:e}, not {formula:e}");
}

fn at_one(scheme: &Scheme, poly: &RnsPoly) -> Vec<u64> {
    let sum = |prime| poly.residues(prime).iter().map(|&x| x as i64).sum();
    (0..poly.primes()).map(|prime| scheme.ring().modulus(prime).reduce(sum(prime))).collect()
}

/// Masks vanish at X = 1, and bodies are there a public constant: the gadget's entry, or zero.
fn assert_vanishes(scheme: &Scheme, gsw: &Gsw, holds_a_power: bool) {
    let (digits, zero) = (gsw.gadget.digits(), vec![0; gsw.gadget.primes]);
    for (index, row) in gsw.rows.iter().enumerate() {
        assert_eq!(at_one(scheme, &row.mask), zero);
        let entry = (holds_a_power && index >= digits)
            .then(|| gsw.gadget.factors(scheme.ring(), index - digits));
        assert_eq!(at_one(scheme, &row.body), entry.unwrap_or(zero.clone()));
    }
}

#[test]
fn secrets_and_fresh_ciphertexts_vanish_at_one() {
    let (mut bench, other) = (Bench::new(1), Bench::new(2).secret);
    assert_eq!(bench.secret.coefficients().iter().sum::<f64>(), 0.0);
    assert_near(mean_square(bench.secret.coefficients()) * P as f64, secret_gain(P));
    for gadget in GADGETS {
        let keys = [Message::Switch(&other), Message::Cross(&other), Message::Automorphism(5)];
        for message in [Message::Power(7), Message::MinusSecret].into_iter().chain(keys) {
            let gsw = bench.encrypt(gadget, message);
            assert_vanishes(&bench.scheme, &gsw, matches!(message, Message::Power(_)));
        }
        let gsw = bench.encrypt(gadget, Message::Power(9));
        bench.gsw_noise(&gsw, 9).into_iter().for_each(|noise| assert_near(noise, FRESH));
    }
}

#[test]
fn the_server_key_vanishes_at_one_and_never_repeats_a_mask() {
    let params =
        Params::new(Literal { window: 16, ..Literal::two_part(769, 4, 16, 0, 2, 3, 24, 8) })
            .unwrap();
    let isa = isa();
    let (_, sections) = params.generate(isa, &mut SecretRng::insecure(3));
    let (scheme, mut masks) =
        (Scheme::new(isa, params.field(), 3), std::collections::HashSet::new());
    // The section, its primes and its rows.
    for (section, primes, rows) in [(1, 3, 4), (3, 3, 2), (4, 3, 4), (5, 2, 1), (6, 2, 2)] {
        let count = sections[section].len() / (rows * primes * 769 * 7);
        let list = Stored { degree: 769, gadget: Gadget::dividing(primes), rows, count };
        assert_eq!(list.bytes(), sections[section].len());
        for index in 0..count {
            let gsw = list.read(&scheme, &sections[section], index);
            assert_vanishes(&scheme, &gsw, section == 1);
            for row in &gsw.rows {
                assert!(masks.insert(row.mask.residues(0)[1].to_bits()));
                assert_near(mean_square(row.mask.residues(1)), 2f64.powi(98) / 12.0);
            }
        }
    }
}

#[test]
fn external_products_add_exponents() {
    let mut bench = Bench::new(4);
    for gadget in GADGETS {
        let (mut ciphertext, factor) =
            (bench.operand(gadget.covered, 2000), bench.key(gadget, Message::Power(77)));
        bench.scheme.external_product(&mut ciphertext, factor.get(0));
        assert_near(
            bench.operand_noise(&ciphertext, 2077),
            FRESH + product(P, gadget, 2.0 * FRESH),
        );
    }
}

#[test]
fn gsw_products_add_exponents() {
    let mut bench = Bench::new(5);
    for gadget in GADGETS {
        let mut gsw = bench.encrypt(Gadget::exact(gadget.covered), Message::Power(1500));
        let factor = bench.key(gadget, Message::Power(1000));
        bench.scheme.gsw_product(&mut gsw, factor.get(0));
        for noise in bench.gsw_noise(&gsw, 2500) {
            assert_near(noise, FRESH + product(P, gadget, 2.0 * FRESH));
        }
        assert_eq!(bench.secret.exponent(&bench.scheme, &gsw), 2500 - P);
    }
}

#[test]
fn shrunk_ciphertexts_still_multiply() {
    let mut bench = Bench::new(6);
    let wide = Gadget { primes: 5, covered: 5, width: 2 };
    let cases = [(Gadget::exact(4), 3), (Gadget::exact(4), 2), (Gadget::dividing(4), 2), (wide, 4)];
    for (gadget, primes) in cases {
        let gsw = bench.encrypt(gadget, Message::Power(11));
        let shrunk = bench.scheme.shrink(&gsw, primes);
        assert_eq!(shrunk.rows.len(), 2 * primes / gadget.width);
        let expected = product(P, shrunk.gadget, 2.0 * rescaled(P, FRESH, gadget.primes - primes));
        let (mut ciphertext, factor) =
            (bench.operand(primes, 5), Bank::of(&bench.scheme, &[shrunk]));
        bench.scheme.external_product(&mut ciphertext, factor.get(0));
        assert_near(bench.operand_noise(&ciphertext, 16), expected);
    }
}

#[test]
fn key_switches_and_automorphisms_keep_the_message() {
    let (mut bench, mut other) = (Bench::new(7), Bench::new(8));
    for gadget in GADGETS {
        let (mut ciphertext, added) =
            (other.operand(gadget.covered, 30), product(P, gadget, FRESH));
        let key = bench.key(gadget, Message::Switch(&other.secret));
        bench.scheme.switch_key(&mut ciphertext, key.get(0));
        assert_near(bench.operand_noise(&ciphertext, 30), added);
        let key = bench.key(gadget, Message::Automorphism(1234));
        bench.scheme.automorphism(&mut ciphertext, 1234, key.get(0));
        assert_near(bench.operand_noise(&ciphertext, 30 * 1234), 2.0 * added);
    }
}

#[test]
fn both_gsw_key_switches_and_gsw_automorphisms_keep_the_message() {
    let (mut bench, mut other, gadget) = (Bench::new(9), Bench::new(10), Gadget::exact(3));
    let (switched, multiplied) = (product(P, gadget, FRESH), product(P, gadget, 2.0 * FRESH));
    // Noise and secret are both multiples of 1 - X, which makes their product 3/2 as large.
    let two_layers = [1.5 * secret_gain(P) * switched, switched];
    let check =
        |found: [f64; 2], formula: [f64; 2]| (0..2).for_each(|i| assert_near(found[i], formula[i]));
    let key = bench.key(gadget, Message::Switch(&other.secret));
    let minus_secret = bench.key(gadget, Message::MinusSecret);

    let mut gsw = other.encrypt(gadget, Message::Power(40));
    bench.scheme.switch_gsw(&mut gsw, key.get(0), minus_secret.get(0));
    check(bench.gsw_noise(&gsw, 40), two_layers);

    let mut gsw = other.encrypt(gadget, Message::Power(41));
    let cross = bench.key(gadget, Message::Cross(&other.secret));
    bench.scheme.switch_gsw_in_parallel(&mut gsw, key.get(0), cross.get(0));
    check(bench.gsw_noise(&gsw, 41), [multiplied, switched]);

    let (mut gsw, key) =
        (bench.encrypt(gadget, Message::Power(42)), bench.key(gadget, Message::Automorphism(99)));
    bench.scheme.gsw_automorphism(&mut gsw, 99, key.get(0), minus_secret.get(0));
    check(bench.gsw_noise(&gsw, 42 * 99), two_layers);
}

#[test]
fn scalar_products_in_the_exponent_match_clear_ones() {
    let mut bench = Bench::new(11);
    let exponents = [3, 0, 2038, 700, 1, 1999];
    for (gadget, radix) in
        [(Gadget::exact(3), 2), (Gadget::dividing(3), 7), (Gadget::dividing(3), 46)]
    {
        let steps = Steps { unit: 1, radix };
        let units: Vec<_> = steps.keyed(P).map(|step| bench.scheme.unit_of(step)).collect();
        let keys: Vec<_> =
            units.iter().map(|&u| bench.encrypt(gadget, Message::Automorphism(u))).collect();
        let automorphisms = Bank::of(&bench.scheme, &keys);
        let keys =
            DotKeys { steps, automorphisms, minus_secret: bench.key(gadget, Message::MinusSecret) };
        let terms = exponents.map(|m| bench.encrypt(gadget, Message::Power(m)));
        let bank = Bank::of(&bench.scheme, &terms);
        let terms = [0, 1, 2, 3, 4, 5].map(|index| bank.get(index));
        let target = Gadget { primes: gadget.covered, covered: 1, width: 1 };
        for coefficients in [[5, 1800, 33, 1024, 2038, 77], [9, 0, 9, 0, 1, 9], [0; 6]] {
            let sum = 100
                + exponents.iter().zip(coefficients).map(|(m, u)| m * u as usize).sum::<usize>();
            let before = bench.scheme.counts();
            let gsw = bench.scheme.dot_gsw(100, &terms, &coefficients, &keys, target);
            let after = bench.scheme.counts();
            // One product makes the other row, and a zero coefficient takes none.
            let products = after.products - before.products - 1;
            assert_eq!(products as usize, coefficients.iter().filter(|&&u| u != 0).count());
            let noise = bench.gsw_noise(&gsw, sum);
            if products == 0 {
                assert_eq!(noise[1], 0.0);
                continue;
            }
            let switches = (after.switches - before.switches) as f64 * product(P, gadget, FRESH);
            assert_near(noise[1], products as f64 * product(P, gadget, 2.0 * FRESH) + switches);
            assert!((0.75..3.0).contains(&(noise[0] / noise[1] / secret_gain(P))));
        }
    }
}

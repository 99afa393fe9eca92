//! Sampling and encryption against their definitions.

use manyboot_lattice::{
    Distribution, Encryptor, GlweSecret, KeySpec, LweBatch, MaskStream, PublicEncryptor, SecretRng,
    Seeded, torus,
};
use manyboot_ring::simd::Isa;

/// RFC 8439, appendix A.1, vectors 1 and 2: the first two blocks of the zero key and nonce.
#[test]
fn masks_are_the_chacha20_key_stream() {
    let mut words = [1; 9];
    MaskStream::new(&[0; 32], 0).fill(&mut words);
    assert_eq!(words[0].to_le_bytes(), [0x76, 0xb8, 0xe0, 0xad, 0xa0, 0xf1, 0x3d, 0x90]);
    assert_eq!(words[8].to_le_bytes(), [0x9f, 0x07, 0xe7, 0xbe, 0x55, 0x51, 0x38, 0x7a]);
}

#[test]
fn generators_from_the_system_and_their_forks_all_differ() {
    let mut rngs = [SecretRng::from_os().unwrap(), SecretRng::from_os().unwrap()];
    let forks = [rngs[0].fork(), rngs[0].fork()];
    let children = forks.iter().flat_map(|fork| [fork(0).seed(), fork(1).seed()]);
    let seeds: std::collections::HashSet<_> =
        children.chain(rngs.map(|mut rng| rng.seed())).collect();
    assert_eq!(seeds.len(), 6);
}

#[test]
fn sparse_secrets_have_their_weight_at_uniform_places() {
    let secret = Distribution::SparseTernary { weight: 2 };
    let (spec, mut rng) =
        (KeySpec { rank: 1, degree: 6, secret, log2_sigma: 0.0 }, SecretRng::insecure(1));
    let mut counts = std::collections::HashMap::new();
    for _ in 0..30_000 {
        *counts.entry(GlweSecret::sample(&spec, &mut rng).coefficients().to_vec()).or_insert(0) +=
            1;
    }
    assert_eq!(counts.len(), 30);
    for (secret, count) in counts {
        assert!(secret.contains(&1) && secret.contains(&-1));
        assert!((880..1120).contains(&count), "{secret:?} came {count} times");
    }
}

#[test]
fn secrets_have_their_expected_norm() {
    let general = Distribution::SparseGeneral { weight: 8000, bound: 4 };
    for secret in [Distribution::Binary, Distribution::Ternary, general] {
        let spec = KeySpec { rank: 2, degree: 8192, secret, log2_sigma: 0.0 };
        let secret = GlweSecret::sample(&spec, &mut SecretRng::insecure(2));
        let norm: f64 = secret.coefficients().iter().map(|&s| f64::from(s * s)).sum();
        assert!((norm / spec.square_norm() - 1.0).abs() < 0.03);
    }
}

/// Decrypts by schoolbook products of words, so the transform has no part in the check.
#[test]
fn encryptions_carry_gaussian_noise_of_the_stated_size() {
    let ternary = Distribution::SparseTernary { weight: 256 };
    for (rank, degree, secret, log2_sigma, rows) in [
        (2, 1024, Distribution::Binary, -48.3, 16),
        (1, 4096, ternary, -60.0, 4),
        (1, 512, Distribution::SparseBinary { weight: 51 }, -18.0, 32),
    ] {
        let (spec, mut rng) =
            (KeySpec { rank, degree, secret, log2_sigma }, SecretRng::insecure(3));
        let (format, secret) = (Seeded::for_keys(spec), GlweSecret::sample(&spec, &mut rng));
        let message =
            |row: usize, i: usize| ((row * degree + i) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let stored = Encryptor::new(Isa::available()[0], format, &secret).encrypt(
            rows,
            &mut rng,
            |row, out| {
                out.iter_mut().enumerate().for_each(|(i, word)| *word = message(row, i));
            },
        );
        let (seed, bodies) = stored.split_first_chunk().unwrap();
        let mut errors = Vec::new();
        for (row, body) in bodies.chunks(degree * format.width).enumerate() {
            let word =
                |bytes: &[u8]| bytes.iter().fold(0, |word, &b| word >> 8 | u64::from(b) << 56);
            let mut phase: Vec<u64> = body.chunks(format.width).map(word).collect();
            let mut mask = vec![0; rank * degree];
            MaskStream::new(seed, row as u64).fill(&mut mask);
            for (place, &s) in secret.coefficients().iter().enumerate().filter(|(_, s)| **s != 0) {
                for (i, a) in mask[place / degree * degree..][..degree].iter().enumerate() {
                    let (to, term) = (i + place % degree, a.wrapping_mul(s as u64));
                    let term = if to < degree { term } else { term.wrapping_neg() };
                    phase[to % degree] = phase[to % degree].wrapping_sub(term);
                }
            }
            let error =
                |(i, phase): (usize, &u64)| torus::from_u64(phase.wrapping_sub(message(row, i)));
            errors.extend(phase.iter().enumerate().map(error));
        }
        let moment = |k| {
            errors.iter().map(|e| (e / format.variance().sqrt()).powi(k)).sum::<f64>() / 16384.0
        };
        assert!(moment(1).abs() < 0.03, "mean {}", moment(1));
        assert!((moment(2) - 1.0).abs() < 0.04, "variance {}", moment(2));
        assert!((moment(4) - 3.0).abs() < 0.3, "kurtosis {}", moment(4));
    }
}

/// Under a binary secret the errors of one key are correlated, so many keys are drawn.
#[test]
fn public_encryptions_decrypt_with_the_predicted_noise() {
    let sparse = Distribution::SparseTernary { weight: 62 };
    for (rank, secret, log2_sigma) in
        [(2, Distribution::Binary, -48.3), (3, Distribution::Binary, -25.0), (1, sparse, -27.0)]
    {
        let spec = KeySpec { rank, degree: 256, secret, log2_sigma };
        let (isa, mut rng, mut squares) = (Isa::available()[0], SecretRng::insecure(4), 0.0);
        for _ in 0..400 {
            let secret = GlweSecret::sample(&spec, &mut rng);
            let stored = PublicEncryptor::generate(isa, spec, &secret, &mut rng);
            assert_eq!(stored.len(), PublicEncryptor::stored_len(spec));
            let key = PublicEncryptor::new(spec, &stored);
            let points: Vec<u32> = (0..200).map(|_| rng.word() as u32).collect();
            let [words, again] = [(); 2].map(|()| key.encrypt(isa, &points, &mut rng));
            assert!(words.iter().zip(&again).all(|(a, b)| a != b));
            let phases = LweBatch::extract(&spec, &words).phases(&secret);
            assert_eq!(phases.len(), points.len());
            for (phase, point) in phases.iter().zip(points) {
                squares += torus::from_u32(phase.wrapping_sub(point)).powi(2);
            }
        }
        let ratio = squares / 80_000.0 / PublicEncryptor::variance(spec);
        assert!((0.92..1.08).contains(&ratio), "{spec:?}: {ratio}");
    }
}

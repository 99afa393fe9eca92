//! The transforms against schoolbook products and against rustfft, on every path of this machine.

use manyboot_ring::Buffer;
use manyboot_ring::dispatch;
use manyboot_ring::fft::{Fft, Filter};
use manyboot_ring::simd::Isa;
use rustfft::num_complex::Complex64;

/// Integers from -2^(bits - 1) up, from a seeded linear congruential generator.
fn integers(seed: u64, bits: u32, count: usize) -> Vec<f64> {
    let next = |x: &u64| Some(x.wrapping_mul(6364136223846793005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), next).skip(2).take(count);
    states.map(|x| (x as i64 >> (64 - bits)) as f64).collect()
}

fn spectrum(fft: &Fft, coefficients: &[f64]) -> Buffer {
    let mut out = Buffer::zeroed(fft.degree());
    fft.forward(coefficients, &mut out, &mut Buffer::zeroed(fft.degree()));
    out
}

#[test]
fn products_equal_schoolbook_products_on_every_path() {
    for degree in [256, 512, 1024, 2048, 4096, 8192] {
        let (x, y) = (integers(1, 16, degree), integers(2, 16, degree));
        let mut expected = vec![0.0; degree];
        for (i, x) in x.iter().enumerate() {
            let (low, high) = y.split_at(degree - i);
            expected[i..].iter_mut().zip(low).for_each(|(sum, y)| *sum += x * y);
            expected.iter_mut().zip(high).for_each(|(sum, y)| *sum -= x * y);
        }
        for isa in Isa::available() {
            let fft = Fft::new(isa, degree);
            let (mut sum, mut product) = (Buffer::zeroed(degree), vec![0.0; degree]);
            fft.add_product(&mut sum, &spectrum(&fft, &x), &spectrum(&fft, &y));
            fft.inverse(&sum, &mut product, &mut Buffer::zeroed(degree));
            let product: Vec<f64> =
                product.iter().map(|p| (p * fft.normaliser()).round()).collect();
            assert_eq!(product, expected, "degree {degree} on {}", isa.name());
        }
    }
}

#[test]
fn spectra_hold_the_values_that_rustfft_finds() {
    let (degree, x) = (1024, integers(3, 16, 1024));
    let twist = |i| Complex64::cis(std::f64::consts::PI * i as f64 / degree as f64);
    let twisted = (0..degree / 2).map(|i| Complex64::new(x[i], x[i + degree / 2]) * twist(i));
    let mut expected: Vec<_> = twisted.collect();
    rustfft::FftPlanner::new().plan_fft_inverse(degree / 2).process(&mut expected);
    expected.sort_by(|a, b| a.re.total_cmp(&b.re));
    for isa in Isa::available() {
        let (lanes, spectrum) = (isa.lanes(), spectrum(&Fft::new(isa, degree), &x));
        let unpack = |v: &[f64]| (0..lanes).map(|l| Complex64::new(v[l], v[lanes + l])).collect();
        let mut found: Vec<_> = spectrum.chunks(2 * lanes).flat_map::<Vec<_>, _>(unpack).collect();
        found.sort_by(|a, b| a.re.total_cmp(&b.re));
        for (found, expected) in found.iter().zip(&expected) {
            assert!((found - expected).norm() < 1e-8, "{found} for {expected} on {}", isa.name());
        }
    }
}

#[test]
fn filters_equal_schoolbook_sums_on_every_path() {
    let shapes =
        [(1, 1, 2, 2), (2, 8, 3, 2), (3, 1, 1, 1), (11, 12, 3, 3), (40, 2, 4, 2), (128, 1, 3, 3)];
    let long = [(80, 1, 2, 2), (320, 1, 3, 2), (400, 1, 1, 1), (700, 1, 1, 1)];
    for (isa, (taps, step, rows, columns)) in Isa::available()
        .into_iter()
        .flat_map(|isa| shapes.into_iter().chain(long).map(move |shape| (isa, shape)))
    {
        let (filter, lanes) = (Filter::new(taps, step, rows, columns), isa.lanes());
        let outputs = filter.history() + 3..filter.history() + 3 + 1024;
        let stride = outputs.end + 5;
        let random = |seed, vectors: usize| {
            let mut buffer = Buffer::zeroed(vectors * 2 * lanes);
            buffer.copy_from_slice(&integers(seed, 12, vectors * 2 * lanes));
            buffer
        };
        let (key, input) = (random(4, columns * rows * taps), random(5, 2 * rows * stride));
        let (mut lines, mut scratch) = (random(5, 2 * rows * stride), filter.scratch(lanes));
        dispatch!(isa, |s| {
            filter.apply(
                s,
                key.vectors(),
                lines.vectors_mut(),
                stride,
                outputs.clone(),
                &mut scratch,
            )
        });
        for (line, j) in (0..2 * rows).flat_map(|line| outputs.clone().map(move |j| (line, j))) {
            let (group, column, lane) = (line / rows * rows, line % rows, j % lanes);
            let at = |x: &[f64], i: usize| {
                Complex64::new(x[2 * lanes * i + lane], x[2 * lanes * i + lanes + lane])
            };
            let term = |(row, tap): (usize, usize)| {
                at(&input, (group + row) * stride + j - tap * step)
                    * at(&key, (column * rows + row) * taps + tap)
            };
            if column < columns {
                let expected: Complex64 =
                    (0..rows * taps).map(|i| term((i / taps, i % taps))).sum();
                let found = at(&lines, line * stride + j) / Filter::window_for(taps) as f64;
                assert!((found - expected).norm() < 1e-5, "{taps} taps on {}", isa.name());
            }
        }
    }
}

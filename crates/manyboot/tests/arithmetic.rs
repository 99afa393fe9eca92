//! Arithmetic on arrays, against ndarray in the clear.

#![allow(clippy::unwrap_used)]

mod common;

use common::{keys, random, refusal};
use manyboot::{ClearArray, ClientKey, EncryptedArray, Error, Options, ServerKey, Table};
use manyboot_lattice::SecretRng;
use ndarray::{Array2, Axis, concatenate};

/// Results of a lookup, so that they carry real noise, from 0 to `max`.
fn looked_up(
    (client, server): &(ClientKey, ServerKey),
    values: &[i64],
    max: i64,
) -> EncryptedArray {
    server
        .apply(&Table::from_fn(0..=max, |v| v).unwrap(), &client.encrypt(values, 0..=max).unwrap())
        .unwrap()
}

fn clear(matrix: &Array2<i64>) -> ClearArray {
    ClearArray::new(matrix.iter().copied().collect::<Vec<_>>(), matrix.shape()).unwrap()
}

#[test]
fn random_programs_are_right_or_refused_and_mostly_right() {
    let (keys, mut rng) = (keys("toy"), SecretRng::insecure(1));
    let (client, server) = &keys;
    let bits = Array2::from_shape_vec((3, 4), random(2, 12, 2)).unwrap();
    let start = (looked_up(&keys, bits.as_slice().unwrap(), 1).reshape(&[3, 4]).unwrap(), bits);
    let (mut right, mut refused) = (0, 0);
    for _ in 0..150 {
        let mut known = vec![start.clone()];
        for _ in 0..4 {
            let ((x, a), (y, b)) =
                (&known[known.len() - 1], &known[rng.below(known.len() as u64) as usize]);
            let (operation, axis, (rows, columns)) =
                (rng.below(10), rng.below(2) as usize, a.dim());
            let mut small = |shape| Array2::from_shape_simple_fn(shape, || rng.below(4) as i64 - 1);
            let alike = a.dim() == b.dim() || b.dim() == (1, columns) || b.dim() == (rows, 1);
            let next = match operation {
                0 if alike => x.add(y).map(|z| (z, a + b)),
                1 if alike => y.sub(x).map(|z| (z, b - a)),
                2 if a.dim() == b.dim() => EncryptedArray::concatenate(&[x, y], axis)
                    .map(|z| (z, concatenate![Axis(axis), *a, *b])),
                3 => {
                    let weights = small((columns, 3));
                    x.matmul(clear(&weights)).map(|z| (z, a.dot(&weights)))
                }
                4 => {
                    let sums = a.sum_axis(Axis(axis)).insert_axis(Axis(axis));
                    x.sum(Some(axis)).and_then(|z| z.reshape(sums.shape())).map(|z| (z, sums))
                }
                5 if rows > 1 && columns > 1 => {
                    let kernel = small((2, 2));
                    let sums =
                        a.windows((2, 2)).into_iter().map(|window| (&window * &kernel).sum());
                    let expected =
                        Array2::from_shape_vec((rows - 1, columns - 1), sums.collect()).unwrap();
                    x.conv2d(clear(&kernel)).map(|z| (z, expected))
                }
                6 => {
                    let indices: Vec<_> =
                        (0..a.len()).map(|i| i % rows * columns + i / rows).collect();
                    x.take(&indices, &[columns, rows]).map(|z| (z, a.t().to_owned()))
                }
                7 => Table::from_fn(x.range(), |v| v.rem_euclid(3))
                    .and_then(|table| server.apply(&table, x))
                    .map(|z| (z, a.mapv(|v| v.rem_euclid(3)))),
                8 => {
                    let factors = small((rows, 1));
                    x.mul_clear(clear(&factors)).map(|z| (z, a * &factors))
                }
                _ => {
                    let terms = small((1, columns));
                    x.add_clear(clear(&terms)).map(|z| (z, a + &terms))
                }
            };
            match next.and_then(|(z, expected)| Ok((client.decrypt(&z)?, z, expected))) {
                Ok((found, z, expected)) => {
                    assert_eq!(
                        (z.shape(), found),
                        (expected.shape(), expected.iter().copied().collect())
                    );
                    assert!(expected.iter().all(|value| z.range().contains(value)));
                    known.push((z, expected));
                    right += 1;
                }
                Err(Error::Range(_) | Error::Noise(_)) => refused += 1,
                Err(other) => panic!("{other}"),
            }
        }
    }
    assert!(refused > 0 && right > 4 * refused, "{right} right, {refused} refused");
}

#[test]
fn independent_noise_adds_as_squares_and_shared_noise_in_full() {
    let (keys, directory) = (keys("toy"), tempfile::tempdir().unwrap());
    let (x, y) = (looked_up(&keys, &[1; 25], 1), looked_up(&keys, &[0; 25], 1));
    let reloaded = |array: &EncryptedArray| {
        array.save(directory.path().join("x")).unwrap();
        EncryptedArray::load(directory.path().join("x")).unwrap()
    };
    let look_up = |tables: &[Table]| {
        keys.1
            .apply_many(
                &tables.iter().map(|table| (table, &x)).collect::<Vec<_>>(),
                &Options::new(),
            )
            .unwrap()
    };
    let (same, flip) = (Table::new([0, 1]), Table::new([1, 0]));
    let twins = look_up(&[same.clone(), flip]);
    for (sum, noise) in [
        (x.add(&y), 2f64.sqrt()),
        (x.sum(None), 5.0),
        (reloaded(&x).sum(None), 5.0),
        (x.add(&x), 2.0),
        (x.sub(&reloaded(&x)), 2.0),
        (x.take(&[3; 25], &[25]).unwrap().sum(None), 25.0),
        (twins[0].add(&twins[1]), 2.0),
        (keys.1.apply(&same, &x).unwrap().add(&keys.1.apply(&same, &x).unwrap()), 2.0),
        // A file keeps one bound for a sum's values, and not their sources.
        (reloaded(&x.mul_clear(-1).unwrap()).sum(None), 25.0),
    ] {
        assert!((sum.unwrap().noise() - noise).abs() < 1e-9, "not {noise}");
    }
}

#[test]
fn overflow_and_too_much_noise_are_refused_with_their_figures() {
    let keys = keys("toy");
    let (client, server) = &keys;
    let sum =
        client.encrypt(&[13], 0..=15).unwrap().add(&client.encrypt(&[7], 0..=15).unwrap()).unwrap();
    let identity = |x: &EncryptedArray| server.apply(&Table::from_fn(x.range(), |v| v).unwrap(), x);
    assert!(
        refusal(identity(&sum)).contains("0 to 30, spans 31 values, but the widest allowed is 16")
    );
    assert_eq!(client.decrypt(&sum).unwrap(), [20]);
    assert!(refusal(client.decrypt(&sum.mul_clear(2).unwrap())).contains("0 to 60"));
    assert!(refusal(sum.mul_clear(i64::MAX)).contains("64 bits"));

    let bit = looked_up(&keys, &[1], 1);
    assert_eq!(client.decrypt(&identity(&bit.mul_clear(5).unwrap()).unwrap()).unwrap(), [5]);
    assert!(
        refusal(identity(&bit.mul_clear(6).unwrap())).contains("norm of 6.00, and toy allows 5")
    );
    assert!(
        refusal(client.decrypt(&looked_up(&keys, &[0], 0).mul_clear(10_000).unwrap()))
            .contains("norm of 10000")
    );

    let compact =
        server.apply_many(&[(&Table::new([0, 1]), &bit)], &Options::new().compact(true)).unwrap();
    assert!(refusal(compact[0].add(&compact[0])).contains("compact form"));
    assert!(refusal(bit.add(&looked_up(&common::keys("toy"), &[1], 1))).contains("key mismatch"));
}

#[test]
fn shapes_that_do_not_fit_are_refused_and_empty_ones_work() {
    let (client, _) = keys("toy");
    let x = client.encrypt(&[1, 0, 1, 1, 0, 0], 0..=1).unwrap().reshape(&[2, 3]).unwrap();
    assert!(refusal(x.add_clear(vec![1, 2])).contains("[2, 3] and [2] do not broadcast"));
    assert!(refusal(x.matmul([[1], [2]])).contains("no matrix product"));
    assert!(refusal(x.conv2d([[1], [1], [1]])).contains("does not fit"));
    assert!(refusal(x.sum(Some(2))).contains("no axis 2"));
    assert!(refusal(x.take(&[6], &[1])).contains("no index 6"));
    assert!(
        refusal(EncryptedArray::concatenate(&[&x, &x.sum(Some(0)).unwrap()], 0)).contains("differ")
    );
    let empty = x.take(&[], &[2, 0]).unwrap();
    assert_eq!(client.decrypt(&empty.sum(Some(1)).unwrap()).unwrap(), [0, 0]);
    let joined = EncryptedArray::concatenate(&[&empty, &x, &empty], 1).unwrap();
    assert_eq!(client.decrypt(&joined.matmul(vec![1, 2, 4]).unwrap()).unwrap(), [5, 1]);
}

#[test]
fn two_arrays_share_a_lookup_where_their_ranges_fit() {
    let keys = keys("toy");
    let (client, server) = &keys;
    let x = looked_up(&keys, &[0, 1, 2], 2).add_clear(-1).unwrap().reshape(&[3, 1]).unwrap();
    let y = looked_up(&keys, &[0, 1, 2, 3, 4], 4);
    let products = server.apply_pair(|a, b| a * b, &x, &y, &Options::new()).unwrap();
    assert_eq!(
        client.decrypt(&products).unwrap(),
        [[0, -1, -2, -3, -4], [0; 5], [0, 1, 2, 3, 4]].concat()
    );
    let greater = server.apply_pair(|a, b| i64::from(a > b), &y, &x, &Options::new()).unwrap();
    assert_eq!(
        client.decrypt(&greater).unwrap(),
        [[1; 5], [0, 1, 1, 1, 1], [0, 0, 1, 1, 1]].concat()
    );
    assert!(
        refusal(server.apply_pair(i64::max, &y, &y, &Options::new())).contains("5 times 5 pairs")
    );
}

#[test]
fn axes_are_selected_and_transposed_as_ndarray_does() {
    let ((client, _), values) = (keys("toy"), random(1, 24, 16));
    let x = client.encrypt(&values, 0..=15).unwrap().reshape(&[2, 3, 4]).unwrap();
    let clear = ndarray::Array3::from_shape_vec((2, 3, 4), values).unwrap();
    let mut cases = vec![(x.transpose(&[2, 0, 1]), clear.clone().permuted_axes([2, 0, 1]))];
    for (axis, indices) in [(0, &[1, 1, 0][..]), (1, &[2, 0]), (2, &[3]), (1, &[])] {
        cases.push((x.select(axis, indices.to_vec()), clear.select(Axis(axis), indices)));
    }
    for (found, expected) in cases {
        let found = found.unwrap();
        assert_eq!(found.shape(), expected.shape());
        assert_eq!(client.decrypt(&found).unwrap(), expected.into_iter().collect::<Vec<_>>());
    }
    assert!(refusal(x.select(1, 0..)).contains("no index 3"));
    assert!(refusal(x.transpose(&[0, 1, 1])).contains("no order"));
}

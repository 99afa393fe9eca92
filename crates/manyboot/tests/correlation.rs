//! The noise that arrays claim, against the noise that decryption finds in them.

#![allow(clippy::unwrap_used)]

mod common;

use common::forgery::split;
use common::{corpus_sets, keys, random, refusal};
use manyboot::{ClientKey, EncryptedArray, Options, Preset, ServerKey, Table};

/// Keys for the parameters of a set of the corpus, after `edits`.
fn small_keys(set: &str, edits: &[(&str, &str)]) -> (ClientKey, ServerKey) {
    let set = corpus_sets().into_iter().find(|path| path.ends_with(set)).unwrap();
    let text = std::fs::read_to_string(set.join("parameters.toml")).unwrap();
    let text = edits.iter().fold(text, |text, (from, to)| text.replace(from, to));
    manyboot::keygen(&Preset::from_toml(&text).unwrap().allow_weak()).unwrap()
}

/// The error of each value, as a share of the distance between two values.
fn errors(client: &ClientKey, array: &EncryptedArray) -> Vec<f64> {
    let (secret, file) = (client.to_bytes().unwrap(), array.to_bytes().unwrap());
    let words: Vec<u32> =
        split(&file).1.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let preset = client.preset();
    let modulus = preset.table_len() as u32 * if preset.engine() == "circulant" { 1 } else { 2 };
    let error = |row: &[u32]| {
        let (body, mask) = row.split_last().unwrap();
        let terms = mask.iter().zip(split(&secret).1).map(|(a, &s)| a.wrapping_mul(s as i8 as u32));
        f64::from(terms.fold(*body, u32::wrapping_sub).wrapping_mul(modulus) as i32) / 2f64.powi(32)
    };
    words.chunks(words.len() / array.len()).map(error).collect()
}

fn mean_square(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let len = values.len() as f64;
    values.map(|x| x * x).sum::<f64>() / len
}

/// Claims are read value by value, since that of an array is the greatest of them.
#[test]
fn related_lookups_of_one_input_never_have_more_noise_than_they_claim() {
    let long = [("rank = 4,", "rank = 48,"), ("-14.0", "-15.0")];
    let companion = manyboot_engines::classic::companion(2);
    let companion = format!(
        "[classic]\n{}",
        toml::to_string(&companion).unwrap().replace("\n[", "\n[classic.")
    );
    let companion = Preset::from_toml(&companion.replace("rank = 866", "rank = 48")).unwrap();
    for (client, server) in [
        keys("toy"),
        manyboot::keygen(&companion.allow_weak()).unwrap(),
        small_keys("classic-gadget", &long),
        small_keys("classic-torus", &long),
        small_keys(
            "circulant",
            &[
                ("switch_bits = 22", "switch_bits = 27"),
                ("slots = 4", "slots = 32"),
                ("alpha = 1", "alpha = 3"),
            ],
        ),
    ] {
        let x = client.encrypt(&random(1, 768, 2), 0..=1).unwrap();
        let alone = |outputs: [i64; 2]| server.apply(&Table::new(outputs), &x).unwrap();
        let (first, table) = (alone([1, 0]), Table::new([1, 0]));
        let unit = mean_square(errors(&client, &first).into_iter());
        let mut shared = server.apply_many(&[(&table, &x), (&table, &x)], &Options::new()).unwrap();
        let twins = shared[0].add(&shared[1]).unwrap();
        assert!((0..x.len()).all(|index| twins.take(&[index], &[]).unwrap().noise() == 2.0));
        let pairs = [alone([1, 0]), alone([-1, 0]), alone([1, 1]), alone([2, 0])]
            .map(|other| (first.clone(), other));
        for (case, (a, b)) in
            pairs.into_iter().chain([(shared.remove(0), shared.remove(0))]).enumerate()
        {
            for sum in [a.add(&b).unwrap(), a.sub(&b).unwrap()] {
                let claim = |index| sum.take(&[index], &[]).unwrap().noise();
                let found = errors(&client, &sum)
                    .into_iter()
                    .enumerate()
                    .map(|(i, error)| error / claim(i));
                let ratio = mean_square(found) / unit;
                // Unseen shared noise gives 2, and chance has a standard deviation of 0.07.
                assert!(ratio < 1.5, "{:?}, case {case}: {ratio}", server.preset().to_toml());
            }
        }
    }
}

#[test]
fn the_rounding_of_a_constant_counts_as_noise() {
    let (client, _) =
        small_keys("circulant", &[("plaintext_modulus = 4", "plaintext_modulus = 5")]);
    let one = client.encrypt(&[0], 0..=0).unwrap().mul_clear(0).unwrap().add_clear(1).unwrap();
    assert_eq!(client.decrypt(&one.mul_clear(1000).unwrap()).unwrap(), [1000]);
    assert!(refusal(client.decrypt(&one.mul_clear(1 << 33).unwrap())).contains("noise has grown"));
}

//! Several owners of data encrypt for one holder of a key.

#![allow(clippy::unwrap_used)]

mod common;

use common::{keys, random, refusal};
use manyboot::{EncryptedArray, Error, Form, PublicKey, Table};

#[test]
fn arrays_of_several_owners_mix_with_those_of_the_key_holder() {
    for (preset, count) in [("toy", 0), ("toy", 513), ("lut4", 2050), ("paper-bolt-m3", 3)] {
        let (client, server) = keys(preset);
        let public =
            PublicKey::from_bytes(&client.public_key().unwrap().to_bytes().unwrap()).unwrap();
        let bits = [1, 2, 3].map(|seed| random(seed, count, 2));
        let a = public.encrypt(&bits[0], 0..=1).unwrap();
        let a = EncryptedArray::from_bytes(&a.to_bytes().unwrap()).unwrap();
        let b = client.public_key().unwrap().encrypt(&bits[1], 0..=1).unwrap();
        assert_eq!((a.form(), client.decrypt(&a).unwrap()), (Form::Public, bits[0].clone()));

        let sum = a.add(&b).unwrap().add(&client.encrypt(&bits[2], 0..=1).unwrap()).unwrap();
        let majority = server.apply(&Table::new([0, 0, 1, 1]).negacyclic(), &sum).unwrap();
        let expected: Vec<i64> =
            (0..count).map(|i| bits.iter().map(|bits| bits[i]).sum::<i64>() / 2).collect();
        assert_eq!(client.decrypt(&majority).unwrap(), expected);
    }
}

#[test]
fn a_public_key_checks_its_input_and_its_noise_counts_as_shared() {
    let (client, _) = keys("toy");
    let public = client.public_key().unwrap();
    assert!(refusal(public.encrypt(&[3, 16], 0..=15)).contains("16 at index 1"));
    assert!(refusal(public.encrypt(&[], 0..=16)).contains("spans 17 values"));
    assert_eq!(
        client.decrypt(&public.encrypt_wide(&[-16, 15], -16..=15).unwrap()).unwrap(),
        [-16, 15]
    );

    let [x, y] = [(); 2].map(|()| public.encrypt(&[1], 0..=1).unwrap());
    assert_eq!(x.add(&y).unwrap().noise(), 2.0 * x.noise());
    assert!(matches!(keys("toy").0.decrypt(&x), Err(Error::KeyMismatch(_))));
}

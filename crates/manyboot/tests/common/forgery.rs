//! Files that pass the checksum but hold anything, and every use of what loads. A refusal is fine; a
//! panic is the fault looked for. The fuzzer shares this file.

use std::sync::LazyLock;

use manyboot::unstable::Object;
use manyboot::{ClientKey, EncryptedArray, EngineChoice, Options, Preset, ServerKey, Table};

/// Larger objects are loaded, and left unused.
const MAX_BYTES: usize = 8 << 20;
const MAX_SECONDS: f64 = 0.05;

/// The stored keys, which forged arrays and tables may still belong to.
static KEYS: LazyLock<Vec<(ClientKey, ServerKey)>> = LazyLock::new(|| {
    let load = |set: std::path::PathBuf| {
        Some((ClientKey::load(set.join("client")).ok()?, ServerKey::load(set.join("server")).ok()?))
    };
    super::corpus_sets().into_iter().filter_map(load).collect()
});

/// The JSON of a file, and its sections without the checksum.
pub fn split(file: &[u8]) -> (&[u8], &[u8]) {
    let len = u64::from_le_bytes(file[..8].try_into().unwrap());
    file[8..file.len() - 32].split_at(len as usize)
}

/// A file with the right checksum.
pub fn seal(header: &[u8], sections: &[u8]) -> Vec<u8> {
    let body = [&(header.len() as u64).to_le_bytes(), header, sections].concat();
    [&body[..], blake3::hash(&body).as_bytes()].concat()
}

/// Loads a file of this `header` that is as long as it says, with `filler` over and over. Returns
/// whether it loaded.
pub fn load_and_use(header: &[u8], filler: &[u8]) -> bool {
    let tensors: serde_json::Value = serde_json::from_slice(header).unwrap_or_default();
    let len = tensors["checksum"]["data_offsets"][0].as_u64().unwrap_or(0).min(MAX_BYTES as u64);
    let sections: Vec<u8> =
        filler.iter().chain(&[0xff]).copied().cycle().take(len as usize).collect();
    Object::from_bytes(&seal(header, &sections)).map(|object| use_object(&object)).is_ok()
}

/// Makes keys for the parameters in `toml` and uses them, as they are and with `filler` for a server
/// key. Returns whether it got so far.
pub fn generate_and_use(toml: &str, filler: &[u8]) -> bool {
    let Ok(preset) = Preset::from_toml(toml) else { return false };
    let _figures = (preset.is_weak(), preset.keys(), preset.to_toml());
    let seconds = manyboot::unstable::engine(&preset).seconds(3);
    if preset.memory_bytes() > MAX_BYTES || seconds > MAX_SECONDS {
        return false;
    }
    let (client, server) = manyboot::keygen(&preset.allow_weak()).unwrap();
    let file = server.to_bytes().unwrap();
    let junk: Vec<u8> =
        filler.iter().chain(&[0xff]).copied().cycle().take(split(&file).1.len()).collect();
    let array = client.public_key().unwrap().encrypt(&[0, 1, 1], 0..=1).unwrap();
    use_array(&client, &server, &array);
    use_array(&client, &ServerKey::from_bytes(&seal(split(&file).0, &junk)).unwrap(), &array);
    true
}

fn use_object(object: &Object) {
    for (client, server) in &*KEYS {
        let bits = || client.encrypt(&[-1, 0, 0], -1..=0).unwrap();
        match object {
            Object::Array(array) if array.key_id() == client.key_id() => {
                use_array(client, server, array)
            }
            Object::ServerKey(key) if key.key_id() == client.key_id() => {
                use_array(client, key, &bits())
            }
            Object::ClientKey(key) if key.key_id() == client.key_id() => {
                use_array(key, server, &key.encrypt(&[1], 0..=1).unwrap());
                key.public_key().unwrap();
            }
            Object::PublicKey(key) if key.key_id() == client.key_id() => {
                use_array(client, server, &key.encrypt(&[1], 0..=1).unwrap());
            }
            Object::Table(table) => {
                drop(server.apply(table, &bits()).map(|it| client.decrypt(&it)))
            }
            _ => {}
        }
    }
}

fn use_array(client: &ClientKey, server: &ServerKey, array: &EncryptedArray) {
    if array.len() > 600 {
        return;
    }
    let table = Table::new([0; 2]).starting_at(*array.range().start());
    let mut results =
        vec![array.add(array), array.mul_clear(-3), array.sum(None), server.compact(array)];
    for engine in [EngineChoice::Sparse, EngineChoice::Auto] {
        let options = Options::new().engine(engine);
        let _estimate = server.estimate(&[(&table, array)], &options);
        results.push(server.apply_many(&[(&table, array)], &options).map(|mut it| it.remove(0)));
    }
    for result in results.iter().flatten().chain([array]) {
        let _values = client.decrypt(result);
        EncryptedArray::from_bytes(&result.to_bytes().unwrap()).unwrap();
    }
}

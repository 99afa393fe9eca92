//! An input is a whole file, a header, or parameters in TOML. `scripts/run fuzz` runs it.

#![no_main]

#[path = "../crates/manyboot/tests/common/mod.rs"]
mod common;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // What follows a zero byte fills the sections.
    let (text, filler) = input.split_at(input.iter().position(|&b| b == 0).unwrap_or(input.len()));
    match (text.first(), std::str::from_utf8(text)) {
        (Some(b'{'), _) => _ = common::forgery::load_and_use(text, filler),
        (Some(b'['), Ok(toml)) => _ = common::forgery::generate_and_use(toml, filler),
        _ => _ = manyboot::unstable::Object::from_bytes(input),
    }
});

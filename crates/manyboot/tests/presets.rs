//! What the presets claim, and custom parameters.

#![allow(clippy::unwrap_used)]

mod common;

use common::refusal;
use manyboot::{Error, Preset, Table};

#[test]
fn every_preset_for_users_has_an_estimate_for_each_key_and_fails_rarely() {
    let for_users =
        |preset: &Preset| !preset.name().starts_with("paper-") && preset.name() != "toy";
    for preset in Preset::all().unwrap().into_iter().filter(for_users) {
        let name = preset.name();
        assert!(
            preset.keys().iter().all(|key| key.bits.is_some_and(|bits| bits >= 128.0)),
            "{name}"
        );
        assert!(preset.log2_failure() <= -128.0 && !preset.is_weak(), "{name}");
    }
}

#[test]
fn the_papers_sets_are_weak_even_where_a_partial_estimate_passes() {
    assert!(
        Preset::all()
            .unwrap()
            .iter()
            .filter(|preset| preset.name().starts_with("paper-"))
            .all(Preset::is_weak)
    );
    assert!(
        refusal(manyboot::keygen(&Preset::named("paper-bolt-g2").unwrap()))
            .contains("134.1 bits (partial")
    );
}

#[test]
fn secure_presets_have_their_precision_norm_and_size() {
    for (bits, norm, compact_mb) in [(2, 3.0, 64), (4, 5.0, 64), (6, 9.0, 200), (8, 17.0, 200)] {
        for (suffix, limit_mb) in
            [("", if bits <= 4 { 256 } else { 1000 }), ("-compact", compact_mb)]
        {
            let preset = Preset::named(&format!("lut{bits}{suffix}")).unwrap();
            assert_eq!((preset.bits(), preset.norm()), (bits, norm));
            assert!(preset.server_key_bytes() < limit_mb * 1_000_000);
            assert_eq!(
                Preset::named(&format!("LUT{}{suffix}", bits - 1)).unwrap().name(),
                preset.name()
            );
        }
    }
}

/// 132.4 bits with ring rotations, less 3.7 for bounding the gaps.
#[test]
fn security_counts_rotations_and_rejection() {
    assert!((Preset::named("lut4").unwrap().security_bits().unwrap() - 128.7).abs() < 0.05);
}

/// Tables 5 and 7 of Guimarães and Pereira, where the modulus switch decides.
#[test]
fn failure_rates_match_the_papers() {
    for (name, printed) in [("b8", -63.0), ("t8", -68.0), ("t6-4096", -71.0), ("t8-4096", -64.0)] {
        let found = Preset::named(&format!("paper-sparse-{name}")).unwrap().log2_failure();
        assert!((found - printed).abs() < 1.5, "{name}: {found}");
    }
}

#[test]
fn weak_presets_are_refused_with_their_figures() {
    let error = manyboot::keygen(&Preset::named("paper-sparse-b2").unwrap()).unwrap_err();
    assert!(matches!(error, Error::Weak(_)) && error.to_string().contains("73.6 bits"), "{error}");
    assert!(refusal(manyboot::keygen(&Preset::named("toy").unwrap())).contains("not estimated"));
    assert!(refusal(Preset::named("lut9")).contains("no preset \"lut9\""));
}

fn edited(name: &str, from: &str, to: &str) -> manyboot::Result<Preset> {
    let text = Preset::named(name).unwrap().to_toml().unwrap();
    assert!(text.contains(from), "{text}");
    Preset::from_toml(&text.replacen(from, to, 1))
}

#[test]
fn custom_parameters_are_secure_only_with_known_keys_and_rare_failures() {
    assert!(!edited("lut4-compact", "taps = [12, 11]", "taps = [6, 6, 4]").unwrap().is_weak());
    assert!(edited("lut4-compact", "taps = [12, 11]", "taps = [11, 11]").unwrap().is_weak());
    assert_eq!(edited("lut4-compact", "weight = 51", "weight = 52").unwrap().security_bits(), None);
    assert_eq!(edited("lut4-compact", "-48.3", "-48.4").unwrap().security_bits(), None);
    let sharper = edited("lut4-compact", "bits = 4", "bits = 5").unwrap();
    assert!(sharper.is_weak() && sharper.security_bits().unwrap() > 128.0);
}

#[test]
fn custom_parameters_run_and_travel_in_files() {
    let preset = edited("toy", "bits = 4", "bits = 3").unwrap().allow_weak();
    let ((client, server), directory) =
        (manyboot::keygen(&preset).unwrap(), tempfile::tempdir().unwrap());
    server.save(directory.path().join("s")).unwrap();
    let server = manyboot::ServerKey::load(directory.path().join("s")).unwrap();
    assert_eq!((server.preset().name(), server.preset().bits()), ("custom", 3));
    let result = server.apply(
        &Table::from_fn(0..=7, |v| 7 - v).unwrap(),
        &client.encrypt(&[0, 5, 7], 0..=7).unwrap(),
    );
    assert_eq!(client.decrypt(&result.unwrap()).unwrap(), [7, 2, 0]);
}

#[test]
fn bad_custom_parameters_name_their_fault() {
    assert!(
        refusal(edited("toy", "bits = 4", "bitz = 4")).contains("line 2: unknown field `bitz`")
    );
    assert!(refusal(edited("toy", "parts = 2", "parts = 3")).contains("parts is 3"));
    assert!(refusal(Preset::from_toml("")).contains("one engine"));
}

/// A line may be added, or go when its preset is retired. It may never change.
#[test]
fn names_keep_their_meaning() {
    let line = |preset: &Preset| {
        let parameters: toml::Table = toml::from_str(&preset.to_toml().unwrap()).unwrap();
        format!("{} {}", preset.name(), serde_json::to_string(&parameters).unwrap())
    };
    let found: String = Preset::all().unwrap().iter().map(|preset| line(preset) + "\n").collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../api/presets.txt");
    if std::env::var_os("MANYBOOT_RECORD").is_some() {
        std::fs::write(path, &found).unwrap();
    }
    assert_eq!(found, std::fs::read_to_string(path).unwrap());
}

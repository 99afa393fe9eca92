use anyhow::Result;
use manyboot::Preset;
use manyboot::unstable::describe_security;
use manyboot::unstable::find_preset;
use serde_json::{Value, json};

use crate::output::{megabytes, print, print_table, rounded};

/// List the presets, or show one in full
#[derive(clap::Args)]
pub struct Args {
    /// A preset, or a .toml file of custom parameters
    name: Option<String>,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    /// Print the parameters as TOML, to start a custom set from
    #[arg(long, requires = "name", conflicts_with = "json")]
    toml: bool,
}

pub fn run(args: Args) -> Result<()> {
    let presets = match &args.name {
        Some(name) => vec![find_preset(name)?],
        None => Preset::all()?,
    };
    if args.toml {
        return Ok(print(presets[0].to_toml()?.trim_end())?);
    }
    if args.json {
        return Ok(print(format_args!("{:#}", presets.iter().map(entry).collect::<Value>()))?);
    }
    let titles = [
        "name",
        "engine",
        "bits",
        "norm",
        "batch",
        "security",
        "failure",
        "server key",
        "memory",
        "",
    ];
    print_table(&[vec![titles.map(str::to_owned)], presets.iter().map(row).collect()].concat())?;
    if args.name.is_some() {
        let key = |key: manyboot::KeySecurity| {
            [
                format!("{} {} key", key.engine, key.role),
                describe_security(std::slice::from_ref(&key)),
                key.description,
            ]
        };
        print("")?;
        print_table(&presets[0].keys().into_iter().map(key).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn row(preset: &Preset) -> [String; 10] {
    [
        preset.name().to_owned(),
        preset.engine().to_owned(),
        preset.bits().to_string(),
        rounded(preset.norm(), 2).to_string(),
        preset.batch_size().to_string(),
        describe_security(&preset.keys()),
        format!("2^{:.0}", preset.log2_failure()),
        megabytes(preset.server_key_bytes()),
        megabytes(preset.memory_bytes()),
        if preset.is_weak() { "weak" } else { "" }.to_owned(),
    ]
}

fn entry(preset: &Preset) -> Value {
    let bits = |bits: Option<f64>| bits.map(|bits| rounded(bits, 2));
    let key = |key: manyboot::KeySecurity| json!({ "engine": key.engine, "role": key.role, "description": key.description, "security_bits": bits(key.bits), "partial": key.partial });
    json!({
        "name": preset.name(),
        "engine": preset.engine(),
        "bits": preset.bits(),
        "table_len": preset.table_len(),
        "norm": preset.norm(),
        "batch_size": preset.batch_size(),
        "security_bits": bits(preset.security_bits()),
        "log2_failure": rounded(preset.log2_failure(), 2),
        "weak": preset.is_weak(),
        "server_key_bytes": preset.server_key_bytes(),
        "memory_bytes": preset.memory_bytes(),
        "keys": preset.keys().into_iter().map(key).collect::<Value>(),
    })
}

use std::path::PathBuf;

use anyhow::{Result, bail};
use manyboot::unstable::Object;

use crate::input::{Columns, check_spared, read_numbers};
use crate::options::Bounds;
use crate::output::note;

/// Encrypt the integers of a CSV or .npy file
#[derive(clap::Args)]
pub struct Args {
    /// The client key, or a public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The values: CSV, or a NumPy .npy array
    values: PathBuf,
    /// Where to write the encrypted array
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The header of the CSV column to encrypt
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Encrypt every CSV column, as a matrix
    #[arg(long, conflicts_with = "column")]
    all_columns: bool,
    #[command(flatten)]
    bounds: Bounds,
    /// Allow a range twice as wide, for `apply --negacyclic` only
    #[arg(long)]
    wide: bool,
}

pub fn run(args: Args) -> Result<()> {
    check_spared(&args.values, &args.output)?;
    let key = Object::load(&args.key)?;
    let preset = match &key {
        Object::ClientKey(key) => key.preset(),
        Object::PublicKey(key) => key.preset(),
        other => bail!("{:?} is {}, not a client key or a public key", args.key, other.in_words()),
    };
    let range = args.bounds.range(preset.table_len() << u8::from(args.wide));
    let encrypt = |values: &[i64]| match (&key, args.wide) {
        (Object::ClientKey(key), false) => key.encrypt(values, range.clone()),
        (Object::ClientKey(key), true) => key.encrypt_wide(values, range.clone()),
        (Object::PublicKey(key), false) => key.encrypt(values, range.clone()),
        (Object::PublicKey(key), true) => key.encrypt_wide(values, range.clone()),
        _ => unreachable!("other files were refused"),
    };
    // Whoever made the key chose its preset, and the owner of the data may not know.
    if matches!(key, Object::PublicKey(_)) && preset.is_weak() {
        note(format_args!("warning: this public key has the weak preset {}", preset.name()));
    }
    // A bad range is the cause, not the values outside it.
    encrypt(&[])?;
    let columns = match &args.column {
        Some(name) => Columns::Named(name),
        None if args.all_columns => Columns::All,
        None => Columns::Only,
    };
    let numbers = read_numbers(&args.values, columns, &range)?;
    encrypt(&numbers.values)?.reshape(&numbers.shape)?.save(&args.output)?;
    let (count, min, max) = (numbers.values.len(), range.start(), range.end());
    let under = if numbers.header.len() == 1 {
        format!(" under {}", numbers.header[0])
    } else {
        String::new()
    };
    note(format_args!("Encrypted {count} values{under}, declared {min} to {max}."));
    Ok(())
}

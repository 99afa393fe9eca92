use std::path::PathBuf;

use anyhow::Result;
use manyboot::ClientKey;

use crate::input::{Columns, read_numbers};
use crate::options::Bounds;
use crate::output::note;

/// Encrypt the integers of a CSV or .npy file
#[derive(clap::Args)]
pub struct Args {
    /// The client key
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
    negacyclic: bool,
}

pub fn run(args: Args) -> Result<()> {
    let client = ClientKey::load(&args.key)?;
    let range = args.bounds.range(client.preset().table_len() << u8::from(args.negacyclic));
    let encrypt = |values: &[i64]| match args.negacyclic {
        true => client.encrypt_wide(values, range.clone()),
        false => client.encrypt(values, range.clone()),
    };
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

use std::path::PathBuf;

use anyhow::Result;
use manyboot::ClientKey;

use crate::input::{check_spared, read_table};
use crate::options::Bounds;

/// Encrypt a table, so that the server applies it without learning it
#[derive(clap::Args)]
pub struct Args {
    /// The client key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The table, as for `apply`; --min and --max give its inputs
    table: PathBuf,
    /// Where to write the encrypted table
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    bounds: Bounds,
    /// The least output allowed; it is public
    #[arg(long, allow_negative_numbers = true, default_value_t = 0)]
    output_min: i64,
    /// The greatest output allowed; it is public [default: as far above --output-min as the preset allows]
    #[arg(long, allow_negative_numbers = true)]
    output_max: Option<i64>,
}

pub fn run(args: Args) -> Result<()> {
    check_spared(&args.table, &args.output)?;
    let client = ClientKey::load(&args.key)?;
    let len = client.preset().table_len();
    let (inputs, outputs) = (
        args.bounds.range(len),
        Bounds { min: Some(args.output_min), max: args.output_max }.range(len),
    );
    let table = read_table(&args.table, &inputs, None)?;
    Ok(client.encrypt_table(&table, inputs, outputs)?.save(&args.output)?)
}

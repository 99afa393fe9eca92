use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use manyboot::{ArrayInfo, ServerKey, Table};

use crate::input::read_table;
use crate::options::{Device, Engine, Threads, describe_engines};
use crate::output::note;
use crate::progress::Progress;

/// Look up every encrypted value in a table
#[derive(clap::Args)]
pub struct Args {
    /// The server key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// CSV or .npy: the outputs in order of input, from the array's least value; or one such row
    /// for each value; or two columns, input and output
    #[arg(long, value_name = "FILE", required_unless_present = "encrypted_table")]
    table: Option<PathBuf>,
    /// A table from `encrypt-table`, in place of --table
    #[arg(long, value_name = "FILE", conflicts_with_all = ["table", "negacyclic"])]
    encrypted_table: Option<PathBuf>,
    /// The encrypted array
    input: PathBuf,
    /// Where to write the result
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write the full form, which allows arithmetic, in place of the compact one
    #[arg(long)]
    full: bool,
    /// Allow twice the usual span T, where f(v) + f(v + T) is the same for every v
    #[arg(long)]
    negacyclic: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    engine: Engine,
}

pub fn run(args: Args) -> Result<()> {
    args.threads.install()?;
    let (device, start) = (args.device.choose()?, Instant::now());
    let array = ArrayInfo::load(&args.input)?;
    let table = match (&args.table, &args.encrypted_table) {
        (Some(path), _) => read_table(path, &array.range(), Some(array.len()))?,
        (None, Some(path)) => Table::load(path)?,
        (None, None) => bail!("there is no table: pass --table"),
    };
    let table = if args.negacyclic { table.negacyclic() } else { table };
    let server = ServerKey::load(&args.key)?;

    let progress = Progress::new("Looking up");
    let report = |share| progress.report(share);
    let options = args.engine.options().compact(!args.full).progress(&report);
    let engines = describe_engines(&server.engines_for(&table, &array, &options)?);
    server.apply_file(&table, &args.input, &args.output, &options)?;
    drop(progress);

    let (count, seconds) = (array.len(), start.elapsed().as_secs_f64());
    let range = ArrayInfo::load(&args.output)?.range();
    let (min, max) = range.into_inner();
    note(format_args!(
        "Looked up {count} values ({engines}) in {seconds:.1} s on {device}. The results range from {min} to {max}."
    ));
    Ok(())
}

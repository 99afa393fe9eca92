use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use manyboot::unstable::on_cluster;
use manyboot::{ArrayInfo, ServerKey, Table};
use serde_json::{Value, json};

use crate::Connect;
use crate::input::{check_spared, read_table};
use crate::options::{LookupChoice, Threads};
use crate::output::{describe_engines, note, print_object, rounded};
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
    #[arg(short, long, value_name = "FILE", required_unless_present = "estimate")]
    output: Option<PathBuf>,
    /// Write the full form, which allows arithmetic, in place of the compact one
    #[arg(long)]
    full: bool,
    /// Allow twice the usual span T, where f(v) + f(v + T) is the same for every v
    #[arg(long)]
    negacyclic: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    lookup: LookupChoice,
    /// Send the batches to the Dask cluster whose scheduler has this address
    #[arg(long, value_name = "ADDRESS")]
    scheduler: Option<String>,
    /// Make every check and print the lookups, time and memory that the job would take, as JSON
    #[arg(long, conflicts_with = "scheduler")]
    estimate: bool,
}

pub fn run(args: Args, connect: Option<Connect>) -> Result<()> {
    args.threads.install()?;
    let start = Instant::now();
    // What is missing shows before any file is read.
    let connect = match (&args.scheduler, connect) {
        (Some(address), Some(connect)) => Some(move |server| connect(address, server)),
        (Some(_), None) => bail!(
            "--scheduler needs the manyboot command of the Python package: in a clone, run pip install '.[cluster]'"
        ),
        (None, _) => args.lookup.device().describe().map(|_| None)?,
    };
    let array = ArrayInfo::load(&args.input)?;
    let table = match (&args.table, &args.encrypted_table) {
        (Some(path), _) => {
            args.output.iter().try_for_each(|output| check_spared(path, output))?;
            read_table(path, &array.range(), Some(array.shape()))?
        }
        (None, Some(path)) => Table::load(path)?,
        (None, None) => bail!("there is no table: pass --table"),
    };
    let table = if args.negacyclic { table.negacyclic() } else { table };
    let server = ServerKey::load(&args.key)?;

    let cluster = connect.map(|connect| connect(&server)).transpose()?;
    let options = args.lookup.options().compact(!args.full);
    let options = cluster.as_deref().map_or(options, |cluster| on_cluster(options, cluster));
    let estimate = server.estimate(&[(&table, &array)], &options)?;
    let (engines, device) = (describe_engines(&estimate.engines), &estimate.device);
    let Some(output) = args.output.filter(|_| !args.estimate) else {
        let report = json!({
            "lookups": estimate.lookups,
            "batches": estimate.batches,
            "engines": Value::from_iter(estimate.engines.clone()),
            "device": device,
            "seconds": estimate.seconds.map(|seconds| rounded(seconds, 2)),
            "memory_bytes": estimate.memory_bytes - estimate.result_bytes,
        });
        return Ok(print_object(&report, true)?);
    };

    let progress = Progress::new("Looking up");
    let report = |share| progress.report(share);
    server.apply_file(&table, &args.input, &output, &options.progress(&report))?;
    drop(progress);

    let (count, seconds) = (array.len(), start.elapsed().as_secs_f64());
    let range = ArrayInfo::load(&output)?.range();
    let (min, max) = range.into_inner();
    note(format_args!(
        "Looked up {count} values ({engines}) in {seconds:.1} s on {device}. The results range from {min} to {max}."
    ));
    Ok(())
}

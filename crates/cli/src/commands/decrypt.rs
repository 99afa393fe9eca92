use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use manyboot::ClientKey;
use manyboot::unstable::{Output, Overwrite};
use npyz::WriterBuilder;

use crate::input::is_npy;

/// Decrypt an array: one value a line, or one row a line if it has several axes
#[derive(clap::Args)]
pub struct Args {
    /// The client key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The encrypted array
    input: PathBuf,
    /// Where to write CSV, or a .npy array [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let client = ClientKey::load(&args.key)?;
    let (array, batches) = client.decrypt_file(&args.input)?;
    let Some(path) = args.output.as_ref().filter(|path| path.as_os_str() != "-") else {
        return write_csv(std::io::stdout().lock(), array.shape(), batches);
    };
    let mut output = Output::create(path, Overwrite::ExceptKeys)?;
    let written = match is_npy(path) {
        true => write_npy(&mut output, array.shape(), batches),
        false => write_csv(&mut output, array.shape(), batches),
    };
    written.with_context(|| format!("{path:?} was not written"))?;
    Ok(output.commit()?)
}

fn write_csv(
    to: impl Write,
    shape: &[usize],
    batches: impl Iterator<Item = manyboot::Result<Vec<i64>>>,
) -> Result<()> {
    let row_len = if let [_, .., last] = shape { *last } else { 1 };
    let (mut to, mut written) = (BufWriter::new(to), 0usize);
    for batch in batches {
        for value in batch? {
            written += 1;
            write!(to, "{value}{}", if written.is_multiple_of(row_len) { '\n' } else { ',' })?;
        }
    }
    Ok(to.flush()?)
}

fn write_npy(
    to: impl Write,
    shape: &[usize],
    batches: impl Iterator<Item = manyboot::Result<Vec<i64>>>,
) -> Result<()> {
    let (shape, mut to): (Vec<_>, _) =
        (shape.iter().map(|&len| len as u64).collect(), BufWriter::new(to));
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut to).begin_nd()?;
    for batch in batches {
        writer.extend(batch?)?;
    }
    writer.finish()?;
    Ok(to.flush()?)
}

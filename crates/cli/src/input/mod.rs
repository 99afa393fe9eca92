//! Reading users' values and tables.

mod cell;
mod csv;
mod heading;
mod npy;
mod rows;
mod table;

use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use self::csv::Csv;
pub use self::table::read_table;
use crate::output::note;

const ANY: RangeInclusive<i64> = i64::MIN..=i64::MAX;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Integers in row-major order.
#[derive(Default)]
pub struct Numbers {
    pub shape: Vec<usize>,
    pub values: Vec<i64>,
    /// The cells that were taken for their header, quoted.
    pub header: Vec<String>,
    /// In a single column, the first empty line above a value. It could be a missing one.
    empty_line: Option<usize>,
}

/// Which cells of a CSV file to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Columns<'a> {
    /// Its only column or, failing that, its only row.
    Only,
    /// The column under this header.
    Named(&'a str),
    /// Rows and columns, as a matrix.
    All,
}

pub fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// Reads a CSV or `.npy` file of integers in `range`.
pub fn read_numbers(path: &Path, columns: Columns, range: &RangeInclusive<i64>) -> Result<Numbers> {
    let read = || match (is_npy(path), columns) {
        (true, Columns::Named(_)) => bail!("a .npy array has no named columns"),
        (true, _) => npy::read(&read_bytes(path)?, range),
        (false, _) => {
            let csv = Csv::new(read_bytes(path)?)?;
            if columns == Columns::All {
                csv.check_not_numbered()?;
            }
            csv.read(columns, range)
        }
    };
    let numbers = read().with_context(|| format!("{path:?}"))?;
    if let Some(line) = numbers.empty_line {
        note(format_args!(
            "warning: {path:?}: line {line} is empty. Empty lines are skipped, so if one is a \
             missing value, the values below it move up"
        ));
    }
    Ok(numbers)
}

/// Refuses an `output` that would replace the clear `input`.
pub fn check_spared(input: &Path, output: &Path) -> Result<()> {
    let same = input.canonicalize().is_ok_and(|input| output.canonicalize().ok() == Some(input));
    ensure!(!same, "{output:?} is also an input, which would be lost: name another output");
    Ok(())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    // A pipe has no length until it has been read.
    let fits = file.metadata()?.len() <= MAX_FILE_BYTES
        && file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES;
    ensure!(fits, "the file is larger than the limit of 1 GiB: split it");
    Ok(bytes)
}

/// An empty vector for up to `count` values, if they fit in memory with their fresh ciphertexts.
fn room_for(count: usize) -> Result<Vec<i64>> {
    manyboot::unstable::check_memory(count * (size_of::<i64>() + size_of::<u32>()))?;
    let mut values = Vec::new();
    values.try_reserve_exact(count).ok().context("its values do not fit in memory: split it")?;
    Ok(values)
}

fn check_range(value: i128, range: &RangeInclusive<i64>) -> Result<i64> {
    let within = i64::try_from(value).ok().filter(|value| range.contains(value));
    within.with_context(|| {
        let (min, max) = (range.start(), range.end());
        let hint = if *range == ANY { "" } else { ": declare the range with --min and --max" };
        format!("the value {value} is outside the range {min} to {max}{hint}")
    })
}

/// The integer that a floating-point number certainly stands for.
fn whole(x: f64) -> Option<i128> {
    (x.fract() == 0.0 && x.abs() < 2f64.powi(53)).then_some(x as i128)
}

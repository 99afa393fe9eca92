//! Results on standard output, and messages on standard error.

use std::fmt::Display;
use std::io::{Result, Write};

use serde_json::Value;

/// Prints a message. If nobody is listening, the work goes on.
pub fn note(message: impl Display) {
    let _unheard = writeln!(std::io::stderr(), "{message}");
}

/// Prints a line of the result.
pub fn print(line: impl Display) -> Result<()> {
    writeln!(std::io::stdout(), "{line}")
}

/// Prints an object as JSON, or as one line for each field.
pub fn print_object(object: &Value, json: bool) -> Result<()> {
    let Some(fields) = object.as_object().filter(|_| !json) else {
        return print(format_args!("{object:#}"));
    };
    let row = |(name, value): (&String, &Value)| {
        [name.replace('_', " "), value.as_str().map_or_else(|| value.to_string(), str::to_owned)]
    };
    print_table(&fields.iter().map(row).collect::<Vec<_>>())
}

/// Prints rows with their columns aligned.
pub fn print_table<const N: usize>(rows: &[[String; N]]) -> Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0) + 2;
    for row in rows {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        print(cells.collect::<String>().trim_end())?;
    }
    Ok(())
}

/// `x` to so many decimal `places`.
pub fn rounded(x: f64, places: i32) -> f64 {
    (x * 10f64.powi(places)).round() / 10f64.powi(places)
}

/// A size in megabytes.
pub fn megabytes(bytes: usize) -> String {
    format!("{:.0} MB", (bytes as f64 / 1e6).max(1.0))
}

/// Each engine and its share of the values, in words.
pub fn describe_engines(shares: &[(&str, usize)]) -> String {
    let shares: Vec<String> =
        shares.iter().map(|(engine, count)| format!("{count} {engine}")).collect();
    if shares.is_empty() { "none".to_owned() } else { shares.join(", ") }
}

//! What one cell of a CSV file says.

use anyhow::{Context, Result, bail, ensure};

use super::whole;

/// How programs and people write that a value is missing.
const MISSING: [&str; 9] =
    ["na", "n/a", "n.a.", "<na>", "null", "none", "nil", "missing", "unknown"];

/// A cell without its padding, and without quotes that the padding hid from the parser.
pub fn clean(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

/// Whether a cell is meant as a value, valid or not, and so must not be skipped as a header.
pub fn is_data(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '+', '\u{2212}', '\'']);
    let garbled = unsigned.starts_with(char::is_numeric) && !cell.contains(' ');
    let spreadsheet_error = cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A");
    let marker =
        MISSING.iter().chain(&["true", "false"]).any(|word| cell.eq_ignore_ascii_case(word));
    let wordless = !cell.contains(char::is_alphabetic) && cell.contains(|c| !"#=_*".contains(c));
    // After a stray quote, one cell holds the rows below it.
    let runs_on = cell.lines().skip(1).any(|line| line.trim().starts_with(char::is_numeric));
    wordless || runs_on || garbled || spreadsheet_error || marker || cell.parse::<f64>().is_ok()
}

/// The integer in a cell, also if it is written as `3.0`, `3,0` or `3e0`.
pub fn integer(cell: &str) -> Result<i128> {
    ensure!(!cell.is_empty(), "a value is missing");
    let text = cell.replace('\u{2212}', "-");
    if let Ok(value) = text.parse() {
        return Ok(value);
    }
    let text = text.replace(',', ".");
    if let Some(units) = text.strip_suffix(".000").and_then(|units| units.parse::<i16>().ok())
        && (1..1000).contains(&units.unsigned_abs())
    {
        bail!("{} could mean {units} or {units}000: write it without the separator", quoted(cell));
    }
    text.parse().ok().and_then(whole).with_context(|| format!("{} is not an integer", quoted(cell)))
}

/// A cell for a message: short, and with nothing that a terminal would act on.
pub fn quoted(cell: &str) -> String {
    let start: String = cell.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < cell.len() { "..." } else { "" })
}

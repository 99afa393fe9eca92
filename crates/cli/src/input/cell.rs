//! What one cell of a CSV file says.

use anyhow::{Context, Result, bail, ensure};

use super::whole;

/// How programs and people write that a value is missing.
const MISSING: [&str; 9] =
    ["na", "n/a", "n.a.", "<na>", "null", "none", "nil", "missing", "unknown"];
/// How spreadsheets and pandas label a row of sums.
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "sum", "all"];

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
    let is_row = |line: &str| line.trim().trim_start_matches('-').starts_with(char::is_numeric);
    let runs_on = cell.split(['\n', '\r']).skip(1).any(is_row);
    wordless || runs_on || garbled || spreadsheet_error || marker || cell.parse::<f64>().is_ok()
}

/// Whether a cell could label a row of totals.
pub fn is_total(cell: &str) -> bool {
    let is_label = |word: &str| TOTALS.iter().any(|label| word.eq_ignore_ascii_case(label));
    cell.split(|c: char| !c.is_alphabetic()).any(is_label)
}

/// The integer in a cell, also if it is written as `3.0`, `3,0` or `3e0`.
pub fn integer(cell: &str) -> Result<i128> {
    ensure!(!cell.is_empty(), "a value is missing");
    if let Ok(value) = cell.parse() {
        return Ok(value);
    }
    let text = cell.replace('\u{2212}', "-").replace(',', ".");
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

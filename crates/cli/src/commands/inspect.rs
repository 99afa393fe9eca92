use std::path::PathBuf;

use anyhow::Result;
use manyboot::Contents;
use serde_json::json;

use crate::output::{print_object, rounded};

/// Check a key, array or table file, and show what is public about it
#[derive(clap::Args)]
pub struct Args {
    /// The file
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let info = manyboot::inspect(&args.file)?;
    let mut report = match &info.contents {
        Contents::ClientKey => json!({ "kind": "client-key" }),
        Contents::PublicKey => json!({ "kind": "public-key" }),
        Contents::ServerKey => json!({ "kind": "server-key" }),
        Contents::Array(array) => json!({
            "kind": "array",
            "count": array.len(),
            "shape": array.shape(),
            "min": array.range().start(),
            "max": array.range().end(),
            "form": array.form().to_string(),
            "noise": rounded(array.noise(), 3),
        }),
        Contents::Table { inputs, outputs, .. } => json!({
            "kind": "table",
            "min": inputs.start(),
            "max": inputs.end(),
            "output_min": outputs.start(),
            "output_max": outputs.end(),
        }),
        _ => json!({ "kind": "other" }),
    };
    report["preset"] = info.preset.name().into();
    report["engine"] = info.preset.engine().into();
    report["bits"] = info.preset.bits().into();
    report["weak"] = info.preset.is_weak().into();
    report["key_id"] = info.key_id.to_string().into();
    report["format_version"] = info.version.into();
    report["bytes"] = info.bytes.into();
    Ok(print_object(&report, args.json)?)
}
